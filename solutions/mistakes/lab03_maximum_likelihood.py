"""Known mistakes in lab 3, each with its diagnosis."""

from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from scipy.special import expit

import solution
from labkit.authoring.known import accepted, mistake
from labkit.probes import Answer, Array


@mistake("malignant_shares", "These are counts. Some scores are much more common than others, so compare shares.")
def malignant_counts() -> Any:
    return (solution.biopsy["diagnosis"] == "malignant").groupby(solution.biopsy["mitoses"]).sum()


@mistake(
    "malignant_shares",
    "These shares add up to 1: they say how the malignant biopsies are spread over the scores. Divide by the "
    "number of biopsies with each score instead.",
)
def shares_of_the_malignant() -> Any:
    return solution.biopsy.query("diagnosis == 'malignant'")["mitoses"].value_counts(normalize=True).sort_index()


@mistake(
    "malignant_shares", "You left out the rows with a gap. Their `mitoses` and diagnosis are known, so use them too."
)
def complete_rows_only() -> Any:
    return (solution.complete["diagnosis"] == "malignant").groupby(solution.complete["mitoses"]).mean()


@mistake(
    "prepare",
    "X has no column of ones. Without it the model has no intercept, and scores of 0 would have to mean even odds.",
)
def no_ones(table: pd.DataFrame) -> Any:
    X, y = solution.prepare(table)
    return X[:, 1:], y


@mistake("prepare", "The ones are your last column. The rest of the lab expects the intercept in position 0.")
def ones_last(table: pd.DataFrame) -> Any:
    X, y = solution.prepare(table)
    return np.roll(X, -1, axis=1), y


@mistake(
    "prepare",
    "Benign got the label -1, as in lab 2. This lab's likelihood uses y and 1 - y as switches, so it needs 0 and 1.",
)
def signed_labels(table: pd.DataFrame) -> Any:
    X, y = solution.prepare(table)
    return X, 2 * y - 1


@mistake("prepare", "The labels are exchanged, which would turn every odds ratio upside down. Malignant is 1.")
def benign_is_one(table: pd.DataFrame) -> Any:
    X, y = solution.prepare(table)
    return X, 1 - y


@mistake(
    "prepare",
    "The incomplete rows are still there. Remove those rows, rather than filling the gaps or removing a column. "
    "Mind that pandas returns a new table and leaves the old one as it was.",
)
def gaps_kept(table: pd.DataFrame) -> Any:
    return solution.prepare(table.fillna(0))


@mistake(
    "prepare",
    "X lost the incomplete rows but y kept them, so the labels no longer line up with their cases. "
    "Take both from the same rows.",
)
def labels_of_all_rows(table: pd.DataFrame) -> Any:
    return solution.prepare(table)[0], solution.prepare(table.fillna(0))[1]


@mistake("prepare", "You look for gaps in `bare_nuclei` only. Another table may have them in any column.")
def one_column_searched(table: pd.DataFrame) -> Any:
    return solution.prepare(table.dropna(subset="bare_nuclei").fillna(0))


@mistake(
    "log_likelihood",
    "The sign is flipped: this is a loss. Probabilities are at most 1, so their logarithms cannot add up to "
    "anything positive.",
)
def negative_log_likelihood(beta: Array, X: Array, y: Array) -> Any:
    return -solution.log_likelihood(beta, X, y)


@mistake(
    "log_likelihood",
    "You averaged over the rows. Independent probabilities multiply, so their logarithms add; the deviance and "
    "the AIC depend on that.",
)
def mean_log_likelihood(beta: Array, X: Array, y: Array) -> Any:
    return solution.log_likelihood(beta, X, y) / len(y)


@mistake(
    "log_likelihood",
    "This is the cross-entropy, the loss of lab 2. The log-likelihood has the other sign, and is a sum over the rows.",
)
def cross_entropy(beta: Array, X: Array, y: Array) -> Any:
    return -solution.log_likelihood(beta, X, y) / len(y)


@mistake(
    "log_likelihood",
    "You used lab 2's margin, which needs -1/+1 labels. Here a benign case has y = 0, so its margin is 0 whatever "
    "the model says about it.",
)
def margin_form(beta: Array, X: Array, y: Array) -> Any:
    return -np.logaddexp(0, -y * (X @ beta)).sum()


