"""Known mistakes in lab 6, each with its diagnosis."""

from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from scipy import stats
from scipy.special import expit, logit, xlogy

import solution
from labkit.authoring.known import mistake
from labkit.probes import Array


@mistake(
    "select_series",
    "The control is missing. It had none of either drug, which makes it the zero dose of every series.",
)
def control_dropped(groups: pd.DataFrame, name: str) -> Any:
    return solution.select_series(groups[groups["morphine"] + groups["delta9"] > 0], name)


@mistake(
    "select_series",
    "You take every group that got this drug, so the mixtures are in and the control is out. A drug is alone "
    "where the other drug's dose is 0.",
)
def any_of_the_drug(groups: pd.DataFrame, name: str) -> Any:
    column = "morphine" if name == "mixture" else name
    return groups.loc[groups[column] > 0, [column, "responders", "mice"]].to_numpy().T


@mistake(
    "select_series",
    "The mixture lacks the control. Zero of each drug is an equal dose of both, so that group belongs here too.",
)
def mixture_without_control(groups: pd.DataFrame, name: str) -> Any:
    return (control_dropped.answer if name == "mixture" else solution.select_series)(groups, name)


@mistake(
    "select_series",
    "Your mixture's dose is the total of the two drugs. The combination index below needs the dose of each.",
)
def total_dose(groups: pd.DataFrame, name: str) -> Any:
    dose, responders, mice = solution.select_series(groups, name)
    return dose * (2 if name == "mixture" else 1), responders, mice


@mistake(
    "select_series",
    "The right groups, but the delta-9 series has only doses of 0: they come from the morphine column. The dose "
    "column depends on `name` too.",
)
def always_morphine_doses(groups: pd.DataFrame, name: str) -> Any:
    dose, responders, mice = solution.select_series(groups, name)
    return dose * (name != "delta9"), responders, mice


@mistake(
    "select_series",
    "The right groups, but sorted by dose. Keep the table's row order, so that results can be matched with its rows.",
)
def sorted_by_dose(groups: pd.DataFrame, name: str) -> Any:
    return solution.select_series(groups.sort_values(["morphine", "delta9"]), name)


@mistake(
    "select_series",
    "You keep the groups in which the named drug's dose is 0, which is the other drug's series. A drug is alone "
    "where the other drug's dose is 0.",
)
def without_the_drug(groups: pd.DataFrame, name: str) -> Any:
    if name == "mixture":
        return solution.select_series(groups, name)
    return groups.loc[groups[name] == 0, [name, "responders", "mice"]].to_numpy().T


@mistake("working_doses", "These are the highest doses that work, as in the example. You need the lowest.")
def highest_doses() -> Any:
    return solution.trials.query("share >= 0.5").groupby("series")["dose"].max()


@mistake("working_doses", "Every series starts at a dose of 0. Keep only the rows in which half the mice responded.")
def all_rows_kept() -> Any:
    return solution.trials.groupby("series")["dose"].min()


@mistake(
    "empirical_logit",
    "The halves are missing, so a group in which none or all respond gets an infinite logit and drops off the plot.",
)
def no_halves(responders: Array, mice: Array) -> Array:
    return logit(responders / mice)


@mistake(
    "empirical_logit",
    "You divide by the whole group, which gives the logarithm of a share. Odds set the responders against the "
    "mice that did not respond.",
)
def log_share(responders: Array, mice: Array) -> Array:
    return np.log((responders + 0.5) / (mice + 0.5))


@mistake(
    "empirical_logit",
    "Your halves are added to shares, where a half is worth half the group. Add half a mouse to each count.",
)
def halves_on_shares(responders: Array, mice: Array) -> Array:
    return solution.empirical_logit(responders / mice, 1)


@mistake(
    "empirical_logit",
    "The half that you give the responders is taken from the others, whose count can then be negative. Each side "
    "gains half a mouse: check your brackets.",
)
def half_moved_across(responders: Array, mice: Array) -> Array:
    return np.log((responders + 0.5) / (mice - responders - 0.5))


@mistake("logit_plot", "This plot still shows the shares, as in the example. Give seaborn the empirical logits as `y`.")
def shares_again() -> Any:
    return sns.lineplot(solution.trials, x="dose", y="share", hue="series", ax=Figure().subplots())


@mistake(
    "deviance",
    "Your value is half the deviance. The factor 2 is what gives differences in deviance their chi-squared "
    "distribution.",
)
def not_doubled(responders: Array, mice: Array, p: Array) -> Any:
    return solution.deviance(responders, mice, p) / 2


