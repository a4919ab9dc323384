"""Probes, points and hints for lab 8."""

from typing import Any

import numpy as np
import pandas as pd

from labkit.probes import Answer, Array, Case, Cases, Exercise, Probe, Random, call


def with_ones(predictors: Array) -> Array:
    return np.c_[np.ones(len(predictors)), predictors]


def disguised(rng: Random, pattern: list[int]) -> dict[str, Array]:
    """The pattern at x = 0, 1, 2, ..., stretched, tilted and shuffled.

    Every fit in this lab follows such a change, so what tells two methods apart does so on every seed.
    """
    x = rng.permutation(len(pattern))
    y = rng.randint(1, 4) * np.array(pattern)[x] + rng.randint(5, 30) + rng.randint(1, 6) * x
    return {"x": x.astype(float), "y": y.astype(float)}


def regression(rng: Random, pattern: list[int]) -> dict[str, Array]:
    x, y = disguised(rng, pattern).values()
    return {"X": with_ones(x), "y": y}


def three_predictors(rng: Random) -> dict[str, Array]:
    X = with_ones(rng.normal(size=(30, 3)))
    errors = rng.permutation(np.append(np.linspace(-2, 2, 28), [9, 12]))
    return {"X": X, "y": X @ rng.uniform(1, 4, 4) + errors}


def as_given(answer: Answer, rng: Random) -> Cases:
    yield Case({}, answer)


air_means = Exercise(
    "air_means",
    hints=[
        "Follow the example above, with another summary in place of `max`.",
        "To select two columns, put a list of their names inside the square brackets.",
    ],
)
air_means.part("the table", 0)(as_given)


loss_plot = Exercise(
    "loss_plot",
    hints=[
        "Start with `fig, loss_plot = plt.subplots()`, and pass `ax=loss_plot` to seaborn.",
        "Follow the example above with another `x`, and label the axes with `loss_plot.set`.",
    ],
)
loss_plot.part("the days", 0)(as_given)


widest_gap = Exercise(
    "widest_gap",
    hints=[
        "`plant.groupby(column)` gathers the days that share a value. You need two summaries of each group's losses.",
        "With one gap for each temperature in a Series, compare what `max`, `argmax` and `idxmax` give you.",
    ],
)


@widest_gap.part("the temperature and its gap", 1)
def temperature_and_gap(f: Answer, rng: Random) -> Cases:
    for groups in [[7, 12, 9], [15, 17]], [[20], [4, 5, 6, 13, 8], [22, 29], [30, 31, 33]]:
        temperatures = np.repeat(rng.permutation(np.arange(15, 30))[: len(groups)], [len(g) for g in groups])
        losses = rng.randint(1, 4) * np.concatenate(groups) + rng.randint(9)
        table = pd.DataFrame({"water_temp": temperatures, "stack_loss": losses}).iloc[rng.permutation(len(losses))]
        yield call(f, plant=table.set_axis(range(1, len(table) + 1)))


leverage = Exercise(
    "leverage",
    hints=[
        "Build H as the formula has it. `@` is the matrix product, and `X.T` the transpose. H should be n by n.",
        "`np.linalg.inv` inverts a matrix, and `np.diag` picks out a diagonal. Your values should add up to p.",
    ],
)


@leverage.part("one leverage for each row", 2)
def each_leverage(f: Answer, rng: Random) -> Cases:
    yield call(f, X=with_ones([0, 1, 2, rng.randint(4, 12)]))
    yield call(f, X=with_ones(rng.normal(size=(10, 3))))


cooks_distance = Exercise(
    "cooks_distance",
    hints=[
        "The second form needs one fit only. Its ingredients are the residuals, the leverages, n and p.",
        "`least_squares(X, y)` gives the coefficients, and `X.shape` both n and p. s² is one number for the "
        "whole fit, while r and h are arrays.",
    ],
)


