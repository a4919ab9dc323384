"""Known mistakes in lab 1, each with its diagnosis."""

from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

import solution
from labkit.authoring.known import mistake
from labkit.probes import Array, Random


@mistake(
    "column_mean",
    "That is the column's sum, which grows with every flower that you add. The mean shares it out among them. "
    "(This is a diagnosis: when your values match a known mistake, the check tells you which.)",
)
def column_sum(flowers: pd.DataFrame, column: str) -> Any:
    return flowers[column].sum()


@mistake(
    "column_mean", "That is the median, the middle value in sorted order. The mean takes every value into account."
)
def column_median(flowers: pd.DataFrame, column: str) -> Any:
    return flowers[column].median()


@mistake(
    "column_mean",
    "You return the method itself, and not its result. A method runs only when a pair of parentheses follows its name.",
    carry=False,
)
def method_not_called(flowers: pd.DataFrame, column: str) -> Any:
    return flowers[column].mean


@mistake(
    "column_mean",
    "You always average the sepal length, whichever column is asked for. The name to use arrives in the "
    "argument `column`.",
)
def always_sepal_length(flowers: pd.DataFrame, column: str) -> Any:
    return flowers["sepal_length"].mean()


@mistake(
    "column_mean",
    "Your answer comes from the notebook's table `iris`. The check passes in a table of its own, as `flowers`: "
    "a function should work on what it is given.",
    carry=False,
)
def mean_of_iris(flowers: pd.DataFrame, column: str) -> Any:
    return solution.iris[column].mean()


@mistake(
    "take_rows",
    "You take one row too many: the one at `stop`. A slice by label, with `loc`, includes its end; a slice by "
    "position does not.",
)
def stop_included(flowers: pd.DataFrame, start: int, stop: int) -> Any:
    return flowers.loc[start:stop]


@mistake("take_rows", "Your rows start one too early. Positions count from 0, so position 1 is the second row.")
def counted_from_one(flowers: pd.DataFrame, start: int, stop: int) -> Any:
    return flowers.iloc[start - 1 : stop - 1]


@mistake("take_rows", "You take `stop` rows. `stop` is the position at which to end, not a number of rows.")
def stop_as_count(flowers: pd.DataFrame, start: int, stop: int) -> Any:
    return flowers.iloc[start : start + stop]


@mistake(
    "take_rows",
    "You pick just the two rows at `start` and `stop`. A list names single rows; a slice takes the whole run.",
)
def two_rows_only(flowers: pd.DataFrame, start: int, stop: int) -> Any:
    return flowers.iloc[[start, stop]]


@mistake(
    "take_rows",
    "You look rows up by label. That works only while the labels happen to be 0, 1, 2, ..., and after "
    "filtering or sorting they are not. Go by position.",
)
def by_label(flowers: pd.DataFrame, start: int, stop: int) -> Any:
    return flowers.loc[start : stop - 1]


@mistake("select_species", "That is the mask, with True or False for each row. One step is left: use it to pick rows.")
def mask_only(flowers: pd.DataFrame, species: str) -> Any:
    return flowers["species"] == species


@mistake("select_species", "You always select virginica. The species to keep arrives in the argument `species`.")
def always_virginica(flowers: pd.DataFrame, species: str) -> Any:
    return solution.select_species(flowers, "virginica")


@mistake(
    "select_species",
    'No row is left. Did you compare the column with `"species"` in quotes? That is the word itself, and not '
    "the value of the argument.",
    carry=False,
)
def quoted_argument(flowers: pd.DataFrame, species: str) -> Any:
    return solution.select_species(flowers, "species")


@mistake("petal_means", "These are the longest petals. The question asks for each species' mean.")
def longest_petals() -> Any:
    return solution.iris.groupby("species")["petal_length"].max()


@mistake("petal_means", "That is one mean for all 150 flowers. Group them by species first.")
def not_grouped() -> Any:
    return solution.iris["petal_length"].mean()


@mistake(
    "split_rows", "`train` or `test` is a list. Arithmetic on a list fails, or repeats it: use `np.array`.", carry=False
)
def two_lists(values: Array, test_rows: Array) -> Any:
    return [list(part) for part in solution.split_rows(values, test_rows)]


