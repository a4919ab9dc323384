"""Probes, points and hints for lab 9."""

from typing import Any

import numpy as np
import pandas as pd

from labkit.probes import Answer, Array, Cases, Exercise, Random, call


def floats(*values: float) -> Array:
    return np.array(values, dtype=float)


def positions(rng: Random, n: int) -> Array:
    """Unsorted and uneven, but with no wide gap, so that every local line is well determined."""
    return rng.permutation(np.arange(n) + rng.uniform(1, 1.8, n)).round(1)


def days(rng: Random, n: int) -> dict[str, Array]:
    x = positions(rng, n)
    return {"x": x, "y": (x**2 / 4 + rng.uniform(0, 6, n)).round(1)}


def targets(rng: Random, n: int, size: int) -> dict[str, Any]:
    return {"x_new": rng.uniform(1, n + 1, size).round(1), "h": round(rng.uniform(1.2, 1.8), 1)}


temperature_means = Exercise(
    "temperature_means",
    hints=[
        "`plant.groupby(column)` gathers the rows that share a value, in rising order of that value.",
        "The mean of one column of those groups is a Series. Its `index` holds the temperatures.",
    ],
)


@temperature_means.part("the temperatures and their means", 1)
def plain_means(f: Answer, rng: Random) -> Cases:
    yield call(f, plant=pd.DataFrame({"water_temp": [20, 18, 20, 20], "stack_loss": [10, 7, 11, 18]}))
    columns = {"air_flow": (50, 80), "water_temp": (17, 23), "acid_conc": (72, 93), "stack_loss": (7, 42)}
    yield call(f, plant=pd.DataFrame({name: rng.randint(low, high, 16) for name, (low, high) in columns.items()}))


nearest_gaps = Exercise(
    "nearest_gaps",
    hints=[
        "For each entry, measure its distance to all the entries, and take the smallest that counts.",
        "The distance from an entry to itself does not count. Leave it out by its position, not because it is 0.",
        "`np.delete` drops one position from an array. In a table of all distances, those positions are the diagonal.",
    ],
)


@nearest_gaps.part("different values", 0.75)
def different_values(f: Answer, rng: Random) -> Cases:
    yield call(f, x=floats(7, 1, 10, 2))
    yield call(f, x=positions(rng, 9))


@nearest_gaps.part("repeated values", 0.25)
def repeated_values(f: Answer, rng: Random) -> Cases:
    x = positions(rng, 4)
    yield call(f, x=np.append(x, x[:2]))


gaussian_kernel = Exercise(
    "gaussian_kernel",
    hints=[
        "`np.exp` and `**` work on arrays of any shape, so no loop is needed.",
        "Try d = h: the exponent has to be exactly minus a half. Mind that `a / 2 * b` multiplies by b.",
    ],
)


@gaussian_kernel.part("the weights", 1)
def weights(f: Answer, rng: Random) -> Cases:
    yield call(f, d=floats(0, 3, -6), h=3.0)
    yield call(f, d=rng.uniform(-3, 3, (2, 4)).round(1), h=round(rng.uniform(1.2, 1.8), 1))


kernel_sd = Exercise(
    "kernel_sd",
    hints=[
        "The upper quartile has three quarters of the area to its left. Where is it for a standard deviation of 1?",
        "For a standard deviation of h it lies h times as far out. Set that equal to R's value, and solve for h.",
    ],
)


@kernel_sd.part("the standard deviation", 1, rtol=3e-4)
def deviation(f: Answer, rng: Random) -> Cases:
    for bandwidth in 4.0, round(rng.uniform(0.5, 10), 2):
        yield call(f, bandwidth=bandwidth)


smoother_matrix = Exercise(
    "smoother_matrix",
    hints=[
        "First build the table of distances, with a row for each entry of `x_new` and a column for each of `x`.",
        "`x_new[:, None]` is a column, and a column minus a row is a table. Your kernel takes all of it at once.",
        "Each row is divided by its own sum. Look up `keepdims`, and test that your rows add up to 1.",
    ],
)


@smoother_matrix.part("the shares", 1.5)
def shares(f: Answer, rng: Random) -> Cases:
    yield call(f, x=floats(0, 2), x_new=floats(0, 1), h=2.0)
    yield call(f, x=positions(rng, 4), **targets(rng, 4, 4))


@smoother_matrix.part("x_new and x of different lengths", 0.5)
def oblong_shares(f: Answer, rng: Random) -> Cases:
    for size in 2, 1:
        yield call(f, x=positions(rng, 3), **targets(rng, 3, size))


nadaraya_watson = Exercise(
    "nadaraya_watson",
    hints=[
        "You already have the shares for all the entries of `x_new`, one row for each.",
        "Each prediction multiplies a row by `y`, entry by entry, and adds up. Which operation does so for all rows?",
    ],
)


@nadaraya_watson.part("the predictions", 1)
def local_averages(f: Answer, rng: Random) -> Cases:
    yield call(f, x=floats(0, 2, 4), y=floats(0, 10, 40), x_new=floats(1, 4), h=2.0)
    for size in 5, 1:
        yield call(f, **days(rng, 9), **targets(rng, 9, size))


local_linear = Exercise(
    "local_linear",
    hints=[
        "Loop over `x_new`. Each entry has its own weights, and so its own means and its own slope.",
        "The weights for one entry are a row of `smoother_matrix`. They add up to 1, so a weighted mean is a dot "
        "product.",
        "Test it on points that lie on a straight line: it has to give that line back exactly, whatever h is.",
    ],
)


