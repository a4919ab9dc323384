"""Known mistakes in lab 9, each with its diagnosis."""

from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from scipy import special

import solution
from labkit.authoring.known import mistake, route
from labkit.probes import Answer, Array


@mistake("temperature_means", "These are the totals at each temperature. Divide each by its number of days.")
def totals(plant: pd.DataFrame) -> Any:
    sums = plant.groupby("water_temp")["stack_loss"].sum()
    return sums.index, sums


@mistake(
    "temperature_means",
    "The temperatures come in the order of their first appearance, as `Series.unique` gives them. Sort them, and "
    "keep each mean with its own temperature.",
)
def order_of_appearance(plant: pd.DataFrame) -> Any:
    means = plant.groupby("water_temp", sort=False)["stack_loss"].mean()
    return means.index, means


@mistake(
    "temperature_means",
    "The means are in rising order of temperature but the temperatures are not, so the two arrays do not match "
    "up. `groupby` sorts, and `Series.unique` does not.",
)
def mismatched_order(plant: pd.DataFrame) -> Any:
    return plant["water_temp"].unique(), solution.temperature_means(plant)[1]


@mistake(
    "nearest_gaps",
    "Every gap is 0, because each entry finds itself. Its neighbour has to be another entry.",
    carry=False,
)
def own_neighbour(x: Array) -> Array:
    return np.zeros(len(x))


@mistake("nearest_gaps", "The gaps come in the order of the sorted values. Each has to stay with its own entry of `x`.")
def gaps_in_sorted_order(x: Array) -> Array:
    return solution.nearest_gaps(np.sort(x))


@mistake(
    "nearest_gaps",
    "You skip every distance of 0, and with it any other day at the same temperature. Skip only the entry itself.",
)
def twins_skipped(x: Array) -> Array:
    return np.array([abs(x[x != value] - value).min() for value in x])


@mistake(
    "gaussian_kernel", "The 2 is missing from the exponent, so your bell's standard deviation is h / √2 and not h."
)
def half_missing(d: Array, h: float) -> Array:
    return solution.gaussian_kernel(d, h) ** 2


@mistake(
    "gaussian_kernel",
    "h is not squared, so it acts as a variance. The exponent has to be free of units: °C² over °C².",
)
def h_as_variance(d: Array, h: float) -> Array:
    return solution.gaussian_kernel(d, np.sqrt(h))


@mistake(
    "gaussian_kernel",
    "Your bell gets narrower as h grows. `/ 2 * h**2` divides by 2 and then multiplies: parentheses are missing.",
)
def multiplied_by_h(d: Array, h: float) -> Array:
    return solution.gaussian_kernel(d, 1 / h)


@mistake(
    "gaussian_kernel",
    "This is the normal density, with its constant factor. That would cancel in a smoother, but this exercise "
    "asks for the bell of height 1.",
)
def density(d: Array, h: float) -> Array:
    return solution.gaussian_kernel(d, h) / (h * np.sqrt(2 * np.pi))


@mistake("kernel_sd", "That is where the quartile lies. A normal curve's standard deviation lies further out.")
def quartile_as_deviation(bandwidth: float) -> float:
    return bandwidth / 4


@mistake(
    "kernel_sd",
    "You multiplied by the standard normal's quartile. The quartile is a fraction of h, so h is the larger of the two.",
)
def multiplied_by_quartile(bandwidth: float) -> Any:
    return bandwidth / 4 * special.ndtri(0.75)


@mistake("kernel_sd", "Your h is negative: you matched the lower quartile of the normal curve with R's upper one.")
def lower_quartile(bandwidth: float) -> Any:
    return -solution.kernel_sd(bandwidth)


@mistake(
    "kernel_sd",
    "Your h is twice too large. Half the bandwidth is the distance between the two quartiles, and not from the "
    "centre to one of them.",
)
def half_for_quarter(bandwidth: float) -> Any:
    return 2 * solution.kernel_sd(bandwidth)


def kernel_table(x: Array, x_new: Array, h: float) -> Array:
    return solution.gaussian_kernel(x_new[:, None] - x, h)