@mistake(
    "deviance",
    "Only the responders are in your sum. The mice that did not respond are evidence too, and have a term of "
    "their own.",
)
def responders_only(responders: Array, mice: Array, p: Array) -> Any:
    return 2 * xlogy(responders, responders / (mice * p)).sum()


@mistake(
    "deviance",
    "That is minus twice the log-likelihood, which is the deviance for single 0/1 outcomes only. For groups, "
    "compare with the saturated model: predicting every share exactly has to give 0.",
)
def no_saturated_model(responders: Array, mice: Array, p: Array) -> Any:
    return -2 * np.sum(responders * np.log(p) + (mice - responders) * np.log(1 - p))


@mistake(
    "deviance",
    "You multiply by a probability where you should divide by it. Python reads `a / b * c` as `(a / b) * c`, so "
    "each expected count needs brackets.",
)
def expected_count_unbracketed(responders: Array, mice: Array, p: Array) -> Any:
    others = mice - responders
    return 2 * np.sum(xlogy(responders, responders / mice * p) + xlogy(others, others / mice * (1 - p)))


@mistake("deviance", "You averaged over the groups. A deviance is a sum: more groups are more evidence.")
def mean_deviance(responders: Array, mice: Array, p: Array) -> Any:
    return solution.deviance(responders, mice, p) / len(p)


@mistake(
    "deviance",
    "Where none or all respond, NumPy makes nan of 0 * log(0). That term should be 0: see `xlogy`.",
)
def zero_log_zero(responders: Array, mice: Array, p: Array) -> Any:
    return solution.deviance(responders, mice, p) if np.all(responders % mice) else np.nan


@mistake(
    "deviance",
    "You skip the groups in which none or all respond. Only one of such a group's two terms is 0; the other "
    "measures a real miss.",
)
def extreme_groups_skipped(responders: Array, mice: Array, p: Array) -> Any:
    keep = responders % mice > 0
    return solution.deviance(responders[keep], mice[keep], p[keep])


@mistake(
    "deviance",
    "Adding a small number to `p`, or clipping it, caps the deviance: a very wrong prediction costs too little. "
    "`p` is never 0 here, and `xlogy` handles the observed counts of 0, so you need neither.",
)
def floored_probabilities(responders: Array, mice: Array, p: Array) -> Any:
    return solution.deviance(responders, mice, np.maximum(p, 1e-15))


def inverse_information(X: Array, weights: Array) -> Array:
    return np.linalg.inv(X.T @ (weights[:, None] * X))


@mistake(
    "fit_binomial",
    "You fit the shares as if each group were one mouse. A group of 40 is four times the evidence of a group of "
    "10: its size belongs in both the gradient and the information.",
)
def unweighted_shares(X: Array, responders: Array, mice: Array) -> Any:
    return solution.fit_binomial(X, responders / mice, np.ones(len(mice)))


@mistake(
    "fit_binomial",
    "That is where the first Newton step lands. The log-likelihood is not exactly a parabola, so repeat from "
    "there. Is `return` or `break` reached too early?",
)
def one_step(X: Array, responders: Array, mice: Array) -> Any:
    covariance = inverse_information(X, mice / 4)
    return covariance @ X.T @ (responders - mice / 2), covariance


@mistake(
    "fit_binomial",
    "You stop too early when a step lowers every coefficient. A large negative move is still a large move: "
    "compare its absolute value with the tolerance.",
)
def signed_stopping_rule(X: Array, responders: Array, mice: Array) -> Any:
    first = one_step.answer(X, responders, mice)
    return first if first[0].max() < 0 else solution.fit_binomial(X, responders, mice)


@mistake(
    "fit_binomial",
    "Every sign is reversed: these are the log-odds of not responding. Check the sign inside the sigmoid, and "
    "which count you call the responders.",
)
def models_the_others(X: Array, responders: Array, mice: Array) -> Any:
    return solution.fit_binomial(X, mice - responders, mice)


@mistake(
    "fit_binomial",
    "You return the information itself. More information means less variance: the covariance is its inverse.",
)
def information_returned(X: Array, responders: Array, mice: Array) -> Any:
    beta, covariance = solution.fit_binomial(X, responders, mice)
    return beta, np.linalg.inv(covariance)


@mistake(
    "fit_binomial",
    "Your covariance leaves out the group sizes, as if each group were one mouse. The "
    "variance of a count grows with the number of mice, and so does its information.",
)
def sizes_left_out(X: Array, responders: Array, mice: Array) -> Any:
    beta = solution.fit_binomial(X, responders, mice)[0]
    return beta, inverse_information(X, expit(X @ beta) * expit(-X @ beta))


