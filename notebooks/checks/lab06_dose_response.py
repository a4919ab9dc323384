"""Probes, points and hints for lab 6."""

from typing import Any

import numpy as np
import pandas as pd

from labkit.probes import Answer, Array, Case, Cases, Exercise, Random, call


def counts(rng: Random, n: int) -> dict[str, Array]:
    """Groups of unequal size, each with some responders and some others, in a rising share."""
    mice = rng.permutation(np.resize([10, 20, 40], n))
    shares = np.linspace(0.2, 0.8, n) + rng.uniform(-0.1, 0.1, n)
    return {"responders": (mice * shares).round().astype(int), "mice": mice}


def predictions(rng: Random, n: int) -> dict[str, Array]:
    return counts(rng, n) | {"p": rng.choice([0.1, 0.2, 0.3, 0.4, 0.6, 0.7, 0.8, 0.9], n, replace=False)}


def line(rng: Random) -> dict[str, Array]:
    """A rising line whose intercept and slope are negatively correlated, as fitted ones are."""
    beta = np.array([-rng.randint(41, 60), rng.randint(15, 35)]) / 10
    shared = -rng.randint(11, 19) / 100
    return {"beta": beta, "covariance": np.array([[rng.randint(5, 10) / 10, shared], [shared, 0.1]])}


def example_line() -> dict[str, Array]:
    """The line of the docstrings' examples, whose coefficients are integers."""
    return {"beta": np.array([-4, 2]), "covariance": np.array([[1, -0.25], [-0.25, 0.25]])}


def item(f: Answer, index: int) -> Answer:
    return lambda *inputs: list(f(*inputs))[index]


select_series = Exercise(
    "select_series",
    hints=[
        "Each series is picked out by one comparison, between a dose column and 0 or between the two dose columns.",
        "Morphine alone means that there is no delta-9. Asking for some morphine as well would lose the control.",
        "Choose the rows and the dose column by `name`, then take three columns from those rows.",
    ],
)


def made_up_groups(rng: Random, n: int) -> pd.DataFrame:
    a, b, both = (rng.permutation(9)[:n] + 1.0 for _ in range(3))
    doses = [(0.0, 0.0), *((x, 0.0) for x in a), *((0.0, x) for x in b), *((x, x) for x in both)]
    table = pd.DataFrame(rng.permutation(doses), columns=["morphine", "delta9"])
    return table.assign(responders=rng.randint(0, 9, len(table)), mice=rng.randint(8, 13, len(table)))


def columns(f: Answer) -> Answer:
    return lambda *inputs: dict(zip(["dose", "responders", "mice"], f(*inputs)))


@select_series.part("each drug alone", 1)
def single_drugs(f: Answer, rng: Random) -> Cases:
    for n, name in (1, "morphine"), (3, "delta9"), (4, "morphine"):
        yield call(columns(f), groups=made_up_groups(rng, n), name=name)


@select_series.part("the mixture", 0.5)
def mixture(f: Answer, rng: Random) -> Cases:
    for n in 1, 4:
        yield call(columns(f), groups=made_up_groups(rng, n), name="mixture")


working_doses = Exercise(
    "working_doses",
    hints=[
        "First keep the rows of `trials` whose share is high enough. Then group them, as in the example.",
        "The example takes the highest dose of each series. Which summary do you need?",
    ],
)


@working_doses.part("the lowest working dose of each series", 0)
def lowest_doses(answer: Answer, rng: Random) -> Cases:
    yield Case({}, answer)


empirical_logit = Exercise(
    "empirical_logit",
    hints=[
        "Odds compare the responders with the mice that did not respond, and not with the whole group.",
        "Both counts get their half before you divide. `np.log` works on whole arrays.",
    ],
)


@empirical_logit.part("the empirical logits", 1)
def logits(f: Answer, rng: Random) -> Cases:
    yield call(f, responders=np.array([0, rng.randint(1, 5), 10]), mice=np.array([10, 10, 10]))
    yield call(f, **counts(rng, 6))


logit_plot = Exercise(
    "logit_plot",
    hints=[
        "Call your `empirical_logit` on the columns `r` and `m` of `trials`. `.to_numpy()` makes a column an array.",
        "Start with `fig, logit_plot = plt.subplots()`. Give seaborn your logits as `y`, and `ax=logit_plot`.",
    ],
)