@mistake("split_rows", "The two sets are right, but in the other order. The training values come first.")
def exchanged_sets(values: Array, test_rows: Array) -> Any:
    return solution.split_rows(values, test_rows)[::-1]


@mistake(
    "split_rows",
    "Your training set still holds the test values, so the model would see them. `np.delete` returns a new "
    "array and leaves the old one as it was: keep its result.",
)
def nothing_removed(values: Array, test_rows: Array) -> Any:
    return values, values[test_rows]


@mistake(
    "split_rows",
    "You hold out the end of the array. In a sorted file the last rows are unlike the others, which is why "
    "`test_rows` says which positions to hold out.",
)
def end_held_out(values: Array, test_rows: Array) -> Any:
    return values[: -len(test_rows)], values[-len(test_rows) :]


@mistake(
    "split_rows",
    "You apply `~` to positions. It gives the opposite of a mask, but it turns position 0 into -1, 1 into -2 "
    "and so on, which picks from the end of the array.",
)
def inverted_positions(values: Array, test_rows: Array) -> Any:
    return values[~test_rows], values[test_rows]


@mistake(
    "split_rows",
    "You remove every value that equals a test value. Different flowers can have the same length, so remove "
    "by position.",
)
def removed_by_value(values: Array, test_rows: Array) -> Any:
    return values[~np.isin(values, values[test_rows])], values[test_rows]


@mistake(
    "split_rows",
    "You remove the test values one at a time. Each removal moves the later values one position forward, so the "
    "next removal takes the wrong one. Remove them all at once.",
    carry=False,
)
def positions_shift(values: Array, test_rows: Array) -> Any:
    return np.delete(values, np.minimum(test_rows + np.arange(len(test_rows)), len(values) - 1)), values[test_rows]


@mistake("rmse", "That is the mean squared error, in square centimetres. One more step brings it back to centimetres.")
def no_root(y_true: Array, y_pred: Array) -> Any:
    return solution.rmse(y_true, y_pred) ** 2


@mistake(
    "rmse",
    "You sum the squares and never divide by n, so 40 flowers would look worse than 10 that are predicted "
    "just as well.",
)
def summed_squares(y_true: Array, y_pred: Array) -> Any:
    return np.linalg.norm(y_true - y_pred)


@mistake(
    "rmse",
    "That is the mean absolute error. It is what you get if the root is taken before the mean, where it just "
    "undoes the square. The root comes last.",
)
def mean_absolute_error(y_true: Array, y_pred: Array) -> Any:
    return np.abs(y_true - y_pred).mean()


@mistake(
    "rmse",
    "You average the residuals before squaring, so misses in opposite directions cancel. Square each one first.",
)
def residuals_cancel(y_true: Array, y_pred: Array) -> Any:
    return abs(np.mean(y_true - y_pred))


@mistake("rmse", "You divide by n after taking the root. The division belongs to the mean, inside the root.")
def divided_outside(y_true: Array, y_pred: Array) -> Any:
    return np.linalg.norm(y_true - y_pred) / len(y_true)


@mistake(
    "design_matrix",
    "The highest power is missing. Degree 2 needs three columns, and `range(2)` stops before it reaches 2.",
)
def last_power_missing(x: Array, degree: int) -> Any:
    return np.vander(x, degree, increasing=True)


LAST_COLUMN = "Your last column is never filled. `range(degree)` stops before it reaches `degree`."


@mistake("design_matrix", LAST_COLUMN)
def last_column_zeros(x: Array, degree: int) -> Any:
    return np.column_stack([np.vander(x, degree, increasing=True), np.zeros(len(x))])


@mistake("design_matrix", LAST_COLUMN)
def last_column_ones(x: Array, degree: int) -> Any:
    return np.column_stack([np.vander(x, degree, increasing=True), np.ones(len(x))])


@mistake("design_matrix", "All your columns hold the same power. Use the loop's variable as the power, not `degree`.")
def one_power(x: Array, degree: int) -> Any:
    return np.column_stack([x**degree] * (degree + 1))


