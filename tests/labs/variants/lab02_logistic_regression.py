"""Right answers to lab 2 that are written differently from the solution."""

import math

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from scipy.special import expit

import solution
from labkit.authoring.known import accepted


@accepted("count_flows")
def counts_in_a_list(flows):
    sizes = flows.pop("class").value_counts()
    return [len(flows), len(flows.columns), sizes["google"], sizes["youtube"]]


@accepted("add_label")
def float_labels_in_place(flows):
    flows["label"] = flows["class"].map({"google": -1.0, "youtube": 1.0})
    return flows


@accepted("count_repeats")
def by_a_set(flows):
    return np.int32(len(flows) - len(set(flows.itertuples(index=False))))


@accepted("sigmoid")
def clipped(z):
    return 1 / (1 + np.exp(-np.clip(z, -30, 30)))


@accepted("sigmoid")
def loop_to_a_list(z):
    return [0.5 + 0.5 * math.tanh(value / 2) for value in np.ravel(z)]


@accepted("sigmoid")
def as_a_series(z):
    return pd.Series(expit(z))


@accepted("logistic_loss")
def zero_one_inside(w, b, X, y):
    h, t = X @ w + b, (y + 1) / 2
    return np.array([np.mean(np.maximum(h, 0) - t * h + np.log1p(np.exp(-abs(h))))])


@accepted("gradient")
def loop_with_converted_labels(w, b, X, y):
    dw, db = [0.0] * len(w), 0.0
    for row, label in zip(X, y):
        error = (expit(np.dot(row, w) + b) - (label == 1)) / len(y)
        dw, db = [d + error * x for d, x in zip(dw, row)], db + error
    return tuple(dw), np.float64(db)


@accepted("gradient")
def column_vector(w, b, X, y):
    dw, db = solution.gradient(w, b, X, y)
    return [dw.reshape(-1, 1), np.array([db])]


@accepted("numerical_gradient")
def nudged_in_place(f, theta, eps):
    slopes = []
    for j in range(len(theta)):
        theta[j] += eps
        up = f(theta)
        theta[j] -= 2 * eps
        slopes.append((up - f(theta)) / eps / 2)
        theta[j] += eps
    return slopes


@accepted("LogisticRegression")
class BiasFoldedIn:
    def __init__(self, rate, steps):
        self.rate, self.steps = rate, steps

    def fit(self, X, y):
        A, t = np.column_stack([np.ones(len(X)), X]), (y[:, None] + 1) / 2
        self.theta = np.zeros((A.shape[1], 1))
        for step in range(self.steps):
            print("step", step)
            self.theta -= self.rate * A.T @ (expit(A @ self.theta) - t) / len(A)
        self.w, self.b = self.theta[1:], self.theta[0]
        return self

    def predict(self, X):
        return [1.0 if expit(np.append(1, row) @ self.theta) >= 0.5 else -1.0 for row in np.atleast_2d(X)]


@accepted("confusion_matrix")
def crosstab(y_true, y_pred):
    return pd.crosstab(y_true, y_pred).reindex(index=[1, -1], columns=[1, -1], fill_value=0)


@accepted("confusion_matrix")
def nested_lists(y_true, y_pred):
    matrix = [[0, 0], [0, 0]]
    for true, predicted in zip(y_true, y_pred):
        matrix[int(true < 0)][int(predicted < 0)] += 1
    return matrix


@accepted("accuracy")
def unpacked(matrix):
    (tp, fn), (fp, tn) = matrix
    return 1 - (fn + fp) / (tp + fn + fp + tn)


@accepted("class_scores")
def as_a_table(matrix):
    hits, called, real = np.diag(matrix), matrix.sum(0), matrix.sum(1)
    table = pd.DataFrame({"P": hits / called, "R": hits / real, "F": 2 * hits / (called + real)}).fillna(0)
    table.loc["average"] = table.mean()
    return table


@accepted("standardise")
def with_pandas(X_train, X_test):
    train, test = pd.DataFrame(X_train), pd.DataFrame(X_test)
    return [(table - train.mean()) / train.std(ddof=0) for table in (train, test)]


@accepted("class_medians")
def middle_quantile(flows):
    return flows.groupby("class", as_index=False).quantile(0.5)


@accepted("plot_sizes")
def stacked(flows):
    return sns.displot(flows, x="s_pktsize2", hue="class", bins=15, multiple="stack")


@accepted("plot_sizes")
def on_new_axes(flows):
    fig, ax = plt.subplots()
    sns.histplot(x=flows.s_pktsize2, hue=flows["class"], hue_order=["youtube", "google"], bins=15, ax=ax)
    return ax


@accepted("plot_splits")
def with_a_diagonal(results):
    ax = sns.scatterplot(results, x="training", y="test", hue="set_up", style="set_up")
    ax.plot([0.5, 0.8], [0.5, 0.8], color="grey")
    return ax