@logit_plot.part("the empirical logits of each series", 0)
def drawn_logits(answer: Answer, rng: Random) -> Cases:
    yield Case({}, answer)


deviance = Exercise(
    "deviance",
    hints=[
        "Each group has two observed counts, the responders and the others, and an expected count for each.",
        "NumPy makes nan of 0 * log(0). `xlogy`, imported at the top, takes the factor and the ratio separately.",
    ],
)


# These two tolerances allow for a small number inside the logarithms. The last part names that habit.
@deviance.part("groups in which some mice respond", 1.5, rtol=1e-3, atol=5e-3)
def ordinary_groups(f: Answer, rng: Random) -> Cases:
    for n in 2, 6:
        yield call(f, **predictions(rng, n))


@deviance.part("groups in which none or all respond", 0.5, rtol=1e-3)
def extreme_groups(f: Answer, rng: Random) -> Cases:
    yield call(f, **predictions(rng, 3) | {"responders": np.array([0, 3, 10]), "mice": np.array([10, 10, 10])})


def size_of_deviance(value: float) -> dict[str, Any]:
    """With any usual floor under the probabilities, the deviance of the case below is under 1,000."""
    return {"deviance": "below 1,000" if value < 1000 else value}


@deviance.part("it should stay accurate for a tiny probability", 0, rtol=1e-3, measure=size_of_deviance)
def tiny_probability(f: Answer, rng: Random) -> Cases:
    yield call(f, responders=np.array([rng.randint(3, 7), 5]), mice=np.array([10, 10]), p=np.array([1e-100, 0.5]))


fit_binomial = Exercise(
    "fit_binomial",
    hints=[
        "Each pass computes the probabilities from the current beta, then g of shape (d,), then I of shape "
        "(d, d), and then the step. The group sizes appear in both g and I.",
        "`X.T @ v` adds up the rows of X weighted by v. For I, multiply each row of X by its weight "
        "(`weights[:, None]` has the shape for that) before one such product.",
        "`np.linalg.solve(I, g)` gives the step. The covariance needs the whole inverse, of the last I.",
    ],
)


def experiments(rng: Random) -> list[dict[str, Array]]:
    small = {"X": np.array([[1.0, 0], [1, 1], [1, 2]]), **counts(rng, 3)}
    X = np.column_stack([np.ones(8), np.arange(8) / 2, rng.permutation([0, 0, 1, 1]).repeat(2)])
    large = {"X": X, **counts(rng, 8)}
    large["responders"][[0, -1]] = 0, large["mice"][-1]
    return [small, large]


@fit_binomial.part("beta", 1.5, rtol=1e-4, atol=1e-5)
def coefficients(f: Answer, rng: Random) -> Cases:
    for experiment in experiments(rng):
        yield call(item(f, 0), **experiment)


@fit_binomial.part("the covariance matrix", 1, rtol=1e-4, atol=1e-6)
def covariance_matrix(f: Answer, rng: Random) -> Cases:
    for experiment in experiments(rng):
        yield call(item(f, 1), **experiment)


@fit_binomial.part("beta when every coefficient is negative", 0.25, rtol=1e-4, atol=1e-5)
def falling_line(f: Answer, rng: Random) -> Cases:
    responders = np.array([rng.randint(5, 8), rng.randint(2, 5), 1])
    yield call(item(f, 0), X=np.array([[1.0, 0], [1, 1], [1, 2]]), responders=responders, mice=np.full(3, 20))


@fit_binomial.part("beta for an integer X, as in the docstring's example", 0.25, rtol=1e-4, atol=1e-5)
def integer_design(f: Answer, rng: Random) -> Cases:
    yield call(item(f, 0), X=np.array([[1, 0], [1, 1]]), responders=np.array([5, 8]), mice=np.array([10, 10]))
    yield call(item(f, 0), X=np.array([[1, 0], [1, 1], [1, 3]]), **counts(rng, 3))


@fit_binomial.part("later cells need beta in the flat shape (d,), not as a column", 0)
def flat_coefficients(f: Answer, rng: Random) -> Cases:
    yield call(lambda *inputs: f"shape {np.shape(item(f, 0)(*inputs))}", **experiments(rng)[0])


