"""Probes, points and hints for lab 9."""

from typing import Any

import numpy as np
import pandas as pd

from labkit.probes import Answer, Array, Case, Cases, Exercise, Probe, Random, call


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


def integer_days(rng: Random) -> dict[str, Array]:
    return {"x": np.array([0, 1, 3, 4]), "y": np.array([1, 0, 7, rng.randint(9, 15)])}


def single_target(f: Answer, rng: Random) -> Cases:
    """A bare number would equal an array of one entry, so this reports which it is."""
    case = call(f, **days(rng, 5), **targets(rng, 5, 1))
    yield Case(case.given, {"the result is an array": np.ndim(case.value) > 0})


def integer_targets(f: Answer, rng: Random) -> Cases:
    yield call(f, **integer_days(rng), x_new=np.array([0, 2]), h=2)


def as_given(answer: Answer, rng: Random) -> Cases:
    yield Case({}, answer)


near_22 = Exercise(
    "near_22",
    hints=[
        "Follow the example above, with other columns and limits.",
        "`agg` takes a list of names, and `between` includes both ends.",
    ],
)
near_22.part("the three summaries", 0)(as_given)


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


means_plot = Exercise(
    "means_plot",
    hints=[
        "Start with `fig, means_plot = plt.subplots()`, and pass `ax=means_plot` to seaborn.",
        "Follow the example above with another `x`, and label the axes with `means_plot.set`.",
    ],
)
means_plot.part("the line", 0)(as_given)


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


@gaussian_kernel.part("the weights", 0.875)
def weights(f: Answer, rng: Random) -> Cases:
    yield call(f, d=floats(0, 3, -6), h=3.0)
    yield call(f, d=rng.uniform(-3, 3, (2, 4)).round(1), h=round(rng.uniform(1.2, 1.8), 1))


@gaussian_kernel.part("arrays of integers, as in the example", 0.125)
def integer_distances(f: Answer, rng: Random) -> Cases:
    yield call(f, d=np.array([0, 3, -6]), h=rng.randint(3, 6))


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


@smoother_matrix.part("the shares", 1.25)
def shares(f: Answer, rng: Random) -> Cases:
    yield call(f, x=floats(0, 2), x_new=floats(0, 1), h=2.0)
    yield call(f, x=positions(rng, 4), **targets(rng, 4, 4))


@smoother_matrix.part("x_new and x of different lengths", 0.5)
def oblong_shares(f: Answer, rng: Random) -> Cases:
    for size in 2, 1:
        yield call(f, x=positions(rng, 3), **targets(rng, 3, size))


@smoother_matrix.part("arrays of integers, as in the example", 0.25)
def integer_shares(f: Answer, rng: Random) -> Cases:
    yield call(f, x=np.array([0, 1, 3]), x_new=np.array([0, 2, 3]), h=rng.randint(2, 4))


share_plot = Exercise(
    "share_plot",
    hints=[
        "Copy the cell above. `kernel_sd` turns the bandwidth into h.",
        "Give the axes the name `share_plot`, in `plt.subplots` and wherever the example has `ax` as a value.",
    ],
)


def without_ticks(value: Any) -> Any:
    """The heat map's shares in order of size, since its ticks may name temperatures or positions."""
    if isinstance(value, list):  # such as the pair (fig, ax)
        return [without_ticks(item) for item in value]
    if not isinstance(value, dict):
        return value
    panels = []
    for panel in value["<plot>"]:
        cells = sorted([0, 0, share] for _, _, share in panel.get("cells", []))
        panels.append(panel | {"cells": cells, "x categories": [], "y categories": []})
    return {"<plot>": panels}


share_plot.part("the heat map", 0, measure=without_ticks, atol=1e-3)(as_given)  # kernel_sd need only have four digits


nadaraya_watson = Exercise(
    "nadaraya_watson",
    hints=[
        "You already have the shares for all the entries of `x_new`, one row for each.",
        "Each prediction multiplies a row by `y`, entry by entry, and adds up. Which operation does so for all rows?",
    ],
)


@nadaraya_watson.part("the predictions", 0.75)
def local_averages(f: Answer, rng: Random) -> Cases:
    yield call(f, x=floats(0, 2, 4), y=floats(0, 10, 40), x_new=floats(1, 4), h=2.0)
    for size in 5, 1:
        yield call(f, **days(rng, 9), **targets(rng, 9, size))


nadaraya_watson.part("an array, even for one entry of x_new", 0.125)(single_target)
nadaraya_watson.part("arrays of integers, as in the example", 0.125)(integer_targets)


local_linear = Exercise(
    "local_linear",
    hints=[
        "Loop over `x_new`. Each entry has its own weights, and so its own means and its own slope.",
        "The weights for one entry are a row of `smoother_matrix`. They add up to 1, so a weighted mean is a dot "
        "product.",
        "Test it on points that lie on a straight line: it has to give that line back exactly, whatever h is.",
    ],
)


