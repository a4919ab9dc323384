"""Probes, points and hints for lab 1."""

from typing import Any

import numpy as np
import pandas as pd

from labkit.probes import Answer, Array, Case, Cases, Exercise, Random, call

SPECIES = ["setosa", "versicolor", "virginica"]


def made_up_flowers(rng: Random, n: int) -> pd.DataFrame:
    """The species are mixed, and no two lengths are equal."""
    return pd.DataFrame(
        {
            "sepal_length": (50 + rng.permutation(30)[:n]) / 10,
            "petal_length": (10 + rng.permutation(40)[:n]) / 10,
            "species": rng.permutation(np.resize(SPECIES, n)),
        }
    )


def points(rng: Random, n: int) -> dict[str, Array]:
    """Whole numbers for a case to work by hand, and otherwise a noisy curve with well spread x."""
    if n <= 6:
        return {"x": rng.permutation(n) + 1.0, "y": rng.permutation(12)[:n] + 1.0}
    x = rng.permutation(np.linspace(-1, 1.5, n)).round(2)
    return {"x": x, "y": (3 + np.sin(2 * x) + rng.normal(0, 0.5, n)).round(2)}


def some_rows(rng: Random, n: int, size: int) -> Array:
    """Increasing positions, never the first and never just the end of the array."""
    return np.sort(1 + rng.permutation(n - 2)[:size])


def shape_of(f: Answer) -> Answer:
    """Values are compared without their containers, so a shape that matters is asked for separately."""
    return lambda *inputs: {"shape": str(np.shape(f(*inputs)))}


column_mean = Exercise(
    "column_mean",
    hints=[
        "There are two steps: pick the column out of `flowers`, and then summarise it.",
        "The cell above the exercise does both for the widest sepal. Here the name is in the variable `column`, "
        "so it needs no quotes. Hand the result back with `return`, not `print`.",
    ],
)


@column_mean.part("the mean of the named column", 1)
def mean_of_a_column(f: Answer, rng: Random) -> Cases:
    tiny = made_up_flowers(rng, 3).assign(sepal_length=rng.permutation([4.0, 5.0, 9.0]) + rng.randint(1, 4))
    yield call(f, flowers=tiny, column="sepal_length")
    yield call(f, flowers=made_up_flowers(rng, 11), column="petal_length")


take_rows = Exercise(
    "take_rows",
    hints=[
        "One of `loc` and `iloc` goes by position. Which one?",
        "Its square brackets take a slice as well as a list: two numbers with a colon between them.",
    ],
)


@take_rows.part("rows of a freshly loaded table", 0.75)
def fresh_table(f: Answer, rng: Random) -> Cases:
    yield call(f, flowers=made_up_flowers(rng, 5), start=1, stop=3)
    yield call(f, flowers=made_up_flowers(rng, 12), start=rng.randint(2, 5), stop=rng.randint(7, 11))


@take_rows.part("rows of a table whose labels start at 100", 0.25)
def relabelled_table(f: Answer, rng: Random) -> Cases:
    yield call(f, flowers=made_up_flowers(rng, 5).set_axis(range(100, 105)), start=2, stop=4)


select_species = Exercise(
    "select_species",
    hints=[
        "Follow the `is_wide` example: first make a mask, then use it to pick rows.",
        'Equality is tested with `==`. In quotes, `"species"` is the name of the column; without them, '
        "`species` is the value that you are looking for.",
    ],
)


@select_species.part("the rows of one species", 1)
def one_species(f: Answer, rng: Random) -> Cases:
    yield call(f, flowers=made_up_flowers(rng, 6), species="virginica")
    yield call(f, flowers=made_up_flowers(rng, 10), species="setosa")


petal_means = Exercise(
    "petal_means",
    hints=[
        "Follow the line above: group, pick a column, summarise.",
        "Two things change: the column's name, and the method at the end.",
    ],
)


@petal_means.part("the mean petal length of each species", 0)
def means_by_species(value: Answer, rng: Random) -> Cases:
    yield Case({}, value)


length_plot = Exercise(
    "length_plot",
    hints=[
        "Copy the example, and change the two columns and their labels.",
        "Write `length_plot =` before the call of `sns.scatterplot`, and call `length_plot.set` on the next line.",
    ],
)


@length_plot.part("petal length against sepal length, by species", 0)
def lengths_by_species(value: Answer, rng: Random) -> Cases:
    yield Case({}, value)


split_rows = Exercise(
    "split_rows",
    hints=[
        "Start with `test`: the cell on arrays shows how to pick elements by their positions.",
        "For `train`, look up `np.delete`, which returns a copy without some positions. A loop that keeps "
        "the positions `not in test_rows` works too.",
        "`return a, b` returns a pair. The training values come first.",
    ],
)


@split_rows.part("the training and the test values", 1.5)
def two_sets(f: Answer, rng: Random) -> Cases:
    for n, size in (5, 2), (12, 3):
        yield call(f, values=10.0 * (1 + rng.permutation(20)[:n]), test_rows=some_rows(rng, n, size))