NO_POWER = "Your column j holds x times j. A power is written with two stars: `x**j`."


@mistake("design_matrix", NO_POWER)
def multiples(x: Array, degree: int) -> Any:
    return np.outer(x, range(degree + 1))


@mistake("design_matrix", NO_POWER)
def ones_and_multiples(x: Array, degree: int) -> Any:
    return np.column_stack([np.ones(len(x)), np.outer(x, range(1, degree + 1))])


@mistake(
    "design_matrix",
    "The column of ones is missing. Without it there is no constant c0, and every curve is forced through the origin.",
)
def no_ones(x: Array, degree: int) -> Any:
    return np.vander(x, degree + 1, increasing=True)[:, 1:]


@mistake(
    "design_matrix",
    "Your columns run from the highest power down, as those of `np.vander` do by default. Here column j holds "
    "the power j, so the ones come first.",
)
def falling_powers(x: Array, degree: int) -> Any:
    return np.vander(x, degree + 1)


@mistake(
    "design_matrix",
    "Rows and columns are exchanged. `np.array` makes each item of a list a row, but the matrix needs a row "
    "for each flower and a column for each power.",
)
def powers_in_rows(x: Array, degree: int) -> Any:
    return np.vander(x, degree + 1, increasing=True).T


@mistake(
    "design_matrix",
    "For degree 0 you return a flat array of shape (n,). `np.linalg.lstsq` needs a matrix, here of shape (n, 1).",
    carry=False,
)
def flat_ones(x: Array, degree: int) -> Any:
    return solution.design_matrix(x, degree) if degree else np.ones(len(x))


@mistake(
    "fit_polynomial",
    "The coefficients are right, but the highest power comes first, as in `np.polyfit`. Here the constant "
    "comes first, to match the design matrix.",
)
def highest_first(x: Array, y: Array, degree: int) -> Any:
    return solution.fit_polynomial(x, y, degree)[::-1]


@mistake(
    "fit_polynomial",
    "You return all four results of `np.linalg.lstsq`: the solution, the sum of squared residuals, the rank "
    "and the singular values. Only the solution is wanted.",
    carry=False,
)
def whole_tuple(x: Array, y: Array, degree: int) -> Any:
    return np.linalg.lstsq(solution.design_matrix(x, degree), y)


@mistake(
    "fit_polynomial",
    "`x` and `y` have changed places, so this predicts the sepal from the petal. The matrix is built from the "
    "input, and the target stands on the other side.",
)
def x_on_y(x: Array, y: Array, degree: int) -> Any:
    return solution.fit_polynomial(y, x, degree)


@mistake(
    "fit_polynomial",
    "That is the right-hand side of the normal equations, the transpose of A times y. They still have to be "
    "solved for c.",
)
def not_solved(x: Array, y: Array, degree: int) -> Any:
    return solution.design_matrix(x, degree).T @ y


@mistake(
    "fit_polynomial",
    "You multiply by the matrix of the normal equations, where you need to undo it. Solve the equations for c.",
)
def not_inverted(x: Array, y: Array, degree: int) -> Any:
    A = solution.design_matrix(x, degree)
    return A.T @ A @ A.T @ y


@mistake("fit_polynomial", "You rescale x inside the function. Use x as it is given: the caller does any rescaling.")
def rescales(x: Array, y: Array, degree: int) -> Any:
    return solution.fit_polynomial(solution.rescale(x), y, degree)


@mistake("predict", "Every power is one too high. The first coefficient is the constant, and goes with the power 0.")
def powers_from_one(coefficients: Array, x: Array) -> Any:
    return x * solution.predict(coefficients, x)


@mistake(
    "predict",
    "You read the coefficients with the highest power first, as `np.polyval` does. Here the first one is the "
    "constant: at x = 0 the prediction must be c0.",
)
def read_backwards(coefficients: Array, x: Array) -> Any:
    return np.polyval(coefficients, x)