@mistake(
    "log_likelihood",
    "You put the probabilities into the second form. That form takes the log-odds h, before the sigmoid.",
)
def probabilities_for_log_odds(beta: Array, X: Array, y: Array) -> Any:
    p = expit(X @ beta)
    return np.sum(y * p - np.logaddexp(0, p))


@mistake(
    "log_likelihood",
    "You pass 1 to `np.logaddexp`, which takes the exponential of both arguments. Which number has the exponential 1?",
)
def one_in_logaddexp(beta: Array, X: Array, y: Array) -> Any:
    return np.sum(y * (X @ beta) - np.logaddexp(1, X @ beta))


@mistake(
    "log_likelihood",
    "Only the malignant cases are counted, so calling everything malignant would look perfect. A benign case "
    "contributes the probability of being benign.",
)
def events_only(beta: Array, X: Array, y: Array) -> Any:
    return solution.log_likelihood(beta, X[y == 1], y[y == 1])


@mistake(
    "log_likelihood",
    "The formula is right, but for large log-odds a probability rounds to 0 or 1, and 0 times log 0 is nan. "
    "Use the form that never computes a probability.",
)
def through_probabilities(beta: Array, X: Array, y: Array) -> Any:
    p = expit(X @ beta)
    return np.sum(y * np.log(p) + (1 - y) * np.log(1 - p))


@mistake(
    "log_likelihood",
    "The formula is right, but for large log-odds your result is infinite: a number overflows, or rounds to 0, "
    "before its logarithm is taken. NumPy can take the logarithm of a sum of exponentials in one safe step.",
)
def overflow(beta: Array, X: Array, y: Array) -> Any:
    return np.sum(y * (X @ beta) - np.log(1 + np.exp(X @ beta)))


@mistake(
    "log_likelihood",
    "Your result is finite, but too high for a confident error. Clipping, or adding a tiny number inside the "
    "logarithm, limits what one case can cost. Use the form that never computes a probability.",
)
def clipped(beta: Array, X: Array, y: Array) -> Any:
    p = np.clip(expit(X @ beta), 1e-15, 1 - 1e-15)
    return np.sum(y * np.log(p) + (1 - y) * np.log(1 - p))


@mistake(
    "likelihood_gradient",
    "The sign is flipped: this is the gradient of the loss -ℓ. A malignant case with a low probability should "
    "pull the log-odds up.",
)
def gradient_of_the_loss(beta: Array, X: Array, y: Array) -> Any:
    return -solution.likelihood_gradient(beta, X, y)


@mistake(
    "likelihood_gradient",
    "You averaged over the rows. The log-likelihood is a sum, so its gradient is one too; Newton's steps would "
    "come out n times too short.",
)
def mean_gradient(beta: Array, X: Array, y: Array) -> Any:
    return solution.likelihood_gradient(beta, X, y) / len(y)


@mistake(
    "likelihood_gradient",
    "Your residuals compare the labels with the log-odds, as least squares would. Turn the log-odds into "
    "probabilities first.",
)
def linear_residuals(beta: Array, X: Array, y: Array) -> Any:
    return X.T @ (y - X @ beta)


def search(X: Array, slope: Answer, move: Answer, max_steps: int, tol: float, late: bool = False) -> Array:
    """The loop that the three fitting exercises share. With `late`, it moves before it tests the gradient."""
    path = [np.zeros(X.shape[1])]
    for _ in range(max_steps):
        g = slope(path[-1])
        short = np.linalg.norm(g) < tol
        if late or not short:
            path.append(path[-1] + move(path[-1], g))
        if short:
            break
    return np.array(path)


def slope_of(X: Array, y: Array) -> Answer:
    return lambda beta: solution.likelihood_gradient(beta, X, y)


def newton_move(X: Array, ridge: Array = 0) -> Answer:
    return lambda beta, g: np.linalg.solve(solution.information(beta, X) + ridge, g)


NO_START = "Your path lacks its first row. It begins with the zeros, before any update."
END_ONLY = "You return the last coefficients only. The plots need the whole path, one row for each point visited."
ALIASED = (
    "Every row of your path is the final one. `+=` changes an array in place, so the list holds the same array "
    "many times. Make a new array at each update."
)
ALIASED_AFTER_START = (
    "After the zeros, every row of your path is the final one. `+=` changes an array in place, even one that is "
    "already in your list. Make a new array at each update."
)
ONE_SHORT = (
    "Your path is one update short. The zeros are no update, so `max_steps` updates give one row more than that."
)
NEVER_STOPS = (
    "Your path always has `max_steps` rows after the zeros. Leave the loop once the gradient's length is below "
    "`tol`, and return only the rows that you have filled."
)
STOPS_LATE = "You make one more update after the gradient has become short enough. Test it before you move."