@mistake(
    "smoother_matrix",
    "These are the kernel's raw weights. Unless each row adds up to 1, a prediction grows with the number of days "
    "nearby.",
)
def raw_weights(x: Array, x_new: Array, h: float) -> Array:
    return kernel_table(x, x_new, h)


@mistake(
    "smoother_matrix",
    "Your columns add up to 1. It is a row that makes one prediction, so the rows have to: look at your `axis`.",
)
def columns_scaled(x: Array, x_new: Array, h: float) -> Array:
    return (table := kernel_table(x, x_new, h)) / table.sum(axis=0)


@mistake(
    "smoother_matrix",
    "You have the right sums, but NumPy lines a flat array up with the columns, so column j is divided by the sum "
    "of row j. Keep the sums as a column.",
)
def sums_along_the_wrong_side(x: Array, x_new: Array, h: float) -> Array:
    return (table := kernel_table(x, x_new, h)) / table.sum(axis=1)


@mistake(
    "smoother_matrix", "The matrix is transposed. It needs a row for each entry of `x_new`, a column for each day."
)
def shares_transposed(x: Array, x_new: Array, h: float) -> Array:
    return solution.smoother_matrix(x, x_new, h).T


@mistake("smoother_matrix", "The whole matrix adds up to 1. Each row is an average of its own, and needs its own sum.")
def one_sum_for_all(x: Array, x_new: Array, h: float) -> Array:
    return (table := kernel_table(x, x_new, h)) / table.sum()


@mistake("smoother_matrix", "You pass `h` through `kernel_sd`, but it is a standard deviation already.")
def shares_converted_twice(x: Array, x_new: Array, h: float) -> Array:
    return solution.smoother_matrix(x, x_new, solution.kernel_sd(h))


@mistake(
    "nadaraya_watson",
    "You weight by the raw kernel and never divide by the weights' sum, so this is a total and not an average.",
)
def weighted_total(x: Array, y: Array, x_new: Array, h: float) -> Array:
    return kernel_table(x, x_new, h) @ y


@mistake(
    "nadaraya_watson",
    "Your predictions are n times too small. The shares already add up to 1, so sum the products and do not take "
    "their mean.",
)
def averaged_twice(x: Array, y: Array, x_new: Array, h: float) -> Array:
    return solution.nadaraya_watson(x, y, x_new, h) / len(x)


@mistake("nadaraya_watson", "You predict at the observed `x`. The predictions are wanted at `x_new`.")
def x_new_ignored(x: Array, y: Array, x_new: Array, h: float) -> Array:
    return solution.nadaraya_watson(x, y, x, h)


@mistake("nadaraya_watson", "You pass `h` through `kernel_sd`, but it is a standard deviation already.")
def converted_twice(x: Array, y: Array, x_new: Array, h: float) -> Array:
    return solution.nadaraya_watson(x, y, x_new, solution.kernel_sd(h))


def lines(x: Array, y: Array, x_new: Array, h: float) -> Array:
    """The slopes and the intercepts of the local lines."""
    return np.array([np.polyfit(x, y, 1, w=np.sqrt(w)) for w in kernel_table(x, x_new, h)]).T


@mistake(
    "local_linear",
    "Your weights act squared, which narrows the kernel. `np.polyfit`'s `w`, like scaling the rows for `lstsq`, "
    "multiplies each residual before it is squared.",
)
def weights_squared(x: Array, y: Array, x_new: Array, h: float) -> Array:
    return solution.local_linear(x, y, x_new, h / np.sqrt(2))


@mistake(
    "local_linear",
    "You return each line's intercept, its height at x = 0. The prediction is its height at the entry of `x_new`.",
)
def read_off_at_zero(x: Array, y: Array, x_new: Array, h: float) -> Array:
    return lines(x, y, x_new, h)[1]


@mistake(
    "local_linear",
    "This is the one least-squares line through all the days. The weights have to enter the means and the slope.",
)
def one_global_line(x: Array, y: Array, x_new: Array, h: float) -> Array:
    return np.polyval(np.polyfit(x, y, 1), x_new)


