"""Right answers to lab 7 that are written differently from the solution."""

import functools
import math
import random
import statistics
from collections import Counter

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns

import solution
from labkit.authoring.known import accepted


@accepted("split_groups")
def sorted_series(trees):
    groups = trees.sort_values("log_size").groupby("treatment")["log_size"]
    return [groups.get_group(name) for name in ("ozone", "control")]


@accepted("tie_sizes")
def value_counts(values):
    return pd.Series(values).value_counts()


@accepted("tie_sizes")
def counter(values):
    return Counter(values).values()


@accepted("mid_ranks")
def by_counting(values):
    return [sum(other < value for other in values) + (list(values).count(value) + 1) / 2 for value in values]


@accepted("mid_ranks")
def with_pandas(values):
    return pd.Series(values).rank()


@accepted("rank_sum")
def total_less_the_other(a, b):
    ranks = pd.Series([*b, *a]).rank()
    return len(ranks) * (len(ranks) + 1) / 2 - ranks.head(len(b)).sum()


@accepted("mann_whitney")
def by_signs(a, b):
    return float(np.sign(a[:, None] - b).sum() + a.size * b.size) / 2


@accepted("mann_whitney")
def from_the_rank_sum(a, b):
    return solution.rank_sum(a, b) - sum(range(len(a) + 1))


@accepted("null_distribution")
def by_recursion(m, n):
    @functools.cache
    def ways(u, m, n):
        return int(u == 0) if u < 0 or not m * n else ways(u - n, m - 1, n) + ways(u, m, n - 1)

    return [ways(u, m, n) / math.comb(m + n, m) for u in range(m * n + 1)]


@accepted("normal_p_value")
def from_the_variance_of_the_ranks(a, b):
    ranks = pd.Series([*a, *b]).rank()
    variance = len(a) * len(b) / len(ranks) * ranks.var()
    distance = abs(ranks[: len(a)].sum() - len(a) * ranks.mean()) - 0.5
    return min(1, math.erfc(distance / math.sqrt(2 * variance)))


@accepted("shuffle_groups")
def shuffled_in_place(a, b, rng):
    pool = [*a, *b]
    rng.shuffle(pool)
    return pool[len(b) :], pool[: len(b)]


@accepted("shuffle_groups")
def choice_of_positions(a, b, rng):
    pool = np.append(a, b)
    chosen = rng.choice(len(pool), len(a), replace=False)
    return pool[chosen], np.delete(pool, chosen)


@accepted("shuffle_groups")
def argsort_of_uniforms(a, b, rng):
    return np.split(np.append(a, b)[np.argsort(rng.random(len(a) + len(b)))], [len(a)])


@accepted("shuffle_groups")
def labels_shuffled_and_groups_sorted(a, b, rng):
    pool, first = np.sort(np.append(a, b)), rng.permuted(np.arange(len(a) + len(b)) < len(a))
    return pool[first, None], pool[~first, None]


@accepted("shuffle_groups")
def global_generator(a, b, rng):
    return np.split(np.random.permutation(np.append(a, b)), [len(a)])


@accepted("shuffle_groups")
def standard_library(a, b, rng):
    pool = random.sample([*a, *b], len(a) + len(b))
    return tuple(pool[: len(a)]), tuple(pool[len(a) :])


@accepted("shuffle_groups")
def unseeded_generator(a, b, rng):
    return solution.shuffle_groups(a, b, np.random.default_rng())


@accepted("permutation_p_value")
def observed_among_the_deals(observed, shuffled, centre):
    return statistics.fmean((u - centre) ** 2 >= (observed - centre) ** 2 for u in [observed, *shuffled])


@accepted("hodges_lehmann")
def median_of_a_list(a, b):
    return statistics.median(x - y for x in a for y in b)


@accepted("shift_interval")
def by_trimming_until_accepted(a, b, level):
    kept, pairs = sorted(x - y for x in a for y in b), len(a) * len(b)
    null = statistics.NormalDist(pairs / 2, math.sqrt(pairs * (len(a) + len(b) + 1) / 12))
    passed = 1
    while 2 * null.cdf(passed + 0.5) < 1 - level:
        kept, passed = kept[1:-1], passed + 1
    return np.array([kept[0], kept[-1]])


@accepted("rejection_rate")
def deviation_of_the_verdicts(p_values, alpha):
    rejected = [float(p <= alpha) for p in p_values]
    return [statistics.fmean(rejected), statistics.pstdev(rejected) / math.sqrt(len(rejected))]


@accepted("size_summary")
def from_describe():
    described = solution.trees.groupby("treatment", sort=False)["log_size"].describe()
    return described.rename(columns={"50%": "median"})[["std", "count", "median"]]


@accepted("size_plot")
def a_call_for_each_group():
    _, ax = plt.subplots()
    for name, group in solution.trees.groupby("treatment"):
        sns.ecdfplot(x=group["log_size"], label=name, ax=ax)
    ax.legend()
    return ax


@accepted("size_plot")
def as_a_grid():
    return sns.displot(solution.trees, x="log_size", hue="treatment", kind="ecdf")


@accepted("difference_plot")
def with_matplotlib():
    _, ax = plt.subplots()
    ax.hist([a - b for b in solution.control for a in solution.ozone], bins=20)
    ax.set(xlabel="difference", ylabel="count")
    return ax
