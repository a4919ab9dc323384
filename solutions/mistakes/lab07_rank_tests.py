"""Known mistakes in lab 7, each with its diagnosis."""

import itertools
import math
from typing import Any

import numpy as np
import pandas as pd
from scipy import special, stats

import solution
from labkit.authoring.known import mistake, route
from labkit.probes import Answer, Array


@mistake(
    "split_groups",
    "The controls come first, as they do when `groupby` sorts the names. Ozone has to be first, or every "
    "difference in this lab changes its sign.",
)
def controls_first(trees: pd.DataFrame) -> Any:
    return solution.split_groups(trees)[::-1]


@mistake(
    "split_groups",
    "You cut the table at a fixed row. That suits this one file, which happens to be sorted. Choose the rows by "
    "their `treatment`.",
)
def cut_at_row_54(trees: pd.DataFrame) -> Any:
    return trees["log_size"][:54], trees["log_size"][54:]


@mistake("tie_sizes", "These are the different values themselves. Return how often each of them occurs.")
def values_for_counts(values: Array) -> Array:
    return np.unique(values)


@mistake(
    "tie_sizes",
    "The values that occur only once are missing. Keep their counts of 1, so that the counts add up to the "
    "size of the sample.",
)
def singles_dropped(values: Array) -> Array:
    return (counts := solution.tie_sizes(values))[counts > 1]


@mistake(
    "tie_sizes",
    "You have one count for each entry, so a group of three is reported three times. Report each group once.",
)
def count_for_each_entry(values: Array) -> Array:
    return np.equal.outer(values, values).sum(axis=1)


@mistake(
    "tie_sizes",
    "You return two arrays, the different values and their counts. Only the counts are wanted.",
    carry=False,
)
def values_and_counts(values: Array) -> Any:
    return np.unique(values, return_counts=True)


@mistake("tie_sizes", "You count only equal neighbours. The array is not sorted, so equal values can be far apart.")
def neighbours_only(values: Array) -> Array:
    return np.array([len(list(run)) for _, run in itertools.groupby(values)])


@mistake(
    "mid_ranks",
    "`np.argsort` answers the opposite question. It says which entry belongs in each place; a rank says which "
    "place each entry gets.",
)
def argsort_as_ranks(values: Array) -> Array:
    return np.argsort(values, kind="stable") + 1


@mistake("mid_ranks", "Your ranks start at 0, like Python's indices. The formulas that follow need them to start at 1.")
def ranks_from_zero(values: Array) -> Array:
    return solution.mid_ranks(values) - 1


@mistake("mid_ranks", "You rank as in a race, with the largest value first. Here the smallest value has rank 1.")
def largest_first(values: Array) -> Array:
    return solution.mid_ranks(-values)


@mistake(
    "mid_ranks",
    "The ranks come back in sorted order, so nobody can tell which value each belongs to. Keep the input's order.",
    carry=False,
)
def order_lost(values: Array) -> Array:
    return np.sort(solution.mid_ranks(values))


@mistake(
    "mid_ranks",
    "Equal values get different ranks, so the result depends on the order of the rows. They have to share the "
    "mean of their places.",
)
def ties_broken_by_position(values: Array) -> Array:
    return stats.rankdata(values, "ordinal")


@mistake(
    "mid_ranks",
    "Tied values all get the first of their places, so the ranks add up to too little. They share the mean.",
)
def lowest_place(values: Array) -> Array:
    return stats.rankdata(values, "min")


@mistake(
    "mid_ranks",
    "Tied values all get the last of their places, so the ranks add up to too much. They share the mean.",
)
def highest_place(values: Array) -> Array:
    return stats.rankdata(values, "max")


@mistake(
    "mid_ranks",
    "You ranked the different values, so a tie takes up only one place. Two tied values take up two, and the "
    "next value comes after both.",
)
def dense_ranks(values: Array) -> Array:
    return stats.rankdata(values, "dense")


@mistake(
    "mid_ranks",
    "The halves are cut off your mid-ranks. Look for `//`, or for an array of integers that you store them in.",
)
def halves_lost(values: Array) -> Array:
    return np.floor(solution.mid_ranks(values))


