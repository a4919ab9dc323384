"""Right answers to lab 10 that are written differently from the solution."""

from itertools import combinations
from statistics import median_low

import numpy as np
import pandas as pd
from scipy import stats

import solution
from labkit.authoring.known import accepted


@accepted("rank_test")
def scipy_result(a, b):
    return stats.mannwhitneyu(a, b, method="asymptotic")


@accepted("rank_test")
def from_mid_ranks(a, b):
    ranks, m, n = pd.Series([*a, *b]).rank(), len(a), len(b)
    count = ranks[:m].sum() - m * (m + 1) / 2
    z = (abs(count - m * n / 2) - 0.5) / np.sqrt(m * n * ranks.var() / (m + n))
    return [count, 2 * (1 - stats.norm.cdf(z))]


@accepted("permutation_test")
def scipy_permutations(statistic, a, b, shuffles, rng):
    return stats.permutation_test((a, b), statistic, n_resamples=shuffles, random_state=rng).pvalue


@accepted("permutation_test")
def labels_shuffled_by_the_global_stream(statistic, a, b, shuffles, rng):
    pool, first, hits = np.r_[a, b], np.arange(len(a) + len(b)) < len(a), []
    for _ in range(shuffles):
        np.random.shuffle(first)
        hits.append(abs(statistic(list(pool[first]), list(pool[~first]))) >= abs(statistic(a, b)))
    return np.mean(hits)


@accepted("ols_line")
def by_linregress(x, y):
    fit = stats.linregress(x, y)
    return pd.Series({"intercept": fit.intercept, "slope": fit.slope})


@accepted("most_influential")
def by_refitting_in_capitals(countries):
    x, y = countries[["gdp_per_capita", "recycling_percent"]].to_numpy().T
    fitted, moves = np.polyval(np.polyfit(x, y, 1), x), {}
    for row, name in enumerate(countries.country):
        moves[name] = np.sum((np.polyval(np.polyfit(np.delete(x, row), np.delete(y, row), 1), x) - fitted) ** 2)
    name = max(moves, key=moves.get)
    return f" {name.upper().replace(' ', '')} ", moves[name] / (2 * np.sum((y - fitted) ** 2) / (len(x) - 2))


def by_polyfit(x, y, weight):
    line = np.polyfit(x, y, 1)
    for _ in range(200):  # lab 8's limit
        residuals = y - np.polyval(line, x)
        scale = np.median(abs(residuals)) / 0.6745
        last, line = line, np.polyfit(x, y, 1, w=np.sqrt([weight(r / scale) for r in residuals]))
        if np.allclose(last, line, rtol=1e-7):
            break
    return list(line[::-1])


@accepted("huber_line")
def huber_by_polyfit(x, y):
    return by_polyfit(x, y, lambda u: 1 if abs(u) <= 1.345 else 1.345 / abs(u))


@accepted("bisquare_line")
def bisquare_by_polyfit(x, y):
    return by_polyfit(x, y, lambda u: (1 - (u / 4.685) ** 2) ** 2 if abs(u) < 4.685 else 0)


def pair_lines(x, y):
    return [np.linalg.solve([[1, x[i]], [1, x[j]]], y[[i, j]]) for i, j in combinations(range(len(x)), 2)]


@accepted("lms_line")
def pairs_by_median(x, y):
    return min(pair_lines(x, y), key=lambda line: median_low(abs(y - line[0] - line[1] * x)))


@accepted("lts_line")
def pairs_then_refitted(x, y):
    def kept(line):
        return np.argsort(abs(y - line[0] - line[1] * x))[: len(x) // 2 + 1]

    rows = kept(min(pair_lines(x, y), key=lambda line: np.sum((y - line[0] - line[1] * x)[kept(line)] ** 2)))
    return np.polyfit(x[rows], y[rows], 1)[::-1, None]


@accepted("bootstrap_intercepts")
def scipy_pairs_and_adjusted_residuals(fit, x, y, method, replicates, rng):
    if method == "paired":
        result = stats.bootstrap((x, y), lambda *s: fit(*s)[0], paired=True, n_resamples=replicates, random_state=rng)
        return result.bootstrap_distribution
    trend = np.polyval(fit(x, y)[::-1], x)
    adjusted = (y - trend) / np.sqrt(1 - solution.leverages(x))
    return [fit(x, trend + rng.choice(adjusted - adjusted.mean(), len(x)))[0] for _ in range(replicates)]


@accepted("bootstrap_intercepts")
def sorted_and_by_counts(fit, x, y, method, replicates, rng):
    x, y = np.sort(x), y[np.argsort(x)]
    (a, b), intercepts = fit(x, y), []
    for _ in range(replicates):
        if method == "paired":
            copies = np.random.multinomial(len(x), np.ones(len(x)) / len(x))
            intercepts.append(fit(x.repeat(copies), list(y.repeat(copies)))[0])
        else:
            intercepts.append(fit(x, a + b * x + np.random.choice(y - a - b * x, len(x)))[0])
    return pd.Series(intercepts)


@accepted("nadaraya_watson")
def averages_by_density(x, y, grid, h):
    return [np.average(y, weights=stats.norm.pdf(x, point, h)) for point in grid]


@accepted("loo_error")
def by_the_shortcut(smoother, x, y, h):
    matrix = np.column_stack([smoother(x, unit, x, h) for unit in np.eye(len(x))])
    return np.mean(((y - matrix @ y) / (1 - np.diag(matrix))) ** 2)


@accepted("local_linear")
def by_normal_equations(x, y, grid, h):
    design, estimates = np.c_[np.ones(len(x)), x], []
    for point in grid:
        weighted = design.T * stats.norm.pdf((x - point) / h)
        estimates.append([np.linalg.solve(weighted @ design, weighted @ y) @ [1, point]])
    return np.array(estimates)
