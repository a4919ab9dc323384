"""Right answers to lab 9 that are written differently from the solution."""

import math

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from scipy import special, stats

import solution
from labkit.authoring.known import accepted


@accepted("temperature_means")
def masks_and_lists(plant):
    temperatures = sorted(set(plant.water_temp))
    return [temperatures, [plant.stack_loss[plant.water_temp == t].mean() for t in temperatures]]


@accepted("nearest_gaps")
def second_smallest_distance(x):
    return [sorted(abs(x - value))[1] for value in x]


@accepted("gaussian_kernel")
def ratio_of_densities(d, h):
    return stats.norm.pdf(d, scale=h) / stats.norm.pdf(0, scale=h)


@accepted("kernel_sd")
def four_digits(bandwidth):
    return 0.3707 * bandwidth


@accepted("smoother_matrix")
def nested_lists(x, x_new, h):
    rows = [[math.exp(-((a - b) ** 2) / (2 * h * h)) for b in x.tolist()] for a in x_new.tolist()]
    return [[weight / sum(row) for weight in row] for row in rows]


@accepted("smoother_matrix")
def safe_from_underflow(x, x_new, h):
    return pd.DataFrame(special.softmax(-((x - x_new[:, None]) ** 2) / (2 * h**2), axis=1))


@accepted("nadaraya_watson")
def weighted_averages(x, y, x_new, h):
    return pd.Series([np.average(y, weights=np.exp(-(((x - x0) / h) ** 2) / 2)) for x0 in x_new])


@accepted("local_linear")
def by_polyfit(x, y, x_new, h):
    return [np.polyfit(x - x0, y, 1, w=np.exp(-(((x - x0) / h) ** 2) / 4))[1] for x0 in x_new]


@accepted("local_linear")
def normal_equations_to_a_column(x, y, x_new, h):
    A, rows = np.column_stack([np.ones(len(x)), x]), []
    for x0 in x_new:
        W = np.diag(solution.gaussian_kernel(x - x0, h))
        rows.append([np.linalg.solve(A.T @ W @ A, A.T @ W @ y) @ [1, x0]])
    return np.array(rows)


@accepted("local_linear_matrix")
def response_to_unit_vectors(x, x_new, h):
    return np.transpose([solution.local_linear(x, unit, x_new, h) for unit in np.eye(len(x))])


@accepted("local_linear_matrix")
def from_moments_about_x0(x, x_new, h):
    rows = []
    for x0 in x_new:
        d = x - x0
        k = solution.gaussian_kernel(d, h)
        row = k * (k @ d**2 - d * (k @ d))
        rows.append(row / row.sum())
    return rows


@accepted("loo_by_refitting")
def running_total_at_a_scalar(smoother, x, y, h):
    total = 0
    for i in range(len(x)):
        total += (smoother(np.delete(x, i), np.delete(y, i), x[i], h) - y[i]) ** 2
    return total / len(x)


@accepted("loo_shortcut")
def diagonal_removed(S, y):
    others = S - np.diag(S.diagonal())
    return float(np.mean((y - others @ y / others.sum(axis=1)) ** 2))


@accepted("effective_df")
def sum_of_eigenvalues(S):
    return np.linalg.eigvals(S).sum().real


@accepted("loo_curve")
def refitted_with_four_digits(make_matrix, x, y, bandwidths):
    def smoother(x, y, x_new, h):
        return np.asarray(make_matrix(x, x_new, h)) @ y

    return pd.Series({i: solution.loo_by_refitting(smoother, x, y, 0.3707 * b) for i, b in enumerate(bandwidths)})


@accepted("near_22")
def from_describe():
    return solution.plant.query("20 <= water_temp <= 24")["stack_loss"].describe()[["mean", "std", "count"]]


@accepted("means_plot")
def from_temperature_means():
    _, ax = plt.subplots()
    ax.plot(*solution.temperature_means(solution.plant))
    ax.set(xlabel="temperature", ylabel="mean loss")
    return ax


@accepted("means_plot")
def with_the_default_band():
    return sns.relplot(solution.plant, x="water_temp", y="stack_loss", kind="line", n_boot=10)


@accepted("share_plot")
def as_an_image_with_a_rounded_factor():
    _, ax = plt.subplots()
    ax.imshow(solution.smoother_matrix(solution.ordered, solution.ordered, 0.3707 * 3))
    ax.set(xlabel="averaged", ylabel="fitted")
    return ax


@accepted("share_plot")
def from_the_bare_matrix():
    _, ax = plt.subplots()
    ordered = np.sort(solution.x)
    sns.heatmap(solution.smoother_matrix(ordered, ordered, solution.kernel_sd(3)), ax=ax)
    ax.set(xlabel="averaged", ylabel="fitted")
    return ax
