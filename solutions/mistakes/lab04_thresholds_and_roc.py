"""Known mistakes in lab 4, each with its diagnosis."""

from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from sklearn import metrics

import solution
from labkit.authoring.known import accepted, mistake, route
from labkit.probes import Answer, Array


@mistake(
    "baseline_accuracy",
    "You always take the benign share. That is the majority in our table, but the baseline answers whichever "
    "diagnosis is more common in the table that it is given.",
)
def always_benign(biopsies: pd.DataFrame) -> Any:
    return (biopsies["diagnosis"] == "benign").mean()


@mistake(
    "baseline_accuracy",
    "That is the share of malignant rows, the prevalence. The baseline is right on the more common class, so "
    "it never scores below a half.",
)
def prevalence(biopsies: pd.DataFrame) -> Any:
    return (biopsies["diagnosis"] == "malignant").mean()


@mistake("baseline_accuracy", "That is the number of right answers. Accuracy is their share of all the rows.")
def majority_count(biopsies: pd.DataFrame) -> Any:
    return biopsies["diagnosis"].value_counts().max()


@mistake("grade_gaps", "These are differences of medians, as in the example. The task asks for means.")
def median_gaps() -> Any:
    return solution.biopsies.groupby("diagnosis").median().diff().loc["malignant"]


def thickness_histogram(multiple: str) -> Any:
    ax = Figure().subplots()
    return sns.histplot(
        solution.biopsies, x="clump_thickness", hue="diagnosis", discrete=True, multiple=multiple, ax=ax
    )


@mistake("thickness_plot", "Each bar counts both diagnoses together. Use `hue` to give each diagnosis its own bars.")
def diagnoses_together() -> Any:
    return sns.countplot(solution.biopsies, x="clump_thickness", ax=Figure().subplots())


@mistake("thickness_plot", "These are the counts of `marginal_adhesion`, as in the example. Change the column.")
def adhesion_again() -> Any:
    return sns.countplot(solution.biopsies, x="marginal_adhesion", hue="diagnosis", ax=Figure().subplots())


@accepted("thickness_plot")
def overlaid_histograms() -> Any:
    return thickness_histogram("layer")


@accepted("thickness_plot")
def histograms_side_by_side() -> Any:
    return thickness_histogram("dodge")


def malignant_counts(biopsies: pd.DataFrame, feature: str) -> Any:
    return (biopsies["diagnosis"] == "malignant").groupby(biopsies[feature]).sum()


@mistake(
    "malignant_share",
    "You divide by the number of malignant biopsies, which says how the cancers are spread over the grades. "
    "The question runs the other way: of the biopsies with this grade, how many are malignant?",
)
def grade_given_malignant(biopsies: pd.DataFrame, feature: str) -> Any:
    counts = malignant_counts(biopsies, feature)
    return counts / counts.sum()


@mistake("malignant_share", "Those are counts. Some grades are much commoner than others, so give each grade's share.")
def counts_for_shares(biopsies: pd.DataFrame, feature: str) -> Any:
    return malignant_counts(biopsies, feature)


@mistake("malignant_share", "Those are the benign shares. Malignant is the class that we are looking for.")
def benign_share(biopsies: pd.DataFrame, feature: str) -> Any:
    return 1 - solution.malignant_share(biopsies, feature)


@mistake(
    "malignant_share",
    "A grade with no malignant biopsy gets nan, because it is missing from the counts that you divide. Its share is 0.",
)
def missing_grade(biopsies: pd.DataFrame, feature: str) -> Any:
    return solution.malignant_share(biopsies, feature).replace(0, np.nan)


@mistake("malignant_share", "You always group by clump thickness. Use the column that `feature` names.")
def feature_ignored(biopsies: pd.DataFrame, feature: str) -> Any:
    return solution.malignant_share(biopsies, "clump_thickness")


@mistake(
    "outcome_counts",
    "FN and FP have changed places. The second count is the misses: malignant biopsies that are not flagged.",
)
def errors_exchanged(y: Array, scores: Array, threshold: float) -> Any:
    return np.array(solution.outcome_counts(y, scores, threshold))[[0, 2, 1, 3]]