@local_linear.part("the predictions", 2.5)
def local_lines(f: Answer, rng: Random) -> Cases:
    yield call(f, x=floats(0, 2, 4), y=floats(0, 10, 40), x_new=floats(1, 4), h=2.0)
    for size in 5, 1:
        yield call(f, **days(rng, 9), **targets(rng, 9, size))


local_linear.part("an array, even for one entry of x_new", 0.25)(single_target)
local_linear.part("arrays of integers, as in the example", 0.25)(integer_targets)


local_linear_matrix = Exercise(
    "local_linear_matrix",
    hints=[
        "Build one row at a time, from the same w, weighted mean of x and v as in `local_linear`. No y is needed.",
        "Within a row, x0 minus the mean is one number, while x minus the mean is an array.",
        "Two tests: every row adds up to 1, and the matrix times `x` gives `x_new`.",
    ],
)


@local_linear_matrix.part("the weights", 1.25)
def line_weights(f: Answer, rng: Random) -> Cases:
    yield call(f, x=floats(0, 2, 4), x_new=floats(0, 1, 2), h=2.0)
    yield call(f, x=positions(rng, 4), **targets(rng, 4, 4))


@local_linear_matrix.part("x_new and x of different lengths", 0.5)
def oblong_line_weights(f: Answer, rng: Random) -> Cases:
    yield call(f, x=positions(rng, 3), **targets(rng, 3, 2))


@local_linear_matrix.part("arrays of integers, as in the example", 0.25)
def integer_line_weights(f: Answer, rng: Random) -> Cases:
    yield call(f, x=np.array([0, 1, 3]), x_new=np.array([0, 2, 3]), h=rng.randint(2, 4))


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


@loo_by_refitting.part("different temperatures", 1.25)
def refitted(f: Answer, rng: Random) -> Cases:
    yield call(f, smoother=straight_line_plus_h, x=floats(0, 1, 2), y=floats(0, 0, 6), h=1.0)
    yield call(f, smoother=straight_line_plus_h, **days(rng, 9), h=round(rng.uniform(1.2, 1.8), 1))


@loo_by_refitting.part("days that share a temperature", 0.5)
def twins_stay(f: Answer, rng: Random) -> Cases:
    y = rng.uniform(0, 4, 6).round(1) + floats(0, 0, 9, 9, 0, 0)
    yield call(f, smoother=straight_line_plus_h, x=floats(1, 1, 2, 2, 3, 4), y=y, h=1.0)


@loo_by_refitting.part("arrays of integers, as in the example", 0.25)
def integer_losses(f: Answer, rng: Random) -> Cases:
    yield call(f, smoother=straight_line_plus_h, **integer_days(rng), h=1)


@loo_by_refitting.part("pass x_new as a 1-D NumPy array, and return one number", 0)
def array_of_one(f: Answer, rng: Random) -> Cases:
    received = []

    def smoother(x: Array, y: Array, x_new: Array, h: float) -> Array:
        received.append(isinstance(x_new, np.ndarray) and x_new.ndim == 1)
        return straight_line_plus_h(x, y, x_new, h)

    case = call(f, smoother=smoother, **days(rng, 4), h=1.0)
    yield Case(case.given, {"x_new is a 1-D array": all(received), "the result is a number": np.ndim(case.value) == 0})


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


@loo_curve.part("one error for each bandwidth", 1.75, rtol=1e-3)  # kernel_sd need only have four digits
def errors(f: Answer, rng: Random) -> Cases:
    yield call(f, make_matrix=shrunken_line_matrix, x=floats(1, 2, 3), y=floats(2, 3, 7), bandwidths=floats(1, 4))
    yield call(f, make_matrix=shrunken_line_matrix, **days(rng, 6), bandwidths=rng.uniform(1, 9, 4).round(1))


@loo_curve.part("arrays of integers, as in the example", 0.25, rtol=1e-3)
def integer_bandwidths(f: Answer, rng: Random) -> Cases:
    yield call(f, make_matrix=shrunken_line_matrix, **integer_days(rng), bandwidths=np.array([1, 4]))


def flat(probe: Probe) -> Probe:
    """The first case of a probe, reduced to the result's dimensions: other parts let a column equal a flat array."""

    def dimensions(f: Answer, rng: Random) -> Cases:
        case = next(probe(f, rng))
        yield Case(case.given, {"dimensions of the result": np.ndim(case.value)})

    return dimensions


FLAT = "return a 1-D array, as the next cells expect (`.ravel()` flattens a column)"
nearest_gaps.part(FLAT, 0)(flat(different_values))
nadaraya_watson.part(FLAT, 0)(flat(local_averages))
local_linear.part(FLAT, 0)(flat(local_lines))
loo_curve.part(FLAT, 0)(flat(errors))


def matrix_type(f: Answer, rng: Random) -> Cases:
    case = next(shares(f, rng))
    yield Case(case.given, {"the result is a NumPy array": isinstance(case.value, np.ndarray)})


for matrix in smoother_matrix, local_linear_matrix:
    matrix.part("return a NumPy array, as the next cells expect (`np.array` converts rows)", 0)(matrix_type)