delta_method = Exercise(
    "delta_method",
    hints=[
        "The variance is the sum, over all pairs (j, k), of gradient[j] times covariance[j, k] times gradient[k].",
        "`@` multiplies a flat vector with a matrix from either side. Is the result a variance or a standard error?",
    ],
)


@delta_method.part("the standard error", 1.5)
def propagated(f: Answer, rng: Random) -> Cases:
    yield call(f, gradient=np.array([1.0, rng.randint(2, 6)]), covariance=np.array([[9.0, -1.0], [-1.0, 2.0]]))
    root = rng.normal(size=(3, 5)).round(1)
    yield call(f, gradient=rng.uniform(0.5, 2, 3).round(1) * [1, -1, 1], covariance=root @ root.T)
    yield call(f, gradient=np.array([1, 2]), covariance=np.array([[4, -1], [-1, 1]]))


effective_dose = Exercise(
    "effective_dose",
    hints=[
        "`level` is a probability, and the line gives log-odds. Convert it first: a half becomes 0.",
        "For each derivative, treat the other coefficient as a constant. The dose is linear in the intercept, and "
        "a constant times 1 / slope in the slope.",
        "Check your signs: raising either coefficient makes the drug work sooner, and so lowers a positive dose.",
    ],
)


@effective_dose.part("the ED50", 0.75)
def median_dose(f: Answer, rng: Random) -> Cases:
    for _ in range(2):
        yield call(item(f, 0), **line(rng), level=0.5)


@effective_dose.part("the ED50's standard error", 1, rtol=1e-4)
def median_dose_error(f: Answer, rng: Random) -> Cases:
    for _ in range(2):
        yield call(item(f, 1), **line(rng), level=0.5)


@effective_dose.part("the dose at other levels", 0.5)
def other_doses(f: Answer, rng: Random) -> Cases:
    for level in 0.9, rng.randint(15, 40) / 100:
        yield call(item(f, 0), **line(rng), level=level)


@effective_dose.part("the standard error at other levels", 0.5, rtol=1e-4)
def other_errors(f: Answer, rng: Random) -> Cases:
    for level in 0.9, rng.randint(15, 40) / 100:
        yield call(item(f, 1), **line(rng), level=level)


@effective_dose.part("the standard error for an integer beta, as in the docstring's example", 0.25, rtol=1e-4)
def integer_line_error(f: Answer, rng: Random) -> Cases:
    yield call(item(f, 1), **example_line(), level=0.5)


wald_test = Exercise(
    "wald_test",
    hints=[
        "`stats.norm.sf(t)` is the chance that a standard normal value exceeds t.",
        "Sketch the bell curve and shade everything further from 0 than z. How many tails is that? Does your "
        "code shade the same area for a negative z?",
    ],
)


@wald_test.part("z and p for a positive estimate", 0.75)
def positive_estimate(f: Answer, rng: Random) -> Cases:
    for error in 2.0, rng.randint(12, 18) / 10:
        yield call(f, estimate=rng.randint(21, 45) / 10, error=error)


@wald_test.part("z and p for a negative estimate", 0.25)
def negative_estimate(f: Answer, rng: Random) -> Cases:
    yield call(f, estimate=-rng.randint(21, 45) / 10, error=2.0)


likelihood_ratio_test = Exercise(
    "likelihood_ratio_test",
    hints=[
        "The smaller model fits worse, so it has the larger deviance. G is never negative.",
        "`stats.chi2.sf` takes the statistic and then the degrees of freedom.",
    ],
)


def two_deviances(rng: Random) -> dict[str, float]:
    larger = float(rng.randint(10, 30))
    return {"deviance_smaller": larger + rng.randint(5, 16) / 2, "deviance_larger": larger}


@likelihood_ratio_test.part("G and p for one extra coefficient", 0.75)
def one_extra(f: Answer, rng: Random) -> Cases:
    for _ in range(2):
        yield call(f, **two_deviances(rng), extra=1)


@likelihood_ratio_test.part("G and p for several extra coefficients", 0.25)
def several_extra(f: Answer, rng: Random) -> Cases:
    yield call(f, **two_deviances(rng), extra=rng.randint(2, 5))


combination_index = Exercise(
    "combination_index",
    hints=[
        "C is a function of three estimates, so its gradient has three entries. M appears in both terms.",
        "The derivative of 1 / A with respect to A is -1 / A². A larger ED50 of either drug alone lowers C.",
        "`np.diag` makes a diagonal matrix from a vector. A covariance matrix holds variances, not standard errors.",
    ],
)


