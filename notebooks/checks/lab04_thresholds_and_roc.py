"""Probes, points and hints for lab 4."""

from typing import Any

import numpy as np
import pandas as pd

from labkit.probes import Answer, Array, Case, Cases, Exercise, Random, call


def made_up_biopsies(rng: Random, grades: Any, malignant: Any) -> pd.DataFrame:
    """Shuffled rows, with gaps in their labels as dropping incomplete rows leaves them."""
    table = pd.DataFrame(
        {
            "clump_thickness": grades,
            "mitoses": rng.permutation(len(grades)) % 4 + 1,
            "diagnosis": np.where(malignant, "malignant", "benign"),
        }
    )
    return table.iloc[rng.permutation(len(table))].set_axis(2 * np.arange(len(table)))


def scored(rng: Random, pattern: str) -> dict[str, Array]:
    """Shuffled labels with random scores. The pattern lists the labels by falling score; a word is a tie."""
    words = pattern.split()
    levels = np.sort(rng.permutation(np.arange(5, 96, 5 if len(words) < 10 else 1))[: len(words)])[::-1] / 100
    y = np.array([int(label) for label in "".join(words)])
    order = rng.permutation(len(y))
    return {"y": y[order], "scores": levels.repeat([len(word) for word in words])[order]}


def mixed(rng: Random, malignant: int, benign: int) -> str:
    """A random pattern without ties."""
    return " ".join(rng.permutation(["1"] * malignant + ["0"] * benign))


def nearly_tied(rng: Random) -> dict[str, Array]:
    """Distinct scores that rounding would make equal, like those with which the lab breaks ties."""
    case = scored(rng, "110 100")
    return case | {"scores": case["scores"] + 1e-9 * case["y"]}


def large_tie(rng: Random) -> dict[str, Array]:
    """Going through the tie row by row, from its malignant end, finds a point that no threshold reaches."""
    high, tied, low = np.sort(rng.choice(np.arange(1, 10), 3, replace=False))[::-1] / 10
    return {"y": np.array([1, 1, 0, 0, 0]), "scores": np.array([high, tied, tied, tied, low])}


def in_both_orders(f: Answer) -> Answer:
    """The lower of the thresholds that an answer finds for the rows as given and reversed."""
    return lambda y, scores, *prices: min(f(y.copy(), scores.copy(), *prices), f(y[::-1], scores[::-1], *prices))


def with_outcomes(rng: Random, sizes: Any) -> dict[str, Any]:
    """Biopsies with so many of each outcome, and a threshold that no score equals."""
    tenths = rng.choice([3, 4, 6, 7])
    y, side = rng.permutation(np.repeat([[1, 1], [1, -1], [0, 1], [0, -1]], sizes, axis=0)).T
    return {"y": y, "scores": (10 * tenths + side * rng.randint(1, 29, len(y))) / 100, "threshold": tenths / 10}


def four_sizes(rng: Random) -> Array:
    return rng.permutation(np.array([1, 3, 8, 17]) + rng.randint(0, 6))


baseline_accuracy = Exercise(
    "baseline_accuracy",
    hints=[
        "The baseline is right exactly on the rows that have the most common diagnosis.",
        "`Series.value_counts` counts each diagnosis. Which count do you need, and what do you divide it by?",
    ],
)


@baseline_accuracy.part("the baseline's accuracy", 1)
def majority_share(f: Answer, rng: Random) -> Cases:
    for sizes in (3, 2), (rng.randint(3, 10), rng.randint(11, 30)):
        malignant = np.repeat([False, True], sizes)
        yield call(f, biopsies=made_up_biopsies(rng, rng.randint(1, 11, len(malignant)), malignant))


grade_gaps = Exercise(
    "grade_gaps",
    hints=[
        "Start with a table of means: a row for each diagnosis, and a column for each feature.",
        "`.loc` gives each of its two rows as a Series. Subtracting two Series matches them by label.",
    ],
)


@grade_gaps.part("the difference for each feature", 0, atol=0.051)
def mean_differences(answer: Answer, rng: Random) -> Cases:
    yield Case({}, answer)


thickness_plot = Exercise(
    "thickness_plot",
    hints=[
        "Copy the example above. Change the column, and the label that goes with it.",
        "Start with `fig, thickness_plot = plt.subplots()`, and give seaborn `ax=thickness_plot`.",
    ],
)


@thickness_plot.part("the counts at each grade", 0)
def bars(answer: Answer, rng: Random) -> Cases:
    yield Case({}, answer)