@mistake(
    "fit_binomial",
    "You return standard errors. Return the whole matrix: the delta method needs the entries off its diagonal.",
)
def errors_returned(X: Array, responders: Array, mice: Array) -> Any:
    beta, covariance = solution.fit_binomial(X, responders, mice)
    return beta, np.sqrt(np.diag(covariance))


@mistake("fit_binomial", "You return `beta` alone. Return a pair: `beta`, and then its covariance matrix.", carry=False)
def coefficients_alone(X: Array, responders: Array, mice: Array) -> Any:
    return solution.fit_binomial(X, responders, mice)[0]


@mistake("delta_method", "That is the variance, in squared units. A standard error has the units of the estimate.")
def variance(gradient: Array, covariance: Array) -> Any:
    return solution.delta_method(gradient, covariance) ** 2


@mistake(
    "delta_method",
    "You use the diagonal only, as if the estimates were independent. Their covariances can shrink or swell the "
    "error a great deal.",
)
def diagonal_only(gradient: Array, covariance: Array) -> Any:
    return np.sqrt(gradient**2 @ np.diag(covariance))


@mistake(
    "delta_method",
    "Each covariance is counted once. It stands both above and below the diagonal, like the 2ab in (a + b)².",
)
def covariance_once(gradient: Array, covariance: Array) -> Any:
    return solution.delta_method(gradient, np.triu(covariance))


@mistake(
    "delta_method",
    "`*` multiplies entry by entry, and here it uses the same entry of the gradient on both sides. You need "
    "matrix products.",
)
def elementwise(gradient: Array, covariance: Array) -> Any:
    return np.sqrt(np.sum(gradient * covariance * gradient))


@mistake(
    "effective_dose",
    "You apply the sigmoid, `expit`, to `level`. That turns log-odds into a probability. You need the other "
    "direction, the logit.",
)
def sigmoid_of_the_level(beta: Array, covariance: Array, level: float) -> Any:
    return solution.effective_dose(beta, covariance, expit(expit(level)))


@mistake(
    "effective_dose",
    "You set the line equal to `level` itself. The line gives log-odds, so the probability has to be converted.",
)
def level_as_log_odds(beta: Array, covariance: Array, level: float) -> Any:
    return solution.effective_dose(beta, covariance, expit(level))


@mistake(
    "effective_dose",
    "Your ED50 has the wrong sign. The intercept changes sign when it moves to the other side of the equation.",
)
def intercept_added(beta: Array, covariance: Array, level: float) -> Any:
    return (logit(level) + beta[0]) / beta[1], solution.effective_dose(beta, covariance, level)[1]


def with_gradient(beta: Array, covariance: Array, level: float, factors: Any) -> Any:
    """The right dose, with each of its two derivatives multiplied by a factor."""
    return solution.effective_dose(beta, covariance * np.outer(factors, factors), level)


@mistake(
    "effective_dose",
    "One of your two derivatives has the wrong sign, so the errors of intercept and slope "
    "add up where they should cancel. Does a steeper line raise or lower the dose?",
)
def one_sign_flipped(beta: Array, covariance: Array, level: float) -> Any:
    return with_gradient(beta, covariance, level, [1, -1])


@mistake(
    "effective_dose",
    "Your derivative with respect to the slope is not right. Differentiating 1 / slope puts the "
    "slope's square in the denominator.",
)
def slope_not_squared(beta: Array, covariance: Array, level: float) -> Any:
    return with_gradient(beta, covariance, level, [1, beta[1]])


@mistake(
    "effective_dose",
    "Your error is that of the log-odds at this dose. To turn log-odds into mg/kg, both "
    "derivatives need the slope in their denominator.",
)
def error_of_log_odds(beta: Array, covariance: Array, level: float) -> Any:
    return with_gradient(beta, covariance, level, [beta[1], beta[1]])


@mistake("effective_dose", "You return the ED50 whatever `level` is. Only at a half are the log-odds 0.")
def level_ignored(beta: Array, covariance: Array, level: float) -> Any:
    return solution.effective_dose(beta, covariance, 0.5)


@mistake(
    "effective_dose",
    "Every level gets the ED50's standard error. The derivative with respect to the slope depends on the level too.",
)
def error_of_ed50(beta: Array, covariance: Array, level: float) -> Any:
    return solution.effective_dose(beta, covariance, level)[0], solution.effective_dose(beta, covariance, 0.5)[1]


@mistake("wald_test", "Your p-value covers one tail. An estimate as far from 0 on the other side would count too.")
def one_tail(estimate: float, error: float) -> Any:
    return estimate / error, stats.norm.sf(abs(estimate / error))


