"""Probes, points and hints for lab 3."""

from typing import Any

import numpy as np
import pandas as pd

from labkit.probes import Answer, Array, Case, Cases, Exercise, Random, call


def made_up_biopsies(rng: Random, n: int, features: int) -> pd.DataFrame:
    names = ["clump_thickness", "bare_nuclei", "mitoses", "bland_chromatin"][:features]
    table = pd.DataFrame({name: rng.randint(2, 11, n).astype(float) for name in names})
    table["diagnosis"] = rng.permutation(["malignant"] * (n // 3) + ["benign"] * (n - n // 3))
    return table


def design(rng: Random, n: int, k: int) -> Array:
    """A column of ones, then correlated predictors with positive means."""
    return np.column_stack([np.ones(n), 1 + rng.normal(size=(n, k - 1)) + 0.6 * rng.normal(size=(n, 1))]).round(1)


def tiny(rng: Random) -> dict[str, Array]:
    X = np.column_stack([np.ones(3), np.sort(rng.permutation(5)[:3])])
    beta = np.array([-rng.choice([0.3, 0.7, 1.1]), rng.choice([0.2, 0.4, 0.8])])
    return {"beta": beta, "X": X, "y": np.array([0.0, 1.0, 1.0])}


def problems(rng: Random, *names: str) -> list[dict[str, Array]]:
    """The named inputs of a tiny problem and of a larger one."""
    beta = rng.uniform(0.2, 0.7, 4).round(2) * [-1, 1, -1, 1]
    larger = {"beta": beta, "X": design(rng, 20, 4), "y": rng.permutation([1.0] * 7 + [0.0] * 13)}
    return [{name: problem[name] for name in names} for problem in (tiny(rng), larger)]


def two_groups(rng: Random) -> dict[str, Array]:
    """Both labels occur at both values of the predictor, so a maximum exists."""
    x = [0, 0, 0] + [rng.randint(1, 4)] * 4
    return {"X": np.column_stack([np.ones(7), x]), "y": np.array([0.0, 0, 1, 0, 1, 1, 1])}


def overlapping(rng: Random) -> dict[str, Array]:
    """Each of twelve rows occurs with both labels, and twice more with the label that its first predictor favours."""
    rows = np.column_stack([np.ones(12), rng.permutation(np.linspace(-1, 1.75, 12)), rng.uniform(-1, 1, (12, 2))])
    favoured = rows[:, 1] > 0
    return {"X": np.tile(rows.round(2), (4, 1)), "y": np.concatenate([np.zeros(12), np.ones(12), favoured, favoured])}


def updates(f: Answer) -> Answer:
    return lambda *inputs: {"updates made": len(f(*inputs)) - 1}


def shape_of(f: Answer) -> Answer:
    """Values are compared without their containers, so a shape that matters is asked for separately."""
    return lambda *inputs: {"shape": str(np.shape(f(*inputs)))}


def whole_numbers(inputs: dict[str, Array]) -> dict[str, Array]:
    """The same inputs, with X as an array of integers."""
    return inputs | {"X": inputs["X"].astype(int)}


def large(rng: Random) -> dict[str, Array]:
    """Log-odds in the thousands, beside one ordinary row."""
    X = np.column_stack([np.ones(3), [1, rng.randint(1000, 5000), -rng.randint(1000, 5000)]])
    return {"beta": np.array([0.0, 1.0]), "X": X}


WHOLE_NUMBERS = "an X of whole numbers should work too: an integer array cannot hold the results"
LARGE = "it should stay finite for large log-odds, as `expit` does"

malignant_shares = Exercise(
    "malignant_shares",
    hints=[
        "Start with a mask that is True for the malignant rows. Use all of `biopsy`.",
        "As in the example, group that mask by another column, and take each group's mean.",
    ],
)


@malignant_shares.part("the malignant share at each score", 0)
def shares_by_score(value: Answer, rng: Random) -> Cases:
    yield Case({}, value)


prepare = Exercise(
    "prepare",
    hints=[
        "Remove the incomplete rows first, and take both X and y from what is left, so that they stay aligned.",
        "Look up `DataFrame.dropna` and `DataFrame.drop`. A comparison with a string gives True or False for each row.",
        "`np.column_stack` puts arrays side by side. How many ones does the first column need?",
    ],
)


@prepare.part("X, for a table without gaps", 1)
def predictors(f: Answer, rng: Random) -> Cases:
    for n, features in (3, 2), (10, 4):
        yield call(lambda table: f(table)[0], table=made_up_biopsies(rng, n, features))


@prepare.part("y, for a table without gaps", 0.5)
def labels(f: Answer, rng: Random) -> Cases:
    for n in 4, 13:
        yield call(lambda table: f(table)[1], table=made_up_biopsies(rng, n, 2))


@prepare.part("the number of rows kept, when values are missing", 0.5)
def gaps(f: Answer, rng: Random) -> Cases:
    for n, columns in (4, [1]), (rng.randint(10, 30), [0, 1, 1, 2]):
        table = made_up_biopsies(rng, n, 3)
        for row, column in zip(rng.permutation(n), columns):
            table.iloc[row, column] = np.nan
        yield call(lambda table: dict(zip(["rows of X", "entries of y"], map(len, f(table)))), table=table)


@prepare.part("y should be a flat array of shape (n,), not a column", 0)
def flat_labels(f: Answer, rng: Random) -> Cases:
    yield call(shape_of(lambda table: f(table)[1]), table=made_up_biopsies(rng, 4, 2))


log_likelihood = Exercise(
    "log_likelihood",
    hints=[
        "Start with the n log-odds. X already holds the ones, so there is no separate intercept to add.",
        "The first form fails when a probability rounds to 0 or 1. The second never computes a probability.",
        "The second form can still overflow in its exponential. NumPy's `logaddexp` is made for this.",
    ],
)


# The tolerance admits a tiny number added inside the logarithm. The next part finds that, and costs less.
@log_likelihood.part("ordinary log-odds", 1.5, rtol=5e-4)
def ordinary_log_odds(f: Answer, rng: Random) -> Cases:
    for problem in problems(rng, "beta", "X", "y"):
        yield call(f, **problem)


def unless_capped(value: Any) -> Any:
    """Clipping gives values that depend on the limit chosen, but all lie far above the right one."""
    return "a value between -800 and 0" if np.all((np.ravel(value) > -800) & (np.ravel(value) < 0)) else value


@log_likelihood.part("large log-odds without overflow", 0.5, measure=unless_capped)
def large_log_odds(f: Answer, rng: Random) -> Cases:
    X = np.column_stack([np.ones(3), rng.randint(1000, 5000, 3) * [1, 1, -1]])
    yield call(f, beta=np.array([0.0, 1.0]), X=X, y=np.array([1.0, 0.0, 0.0]))


@log_likelihood.part("return a plain number, not an array or a list", 0)
def plain_number(f: Answer, rng: Random) -> Cases:
    yield call(shape_of(f), **tiny(rng))


likelihood_gradient = Exercise(
    "likelihood_gradient",
    hints=[
        "First find the n probabilities with `expit`, and from them the n residuals.",
        "Entry j of the result is the sum, over the rows, of the residual times column j. One matrix product "
        "gives all k sums: which shapes have to meet?",
    ],
)


@likelihood_gradient.part("the gradient", 1)
def slope(f: Answer, rng: Random) -> Cases:
    for problem in problems(rng, "beta", "X", "y"):
        yield call(f, **problem)


@likelihood_gradient.part(LARGE, 0)
def slope_far_out(f: Answer, rng: Random) -> Cases:
    yield call(f, **large(rng), y=np.array([1.0, 0.0, 0.0]))


@likelihood_gradient.part("return a flat array of shape (k,), also when k is 1", 0)
def flat_slope(f: Answer, rng: Random) -> Cases:
    yield call(shape_of(f), **tiny(rng))
    yield call(shape_of(f), beta=np.array([0.5]), X=np.ones((3, 1)), y=np.array([0.0, 1.0, 1.0]))


gradient_descent = Exercise(
    "gradient_descent",
    hints=[
        "Keep a list of the coefficients visited, starting with the zeros. Its last item is where you are.",
        "Each pass has three jobs, in this order: find the gradient, decide whether to stop, and move.",
        "Going down -ℓ is going up ℓ. And `+=` changes an array in place, even one that is already in your list.",
    ],
)


@gradient_descent.part("the path", 1.5)
def descent_path(f: Answer, rng: Random) -> Cases:
    yield call(f, **two_groups(rng), step=0.1, max_steps=2, tol=0.0)
    yield call(f, **overlapping(rng), step=0.02, max_steps=4, tol=0.0)


@gradient_descent.part("stopping once the gradient is short", 0.5)
def descent_stops(f: Answer, rng: Random) -> Cases:
    yield call(updates(f), **two_groups(rng), step=0.2, max_steps=200, tol=0.1)
    yield call(updates(f), **overlapping(rng), step=0.05, max_steps=200, tol=0.1)


@gradient_descent.part("each row of the path should be a flat array of shape (k,)", 0)
def descent_rows(f: Answer, rng: Random) -> Cases:
    yield call(shape_of(f), **two_groups(rng), step=0.1, max_steps=2, tol=0.0)


information = Exercise(
    "information",
    hints=[
        "Find the n probabilities, and from them the n weights.",
        "Multiplying by the diagonal matrix W only scales each row of X by that row's weight.",
        "An array of shape (n, 1) broadcasts across the columns of X. The weights enter the product once.",
    ],
)


@information.part("the matrix", 2)
def curvature(f: Answer, rng: Random) -> Cases:
    for problem in problems(rng, "beta", "X"):
        yield call(f, **problem)


@information.part(LARGE, 0, atol=1e-4)
def curvature_far_out(f: Answer, rng: Random) -> Cases:
    yield call(f, **large(rng))


@information.part(WHOLE_NUMBERS, 0)
def curvature_of_integers(f: Answer, rng: Random) -> Cases:
    yield call(f, **whole_numbers(problems(rng, "beta", "X")[0]))


newton = Exercise(
    "newton",
    hints=[
        "Start from your `gradient_descent`. Only the move is different.",
        "Both the gradient and the information have to be computed afresh, at the current coefficients.",
        "`np.linalg.solve(A, b)` finds the vector that A turns into b, more accurately than an inverse would.",
    ],
)


@newton.part("the path", 2.25)
def newton_path(f: Answer, rng: Random) -> Cases:
    yield call(f, **two_groups(rng), max_steps=2, tol=0.0)
    yield call(f, **overlapping(rng), max_steps=3, tol=0.0)


@newton.part("stopping once the gradient is short", 0.5)
def newton_stops(f: Answer, rng: Random) -> Cases:
    yield call(updates(f), **two_groups(rng), max_steps=20, tol=0.001)
    yield call(updates(f), **overlapping(rng), max_steps=20, tol=1e-6)


def all_finite(path: Any) -> dict[str, bool]:
    return {"every coefficient is finite": bool(np.isfinite(path).all())}


@newton.part("a probability that rounds to 1", 0.25, measure=all_finite)
def certain_row(f: Answer, rng: Random) -> Cases:
    data = two_groups(rng)
    X = np.vstack([data["X"], [1, rng.randint(200, 300)]])
    yield call(f, X=X, y=np.append(data["y"], 1), max_steps=12, tol=0.0)


@newton.part("each row of the path should be a flat array of shape (k,), also when k is 1", 0)
def newton_rows(f: Answer, rng: Random) -> Cases:
    yield call(shape_of(f), **two_groups(rng), max_steps=2, tol=0.0)
    yield call(shape_of(f), X=np.ones((3, 1)), y=np.array([0.0, 1.0, 1.0]), max_steps=2, tol=0.0)


@newton.part(WHOLE_NUMBERS, 0)
def newton_on_integers(f: Answer, rng: Random) -> Cases:
    yield call(f, **whole_numbers(two_groups(rng)), max_steps=2, tol=0.0)


probability_plot = Exercise(
    "probability_plot",
    hints=[
        "Copy the example, and change the values, the number of bins and the label of the x axis.",
        "Write `probability_plot =` before the call of `sns.histplot`, and set the labels on the next line.",
    ],
)


@probability_plot.part("a histogram of the fitted probabilities for each diagnosis", 0)
def fitted_probabilities(value: Answer, rng: Random) -> Cases:
    yield Case({}, value)


standard_errors = Exercise(
    "standard_errors",
    hints=[
        "Read the formula from the inside out: a matrix, its inverse, the diagonal, a square root.",
        "`1 / A` inverts each entry, which is not the inverse of the matrix. See `np.linalg.inv` and `np.diag`.",
    ],
)


@standard_errors.part("the standard errors", 2)
def errors(f: Answer, rng: Random) -> Cases:
    for problem in problems(rng, "beta", "X"):
        yield call(f, **problem)


@standard_errors.part("return a flat array of shape (k,), not a column", 0)
def flat_errors(f: Answer, rng: Random) -> Cases:
    yield call(shape_of(f), **problems(rng, "beta", "X")[0])


odds_ratios = Exercise(
    "odds_ratios",
    hints=[
        "Find the two ends of each coefficient's interval first, on the log-odds scale.",
        "The same function that turns a coefficient into an odds ratio turns each end into an end. "
        "`np.column_stack` makes columns of flat arrays.",
    ],
)


# The tolerance admits the exact normal quantile in place of 1.96.
@odds_ratios.part("the ratios and their intervals", 1, rtol=1e-4)
def ratios(f: Answer, rng: Random) -> Cases:
    for k in 2, 5:
        yield call(f, beta=rng.uniform(-1, 1.5, k).round(1), se=rng.uniform(0.2, 0.7, k).round(1))


deviance_and_aic = Exercise(
    "deviance_and_aic",
    hints=[
        "Your `log_likelihood` does nearly all the work. There is nothing to fit: use the `beta` that you are given.",
        "k is the number of coefficients, which is also the number of columns of X.",
    ],
)


@deviance_and_aic.part("the deviance", 0.5, rtol=5e-4)
def deviance(f: Answer, rng: Random) -> Cases:
    for problem in problems(rng, "beta", "X", "y"):
        yield call(lambda *inputs: f(*inputs)[0], **problem)


@deviance_and_aic.part("the AIC's charge on top of the deviance", 0.5, measure=lambda v: {"AIC - D": v[1] - v[0]})
def charge(f: Answer, rng: Random) -> Cases:
    for problem in problems(rng, "beta", "X", "y"):
        yield call(f, **problem)


indicators = Exercise(
    "indicators",
    hints=[
        "Comparing an array with one string gives True or False for each row. That is one column.",
        "Go through `levels`, not through the values that happen to occur, and skip the baseline.",
    ],
)


@indicators.part("a column for each level but the baseline", 0.75)
def columns(f: Answer, rng: Random) -> Cases:
    for levels, extra in (["low", "middle", "high"], 1), (["O", "B", "A", "AB"], 6):
        yield call(f, values=rng.permutation([*levels, *rng.choice(levels, extra)]), levels=levels)


@indicators.part("a level that never occurs", 0.25, measure=lambda table: {"shape": np.shape(table)})
def absent_level(f: Answer, rng: Random) -> Cases:
    yield call(f, values=rng.permutation(["O", "A", "AB"] * rng.randint(2, 4)), levels=["O", "B", "A", "AB"])


correlation_plot = Exercise(
    "correlation_plot",
    hints=[
        "`features` is already a list of column names, so it takes the place of the example's inner list.",
        'If the numbers overlap, add `fmt=".1f"` to show one decimal.',
    ],
)


# The tolerance admits the correlations of all rows, as well as those of the complete ones.
@correlation_plot.part("the correlations of the nine scores", 0, atol=0.02)
def correlations(value: Answer, rng: Random) -> Cases:
    yield Case({}, value)


vif = Exercise(
    "vif",
    hints=[
        "Loop over the predictors. Each in turn is the target of a least-squares fit; the diagnosis plays no part.",
        "`np.delete(X, j, axis=1)` is X without column j. It keeps the ones, which the fit needs.",
        "Compare the squared residuals of that fit with the column's squared deviations from its own mean.",
    ],
)


@vif.part("the factors", 2)
def factors(f: Answer, rng: Random) -> Cases:
    second = rng.permutation([1, 2, 4, 9]) + rng.randint(0, 2)
    yield call(f, X=np.column_stack([np.ones(4), [1, 2, 3, 5], second]))
    yield call(f, X=design(rng, 25, 5))


penalised_newton = Exercise(
    "penalised_newton",
    hints=[
        "Start from your `newton`. The gradient and the information each gain one term.",
        "What is the derivative of (λ/2) β², and what is its second derivative? The penalty is subtracted from ℓ, "
        "and the information is minus the second derivative.",
        "No term of the penalty holds two different coefficients, so only the diagonal of the information changes. "
        "Position 0 changes in neither the gradient nor the information.",
    ],
)


@penalised_newton.part("the path", 2.5)
def penalised_path(f: Answer, rng: Random) -> Cases:
    yield call(f, **two_groups(rng), penalty=0.25, max_steps=2, tol=0.0)
    yield call(f, **overlapping(rng), penalty=round(rng.uniform(1.2, 1.9), 1), max_steps=3, tol=0.0)


@penalised_newton.part("stopping once the penalised gradient is short", 0.5)
def penalised_stops(f: Answer, rng: Random) -> Cases:
    yield call(updates(f), **two_groups(rng), penalty=0.25, max_steps=20, tol=0.001)
    yield call(updates(f), **overlapping(rng), penalty=1.5, max_steps=20, tol=1e-6)


@penalised_newton.part("each row of the path should be a flat array of shape (k,)", 0)
def penalised_rows(f: Answer, rng: Random) -> Cases:
    yield call(shape_of(f), **two_groups(rng), penalty=0.25, max_steps=2, tol=0.0)