@mistake(
    "local_linear",
    "You centre on the ordinary means of x and y, which forces every line through the middle of all the data. "
    "A local line passes through the weighted means.",
)
def ordinary_means(x: Array, y: Array, x_new: Array, h: float) -> Array:
    w, dx = kernel_table(x, x_new, h), x - x.mean()
    return y.mean() + w @ (dx * (y - y.mean())) / (w @ dx**2) * (x_new - x.mean())


@mistake(
    "local_linear",
    "You use the kernel's raw weights for w. The weighted means need shares that add up to 1, such as a row of "
    "`smoother_matrix`.",
)
def raw_weights_in_means(x: Array, y: Array, x_new: Array, h: float) -> Array:
    w = kernel_table(x, x_new, h)
    dx, dy = x - (w @ x)[:, None], y - (w @ y)[:, None]
    return w @ y + np.sum(w * dx * dy, axis=1) / np.sum(w * dx**2, axis=1) * (x_new - w @ x)


@mistake("local_linear", "Your v is a plain sum of squares. It needs the weights, as the top of the slope does.")
def unweighted_spread(x: Array, y: Array, x_new: Array, h: float) -> Array:
    w = solution.smoother_matrix(x, x_new, h)
    dx = x - (w @ x)[:, None]
    return w @ y + (w * dx) @ y / np.sum(dx**2, axis=1) * (x_new - w @ x)


@mistake(
    "local_linear",
    "This is the weighted mean of y, the Nadaraya-Watson estimate. It is the line's height at the weighted mean "
    "of x: now follow the slope from there to x0.",
)
def slope_unused(x: Array, y: Array, x_new: Array, h: float) -> Array:
    return solution.nadaraya_watson(x, y, x_new, h)


@mistake(
    "local_linear_matrix",
    "The correction has the wrong sign, so it doubles the bias that it should remove. Days on the same side of the "
    "weighted mean as x0 have to gain weight.",
)
def correction_reversed(x: Array, x_new: Array, h: float) -> Array:
    return 2 * solution.smoother_matrix(x, x_new, h) - solution.local_linear_matrix(x, x_new, h)


@mistake(
    "local_linear_matrix",
    "Your rows add up to 0: you have the slope's part of each weight, but not the part from the weighted mean of y.",
)
def correction_alone(x: Array, x_new: Array, h: float) -> Array:
    return solution.local_linear_matrix(x, x_new, h) - solution.smoother_matrix(x, x_new, h)


@mistake(
    "local_linear_matrix",
    "You use the kernel's raw weights for w. The formula needs shares that add up to 1, or its weighted mean is "
    "no mean.",
)
def raw_weights_in_formula(x: Array, x_new: Array, h: float) -> Array:
    rows = zip(x_new, kernel_table(x, x_new, h))
    return np.array([w * (1 + (x0 - w @ x) * (x - w @ x) / (w @ (x - w @ x) ** 2)) for x0, w in rows])


@mistake("local_linear_matrix", "The matrix is transposed. It needs a row for each entry of `x_new`.")
def line_weights_transposed(x: Array, x_new: Array, h: float) -> Array:
    return solution.local_linear_matrix(x, x_new, h).T


@route("local_linear_matrix", through="local_linear")
def matrix_from_unit_vectors(local_linear: Answer) -> Answer:
    return lambda x, x_new, h: np.column_stack([local_linear(x, unit, x_new, h) for unit in np.eye(len(x))])


@mistake(
    "loo_by_refitting",
    "Day i is still among the data that predict it, so this is the training error. Mind that `np.delete` returns "
    "a copy and leaves its argument alone.",
)
def nothing_left_out(smoother: Answer, x: Array, y: Array, h: float) -> Any:
    return np.mean((y - smoother(x, y, x, h)) ** 2)


@mistake("loo_by_refitting", "That is the sum of the squared errors. Take their mean, so that n does not matter.")
def summed_errors(smoother: Answer, x: Array, y: Array, h: float) -> Any:
    return len(x) * solution.loo_by_refitting(smoother, x, y, h)


