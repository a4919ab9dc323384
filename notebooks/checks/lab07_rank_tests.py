"""Probes, points and hints for lab 7."""

from typing import Any

import numpy as np
import pandas as pd

from labkit.probes import Answer, Array, Case, Cases, Exercise, Random, call


def given(a: list[int], b: list[int]) -> dict[str, Array]:
    return {"a": np.array(a, dtype=float), "b": np.array(b, dtype=float)}


def untied(rng: Random, m: int, n: int) -> dict[str, Array]:
    values = (rng.permutation(900)[: m + n] + 100) / 100
    return {"a": values[:m], "b": values[m:]}


def tied(rng: Random, m: int, n: int) -> dict[str, Array]:
    """Ties within each sample and between the two."""
    return given([3, 3, *rng.randint(1, 6, m - 2)], [3, *rng.randint(2, 8, n - 1)])


def as_given(answer: Answer, rng: Random) -> Cases:
    yield Case({}, answer)


size_summary = Exercise(
    "size_summary",
    hints=[
        "Follow the example above, with another column in the square brackets.",
        "`agg` takes a list of names. Each becomes a column of the result.",
    ],
)
size_summary.part("the table", 0)(as_given)


size_plot = Exercise(
    "size_plot",
    hints=[
        "Start with `fig, size_plot = plt.subplots()`, and pass `ax=size_plot` to seaborn.",
        "`ecdfplot` needs only `x`, since it works out the heights. `hue` gives one curve for each group.",
    ],
)
size_plot.part("the two curves", 0)(as_given)


split_groups = Exercise(
    "split_groups",
    hints=[
        'The comparison `trees["treatment"] == "ozone"` gives True or False for each row.',
        "`trees.loc[rows, column]` picks by such a mask and a column's name, and `.to_numpy()` makes an array.",
    ],
)


def each_group_sorted(groups: Array) -> dict[str, Array]:
    first, second = (np.sort(np.ravel(group)) for group in groups)
    return {"first array, sorted": first, "second array, sorted": second}


@split_groups.part("the two samples", 1, measure=each_group_sorted)
def two_samples(f: Answer, rng: Random) -> Cases:
    for treatment in ["control", "ozone", "ozone", "control", "ozone"], rng.permutation(["ozone", "control"] * 9)[1:]:
        size = (rng.permutation(40)[: len(treatment)] + 30) / 10
        yield call(f, trees=pd.DataFrame({"tree": range(1, len(size) + 1), "treatment": treatment, "log_size": size}))


@split_groups.part("return two 1-D arrays, as the next cells expect", 0)
def flat_samples(f: Answer, rng: Random) -> Cases:
    table = pd.DataFrame({"tree": range(1, 5), "treatment": ["ozone", "control"] * 2, "log_size": [4.0, 5, 6, 7]})
    yield Case({"trees": table}, {"dimensions": [np.ndim(group) for group in f(table.copy())]})


tie_sizes = Exercise(
    "tie_sizes",
    hints=[
        "The result has one count for each different value, and the counts add up to the length of the array.",
        "Read about the optional results of `np.unique`.",
    ],
)


@tie_sizes.part("the counts", 1, measure=lambda counts: {"counts, sorted": np.sort(np.ravel(counts))})
def counts(f: Answer, rng: Random) -> Cases:
    yield call(f, values=np.array([40.0, 10, 40, 40, 20, 10]))
    yield call(f, values=rng.randint(50, 62, rng.randint(20, 30)) / 10)


mid_ranks = Exercise(
    "mid_ranks",
    hints=[
        "Without ties, a value's rank follows from how many values are smaller than it.",
        "A group of equal values fills a run of consecutive places. Which is the first of them, and which the last?",
        "For each value, count the smaller values and the equal ones. A loop will do; so will `np.searchsorted` "
        "on a sorted copy, with its two choices of `side`.",
    ],
)


@mid_ranks.part("values without ties", 1)
def distinct_values(f: Answer, rng: Random) -> Cases:
    yield call(f, values=np.array([30.0, 10, 20]))
    yield call(f, values=untied(rng, 11, 0)["a"])