@split_rows.part("values that occur more than once", 0.5)
def repeated_values(f: Answer, rng: Random) -> Cases:
    yield call(f, values=np.tile(10.0 * (1 + rng.permutation(9)[:3]), 2), test_rows=np.array([0, 4]))


@split_rows.part("return two NumPy arrays, because later cells do arithmetic with them", 0)
def two_arrays(f: Answer, rng: Random) -> Cases:
    def kinds(values: Array, test_rows: Array) -> dict[str, bool]:
        sets = f(values, test_rows)
        return {"both are flat arrays": all(isinstance(part, np.ndarray) and part.ndim == 1 for part in sets)}

    for size in 2, 1:
        yield call(kinds, values=10.0 * (1 + rng.permutation(5)), test_rows=some_rows(rng, 5, size))


rmse = Exercise(
    "rmse",
    hints=[
        "Read the name backwards: error, squared, mean, root. That is the order of the steps.",
        "Subtracting two arrays gives all the residuals at once. In Python a power is written `**`, not `^`, "
        "and NumPy has `np.mean` and `np.sqrt`.",
    ],
)


@rmse.part("the root mean squared error", 2)
def typical_miss(f: Answer, rng: Random) -> Cases:
    y = rng.randint(4, 9, 3).astype(float)
    yield call(f, y_true=y, y_pred=y + rng.permutation([-1, 2, rng.randint(3, 6)]))
    yield call(f, y_true=rng.uniform(4, 7, 10).round(1), y_pred=rng.uniform(4, 7, 10).round(1))


@rmse.part("return a plain number, not an array or a list", 0)
def plain_number(f: Answer, rng: Random) -> Cases:
    yield call(shape_of(f), y_true=np.array([5, 5]), y_pred=np.array([4, 12]))


design_matrix = Exercise(
    "design_matrix",
    hints=[
        "Build it column by column. Each column is the whole array `x`, raised to one power.",
        "The column of ones is no special case: it is the power 0. Which is the last power, and where does "
        "`range` stop?",
        "Collect the columns in a list, and join them as the cell above the exercise does.",
    ],
)


@design_matrix.part("the powers of x", 1.5)
def powers(f: Answer, rng: Random) -> Cases:
    yield call(f, x=2.0 + rng.permutation(7)[:2], degree=2)
    yield call(f, x=rng.uniform(-2, 2, 7).round(1), degree=rng.randint(3, 6))


@design_matrix.part("degree 0, a single column", 0.25)
def constant(f: Answer, rng: Random) -> Cases:
    yield call(f, x=2.0 + rng.permutation(9)[: rng.randint(3, 8)], degree=0)


@design_matrix.part("the shape (n, degree + 1), also for one column or one row", 0.25)
def always_a_matrix(f: Answer, rng: Random) -> Cases:
    yield call(shape_of(f), x=2.0 + rng.permutation(9)[:3], degree=0)
    yield call(shape_of(f), x=2.0 + rng.permutation(9)[:1], degree=2)


fit_polynomial = Exercise(
    "fit_polynomial",
    hints=[
        "Start from your `design_matrix`. The coefficients c should make A c as close to y as possible.",
        "`np.linalg.lstsq` returns four things, and only one of them is the solution. Its help says which.",
    ],
)


@fit_polynomial.part("the least-squares coefficients", 3, rtol=1e-5, atol=1e-7)
def coefficients(f: Answer, rng: Random) -> Cases:
    for n, degree in (4, 1), (12, 2), (20, 4):
        yield call(f, **points(rng, n), degree=degree)


@fit_polynomial.part("return a flat array of shape (degree + 1,), also for degree 0", 0)
def flat_coefficients(f: Answer, rng: Random) -> Cases:
    for degree in 1, 0:
        yield call(shape_of(f), **points(rng, 4), degree=degree)


predict = Exercise(
    "predict",
    hints=[
        "Look again at the equation that defines the design matrix: its left side is what you want.",
        "A line has two coefficients and a parabola three. What degree goes with `len(coefficients)`?",
        "`*` multiplies element by element. The product of a matrix and a vector is written `@`.",
    ],
)


@predict.part("the polynomial's values", 2)
def values_of_a_polynomial(f: Answer, rng: Random) -> Cases:
    yield call(f, coefficients=1.0 + rng.permutation(6)[:2], x=np.array([0.0, 1.0, 10.0]))
    yield call(f, coefficients=rng.uniform(0.5, 2, 5).round(1), x=rng.uniform(-2, 2, 8).round(1))
    yield call(f, coefficients=rng.uniform(2, 6, 1).round(1), x=np.array([0.0, 1.0, 10.0]))


