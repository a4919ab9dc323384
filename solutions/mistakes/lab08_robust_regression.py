"""Known mistakes in lab 8, each with its diagnosis."""

from typing import Any

import numpy as np
import pandas as pd

import solution
from labkit.authoring.known import mistake
from labkit.probes import Answer, Array

Generator = np.random.Generator


def gaps(plant: pd.DataFrame) -> Any:
    return plant.groupby("water_temp")["stack_loss"].agg(np.ptp)


@mistake(
    "widest_gap",
    "The gap is right, but with it comes a position in the list of temperatures, as `argmax` gives. You want "
    "the label at that position.",
)
def position_for_label(plant: pd.DataFrame) -> Any:
    return gaps(plant).argmax(), gaps(plant).max()


@mistake(
    "widest_gap",
    "You found the largest loss. A gap is a difference, between two days that had the same temperature.",
)
def largest_loss(plant: pd.DataFrame) -> Any:
    highest = plant.groupby("water_temp")["stack_loss"].max()
    return highest.idxmax(), highest.max()


@mistake("widest_gap", "Both numbers are right, in the other order. The temperature comes first.")
def gap_first(plant: pd.DataFrame) -> Any:
    return solution.widest_gap(plant)[::-1]


@mistake(
    "leverage",
    "This is the whole hat matrix. Its entry (i, j) is the pull of day j on day i's fitted value; a leverage is "
    "a day's pull on its own.",
    carry=False,
)
def whole_matrix(X: Array) -> Array:
    return X @ np.linalg.pinv(X)


@mistake(
    "leverage",
    "You left out the column of ones, so these are leverages for a line through the origin. They grow with "
    "the distance from 0, where they should grow with the distance from the mean.",
)
def no_intercept(X: Array) -> Array:
    return np.diag(X[:, 1:] @ np.linalg.pinv(X[:, 1:]))


@mistake("leverage", "This is right for a line, but it uses only one predictor. The hat matrix uses every column of X.")
def first_predictor_only(X: Array) -> Array:
    return solution.leverage(X[:, :2])


@mistake(
    "leverage",
    "You took the reciprocal of each entry, as `** -1` and `1 / ...` do. The formula asks for the matrix inverse.",
)
def elementwise_inverse(X: Array) -> Array:
    return np.diag(X @ (1 / (X.T @ X)) @ X.T)


@mistake(
    "cooks_distance",
    "Your s² divides by n, as a plain mean or `np.var` does. Fitting p coefficients has made the residuals "
    "smaller than the errors, and the divisor has to allow for that.",
)
def variance_over_n(X: Array, y: Array) -> Array:
    return solution.cooks_distance(X, y) * len(y) / (len(y) - X.shape[1])


@mistake(
    "cooks_distance",
    "Your s² divides by n - 1, which is right after fitting one number, a mean. Here p numbers were fitted.",
)
def variance_over_n_minus_one(X: Array, y: Array) -> Array:
    return solution.cooks_distance(X, y) * (len(y) - 1) / (len(y) - X.shape[1])


@mistake(
    "cooks_distance",
    "The factor 1 - h is not squared. Leaving a day out enlarges its residual by 1 / (1 - h), and the distance "
    "is built from the square of that residual.",
)
def bracket_not_squared(X: Array, y: Array) -> Array:
    return solution.cooks_distance(X, y) * (1 - solution.leverage(X))


@mistake("cooks_distance", "Your p counts the predictors only. The intercept is a fitted coefficient too.")
def intercept_not_counted(X: Array, y: Array) -> Array:
    n, p = X.shape
    return solution.cooks_distance(X, y) * p / (p - 1) * (n - p + 1) / (n - p)


@mistake("cooks_distance", "This is right for a line, but p is fixed at 2. Read it from the shape of X.")
def always_a_line(X: Array, y: Array) -> Array:
    n, p = X.shape
    return solution.cooks_distance(X, y) * p / 2 * (n - 2) / (n - p)


@mistake("cooks_distance", "You divide by s, the residuals' standard deviation. The formula divides by its square.")
def deviation_for_variance(X: Array, y: Array) -> Array:
    return solution.cooks_distance(X, y) * np.std(y - X @ solution.least_squares(X, y), ddof=X.shape[1])


@mistake(
    "robust_scale",
    "You measure from the residuals' median, as the MAD of a sample does. A residual is already a distance from "
    "the fit, so measure it from 0.",
)
def centred(r: Array) -> Any:
    return np.median(np.abs(r - np.median(r))) / 0.6745