malignant_share = Exercise(
    "malignant_share",
    hints=[
        "The mean of a column of True and False is the share of True. Make such a column from the diagnosis.",
        "You need that mean within each grade. Look up `groupby`, or loop over `np.unique` of the grades.",
    ],
)


@malignant_share.part("the share at each grade", 1)
def share_by_grade(f: Answer, rng: Random) -> Cases:
    tiny = made_up_biopsies(rng, [2, 2, 2, 2, 7, 7], [1, 0, 0, 0, 1, 0])
    yield call(f, biopsies=tiny, feature="clump_thickness")
    grades = rng.permutation(40) % 5 + 1
    yield call(f, biopsies=made_up_biopsies(rng, grades, rng.rand(40) < 0.5), feature="mitoses")
    yield call(f, biopsies=made_up_biopsies(rng, [1, 1, 4, 4, 9], [0, 0, 0, 1, 1]), feature="clump_thickness")


outcome_counts = Exercise(
    "outcome_counts",
    hints=[
        "Make two masks: which biopsies are flagged, and which are malignant.",
        "`&` combines two masks, `~` gives a mask's opposite, and a sum counts. Use `~` on masks only: on the "
        "numbers 0 and 1 it gives -1 and -2.",
    ],
)


@outcome_counts.part("the four counts", 1.5)
def four_counts(f: Answer, rng: Random) -> Cases:
    for sizes in rng.permutation([0, 1, 2, 3]), four_sizes(rng):
        yield call(f, **with_outcomes(rng, sizes))


@outcome_counts.part("scores equal to the threshold", 0.5)
def on_the_threshold(f: Answer, rng: Random) -> Cases:
    case = scored(rng, f"1 {'1' * rng.randint(1, 4)}0 0")
    yield call(f, **case, threshold=np.unique(case["scores"])[1])


@outcome_counts.part("it should also give four counts when all biopsies have the same outcome", 0)
def one_outcome(f: Answer, rng: Random) -> Cases:
    for sizes in [3, 0, 0, 0], [0, 0, 0, 1]:
        yield call(f, **with_outcomes(rng, sizes))


precision_recall = Exercise(
    "precision_recall",
    hints=[
        "Your `outcome_counts` gives all that you need. Unpack its four counts in the right order.",
        "Precision is a share of the flagged biopsies, and recall a share of the malignant ones. Test whether "
        "anything is flagged before you divide.",
    ],
)


@precision_recall.part("precision and recall", 1.25)
def two_shares(f: Answer, rng: Random) -> Cases:
    for sizes in [1, 3, 1, 2], four_sizes(rng):
        yield call(f, **with_outcomes(rng, sizes))


@precision_recall.part("nothing is flagged", 0.5)
def nothing_flagged(f: Answer, rng: Random) -> Cases:
    yield call(f, **with_outcomes(rng, [0, 2, 0, 2]))


@precision_recall.part("scores equal to the threshold", 0.25)
def shares_on_the_threshold(f: Answer, rng: Random) -> Cases:
    yield call(f, y=np.array([1, 1, 1, 0]), scores=np.array([0.9, 0.5, 0.2, 0.1]), threshold=0.5)
    yield from on_the_threshold(f, rng)


roc_curve = Exercise(
    "roc_curve",
    hints=[
        "Make the thresholds first. `np.unique` gives the distinct values in increasing order, and the slice "
        "`[::-1]` reverses an array.",
        "With `np.inf` at the front, loop over the thresholds and get the four counts at each. Ties then take "
        "care of themselves.",
        "Each rate stays within one class: the true positives are a share of the malignant biopsies, and the "
        "false positives a share of the benign ones.",
    ],
)


@roc_curve.part("(fpr, tpr, thresholds) for scores that all differ", 3)
def curve_without_ties(f: Answer, rng: Random) -> Cases:
    for pattern in "1 0 1", f"1 1 0 {mixed(rng, 3, 6)}":
        yield call(f, **scored(rng, pattern))


def unless_repeated(curve: Any) -> Any:
    """Stepping through ties row by row gives curves that depend on the sort, but all repeat a threshold."""
    fpr, tpr, thresholds = curve
    if len(set(thresholds)) < len(thresholds):
        return "a curve that repeats a threshold"
    return {"fpr": fpr, "tpr": tpr, "thresholds": thresholds}