def counts_of(y: Array, flagged: Array) -> Any:
    return [np.sum((y == label) & (flagged == flag)) for label in (1, 0) for flag in (True, False)]


@mistake("outcome_counts", "You flag the low scores. A high score suggests malignant.")
def low_scores_flagged(y: Array, scores: Array, threshold: float) -> Any:
    return counts_of(y, scores < threshold)


@mistake(
    "outcome_counts",
    "You find no benign biopsies. Are you looking for the label -1, as in lab 2? Here benign is 0.",
)
def looks_for_minus_one(y: Array, scores: Array, threshold: float) -> Any:
    return counts_of(2 - y, scores >= threshold)


@mistake(
    "outcome_counts",
    "A score equal to the threshold is not flagged in your counts. It has to be: the curves below use the "
    "scores themselves as thresholds, and would otherwise never flag the lowest one.",
)
def strictly_above(y: Array, scores: Array, threshold: float) -> Any:
    return counts_of(y, scores > threshold)


@mistake(
    "outcome_counts",
    "You return the counts in the order TP, TN, FP, FN. This lab's order is TP, FN, FP, TN: first the two kinds of "
    "malignant biopsy, then the two kinds of benign one.",
)
def right_answers_first(y: Array, scores: Array, threshold: float) -> Any:
    return np.array(solution.outcome_counts(y, scores, threshold))[[0, 3, 2, 1]]


@mistake(
    "outcome_counts",
    "A score equal to the threshold is counted twice: as flagged and as not flagged. The opposite of `>=` is `<`.",
)
def counted_on_both_sides(y: Array, scores: Array, threshold: float) -> Any:
    return [np.sum((y == label) & side) for label in (1, 0) for side in (scores >= threshold, scores <= threshold)]


@mistake(
    "precision_recall",
    "Precision and recall have changed places. Precision comes first, and is a share of the flagged biopsies; "
    "recall is a share of the malignant ones.",
)
def recall_first(y: Array, scores: Array, threshold: float) -> Any:
    return solution.precision_recall(y, scores, threshold)[::-1]


@mistake(
    "precision_recall",
    "Your first value is the specificity, the share of benign biopsies that are cleared. Precision looks only "
    "at the flagged biopsies, so true negatives play no part in it.",
)
def specificity_for_precision(y: Array, scores: Array, threshold: float) -> Any:
    tp, fn, fp, tn = solution.outcome_counts(y, scores, threshold)
    return tn / (tn + fp), tp / (tp + fn)


@mistake(
    "precision_recall",
    "When nothing is flagged your precision is 0/0, which NumPy turns into nan. Treat that case before you divide.",
)
def nan_precision(y: Array, scores: Array, threshold: float) -> Any:
    tp, fn, fp, _ = solution.outcome_counts(y, scores, threshold)
    return tp / (tp + fp), tp / (tp + fn)


@mistake(
    "precision_recall",
    "When nothing is flagged you divide by zero. The contract gives the precision a value in that case: test "
    "for it before you divide.",
)
def division_by_zero(y: Array, scores: Array, threshold: float) -> Any:
    tp, fn, fp, _ = map(int, solution.outcome_counts(y, scores, threshold))
    return tp / (tp + fp), tp / (tp + fn)


NOT_FLAGGED = "A score equal to the threshold is not flagged in your result. In this lab it is flagged: use `>=`."


@mistake("precision_recall", NOT_FLAGGED)
def shares_strictly_above(y: Array, scores: Array, threshold: float) -> Any:
    return solution.precision_recall(y, scores, threshold + 1e-12)


def curve_at(y: Array, scores: Array, thresholds: Array) -> Any:
    flagged = scores >= thresholds[:, None]
    return flagged[:, y == 0].mean(axis=1), flagged[:, y == 1].mean(axis=1), thresholds