@mistake(
    "robust_scale",
    "The constant is missing. Without it the scale of normal errors is only two thirds of their standard "
    "deviation, and ordinary points look like outliers.",
)
def no_constant(r: Array) -> Any:
    return np.median(np.abs(r))


@mistake(
    "robust_scale",
    "You took the mean of the sizes. One wild residual can make a mean as large as it likes, which is what this "
    "scale is meant to prevent.",
)
def mean_size(r: Array) -> Any:
    return np.mean(np.abs(r)) / 0.6745


@mistake(
    "robust_scale",
    "You took the median of the signed residuals, which is near 0 for any good fit, however scattered the "
    "points. The signs have to go before the median is taken.",
    carry=False,
)
def signed_median(r: Array) -> Any:
    return np.abs(np.median(r)) / 0.6745


@mistake(
    "huber_weights",
    "A large negative residual keeps the weight 1. A point far below the line is as much an outlier as one far "
    "above it: test the size of u.",
)
def huber_one_sided(u: Array, k: float) -> Array:
    return k / np.maximum(u, k)


@mistake(
    "huber_weights",
    "A large negative residual gets a negative weight, which would reward the line for missing it. Divide by "
    "the size of u.",
)
def negative_weights(u: Array, k: float) -> Array:
    return np.where(np.abs(u) <= k, 1, k / u)


@mistake(
    "huber_weights",
    "Small residuals get weights above 1, without limit as they near 0. Within k, every point counts the same.",
)
def uncapped(u: Array, k: float) -> Array:
    return k / np.abs(u)


@mistake("huber_weights", "This is the pull, ρ′(u). The weight is the pull for each unit of residual.")
def pull_for_weight(u: Array, k: float) -> Array:
    return np.clip(u, -k, k)


@mistake(
    "huber_weights",
    "At u = 0 you compute 0 / 0, and one nan spoils a whole fit. A point on the line has the full weight.",
)
def nan_at_zero(u: Array, k: float) -> Array:
    return np.clip(u, -k, k) / u


@mistake(
    "bisquare_weights",
    "There is no cut-off. Beyond c the polynomial rises again, so the wildest points would count the most.",
)
def no_cut_off(u: Array, c: float) -> Array:
    return (1 - (u / c) ** 2) ** 2


@mistake(
    "bisquare_weights",
    "You limit the weights to between 0 and 1 after squaring. Beyond c the bracket is negative and its square is "
    "positive, so far points get weight again. Set them to 0.",
)
def clipped_too_late(u: Array, c: float) -> Array:
    return np.minimum((1 - (u / c) ** 2) ** 2, 1)


@mistake(
    "bisquare_weights",
    "The outer square is missing. It is what lets the weight reach 0 smoothly, and the second square in the name.",
)
def one_square(u: Array, c: float) -> Array:
    return np.maximum(1 - (u / c) ** 2, 0)


@mistake(
    "bisquare_weights",
    "The cut-off works above the line only, so a point far below it gets a huge weight. Test the size of u.",
)
def bisquare_one_sided(u: Array, c: float) -> Array:
    return np.where(u <= c, (1 - (u / c) ** 2) ** 2, 0)


def irls(X: Array, y: Array, weights_of: Answer, rounds: int = 200, start: Array = None) -> Array:
    """IRLS, with the step from residuals to weights left to a mistake."""
    coef = solution.least_squares(X, y) if start is None else start
    for _ in range(rounds):
        root = np.sqrt(weights_of(y - X @ coef))
        previous, coef = coef, solution.least_squares(X * root[:, None], y * root)
        if np.abs(coef - previous).max() <= 1e-9:
            break
    return coef


@mistake(
    "m_estimate",
    "The scale is computed once, from the least-squares residuals, which the outliers have inflated. Estimate "
    "it afresh in every round, as the fit improves.",
)
def frozen_scale(X: Array, y: Array, weight: Answer) -> Array:
    scale = solution.robust_scale(y - X @ solution.least_squares(X, y))
    return irls(X, y, lambda r: weight(r / scale))


@mistake(
    "m_estimate",
    "You multiply the rows by the weights, and least squares then squares them, so you minimise the sum of "
    "w² r². Which factor becomes w when it is squared?",
)
def squared_weights(X: Array, y: Array, weight: Answer) -> Array:
    return irls(X, y, lambda r: weight(r / solution.robust_scale(r)) ** 2)