@mistake(
    "predict",
    "Your result is a matrix of separate terms, because `*` multiplies element by element. A prediction is "
    "the sum of a row's terms, which is what a matrix product gives.",
    carry=False,
)
def terms_not_added(coefficients: Array, x: Array) -> Any:
    return solution.design_matrix(x, len(coefficients) - 1) * coefficients


@mistake("predict", "The constant c0 is left out, so every prediction is off by the same amount.")
def constant_left_out(coefficients: Array, x: Array) -> Any:
    return solution.predict(coefficients, x) - coefficients[0]


@mistake("predict", "You raise the coefficient to the power too. In each term, only x has the power.")
def coefficient_raised(coefficients: Array, x: Array) -> Any:
    return solution.predict(coefficients ** np.arange(len(coefficients)), x)


def against_sepals(values: Array) -> Any:
    ax = sns.scatterplot(x=solution.x_train, y=values, ax=Figure().subplots())
    ax.set(xlabel="sepal length", ylabel="residual")
    return ax


@mistake("residual_plot", "Your residuals have the opposite sign. A residual is the true value minus the prediction.")
def prediction_minus_truth() -> Any:
    return against_sepals(solution.predict(solution.line, solution.x_train) - solution.y_train)


@mistake("residual_plot", "These are the predictions. A residual is the true value minus the prediction.")
def predictions_drawn() -> Any:
    return against_sepals(solution.predict(solution.line, solution.x_train))


@mistake("residual_plot", "These are the residuals of the line y = x. Use the predictions of the fitted `line`.")
def residuals_of_the_poor_line() -> Any:
    return against_sepals(solution.y_train - solution.x_train)


@mistake("draw_test_rows", "A position can be drawn twice, so the test set would count one flower twice.")
def with_replacement(n: int, size: int, rng: Random) -> Any:
    return np.sort(rng.choice(n, size))


@mistake("draw_test_rows", "You always return the first rows. Shuffle all n positions, choose, and only then sort.")
def always_the_first(n: int, size: int, rng: Random) -> Any:
    return np.arange(size)


@mistake("holdout_errors", "The two errors are right, but in the other order. The training RMSE comes first.")
def exchanged_errors(x: Array, y: Array, test_rows: Array, degree: int) -> Any:
    return solution.holdout_errors(x, y, test_rows, degree)[::-1]


def own_error(x: Array, y: Array, degree: int) -> Any:
    """The RMSE of a fit on the very rows that it was fitted to."""
    return solution.rmse(y, solution.predict(solution.fit_polynomial(x, y, degree), x))


@mistake(
    "holdout_errors",
    "You fit a second polynomial to the test rows, which makes its error one more training error. Score the "
    "test rows with the coefficients from the training rows.",
)
def refitted_on_test(x: Array, y: Array, test_rows: Array, degree: int) -> Any:
    sets = zip(solution.split_rows(x, test_rows), solution.split_rows(y, test_rows))
    return [own_error(inputs, targets, degree) for inputs, targets in sets]


@mistake(
    "holdout_errors",
    "You fit to all the rows and split afterwards. The polynomial has then seen the test rows, and their "
    "error looks better than it should. Split first.",
)
def fitted_to_all(x: Array, y: Array, test_rows: Array, degree: int) -> Any:
    predicted = solution.predict(solution.fit_polynomial(x, y, degree), x)
    return list(map(solution.rmse, solution.split_rows(y, test_rows), solution.split_rows(predicted, test_rows)))


@mistake(
    "holdout_errors",
    "These are the errors on the iris flowers: you use the notebook's `x_train`, `y_train` and so on. Split "
    "the `x` and `y` that the function is given, or every split will get the same answer.",
    carry=False,
)
def notebook_variables(x: Array, y: Array, test_rows: Array, degree: int) -> Any:
    return solution.holdout_errors(solution.u, solution.y, solution.test_rows, degree)


@mistake("holdout_errors", "You compare the predictions with x. They are predictions of y, so compare them with y.")
def scored_against_x(x: Array, y: Array, test_rows: Array, degree: int) -> Any:
    fitted = solution.fit_polynomial(np.delete(x, test_rows), np.delete(y, test_rows), degree)
    return [solution.rmse(part, solution.predict(fitted, part)) for part in solution.split_rows(x, test_rows)]