@mistake(
    "gradient_descent",
    "You step against the gradient of ℓ, which makes the data ever less likely. Lab 2 subtracted the gradient "
    "of a loss; `likelihood_gradient` has the opposite sign.",
)
def downhill(X: Array, y: Array, step: float, max_steps: int, tol: float) -> Any:
    return solution.gradient_descent(X, y, -step, max_steps, tol)


@mistake("gradient_descent", "Your steps are n times too short. This lab steps by the summed gradient, not its mean.")
def averaged_steps(X: Array, y: Array, step: float, max_steps: int, tol: float) -> Any:
    return solution.gradient_descent(X, y, step / len(y), max_steps, tol)


@mistake("gradient_descent", NO_START)
def descent_without_start(*inputs: Any) -> Any:
    return solution.gradient_descent(*inputs)[1:]


@mistake("gradient_descent", END_ONLY)
def descent_end_only(*inputs: Any) -> Any:
    return solution.gradient_descent(*inputs)[-1]


@mistake("gradient_descent", ALIASED)
def descent_aliased(*inputs: Any) -> Any:
    path = solution.gradient_descent(*inputs)
    return [path[-1]] * len(path)


def overwritten(path: Array) -> Any:
    return [path[0]] + [path[-1]] * (len(path) - 1)


@mistake("gradient_descent", ALIASED_AFTER_START)
def descent_aliased_after_start(*inputs: Any) -> Any:
    return overwritten(solution.gradient_descent(*inputs))


@mistake("gradient_descent", ONE_SHORT)
def descent_one_short(X: Array, y: Array, step: float, max_steps: int, tol: float) -> Any:
    return solution.gradient_descent(X, y, step, max_steps - 1, tol)


@mistake("gradient_descent", NEVER_STOPS)
def descent_never_stops(X: Array, y: Array, step: float, max_steps: int, tol: float) -> Any:
    return solution.gradient_descent(X, y, step, max_steps, 0)


@mistake("gradient_descent", STOPS_LATE)
def descent_stops_late(X: Array, y: Array, step: float, max_steps: int, tol: float) -> Any:
    return search(X, slope_of(X, y), lambda _, g: step * g, max_steps, tol, late=True)


@mistake(
    "gradient_descent",
    "You stop when the move is short, so a tiny step size would look like convergence. Test the gradient itself.",
)
def stops_on_short_move(X: Array, y: Array, step: float, max_steps: int, tol: float) -> Any:
    return solution.gradient_descent(X, y, step, max_steps, tol / step)


@mistake("gradient_descent", "Every update repeats the first. Compute the gradient again at the newest coefficients.")
def stale_gradient(X: Array, y: Array, step: float, max_steps: int, tol: float) -> Any:
    return np.outer(range(max_steps + 1), step * solution.likelihood_gradient(np.zeros(X.shape[1]), X, y))


@mistake(
    "information",
    "The weights are missing: this is the curvature of least squares. Here a case counts for less the surer "
    "the model is of it.",
)
def unweighted(beta: Array, X: Array) -> Any:
    return X.T @ X


@mistake(
    "information",
    "You weight each row by its probability. The weight is the slope of the sigmoid, which is small at both ends.",
)
def weighted_by_p(beta: Array, X: Array) -> Any:
    return (X.T * expit(X @ beta)) @ X


@mistake("information", "The weights enter twice, because you scaled both copies of X. There is one W in the product.")
def weighted_twice(beta: Array, X: Array) -> Any:
    return (X.T * (expit(X @ beta) * expit(-X @ beta)) ** 2) @ X


@mistake(
    "information",
    "This is the second derivative of ℓ itself. The information has the opposite sign, so its diagonal is positive.",
)
def hessian(beta: Array, X: Array) -> Any:
    return -solution.information(beta, X)


@mistake(
    "information",
    "You averaged over the rows. Information adds up: with a mean, the standard errors would not shrink as "
    "cases are added.",
)
def mean_information(beta: Array, X: Array) -> Any:
    return solution.information(beta, X) / len(X)