@mistake(
    "m_estimate",
    "`weight` is given the raw residuals. What counts as an outlier would then depend on the unit of y: measure "
    "the residuals in units of their scale.",
)
def unscaled(X: Array, y: Array, weight: Answer) -> Array:
    return irls(X, y, weight)


@mistake(
    "m_estimate",
    "This is the fit after one round. Is the `return` inside the loop, are the residuals never renewed, or does "
    "the stopping test compare the new coefficients with themselves?",
)
def one_round(X: Array, y: Array, weight: Answer) -> Array:
    return irls(X, y, lambda r: weight(r / solution.robust_scale(r)), rounds=1)


@mistake(
    "m_estimate",
    "Your scale is the residuals' standard deviation. Outliers inflate it and so hide themselves: use the robust "
    "scale.",
)
def deviation_for_scale(X: Array, y: Array, weight: Answer) -> Array:
    return irls(X, y, lambda r: weight(r / r.std()))


@mistake(
    "m_estimate",
    "The loop is right, but it starts from zeros. When the loss has several minima, the start decides which one "
    "you reach, and zeros depend on where the origin happens to be.",
)
def from_zeros(X: Array, y: Array, weight: Answer) -> Array:
    return irls(X, y, lambda r: weight(r / solution.robust_scale(r)), start=np.zeros(X.shape[1]))


def pair_lines(x: Array, y: Array) -> Array:
    i, j = np.nonzero(x[:, None] < x)
    slopes = (y[j] - y[i]) / (x[j] - x[i])
    return np.column_stack([y[i] - slopes * x[i], slopes])


def best_run(x: Array, y: Array, m: int, score: Answer, centre: Answer, order: Answer = np.sort) -> Any:
    """The search over slopes and runs, with its choices left to a mistake."""
    slopes = pair_lines(x, y)[:, 1]
    runs = np.lib.stride_tricks.sliding_window_view(order(y - slopes[:, None] * x), m, axis=1)
    pair, run = np.unravel_index(np.argmin(score(runs, axis=2)), runs.shape[:2])
    return centre(runs[pair, run]), slopes[pair]


def midpoint(run: Array) -> Any:
    return (run[0] + run[-1]) / 2


def last_left_out(score: Answer) -> Answer:
    return lambda runs, axis: np.pad(score(runs[:, :-1], axis=axis), [(0, 0), (0, 1)], constant_values=np.inf)


def nan_if_x_repeats(search: Answer, x: Array, y: Array) -> Any:
    return search(x, y) if len(set(x)) == len(x) else (np.nan, np.nan)


VERTICAL = (
    "Two points with the same x have no slope: dividing by 0 gives inf or nan, and `argmin` takes a nan for the "
    "smallest value. Leave such pairs out."
)
LAST_RUN = (
    "You never try the last run, which ends at the largest z. It is the best one when the outliers lie below the "
    "line. Count the runs in the text's example: how many are there for n = 5 and m = 3?"
)
TOO_LONG = "Your runs hold m + 1 values. If a run starts at position i, where is its m-th value?"