@mistake(
    "wald_test",
    "Your p-value exceeds 1, because `cdf` gives the area below z. The tail is the area beyond it.",
)
def area_below(estimate: float, error: float) -> Any:
    return estimate / error, 2 * stats.norm.cdf(abs(estimate / error))


@mistake(
    "wald_test",
    "For a negative z your p-value exceeds 1. What counts is the distance from 0, whichever side z is on.",
)
def signed_tail(estimate: float, error: float) -> Any:
    return estimate / error, 2 * stats.norm.sf(estimate / error)


@mistake("wald_test", "Your z has lost its sign, which tells reinforcing from hindering.")
def unsigned_z(estimate: float, error: float) -> Any:
    return solution.wald_test(abs(estimate), error)


@mistake(
    "likelihood_ratio_test",
    "Your G is negative. The smaller model is the one with fewer coefficients, and it has the larger deviance.",
)
def negative_drop(smaller: float, larger: float, extra: int) -> Any:
    return solution.likelihood_ratio_test(larger, smaller, extra)


@mistake(
    "likelihood_ratio_test",
    "Your G is twice too large. It is twice a difference of log-likelihoods, and a deviance already holds that 2.",
)
def doubled_drop(smaller: float, larger: float, extra: int) -> Any:
    return solution.likelihood_ratio_test(2 * smaller, 2 * larger, extra)


@mistake(
    "likelihood_ratio_test",
    "You doubled the p-value. A coefficient of either sign makes G large, so the upper tail is already two-sided.",
)
def doubled_tail(smaller: float, larger: float, extra: int) -> Any:
    return smaller - larger, 2 * stats.chi2.sf(smaller - larger, extra)


@mistake(
    "likelihood_ratio_test", "That is the chance of a smaller drop than G. A p-value is the chance of a larger one."
)
def lower_tail(smaller: float, larger: float, extra: int) -> Any:
    return smaller - larger, stats.chi2.cdf(smaller - larger, extra)


@mistake(
    "likelihood_ratio_test",
    "You always use one degree of freedom. Each extra coefficient lowers the deviance by about 1 by chance alone.",
)
def one_degree(smaller: float, larger: float, extra: int) -> Any:
    return solution.likelihood_ratio_test(smaller, larger, 1)


@mistake(
    "combination_index",
    "You combine the three relative errors. That rule is for a product or a ratio, and C is a sum of two ratios. "
    "Find its three derivatives, and use the delta method.",
)
def relative_errors_combined(ed50s: Array, errors: Array) -> Any:
    index = solution.combination_index(ed50s, errors)[0]
    return index, index * np.linalg.norm(errors / ed50s)


@mistake(
    "combination_index",
    "Your fractions are upside down. Each is the mixture's dose as a share of the dose that the drug needs alone.",
)
def upside_down(ed50s: Array, errors: Array) -> Any:
    return np.sum(ed50s[:2] / ed50s[2]), solution.combination_index(ed50s, errors)[1]


@mistake(
    "combination_index",
    "Your index is half the right one. M is already the dose of each drug, and the two fractions are added.",
)
def halved_index(ed50s: Array, errors: Array) -> Any:
    return np.divide(solution.combination_index(ed50s, errors), 2)


@mistake(
    "combination_index",
    "You put standard errors on the diagonal of the covariance matrix. Variances go there.",
)
def errors_as_variances(ed50s: Array, errors: Array) -> Any:
    return solution.combination_index(ed50s, np.sqrt(errors))


@mistake(
    "combination_index",
    "Only the mixture's uncertainty is in your error. A and B are estimates too, so the "
    "line of additivity is itself uncertain.",
)
def line_taken_as_exact(ed50s: Array, errors: Array) -> Any:
    return solution.combination_index(ed50s, errors * [0, 0, 1])


@mistake(
    "combination_index",
    "You add the variances of M / A and M / B as if they were independent. They share M, "
    "so their errors are related: differentiate the whole sum with respect to M.",
)
def independent_fractions(ed50s: Array, errors: Array) -> Any:
    fractions, relative = ed50s[2] / ed50s[:2], errors / ed50s
    return fractions.sum(), np.sqrt(fractions**2 @ (relative[:2] ** 2 + relative[2] ** 2))


@mistake(
    "combination_index",
    "For integer ED50s, your derivatives are cut down to whole numbers. `np.zeros_like(ed50s)` keeps the integer "
    "type, and `np.zeros(3)` does not.",
)
def integer_derivatives(ed50s: Array, errors: Array) -> Any:
    A, B, M = ed50s
    slopes = np.array([-M / A**2, -M / B**2, 1 / A + 1 / B]).astype(ed50s.dtype)
    return M / A + M / B, np.linalg.norm(slopes * errors)