@mistake("loo_by_refitting", "That is the root of the mean squared error. This lab leaves the error squared.")
def root_taken(smoother: Answer, x: Array, y: Array, h: float) -> Any:
    return np.sqrt(solution.loo_by_refitting(smoother, x, y, h))


@mistake(
    "loo_by_refitting",
    "Every loss is compared with every prediction. Your predictions are arrays of one number, so together they "
    "make a column, and `y` minus a column is an n × n table.",
)
def column_of_predictions(smoother: Answer, x: Array, y: Array, h: float) -> Any:
    return np.mean((y - np.array([smoother(np.delete(x, i), np.delete(y, i), x[[i]], h) for i in range(len(x))])) ** 2)


@mistake(
    "loo_by_refitting",
    "You remove every day that has the same temperature. That tests prediction at a new temperature, which is "
    "another question. Remove one day, by its position.",
)
def twins_left_out(smoother: Answer, x: Array, y: Array, h: float) -> Any:
    return np.mean([(y0 - smoother(x[x != x0], y[x != x0], [x0], h)) ** 2 for x0, y0 in zip(x, y)])


@mistake(
    "loo_shortcut",
    "These are the ordinary residuals, so this is the training error. Each needs enlarging by its own day's factor.",
)
def training_error(S: Array, y: Array) -> Any:
    return np.mean((y - S @ y) ** 2)


@mistake(
    "loo_shortcut",
    "You square the residual but not its divisor. It is the whole ratio that equals the leave-one-out residual.",
)
def divisor_not_squared(S: Array, y: Array) -> Any:
    return np.mean((y - S @ y) ** 2 / (1 - S.diagonal()))


@mistake(
    "loo_shortcut",
    "You use the mean of the diagonal for every day. That is generalised cross-validation, an approximation. For "
    "the exact error each day needs its own entry.",
)
def generalised_cross_validation(S: Array, y: Array) -> Any:
    return np.mean((y - S @ y) ** 2) / (1 - S.diagonal().mean()) ** 2


@mistake(
    "loo_shortcut",
    "Your fitted values come from the columns of S. The matrix is not symmetric, and it is row i that fits day i.",
)
def fitted_by_columns(S: Array, y: Array) -> Any:
    return solution.loo_shortcut(S.T, y)


@mistake(
    "loo_shortcut",
    "`S * y` multiplies entry by entry, and leaves an n × n table. A fitted value adds up a whole row of those "
    "products, which is what the matrix product `@` does.",
)
def entry_by_entry(S: Array, y: Array) -> Any:
    return np.mean(((y - S * y) / (1 - S.diagonal())) ** 2)


@mistake("loo_shortcut", "That is the sum of the squared errors. Take their mean, as you did when refitting.")
def summed_shortcut(S: Array, y: Array) -> Any:
    return len(y) * solution.loo_shortcut(S, y)


@mistake(
    "effective_df",
    "You added up the whole matrix, which gives n for every bandwidth, since each row adds up to 1. Only a day's "
    "say in its own fit counts.",
)
def whole_matrix(S: Array) -> Any:
    return S.sum()


@mistake("effective_df", "That is what is left over for the residuals, n - df. We want what the fit uses up.")
def residual_df(S: Array) -> Any:
    return len(S) - solution.effective_df(S)


@mistake("effective_df", "That is the mean of the diagonal, a day's average say in its own fit. Add the entries up.")
def mean_of_diagonal(S: Array) -> Any:
    return S.diagonal().mean()


@mistake(
    "loo_curve",
    "You hand R's bandwidth to `make_matrix` as if it were the standard deviation, so every kernel is far too wide.",
)
def bandwidth_as_h(make_matrix: Answer, x: Array, y: Array, bandwidths: Array) -> Array:
    return solution.loo_curve(make_matrix, x, y, bandwidths / solution.kernel_sd(1))