@mistake(
    "roc_curve",
    "The first point is missing. Even the highest score flags somebody, so the curve needs an infinite "
    "threshold to start from (0, 0); without it, area can be lost.",
)
def no_origin(y: Array, scores: Array) -> Any:
    return [part[1:] for part in solution.roc_curve(y, scores)]


@mistake(
    "roc_curve",
    "Your curve runs backwards, from (1, 1) to (0, 0), which would make its area negative. The thresholds should fall.",
)
def rising_thresholds(y: Array, scores: Array) -> Any:
    return [part[::-1] for part in solution.roc_curve(y, scores)]


@mistake(
    "roc_curve",
    "After infinity your thresholds rise, so the curve jumps to (1, 1) and walks back. `np.unique` sorts "
    "upwards, and the curve needs the highest score first.",
)
def scores_not_reversed(y: Array, scores: Array) -> Any:
    return curve_at(y, scores, np.append(np.inf, np.unique(scores)))


@mistake("roc_curve", "The two rates have changed places. The false positive rate, the horizontal axis, comes first.")
def rates_exchanged(y: Array, scores: Array) -> Any:
    fpr, tpr, thresholds = solution.roc_curve(y, scores)
    return tpr, fpr, thresholds


@mistake(
    "roc_curve",
    "You divide by the number of all biopsies, so the curve never reaches (1, 1). Each rate is a share of its "
    "own class.",
)
def divided_by_all(y: Array, scores: Array) -> Any:
    fpr, tpr, thresholds = solution.roc_curve(y, scores)
    return fpr * (1 - y.mean()), tpr * y.mean(), thresholds


@mistake(
    "roc_curve",
    "Your first array is the specificity, the share of benign biopsies that are cleared. The false positive "
    "rate is the share that are flagged.",
)
def specificity_axis(y: Array, scores: Array) -> Any:
    fpr, tpr, thresholds = solution.roc_curve(y, scores)
    return 1 - fpr, tpr, thresholds


@mistake(
    "roc_curve",
    "A score equal to the threshold is not flagged, so every point comes one threshold late and the lowest "
    "score is never flagged. Flag the scores that are at least the threshold.",
)
def one_threshold_late(y: Array, scores: Array) -> Any:
    thresholds = solution.roc_curve(y, scores)[2]
    return *curve_at(y, scores, thresholds + 1e-9)[:2], thresholds


@mistake(
    "roc_curve",
    "You make a point for every biopsy, so tied scores repeat a threshold. No threshold can separate biopsies with "
    "equal scores: they are flagged together, and give one point.",
)
def row_by_row(y: Array, scores: Array) -> Any:
    order = np.argsort(-scores, kind="stable")
    fpr, tpr = (np.append(0, np.cumsum(y[order] == label)) / np.sum(y == label) for label in (0, 1))
    return fpr, tpr, np.append(np.inf, scores[order])


@mistake(
    "roc_curve",
    "You divide the false positives by the number of flagged biopsies, which gives 1 minus the precision. The false "
    "positive rate is a share of the benign biopsies.",
)
def share_of_the_flagged(y: Array, scores: Array) -> Any:
    _, tpr, thresholds = solution.roc_curve(y, scores)
    return np.array([0, *(np.mean(y[scores >= t] == 0) for t in thresholds[1:])]), tpr, thresholds


def drawn(fpr: Array, tpr: Array) -> Any:
    ax = Figure().subplots()
    ax.set(xlabel="false positive rate", ylabel="true positive rate")
    return sns.lineplot(x=fpr, y=tpr, estimator=None, ax=ax)


@accepted("roc_plot")
def corners_only() -> Any:
    """scikit-learn draws the same curve through fewer points."""
    return drawn(*metrics.roc_curve(solution.y, solution.models["full"])[:2])


@accepted("roc_plot")
def both_models() -> Any:
    """The task invites a comparison with the weak model."""
    ax = drawn(*solution.roc_curve(solution.y, solution.models["full"])[:2])
    ax.plot(*solution.roc_curve(solution.y, solution.models["weak"])[:2])
    return ax