@mistake("pearson_residuals", "The signs are reversed. A residual is observed minus expected.")
def expected_minus_observed(responders: Array, mice: Array, p: Array) -> Array:
    return -solution.pearson_residuals(responders, mice, p)


@mistake(
    "pearson_residuals",
    "You divide by the root of the expected count, which suits Poisson counts. A binomial count varies less, "
    "and hardly at all when p is near 1.",
)
def poisson_variance(responders: Array, mice: Array, p: Array) -> Array:
    return (responders - mice * p) / np.sqrt(mice * p)


@mistake("pearson_residuals", "You divide by the variance. A residual is measured in standard deviations.")
def over_variance(responders: Array, mice: Array, p: Array) -> Array:
    return (responders - mice * p) / (mice * p * (1 - p))


@mistake(
    "pearson_residuals",
    "You compare shares with the standard deviation of a single mouse. The same miss in a larger group is a "
    "greater surprise, so the group's size has to enter.",
)
def one_mouse(responders: Array, mice: Array, p: Array) -> Array:
    return solution.pearson_residuals(responders / mice, 1, p)


@mistake(
    "dispersion_test",
    "You divide by the number of groups. The fit has bent towards the data, which makes the residuals too small: "
    "each coefficient costs a degree of freedom.",
)
def all_the_groups(drop: float, extra: int, residuals: Array, d: int) -> Any:
    return solution.dispersion_test(drop, extra, residuals, 0)


@mistake("dispersion_test", "Your first result is F, which is only a step towards p. Return the dispersion itself.")
def statistic_returned(drop: float, extra: int, residuals: Array, d: int) -> Any:
    phi, p = solution.dispersion_test(drop, extra, residuals, d)
    return drop / extra / phi, p


@mistake(
    "dispersion_test",
    "You have one degree of freedom too few. `n_coefficients` already counts the intercept.",
)
def intercept_twice(drop: float, extra: int, residuals: Array, d: int) -> Any:
    return solution.dispersion_test(drop, extra, residuals, d + 1)


@mistake(
    "dispersion_test",
    "Your p-value is from the chi-squared distribution, which treats it as known. "
    "It is an estimate from a few groups, and the F distribution allows for that.",
)
def dispersion_taken_as_known(drop: float, extra: int, residuals: Array, d: int) -> Any:
    phi = solution.dispersion_test(drop, extra, residuals, d)[0]
    return phi, stats.chi2.sf(drop / phi, extra)


@mistake(
    "dispersion_test",
    "You divide the drop by the root of the dispersion. That is the factor for a standard error; G behaves like "
    "a squared z.",
)
def root_of_dispersion(drop: float, extra: int, residuals: Array, d: int) -> Any:
    phi = solution.dispersion_test(drop, extra, residuals, d)[0]
    return solution.dispersion_test(drop * np.sqrt(phi), extra, residuals, d)


@mistake(
    "dispersion_test",
    "The two degrees of freedom of the F distribution have changed places. The numerator's come first.",
)
def freedoms_exchanged(drop: float, extra: int, residuals: Array, d: int) -> Any:
    phi = solution.dispersion_test(drop, extra, residuals, d)[0]
    return phi, stats.f.sf(drop / extra / phi, len(residuals) - d, extra)


@mistake("dispersion_test", "You do not divide G by `extra`. F uses the drop for each extra coefficient.")
def whole_drop(drop: float, extra: int, residuals: Array, d: int) -> Any:
    return solution.dispersion_test(drop * extra, extra, residuals, d)


@mistake("ed50_from_log_dose", "That is the logarithm of the ED50. Turn it back into mg/kg.")
def still_a_logarithm(beta: Array, covariance: Array) -> Any:
    return solution.effective_dose(beta, covariance, 0.5)


@mistake(
    "ed50_from_log_dose",
    "You exponentiate the standard error. That gives a factor to multiply and divide by, "
    "which is 1 when there is no error at all. A small error is stretched by the function's derivative.",
)
def error_exponentiated(beta: Array, covariance: Array) -> Any:
    return np.exp(solution.effective_dose(beta, covariance, 0.5))


@mistake(
    "ed50_from_log_dose",
    "Your standard error is still that of the logarithm: a relative error, with no unit. "
    "How many mg/kg is a small change in the logarithm worth at this dose?",
)
def error_of_the_logarithm(beta: Array, covariance: Array) -> Any:
    log_dose, log_error = solution.effective_dose(beta, covariance, 0.5)
    return np.exp(log_dose), log_error