@mistake(
    "loo_curve",
    "You call `smoother_matrix` by name, so every method would get Nadaraya-Watson's curve. Call `make_matrix`.",
)
def method_ignored(make_matrix: Answer, x: Array, y: Array, bandwidths: Array) -> Array:
    return solution.loo_curve(solution.smoother_matrix, x, y, bandwidths)


@mistake(
    "loo_curve",
    "These are training errors, which favour the smallest bandwidth. Score each matrix by its leave-one-out error.",
)
def training_curve(make_matrix: Answer, x: Array, y: Array, bandwidths: Array) -> Any:
    return [training_error.answer(make_matrix(x, x, solution.kernel_sd(b)), y) for b in bandwidths]


@route("loo_curve", through="loo_by_refitting")
def curve_by_refitting(loo_by_refitting: Answer) -> Answer:
    def curve(make_matrix: Answer, x: Array, y: Array, bandwidths: Array) -> Any:
        def smoother(x: Array, y: Array, x_new: Array, h: float) -> Array:
            return make_matrix(x, x_new, h) @ y

        return [loo_by_refitting(smoother, x, y, solution.kernel_sd(b)) for b in bandwidths]

    return curve


TRUNCATED = (
    "For an array of integers your results lose their fractions. `np.zeros_like`, `np.ones_like` and `.copy()` keep "
    "the type of the array that they are given. Store the results in floats, such as `np.zeros(len(...))`."
)
BARE_NUMBER = (
    "When `x_new` has one entry you return a bare number. Return an array of length 1, because `loo_by_refitting` "
    "will take its first entry."
)


@mistake("nadaraya_watson", BARE_NUMBER, carry=False)
def average_as_a_number(x: Array, y: Array, x_new: Array, h: float) -> Array:
    return solution.nadaraya_watson(x, y, x_new, h).squeeze()[()]


@mistake("local_linear", BARE_NUMBER, carry=False)
def line_as_a_number(x: Array, y: Array, x_new: Array, h: float) -> Array:
    return solution.local_linear(x, y, x_new, h).squeeze()[()]


@mistake("nadaraya_watson", TRUNCATED, carry=False)
def averages_stored_as_integers(x: Array, y: Array, x_new: Array, h: float) -> Array:
    return solution.nadaraya_watson(x, y, x_new, h).astype(x_new.dtype)


@mistake("local_linear", TRUNCATED, carry=False)
def lines_stored_as_integers(x: Array, y: Array, x_new: Array, h: float) -> Array:
    return solution.local_linear(x, y, x_new, h).astype(x_new.dtype)


@mistake("loo_curve", TRUNCATED, carry=False)
def errors_stored_as_integers(make_matrix: Answer, x: Array, y: Array, bandwidths: Array) -> Array:
    return solution.loo_curve(make_matrix, x, y, bandwidths).astype(bandwidths.dtype)


@mistake(
    "loo_by_refitting",
    "You pass the smoother a number or a list as `x_new`. Your own smoothers expect a 1-D array, such as "
    "`x[i : i + 1]`, and may fail in the cells below.",
    carry=False,
)
def number_for_x_new(smoother: Answer, x: Array, y: Array, h: float) -> Any:
    return solution.loo_by_refitting(lambda x, y, x_new, h: smoother(x, y, x_new[0], h), x, y, h)


@mistake("loo_by_refitting", "You averaged the sizes of the errors. The leave-one-out error averages their squares.")
def absolute_errors(smoother: Answer, x: Array, y: Array, h: float) -> Any:
    predictions = [smoother(np.delete(x, i), np.delete(y, i), x[i : i + 1], h) for i in range(len(x))]
    return np.mean(np.abs(y - np.concatenate(predictions)))


@mistake("share_plot", "You passed the bandwidth itself as h. Convert it with `kernel_sd` first.")
def shares_with_bandwidth_as_h() -> Any:
    ax = Figure().subplots()
    sns.heatmap(solution.smoother_matrix(solution.ordered, solution.ordered, 3), ax=ax)
    ax.set(xlabel="day that is averaged", ylabel="day that is fitted")
    return ax