# Sorted, so that ties broken by position look the same whichever way a sorting routine breaks them.
@mid_ranks.part("the ranks that ties share", 0.75, measure=lambda ranks: {"ranks, sorted": np.sort(ranks)})
def shared_ranks(f: Answer, rng: Random) -> Cases:
    yield call(f, values=np.array([10.0, 20, 20, 30]))
    yield call(f, values=rng.randint(1, 6, 12) / 2)


@mid_ranks.part("tied values in any order", 0.125)
def scattered_ties(f: Answer, rng: Random) -> Cases:
    yield call(f, values=rng.permutation(np.repeat([1.5, 2.0, 4.5, 7.0], rng.permutation([1, 2, 3, 4]))))


@mid_ranks.part(
    "an array of integers, as in the example", 0.125, measure=lambda ranks: {"ranks, sorted": np.sort(ranks)}
)
def integer_values(f: Answer, rng: Random) -> Cases:
    yield call(f, values=np.array([30, 10, 30, 20]) + rng.randint(9))


rank_sum = Exercise(
    "rank_sum",
    hints=[
        "`np.concatenate` pools two arrays. Mind that `a + b` adds arrays and does not join them.",
        "`mid_ranks` keeps the order of its input. Where in the pooled array did the values of `a` go?",
    ],
)


@rank_sum.part("samples without ties", 0.75)
def untied_sum(f: Answer, rng: Random) -> Cases:
    yield call(f, **given([40, 70], [10, 50, 90]))
    yield call(f, **untied(rng, rng.randint(12, 16), 4))


@rank_sum.part("samples with ties", 0.25)
def tied_sum(f: Answer, rng: Random) -> Cases:
    yield call(f, **given([20, 40], [10, 20, 30]))
    yield call(f, **tied(rng, 7, 9))


mann_whitney = Exercise(
    "mann_whitney",
    hints=[
        "Every value of `a` meets every value of `b`. Two nested loops would do it.",
        "Without loops: `a[:, None]` is a column, and comparing it with the row `b` gives an m × n table.",
        "Count the wins and the draws separately. True sums as 1.",
    ],
)


@mann_whitney.part("samples without ties", 1.5)
def untied_count(f: Answer, rng: Random) -> Cases:
    yield call(f, **given([40, 70], [10, 30, 50]))
    yield call(f, **given([20, 40, 60], [50, 70]))
    yield call(f, **untied(rng, rng.randint(10, 15), rng.randint(5, 10)))


@mann_whitney.part("samples with ties", 0.5)
def tied_count(f: Answer, rng: Random) -> Cases:
    yield call(f, **given([20, 40], [10, 20, 30]))
    yield call(f, **tied(rng, 7, 9))


null_distribution = Exercise(
    "null_distribution",
    hints=[
        "Follow the table: list every set of m ranks out of 1, ..., m + n, find its U, and tally.",
        "`itertools.combinations(items, m)` yields each choice of m items once.",
        "The identity between R and U turns a set of ranks into U. `np.bincount` tallies whole numbers, and "
        "probabilities add up to 1.",
    ],
)


@null_distribution.part("the probabilities", 2)
def probabilities(f: Answer, rng: Random) -> Cases:
    for m, n in (2, 3), (3, 1), (rng.randint(3, 5), rng.randint(3, 5)), (rng.randint(1, 3), rng.randint(4, 7)):
        yield call(f, m=m, n=n)


normal_p_value = Exercise(
    "normal_p_value",
    hints=[
        "Take four steps: U, the variance, z, p. Print each for the docstring's example, and compare.",
        "The tie sizes come from both samples together. z divides by the standard deviation, not the variance.",
        "Take the absolute distance from the centre first, and only then the half off it, stopping at 0.",
    ],
)


@normal_p_value.part("samples without ties", 2)
def untied_p(f: Answer, rng: Random) -> Cases:
    yield call(f, **given([1, 2, 4], [3, 5, 6, 7]))
    yield call(f, **given([3, 5, 7, 8], [1, 2, 4, 6]))
    yield call(f, **untied(rng, 9, 13))  # an odd number of pairs, so that U is never at the centre


@normal_p_value.part("the tie correction", 0.75)
def tied_p(f: Answer, rng: Random) -> Cases:
    yield call(f, **given([1, 1, 2], [2, 2, 3, 3]))
    a, b = tied(rng, 8, 11).values()
    yield call(f, a=np.minimum(a, 3), b=np.maximum(b, 3))