@mistake("roc_plot", "The axes are exchanged. The false positive rate goes on the x axis.")
def rates_on_the_wrong_axes() -> Any:
    fpr, tpr, _ = solution.roc_curve(solution.y, solution.models["full"])
    return drawn(tpr, fpr)


@mistake("roc_plot", 'This is the curve of the weak model, as in the slider. Use `models["full"]`.')
def weak_curve() -> Any:
    return drawn(*solution.roc_curve(solution.y, solution.models["weak"])[:2])


@mistake(
    "roc_plot",
    "Seaborn averaged the points that share a false positive rate, so your curve does not start at (0, 0). Pass "
    "`estimator=None`.",
)
def averaged_points() -> Any:
    fpr, tpr, _ = solution.roc_curve(solution.y, solution.models["full"])
    ax = Figure().subplots()
    ax.set(xlabel="false positive rate", ylabel="true positive rate")
    return sns.lineplot(x=fpr, y=tpr, errorbar=None, ax=ax)


ROUNDED = (
    "You treat scores that are very close as tied, perhaps by rounding or with `np.isclose`. Only equal scores "
    "are tied. Part 3 uses scores that differ by 0.000000001."
)


@mistake("roc_curve", ROUNDED)
def curve_of_rounded_scores(y: Array, scores: Array) -> Any:
    return solution.roc_curve(y, scores.round(6))


@mistake(
    "trapezoid_area",
    "You use each step's left height only. That rectangle leaves out the triangle under a diagonal step, and "
    "so counts every tie as a loss.",
)
def left_rectangles(fpr: Array, tpr: Array) -> Any:
    return np.diff(fpr) @ tpr[:-1]


@mistake(
    "trapezoid_area",
    "You use each step's right height only. That rectangle sticks out above a diagonal step, and so counts "
    "every tie as a win.",
)
def right_rectangles(fpr: Array, tpr: Array) -> Any:
    return np.diff(fpr) @ tpr[1:]


@mistake(
    "trapezoid_area",
    "That is the area above the curve: the axes have changed places. Widths come from `fpr` and heights from "
    "`tpr`. (`np.trapezoid` takes the heights first.)",
)
def axes_exchanged(fpr: Array, tpr: Array) -> Any:
    return solution.trapezoid_area(tpr, fpr)


@mistake("trapezoid_area", "Your area is twice too large. A trapezoid's height is the mean of its two sides.")
def not_halved(fpr: Array, tpr: Array) -> Any:
    return 2 * solution.trapezoid_area(fpr, tpr)


@mistake("trapezoid_area", "The first trapezoid is missing. It lies between the points at positions 0 and 1.")
def first_left_out(fpr: Array, tpr: Array) -> Any:
    return solution.trapezoid_area(fpr[1:], tpr[1:])


@mistake("trapezoid_area", "The last trapezoid is missing. Remember that `range` stops one short of its end.")
def last_left_out(fpr: Array, tpr: Array) -> Any:
    return solution.trapezoid_area(fpr[:-1], tpr[:-1])


@mistake("trapezoid_area", "You halve only the right-hand height. Put brackets around the sum before you divide.")
def one_height_halved(fpr: Array, tpr: Array) -> Any:
    return np.diff(fpr) @ (tpr[:-1] + tpr[1:] / 2)


def gaps(y: Array, scores: Array) -> Array:
    return np.subtract.outer(scores[y == 1], scores[y == 0])


@mistake(
    "ranking_probability",
    "You compare the first malignant biopsy with the first benign one, the second with the second, and so on, as "
    "`zip` does. Each malignant biopsy must be compared with every benign one.",
)
def zipped_pairs(y: Array, scores: Array) -> Any:
    return np.mean([(a > b) + (a == b) / 2 for a, b in zip(scores[y == 1], scores[y == 0], strict=False)])


@mistake(
    "ranking_probability",
    "A tied pair counts one and a half: once as a win, and a half as a tie. A win needs a strictly higher score.",
)
def ties_counted_twice(y: Array, scores: Array) -> Any:
    gaps = scores[y == 1][:, None] - scores[y == 0]
    return np.mean(gaps >= 0) + np.mean(gaps == 0) / 2