@mistake(
    "newton",
    "You step away from the maximum. Books that subtract the step use the second derivative; the information "
    "already holds that minus sign.",
)
def step_subtracted(X: Array, y: Array, max_steps: int, tol: float) -> Any:
    return search(X, slope_of(X, y), lambda beta, g: -newton_move(X)(beta, g), max_steps, tol)


@mistake(
    "newton",
    "The first update is right, but you keep the information of the starting point. The weights change with "
    "the coefficients: that is the 'reweighted' of IRLS.",
)
def stale_information(X: Array, y: Array, max_steps: int, tol: float) -> Any:
    return search(X, slope_of(X, y), lambda beta, g: newton_move(X)(0 * beta, g), max_steps, tol)


@mistake(
    "newton",
    "The first update is right, but only because it starts from zeros. The linear system gives the move, "
    "and you take it for the new coefficients.",
)
def move_as_position(X: Array, y: Array, max_steps: int, tol: float) -> Any:
    return search(X, slope_of(X, y), lambda beta, g: newton_move(X)(beta, g) - beta, max_steps, tol)


@mistake(
    "newton",
    "You divide by the diagonal of the information only, which ignores how the coefficients affect one another. "
    "Solve the whole linear system.",
)
def diagonal_only(X: Array, y: Array, max_steps: int, tol: float) -> Any:
    return search(X, slope_of(X, y), lambda beta, g: g / np.diag(solution.information(beta, X)), max_steps, tol)


@mistake("newton", NO_START)
def newton_without_start(*inputs: Any) -> Any:
    return solution.newton(*inputs)[1:]


@mistake("newton", END_ONLY)
def newton_end_only(*inputs: Any) -> Any:
    return solution.newton(*inputs)[-1]


@mistake("newton", ALIASED)
def newton_aliased(*inputs: Any) -> Any:
    path = solution.newton(*inputs)
    return [path[-1]] * len(path)


@mistake("newton", ALIASED_AFTER_START)
def newton_aliased_after_start(*inputs: Any) -> Any:
    return overwritten(solution.newton(*inputs))


@mistake("newton", ONE_SHORT)
def newton_one_short(X: Array, y: Array, max_steps: int, tol: float) -> Any:
    return solution.newton(X, y, max_steps - 1, tol)


@mistake("newton", NEVER_STOPS)
def newton_never_stops(X: Array, y: Array, max_steps: int, tol: float) -> Any:
    return solution.newton(X, y, max_steps, 0)


@mistake("newton", STOPS_LATE + " The rule looks at the gradient, not at the length of the move.")
def newton_stops_late(X: Array, y: Array, max_steps: int, tol: float) -> Any:
    return search(X, slope_of(X, y), newton_move(X), max_steps, tol, late=True)


@mistake(
    "newton",
    "Your updates are right until a probability rounds to 1. Its weight is then 0, and the least-squares form "
    "gives 0/0. Use the form that never divides by a weight.",
)
def divides_by_weight(X: Array, y: Array, max_steps: int, tol: float) -> Any:
    def move(beta: Array, g: Array) -> Array:
        p = expit(X @ beta)
        w = p * (1 - p)
        return np.linalg.solve((X.T * w) @ X, (X.T * w) @ (X @ beta + (y - p) / w)) - beta

    return search(X, slope_of(X, y), move, max_steps, tol)


def histogram(values: Array, **options: Any) -> Any:
    ax = sns.histplot(x=values, hue=solution.diagnosis, bins=10, ax=Figure().subplots(), **options)
    ax.set(xlabel="probability")
    return ax


@accepted("probability_plot")
def bins_from_0_to_1() -> Any:
    return histogram(solution.p_hat, binrange=(0, 1))


@accepted("probability_plot")
def bars_side_by_side() -> Any:
    return histogram(solution.p_hat, multiple="dodge")


@mistake("probability_plot", "These are the example's least-squares values. Draw the probabilities `p_hat`.")
def values_of_the_example() -> Any:
    return histogram(solution.line_values)


@mistake("standard_errors", "These are the variances. A standard error is in the same unit as its coefficient.")
def variances(beta: Array, X: Array) -> Any:
    return solution.standard_errors(beta, X) ** 2


@mistake(
    "standard_errors",
    "You inverted the diagonal entries one by one. That treats all the other coefficients as known, and makes "
    "the errors too small. Invert the whole matrix first.",
)
def entries_inverted(beta: Array, X: Array) -> Any:
    return np.diag(solution.information(beta, X)) ** -0.5


