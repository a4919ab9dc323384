"""Right answers to lab 6 that are written differently from the solution."""

import math

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from scipy import optimize, stats
from scipy.special import expit, logit

import solution
from labkit.authoring.known import accepted


@accepted("select_series")
def by_query(groups, name):
    rows = groups.query({"morphine": "delta9 == 0", "delta9": "morphine == 0", "mixture": "morphine == delta9"}[name])
    return [rows[["morphine", "delta9"]].max(axis=1), rows.responders, list(rows.mice)]


@accepted("empirical_logit")
def from_a_shrunken_share(responders, mice):
    return pd.Series(logit((responders + 0.5) / (mice + 1)))


@accepted("deviance")
def from_two_likelihoods(responders, mice, p):
    return 2 * sum(stats.binom.logpmf(responders, mice, responders / mice) - stats.binom.logpmf(responders, mice, p))


@accepted("deviance")
def with_a_floor_under_the_counts(responders, mice, p):
    total = 0
    for r, m, chance in zip(responders, mice, p):
        total += r * math.log((r + 1e-9) / (m * chance)) + (m - r) * math.log((m - r + 1e-9) / (m - m * chance))
    return 2 * total


@accepted("fit_binomial")
def one_row_for_each_mouse(X, responders, mice):
    rows = np.repeat(X, mice, axis=0)
    y = np.concatenate([np.arange(m) < r for r, m in zip(responders, mice)])
    beta = np.zeros(X.shape[1])
    for _ in range(12):
        p = expit(rows @ beta)
        root = np.sqrt(p * (1 - p))
        beta = np.linalg.lstsq(rows * root[:, None], root * (rows @ beta) + (y - p) / root)[0]
    return beta[:, None], pd.DataFrame(np.linalg.pinv(rows.T @ np.diag(root**2) @ rows))


@accepted("fit_binomial")
def by_finding_a_root(X, responders, mice):
    beta = optimize.root(lambda b: X.T @ (responders - mice * expit(X @ b)), np.zeros(X.shape[1]), method="lm").x
    information = sum(m * p * (1 - p) * np.outer(x, x) for x, m, p in zip(X, mice, expit(X @ beta)))
    return [list(beta), np.linalg.inv(information)]


@accepted("delta_method")
def double_sum(gradient, covariance):
    return math.sqrt(sum(gradient[j] * value * gradient[k] for (j, k), value in np.ndenumerate(covariance)))


@accepted("effective_dose")
def numerical_derivatives(beta, covariance, level):
    def dose(b):
        return (logit(level) - b[0]) / b[1]

    slopes = optimize.approx_fprime(beta, dose)
    return np.array([dose(beta), np.sqrt(slopes @ covariance @ slopes)])


@accepted("wald_test")
def by_chi_squared(estimate, error):
    return [estimate / error, 1 - stats.chi2.cdf((estimate / error) ** 2, 1)]


@accepted("likelihood_ratio_test")
def by_the_gamma_distribution(smaller, larger, extra):
    return pd.Series({"G": abs(larger - smaller), "p": 1 - stats.gamma.cdf(smaller - larger, extra / 2, scale=2)})


@accepted("combination_index")
def by_relative_errors(ed50s, errors):
    first, second = ed50s[2] / ed50s[:2]
    return first + second, math.hypot(*(errors / ed50s * [first, second, first + second]))


@accepted("pearson_residuals")
def from_shares(responders, mice, p):
    return [(r / m - chance) / math.sqrt(chance * (1 - chance) / m) for r, m, chance in zip(responders, mice, p)]


@accepted("dispersion_test")
def by_the_beta_distribution(drop, extra, residuals, n_coefficients):
    total, freedom = residuals @ residuals, residuals.size - n_coefficients
    return [total / freedom, stats.beta.sf(drop / (drop + total), extra / 2, freedom / 2)]


@accepted("ed50_from_log_dose")
def in_one_step(beta, covariance):
    dose = math.exp(-beta[0] / beta[1])
    slopes = dose * np.array([-1 / beta[1], beta[0] / beta[1] ** 2])
    return dose, np.linalg.norm(slopes @ np.linalg.cholesky(covariance))


@accepted("working_doses")
def first_working_row():
    working = solution.trials[2 * solution.trials["r"] >= solution.trials["m"]]
    return working.sort_values("dose").drop_duplicates("series").set_index("series")["dose"]


@accepted("logit_plot")
def from_a_new_column():
    table = solution.trials.assign(logit=lambda t: solution.empirical_logit(t["r"], t["m"]))
    _, ax = plt.subplots()
    return sns.lineplot(table, x="dose", y="logit", hue="series", ax=ax)


@accepted("residual_plot")
def with_guides_and_colours():
    _, ax = plt.subplots()
    sns.scatterplot(solution.checked, x="fitted", y="residual", hue="morphine", ax=ax)
    ax.axhline(0)
    ax.axhspan(-2, 2, alpha=0.1)
    return ax