@predict.part("return a flat array with the shape of x, also for one value", 0)
def flat_predictions(f: Answer, rng: Random) -> Cases:
    for n in 3, 1:
        yield call(shape_of(f), coefficients=np.array([1.0, 2.0]), x=1.0 + rng.permutation(9)[:n])


@predict.part("an x of whole numbers should give the same values as floats", 0)
def whole_number_x(f: Answer, rng: Random) -> Cases:
    yield call(f, coefficients=rng.randint(1, 5, 2) + 0.25, x=np.array([0, 1, 10]))


residual_plot = Exercise(
    "residual_plot",
    hints=[
        "A residual is the true petal length minus the prediction. The line's coefficients are in `line`.",
        "Use the 40 training flowers on both axes. Arrays have no column names, so set the two labels yourself.",
    ],
)


@residual_plot.part("the training residuals against sepal length", 0)
def training_residuals(value: Answer, rng: Random) -> Cases:
    yield Case({}, value)


holdout_errors = Exercise(
    "holdout_errors",
    hints=[
        "Call `split_rows` twice, for `x` and for `y`. `a, b = ...` unpacks the pair that it returns.",
        "Fit once, then predict and score twice. Use only the arguments: `x_train` and `y_train` from the "
        "cells above belong to the iris data, and the check brings data of its own.",
    ],
)


@holdout_errors.part("the training and the test RMSE", 3, rtol=1e-5, atol=1e-6)
def two_errors(f: Answer, rng: Random) -> Cases:
    for n, size, degree in (5, 2, 1), (20, 6, 3):
        yield call(f, **points(rng, n), test_rows=some_rows(rng, n, size), degree=degree)


draw_test_rows = Exercise(
    "draw_test_rows",
    hints=[
        "Shuffle all n positions, and keep the first few.",
        "`np.sort` returns a sorted copy. Sort after you have chosen, or you will always get the same rows.",
    ],
)


def properties(rows: list[float]) -> dict[str, Any]:
    return {
        "number of positions": len(rows),
        "all different": len(set(rows)) == len(rows),
        "in increasing order": list(rows) == sorted(rows),
    }


@draw_test_rows.part("different positions, in increasing order", 0, measure=properties)
def one_draw(f: Answer, rng: Random) -> Cases:
    for n, size in (12, 10), (50, 30):
        yield call(f, n=n, size=size, rng=Random(rng.randint(1000)))


@draw_test_rows.part("every position from 0 to n - 1 can be drawn, and the seed decides which", 0)
def many_draws(f: Answer, rng: Random) -> Cases:
    def over_many_seeds(n: int, size: int) -> dict[str, Any]:
        draws, again = ([list(f(n, size, Random(seed))) for seed in range(60)] for _ in range(2))
        return {"positions seen": np.unique(draws), "the same seed gives the same rows": draws == again}

    yield call(over_many_seeds, n=6, size=2)


share_of_wins = Exercise(
    "share_of_wins",
    hints=[
        "Compare the two arrays with each other, element by element. Is the better error the higher or the lower?",
        "Summing a mask counts its `True` entries. What turns a count into a share?",
    ],
)


def contest(rng: Random, wins: int, losses: int, ties: int) -> dict[str, Array]:
    gaps = rng.permutation(np.repeat([-1, 2, 0], [wins, losses, ties]))
    rival = rng.randint(2, 8, len(gaps))
    return {"errors": (rival + gaps) / 10, "rival_errors": rival / 10}


@share_of_wins.part("the share of wins", 0.75)
def clear_results(f: Answer, rng: Random) -> Cases:
    yield call(f, **contest(rng, 2, 3, 0))
    yield call(f, **contest(rng, rng.randint(3, 15), rng.randint(15, 40), 0))


@share_of_wins.part("a tie is not a win", 0.25)
def tied_results(f: Answer, rng: Random) -> Cases:
    yield call(f, **contest(rng, rng.randint(1, 4), rng.randint(1, 5), 2))


cross_validation_error = Exercise(
    "cross_validation_error",
    hints=[
        "Loop over the fold numbers. `np.unique(folds)` lists them, however many there are.",
        "In each round, the rows of that fold play the part of the test rows in `holdout_errors`.",
        "Of the two errors that each round gives you, keep the held-out one in a list. Average after the loop.",
    ],
)


@cross_validation_error.part("the mean of the held-out RMSEs", 3, rtol=1e-5, atol=1e-6)
def mean_over_folds(f: Answer, rng: Random) -> Cases:
    for n, k, degree in (6, 3, 1), (23, 5, 2), (21, 6, 1):
        yield call(f, **points(rng, n), folds=rng.permutation(n) % k, degree=degree)


@cross_validation_error.part("it should also work for degree 0, and for folds of one row", 0, rtol=1e-5, atol=1e-6)
def smallest_cases(f: Answer, rng: Random) -> Cases:
    yield call(f, **points(rng, 4), folds=rng.permutation(4) % 2, degree=0)
    yield call(f, **points(rng, 4), folds=rng.permutation(4), degree=1)