@roc_curve.part("tied scores", 1, measure=unless_repeated)
def curve_with_ties(f: Answer, rng: Random) -> Cases:
    for pattern in "1 110 0", f"11 1110 {mixed(rng, 1, 2)} 1000 00":
        yield call(f, **scored(rng, pattern))


@roc_curve.part("scores that differ very little should not count as tied", 0)
def curve_with_near_ties(f: Answer, rng: Random) -> Cases:
    yield call(f, **nearly_tied(rng))


@roc_curve.part("later cells need three flat NumPy arrays, not lists or columns", 0)
def curve_as_arrays(f: Answer, rng: Random) -> Cases:
    def flat_arrays(y: Array, scores: Array) -> dict[str, bool]:
        return {"flat NumPy arrays": all(isinstance(part, np.ndarray) and part.ndim == 1 for part in f(y, scores))}

    yield call(flat_arrays, **scored(rng, "1 0 1"))


roc_plot = Exercise(
    "roc_plot",
    hints=[
        "Your `roc_curve` gives the x and y values. The slider's cell draws the weak model's curve.",
        "Many points share a false positive rate. Which argument stops seaborn from averaging them?",
    ],
)


@roc_plot.part("the full model's curve", 0)
def drawn_curve(answer: Answer, rng: Random) -> Cases:
    yield Case({}, answer)


trapezoid_area = Exercise(
    "trapezoid_area",
    hints=[
        "There is one trapezoid for each pair of neighbouring points, so one fewer than there are points.",
        "`np.diff` gives the differences between neighbours. The slices `[:-1]` and `[1:]` line up each "
        "trapezoid's left end with its right end.",
    ],
)


@trapezoid_area.part("the area", 2)
def area(f: Answer, rng: Random) -> Cases:
    yield call(f, fpr=np.array([0, rng.randint(1, 4) / 10, 1]), tpr=np.array([0, rng.randint(6, 10) / 10, 1]))
    fpr, tpr = np.sort(rng.uniform(0.05, 0.95, (2, 5))).round(2)
    yield call(f, fpr=np.r_[0, 0, fpr[:4], fpr[3], 1], tpr=np.r_[0, tpr, 1, 1])


ranking_probability = Exercise(
    "ranking_probability",
    hints=[
        "First separate the malignant biopsies' scores from the benign ones'. Every score of one group meets "
        "every score of the other.",
        "Loop over one group, and compare each of its scores with the whole of the other group at once. Count "
        "wins and ties separately.",
        "How many pairs are there in all? That, and not the number of biopsies, is the denominator.",
    ],
)


@ranking_probability.part("scores that all differ", 2)
def pairs_without_ties(f: Answer, rng: Random) -> Cases:
    for pattern in "1 0 1 0 0", f"1 1 1 {mixed(rng, rng.randint(3, 7), rng.randint(9, 14))} 0 0":
        yield call(f, **scored(rng, pattern))


@ranking_probability.part("tied scores", 1)
def pairs_with_ties(f: Answer, rng: Random) -> Cases:
    for pattern in "1 110 0", f"11 1110 {mixed(rng, 3, rng.randint(3, 7))} 1000 00":
        yield call(f, **scored(rng, pattern))


@ranking_probability.part("scores that differ very little should not count as tied", 0)
def pairs_with_near_ties(f: Answer, rng: Random) -> Cases:
    yield call(f, **nearly_tied(rng))


pr_curve = Exercise(
    "pr_curve",
    hints=[
        "The thresholds are those of your ROC curve, without the first.",
        "Call `precision_recall` at each, and collect the precisions in one list and the recalls in another.",
    ],
)


@pr_curve.part("(precision, recall) for scores that all differ", 1.5)
def precisions_without_ties(f: Answer, rng: Random) -> Cases:
    for pattern in "1 0 1", f"1 {mixed(rng, 4, 6)} 0":
        yield call(f, **scored(rng, pattern))


def unless_one_for_each_row(result: dict[str, Any]) -> Any:
    precision, recall = result["curve"]
    if len(precision) == result["rows"]:
        return "a curve with a point for every row"
    return {"precision": precision, "recall": recall}


@pr_curve.part("tied scores", 0.5, measure=unless_one_for_each_row)
def precisions_with_ties(f: Answer, rng: Random) -> Cases:
    for pattern in "1 110 0", f"11 1110 {mixed(rng, 2, 3)} 1000 00":
        yield call(lambda y, scores: {"rows": len(y), "curve": f(y, scores)}, **scored(rng, pattern))