@cooks_distance.part("one distance for each row", 2)
def each_distance(f: Answer, rng: Random) -> Cases:
    yield call(f, **regression(rng, [0, 2, 1, rng.randint(5, 12)]))
    yield call(f, **three_predictors(rng))


robust_scale = Exercise(
    "robust_scale",
    hints=[
        "The size of a residual matters here, and its sign does not. Which step has to come first?",
        "Residuals of about 0.6745 in size should give a scale of about 1. Does yours?",
    ],
)


@robust_scale.part("the scale", 1, rtol=1e-4)  # multiplying by 1.4826 is right too
def the_scale(f: Answer, rng: Random) -> Cases:
    yield call(f, r=rng.permutation([1.0, 2, -4, 5, 50]) * rng.randint(1, 9))
    yield call(f, r=rng.normal(1, 3, 12))


def both_sides(rng: Random, constant: float) -> Array:
    """Scaled residuals of both signs, within the constant and beyond it."""
    return (constant * np.array([-rng.randint(2, 6), -0.5, rng.choice([0.25, 0.75]), rng.randint(2, 6)])).round(2)


huber_weights = Exercise(
    "huber_weights",
    hints=[
        "An `if` cannot test a whole array. `np.where` chooses between two values element by element.",
        "Both the test and the fraction use the size of u. Every weight should lie between 0 and 1, and u = 0 "
        "must get the weight 1.",
    ],
)


@huber_weights.part("residuals of both signs", 1)
def huber_both_sides(f: Answer, rng: Random) -> Cases:
    yield call(f, u=both_sides(rng, 2), k=2.0)
    yield call(f, u=rng.uniform(-4, 4, 12), k=rng.uniform(0.8, 1.8))


@huber_weights.part("a residual of exactly 0", 0.25)
def huber_at_zero(f: Answer, rng: Random) -> Cases:
    yield call(f, u=np.array([0.0, 1.0]), k=float(rng.randint(2, 5)))


@huber_weights.part("an array of integers, as in the example", 0.25)
def huber_integers(f: Answer, rng: Random) -> Cases:
    yield call(f, u=np.array([1, rng.randint(3, 9), -4]), k=2)


bisquare_weights = Exercise(
    "bisquare_weights",
    hints=[
        "There are two squares: one on u / c, and one on the whole bracket.",
        "Beyond c the formula would rise again, on both sides. Those weights have to be set to 0.",
    ],
)


@bisquare_weights.part("residuals of both signs", 1.25)
def bisquare_both_sides(f: Answer, rng: Random) -> Cases:
    yield call(f, u=both_sides(rng, 4), c=4.0)
    yield call(f, u=rng.uniform(-7, 7, 12), c=rng.uniform(3, 6))


@bisquare_weights.part("an array of integers, as in the example", 0.25)
def bisquare_integers(f: Answer, rng: Random) -> Cases:
    yield call(f, u=np.array([0, 1, -2]), c=rng.randint(3, 7))


m_estimate = Exercise(
    "m_estimate",
    hints=[
        "Only the first fit comes before the loop. The residuals, the scale and the weights are all new in each "
        "round, and the weights come from the function `weight` that you are given.",
        "For step 4, either solve the equations with `np.linalg.solve`, or give `least_squares` rescaled rows. "
        "By what must you multiply a residual so that its square is multiplied by w?",
        "`X * v[:, None]` multiplies each row of X by its entry of v. Keep the previous coefficients under "
        "another name, so that you can see how far they moved.",
    ],
)


def cauchy_weight(u: Array) -> Array:
    """A third kind of weight, 1 / (1 + (u / 3)²), so that this check rests on neither of the other two."""
    # A wrong scale can be 0, and LAPACK answers the resulting nan by printing past Python's streams.
    return 1 / (1 + (np.nan_to_num(u) / 3) ** 2)


@m_estimate.part("the coefficients, with weight(u) = 1 / (1 + (u / 3)²)", 3.25, atol=1e-3)
def converged(f: Answer, rng: Random) -> Cases:
    yield call(f, **regression(rng, [1, -2, 2, 0, -1, 14, 3]), weight=cauchy_weight)
    yield call(f, **three_predictors(rng), weight=cauchy_weight)


