"""Right answers to lab 1 that are written differently from the solution."""

import math

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns

import solution
from labkit.authoring.known import accepted


@accepted("column_mean")
def sum_over_count(flowers, column):
    values = list(flowers[column])
    return sum(values) / len(values)


@accepted("column_mean")
def from_describe(flowers, column):
    return flowers.describe().loc["mean", column]


@accepted("take_rows")
def head_then_tail(flowers, start, stop):
    return flowers.head(stop).tail(stop - start)


@accepted("take_rows")
def relabelled_first(flowers, start, stop):
    return flowers.reset_index(drop=True).loc[start : stop - 1]


@accepted("select_species")
def from_groups(flowers, species):
    return flowers.groupby("species").get_group(species).reset_index(drop=True)


@accepted("split_rows")
def loop_to_lists(values, test_rows):
    train, test = [], []
    for position, value in enumerate(values):
        (test if position in test_rows else train).append(value)
    return [train, test]


@accepted("split_rows")
def as_series(values, test_rows):
    series = pd.Series(values)
    return series.drop(test_rows), series.iloc[test_rows]


@accepted("rmse")
def from_a_distance(y_true, y_pred):
    return math.dist(y_true, y_pred) / math.sqrt(len(y_true))


@accepted("design_matrix")
def nested_lists(x, degree):
    return [[value**power for power in range(degree + 1)] for value in x]


@accepted("design_matrix")
def vandermonde(x, degree):
    return np.vander(x, degree + 1, increasing=True)


@accepted("fit_polynomial")
def inverse_to_a_column(x, y, degree):
    A = x[:, None] ** np.arange(degree + 1)
    return np.linalg.inv(A.T @ A) @ A.T @ y.reshape(-1, 1)


@accepted("fit_polynomial")
def polyfit_reversed(x, y, degree):
    return list(reversed(np.polyfit(x, y, degree)))


@accepted("predict")
def horner(coefficients, x):
    total = 0
    for coefficient in coefficients[::-1]:
        total = total * x + coefficient
    return total


@accepted("holdout_errors")
def with_a_mask(x, y, test_rows, degree):
    test = np.isin(np.arange(len(x)), test_rows)
    squares = (np.polynomial.Polynomial.fit(x[~test], y[~test], degree)(x) - y) ** 2
    return np.sqrt([squares[~test].mean(), squares[test].mean()])


@accepted("share_of_wins")
def counted_in_a_loop(errors, rival_errors):
    return len([1 for ours, theirs in zip(errors, rival_errors) if theirs > ours]) / len(errors)


@accepted("cross_validation_error")
def running_total(x, y, folds, degree):
    k, total = max(folds) + 1, 0
    for j in range(k):
        fit = np.polyfit(x[folds != j], y[folds != j], degree)
        total += np.mean((np.polyval(fit, x[folds == j]) - y[folds == j]) ** 2) ** 0.5
    return total / k


@accepted("petal_means")
def all_means_first():
    return solution.iris.groupby("species").mean()["petal_length"]


@accepted("petal_means")
def pivoted():
    return solution.iris.pivot_table(index="species", values="petal_length")


@accepted("length_plot")
def as_a_grid():
    return sns.relplot(solution.iris, x="sepal_length", y="petal_length", hue="species", style="species")


@accepted("length_plot")
def one_species_at_a_time():
    fig, ax = plt.subplots()
    for name, flowers in solution.iris.groupby("species"):
        ax.plot(flowers.sepal_length, flowers.petal_length, "o", label=name)
    ax.set(xlabel="Sepal", ylabel="Petal")
    return ax


@accepted("residual_plot")
def seaborn_fits_the_line():
    fig, ax = plt.subplots()
    sns.residplot(x=solution.x_train, y=solution.y_train, ax=ax)
    ax.set(xlabel="x", ylabel="residual")
    return ax


@accepted("draw_test_rows")
def chosen_without_replacement(n, size, rng):
    return sorted(rng.choice(n, size, replace=False))


@accepted("draw_test_rows")
def from_a_shuffled_mask(n, size, rng):
    mask = np.arange(n) < size
    rng.shuffle(mask)
    return np.flatnonzero(mask)