youden_threshold = Exercise(
    "youden_threshold",
    hints=[
        "Your `roc_curve` gives three arrays that line up. Two of them give J at every threshold. If yours are "
        "lists, make them arrays before you subtract.",
        "`np.argmax` gives the position of the largest value, and the first such position if there are several. "
        "You need the threshold at that position.",
    ],
)


@youden_threshold.part("the threshold with the largest J", 1.25)
def largest_index(f: Answer, rng: Random) -> Cases:
    # The class sizes share no factor, so that no two useful thresholds have the same J.
    for pattern in "1 0 1 0 0", "1 1 0 0 1 0 0 0 0 0", "1 1 1 0 1 0 0 0 1 0 0", "1 1 1 0 1 0 1 0 0 0 0 1 0":
        yield call(f, **scored(rng, pattern))


@youden_threshold.part("equally good thresholds", 0.25)
def equal_indices(f: Answer, rng: Random) -> Cases:
    # Halves and quarters are exact in floating point, so these ties survive any order of arithmetic.
    for pattern in "1 0 1 0", "1 1 0 1 0 1 0 0":
        yield call(f, **scored(rng, pattern))


@youden_threshold.part("no score is better than guessing", 0.25)
def no_positive_index(f: Answer, rng: Random) -> Cases:
    yield call(f, **scored(rng, "0 0 1 1"))


@youden_threshold.part("tied scores", 0.25)
def index_with_ties(f: Answer, rng: Random) -> Cases:
    yield call(in_both_orders(f), **large_tie(rng))


mean_cost = Exercise(
    "mean_cost",
    hints=[
        "Only two of the four outcomes cost anything. Which of them is a miss, and which a false alarm?",
        "Multiply each of those counts by its own price, and share the total among all the biopsies.",
    ],
)


@mean_cost.part("the mean cost", 0.75)
def priced_errors(f: Answer, rng: Random) -> Cases:
    yield call(f, **with_outcomes(rng, [1, 1, 2, 1]), cost_miss=10, cost_alarm=1)
    yield call(f, **with_outcomes(rng, four_sizes(rng)), cost_miss=rng.randint(5, 20), cost_alarm=rng.randint(2, 5))
    yield call(f, **with_outcomes(rng, [2, 3, 1, 1]), cost_miss=0.2, cost_alarm=1.5)


@mean_cost.part("scores equal to the threshold", 0.25)
def cost_on_the_threshold(f: Answer, rng: Random) -> Cases:
    case = scored(rng, "1 10 1 0")
    yield call(f, **case, threshold=np.unique(case["scores"])[2], cost_miss=10, cost_alarm=1)


cheapest_threshold = Exercise(
    "cheapest_threshold",
    hints=[
        "The candidates are the thresholds of your ROC curve. Compute `mean_cost` at each.",
        "Return the candidate, not its cost. `np.argmin` takes the first of equal minima, so the order of the "
        "candidates decides a tie.",
    ],
)


@cheapest_threshold.part("the threshold with the lowest cost", 1.75)
def lowest_cost(f: Answer, rng: Random) -> Cases:
    yield call(f, **scored(rng, "1 0 0 1 0"), cost_miss=10, cost_alarm=1)
    for cost_miss, cost_alarm in (2, 7), (5, 2), (9, 1), (0.7, 0.3):
        yield call(f, **scored(rng, "1 1 0 1 1 0 0 1 0 0 0 0 1 0"), cost_miss=cost_miss, cost_alarm=cost_alarm)
    # With few malignant biopsies, pricing the two rates gives another threshold than pricing the two counts.
    yield call(f, **scored(rng, "1 0 0 1 0 0 0 0 0 0"), cost_miss=3, cost_alarm=2)


@cheapest_threshold.part("equally cheap thresholds", 0.5)
def equal_costs(f: Answer, rng: Random) -> Cases:
    yield call(f, **scored(rng, "1 0 1 0"), cost_miss=1, cost_alarm=1)


@cheapest_threshold.part("flagging nobody is cheapest", 0.5)
def nobody_flagged(f: Answer, rng: Random) -> Cases:
    yield call(f, **scored(rng, "0 1 0 0"), cost_miss=1, cost_alarm=rng.randint(3, 9))


@cheapest_threshold.part("tied scores", 0.25)
def costs_with_ties(f: Answer, rng: Random) -> Cases:
    yield call(in_both_orders(f), **large_tie(rng), cost_miss=1, cost_alarm=1)
