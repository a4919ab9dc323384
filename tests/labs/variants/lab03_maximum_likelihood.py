"""Right answers to lab 3 that are written differently from the solution."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from scipy.special import expit, log_expit
from scipy.stats import norm

import solution
from labkit.authoring.known import accepted


@accepted("prepare")
def pandas_in_place(table):
    table.dropna(inplace=True)
    labels = table.pop("diagnosis").map({"benign": 0, "malignant": 1})
    table.insert(0, "intercept", 1)
    return table, labels


@accepted("prepare")
def row_by_row(table):
    rows = [row for row in table.to_numpy().tolist() if not any(map(pd.isna, row))]
    return [[1, *row[:-1]] for row in rows], [row[-1] == "malignant" for row in rows]


@accepted("log_likelihood")
def case_by_case(beta, X, y):
    return sum(log_expit(h if label else -h) for h, label in zip(X @ beta, y))


@accepted("likelihood_gradient")
def column_by_column(beta, X, y):
    residuals = y - (1 + np.tanh(X @ beta / 2)) / 2
    return [float(np.sum(residuals * column)) for column in X.T]


@accepted("gradient_descent")
def while_loop_on_columns(X, y, step, max_steps, tol):
    beta = np.zeros((X.shape[1], 1))
    visited = [beta.copy()]
    while len(visited) <= max_steps:
        of_loss = X.T @ (expit(X @ beta) - y[:, None])
        if np.sum(of_loss**2) < tol**2:
            break
        beta -= step * of_loss
        visited.append(beta.copy())
    return visited


@accepted("information")
def by_einsum(beta, X):
    return pd.DataFrame(np.einsum("i,ij,ik->jk", expit(X @ beta) * expit(-X @ beta), X, X))


@accepted("information")
def outer_products(beta, X):
    return sum(np.outer(row, row) / (2 + 2 * np.cosh(row @ beta)) for row in X).tolist()


@accepted("newton")
def reweighted_least_squares(X, y, max_steps, tol):
    visited = [[0.0] * X.shape[1]]
    for _ in range(max_steps):
        h = X @ visited[-1]
        if np.linalg.norm((y - expit(h)) @ X) <= tol:
            break
        root = np.sqrt(np.clip(expit(h) * expit(-h), 1e-30, None))
        visited.append(np.linalg.lstsq(X * root[:, None], root * h + (y - expit(h)) / root)[0].tolist())
    return visited


@accepted("standard_errors")
def by_singular_values(beta, X):
    root = np.sqrt(expit(X @ beta) * expit(-X @ beta))
    return pd.Series(np.linalg.norm(np.linalg.pinv(X * root[:, None]), axis=1))


@accepted("odds_ratios")
def exact_quantile(beta, se):
    factor = np.exp(norm.ppf(0.975) * se)
    return pd.DataFrame({"ratio": np.exp(beta), "low": np.exp(beta) / factor, "high": np.exp(beta) * factor})


@accepted("deviance_and_aic")
def from_margins(beta, X, y):
    misfit = -2 * log_expit((2 * y - 1) * (X @ beta)).sum()
    return [misfit, 2 * X.shape[1] + misfit]


@accepted("indicators")
def boolean_dummies(values, levels):
    return pd.get_dummies(pd.Categorical(values, levels), drop_first=True)


@accepted("indicators")
def nested_lists(values, levels):
    return [[int(value == level) for level in levels[1:]] for value in values]


@accepted("vif")
def inverse_correlations(X):
    return np.linalg.inv(pd.DataFrame(X[:, 1:]).corr()).diagonal().tolist()


@accepted("penalised_newton")
def minimising_with_an_inverse(X, y, penalty, max_steps, tol):
    beta, visited = np.zeros(X.shape[1]), []
    for _ in range(max_steps + 1):
        visited.append(tuple(beta))
        p = expit(X @ beta)
        of_loss, hessian = (p - y) @ X, X.T @ (X * (p - p**2)[:, None])
        for j in range(1, len(beta)):
            of_loss[j] += penalty * beta[j]
            hessian[j, j] += penalty
        if np.linalg.norm(of_loss) < tol:
            break
        beta -= np.linalg.inv(hessian) @ of_loss
    return visited


@accepted("malignant_shares")
def from_a_crosstab():
    return pd.crosstab(solution.biopsy.mitoses, solution.biopsy.diagnosis, normalize="index")["malignant"]


@accepted("malignant_shares")
def from_a_new_column():
    return solution.biopsy.assign(bad=solution.biopsy.diagnosis.eq("malignant")).groupby("mitoses").bad.mean()


@accepted("probability_plot")
def from_a_table():
    table = pd.DataFrame({"probability": solution.p_hat, "malignant": solution.y})
    return sns.displot(table, x="probability", hue="malignant", bins=10, binrange=(0, 1))


@accepted("correlation_plot")
def of_all_rows():
    fig, ax = plt.subplots()
    return sns.heatmap(solution.biopsy.corr(numeric_only=True), ax=ax)