@mistake(
    "rank_sum",
    "You ranked `a` on its own, which gives 1 + 2 + ... + m whatever the data. Ranks compare the samples only if "
    "both are ranked together.",
    carry=False,
)
def ranked_alone(a: Array, b: Array) -> Any:
    return solution.mid_ranks(a).sum()


@mistake("rank_sum", "That is the rank sum of the second sample. Add up the ranks that belong to `a`.")
def second_sum(a: Array, b: Array) -> Any:
    return solution.rank_sum(b, a)


@mistake(
    "rank_sum",
    "You return the smaller of the two rank sums, as some tables ask. That hides the direction: keep to `a`.",
)
def smaller_sum(a: Array, b: Array) -> Any:
    return min(solution.rank_sum(a, b), solution.rank_sum(b, a))


@mistake(
    "rank_sum",
    "You pick the ranks of `a` by value, so an equal value in `b` adds its rank too. Pick them by their positions "
    "in the pooled array.",
)
def picked_by_value(a: Array, b: Array) -> Any:
    pooled = np.append(a, b)
    return solution.mid_ranks(pooled)[np.isin(pooled, a)].sum()


@mistake("mann_whitney", "You count the wins of `b`, which gives mn - U. Count the pairs in which `a` is larger.")
def wins_of_b(a: Array, b: Array) -> Any:
    return solution.mann_whitney(b, a)


@mistake(
    "mann_whitney",
    "You return the smaller of the two samples' scores, as printed tables ask. That hides which sample is "
    "larger. Like R, we keep the score of `a`.",
)
def smaller_count(a: Array, b: Array) -> Any:
    return min(solution.mann_whitney(a, b), solution.mann_whitney(b, a))


@mistake(
    "mann_whitney",
    "You compare the samples position by position, as `zip` does. The values are not paired: each value of `a` "
    "meets every value of `b`.",
)
def paired_off(a: Array, b: Array) -> Any:
    return sum((x > y) + (x == y) / 2 for x, y in zip(a, b))


@mistake("mann_whitney", "Draws score nothing, so two identical samples would not come out even. A draw is half a win.")
def draws_lost(a: Array, b: Array) -> Any:
    return np.greater.outer(a, b).sum()


@mistake("mann_whitney", "Draws count as full wins, which favours whichever sample is first. A draw is half a win.")
def draws_won(a: Array, b: Array) -> Any:
    return np.greater_equal.outer(a, b).sum()


@route("mann_whitney", through="rank_sum")
def count_from_rank_sum(rank_sum: Answer) -> Answer:
    return lambda a, b: rank_sum(a, b) - len(a) * (len(a) + 1) / 2


@route("mann_whitney", through="mid_ranks")
def count_from_ranks(mid_ranks: Answer) -> Answer:
    return lambda a, b: mid_ranks(np.append(a, b))[: len(a)].sum() - len(a) * (len(a) + 1) / 2


@mistake("null_distribution", "These are the numbers of ways. Probabilities are shares of all the ways, and sum to 1.")
def ways_for_probabilities(m: int, n: int) -> Array:
    return solution.null_distribution(m, n) * math.comb(m + n, m)