@local_linear.part("the predictions", 3)
def local_lines(f: Answer, rng: Random) -> Cases:
    yield call(f, x=floats(0, 2, 4), y=floats(0, 10, 40), x_new=floats(1, 4), h=2.0)
    for size in 5, 1:
        yield call(f, **days(rng, 9), **targets(rng, 9, size))


local_linear_matrix = Exercise(
    "local_linear_matrix",
    hints=[
        "Build one row at a time, from the same w, weighted mean of x and v as in `local_linear`. No y is needed.",
        "Within a row, x0 minus the mean is one number, while x minus the mean is an array.",
        "Two tests: every row adds up to 1, and the matrix times `x` gives `x_new`.",
    ],
)


@local_linear_matrix.part("the weights", 1.5)
def line_weights(f: Answer, rng: Random) -> Cases:
    yield call(f, x=floats(0, 2, 4), x_new=floats(0, 1, 2), h=2.0)
    yield call(f, x=positions(rng, 4), **targets(rng, 4, 4))


@local_linear_matrix.part("x_new and x of different lengths", 0.5)
def oblong_line_weights(f: Answer, rng: Random) -> Cases:
    yield call(f, x=positions(rng, 3), **targets(rng, 3, 2))


loo_by_refitting = Exercise(
    "loo_by_refitting",
    hints=[
        "Loop over the positions i. `np.delete(x, i)` is a copy of `x` without that position; `y` needs the same.",
        "Call the `smoother` that is passed in, with an array of one temperature as `x_new`. It returns an array "
        "of one prediction.",
        "Take the number out of that array before you store it. Square the n errors, then average them.",
    ],
)


def straight_line_plus_h(x: Array, y: Array, x_new: Array, h: float) -> Array:
    """A stand-in for a smoother, which shows whether each of its arguments arrived."""
    return np.polyval(np.polyfit(x, y, 1), np.ravel(x_new)) + h


@loo_by_refitting.part("different temperatures", 1.5)
def refitted(f: Answer, rng: Random) -> Cases:
    yield call(f, smoother=straight_line_plus_h, x=floats(0, 1, 2), y=floats(0, 0, 6), h=1.0)
    yield call(f, smoother=straight_line_plus_h, **days(rng, 9), h=round(rng.uniform(1.2, 1.8), 1))


@loo_by_refitting.part("days that share a temperature", 0.5)
def twins_stay(f: Answer, rng: Random) -> Cases:
    y = rng.uniform(0, 4, 6).round(1) + floats(0, 0, 9, 9, 0, 0)
    yield call(f, smoother=straight_line_plus_h, x=floats(1, 1, 2, 2, 3, 4), y=y, h=1.0)


def some_matrix(rng: Random, n: int) -> Array:
    """Rows that add up to 1, with an uneven diagonal and no symmetry."""
    return rng.dirichlet(np.full(n, 2.0), n)


SMALL_MATRIX = np.array([[0.5, 0.5, 0], [0.25, 0.5, 0.25], [0, 0.2, 0.8]])

loo_shortcut = Exercise(
    "loo_shortcut",
    hints=[
        "The fitted values are the matrix times `y`, and `np.diag` takes the diagonal out of a matrix.",
        "Enlarge each residual by its own day's factor first. Only then square and average.",
    ],
)


@loo_shortcut.part("the error", 2)
def without_refitting(f: Answer, rng: Random) -> Cases:
    yield call(f, S=SMALL_MATRIX, y=floats(0, 4, 12))
    yield call(f, S=some_matrix(rng, 6), y=days(rng, 6)["y"])


effective_df = Exercise(
    "effective_df",
    hints=[
        "Only the entries whose row and column are the same day count.",
        "The sum of a matrix's diagonal has a name in linear algebra, and NumPy has a function of that name.",
    ],
)


@effective_df.part("the degrees of freedom", 1)
def degrees_of_freedom(f: Answer, rng: Random) -> Cases:
    for S in SMALL_MATRIX, some_matrix(rng, rng.randint(4, 8)):
        yield call(f, S=S)


loo_curve = Exercise(
    "loo_curve",
    hints=[
        "Each bandwidth takes three steps: convert it, build a square matrix, and score that matrix.",
        "The matrix is square when you predict at the observed temperatures. Call `make_matrix`, whatever it is.",
    ],
)


def shrunken_line_matrix(x: Array, x_new: Array, h: float) -> Array:
    """A stand-in for a smoother matrix: a line whose slope h pulls towards zero.

    Its rows add up to 1, and refitting agrees exactly with the shortcut, so an answer may take either way.
    """
    with_penalty = np.vstack([np.vander(x, 2), [np.sqrt(h), 0]])
    return np.vander(np.ravel(x_new), 2) @ np.linalg.pinv(with_penalty)[:, :-1]


@loo_curve.part("one error for each bandwidth", 2, rtol=1e-3)  # kernel_sd need only have four digits
def errors(f: Answer, rng: Random) -> Cases:
    yield call(f, make_matrix=shrunken_line_matrix, x=floats(1, 2, 3), y=floats(2, 3, 7), bandwidths=floats(1, 4))
    yield call(f, make_matrix=shrunken_line_matrix, **days(rng, 6), bandwidths=rng.uniform(1, 9, 4).round(1))