@mistake(
    "lms_line",
    "You keep each pair's own intercept, so the line passes through two points. The best line runs down the "
    "middle of its strip: for each slope, choose the intercept afresh.",
)
def lms_pairs_alone(x: Array, y: Array) -> Any:
    return min(pair_lines(x, y), key=lambda line: np.sort((y - line[0] - line[1] * x) ** 2)[(len(y) - 1) // 2])


@mistake("lms_line", LAST_RUN)
def lms_last_run_missed(x: Array, y: Array) -> Any:
    return best_run(x, y, (len(y) + 1) // 2, last_left_out(np.ptp), midpoint)


def by_runs(x: Array, y: Array, slopes: Array, step: int = 1) -> Any:
    """The slope with the shortest run. A step of -1 exchanges each run's midpoint and width."""
    runs = [solution.shortest_run(y - slope * x, (len(y) + 1) // 2)[::step] for slope in slopes]
    return min((width, middle, slope) for (middle, width), slope in zip(runs, slopes))[1:]


@mistake("lms_line", "You exchange a run's midpoint and its width. `shortest_run` returns the midpoint first.")
def width_for_midpoint(x: Array, y: Array) -> Any:
    return by_runs(x, y, pair_lines(x, y)[:, 1], step=-1)


@mistake("lms_line", "You try only the slopes between neighbouring rows. Any two points may give the best slope.")
def neighbouring_pairs(x: Array, y: Array) -> Any:
    different = np.diff(x) != 0
    return by_runs(x, y, np.diff(y)[different] / np.diff(x)[different])


@mistake(
    "lms_line",
    "You found the shortest run, but took its median. The median in the method's name is that of the squared "
    "residuals, and it is smallest when the intercept is equally far from both ends of the run.",
)
def median_of_run(x: Array, y: Array) -> Any:
    return best_run(x, y, (len(y) + 1) // 2, np.ptp, np.median)


@mistake("lms_line", TOO_LONG)
def lms_run_too_long(x: Array, y: Array) -> Any:
    return best_run(x, y, (len(y) + 1) // 2 + 1, np.ptp, midpoint)


@mistake("lms_line", "For an odd n, your runs hold one value too few. With 7 points, m is 4: half, rounded up.")
def lms_run_too_short(x: Array, y: Array) -> Any:
    return best_run(x, y, len(y) // 2, np.ptp, midpoint)


@mistake(
    "lms_line",
    "You found the shortest run, but took its mean. The criterion is set by the run's furthest value, so the "
    "intercept should be equally far from both ends.",
)
def mean_of_run(x: Array, y: Array) -> Any:
    return best_run(x, y, (len(y) + 1) // 2, np.ptp, np.mean)


@mistake(
    "lms_line",
    "This is right for an odd n, but for an even n you cover one point too many. With 8 points, LMS has m = 4; "
    "n // 2 + 1 belongs to LTS.",
)
def lms_with_lts_count(x: Array, y: Array) -> Any:
    return best_run(x, y, len(y) // 2 + 1, np.ptp, midpoint)


@mistake("lms_line", VERTICAL)
def lms_vertical_pairs(x: Array, y: Array) -> Any:
    return nan_if_x_repeats(solution.lms_line, x, y)


@mistake("lms_line", "The line is right, but you return the slope first. A line here is (intercept, slope).")
def slope_first(x: Array, y: Array) -> Any:
    return solution.lms_line(x, y)[::-1]


@mistake(
    "lts_line",
    "You keep each pair's own intercept. For the same slope, moving the line to the centre of the points that "
    "it keeps lowers their sum of squares: choose the intercept afresh.",
)
def lts_pairs_alone(x: Array, y: Array) -> Any:
    return min(pair_lines(x, y), key=lambda line: np.sort((y - line[0] - line[1] * x) ** 2)[: len(y) // 2 + 1].sum())


@mistake(
    "lts_line",
    "Your intercept is the midpoint of a run, as in LMS. That keeps the largest residual small; another centre "
    "makes the sum of their squares smallest.",
)
def midpoint_of_run(x: Array, y: Array) -> Any:
    return best_run(x, y, len(y) // 2 + 1, np.var, midpoint)


@mistake("lts_line", LAST_RUN)
def lts_last_run_missed(x: Array, y: Array) -> Any:
    return best_run(x, y, len(y) // 2 + 1, last_left_out(np.var), np.mean)


@mistake(
    "lts_line",
    "You take the runs without sorting z, so they are neighbouring rows and not neighbouring values. Sort z again "
    "for each slope.",
)
def runs_of_unsorted_values(x: Array, y: Array) -> Any:
    return best_run(x, y, len(y) // 2 + 1, np.var, np.mean, order=np.asarray)


@mistake(
    "lts_line",
    "You still choose the shortest run, as in LMS. A length depends on the two ends alone, whereas the LTS score "
    "depends on every value in the run.",
)
def shortest_run(x: Array, y: Array) -> Any:
    return best_run(x, y, len(y) // 2 + 1, np.ptp, np.mean)


@mistake("lts_line", TOO_LONG)
def lts_run_too_long(x: Array, y: Array) -> Any:
    return best_run(x, y, len(y) // 2 + 2, np.var, np.mean)


@mistake(
    "lts_line",
    "This is right for an odd n, but for an even n you keep one point too few. With 8 points, LTS has m = 5; "
    "(n + 1) // 2 belongs to LMS.",
)
def lts_with_lms_count(x: Array, y: Array) -> Any:
    return best_run(x, y, (len(y) + 1) // 2, np.var, np.mean)


@mistake("lts_line", VERTICAL)
def lts_vertical_pairs(x: Array, y: Array) -> Any:
    return nan_if_x_repeats(solution.lts_line, x, y)


RESEEDED = (
    "Every call gives the same resample, so the slopes would not vary at all. Do you seed a generator inside the "
    "function? Draw from the `rng` that you are given."
)
LAST_ROW = (
    "One row is never drawn. Rows are counted from 0, and the upper limit of `rng.integers` is already left out, "
    "as that of `range` is."
)


@mistake(
    "paired_resample",
    "You draw without replacement, so every resample is the same days in another order, and gives the same "
    "slope. A day must be able to come up more than once.",
)
def rows_without_replacement(x: Array, y: Array, rng: Generator) -> Any:
    rows = rng.permutation(len(y))
    return x[rows], y[rows]


@mistake(
    "paired_resample",
    "You resample x and y separately, so one day's temperature meets another day's loss. That destroys the "
    "relation, and the slopes would scatter around 0. One draw has to serve both.",
)
def drawn_separately(x: Array, y: Array, rng: Generator) -> Any:
    return rng.choice(x, len(x)), rng.choice(y, len(y))


@mistake(
    "paired_resample",
    "You keep x and make new values of y, as the residual bootstrap does. The paired bootstrap fits no line and "
    "invents no value: it draws whole days.",
)
def residual_for_paired(x: Array, y: Array, rng: Generator) -> Any:
    return solution.residual_resample(x, y, solution.least_squares(solution.design(x), y), rng)


@mistake(
    "paired_resample",
    "Your resample does not have n points. A slope's spread depends on the size of the sample, so an imitation "
    "has to be as large as the original, repeats included.",
)
def repeats_dropped(x: Array, y: Array, rng: Generator) -> Any:
    rows = np.unique(rng.integers(len(y), size=len(y)))
    return x[rows], y[rows]


@mistake("paired_resample", RESEEDED)
def rows_reseeded(x: Array, y: Array, rng: Generator) -> Any:
    rows = np.random.RandomState(0).choice(len(y), len(y))
    return x[rows], y[rows]


@mistake("paired_resample", LAST_ROW)
def last_row_left_out(x: Array, y: Array, rng: Generator) -> Any:
    rows = rng.integers(len(y) - 1, size=len(y))
    return x[rows], y[rows]


def split(x: Array, y: Array, line: Array) -> tuple[Array, Array]:
    on_line = line[0] + line[1] * x
    return on_line, y - on_line


@mistake(
    "residual_resample",
    "You draw whole days, each with its own x and its own residual, which is the paired bootstrap. The residual "
    "bootstrap leaves x as it is, and lets a residual land on any day.",
)
def paired_for_residual(x: Array, y: Array, line: Array, rng: Generator) -> Any:
    return solution.paired_resample(x, y, rng)


@mistake(
    "residual_resample",
    "You resample x too, separately from y. The residual bootstrap runs the plant again at the same "
    "temperatures: only the errors are drawn.",
)
def x_drawn_too(x: Array, y: Array, line: Array, rng: Generator) -> Any:
    return rng.choice(x, len(x)), solution.residual_resample(x, y, line, rng)[1]


@mistake(
    "residual_resample",
    "You shuffle the residuals, which is drawing without replacement: every resample holds exactly the same "
    "errors. Fresh errors are independent, so a residual must be able to come up more than once.",
)
def residuals_without_replacement(x: Array, y: Array, line: Array, rng: Generator) -> Any:
    on_line, r = split(x, y, line)
    return x, on_line + rng.permutation(r)


@mistake(
    "residual_resample",
    "You resample y itself, separately from x, and that destroys the relation between them. If you drew "
    "residuals, did each one take its own fitted value along? The fitted values stay in their places.",
)
def y_drawn_alone(x: Array, y: Array, line: Array, rng: Generator) -> Any:
    return x, rng.choice(y, len(y))


@mistake(
    "residual_resample",
    "You add the drawn residuals to the observed y, which already holds an error. Each day then has two, and "
    "the resamples centre on the data where they should centre on the line.",
)
def added_to_y(x: Array, y: Array, line: Array, rng: Generator) -> Any:
    return x, y + rng.choice(split(x, y, line)[1], len(y))


@mistake(
    "residual_resample",
    "Your residuals have the wrong sign, so a day far above the line turns into one far below it. A residual is "
    "observed minus fitted.",
)
def mirrored(x: Array, y: Array, line: Array, rng: Generator) -> Any:
    on_line, r = split(x, y, line)
    return x, on_line - rng.choice(r, len(y))


@mistake(
    "residual_resample",
    "You fit a least-squares line of your own. Use the `line` that you are given: a robust fit has to be "
    "resampled around itself.",
)
def refitted(x: Array, y: Array, line: Array, rng: Generator) -> Any:
    return solution.residual_resample(x, y, solution.least_squares(solution.design(x), y), rng)


@mistake(
    "residual_resample",
    "You draw one residual and add it to every day. That shifts the line and never tilts it, so the slope would "
    "not vary. Each day needs a draw of its own.",
)
def one_residual_for_all(x: Array, y: Array, line: Array, rng: Generator) -> Any:
    on_line, r = split(x, y, line)
    return x, on_line + rng.choice(r)


@mistake("residual_resample", RESEEDED)
def residuals_reseeded(x: Array, y: Array, line: Array, rng: Generator) -> Any:
    on_line, r = split(x, y, line)
    return x, on_line + np.random.RandomState(0).choice(r, len(y))


@mistake("residual_resample", LAST_ROW)
def last_residual_left_out(x: Array, y: Array, line: Array, rng: Generator) -> Any:
    on_line, r = split(x, y, line)
    return x, on_line + rng.choice(r[:-1], len(y))


@mistake(
    "bootstrap",
    "All your slopes are equal, because `resample` is called once, before the loop. Each replicate needs a new "
    "data set.",
)
def resampled_once(fit: Answer, resample: Answer, replicates: int) -> Any:
    data = resample()
    return solution.bootstrap(fit, lambda: data, replicates)


@mistake(
    "bootstrap",
    "You call `resample` once for x and again for y, so they come from different data sets and their relation is "
    "lost. One call gives both.",
)
def resampled_twice(fit: Answer, resample: Answer, replicates: int) -> Any:
    return solution.bootstrap(fit, lambda: (resample()[0], resample()[1]), replicates)


@mistake("bootstrap", "You collect the intercepts. `fit` returns (intercept, slope), in that order.")
def intercepts(fit: Answer, resample: Answer, replicates: int) -> Any:
    return solution.bootstrap(lambda x, y: fit(x, y)[::-1], resample, replicates)


@mistake(
    "bootstrap",
    "You divide the deviation by the square root of the number of replicates. That gives the error of their "
    "mean, which more computing would shrink to 0. The slopes' own spread is already the answer.",
)
def error_of_the_mean(fit: Answer, resample: Answer, replicates: int) -> Any:
    slopes, deviation = solution.bootstrap(fit, resample, replicates)
    return slopes, deviation / np.sqrt(replicates)


@mistake(
    "bootstrap",
    "Your deviation divides by the number of replicates, as `np.std` does by default. This one divides by one "
    "fewer, as R's `sd` does.",
)
def population_deviation(fit: Answer, resample: Answer, replicates: int) -> Any:
    slopes, _ = solution.bootstrap(fit, resample, replicates)
    return slopes, slopes.std()


TRUNCATED = (
    "For an array of integers your results lose their fractions. `np.zeros_like`, `np.ones_like` and `.copy()` keep "
    "the type of the array that they are given. Store the results in floats, such as `np.zeros(len(...))`."
)


@mistake("huber_weights", TRUNCATED, carry=False)
def huber_stored_as_integers(u: Array, k: float) -> Array:
    return solution.huber_weights(u, k).astype(u.dtype)


@mistake("bisquare_weights", TRUNCATED, carry=False)
def bisquare_stored_as_integers(u: Array, c: float) -> Array:
    return solution.bisquare_weights(u, c).astype(u.dtype)


@mistake("residual_resample", TRUNCATED, carry=False)
def resample_stored_as_integers(x: Array, y: Array, line: Array, rng: Generator) -> Any:
    return x, solution.residual_resample(x, y, line, rng)[1].astype(y.dtype)


@mistake("shortest_run", "That is the run's mean. The middle of the strip lies halfway between its two ends.")
def mean_for_midpoint(z: Array, m: int) -> Any:
    middle, width = solution.shortest_run(z, m)
    return z[np.abs(z - middle) <= width / 2 + 1e-9].mean(), width


@mistake("shortest_run", "Your runs hold m + 1 values. A run that starts at position i ends at i + m - 1.")
def one_value_too_many(z: Array, m: int) -> Any:
    return solution.shortest_run(z, m + 1)


@mistake("shortest_run", "You never try the last run, which ends at the largest value. There are n - m + 1 runs.")
def stops_one_run_early(z: Array, m: int) -> Any:
    return solution.shortest_run(np.sort(z)[:-1], m)