@mistake("standard_errors", "The matrix is not inverted, so more information would give you larger errors.")
def not_inverted(beta: Array, X: Array) -> Any:
    return np.diag(solution.information(beta, X)) ** 0.5


@mistake(
    "standard_errors",
    "You divided by √n, as for the standard error of a mean. The information is a sum over the rows, so it "
    "has already counted them.",
)
def divided_by_root_n(beta: Array, X: Array) -> Any:
    return solution.standard_errors(beta, X) / np.sqrt(len(X))


@mistake(
    "odds_ratios",
    "You add the margin to the odds ratio, but the standard error belongs to the log-odds scale. Such an "
    "interval can even include negative odds. Find the ends first, and transform them afterwards.",
)
def margin_after_exp(beta: Array, se: Array) -> Any:
    return np.exp(beta)[:, None] + np.outer(se, [0, -1.96, 1.96])


@mistake("odds_ratios", "Your interval reaches one standard error to each side, which covers about 68%, not 95%.")
def one_standard_error(beta: Array, se: Array) -> Any:
    return solution.odds_ratios(beta, se / 1.96)


@mistake("odds_ratios", "These are still log-odds. Adding to the log-odds multiplies the odds: by how much?")
def still_log_odds(beta: Array, se: Array) -> Any:
    return np.log(solution.odds_ratios(beta, se))


@mistake("odds_ratios", "The ratios are right, but the intervals' ends are still log-odds. Convert them too.")
def ends_still_log_odds(beta: Array, se: Array) -> Any:
    return np.column_stack([np.exp(beta), np.log(solution.odds_ratios(beta, se)[:, 1:])])


@mistake("odds_ratios", "These are probabilities. `expit` turns log-odds into a probability, and `np.exp` into odds.")
def probabilities_for_odds(beta: Array, se: Array) -> Any:
    return expit(still_log_odds.answer(beta, se))


@mistake("odds_ratios", "The numbers are right, but the table is on its side. Each coefficient gets a row.")
def three_rows(beta: Array, se: Array) -> Any:
    return solution.odds_ratios(beta, se).T


@mistake("deviance_and_aic", "Your deviance is half what it should be: the factor 2 is missing.")
def half_deviance(beta: Array, X: Array, y: Array) -> Any:
    return -solution.log_likelihood(beta, X, y) + np.array([0, 2 * len(beta)])


@mistake("deviance_and_aic", "Your deviance is negative. It measures misfit, from 0 upwards, while ℓ is below 0.")
def negative_deviance(beta: Array, X: Array, y: Array) -> Any:
    return 2 * solution.log_likelihood(beta, X, y) + np.array([0, 2 * len(beta)])


@mistake("deviance_and_aic", "Your AIC does not charge for the intercept. It is estimated from the data too.")
def intercept_free(beta: Array, X: Array, y: Array) -> Any:
    return np.subtract(solution.deviance_and_aic(beta, X, y), [0, 2])


@mistake("deviance_and_aic", "Your AIC charges for one coefficient too many. `beta` already includes the intercept.")
def intercept_twice(beta: Array, X: Array, y: Array) -> Any:
    return np.add(solution.deviance_and_aic(beta, X, y), [0, 2])


@mistake(
    "deviance_and_aic",
    "You charge 1 for each coefficient, which is only what pure noise gains on average. The AIC charges twice that.",
)
def half_charge(beta: Array, X: Array, y: Array) -> Any:
    return np.subtract(solution.deviance_and_aic(beta, X, y), [0, len(beta)])


@mistake("deviance_and_aic", "Your AIC charges for each row of X. The charge is for the coefficients, one to a column.")
def rows_charged(beta: Array, X: Array, y: Array) -> Any:
    return -2 * solution.log_likelihood(beta, X, y) + np.array([0, 2 * len(X)])


@mistake(
    "indicators",
    "The baseline has a column too. The columns then add up to the intercept's ones, and no single set of "
    "coefficients is best.",
)
def every_level(values: Array, levels: list[str]) -> Any:
    return solution.indicators(values, ["", *levels])


@mistake("indicators", "You left out the last level. The baseline, against which the others are read, is the first.")
def last_as_baseline(values: Array, levels: list[str]) -> Any:
    return solution.indicators(values, ["", *levels[:-1]])