@mistake(
    "ranking_probability",
    "That is the chance that the benign biopsy scores higher. The model is right when the malignant one does.",
)
def benign_wins(y: Array, scores: Array) -> Any:
    return 1 - solution.ranking_probability(y, scores)


@mistake("ranking_probability", "That is the number of pairs won. A probability is their share of all the pairs.")
def pairs_counted(y: Array, scores: Array) -> Any:
    return solution.ranking_probability(y, scores) * gaps(y, scores).size


@mistake(
    "ranking_probability",
    "You divide by the number of biopsies. What you counted are pairs, of one malignant and one benign biopsy.",
)
def divided_by_rows(y: Array, scores: Array) -> Any:
    return solution.ranking_probability(y, scores) * gaps(y, scores).size / len(y)


@mistake(
    "ranking_probability",
    "You count a tie as a loss. A model that gives everyone the same score would get 0, although it is only "
    "guessing and deserves a half.",
)
def ties_lose(y: Array, scores: Array) -> Any:
    return np.mean(gaps(y, scores) > 0)


@mistake(
    "ranking_probability",
    "You count a tie as a win. A model that gives everyone the same score would then look perfect.",
)
def ties_win(y: Array, scores: Array) -> Any:
    return np.mean(gaps(y, scores) >= 0)


@mistake(
    "ranking_probability",
    "You divide by n², the number of all pairs. Only pairs of one malignant and one benign biopsy count.",
)
def divided_by_all_pairs(y: Array, scores: Array) -> Any:
    return solution.ranking_probability(y, scores) * gaps(y, scores).size / len(y) ** 2


@mistake("ranking_probability", ROUNDED)
def pairs_of_rounded_scores(y: Array, scores: Array) -> Any:
    return solution.ranking_probability(y, scores.round(6))


@mistake("pr_curve", "The two arrays have changed places. Precision comes first, although it is plotted upwards.")
def recall_array_first(y: Array, scores: Array) -> Any:
    return solution.pr_curve(y, scores)[::-1]


@mistake("pr_curve", "Your points run from the lowest threshold up. Start at the highest score, so that recall grows.")
def lowest_first(y: Array, scores: Array) -> Any:
    return [part[::-1] for part in solution.pr_curve(y, scores)]


@mistake(
    "pr_curve",
    "You start with a point for the infinite threshold. Nothing is flagged there, so its precision of 0 is "
    "only a convention, and would drag the curve down to the origin.",
)
def infinite_threshold_kept(y: Array, scores: Array) -> Any:
    return [np.append(0, part) for part in solution.pr_curve(y, scores)]


@mistake(
    "pr_curve", "You return one pair for each threshold. Return two arrays: all the precisions, then all the recalls."
)
def list_of_pairs(y: Array, scores: Array) -> Any:
    return np.transpose(solution.pr_curve(y, scores))


@mistake(
    "pr_curve",
    "You make a point for every biopsy. Biopsies with equal scores are flagged together, so each distinct "
    "score gives one point.",
)
def point_for_each_row(y: Array, scores: Array) -> Any:
    return np.transpose([solution.precision_recall(y, scores, t) for t in np.sort(scores)[::-1]])


@route("pr_curve", through="roc_curve")
def precisions_at_roc_thresholds(roc_curve: Answer) -> Answer:
    return lambda y, scores: np.transpose(
        [solution.precision_recall(y, scores, t) for t in roc_curve(y, scores)[2][1:]]
    )


@mistake("youden_threshold", "That is the largest J itself. The clinic needs the threshold at which it is reached.")
def index_itself(y: Array, scores: Array) -> Any:
    fpr, tpr, _ = solution.roc_curve(y, scores)
    return np.max(tpr - fpr)


@mistake("youden_threshold", "That is the position of the best point on the curve. Look up the threshold there.")
def position(y: Array, scores: Array) -> Any:
    fpr, tpr, _ = solution.roc_curve(y, scores)
    return np.argmax(tpr - fpr)


