"""Right answers to lab 5 that are written differently from the solution."""

import math

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from scipy import special

import solution
from labkit.authoring.known import accepted


@accepted("count_overlap")
def within_both_ranges(flowers, column, first, second):
    ranges = flowers.groupby("species")[column].agg(["min", "max"]).loc[[first, second]].to_numpy()
    values = flowers[flowers.species.isin([first, second])][column]
    return len([value for value in values if all(low <= value <= high for low, high in ranges)])


@accepted("one_hot")
def booleans(y, n_classes):
    return y[:, None] == np.arange(n_classes)


@accepted("one_hot")
def dummies(y, n_classes):
    return pd.get_dummies(pd.Categorical(y, categories=range(n_classes)), dtype=int)


@accepted("softmax")
def row_by_row(scores):
    rows = [[math.exp(score - max(row)) for score in row] for row in scores]
    return [[power / sum(row) for power in row] for row in rows]


@accepted("softmax")
def in_place_through_logs(scores):
    scores -= special.logsumexp(scores, axis=1)[:, None]
    return np.exp(np.clip(scores, -50, 0))


@accepted("cross_entropy")
def with_coded_labels(W, b, X, y, penalty):
    coded = y[:, None] == np.arange(W.shape[1])
    return -np.sum(coded * special.log_softmax(X @ W + b, axis=1)) / len(X) + 0.5 * penalty * np.linalg.norm(W) ** 2


@accepted("gradient")
def flower_by_flower(W, b, X, y, penalty):
    dW, db = penalty * W, np.zeros(len(b))
    for x, label in zip(X, y):
        p = special.softmax(x @ W + b)
        p[label] -= 1
        dW, db = dW + np.outer(x, p) / len(y), db + p / len(y)
    return [dW.tolist(), db[:, None]]


@accepted("gradient_descent")
def bias_folded_in(X, y, n_classes, penalty, learning_rate, num_iterations):
    A = np.column_stack([X, np.ones(len(X))])
    theta = np.zeros((A.shape[1], n_classes))
    for step in range(num_iterations):
        print("step", step)
        errors = special.softmax(A @ theta, axis=1) - np.identity(n_classes)[y]
        theta[:-1] *= 1 - learning_rate * penalty
        theta -= learning_rate * A.T @ errors / len(A)
    return theta[:-1], theta[-1:]


@accepted("baseline_form")
def as_a_table(W, b):
    return pd.DataFrame([[b[k] - b[0], *(W[:, k] - W[:, 0])] for k in range(1, len(b))])


@accepted("predict")
def by_probability(W, b, X):
    return pd.DataFrame(special.softmax(X @ W + b, axis=1)).idxmax(axis=1).astype(float)


@accepted("confusion_matrix")
def by_bincount(y_true, y_pred, n_classes):
    return np.bincount(n_classes * y_true + y_pred, minlength=n_classes**2).reshape(n_classes, -1)


@accepted("confusion_matrix")
def crosstab(y_true, y_pred, n_classes):
    return pd.crosstab(y_true, y_pred).reindex(index=range(n_classes), columns=range(n_classes), fill_value=0)


@accepted("macro_scores")
def with_pandas(matrix):
    table = pd.DataFrame({"P": np.diag(matrix) / matrix.sum(0), "R": np.diag(matrix) / matrix.sum(1)})
    table["F"] = 2 / (1 / table.P + 1 / table.R)
    return table.fillna(0).mean()


@accepted("cv_loss")
def costs_grouped_by_fold(fit, X, y, folds, penalty):
    models = [fit(X[folds != k], y[folds != k], penalty) for k in range(max(folds) + 1)]
    costs = [-special.log_softmax(x @ models[k][0] + models[k][1])[label] for x, label, k in zip(X, y, folds)]
    return pd.Series(costs).groupby(folds).mean().mean()


@accepted("petal_plot")
def with_numbered_classes():
    _, ax = plt.subplots()
    return sns.scatterplot(solution.flowers, x="petal_length", y="petal_width", hue=solution.y, ax=ax)


@accepted("petal_plot")
def species_by_species():
    _, ax = plt.subplots()
    for _, rows in solution.flowers.groupby("species"):
        ax.scatter(rows["petal_length"], rows["petal_width"])
    ax.set(xlabel="length", ylabel="width")
    return ax


@accepted("petal_ranges")
def from_describe():
    return solution.flowers.groupby("species")["petal_length"].describe()[["max", "min"]].reset_index()


@accepted("loss_plot")
def from_a_long_table():
    long = solution.search.drop(columns="training accuracy").reset_index().melt("penalty")
    _, ax = plt.subplots()
    sns.lineplot(long, x="penalty", y="value", hue="variable", marker="o", ax=ax)
    ax.axhline(np.log(3))
    ax.set_xscale("log")
    return ax


@accepted("loss_plot")
def drawn_by_pandas():
    return solution.search.plot(y=["cross-validated loss", "training loss"], logx=True, ylabel="loss")