def three_doses(rng: Random) -> dict[str, Array]:
    ed50s = np.array([rng.randint(6, 10), rng.randint(3, 6), rng.randint(12, 19) / 10])
    return {"ed50s": ed50s, "errors": rng.permutation([0.2, 0.3, 0.5])}


@combination_index.part("the index", 1)
def index(f: Answer, rng: Random) -> Cases:
    for _ in range(2):
        yield call(item(f, 0), **three_doses(rng))


@combination_index.part("its standard error", 1.25, rtol=1e-4)
def index_error(f: Answer, rng: Random) -> Cases:
    for _ in range(2):
        yield call(item(f, 1), **three_doses(rng))


@combination_index.part("the standard error for integer ED50s, as in the docstring's example", 0.25, rtol=1e-4)
def integer_index_error(f: Answer, rng: Random) -> Cases:
    yield call(item(f, 1), ed50s=np.array([4, 4, 1]), errors=np.array([1.6, 3.2, 0.4]))


pearson_residuals = Exercise(
    "pearson_residuals",
    hints=[
        "Work in counts: how many responders does the model expect in each group, and how many more were seen?",
        "Divide by the count's standard deviation under the model, which is the square root of its variance.",
    ],
)


@pearson_residuals.part("the residuals", 1)
def standardised_misses(f: Answer, rng: Random) -> Cases:
    for n in 2, 6:
        yield call(f, **predictions(rng, n))


residual_plot = Exercise(
    "residual_plot",
    hints=[
        "`sns.scatterplot` takes a table and the names of two columns, just as `sns.lineplot` does.",
        "Start with `fig, residual_plot = plt.subplots()`, and give seaborn `ax=residual_plot`.",
    ],
)


@residual_plot.part("the residual of each group", 0)
def drawn_residuals(answer: Answer, rng: Random) -> Cases:
    yield Case({}, answer)


dispersion_test = Exercise(
    "dispersion_test",
    hints=[
        "The number of groups is the number of residuals. Each fitted coefficient uses up one degree of freedom.",
        "`stats.f.sf` takes the statistic and then two degrees of freedom: the numerator's first, then the "
        "dispersion's.",
    ],
)


def misfit(rng: Random, n: int, extra: int) -> dict[str, Any]:
    residuals = rng.randint(3, 6, n) / 2 * rng.choice([-1, 1], n)
    return {"drop": float(rng.randint(9, 20)), "extra": extra, "residuals": residuals, "n_coefficients": extra + 1}


@dispersion_test.part("the dispersion", 0.75)
def dispersion(f: Answer, rng: Random) -> Cases:
    for n, extra in (5, 1), (12, 3):
        yield call(item(f, 0), **misfit(rng, n, extra))


@dispersion_test.part("p for one extra coefficient", 1)
def adjusted_p(f: Answer, rng: Random) -> Cases:
    for n in 5, 12:
        yield call(item(f, 1), **misfit(rng, n, 1))


@dispersion_test.part("p for several extra coefficients", 0.25)
def adjusted_p_of_several(f: Answer, rng: Random) -> Cases:
    yield call(item(f, 1), **misfit(rng, 12, 3))


ed50_from_log_dose = Exercise(
    "ed50_from_log_dose",
    hints=[
        "Start from `effective_dose` at the level of a half. Both of its results are on the scale of log(dose).",
        "With one variable, the delta method multiplies the standard error by the size of the function's "
        "derivative. Which function undoes the logarithm, and what is its derivative at the estimate?",
    ],
)


@ed50_from_log_dose.part("the ED50 in mg/kg", 0.75)
def dose_in_milligrams(f: Answer, rng: Random) -> Cases:
    for _ in range(2):
        yield call(item(f, 0), **line(rng))


@ed50_from_log_dose.part("its standard error in mg/kg", 0.5, rtol=1e-4)
def error_in_milligrams(f: Answer, rng: Random) -> Cases:
    for _ in range(2):
        yield call(item(f, 1), **line(rng))


@ed50_from_log_dose.part("the standard error for an integer beta, as in the docstring's example", 0.25, rtol=1e-4)
def integer_log_line_error(f: Answer, rng: Random) -> Cases:
    yield call(item(f, 1), **example_line())