@m_estimate.part("starting from least squares, with weight(u) = 1 / (1 + (u / 3)²)", 0.5, atol=1e-3)
def two_minima(f: Answer, rng: Random) -> Cases:
    y = np.array([1.0, -2, 0, 2, -1, 3, -3, 1980, 2030]) * rng.uniform(0.5, 2)
    yield call(f, X=with_ones([0, 1, 2, 3, 4, 5, 6, 30, 31]), y=y.round(1), weight=cauchy_weight)


@m_estimate.part("arrays of integers, as in the example", 0.25, atol=1e-3)
def integer_rows(f: Answer, rng: Random) -> Cases:
    X, y = regression(rng, [1, -2, 2, 0, -1, 14, 3]).values()
    yield call(f, X=X.astype(int), y=y.astype(int), weight=cauchy_weight)


shortest_run = Exercise(
    "shortest_run",
    hints=[
        "Sort z first. A run that starts at position i ends at position i + m - 1, and there are n - m + 1 runs.",
        "Compute each run's width, and use `np.argmin` to find where the shortest starts.",
    ],
)


@shortest_run.part("the midpoint and the width", 0)
def midpoint_and_width(f: Answer, rng: Random) -> Cases:
    yield call(f, z=np.array([11.0, 1, 30, 7, 8]), m=3)
    yield call(f, z=np.array([21.0, 0, 23, 9, 20, 26]), m=4)  # the last run is the shortest
    yield call(f, z=rng.normal(size=11), m=6)


# Several lines can share the lowest criterion, so a line is judged by its criterion, which the handout
# defines. Nothing here searches for a line.


def line_for(f: Answer, points: dict[str, Array]) -> Case:
    case = call(f, **points)
    return case._replace(value=None if case.value is None else {**points, "line": case.value})


def squares_in_order(found: dict[str, Any]) -> Array:
    return np.sort(np.square(found["y"] - np.polyval(np.reshape(found["line"], 2)[::-1], found["x"])))