@mistake(
    "youden_threshold",
    "You add the two rates, which is always largest when everybody is flagged. The false positive rate is not "
    "the specificity: it counts against a threshold.",
)
def rates_added(y: Array, scores: Array) -> Any:
    fpr, tpr, thresholds = solution.roc_curve(y, scores)
    return thresholds[np.argmax(tpr + fpr)]


@mistake(
    "youden_threshold",
    "You maximise TP - FP, and so the accuracy, which lets the larger class decide. J is made of rates, so "
    "that both classes weigh the same.",
)
def most_accurate(y: Array, scores: Array) -> Any:
    return solution.cheapest_threshold(y, scores, 1, 1)


@mistake(
    "youden_threshold",
    "Among equally good thresholds you return the lowest, and the docstring asks for the highest. In which "
    "order do you try them, and does a later one replace an equal earlier one?",
)
def lowest_of_the_best(y: Array, scores: Array) -> Any:
    fpr, tpr, thresholds = solution.roc_curve(y, scores)
    return thresholds[tpr - fpr == np.max(tpr - fpr)][-1]


@mistake(
    "youden_threshold",
    "You leave out the infinite threshold, where J is 0. When no score does better, it is the highest of the best.",
)
def finite_thresholds_only(y: Array, scores: Array) -> Any:
    fpr, tpr, thresholds = solution.roc_curve(y, scores)
    return thresholds[1 + np.argmax((tpr - fpr)[1:])]


INSIDE_A_TIE = (
    "You go through tied scores one row at a time, and choose a point in the middle of a tie. No threshold gives "
    "that point: biopsies with equal scores are flagged together."
)


@mistake("youden_threshold", INSIDE_A_TIE)
def best_inside_a_tie(y: Array, scores: Array) -> Any:
    fpr, tpr, thresholds = row_by_row.answer(y, scores)
    return thresholds[np.argmax(tpr - fpr)]


@mistake(
    "mean_cost",
    "The two prices have changed places. A miss is a false negative: a cancer that is not flagged.",
)
def prices_exchanged(y: Array, scores: Array, threshold: float, cost_miss: float, cost_alarm: float) -> Any:
    return solution.mean_cost(y, scores, threshold, cost_alarm, cost_miss)


@mistake(
    "mean_cost",
    "That is the total cost, which grows with the number of patients. The mean lets us compare sets of any size.",
)
def total_cost(y: Array, scores: Array, threshold: float, cost_miss: float, cost_alarm: float) -> Any:
    return len(y) * solution.mean_cost(y, scores, threshold, cost_miss, cost_alarm)


@mistake(
    "mean_cost",
    "You price the two error rates, as if both classes were equally common. The clinic pays for each error, "
    "so price the counts.",
)
def rates_priced(y: Array, scores: Array, threshold: float, cost_miss: float, cost_alarm: float) -> Any:
    tp, fn, fp, tn = solution.outcome_counts(y, scores, threshold)
    return cost_miss * fn / (tp + fn) + cost_alarm * fp / (fp + tn)


@mistake("mean_cost", "Only the false alarms' cost is divided by n. Put brackets around the total before you divide.")
def one_term_divided(y: Array, scores: Array, threshold: float, cost_miss: float, cost_alarm: float) -> Any:
    return solution.mean_cost(y, scores, threshold, len(y) * cost_miss, cost_alarm)


@mistake("mean_cost", "You divide by the number of errors. Divide by all the biopsies: the right answers cost 0.")
def cost_of_an_error(y: Array, scores: Array, threshold: float, cost_miss: float, cost_alarm: float) -> Any:
    return solution.mean_cost(y, scores, threshold, cost_miss, cost_alarm) / np.mean((scores >= threshold) != y)


@mistake("mean_cost", NOT_FLAGGED)
def cost_strictly_above(y: Array, scores: Array, threshold: float, cost_miss: float, cost_alarm: float) -> Any:
    return solution.mean_cost(y, scores, threshold + 1e-12, cost_miss, cost_alarm)


