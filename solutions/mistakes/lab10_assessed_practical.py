"""Known mistakes in lab 10, each with its diagnosis, and the simpler searches that earn full marks."""

from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

import solution
from labkit.authoring.known import accepted, mistake, route
from labkit.probes import Answer, Array


def through_pairs(x: Array, y: Array, criterion: Answer) -> Any:
    """The line through two points whose residuals have the least criterion."""
    slopes = {(i, j): (y[j] - y[i]) / (x[j] - x[i]) for i, j in combinations(range(len(x)), 2) if x[i] != x[j]}
    lines = [(y[i] - slope * x[i], slope) for (i, _), slope in slopes.items()]
    return min(lines, key=lambda line: criterion(y - line[0] - line[1] * x))


def lms_over_pairs(x: Array, y: Array) -> Any:
    return through_pairs(x, y, lambda r: np.sort(r**2)[(len(r) + 1) // 2 - 1])


def lts_over_pairs(x: Array, y: Array) -> Any:
    return through_pairs(x, y, lambda r: np.sort(r**2)[: len(r) // 2 + 1].sum())


# These come first, because a slip is carried forward only into answers that are already accepted.
lms_pairs_only = accepted("lms_line")(lms_over_pairs)
lts_pairs_only = accepted("lts_line")(lts_over_pairs)


@mistake(
    "rank_test",
    "Your W is the sum of the first group's ranks. The Mann-Whitney count leaves out the part of that sum that "
    "the group would have even if it lost every comparison.",
)
def rank_sum(a: Array, b: Array) -> Any:
    return np.add(solution.rank_test(a, b), [len(a) * (len(a) + 1) / 2, 0])


@mistake("rank_test", "You counted the pairs that `b` wins. W counts for `a`, so it is large when `a` is higher.")
def counted_for_b(a: Array, b: Array) -> Any:
    return solution.rank_test(b, a)


@mistake("rank_test", "You took the smaller of the two counts, as printed tables do. That hides which group is higher.")
def smaller_count(a: Array, b: Array) -> Any:
    return min(solution.rank_test(a, b), solution.rank_test(b, a))


@mistake("rank_test", "Tied pairs count for nothing in your W, as if `a` had lost them. A tie favours neither group.")
def ties_lost(a: Array, b: Array) -> Any:
    return np.greater.outer(a, b).sum(), solution.rank_test(a, b)[1]


@mistake(
    "rank_test",
    "Without ties your p-value is the exact one, which SciPy picks by default for small samples. It is a sound "
    "test, but the task asks for the normal approximation at every size.",
)
def exact_by_default(a: Array, b: Array) -> Any:
    return stats.mannwhitneyu(a, b)


@mistake(
    "rank_test",
    "The continuity correction is missing. W moves in steps, and a smooth curve that is read right at a step "
    "makes the p-value too small.",
)
def no_continuity_correction(a: Array, b: Array) -> Any:
    return stats.mannwhitneyu(a, b, method="asymptotic", use_continuity=False)


@mistake(
    "rank_test",
    "`stats.ranksums` returns a z-score in place of W, and makes neither the tie nor the continuity correction.",
)
def z_score(a: Array, b: Array) -> Any:
    return tuple(stats.ranksums(a, b))


@mistake("rank_test", "Your p-value covers one tail. A difference in either direction counts against the null.")
def one_tail(a: Array, b: Array) -> Any:
    return np.multiply(solution.rank_test(a, b), [1, 0.5])


@mistake(
    "rank_test",
    "The tie correction is missing. Shared ranks vary less than distinct ones, so the plain variance is too "
    "large, and so is the p-value.",
)
def no_tie_correction(a: Array, b: Array) -> Any:
    deviation = np.sqrt(len(a) * len(b) * (len(a) + len(b) + 1) / 12)
    return solution.rank_test(a, b)[0], 2 * stats.norm.sf((abs(solution.centred_count(a, b)) - 0.5) / deviation)


def null_values(statistic: Answer, a: Array, b: Array, shuffles: int, draw: Answer) -> Array:
    pools = draw(np.tile(np.append(a, b), (shuffles, 1))).tolist()
    return np.array([statistic(pool[: len(a)], pool[len(a) :]) for pool in pools])


@mistake(
    "permutation_test",
    "You drew with replacement, which is a bootstrap. A relabelling uses every observed value exactly once, "
    "and that is how it keeps the data's own pattern of ties.",
)
def with_replacement(statistic: Answer, a: Array, b: Array, shuffles: int, rng: Any) -> Any:
    null = null_values(statistic, a, b, shuffles, lambda pools: rng.choice(pools[0], pools.shape))
    return np.mean(abs(null) >= abs(statistic(a, b)))


@mistake(
    "permutation_test",
    "You shuffled each group within itself, which changes no statistic. Values have to move between the groups.",
)
def within_groups(statistic: Answer, a: Array, b: Array, shuffles: int, rng: Any) -> Any:
    null = np.array([statistic(rng.permutation(a), rng.permutation(b)) for _ in range(shuffles)])
    return np.mean(abs(null) >= abs(statistic(a, b)))


@mistake(
    "permutation_test",
    "You counted only relabellings that are strictly more extreme. With ties, many are exactly as extreme as "
    "the data, and leaving them out makes the p-value far too small.",
)
def strictly_beyond(statistic: Answer, a: Array, b: Array, shuffles: int, rng: Any) -> Any:
    return np.mean(abs(null_values(statistic, a, b, shuffles, partial(rng.permuted, axis=1))) > abs(statistic(a, b)))


@mistake("permutation_test", "You counted the upper tail alone. A two-sided test goes by the distance from 0.")
def upper_tail(statistic: Answer, a: Array, b: Array, shuffles: int, rng: Any) -> Any:
    return np.mean(null_values(statistic, a, b, shuffles, partial(rng.permuted, axis=1)) >= statistic(a, b))


@mistake("permutation_test", "The observed statistic keeps its sign. Compare distances from 0 on both sides.")
def observed_with_its_sign(statistic: Answer, a: Array, b: Array, shuffles: int, rng: Any) -> Any:
    return np.mean(abs(null_values(statistic, a, b, shuffles, partial(rng.permuted, axis=1))) >= statistic(a, b))


@mistake(
    "permutation_test",
    "You counted one tail, on the side where the data fell. Choosing the side after seeing the data halves "
    "the p-value unfairly.",
)
def nearer_tail(statistic: Answer, a: Array, b: Array, shuffles: int, rng: Any) -> Any:
    observed = statistic(a, b)
    return np.mean(
        np.sign(observed) * null_values(statistic, a, b, shuffles, partial(rng.permuted, axis=1)) >= abs(observed)
    )


ORDER = "The two numbers are exchanged. The intercept comes first, although `np.polyfit` returns it last."


def backwards(fit: Answer) -> Answer:
    return lambda x, y: fit(x, y)[::-1]


def in_the_order_of(earlier: Answer, fit: Answer) -> Answer:
    """The fit, with its two numbers exchanged if the earlier answer exchanges them."""
    x = np.arange(8.0)
    first, second = earlier(x, 100 + x + np.sin(x * x))
    return backwards(fit) if first < 50 < second else fit


slope_first = mistake("ols_line", ORDER)(backwards(solution.ols_line))


@mistake(
    "ols_line",
    "You regressed x on y. That minimises horizontal distances, and predicts GDP from recycling.",
    carry=False,
)
def x_on_y(x: Array, y: Array) -> Any:
    return solution.ols_line(y, x)


@mistake(
    "ols_line",
    "Your slope divides a covariance over n - 1 by a variance over n: `np.cov` and `np.var` have different "
    "defaults. The two denominators have to cancel.",
)
def mixed_denominators(x: Array, y: Array) -> Any:
    slope = np.cov(x, y)[0, 1] / np.var(x)
    return y.mean() - slope * x.mean(), slope


def largest(countries: pd.DataFrame, score: Answer) -> Any:
    """The country with the largest score(residuals, leverages, Cook's distances), and that score."""
    x, y = countries["gdp_per_capita"].to_numpy() / 1000, countries["recycling_percent"].to_numpy()
    residuals = y - np.polyval(np.polyfit(x, y, 1), x)
    scores = score(residuals, solution.leverages(x), solution.cooks_distances(x, y, solution.ols_line))
    return countries["country"].iloc[scores.argmax()], scores.max()


@mistake(
    "most_influential",
    "That is the country with the largest residual. Near the middle of the GDPs, even a large residual hardly "
    "turns the line: influence needs leverage too.",
)
def largest_residual(countries: pd.DataFrame) -> Any:
    return largest(countries, lambda residuals, hat, cook: abs(residuals))


@mistake("most_influential", "Your residual variance divides by n - 1. A line has two coefficients, so it needs n - 2.")
def variance_over_n_minus_one(countries: pd.DataFrame) -> Any:
    return largest(countries, lambda residuals, hat, cook: cook * (len(cook) - 1) / (len(cook) - 2))


@mistake(
    "most_influential",
    "That is the country with the highest leverage. If it lies where the others would put the line anyway, "
    "leaving it out changes little: influence needs a residual too.",
)
def highest_leverage(countries: pd.DataFrame) -> Any:
    return largest(countries, lambda residuals, hat, cook: hat)


@mistake(
    "most_influential",
    "Your distance is twice too large. It is divided by the number of coefficients, and the intercept is one.",
)
def one_coefficient(countries: pd.DataFrame) -> Any:
    return largest(countries, lambda residuals, hat, cook: 2 * cook)


@mistake(
    "most_influential",
    "One factor of 1 - leverage is missing. With raw residuals it enters twice, since both the residual's "
    "variance and the shift of the line depend on it.",
)
def factor_not_squared(countries: pd.DataFrame) -> Any:
    return largest(countries, lambda residuals, hat, cook: cook * (1 - hat))


@mistake(
    "most_influential",
    "Your residual variance divides by n. Fitting the line has used up two degrees of freedom.",
)
def variance_over_n(countries: pd.DataFrame) -> Any:
    return largest(countries, lambda residuals, hat, cook: cook * len(cook) / (len(cook) - 2))


def reweighted(x: Array, y: Array, weight: Answer, slip: str = "") -> Any:
    line, scale = np.array(solution.ols_line(x, y)), 0.0
    for _ in range(1 if slip == "one step" else 500):
        residuals = y - line[0] - line[1] * x
        if not (scale and slip == "fixed scale"):
            centre = np.median(residuals) if slip == "centred" else 0
            scale = np.std(residuals) if slip == "deviation" else np.median(abs(residuals - centre)) / 0.6745
            scale = {"no scale": 1.0, "no constant": 0.6745 * scale}.get(slip, scale)
        weights = weight(residuals / scale) ** (2 if slip == "squared" else 1)
        last, line = line, np.array(solution.weighted_line(x, y, weights))
        if abs(line - last).max() <= 1e-8:
            break
    return line


def huber_with(slip: str) -> Answer:
    """A `partial`, so that a route can make the same slip with the bisquare's weights."""
    return partial(reweighted, weight=solution.huber_weight, slip=slip)


def bisquare_with(slip: str) -> Answer:
    return partial(reweighted, weight=solution.bisquare_weight, slip=slip)


SQUARED = (
    "Your weights act twice. `np.polyfit`, like scaling the rows before `lstsq`, multiplies the residuals by "
    "what you give it before they are squared, but these weights belong on the squares."
)
ONE_STEP = "You reweighted once. The new line has new residuals, and so new weights: repeat until it settles."

huber_slope_first = mistake("huber_line", ORDER)(backwards(solution.huber_line))
huber_weights_squared = mistake("huber_line", SQUARED)(huber_with("squared"))
huber_one_step = mistake("huber_line", ONE_STEP)(huber_with("one step"))
fixed_scale = mistake(
    "huber_line",
    "You kept the scale of the least-squares residuals, which the outliers have inflated. It has to be "
    "estimated afresh at every step.",
)(huber_with("fixed scale"))
centred_scale = mistake(
    "huber_line",
    "Your scale measures the residuals from their median, as a library's MAD does. The task measures them from 0.",
)(huber_with("centred"))
no_scale = mistake(
    "huber_line",
    "You compare the raw residuals with k. Divide them by their scale first, or the fit depends on the unit of y.",
)(huber_with("no scale"))
no_constant = mistake(
    "huber_line",
    "Your scale is the median absolute residual alone. Dividing it by 0.6745 makes it estimate a standard deviation.",
)(huber_with("no constant"))
deviation_as_scale = mistake(
    "huber_line",
    "Your scale is the residuals' standard deviation. Outliers inflate it, and so come to look ordinary.",
)(huber_with("deviation"))


@route("huber_line", through="ols_line")
def huber_in_the_same_order(earlier: Answer) -> Answer:
    return in_the_order_of(earlier, solution.huber_line)


lms_slope_first = mistake("lms_line", ORDER)(backwards(solution.lms_line))
lms_pairs_slope_first = mistake("lms_line", ORDER)(backwards(lms_over_pairs))


@mistake(
    "lms_line",
    "You chose the pair by the mean of the squared residuals. Every outlier still counts in a mean, so this "
    "is no more resistant than least squares.",
)
def mean_of_squares(x: Array, y: Array) -> Any:
    return through_pairs(x, y, lambda r: np.mean(r**2))


@mistake(
    "lms_line",
    "You took the middle of the squared residuals without sorting them, so one arbitrary point chose the line.",
)
def middle_unsorted(x: Array, y: Array) -> Any:
    return through_pairs(x, y, lambda r: round(r[len(r) // 2] ** 2, 12))


@mistake(
    "lms_line",
    "Your criterion is the (k + 1)-th smallest squared residual. Python counts from 0, so the k-th is at index k - 1.",
)
def one_place_too_high(x: Array, y: Array) -> Any:
    return through_pairs(x, y, lambda r: np.sort(r**2)[(len(r) + 1) // 2])


@route("lms_line", through="ols_line")
def lms_in_the_same_order(earlier: Answer) -> Answer:
    return in_the_order_of(earlier, lms_over_pairs)


lts_slope_first = mistake("lts_line", ORDER)(backwards(solution.lts_line))
lts_pairs_slope_first = mistake("lts_line", ORDER)(backwards(lts_over_pairs))


@mistake(
    "lts_line",
    "You sorted the residuals before squaring them, so you kept the most negative ones, and not those nearest 0.",
)
def sorted_with_signs(x: Array, y: Array) -> Any:
    return through_pairs(x, y, lambda r: np.sum(np.sort(r)[: len(r) // 2 + 1] ** 2))


@mistake(
    "lts_line",
    "You summed the first k squared residuals in the data's order. Each line has to keep the points that it fits best.",
)
def first_rows_kept(x: Array, y: Array) -> Any:
    return through_pairs(x, y, lambda r: np.sum(r[: len(r) // 2 + 1] ** 2))


@mistake("lts_line", "You summed all the squared residuals, as least squares does. Keep only the k smallest.")
def nothing_trimmed(x: Array, y: Array) -> Any:
    return through_pairs(x, y, lambda r: np.sum(r**2))


@route("lts_line", through="ols_line")
def lts_in_the_same_order(earlier: Answer) -> Answer:
    return in_the_order_of(earlier, lts_over_pairs)


@route("lts_line", through="lms_line")
def lts_in_the_order_of_lms(earlier: Answer) -> Answer:
    return in_the_order_of(earlier, lts_over_pairs)


bisquare_slope_first = mistake("bisquare_line", ORDER)(backwards(solution.bisquare_line))
bisquare_weights_squared = mistake("bisquare_line", SQUARED)(bisquare_with("squared"))
bisquare_one_step = mistake("bisquare_line", ONE_STEP)(bisquare_with("one step"))


@mistake(
    "bisquare_line",
    "Your weight lacks its outer square, the 'bi' of bisquare, so it meets 0 at an angle and trusts moderate "
    "outliers too much.",
)
def single_square(x: Array, y: Array) -> Any:
    return reweighted(x, y, lambda u: np.sqrt(solution.bisquare_weight(u)))


@mistake("bisquare_line", "Your weight has no cut-off. Beyond c the formula rises again, so outliers count the most.")
def no_cut_off(x: Array, y: Array) -> Any:
    return reweighted(x, y, lambda u: (1 - (u / 4.685) ** 2) ** 2)


@route("bisquare_line", through="ols_line")
def bisquare_in_the_same_order(earlier: Answer) -> Answer:
    return in_the_order_of(earlier, solution.bisquare_line)


@route("bisquare_line", through="huber_line")
def bisquare_by_the_same_loop(earlier: Answer) -> Answer:
    if isinstance(earlier, partial):
        return partial(earlier, weight=solution.bisquare_weight)
    return in_the_order_of(earlier, solution.bisquare_line)


def resampled(fit: Answer, x: Array, y: Array, method: str, replicates: int, rng: Any, **slips: Answer) -> Array:
    """A bootstrap in which `paired`, `residual` or `rows` may be replaced."""
    intercept, slope = fit(x, y)
    trend = intercept + slope * x
    steps = {
        "rows": lambda: rng.integers(len(x), size=len(x)),
        "paired": lambda rows, trend: (x[rows], y[rows]),
        "residual": lambda rows, trend: (x, trend + (y - trend)[rows]),
    }
    draw: dict[str, Answer] = steps | slips
    return np.array([fit(*draw[method](draw["rows"](), trend))[0] for _ in range(replicates)])


@mistake(
    "bootstrap_intercepts",
    "You resampled without replacement, which only reorders what you have. A bootstrap sample varies because "
    "some cases come up twice and others not at all.",
)
def without_replacement(fit: Answer, x: Array, y: Array, method: str, replicates: int, rng: Any) -> Array:
    return resampled(fit, x, y, method, replicates, rng, rows=lambda: rng.permutation(len(x)))


@mistake(
    "bootstrap_intercepts",
    "You resampled the residuals without replacement. Every sample then has the same residuals, with the same "
    "mean, so the line hardly moves up or down and the intercept looks too certain.",
)
def residuals_shuffled(fit: Answer, x: Array, y: Array, method: str, replicates: int, rng: Any) -> Array:
    return resampled(fit, x, y, method, replicates, rng, residual=lambda _, at: (x, at + rng.permutation(y - at)))


@mistake(
    "bootstrap_intercepts",
    "You resampled x and y separately, which gives one country's GDP another's recycling rate and destroys "
    "the relation that you are measuring. The paired bootstrap draws whole rows.",
)
def drawn_separately(fit: Answer, x: Array, y: Array, method: str, replicates: int, rng: Any) -> Array:
    return resampled(fit, x, y, method, replicates, rng, paired=lambda rows, _: (x[rows], rng.choice(y, len(y))))


@mistake(
    "bootstrap_intercepts",
    'You mixed up the paired and the residual bootstrap: asked for "paired", you kept x fixed and resampled '
    "residuals. The paired bootstrap draws whole rows, so its x values change from sample to sample.",
)
def methods_exchanged(fit: Answer, x: Array, y: Array, method: str, replicates: int, rng: Any) -> Array:
    return resampled(fit, x, y, "residual" if method == "paired" else "paired", replicates, rng)


@mistake(
    "bootstrap_intercepts",
    'You mixed up the paired and the residual bootstrap: asked for "residual", you drew whole rows. The '
    "residual bootstrap keeps every x in place, and only the departures from the line are drawn again.",
)
def always_paired(fit: Answer, x: Array, y: Array, method: str, replicates: int, rng: Any) -> Array:
    return resampled(fit, x, y, "paired", replicates, rng)


@mistake(
    "bootstrap_intercepts",
    "You added the resampled residuals to the observed y, which holds its own residual already, so the noise "
    "is counted twice. They belong on the fitted line.",
)
def added_to_observed(fit: Answer, x: Array, y: Array, method: str, replicates: int, rng: Any) -> Array:
    return resampled(fit, x, y, method, replicates, rng, residual=lambda rows, trend: (x, y + (y - trend)[rows]))


@mistake(
    "bootstrap_intercepts",
    "In the residual bootstrap you resampled y itself and left x in place. Resampling them separately "
    "destroys the trend, and only the departures from it are exchangeable.",
)
def responses_resampled(fit: Answer, x: Array, y: Array, method: str, replicates: int, rng: Any) -> Array:
    return resampled(fit, x, y, method, replicates, rng, residual=lambda rows, _: (x, y[rows]))


@mistake(
    "bootstrap_intercepts",
    "One row is never drawn. The upper limit of `rng.integers` is excluded already, and rows count from 0.",
)
def one_row_never_drawn(fit: Answer, x: Array, y: Array, method: str, replicates: int, rng: Any) -> Array:
    return resampled(fit, x, y, method, replicates, rng, rows=lambda: rng.choice(len(x) - 1, len(x)))


@mistake(
    "bootstrap_intercepts",
    "Your residual bootstrap starts from the least-squares line, whatever `fit` is. Take both the line and its "
    "residuals from `fit(x, y)`, so that a robust fit is bootstrapped around its own line.",
    carry=False,
)
def around_least_squares(fit: Answer, x: Array, y: Array, method: str, replicates: int, rng: Any) -> Array:
    intercept, slope = solution.ols_line(x, y)
    trend = intercept + slope * x
    return resampled(fit, x, y, method, replicates, rng, residual=lambda rows, _: (x, trend + (y - trend)[rows]))


@mistake("bootstrap_intercepts", "You returned the slopes. `fit` gives the intercept first.")
def slopes_returned(fit: Answer, x: Array, y: Array, method: str, replicates: int, rng: Any) -> Array:
    lines = []

    def noting(x: Array, y: Array) -> Any:
        lines.append(fit(x, y))
        return lines[-1]

    resampled(noting, x, y, method, replicates, rng)
    return np.array(lines)[1:, 1]


def rescaled(x: Array, y: Array, grid: Array, h: float, smoother: Answer, factor: Answer) -> Array:
    return smoother(x, y, grid, h * factor(h))


def with_bandwidth(smoother: Answer, factor: Answer) -> Answer:
    """A `partial`, so that a route can make the same slip with the other smoother."""
    return partial(rescaled, smoother=smoother, factor=factor)


R_BANDWIDTH = "You took h for R's bandwidth, so your kernel is much too narrow. Here h is the standard deviation."

r_bandwidth = mistake("nadaraya_watson", R_BANDWIDTH)(with_bandwidth(solution.nadaraya_watson, lambda h: 0.3706506))
half_missing = mistake(
    "nadaraya_watson",
    "The half is missing from the Gaussian's exponent, so your kernel's standard deviation is less than h.",
)(with_bandwidth(solution.nadaraya_watson, lambda h: 0.5**0.5))
h_as_variance = mistake(
    "nadaraya_watson",
    "You used h as the kernel's variance. It is the standard deviation, and so has the units of x.",
)(with_bandwidth(solution.nadaraya_watson, lambda h: h**-0.5))


@mistake(
    "nadaraya_watson",
    "You divided by the number of points, and not by the sum of the weights, so the estimate sinks towards 0 "
    "wherever the data are sparse.",
    carry=False,
)
def not_normalised(x: Array, y: Array, grid: Array, h: float) -> Array:
    return solution.kernel_weights(x, grid, h) @ y / len(x)


@mistake(
    "loo_error",
    "Each point took part in its own prediction. That training error always favours the narrowest bandwidth.",
)
def training_error(smoother: Answer, x: Array, y: Array, h: float) -> Any:
    return np.mean((y - smoother(x, y, x, h)) ** 2)


@mistake("loo_error", "You summed the squared errors. Their mean does not grow with the number of countries.")
def summed_errors(smoother: Answer, x: Array, y: Array, h: float) -> Any:
    return len(x) * solution.loo_error(smoother, x, y, h)


@mistake("loo_error", "You took the square root. It picks the same bandwidth, but the task asks for the mean square.")
def root_taken(smoother: Answer, x: Array, y: Array, h: float) -> Any:
    return np.sqrt(solution.loo_error(smoother, x, y, h))


@mistake(
    "loo_error",
    "Your predictions form a column, and subtracting it from the flat y compares every country with every "
    "prediction. Make both flat first.",
)
def column_broadcast(smoother: Answer, x: Array, y: Array, h: float) -> Any:
    column = np.array([smoother(np.delete(x, i), np.delete(y, i), x[[i]], h) for i in range(len(x))])
    return np.mean((y - column) ** 2)


@mistake("loo_error", "You left out every point with the same x. Leave out one point, by its position.")
def equal_points_left_out(smoother: Answer, x: Array, y: Array, h: float) -> Any:
    return np.mean([(y0 - smoother(x[x != x0], y[x != x0], np.array([x0]), h)) ** 2 for x0, y0 in zip(x, y)])


local_r_bandwidth = mistake("local_linear", R_BANDWIDTH)(with_bandwidth(solution.local_linear, lambda h: 0.3706506))
local_weights_squared = mistake(
    "local_linear", f"{SQUARED} Leaving the half out of the kernel's exponent has the same effect."
)(with_bandwidth(solution.local_linear, lambda h: 0.5**0.5))


@mistake(
    "local_linear",
    "You returned each local line's value at x = 0. Its intercept is the estimate only if x is measured from "
    "the point of the grid.",
)
def not_centred(x: Array, y: Array, grid: Array, h: float) -> Array:
    return [solution.weighted_line(x, y, weights)[0] for weights in solution.kernel_weights(x, grid, h)]


@mistake("local_linear", "You returned each local line's slope. The estimate is its height at the point of the grid.")
def local_slopes(x: Array, y: Array, grid: Array, h: float) -> Array:
    return [solution.weighted_line(x, y, weights)[1] for weights in solution.kernel_weights(x, grid, h)]


@route("local_linear", through="nadaraya_watson")
def by_the_same_kernel(earlier: Answer) -> Answer:
    return partial(earlier, smoother=solution.local_linear) if isinstance(earlier, partial) else solution.local_linear


@mistake("loo_error", "You averaged the sizes of the errors. The leave-one-out error averages their squares.")
def absolute_errors(smoother: Answer, x: Array, y: Array, h: float) -> Any:
    predictions = [smoother(np.delete(x, i), np.delete(y, i), x[i : i + 1], h) for i in range(len(x))]
    return np.mean(np.abs(y - np.concatenate(predictions)))