def median_square(found: dict[str, Any]) -> dict[str, float]:
    return {"the line's LMS criterion": squares_in_order(found)[(len(found["y"]) - 1) // 2]}


def trimmed_sum(found: dict[str, Any]) -> dict[str, float]:
    return {"the line's LTS criterion": squares_in_order(found)[: len(found["y"]) // 2 + 1].sum()}


def no_worse(got: dict[str, float], expected: dict[str, float]) -> bool:
    return all(got[name] <= expected[name] for name in expected)


def scattered(rng: Random, x: Array) -> dict[str, Array]:
    """A noisy line, with every third point far off it."""
    far = np.where(np.arange(len(x)) % 3 == 0, rng.uniform(8, 30, len(x)), 0)
    return {"x": x, "y": rng.uniform(1, 3) * x + rng.normal(size=len(x)) + far}


def odd_count(f: Answer, rng: Random) -> Cases:
    yield line_for(f, disguised(rng, [24, 1, 1, 7, 9, 25, 3]))
    yield line_for(f, disguised(rng, [22, 14, 22, 0, 2, 19, 23]))  # the outliers lie below the line
    for n in 9, 11:
        yield line_for(f, scattered(rng, rng.uniform(0, 10, n)))


def even_count(f: Answer, rng: Random) -> Cases:
    yield line_for(f, disguised(rng, [13, 24, 29, 2, 3, 2, 11, 13]))
    yield line_for(f, scattered(rng, rng.uniform(0, 10, 12)))


def repeated_x(f: Answer, rng: Random) -> Cases:
    x, y = scattered(rng, np.array([1.0, 1, 2, 4, 4, 5, 7, 8])).values()
    rows = rng.permutation([*range(8), 3])
    yield line_for(f, {"x": x[rows], "y": y[rows].round(2)})


def integer_points(f: Answer, rng: Random) -> Cases:
    points = disguised(rng, [24, 1, 1, 7, 9, 25, 3])
    yield line_for(f, {"x": 7 * points["x"].astype(int), "y": points["y"].astype(int)})  # slopes in sevenths


lms_line = Exercise(
    "lms_line",
    hints=[
        "Start with one slope: sort z, and find its shortest run, as in `shortest_run`. Then put that "
        "in a loop over the pairs, skip those with equal x, and keep the best so far.",
        "A run of m values that starts at position i ends at position i + m - 1, and there are n - m + 1 runs. "
        "One slice of the sorted z holds all their starts, and another all their ends.",
        "For speed, collect the slopes in an array and make z a table with one row for each slope. `np.sort` takes "
        "an `axis`, and `np.unravel_index` turns the result of `argmin` into a row and a column.",
    ],
)

lts_line = Exercise(
    "lts_line",
    hints=[
        "Start from your `lms_line`. Three things change: m, a run's score, and the intercept that a run gives.",
        "A run's score depends on all its m values, so the shortest run need not be the best. The sum of squared "
        "deviations is m times the variance.",
        "A loop over the n - m + 1 runs is short, even if each pass treats all the slopes at once. Or look up "
        "`np.lib.stride_tricks.sliding_window_view`.",
    ],
)

for search, criterion, worth in (lms_line, median_square, 2.75), (lts_line, trimmed_sum, 1.75):
    search.part("the lowest criterion, for an odd number of points", worth, measure=criterion, accept=no_worse)(
        odd_count
    )
    search.part("an even number of points", 0.5, measure=criterion, accept=no_worse)(even_count)
    search.part("points that share an x", 0.5, measure=criterion, accept=no_worse)(repeated_x)
    search.part("arrays of integers, as in the example", 0.25, measure=criterion, accept=no_worse)(integer_points)


residual_plot = Exercise(
    "residual_plot",
    hints=[
        "Start with `fig, residual_plot = plt.subplots()`, and pass `ax=residual_plot` to seaborn.",
        "Seaborn finds `day` in the index of `scaled`, just as it finds a column.",
    ],
)
residual_plot.part("the residuals", 0, rtol=1e-3)(as_given)


# A resampling function is called 20 times on n = 6 and on n = 9 points whose values all differ, so its
# results show what it drew. A valid one, on any random stream, is rejected only if by chance
#   - no resample repeats a draw:        (n! / n^n)^20               < 1e-36,
#   - each resample is n equal draws:    n^(-20 (n - 1))             < 1e-77,
#   - all the resamples are the same:    at most (n! / n^n)^19       < 1e-34,
#   - no residual ever changes its row:  n^(-20 n)                   < 1e-93, or
#   - some row is never drawn:           at most n (1 - 1/n)^(20 n)  < 6e-9.
# Two exercises of two parts of two cases make eight such trials, so a false rejection has a probability
# below 5e-8, far under 1 in 10,000.
SIZES, CALLS = (6, 9), 20


def resamples(f: Answer, rng: Random, **given: Any) -> Case:
    generator = np.random.default_rng(rng.randint(2**31))
    drawn = [call(lambda *inputs: f(*inputs, generator), **given).value for _ in range(CALLS)]
    return Case({**given, "rng": generator}, None if drawn[0] is None else {**given, "drawn": drawn})


def positions(values: Array, among: Array) -> Array:
    """Where each value stands in `among`, or -1 if it is not there."""
    equal = np.abs(np.asarray(values)[..., None] - np.asarray(among)) < 1e-4
    return np.where(equal.any(axis=-1), equal.argmax(axis=-1), -1)


def wrong_size(seen: dict[str, Any]) -> bool:
    return any(np.size(x) != len(seen["x"]) or np.size(y) != len(seen["y"]) for x, y in seen["drawn"])


def each_once(rows: Array) -> bool:
    return bool(np.all(np.sort(rows) == np.arange(rows.shape[1])))


def up_to_first_fault(*stages: dict[str, Any]) -> dict[str, bool]:
    """Later findings mean little after a fault, and would keep a known mistake from being recognised."""
    findings: dict[str, bool] = {}
    for stage in stages:
        findings |= {claim: bool(holds) for claim, holds in stage.items()}
        if not all(stage.values()):
            break
    return findings


def replacement(rows: Array, thorough: bool) -> list[dict[str, Any]]:
    stages: list[dict[str, Any]] = [
        {"draws can repeat": not each_once(rows)},
        {"each point has its own draw": np.any(rows != rows[:, :1])},
        {"calls differ": np.any(np.sort(rows) != np.sort(rows[0]))},
    ]
    return [*stages, {"every row gets drawn": len(np.unique(rows)) == rows.shape[1]}] if thorough else stages


def paired_findings(seen: dict[str, Any], thorough: bool = False) -> dict[str, bool]:
    if wrong_size(seen):
        return {"n points": False}
    x_new, y_new = np.swapaxes(seen["drawn"], 0, 1)
    x_rows, y_rows = positions(x_new, seen["x"]), positions(y_new, seen["y"])
    if np.any(y_rows < 0) and each_once(x_rows):
        return {"x is redrawn": False, "y values are the data's": False}
    return up_to_first_fault(
        {"x values are the data's": np.all(x_rows >= 0), "y values are the data's": np.all(y_rows >= 0)},
        {"pairs stay together": np.all(x_rows == y_rows)},
        *replacement(x_rows, thorough),
    )


def residual_findings(seen: dict[str, Any], thorough: bool = False) -> dict[str, bool]:
    if wrong_size(seen):
        return {"n points": False}
    x_new, y_new = np.swapaxes(seen["drawn"], 0, 1)
    x, y, line = np.array(seen["x"]), np.array(seen["y"]), seen["line"][::-1]
    x_rows, y_rows = positions(x_new, x), positions(y_new, y)
    if not each_once(x_rows):
        return {"x is kept": False, "old points are drawn whole": bool(np.all((x_rows == y_rows) & (x_rows >= 0)))}
    errors, heights = y - np.polyval(line, x), y_new - np.polyval(line, x_new)
    rows = positions(heights, errors)
    if np.any(rows < 0):
        other_line = np.polyfit(x, y, 1)
        instead = {
            "it is an old y": y_rows,
            "it is the row's old y + a residual": positions(y_new - y[x_rows], errors),
            "it is the line - a residual": positions(-heights, errors),
            "it comes from the least-squares line": positions(
                y_new - np.polyval(other_line, x_new), y - np.polyval(other_line, x)
            ),
        }
        return {"y is the line + a residual": False} | {k: True for k, found in instead.items() if np.all(found >= 0)}
    return up_to_first_fault(
        {"x is kept": True, "y is the line + a residual": True},
        {"residuals change rows": np.any(rows != x_rows)},
        *replacement(rows, thorough),
    )


def distinct_points(rng: Random, n: int) -> dict[str, Any]:
    """All x, y and residuals differ. The residuals add up to 0, so centring them is harmless, but they rise
    with x, so the line is not the least-squares one."""
    x = np.arange(n) + float(rng.randint(11, 20))
    line = np.array([rng.randint(1, 9), 100 * rng.randint(2, 6)], dtype=float)
    errors = np.array({6: [-14, -9, -2, 1, 5, 19], 9: [-31, -17, -12, -6, 1, 4, 9, 15, 37]}[n])
    return {"x": x, "y": np.polyval(line[::-1], x) + errors, "line": line}


def paired_draws(f: Answer, rng: Random) -> Cases:
    for n in SIZES:
        x, y, _ = distinct_points(rng, n).values()
        yield resamples(f, rng, x=x, y=y)


def residual_draws(f: Answer, rng: Random) -> Cases:
    for n in SIZES:
        yield resamples(f, rng, **distinct_points(rng, n))


paired_resample = Exercise(
    "paired_resample",
    hints=[
        "A day is a row number. Draw row numbers, and not values.",
        "`rng.integers` and `rng.choice` both take a `size`, and draw with replacement. Indexing an array with "
        "an array of positions picks those elements, repeats and all.",
    ],
)
paired_resample.part(f"what {CALLS} resamples have in common", 1.5, measure=paired_findings)(paired_draws)
paired_resample.part("every day has its chance", 0.5, measure=lambda seen: paired_findings(seen, True))(paired_draws)

residual_resample = Exercise(
    "residual_resample",
    hints=[
        "Split each y in two: the height of the given line at its x, and what is left over.",
        "Only the left-over parts are drawn at random. The heights stay in their places, and so does x.",
    ],
)
residual_resample.part(f"what {CALLS} resamples have in common", 1.5, measure=residual_findings)(residual_draws)
residual_resample.part("every residual has its chance", 0.5, measure=lambda seen: residual_findings(seen, True))(
    residual_draws
)


@residual_resample.part("let y_new hold fractions, even when y is an array of integers", 0)
def integer_days(f: Answer, rng: Random) -> Cases:
    x, y, line = np.array([1, 2, 3]), np.array([11, 17, 32]), np.array([0.3, 10.15])
    case = resamples(f, rng, x=x, y=y, line=line)
    drawn = [y_new for _, y_new in case.value["drawn"]]
    yield Case(case.given, {"y_new keeps its fractions": bool(np.any(np.mod(drawn, 1)))})


bootstrap = Exercise(
    "bootstrap",
    hints=[
        "`fit` and `resample` are functions that you call. Each replicate needs exactly one call of each.",
        "Unpack the pair that `resample()` returns, pass both halves to `fit`, and keep the slope alone. For the "
        "deviation, read about the `ddof` argument of `np.std`.",
    ],
)


def scripted(f: Answer, rng: Random, replicates: int) -> Case:
    """Nothing is random here: `resample` deals out a fixed round of two-point data sets."""
    slopes = rng.permutation(replicates) ** 2 + rng.randint(1, 9)
    calls = 0

    def two_points() -> tuple[Array, Array]:
        nonlocal calls
        calls += 1
        turn = calls % replicates
        x = np.array([0, turn + 1.0])
        return x, 10.0 * turn + slopes[turn] * x

    def line_through_them(x: Array, y: Array) -> Array:
        return np.array([y[0], (y[1] - y[0]) / x[1]])

    case = call(f, fit=line_through_them, resample=two_points, replicates=replicates)
    return case._replace(given={**case.given, "the slopes of the data sets that resample() deals out": slopes})


@bootstrap.part("the slopes (shown in order of size)", 1, measure=np.sort)
def the_slopes(f: Answer, rng: Random) -> Cases:
    for replicates in 3, 7:
        yield scripted(lambda *inputs: f(*inputs)[0], rng, replicates)


@bootstrap.part("their standard deviation", 0.5)
def the_deviation(f: Answer, rng: Random) -> Cases:
    for replicates in 3, 7:
        yield scripted(lambda *inputs: f(*inputs)[1], rng, replicates)


def flat(probe: Probe) -> Probe:
    """The first case of a probe, reduced to the result's dimensions: other parts let a column equal a flat array."""

    def dimensions(f: Answer, rng: Random) -> Cases:
        case = next(probe(f, rng))
        yield Case(case.given, {"dimensions of the result": np.ndim(case.value)})

    return dimensions


FLAT = "return a 1-D array, as the next cells expect (`.ravel()` flattens a column)"
leverage.part(FLAT, 0)(flat(each_leverage))
cooks_distance.part(FLAT, 0)(flat(each_distance))
huber_weights.part(FLAT, 0)(flat(huber_both_sides))
bisquare_weights.part(FLAT, 0)(flat(bisquare_both_sides))
m_estimate.part(FLAT, 0)(flat(converged))
