"""Probes, marks and hints for lab 10. It is assessed, so a self-check confirms an answer's form only."""

import zlib
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from labkit.probes import Answer, Array, Case, Cases, Exercise, Random, call

ASSESSED = True


def generator(rng: Random) -> np.random.Generator:
    return np.random.default_rng(rng.randint(2**31))


def watched(function: Answer, calls: list[Any]) -> Answer:
    """The function of two arrays, noting in `calls` what it is called on."""

    def noting(first: Array, second: Array) -> Any:
        calls.append([np.array(values, dtype=float).ravel() for values in (first, second)])
        return function(*calls[-1])

    noting.__name__ = function.__name__
    return noting


def require(calls: list[Any], name: str) -> None:
    if not calls:
        raise ValueError(f"your function has to call the `{name}` that it is given")


def entry(f: Answer, position: int) -> Answer:
    """One of the two values that `f` returns. A third would pass unnoticed, and might displace the one marked."""

    def picking(*arguments: Any) -> Any:
        result = f(*arguments)
        if isinstance(result, str) or not np.iterable(result) or len(values := list(result)) != 2:
            raise ValueError("your function has to return two values, in the order that its docstring gives")
        return values[position]

    return picking


def new_samples(calls: list[Any], data: list[Array], count: int) -> list[Any]:
    """`count` of the calls that were not on the data itself, evenly spaced from the last one back."""
    sized = [pair for pair in calls if list(map(len, pair)) == list(map(len, data))]  # SciPy adds a jackknife
    if len(sized) > 10:
        far = np.abs([np.concatenate(pair) for pair in sized] - np.concatenate(data)).max(axis=1) > 1e-9
        calls = [pair for pair, new in zip(sized, far) if new] or [data]
    step = max(len(calls) // count, 1)
    return (calls[::-step] * count)[:count]


rank_test = Exercise(
    "rank_test",
    hints=[
        "Lab 7 has two statistics that differ by a constant. Which of them does the docstring describe?",
        "If you use SciPy, read which method its Mann-Whitney test picks by default for small samples. If you use "
        "your own code, see that exchanging `a` and `b` leaves p as it is.",
    ],
)


def two_groups(rng: Random, m: int, n: int, tied: bool) -> dict[str, Array]:
    """Overlapping groups, with `a` clearly the higher one."""
    pool = np.sort(rng.permutation(60)[: m + n]).astype(float)
    if tied:
        pool[n - 2 : n + 1], pool[0] = pool[n], pool[1]
    low, high = pool[:n].copy(), pool[n:].copy()
    if not tied:
        swap = n - rng.randint(1, 3)
        low[swap], high[0] = high[0], low[swap]
    return {"a": rng.permutation(high), "b": rng.permutation(low)}


def exchanged(groups: dict[str, Array]) -> dict[str, Array]:
    return {"a": groups["b"], "b": groups["a"]}


@rank_test.part("the count W", 1)
def count(f: Answer, rng: Random) -> Cases:
    for groups in two_groups(rng, 3, 4, False), two_groups(rng, rng.randint(6, 14), rng.randint(5, 12), True):
        yield call(entry(f, 0), **groups)
        yield call(entry(f, 0), **exchanged(groups))


@rank_test.part("the p-value without ties", 0.5, rtol=1e-4)
def p_without_ties(f: Answer, rng: Random) -> Cases:
    yield call(entry(f, 1), **two_groups(rng, 3, 4, False))
    yield call(entry(f, 1), **exchanged(two_groups(rng, rng.randint(5, 9), rng.randint(5, 9), False)))


@rank_test.part("the p-value with ties", 0.5, rtol=1e-4)
def p_with_ties(f: Answer, rng: Random) -> Cases:
    yield call(entry(f, 1), **two_groups(rng, 3, 5, True))
    yield call(entry(f, 1), **exchanged(two_groups(rng, rng.randint(5, 9), rng.randint(5, 9), True)))


permutation_test = Exercise(
    "permutation_test",
    hints=[
        "If the groups are alike, their labels are arbitrary. What may a relabelling change, and what must it keep?",
        "Try the docstring's example: you can list its six relabellings by hand. Which count as extreme?",
    ],
)


def contrast(a: Array, b: Array) -> float:
    """A multiple of the difference of the means that is free of round-off on whole numbers."""
    return float(len(b) * sum(a) - len(a) * sum(b))


def relabelling(value: dict[str, Any]) -> dict[str, bool]:
    a, b = value["data"]
    samples = value["samples given to statistic"]
    return {
        "the groups keep their sizes": all((len(p), len(q)) == (len(a), len(b)) for p, q in samples),
        "each value is used once": all(sorted(p + q) == sorted(a + b) for p, q in samples),
        "every value visits both groups": all({v for s in samples for v in s[k]} == set(a + b) for k in (0, 1)),
        "the samples vary": len({tuple(p) for p, _ in samples}) > 10,
    }


@permutation_test.part("the relabellings", 0.5, measure=relabelling)
def relabellings(f: Answer, rng: Random) -> Cases:
    calls: list[Any] = []
    groups = two_groups(rng, 4, 6, False)
    case = call(f, statistic=watched(contrast, calls), **groups, shuffles=100, rng=generator(rng))
    require(calls, "statistic")
    data = list(groups.values())
    yield Case(case.given, {"data": data, "samples given to statistic": new_samples(calls, data, 60)})


@permutation_test.part("the p-value, within its Monte Carlo error", 0.5, atol=0.1)
def permutation_p(f: Answer, rng: Random) -> Cases:
    low, high = np.sort(rng.permutation(60)[:2]).astype(float)
    a, b = rng.permutation([high, high, high, low]), rng.permutation([high, low, low, low])
    yield call(f, statistic=contrast, a=a, b=b, shuffles=1800, rng=generator(rng))
    a, b = rng.permutation(20)[:6].astype(float), 40.0 + rng.permutation(20)[:8]
    yield call(f, statistic=contrast, a=a, b=b, shuffles=100, rng=generator(rng))


def scattered(rng: Random, n: int, outliers: int = 0) -> dict[str, Array]:
    """Points about a rising line, in no order, with some far above it. No two share an x."""
    x = 10.0 + 80 / n * rng.permutation(n) + rng.uniform(0, 2, n)
    y = rng.uniform(8, 14) + rng.uniform(0.3, 0.6) * x + rng.normal(0, 2, n)
    y[:outliers] += rng.uniform(9, 30, outliers)
    return {"x": x.round(1), "y": y.round(2)}


ols_line = Exercise(
    "ols_line",
    hints=[
        "Any least-squares routine of NumPy or SciPy will do, as will your own from an earlier lab.",
        "Try the docstring's example, and look at the order of the two numbers.",
    ],
)


@ols_line.part("the intercept and the slope", 1, atol=1e-6)
def ordinary_line(f: Answer, rng: Random) -> Cases:
    for n in 4, 25:
        yield call(f, **scattered(rng, n))


most_influential = Exercise(
    "most_influential",
    hints=[
        "Influence asks how far the fitted values move when a country is left out. A large residual is not enough "
        "for that, and neither is an unusual GDP.",
        "Lab 8 has a formula that needs no refitting. Test yours on the docstring's example, or against refitting.",
    ],
)


def made_up_countries(rng: Random, n: int) -> pd.DataFrame:
    """A crowd, and three countries that are each unusual in their own way."""
    x = np.append(rng.uniform(40, 60, n - 3), np.array([50, 15, 95]) + rng.uniform(-1, 1, 3))
    y = 15 + 0.4 * x + np.append(rng.uniform(-1, 1, n - 3), [rng.uniform(19, 21), -rng.uniform(14, 16), 5])
    order = rng.permutation(n)
    return pd.DataFrame(
        {
            "country": [f"Made Up {number}" for number in rng.permutation(90)[:n] + 10],
            "region": rng.choice(["Europe", "Other"], n),
            "gdp_per_capita": (1000 * x[order]).astype(int),
            "recycling_percent": y[order].round().astype(int),
        }
    )


@most_influential.part("the country's name", 0.5, measure=lambda name: "".join(name.split()).casefold())
def country_name(f: Answer, rng: Random) -> Cases:
    for n in 10, 14, 20:
        yield call(entry(f, 0), countries=made_up_countries(rng, n))


@most_influential.part("its Cook's distance", 0.5, rtol=1e-4)
def largest_distance(f: Answer, rng: Random) -> Cases:
    for n in 10, 20:
        yield call(entry(f, 1), countries=made_up_countries(rng, n))


def contaminated(f: Answer, rng: Random) -> Cases:
    for n, outliers in (12, 2), (24, 4), (30, 6):
        yield call(f, **scattered(rng, n, outliers))


huber_line = Exercise(
    "huber_line",
    hints=[
        "Each step goes from a line to its residuals, a scale, weights and a new line. Compare each of those stages "
        "in your code from lab 8 with the docstring.",
        "If a library does the weighted fit, read whether its weights multiply the residuals or their squares.",
    ],
)
huber_line.part("the intercept and the slope", 1, rtol=2e-4, atol=1e-5)(contaminated)


def judged_by(criterion: Callable[[Array], float]) -> dict[str, Any]:
    """Judge a line by a criterion of its squared residuals, which is computed here and never taken on trust."""

    def measure(value: dict[str, Any]) -> dict[str, Any]:
        (first, second), (x, y) = value["line"], np.array(value["data"])
        return {
            "criterion": criterion(np.sort((y - first - second * x) ** 2)),
            "if read as (slope, intercept)": criterion(np.sort((y - second - first * x) ** 2)),
            "data set": f"{zlib.crc32(repr(value['data']).encode()):08x}",
        }

    def accept(got: dict[str, Any], expected: dict[str, Any]) -> bool:
        # The second reading is the better one only when an earlier slip in the order is carried forward.
        reading = min("criterion", "if read as (slope, intercept)", key=expected.__getitem__)
        return bool(got["data set"] == expected["data set"] and got[reading] <= expected[reading] * (1 + 1e-6))

    return {"measure": measure, "accept": accept}


def lines_with_their_data(f: Answer, rng: Random) -> Cases:
    for n, outliers, side in (7, 2, 1), (11, 3, -1), (15, 5, 1), (19, 6, -1):  # outliers above, and below
        points = scattered(rng, n, outliers)
        points["y"] *= side
        yield Case(points, {"line": call(f, **points).value, "data": list(points.values())})


lms_line = Exercise(
    "lms_line",
    hints=[
        "No derivative helps here. Write the criterion as a function of a line first, and then search.",
        "The task names a set of candidate lines that is enough. See that you try every one of them, and mind that "
        "Python counts from 0.",
    ],
)
lms_line.part("a line whose criterion is low enough", 1, **judged_by(lambda s: s[len(s) // 2]))(lines_with_their_data)

lts_line = Exercise(
    "lts_line",
    hints=[
        "The search can be the same as for `lms_line`. Only the criterion changes.",
        "Which points are trimmed depends on the line, so it has to be decided anew for every candidate.",
    ],
)
lts_line.part("a line whose criterion is low enough", 1, **judged_by(lambda s: s[: len(s) // 2 + 1].sum()))(
    lines_with_their_data
)

bisquare_line = Exercise(
    "bisquare_line",
    hints=[
        "Only the weight function differs from `huber_line`.",
        "Plot your weight function from -10 to 10. Does it look like the one in lab 8, far out as well as near 0?",
    ],
)
bisquare_line.part("the intercept and the slope", 1, rtol=2e-4, atol=1e-5)(contaminated)


bootstrap_intercepts = Exercise(
    "bootstrap_intercepts",
    hints=[
        "Each method imitates one account of how the data arose. In each account, what is random and what is fixed?",
        "Pass in a `fit` that prints its arguments, with five points and two replicates. Are those the samples "
        "that you meant to draw? Do they differ from one another?",
    ],
)
REPLICATES = 60


def line(x: Array, y: Array) -> Array:
    return np.linalg.lstsq(np.vander(x, 2, increasing=True), y)[0]


def flatter_line(x: Array, y: Array) -> Array:
    """Not least squares: it has a quarter of that slope. Its residuals have mean 0, so centring them is harmless."""
    slope = line(x, y)[1] / 4
    return np.array([np.mean(y - slope * x), slope])


def bootstrap(f: Answer, rng: Random, method: str, fit: Answer = line) -> Case:
    calls: list[Any] = []
    points = {name: values + rng.uniform(0, 0.01, 12) for name, values in scattered(rng, 12).items()}
    case = call(f, fit=watched(fit, calls), **points, method=method, replicates=REPLICATES, rng=generator(rng))
    require(calls, "fit")
    data = list(points.values())
    samples = new_samples(calls, data, REPLICATES)
    return Case(case.given, {"your result": case.value, "data": data, "samples given to fit": samples})


def sampling(value: dict[str, Any], fit: Answer = line) -> dict[str, bool]:
    """Facts about the samples, each of which is as good as certain for a given way of drawing them."""
    (x, y), (xs, ys) = np.array(value["data"]), np.array(value["samples given to fit"]).transpose(1, 0, 2)
    trend = fit(x, y)[::-1]
    ordered = np.sort(ys - np.polyval(trend, xs), axis=None)
    levels = ordered[np.append(True, np.diff(ordered) > 1e-9)]
    kinds = np.searchsorted(levels, ys - np.polyval(trend, xs), side="right") - 1
    own = np.sort(y - np.polyval(trend, x))
    # Residuals may have been rescaled or adjusted for leverage.
    familiar = len(levels) == len(x) and np.linalg.norm(levels - own) < 0.4 * np.linalg.norm(own)
    return {
        "every sample has all the x values": np.allclose(np.sort(xs), np.sort(x)),
        "every y is one of the data's": np.isclose(ys[..., None], y, rtol=1e-9).any(axis=2).all(),
        "departures from the line are the data's": familiar,
        "each turns up about equally often": familiar and np.bincount(kinds.ravel()).min() > 0.4 * len(xs),
        "they repeat within a sample": 0.55 < np.mean([len(set(row)) for row in kinds.tolist()]) / len(x) < 0.75,
        "the samples vary": len(np.unique(ys, axis=0)) > 0.9 * len(ys),
    }


@bootstrap_intercepts.part("the paired samples", 1.25, measure=sampling)
def paired_samples(f: Answer, rng: Random) -> Cases:
    yield bootstrap(f, rng, "paired")


@bootstrap_intercepts.part("the residual samples", 0.75, measure=sampling)
def residual_samples(f: Answer, rng: Random) -> Cases:
    yield bootstrap(f, rng, "residual")


@bootstrap_intercepts.part(
    "the residual samples, when fit is not least squares", 0.5, measure=lambda value: sampling(value, flatter_line)
)
def samples_around_another_line(f: Answer, rng: Random) -> Cases:
    yield bootstrap(f, rng, "residual", flatter_line)


def reported(value: dict[str, Any]) -> dict[str, bool]:
    result = np.sort(value["your result"])
    intercepts, slopes = np.sort([line(*np.array(sample)) for sample in value["samples given to fit"]], axis=0).T
    return {"the samples' intercepts": np.allclose(result, intercepts), "their slopes": np.allclose(result, slopes)}


@bootstrap_intercepts.part("what is returned", 0.5, measure=reported)
def returned(f: Answer, rng: Random) -> Cases:
    for method in "paired", "residual":
        yield bootstrap(f, rng, method)


def smoothing(f: Answer, rng: Random) -> Cases:
    for n, size, h in (4, 2, 20.0), (20, 6, float(rng.randint(7, 13))):
        yield call(f, **scattered(rng, n), grid=np.sort(rng.uniform(5, 90, size)).round(), h=h)


nadaraya_watson = Exercise(
    "nadaraya_watson",
    hints=[
        "Each point of the grid has a set of weights of its own. If all y are equal, what must the estimate be?",
        "Look at what the bandwidth means in your function from lab 9, and at what `h` means here.",
    ],
)
nadaraya_watson.part("the estimates on the grid", 2, rtol=1e-5)(smoothing)

loo_error = Exercise(
    "loo_error",
    hints=[
        "The prediction for a country must not have seen that country, in either array.",
        "The smoother takes and returns arrays, even for one point. Mind the shapes when you subtract.",
    ],
)


def held_out(f: Answer, points: dict[str, Array], h: float) -> Case:
    calls: list[Any] = []

    def polynomial_of_degree_h(x: Array, y: Array, grid: Array, h: float) -> Array:
        calls.append(h)
        return np.polyval(np.polyfit(x, y, round(h)), np.atleast_1d(grid))

    case = call(f, smoother=polynomial_of_degree_h, **points, h=h)
    require(calls, "smoother")
    return case


@loo_error.part("the mean squared error", 1.75, rtol=1e-5)
def different_x(f: Answer, rng: Random) -> Cases:
    for n, h in (4, 1.0), (15, 2.0):
        yield held_out(f, scattered(rng, n), h)


@loo_error.part("points that share an x", 0.25, rtol=1e-5)
def shared_x(f: Answer, rng: Random) -> Cases:
    points = scattered(rng, 7)
    points["x"][:2] = points["x"][2:4]
    yield held_out(f, points, 1.0)


local_linear = Exercise(
    "local_linear",
    hints=[
        "Each point of the grid gets a weighted fit of its own, and only one value of that line is kept.",
        "Points that lie on a line must be reproduced exactly. That does not test the weights: if a library does "
        "the fit, read whether its weights multiply the residuals or their squares.",
    ],
)
local_linear.part("the estimates on the grid", 2, rtol=1e-5)(smoothing)