@mistake(
    "indicators",
    "Your levels are in alphabetical order, as `np.unique` and `pd.get_dummies` give them, which changes the "
    "baseline. Follow the order of `levels`.",
)
def alphabetical(values: Array, levels: list[str]) -> Any:
    return solution.indicators(values, sorted(set(values)))


@mistake(
    "indicators",
    "A level that does not occur gets no column, so new data would not line up with the coefficients. "
    "It needs a column of zeros.",
)
def present_levels_only(values: Array, levels: list[str]) -> Any:
    return solution.indicators(values, [level for level in levels if level in values])


@mistake("correlation_plot", "These are covariances, which depend on each score's spread. Use `corr`.")
def covariances() -> Any:
    return sns.heatmap(solution.complete[solution.features].cov(), ax=Figure().subplots())


@mistake("vif", "These are the values of R². The factor is 1 when R² is 0, and grows without limit as R² nears 1.")
def r_squared(X: Array) -> Any:
    return 1 - 1 / solution.vif(X)


@mistake("vif", "Your factors are upside down: these are the shares that the other predictors leave unexplained.")
def tolerances(X: Array) -> Any:
    return 1 / solution.vif(X)


@mistake("vif", "You square R² once more. The formula on the right gives R² itself, not R.")
def squared_again(X: Array) -> Any:
    return 1 / (1 - r_squared.answer(X) ** 2)


@mistake("vif", "Your factors are 1 / R². The ratio of the two sums is the share that is not explained, 1 - R².")
def one_over_r_squared(X: Array) -> Any:
    return 1 / r_squared.answer(X)


@mistake(
    "vif",
    "Your fits leave out the column of ones, so they are forced through the origin. The ones get no factor of "
    "their own, but they belong in every fit.",
)
def through_the_origin(X: Array) -> Any:
    Z = X[:, 1:]
    return len(Z) * Z.var(axis=0) * np.diag(np.linalg.inv(Z.T @ Z))


@mistake(
    "vif",
    "Your R² compares the residuals with the column's raw squares, so a large mean looks like collinearity. "
    "Measure its spread about its mean.",
)
def uncentred(X: Array) -> Any:
    return (np.sum(X**2, axis=0) * np.diag(np.linalg.inv(X.T @ X)))[1:]


@mistake(
    "vif",
    "You use each predictor's strongest correlation with one other. Several together can determine a predictor "
    "that no single one resembles, so fit it on all the others at once.",
)
def strongest_pair(X: Array) -> Any:
    squares = np.corrcoef(X[:, 1:].T) ** 2 - np.eye(X.shape[1] - 1)
    return 1 / (1 - squares.max(axis=0))


@mistake(
    "vif",
    "Every factor is infinite, so every fit is perfect. Is the target column still among those that you fit it on?",
)
def fitted_on_itself(X: Array) -> Any:
    return np.full(X.shape[1] - 1, np.inf)


def ridge_search(X: Array, y: Array, pull: float, bend: float, max_steps: int, tol: float, **how: bool) -> Array:
    """Penalised Newton, with one strength in the gradient and another in the information."""
    charged = np.diag([float(how.get("intercept", False))] + [1.0] * (X.shape[1] - 1))

    def slope(beta: Array) -> Array:
        return solution.likelihood_gradient(beta, X, y) - pull * charged @ beta

    return search(X, slope, newton_move(X, bend * charged), max_steps, tol, how.get("late", False))


@mistake(
    "penalised_newton",
    "You penalise the intercept too. That pulls the log-odds at x = 0 towards even odds, so the fit would "
    "change if a predictor were merely shifted.",
)
def intercept_penalised(X: Array, y: Array, penalty: float, max_steps: int, tol: float) -> Any:
    return ridge_search(X, y, penalty, penalty, max_steps, tol, intercept=True)


@mistake(
    "penalised_newton",
    "The penalty is in your information but not in your gradient. That only shortens the steps: they still "
    "head for the unpenalised maximum, if there is one.",
)
def gradient_unpenalised(X: Array, y: Array, penalty: float, max_steps: int, tol: float) -> Any:
    return ridge_search(X, y, 0, penalty, max_steps, tol)


@mistake(
    "penalised_newton",
    "The penalty is in your gradient but not in your information. It adds curvature too, and without that "
    "the steps overshoot.",
)
def information_unpenalised(X: Array, y: Array, penalty: float, max_steps: int, tol: float) -> Any:
    return ridge_search(X, y, penalty, 0, max_steps, tol)