@normal_p_value.part("U exactly at the centre", 0.25)
def even_score(f: Answer, rng: Random) -> Cases:
    yield call(f, **given([1, rng.randint(5, 10)], [2, 3, 4]))


shuffle_groups = Exercise(
    "shuffle_groups",
    hints=[
        "There are three steps: pool the values, put the pool in a random order, and cut it in two.",
        "`rng.permutation(x)` returns a shuffled copy; `rng.shuffle(x)` shuffles in place and returns None.",
        "Both piles have to come from the same shuffle. Where do you cut, for the first to be as long as `a`?",
    ],
)

# These parts judge what the deals are made of, never which deals came, so any random stream passes. A right answer,
# for which all splits are equally likely and the calls independent, fails only by one of these accidents:
#   - in the first part, all 12 deals are the same one of the C(18, 8) = 43,758 splits: 43,758 ** -11 < 1e-51
#     (this includes the case that no value ever changes group);
#   - in the second, one of the C(5, 2) = 10 splits is missing from 200 deals: at most 10 * 0.9 ** 200 < 7.1e-9.
# The third part cannot fail by chance. So there are fewer than 1e-8 false rejections a check, against a target of 1e-4.
# The price: a shuffle that reaches every split, but unevenly, passes.
FEW_DEALS, MANY_DEALS = 12, 200


def dealt(f: Answer, rng: Random, times: int, a: Array, b: Array) -> Case:
    """The cards, and what successive calls with one generator make of them."""

    def deal(a: Array, b: Array, generator: np.random.Generator) -> dict[str, Any] | None:
        deals = [f(a.copy(), b.copy(), generator) for _ in range(times)]
        return None if deals[0] is None else {"a": a, "b": b, "deals": deals}

    return call(deal, a=a, b=b, rng=np.random.default_rng(rng.randint(2**31)))


def piles(seen: dict[str, Any]) -> list[tuple[list[float], list[float]]]:
    return [(np.ravel(first).tolist(), np.ravel(second).tolist()) for first, second in seen["deals"]]


def cards_kept(seen: dict[str, Any]) -> bool:
    return all(sorted(first + second) == sorted(seen["a"] + seen["b"]) for first, second in piles(seen))


def what_the_deals_did(seen: dict[str, Any]) -> dict[str, bool]:
    deals = piles(seen)
    return {
        "the sizes are kept": all((len(a), len(b)) == (len(seen["a"]), len(seen["b"])) for a, b in deals),
        "no value comes twice in a group": all(len(set(pile)) == len(pile) for deal in deals for pile in deal),
        "each value is dealt exactly once": cards_kept(seen),
        "values change group": any(set(first) & set(seen["b"]) for first, _ in deals),
        "calls differ": any(deal != deals[0] for deal in deals),
    }


def splits_reached(seen: dict[str, Any]) -> dict[str, bool]:
    splits = {tuple(sorted(first)) for first, _ in piles(seen)}
    return {f"{MANY_DEALS} calls give the 10 possible splits and no other": len(splits) == 10 and cards_kept(seen)}


@shuffle_groups.part("what the deals are made of", 1.25, measure=what_the_deals_did)
def distinct_cards(f: Answer, rng: Random) -> Cases:
    yield dealt(f, rng, FEW_DEALS, np.arange(1.0, 9), np.arange(11.0, 21))


@shuffle_groups.part("every split can occur", 0.5, measure=splits_reached)
def every_split(f: Answer, rng: Random) -> Cases:
    yield dealt(f, rng, MANY_DEALS, **untied(rng, 2, 3))


@shuffle_groups.part("tied values are all dealt", 0.25, measure=lambda seen: {"all values are kept": cards_kept(seen)})
def tied_cards(f: Answer, rng: Random) -> Cases:
    yield dealt(f, rng, FEW_DEALS, **given([1, 1, 1, 2, 2], [1, 2, 2, 2]))


permutation_p_value = Exercise(
    "permutation_p_value",
    hints=[
        "Turn every score, the observed one too, into its distance from the centre.",
        "Compare the whole array of distances with the observed distance, and count the Trues. Then remember "
        "the deal that really happened.",
    ],
)


