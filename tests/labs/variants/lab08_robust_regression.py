"""Right answers to lab 8 that are written differently from the solution."""

import itertools
import random
import statistics

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns

import solution
from labkit.authoring.known import accepted


@accepted("widest_gap")
def every_pair_of_days(plant):
    days = list(zip(plant["water_temp"], plant["stack_loss"]))
    gap, temperature = max((a - b, t) for t, a in days for u, b in days if t == u)
    return [temperature, gap]


@accepted("leverage")
def by_qr(X):
    return pd.Series((np.linalg.qr(X)[0] ** 2).sum(axis=1))


@accepted("cooks_distance")
def by_refitting(X, y):
    fitted = X @ np.linalg.pinv(X) @ y
    variance = sum((y - fitted) ** 2) / (len(y) - len(X[0]))
    without = [X @ np.linalg.pinv(np.delete(X, i, 0)) @ np.delete(y, i) for i in range(len(y))]
    return [sum((fitted - other) ** 2) / (len(X[0]) * variance) for other in without]


@accepted("robust_scale")
def with_the_usual_factor(r):
    return 1.4826 * statistics.median(abs(value) for value in r)


@accepted("huber_weights")
def huber_in_a_list(u, k):
    return [1 if -k <= value <= k else k / abs(value) for value in u]


@accepted("bisquare_weights")
def bisquare_in_a_column(u, c):
    return ((abs(u) < c) * (c**2 - u**2) ** 2 / c**4).reshape(-1, 1)


@accepted("m_estimate")
def normal_equations_stopping_early(X, y, weight, tol=1e-5):
    beta, change = np.linalg.inv(X.T @ X) @ X.T @ y, np.inf
    while change > tol:
        r = y - X @ beta
        W = np.diag(weight(r / (1.4826 * np.median(abs(r)))))
        step = np.linalg.solve(X.T @ W @ X, X.T @ W @ r)
        beta, change = beta + step, np.linalg.norm(step)
    return list(beta)


@accepted("m_estimate")
def irls_that_never_stops_early(X, y, weight, tol=1e-9):
    w = np.ones(len(y))
    for _ in range(201):
        beta = np.linalg.solve((X.T * w) @ X, (X.T * w) @ y)
        r = y - X @ beta
        w = weight(r / solution.robust_scale(r))
    return beta[:, None]


@accepted("lms_line")
def lms_in_plain_loops(x, y):
    n, best = len(x), (np.inf, None)
    m = (n + 1) // 2
    for i in range(n):
        for j in range(i + 1, n):
            if x[i] != x[j]:
                slope = (y[j] - y[i]) / (x[j] - x[i])
                z = sorted(y[k] - slope * x[k] for k in range(n))
                for start in range(n - m + 1):
                    if z[start + m - 1] - z[start] <= best[0]:  # the last of tied lines, not the first
                        best = z[start + m - 1] - z[start], [(z[start] + z[start + m - 1]) / 2, slope]
    return best[1]


@accepted("lms_line")
def lms_scoring_every_candidate(x, y):
    m, lines = (len(x) + 1) // 2, []
    for i, j in itertools.combinations(range(len(x)), 2):
        if x[i] != x[j]:
            slope = (y[j] - y[i]) / (x[j] - x[i])
            z = np.sort(y - slope * x)
            lines += [((low + high) / 2, slope) for low, high in zip(z, z[m - 1 :])]
    return np.array(min(lines, key=lambda line: np.sort((y - line[0] - line[1] * x) ** 2)[(len(y) - 1) // 2]))


@accepted("lts_line")
def lts_in_plain_loops(x, y):
    m, best = len(x) // 2 + 1, (np.inf, None)
    for i, j in itertools.combinations(range(len(x)), 2):
        if x[i] != x[j]:
            slope = (y[j] - y[i]) / (x[j] - x[i])
            z = np.sort(y - slope * x)
            for start in range(len(x) - m + 1):
                run = z[start : start + m]
                score = np.sum((run - np.mean(run)) ** 2)
                if score < best[0]:
                    best = score, (np.mean(run), slope)
    return best[1]


@accepted("lts_line")
def lts_improved_by_refitting(x, y):
    """Least squares on the points that the search keeps reaches a lower criterion than R does."""
    kept = np.argsort(abs(y - solution.design(x) @ solution.lts_line(x, y)))[: len(x) // 2 + 1]
    return np.polyfit(x[kept], y[kept], 1)[::-1]


@accepted("paired_resample")
def rows_of_a_table(x, y, rng):
    table = pd.DataFrame({"x": x, "y": y}).sample(frac=1, replace=True, random_state=rng)
    return table["x"], table["y"]


@accepted("paired_resample")
def by_multinomial_counts(x, y, rng):
    counts = rng.multinomial(len(x), np.ones(len(x)) / len(x))
    return np.repeat([x, y], counts, axis=1)


@accepted("paired_resample")
def from_pythons_own_stream(x, y, rng):
    return tuple(zip(*random.choices(list(zip(x, y)), k=len(x))))


@accepted("residual_resample")
def one_draw_at_a_time(x, y, line, rng):
    a, b = line
    errors = [y[i] - a - b * x[i] for i in range(len(x))]
    return list(x), [a + b * value + errors[int(rng.random() * len(x))] for value in x]


@accepted("residual_resample")
def centred_from_the_global_stream(x, y, line, rng):
    r = y - solution.design(x) @ line
    y += np.random.choice(r - r.mean(), len(r)) - r
    return x[::-1], y[::-1]


@accepted("bootstrap")
def after_a_trial_run(fit, resample, replicates):
    print(fit(*resample()))
    slopes = []
    while len(slopes) < replicates:
        x, y = resample()
        _, slope = fit(x, y)
        slopes.append(slope)
    return slopes, statistics.stdev(slopes)


@accepted("air_means")
def by_pivot_table():
    return solution.plant.pivot_table(index="air_flow", values=["stack_loss", "water_temp"])


@accepted("loss_plot")
def coloured_by_air_flow():
    return sns.relplot(solution.plant, x="water_temp", y="stack_loss", hue="air_flow")


@accepted("loss_plot")
def drawn_by_pandas():
    return solution.plant.plot.scatter("water_temp", "stack_loss")


@accepted("shortest_run")
def least_of_the_pairs_of_ends(z, m):
    width, low = min((high - low, low) for low, high in zip(sorted(z), sorted(z)[m - 1 :]))
    return [low + width / 2, width]


@accepted("residual_plot")
def with_a_line_at_zero():
    _, ax = plt.subplots()
    ax.plot(range(1, 22), solution.scaled["LTS"], "o")
    ax.axhline(0)
    ax.set(xlabel="day", ylabel="residual")
    return ax