@mistake(
    "penalised_newton",
    "The penalty has the wrong sign in your gradient, so it rewards large coefficients. It has to pull each "
    "one towards 0.",
)
def penalty_pushes(X: Array, y: Array, penalty: float, max_steps: int, tol: float) -> Any:
    return ridge_search(X, y, -penalty, penalty, max_steps, tol)


@mistake(
    "penalised_newton",
    "The penalty has the wrong sign in your information. A penalty sharpens the peak: it is "
    "subtracted from ℓ, and the information is minus the second derivative.",
)
def penalty_flattens(X: Array, y: Array, penalty: float, max_steps: int, tol: float) -> Any:
    return ridge_search(X, y, penalty, -penalty, max_steps, tol)


def search_with_added(X: Array, y: Array, penalty: float, added: Array, max_steps: int, tol: float) -> Array:
    """Penalised Newton with the right gradient, and `added` as the penalty's part of the information."""

    def slope(beta: Array) -> Array:
        return solution.likelihood_gradient(beta, X, y) - penalty * np.append(0, beta[1:])

    return search(X, slope, newton_move(X, added), max_steps, tol)


OFF_DIAGONAL = (
    "Your penalty reaches entries off the diagonal of the information: NumPy spreads a number or a flat array "
    "over every row. No term of the penalty holds two different coefficients, so those entries must not change."
)


@mistake("penalised_newton", OFF_DIAGONAL)
def number_added(X: Array, y: Array, penalty: float, max_steps: int, tol: float) -> Any:
    return search_with_added(X, y, penalty, penalty, max_steps, tol)


@mistake("penalised_newton", OFF_DIAGONAL)
def flat_array_added(X: Array, y: Array, penalty: float, max_steps: int, tol: float) -> Any:
    return search_with_added(X, y, penalty, penalty * (np.arange(X.shape[1]) > 0), max_steps, tol)


@mistake(
    "penalised_newton",
    "Your gradient leaves the intercept unpenalised, but your information does not. The penalty "
    "adds no curvature in its direction.",
)
def intercept_bent(X: Array, y: Array, penalty: float, max_steps: int, tol: float) -> Any:
    return search_with_added(X, y, penalty, penalty * np.eye(X.shape[1]), max_steps, tol)


@mistake(
    "penalised_newton",
    "Your intercept is set back to 0 before each update. After `other = beta`, both names mean the same array, so "
    "`other[0] = 0` changes `beta` too. Use `beta.copy()`.",
)
def intercept_erased(X: Array, y: Array, penalty: float, max_steps: int, tol: float) -> Any:
    charged = np.arange(X.shape[1]) > 0

    def slope(beta: Array) -> Array:
        return solution.likelihood_gradient(beta, X, y) - penalty * charged * beta

    def move(beta: Array, g: Array) -> Array:
        return newton_move(X, penalty * np.diag(charged))(charged * beta, g) - ~charged * beta

    return search(X, slope, move, max_steps, tol)


@mistake(
    "penalised_newton",
    "You subtract λ itself from the gradient. The penalty's derivative also depends on the coefficient: "
    "differentiate (λ/2) β² again.",
)
def constant_pull(X: Array, y: Array, penalty: float, max_steps: int, tol: float) -> Any:
    pull = penalty * (np.arange(X.shape[1]) > 0)
    return search(X, lambda beta: slope_of(X, y)(beta) - pull, newton_move(X, np.diag(pull)), max_steps, tol)


@mistake("penalised_newton", "Your penalty is twice too strong. What does differentiating a square do to the half?")
def doubled_penalty(X: Array, y: Array, penalty: float, max_steps: int, tol: float) -> Any:
    return solution.penalised_newton(X, y, 2 * penalty, max_steps, tol)


@mistake(
    "penalised_newton",
    "You never stop early. Test the penalised gradient: the gradient of ℓ alone does not vanish at this maximum.",
)
def penalised_never_stops(X: Array, y: Array, penalty: float, max_steps: int, tol: float) -> Any:
    return solution.penalised_newton(X, y, penalty, max_steps, 0)


@mistake("penalised_newton", STOPS_LATE)
def penalised_stops_late(X: Array, y: Array, penalty: float, max_steps: int, tol: float) -> Any:
    return ridge_search(X, y, penalty, penalty, max_steps, tol, late=True)
