"""Right answers to lab 4 that are written differently from the solution."""

from collections import Counter

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from scipy import stats
from sklearn import metrics

import solution
from labkit.authoring.known import accepted


@accepted("baseline_accuracy")
def with_a_counter(biopsies):
    return Counter(biopsies["diagnosis"]).most_common(1)[0][1] / len(biopsies)


@accepted("malignant_share")
def from_a_crosstab(biopsies, feature):
    return pd.crosstab(biopsies[feature], biopsies["diagnosis"], normalize="index")[["malignant"]]


@accepted("malignant_share")
def grade_by_grade(biopsies, feature):
    groups = [list(biopsies.loc[biopsies[feature] == grade, "diagnosis"]) for grade in sorted(set(biopsies[feature]))]
    return [group.count("malignant") / len(group) for group in groups]


@accepted("outcome_counts")
def tallied_in_a_loop(y, scores, threshold):
    counts = [0.0] * 4
    for label, score in zip(y, scores):
        counts[2 * (1 - label) + int(score < threshold)] += 1
    return counts


@accepted("precision_recall")
def as_means(y, scores, threshold):
    flagged = scores >= threshold
    return pd.Series({"precision": np.nan_to_num(y[flagged].mean()), "recall": flagged[y == 1].mean()})


@accepted("roc_curve")
def cumulative_sums(y, scores):
    groups = pd.crosstab(scores, y).sort_index(ascending=False)
    rates = groups.cumsum() / groups.sum()
    return [0, *rates[0]], [0, *rates[1]], [float("inf"), *groups.index]


@accepted("roc_curve")
def library_curve(y, scores):
    return np.array(metrics.roc_curve(y, scores, drop_intermediate=False))


@accepted("trapezoid_area")
def rectangles_and_triangles(fpr, tpr):
    area = 0
    for k in range(1, len(fpr)):
        width = fpr[k] - fpr[k - 1]
        area += width * tpr[k - 1] + width * (tpr[k] - tpr[k - 1]) / 2
    return area


@accepted("ranking_probability")
def from_mid_ranks(y, scores):
    p = y.sum()
    return (stats.rankdata(scores) @ y - p * (p + 1) / 2) / (p * (len(y) - p))


@accepted("ranking_probability")
def double_loop(y, scores):
    games = [1 if a > b else 0.5 if a == b else 0 for a in scores[y == 1] for b in scores[y == 0]]
    return sum(games) / len(games)


@accepted("pr_curve")
def library_curve_reversed(y, scores):
    precision, recall, _ = metrics.precision_recall_curve(y, scores)
    return list(precision[-2::-1]), list(recall[-2::-1])


@accepted("youden_threshold")
def sensitivity_plus_specificity(y, scores):
    return max((np.mean(scores[y == 1] >= t) + np.mean(scores[y == 0] < t) - 1, t) for t in [*scores, np.inf])[1]


@accepted("mean_cost")
def price_of_each_row(y, scores, threshold, cost_miss, cost_alarm):
    return np.mean(np.where(y, cost_miss, cost_alarm) * ((scores >= threshold) != y))


@accepted("cheapest_threshold")
def upwards_from_rates(y, scores, cost_miss, cost_alarm):
    best, lowest = None, np.inf
    for t in [*sorted(scores), np.inf]:
        missed, alarmed = np.mean(scores[y == 1] < t), np.mean(scores[y == 0] >= t)
        cost = cost_miss * missed * y.mean() + cost_alarm * alarmed * (1 - y.mean())
        if cost <= lowest:
            best, lowest = t, cost
    return best


@accepted("grade_gaps")
def from_two_selections():
    grades = solution.biopsies.drop(columns="diagnosis")
    return (grades[solution.y == 1].mean() - grades[solution.y == 0].mean()).sort_values()


@accepted("thickness_plot")
def as_a_histogram():
    _, ax = plt.subplots()
    return sns.histplot(solution.biopsies, x="clump_thickness", hue="diagnosis", discrete=True, multiple="stack", ax=ax)


@accepted("thickness_plot")
def bars_of_a_crosstab():
    return pd.crosstab(solution.biopsies["clump_thickness"], solution.biopsies["diagnosis"]).plot.bar(ylabel="n")


@accepted("roc_plot")
def beside_the_weak_model():
    _, ax = plt.subplots()
    for name in "weak", "full":
        ax.plot(*metrics.roc_curve(solution.y, solution.models[name], drop_intermediate=False)[:2], label=name)
    ax.set(xlabel="FPR", ylabel="TPR")
    return ax


@accepted("roc_plot")
def with_a_diagonal():
    fpr, tpr, _ = metrics.roc_curve(solution.y, solution.models["full"], drop_intermediate=False)
    _, ax = plt.subplots()
    ax.plot(fpr, tpr, ".-")
    ax.plot([0, 1], [0, 1], ":")
    ax.set(xlabel="FPR", ylabel="TPR")
    return ax