@mistake("share_of_wins", "That is the rival's share. An error is a cost, so the lower one wins.")
def higher_wins(errors: Array, rival_errors: Array) -> Any:
    return np.mean(errors > rival_errors)


@mistake("share_of_wins", "That is the number of wins. A share also takes into account how many splits there were.")
def count_of_wins(errors: Array, rival_errors: Array) -> Any:
    return np.sum(errors < rival_errors)


@mistake("share_of_wins", "That is a percentage. Return the share, between 0 and 1.")
def percentage(errors: Array, rival_errors: Array) -> Any:
    return 100 * np.mean(errors < rival_errors)


@mistake("share_of_wins", "You count a tie as a win. A model would then beat itself on every split.")
def ties_win(errors: Array, rival_errors: Array) -> Any:
    return np.mean(errors <= rival_errors)


@mistake("share_of_wins", "You leave the ties out of the total. A tie is not a win, but it is still a split.")
def ties_left_out(errors: Array, rival_errors: Array) -> Any:
    return np.sum(errors < rival_errors) / np.sum(errors != rival_errors)


def rounds(x: Array, y: Array, folds: Array, degree: int) -> Array:
    """A row for each fold: the training and the held-out RMSE."""
    return np.array([solution.holdout_errors(x, y, np.flatnonzero(folds == j), degree) for j in np.unique(folds)])


@mistake(
    "cross_validation_error",
    "You average the training errors, which only ever favour the highest degree. Each round should "
    "contribute the error on the fold that it held out.",
)
def training_errors(x: Array, y: Array, folds: Array, degree: int) -> Any:
    return rounds(x, y, folds, degree)[:, 0].mean()


@mistake(
    "cross_validation_error",
    "You average the training errors together with the held-out ones. `holdout_errors` returns a pair, and only "
    "one of the two says how well the fit predicts rows that it has not seen.",
)
def both_errors(x: Array, y: Array, folds: Array, degree: int) -> Any:
    return rounds(x, y, folds, degree).mean()


@mistake(
    "cross_validation_error",
    "Larger folds count for more in your mean. Do you loop over `folds` itself? It has an entry for each row, "
    "and each fold should be held out just once.",
)
def a_round_for_each_row(x: Array, y: Array, folds: Array, degree: int) -> Any:
    return rounds(x, y, folds, degree)[folds, 1].mean()


@mistake(
    "cross_validation_error",
    "Only the first fold counts, so this is a single split again. Is your `return` indented inside the loop?",
)
def first_fold_only(x: Array, y: Array, folds: Array, degree: int) -> Any:
    return rounds(x, y, folds, degree)[0, 1]


@mistake(
    "cross_validation_error",
    "Only the last fold counts: each round overwrites the error of the one before. Collect them all.",
)
def last_fold_only(x: Array, y: Array, folds: Array, degree: int) -> Any:
    return rounds(x, y, folds, degree)[-1, 1]


@mistake(
    "cross_validation_error",
    "The last fold is never held out. Folds count from 0, so there is one more of them than `folds.max()`.",
)
def last_fold_skipped(x: Array, y: Array, folds: Array, degree: int) -> Any:
    return rounds(x, y, folds, degree)[:-1, 1].mean()


@mistake(
    "cross_validation_error",
    "You pool the squared residuals of all folds and take one root. Some books do, but this lab's definition "
    "takes each fold's RMSE first, and then their mean.",
)
def pooled_residuals(x: Array, y: Array, folds: Array, degree: int) -> Any:
    return np.sqrt(np.average(rounds(x, y, folds, degree)[:, 1] ** 2, weights=np.bincount(folds)))


@mistake(
    "cross_validation_error",
    "You fit to one fold and score on all the others. It goes the other way round: the fold is held out, so "
    "that each fit sees most of the data.",
)
def fitted_to_the_fold(x: Array, y: Array, folds: Array, degree: int) -> Any:
    return np.mean([solution.holdout_errors(x, y, np.flatnonzero(folds != j), degree)[1] for j in np.unique(folds)])