@permutation_p_value.part("scores on both sides of the centre", 1.5)
def both_sides(f: Answer, rng: Random) -> Cases:
    yield call(f, observed=6.0, shuffled=np.array([9.0, 15, 2, 11, 18, 10, 12, 17, 8]), centre=10.0)
    for side in -1, 1:
        centre = float(rng.randint(20, 40))
        scores = centre + rng.randint(-15, 16, rng.randint(30, 50))
        yield call(f, observed=centre + side * (rng.randint(4, 12) + 0.5), shuffled=scores, centre=centre)


@permutation_p_value.part("scores exactly as extreme as the observed one", 0.5)
def equally_extreme(f: Answer, rng: Random) -> Cases:
    gap = float(rng.randint(3, 8))
    scores = 10 + np.array([-gap, gap, gap + 1, *rng.randint(-2, 3, rng.randint(2, 9))])
    yield call(f, observed=10 - gap, shuffled=scores, centre=10.0)


difference_plot = Exercise(
    "difference_plot",
    hints=[
        "A column minus a row is a table of all pairs. `ozone[:, None]` is a column.",
        "Give `sns.histplot` the flat array as `x`. With a table, it draws a histogram for each column.",
    ],
)
difference_plot.part("the histogram", 0)(as_given)


hodges_lehmann = Exercise(
    "hodges_lehmann",
    hints=[
        "These are the same m × n pairs as in `mann_whitney`, subtracted and not compared.",
        "A column minus a row gives the whole table. Without an `axis`, `np.median` takes all of it at once.",
    ],
)


@hodges_lehmann.part("the shift", 1)
def shift(f: Answer, rng: Random) -> Cases:
    yield call(f, **given([1, 2, 12], [0, 4, 5]))
    yield call(f, **given([1, 4], [3, 9, 20]))
    yield call(f, **untied(rng, 8, 11))


shift_interval = Exercise(
    "shift_interval",
    hints=[
        "Flatten the table of differences before you sort it, or `np.sort` sorts each row on its own.",
        "For a level of 0.95, the area to the left of z* is 0.975. `math.ceil` rounds up to an int.",
        "The formula counts from 1 and Python from 0. Try k = 1: which two indices give the smallest and the "
        "largest difference?",
    ],
)


def spread_out(rng: Random) -> dict[str, Array]:
    return {"a": rng.uniform(0, 9, rng.randint(10, 15)).round(5), "b": rng.uniform(2, 9, rng.randint(7, 10)).round(5)}


@shift_interval.part("the 95% interval", 1.25)
def usual_level(f: Answer, rng: Random) -> Cases:
    yield call(f, **given([10, 20, 30, 40, 50], [0, 1, 3, 6, 8]), level=0.95)
    yield call(f, **spread_out(rng), level=0.95)


@shift_interval.part("other levels", 0.5)
def other_levels(f: Answer, rng: Random) -> Cases:
    for level in 0.8, 0.99:
        yield call(f, **spread_out(rng), level=level)


@shift_interval.part("differences that repeat", 0.25)
def equal_differences(f: Answer, rng: Random) -> Cases:
    steps = rng.randint(2, 9) * np.arange(6.0)
    yield call(f, a=steps + 1, b=steps[:5], level=0.95)


rejection_rate = Exercise(
    "rejection_rate",
    hints=[
        "A test rejects when its p-value is small. The mean of an array of True and False is the share of Trues.",
        "M is the number of p-values, and it belongs under the square root.",
    ],
)


@rejection_rate.part("the rate and its standard error", 0.75)
def rate_and_error(f: Answer, rng: Random) -> Cases:
    yield call(f, p_values=np.array([0.01, 0.2, 0.4, 0.6, 0.9]), alpha=0.05)
    yield call(f, p_values=np.append(0.075, rng.randint(0, 40, rng.randint(20, 40)) / 100 + 0.005), alpha=0.1)


@rejection_rate.part("a p-value equal to alpha", 0.25)
def on_the_level(f: Answer, rng: Random) -> Cases:
    yield call(f, p_values=np.array([0.02, 0.05, *rng.randint(1, 10, rng.randint(3, 9)) / 10]), alpha=0.05)