def costs(y: Array, scores: Array, cost_miss: float, cost_alarm: float) -> Any:
    """The candidates, from infinity down, and the mean cost of each."""
    thresholds = solution.roc_curve(y, scores)[2]
    return thresholds, np.array([solution.mean_cost(y, scores, t, cost_miss, cost_alarm) for t in thresholds])


@mistake(
    "cheapest_threshold",
    "You put the prices on the two error rates, as if both classes were equally large. A price is paid for each "
    "error, so it multiplies a count: FN or FP.",
)
def cheapest_by_rates(y: Array, scores: Array, cost_miss: float, cost_alarm: float) -> Any:
    fpr, tpr, thresholds = solution.roc_curve(y, scores)
    return thresholds[np.argmin(cost_miss * (1 - tpr) + cost_alarm * fpr)]


@mistake("cheapest_threshold", "That is the lowest cost itself. Return the threshold that achieves it.")
def cost_itself(y: Array, scores: Array, cost_miss: float, cost_alarm: float) -> Any:
    return costs(y, scores, cost_miss, cost_alarm)[1].min()


@mistake("cheapest_threshold", "That is the position of the cheapest candidate. Look up the threshold there.")
def cheapest_position(y: Array, scores: Array, cost_miss: float, cost_alarm: float) -> Any:
    return costs(y, scores, cost_miss, cost_alarm)[1].argmin()


@mistake(
    "cheapest_threshold", "That is the most expensive threshold. Youden's index was to be maximised, but a cost is not."
)
def most_expensive(y: Array, scores: Array, cost_miss: float, cost_alarm: float) -> Any:
    thresholds, cost = costs(y, scores, cost_miss, cost_alarm)
    return thresholds[cost.argmax()]


@mistake(
    "cheapest_threshold",
    "Your threshold rises when a miss costs more, and it should fall. The two prices have changed places.",
)
def prices_passed_backwards(y: Array, scores: Array, cost_miss: float, cost_alarm: float) -> Any:
    return solution.cheapest_threshold(y, scores, cost_alarm, cost_miss)


@mistake(
    "cheapest_threshold",
    "That is the theoretical threshold, which is best only if the scores are true probabilities. This "
    "exercise asks which threshold is cheapest on the biopsies given.",
)
def from_the_formula(y: Array, scores: Array, cost_miss: float, cost_alarm: float) -> Any:
    return cost_alarm / (cost_alarm + cost_miss)


@mistake(
    "cheapest_threshold",
    "Among equally cheap thresholds you return the lowest, and the docstring asks for the highest. Look at the "
    "order in which you try them.",
)
def lowest_of_the_cheapest(y: Array, scores: Array, cost_miss: float, cost_alarm: float) -> Any:
    thresholds, cost = costs(y, scores, cost_miss, cost_alarm)
    return thresholds[cost == cost.min()][-1]


@mistake(
    "cheapest_threshold",
    "You try only the scores, and each of them flags at least one biopsy. Flagging nobody is a candidate too.",
)
def infinity_not_tried(y: Array, scores: Array, cost_miss: float, cost_alarm: float) -> Any:
    thresholds, cost = costs(y, scores, cost_miss, cost_alarm)
    return thresholds[1 + cost[1:].argmin()]


@mistake("cheapest_threshold", INSIDE_A_TIE)
def cheapest_inside_a_tie(y: Array, scores: Array, cost_miss: float, cost_alarm: float) -> Any:
    fpr, tpr, thresholds = row_by_row.answer(y, scores)
    return thresholds[np.argmin(cost_miss * (1 - tpr) * np.sum(y == 1) + cost_alarm * fpr * np.sum(y == 0))]


@route("cheapest_threshold", through="roc_curve")
def cheapest_of_roc_thresholds(roc_curve: Answer) -> Answer:
    def cheapest(y: Array, scores: Array, *prices: float) -> Any:
        return min(roc_curve(y, scores)[2], key=lambda t: solution.mean_cost(y, scores, t, *prices))

    return cheapest