@mistake(
    "null_distribution",
    "You tallied the rank sum R, so your array starts with zeros for sums that cannot occur. U starts at 0: "
    "use the identity between the two.",
)
def tally_of_rank_sums(m: int, n: int) -> Array:
    return np.append(np.zeros(m * (m + 1) // 2), solution.null_distribution(m, n))


@mistake(
    "null_distribution",
    "This is the binomial distribution, which treats the mn matches as separate coin tosses. They are not "
    "independent: a large value wins many of them at once.",
)
def independent_matches(m: int, n: int) -> Array:
    return stats.binom.pmf(np.arange(m * n + 1), m * n, 0.5)


@mistake(
    "null_distribution",
    "Every U is m too small, and the negative ones have wrapped round to the end of your array. The identity "
    "between R and U needs ranks that start at 1, whereas `range` starts at 0.",
)
def ranks_counted_from_zero(m: int, n: int) -> Array:
    return np.roll(solution.null_distribution(m, n), -m)


@mistake("null_distribution", "The last probability is missing. U runs from 0 to mn, both included.")
def clean_sweep_missing(m: int, n: int) -> Array:
    return solution.null_distribution(m, n)[:-1]


@route("null_distribution", through="mann_whitney")
def distribution_from_counts(mann_whitney: Answer) -> Answer:
    def distribution(m: int, n: int) -> Array:
        ranks = np.arange(m + n)
        scores = [mann_whitney(np.array(a), np.delete(ranks, a)) for a in itertools.combinations(ranks, m)]
        return np.bincount(np.array(scores, dtype=int), minlength=m * n + 1) / len(scores)

    return distribution


def gap(a: Array, b: Array) -> Any:
    return solution.mann_whitney(a, b) - len(a) * len(b) / 2


def sigma(a: Array, b: Array, t: Array = None) -> Any:
    """The standard deviation of U, for the tie sizes t or else the right ones."""
    N, t = len(a) + len(b), solution.tie_sizes(np.append(a, b)) if t is None else t
    return np.sqrt(len(a) * len(b) / 12 * (N + 1 - np.sum(t**3 - t) / (N * (N - 1))))


def two_tails(distance: float, deviation: float) -> Any:
    return 2 * special.ndtr(-max(distance, 0) / deviation)


@mistake(
    "normal_p_value",
    "This is one tail only. A score just as far to the other side of the centre would have surprised us as much.",
)
def one_tail(a: Array, b: Array) -> Any:
    return solution.normal_p_value(a, b) / 2


@mistake(
    "normal_p_value",
    "The continuity correction is missing. Your tail starts in the middle of the observed bar and leaves half of "
    "it out, so the p-value is too small.",
)
def no_continuity_correction(a: Array, b: Array) -> Any:
    return two_tails(abs(gap(a, b)), sigma(a, b))


@mistake(
    "normal_p_value",
    "You take the half off before the absolute value, so a U below the centre moves further away. The correction "
    "always moves towards the centre.",
)
def correction_before_absolute_value(a: Array, b: Array) -> Any:
    return two_tails(abs(gap(a, b) - 0.5), sigma(a, b))


@mistake("normal_p_value", "You divide by the variance. z counts standard deviations: a square root is missing.")
def variance_for_deviation(a: Array, b: Array) -> Any:
    return two_tails(abs(gap(a, b)) - 0.5, sigma(a, b) ** 2)


@mistake(
    "normal_p_value",
    "The tie correction is missing. Ties narrow the null distribution, so without it the p-value is too large.",
)
def no_tie_correction(a: Array, b: Array) -> Any:
    return two_tails(abs(gap(a, b)) - 0.5, sigma(a, b, np.ones(1)))


@mistake(
    "normal_p_value",
    "You count the ties within each sample and miss those between the two. The ranks come from the pooled "
    "sample, and so do the tie sizes.",
)
def ties_within_samples(a: Array, b: Array) -> Any:
    return two_tails(abs(gap(a, b)) - 0.5, sigma(a, b, np.append(solution.tie_sizes(a), solution.tie_sizes(b))))


@mistake(
    "normal_p_value",
    "You count the ties in `a` alone. The ranks come from both samples together, and so do the tie sizes.",
)
def ties_of_first_sample(a: Array, b: Array) -> Any:
    return two_tails(abs(gap(a, b)) - 0.5, sigma(a, b, solution.tie_sizes(a)))


@mistake(
    "normal_p_value",
    "When U is exactly at the centre, your correction carries it past, and the p-value exceeds 1. A distance "
    "cannot be negative.",
)
def above_one(a: Array, b: Array) -> Any:
    return 2 * special.ndtr((0.5 - abs(gap(a, b))) / sigma(a, b))


@route("normal_p_value", through="rank_sum")
def p_from_rank_sum(rank_sum: Answer) -> Answer:
    return lambda a, b: two_tails(abs(rank_sum(a, b) - len(a) * (len(a) + len(b) + 1) / 2) - 0.5, sigma(a, b))


@mistake(
    "shuffle_groups",
    "You draw with replacement, as `rng.choice` does by default: some values come twice and others not at all. "
    "That is a bootstrap. A permutation test keeps the data as they are, ties included, and changes only the labels.",
)
def with_replacement(a: Array, b: Array, rng: np.random.Generator) -> Any:
    return np.split(rng.choice(np.append(a, b), len(a) + len(b)), [len(a)])


@mistake(
    "shuffle_groups",
    "You shuffle within each group, so no value ever changes sides. U ignores the order within a group: every "
    "deal would score the same as the real data, and p would always be 1. Mix the two groups.",
)
def within_groups(a: Array, b: Array, rng: np.random.Generator) -> Any:
    return rng.permutation(a), rng.permutation(b)


@mistake(
    "shuffle_groups",
    "You draw with replacement, and within each group. That is a bootstrap, which keeps the difference between "
    "the groups. To imitate the null hypothesis, mix the groups and deal each value once.",
)
def bootstrap_of_each_group(a: Array, b: Array, rng: np.random.Generator) -> Any:
    return rng.choice(a, len(a)), rng.choice(b, len(b))


@mistake(
    "shuffle_groups",
    "The two groups come from separate draws, so a value can land in both or in neither. The second group has to "
    "be what the first leaves over.",
)
def two_separate_draws(a: Array, b: Array, rng: np.random.Generator) -> Any:
    return [rng.choice(np.append(a, b), len(group), replace=False) for group in (a, b)]


@mistake(
    "shuffle_groups",
    "The groups change size. The null distribution of U depends on m and n, so every deal has to keep both.",
)
def cut_in_half(a: Array, b: Array, rng: np.random.Generator) -> Any:
    return np.array_split(rng.permutation(np.append(a, b)), 2)


@mistake(
    "shuffle_groups",
    "The groups come back as they went in. `rng.permutation` leaves its argument alone and returns a shuffled "
    "copy: did you keep that copy?",
)
def shuffle_discarded(a: Array, b: Array, rng: np.random.Generator) -> Any:
    return a, b


@mistake(
    "shuffle_groups",
    "Every call gives the same deal, as happens when a seed is set inside the function. Thousands of shuffles "
    "would then be worth one. Draw from the `rng` that is passed in.",
)
def seeded_inside(a: Array, b: Array, rng: np.random.Generator) -> Any:
    return solution.shuffle_groups(a, b, np.random.RandomState(0))


@mistake(
    "shuffle_groups",
    "Some splits never occur, as happens if you only swap one pair or cut the pack. Under the null hypothesis "
    "all of them are equally likely, so the whole pool needs shuffling.",
)
def pack_only_cut(a: Array, b: Array, rng: np.random.Generator) -> Any:
    return np.split(np.roll(np.append(a, b), rng.integers(len(a) + len(b))), [len(a)])


@mistake(
    "shuffle_groups",
    "Tied values get lost. If you find the second group by removing the first group's values, their twins go "
    "too. Keep track of positions and not of values.",
)
def rest_by_value(a: Array, b: Array, rng: np.random.Generator) -> Any:
    first = rng.choice(np.append(a, b), len(a), replace=False)
    return first, np.setdiff1d(np.append(a, b), first)


@mistake(
    "permutation_p_value",
    "The real data are left out of the count. They are one of the possible deals too; without them, a few lucky "
    "shuffles could give the impossible p-value 0.",
)
def real_deal_left_out(observed: float, shuffled: Array, centre: float) -> Any:
    return np.mean(abs(shuffled - centre) >= abs(observed - centre))


@mistake(
    "permutation_p_value",
    "You count the real data among the extreme deals, but not among all the deals, so p could exceed 1.",
)
def one_added_on_top_only(observed: float, shuffled: Array, centre: float) -> Any:
    return solution.permutation_p_value(observed, shuffled, centre) * (1 + 1 / len(shuffled))


@mistake(
    "permutation_p_value",
    "You count the scores above the observed one. Extreme means far from the centre, on either side, and the "
    "centre of U is not 0.",
)
def upper_tail(observed: float, shuffled: Array, centre: float) -> Any:
    return (1 + np.sum(shuffled >= observed)) / (1 + len(shuffled))


@mistake(
    "permutation_p_value",
    "You count the scores below the observed one. A two-sided test also counts those as far above the centre.",
)
def lower_tail(observed: float, shuffled: Array, centre: float) -> Any:
    return (1 + np.sum(shuffled <= observed)) / (1 + len(shuffled))


@mistake(
    "permutation_p_value",
    "Scores exactly as extreme as the observed one are left out. U takes few values, so they are common, and "
    "dropping them makes the p-value too small.",
)
def strictly_further(observed: float, shuffled: Array, centre: float) -> Any:
    return (1 + np.sum(abs(shuffled - centre) > abs(observed - centre))) / (1 + len(shuffled))


@mistake(
    "hodges_lehmann",
    "That is the difference of the medians, which in general is not the median of the differences. Subtract "
    "first, for every pair.",
)
def difference_of_medians(a: Array, b: Array) -> Any:
    return np.median(a) - np.median(b)


@mistake(
    "hodges_lehmann",
    "The mean of the differences is just the difference of the means, which one outlier can drag anywhere.",
)
def mean_difference(a: Array, b: Array) -> Any:
    return a.mean() - b.mean()


@mistake("hodges_lehmann", "The sign is reversed. The shift is negative when the values of `a` are the smaller ones.")
def b_minus_a(a: Array, b: Array) -> Any:
    return solution.hodges_lehmann(b, a)


@mistake("hodges_lehmann", "You drop the signs of the differences. The sign says which sample is the larger.")
def sizes_of_differences(a: Array, b: Array) -> Any:
    return np.median(np.abs(np.subtract.outer(a, b)))


@mistake("hodges_lehmann", "For an even number of differences you take the upper of the middle two. Take their mean.")
def upper_middle(a: Array, b: Array) -> Any:
    return ordered_differences(a, b)[len(a) * len(b) // 2]


def ordered_differences(a: Array, b: Array) -> Array:
    return np.sort(np.subtract.outer(a, b), axis=None)


def ends(a: Array, b: Array, level: float, low: int, high: int) -> Array:
    """The interval, with each end moved up by some places among the sorted differences."""
    pairs = len(a) * len(b)
    k = math.ceil(pairs / 2 - 0.5 - special.ndtri((1 + level) / 2) * sigma(a, b, np.ones(1)))
    return ordered_differences(a, b)[[k - 1 + low, pairs - k + high]]


@mistake(
    "shift_interval",
    "You took percentiles of the differences. They show how much single pairs vary, and do not close in as the "
    "samples grow. An interval for the shift does.",
)
def percentiles_of_differences(a: Array, b: Array, level: float) -> Array:
    return np.quantile(ordered_differences(a, b), [(1 - level) / 2, (1 + level) / 2])


@mistake("shift_interval", "Both ends are one place too high. The formula counts from 1, and Python's indices from 0.")
def both_counted_from_one(a: Array, b: Array, level: float) -> Array:
    return ends(a, b, level, 1, 1)


def unsorted_ends(table: Array, a: Array, b: Array, level: float) -> Array:
    k = math.ceil(table.size / 2 - 0.5 - special.ndtri((1 + level) / 2) * sigma(a, b, np.ones(1)))
    return table.ravel()[[k - 1, -k]]


@mistake("shift_interval", "`np.sort` sorts each row of a table on its own. Flatten the differences first, then sort.")
def rows_sorted(a: Array, b: Array, level: float) -> Array:
    return unsorted_ends(np.sort(np.subtract.outer(a, b)), a, b, level)


@mistake("shift_interval", "Your differences are not sorted. `np.sort` returns a sorted copy, which you have to keep.")
def never_sorted(a: Array, b: Array, level: float) -> Array:
    return unsorted_ends(np.subtract.outer(a, b), a, b, level)


@mistake("shift_interval", "Your k lacks the continuity correction, the half that is subtracted from mn / 2.")
def k_without_the_half(a: Array, b: Array, level: float) -> Array:
    k = math.ceil(len(a) * len(b) / 2 - special.ndtri((1 + level) / 2) * sigma(a, b, np.ones(1)))
    return ordered_differences(a, b)[[k - 1, -k]]


@mistake("shift_interval", "You drop repeated differences, as `np.unique` and `set` do. Each pair counts, so keep all.")
def repeated_differences_dropped(a: Array, b: Array, level: float) -> Array:
    k = math.ceil(len(a) * len(b) / 2 - 0.5 - special.ndtri((1 + level) / 2) * sigma(a, b, np.ones(1)))
    return np.unique(np.subtract.outer(a, b))[[k - 1, -k]]


@mistake("shift_interval", "The upper end is right, but the lower is one place too high. Index 0 is the 1st smallest.")
def low_counted_from_one(a: Array, b: Array, level: float) -> Array:
    return ends(a, b, level, 1, 0)


@mistake(
    "shift_interval",
    "Each end is one place too far out, so your k is 1 too small. `int` rounds down, and the formula rounds up.",
)
def k_rounded_down(a: Array, b: Array, level: float) -> Array:
    return ends(a, b, level, -1, 1)


@mistake(
    "shift_interval",
    "Your z* leaves all of 1 - level in one tail, so the interval is too narrow. It can miss on either side, "
    "and each side gets half.",
)
def one_sided_quantile(a: Array, b: Array, level: float) -> Any:
    return solution.shift_interval(a, b, 2 * level - 1)


@mistake(
    "shift_interval",
    "Your low end lies above your high end, because your z* is negative. `stats.norm.ppf` takes the area to the "
    "left of a point, and z* is the point in the right-hand tail.",
)
def negative_quantile(a: Array, b: Array, level: float) -> Any:
    return solution.shift_interval(a, b, -level)


@mistake("shift_interval", "You return the 95% interval whatever the level. Work out z* from `level`.")
def level_ignored(a: Array, b: Array, level: float) -> Any:
    return solution.shift_interval(a, b, 0.95)


@mistake("rejection_rate", "That is the share of tests that do not reject. A test rejects when its p-value is small.")
def share_not_rejected(p_values: Array, alpha: float) -> Any:
    rate, error = solution.rejection_rate(p_values, alpha)
    return 1 - rate, error


@mistake(
    "rejection_rate",
    "The rate is right, but its error is that of a single experiment. It has to shrink as experiments are added.",
)
def error_of_one_run(p_values: Array, alpha: float) -> Any:
    rate, error = solution.rejection_rate(p_values, alpha)
    return rate, error * np.sqrt(len(p_values))


@mistake("rejection_rate", "The rate is right, but you divide by M after taking the root. M belongs under the root.")
def count_outside_the_root(p_values: Array, alpha: float) -> Any:
    rate, error = solution.rejection_rate(p_values, alpha)
    return rate, error / np.sqrt(len(p_values))


@mistake("rejection_rate", "The level is fixed at 0.05. Use the `alpha` that is passed in.")
def alpha_ignored(p_values: Array, alpha: float) -> Any:
    return solution.rejection_rate(p_values, 0.05)


@mistake(
    "rejection_rate",
    "A p-value equal to alpha rejects too. It matters for permutation tests, whose p-values often are round numbers.",
)
def strictly_below(p_values: Array, alpha: float) -> Any:
    return solution.rejection_rate(p_values, alpha - 1e-9)


@mistake(
    "mid_ranks",
    "For an array of integers your ranks lose their halves. `np.zeros_like` and `np.empty_like` copy the input's "
    "type. Store the ranks in `np.zeros(len(values))`.",
    carry=False,
)
def stored_as_integers(values: Array) -> Array:
    return solution.mid_ranks(values).astype(values.dtype)


@mistake(
    "split_groups",
    'Each sample is a table with one column, and the next cells need 1-D arrays. Select `"log_size"` with one '
    "pair of brackets, and not as a list.",
    carry=False,
)
def columns_for_samples(trees: pd.DataFrame) -> Any:
    return [group[:, None] for group in solution.split_groups(trees)]


@mistake(
    "mann_whitney",
    "You subtract n(n + 1)/2 from the rank sum of `a`. The constant uses the size of `a` itself: m(m + 1)/2.",
    carry=False,
)
def constant_of_the_other_sample(a: Array, b: Array) -> Any:
    return solution.rank_sum(a, b) - len(b) * (len(b) + 1) / 2
