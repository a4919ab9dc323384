"""Probes, points and hints for lab 2."""

from typing import Any

import numpy as np
import pandas as pd

from labkit.probes import Answer, Array, Cases, Exercise, Random, call


def made_up_flows(rng: Random, google: int, youtube: int, features: int) -> pd.DataFrame:
    names = ["c_msgsize4", "s_msgsize4", "s_pktsize2", "c_pktsize6", "s_msgsize5", "c_msgsize6"][:features]
    table = pd.DataFrame({name: rng.permutation(1400)[: google + youtube] for name in names})
    table["class"] = rng.permutation(["google"] * google + ["youtube"] * youtube)
    return table


def samples(rng: Random, n: int, d: int) -> dict[str, Array]:
    """Unbalanced classes, so that the bias matters."""
    y = rng.permutation([1] * (n // 3) + [-1] * (n - n // 3))
    return {"X": (rng.normal(size=(n, d)) + 0.5 * y[:, None]).round(1), "y": y}


def problem(rng: Random, n: int, d: int) -> dict[str, Any]:
    w = rng.uniform(0.2, 0.9, d).round(1) * rng.choice([-1, 1], d)
    return {"w": w, "b": round(rng.uniform(0.2, 0.9), 1), **samples(rng, n, d)}


def counts(rng: Random) -> Array:
    """Four different counts, with unequal classes."""
    return rng.permutation(np.array([1, 3, 8, 17]) + rng.randint(0, 9)).reshape(2, 2)


def shape_of(f: Answer) -> Answer:
    """Values are compared without their containers, so a shape that matters is asked for separately."""
    return lambda *inputs: {"shape": str(np.shape(f(*inputs)))}


count_flows = Exercise(
    "count_flows",
    hints=[
        "`flows.shape` is the pair (rows, columns). Is every column a feature?",
        'A comparison such as `flows["class"] == "google"` gives True or False for each row, and True sums as 1.',
    ],
)


@count_flows.part("the four counts", 1)
def four_counts(f: Answer, rng: Random) -> Cases:
    yield call(f, flows=made_up_flows(rng, 2, rng.randint(3, 6), 2))
    yield call(f, flows=made_up_flows(rng, rng.randint(30, 60), rng.randint(5, 30), rng.randint(3, 7)))


add_label = Exercise(
    "add_label",
    hints=[
        "Work from the `class` column and not from the row numbers: another table may be in another order.",
        "`np.where(condition, a, b)` and `Series.map` both turn names into numbers. Return the whole table.",
    ],
)


@add_label.part('the column "label" of the table that you return', 1)
def labels(f: Answer, rng: Random) -> Cases:
    for google, youtube in (3, 2), (9, 14):
        yield call(lambda flows: f(flows).get("label", "no such column"), flows=made_up_flows(rng, google, youtube, 1))


count_repeats = Exercise(
    "count_repeats",
    hints=[
        "Every row is either the first of its kind or a repeat.",
        "Look up `DataFrame.duplicated`, and read what its `keep` argument does.",
    ],
)


@count_repeats.part("the number of repeats", 1)
def repeats(f: Answer, rng: Random) -> Cases:
    for youtube, copies in (2, [0, 0, 0, 1]), (rng.randint(4, 9), rng.randint(0, 5, rng.randint(15, 60)).tolist()):
        table = made_up_flows(rng, 3, youtube, 2)
        twin = table.iloc[[2]].replace({"google": "youtube", "youtube": "google"})
        rows = pd.concat([table, table.iloc[copies], twin])
        yield call(f, flows=rows.iloc[rng.permutation(len(rows))].reset_index(drop=True))


class_medians = Exercise(
    "class_medians",
    hints=[
        "Follow the `groupby` example above, with another summary.",
        "If you pick no column after grouping, pandas summarises all the other columns.",
    ],
)


@class_medians.part("each feature's median in each class", 0)
def medians(f: Answer, rng: Random) -> Cases:
    yield call(f, flows=made_up_flows(rng, 3, 3, 2))
    yield call(f, flows=made_up_flows(rng, 12, 7, 4))


plot_sizes = Exercise(
    "plot_sizes",
    hints=[
        "Follow the histogram above, with another column and 15 bins.",
        "`sns.histplot` returns the Axes. Keep it in a variable, set its labels, and return that variable.",
    ],
)


@plot_sizes.part("a histogram for each class, with 15 bins", 0)
def size_histograms(f: Answer, rng: Random) -> Cases:
    yield call(f, flows=made_up_flows(rng, 40, 30, 4))


sigmoid = Exercise(
    "sigmoid",
    hints=[
        "`np.exp` works on whole arrays, so the plain formula needs no loop.",
        "Only a large positive exponent overflows. Of the two forms, which is safe for z ≥ 0, and which for z < 0?",
        "`np.where` computes both of its branches, so both must be safe. Write each form in terms of "
        "exp(-|z|), which never exceeds 1.",
    ],
)


@sigmoid.part("ordinary values", 1.25)
def ordinary_values(f: Answer, rng: Random) -> Cases:
    yield call(f, z=np.array([-rng.uniform(0.5, 4), 0, rng.uniform(0.5, 4)]).round(2))
    yield call(f, z=rng.uniform(-8, 8, 12).round(2))
    yield call(f, z=round(rng.uniform(0.5, 3), 2))


@sigmoid.part("an array of whole numbers, as in the example", 0.25)
def whole_numbers(f: Answer, rng: Random) -> Cases:
    yield call(f, z=np.array([0, rng.randint(1, 5), -rng.randint(1, 5)]))


@sigmoid.part("large |z| without overflow", 0.5, atol=1e-6)
def large_values(f: Answer, rng: Random) -> Cases:
    with np.errstate(over="raise"):
        yield call(f, z=np.array([-rng.randint(800, 9000), rng.uniform(-2, 2), rng.randint(800, 9000)]).round(2))


logistic_loss = Exercise(
    "logistic_loss",
    hints=[
        "`X @ w + b` gives all n scores at once. Multiply by `y` for the margins.",
        "For a margin of -1000 the loss is about 1000, but the exponential on the way there overflows.",
        "`np.logaddexp(a, b)` computes log(exp(a) + exp(b)) safely, and 1 is exp(0).",
    ],
)


# The tolerance admits a tiny number added inside the logarithm. The next part finds that, and costs less.
@logistic_loss.part("ordinary scores", 2.5, rtol=5e-4)
def ordinary_scores(f: Answer, rng: Random) -> Cases:
    yield call(f, **problem(rng, 3, 2))
    yield call(f, **problem(rng, 20, 5))


def unless_capped(value: Any) -> Any:
    """Clipping gives values that depend on the limit chosen, but all lie far below the right one."""
    return "a value between 0 and 600" if np.all((np.ravel(value) > 0) & (np.ravel(value) < 600)) else value


@logistic_loss.part("large scores without overflow", 0.5, measure=unless_capped)
def large_scores(f: Answer, rng: Random) -> Cases:
    size = float(rng.randint(1000, 5000))
    yield call(f, w=np.array([1.0, 0.5]), b=0.0, X=size * np.array([[1, 2], [2, 1], [-1, 0]]), y=np.array([-1, 1, 1]))


@logistic_loss.part("return a plain number, not an array or a list", 0)
def plain_number(f: Answer, rng: Random) -> Cases:
    for n in 3, 1:
        yield call(shape_of(f), **problem(rng, n, 2))


gradient = Exercise(
    "gradient",
    hints=[
        "First compute one number for each sample: the derivative of its loss with respect to its score.",
        "`db` is the mean of those n numbers. `dw` is the mean of the rows of X, each multiplied by its number.",
        "`X.T @ v` adds up the rows of X, weighted by the entries of v. What is left to make that a mean?",
    ],
)


@gradient.part("dw, the gradient for the weights", 2)
def weights_gradient(f: Answer, rng: Random) -> Cases:
    for n, d in (3, 2), (20, 5):
        yield call(lambda *inputs: f(*inputs)[0], **problem(rng, n, d))


@gradient.part("db, the derivative for the bias", 1)
def bias_gradient(f: Answer, rng: Random) -> Cases:
    for n, d in (3, 2), (20, 5):
        yield call(lambda *inputs: f(*inputs)[1], **problem(rng, n, d))


@gradient.part("it should stay finite for large scores, which the raw flows will give", 0, atol=1e-6)
def large_margins(f: Answer, rng: Random) -> Cases:
    size = float(rng.randint(1000, 5000))
    yield call(f, w=np.array([1.0, 0.5]), b=0.0, X=size * np.array([[1, 2], [2, 1], [-1, 0]]), y=np.array([-1, 1, 1]))


@gradient.part("dw should be a flat NumPy array, and db a plain number", 0)
def flat_gradient(f: Answer, rng: Random) -> Cases:
    def forms(*inputs: Any) -> dict[str, Any]:
        dw, db = f(*inputs)
        return {"dw is an array": isinstance(dw, np.ndarray), "shapes": f"{np.shape(dw)} and {np.shape(db)}"}

    for n, d in (3, 2), (1, 2), (3, 1):
        yield call(forms, **problem(rng, n, d))


numerical_gradient = Exercise(
    "numerical_gradient",
    hints=[
        "Each entry of the result takes two calls of `f`, which differ from `theta` in that position only.",
        "`up = theta` makes no copy, so changing `up` changes `theta` too. Use `theta.copy()`, or add a row "
        "of `eps * np.eye(d)`.",
    ],
)


@numerical_gradient.part("central differences", 2)
def central_differences(f: Answer, rng: Random) -> Cases:
    def exp_of_sum_of_squares(theta: Array) -> float:
        return float(np.exp(np.sum(np.square(theta))))

    for d, eps in (2, 0.1), (4, 0.01):
        yield call(f, f=exp_of_sum_of_squares, theta=rng.uniform(0.2, 0.9, d).round(2), eps=eps)


@numerical_gradient.part("a theta of whole numbers should work too: an integer array cannot hold theta + eps", 0)
def whole_number_theta(f: Answer, rng: Random) -> Cases:
    def sum_of_cubes(theta: Array) -> float:
        return float(np.sum(np.power(theta, 3)))

    yield call(f, f=sum_of_cubes, theta=rng.randint(1, 6, 2), eps=0.1)


LogisticRegression = Exercise(
    "LogisticRegression",
    hints=[
        "`fit` has two stages: set `self.w` and `self.b` to zeros, with one weight for each column of X; then loop.",
        "Inside the loop, call `gradient` once with the current `self.w` and `self.b`, and update both.",
        "`predict` needs no sigmoid: the probability is at least a half exactly when the score is at least 0. "
        "`np.where` works for one score as well as for many.",
    ],
)


def fitted(cls: Answer, learning_rate: float, num_iterations: int, X: Array, y: Array) -> Answer:
    model = cls(learning_rate, num_iterations)
    model.fit(X, y)
    return model


def parameters(cls: Answer) -> Answer:
    def fit(*inputs: Any) -> dict[str, Any]:
        model = fitted(cls, *inputs)
        return {"w": model.w, "b": model.b}

    return fit


def predictions(cls: Answer) -> Answer:
    return lambda *inputs: fitted(cls, *inputs[:-1]).predict(inputs[-1])


def all_zero(fit: dict[str, Any]) -> dict[str, bool]:
    return {"w and b are all zero": not np.any(np.append(fit["w"], fit["b"]))}


@LogisticRegression.part("w and b start from zeros", 0.5, measure=all_zero)
def start(cls: Answer, rng: Random) -> Cases:
    yield call(parameters(cls), learning_rate=0.0, num_iterations=1, **samples(rng, 3, 10))


@LogisticRegression.part("w and b after fitting", 2.5)
def descent(cls: Answer, rng: Random) -> Cases:
    yield call(parameters(cls), learning_rate=0.5, num_iterations=1, **samples(rng, 3, 10))
    yield call(parameters(cls), learning_rate=0.2, num_iterations=2, **samples(rng, 3, 10))
    yield call(parameters(cls), learning_rate=0.1, num_iterations=25, **samples(rng, 16, 10))


@LogisticRegression.part("one weight for each feature, however many there are", 0.5)
def any_width(cls: Answer, rng: Random) -> Cases:
    for d in 2, rng.randint(11, 15):
        size = call(parameters(cls), learning_rate=0.1, num_iterations=2, **samples(rng, 4, d))
        yield size._replace(value={"number of weights": np.size(size.value["w"])})


def clear_cases(rng: Random) -> dict[str, Any]:
    """Two classes far apart, and new samples that any reasonable fit puts on the same side."""
    y = rng.permutation([1, -1, -1, -1])
    X = (y[:, None] + rng.uniform(-0.2, 0.2, (4, 10))).round(1)
    X_new = np.outer(rng.permutation([2, -2, 0, *rng.choice([-1, 1], 5)]), np.ones(10))
    return {"learning_rate": 0.1, "num_iterations": 10, "X": X, "y": y, "X_new": X_new}


@LogisticRegression.part("predict(X_new) for many samples", 1)
def many_samples(cls: Answer, rng: Random) -> Cases:
    yield call(predictions(cls), **clear_cases(rng))
    yield call(predictions(cls), **clear_cases(rng) | {"learning_rate": 0.001})  # every score is near 0


@LogisticRegression.part("predict(X_new) for one sample", 0.25)
def one_sample(cls: Answer, rng: Random) -> Cases:
    for sample in np.ones(10), -np.ones(10), -np.ones((1, 10)):
        yield call(predictions(cls), **clear_cases(rng) | {"X_new": sample})


@LogisticRegression.part("a score of 0 gives +1", 0.25)
def on_the_boundary(cls: Answer, rng: Random) -> Cases:
    yield call(predictions(cls), **clear_cases(rng) | {"learning_rate": 0.0, "X_new": np.zeros((2, 10))})


@LogisticRegression.part("call self.remember() at the start and after each update, or the loss plots will fail", 0)
def remembered_path(cls: Answer, rng: Random) -> Cases:
    def remembered(*inputs: Any) -> dict[str, int]:
        return {"calls of remember": len(fitted(cls, *inputs).path)}

    yield call(remembered, learning_rate=0.1, num_iterations=3, **samples(rng, 3, 10))


@LogisticRegression.part("w and the predictions should be flat arrays, not columns", 0)
def flat_arrays(cls: Answer, rng: Random) -> Cases:
    def shapes(*inputs: Any) -> dict[str, str]:
        model = fitted(cls, *inputs[:-1])
        return {"w": str(np.shape(model.w)), "predictions": str(np.shape(model.predict(inputs[-1])))}

    yield call(shapes, **clear_cases(rng))


confusion_matrix = Exercise(
    "confusion_matrix",
    hints=[
        "Each entry counts the samples that meet two conditions: one on `y_true` and one on `y_pred`.",
        "Combine two arrays of conditions with `&`, each in its own parentheses, and sum the result.",
    ],
)


@confusion_matrix.part("the four counts", 2)
def four_outcomes(f: Answer, rng: Random) -> Cases:
    for sizes in rng.permutation([1, 2, 3, 4]), counts(rng).ravel(), [rng.randint(2, 9), 0, 1, 0]:
        pairs = rng.permutation(np.repeat([[1, 1], [1, -1], [-1, 1], [-1, -1]], sizes, axis=0))
        yield call(f, y_true=pairs[:, 0], y_pred=pairs[:, 1])


@confusion_matrix.part("return a NumPy array, because the next exercises expect one", 0)
def as_an_array(f: Answer, rng: Random) -> Cases:
    def kind(y_true: Array, y_pred: Array) -> dict[str, bool]:
        return {"is a NumPy array": isinstance(f(y_true, y_pred), np.ndarray)}

    yield call(kind, y_true=np.array([1, 1, -1, -1]), y_pred=np.array([1, -1, 1, -1]))


accuracy = Exercise(
    "accuracy",
    hints=[
        "Which two entries of the matrix count right predictions?",
        "Divide their sum by the sum of all four.",
    ],
)


@accuracy.part("the share of right predictions", 1)
def share_right(f: Answer, rng: Random) -> Cases:
    for _ in range(3):
        yield call(f, matrix=counts(rng))


class_scores = Exercise(
    "class_scores",
    hints=[
        "For either class, precision and recall have the same numerator: that class's entry on the diagonal.",
        "Precision divides by the sum of the class's column, and recall by the sum of its row.",
        "Write a little helper that divides and gives 0 for a denominator of 0. The last row is the mean of "
        "the two rows above it, in the F1 column too.",
    ],
)


@class_scores.part("the rows for youtube and google", 2)
def each_class(f: Answer, rng: Random) -> Cases:
    for _ in range(2):
        yield call(lambda matrix: np.asarray(f(matrix))[:2], matrix=counts(rng))


def last_row_minus_mean(table: Array) -> dict[str, Array]:
    return {"last row minus the mean of the others": (np.array(table[2]) - np.mean(table[:2], axis=0)).round(9)}


@class_scores.part("the row of macro averages", 0.5, measure=last_row_minus_mean, atol=1e-6)
def averages(f: Answer, rng: Random) -> Cases:
    yield call(f, matrix=counts(rng))


@class_scores.part("a class that is never predicted", 0.5)
def never_predicted(f: Answer, rng: Random) -> Cases:
    yield call(lambda matrix: {"google": np.asarray(f(matrix))[1]}, matrix=counts(rng) * [1, 0])


standardise = Exercise(
    "standardise",
    hints=[
        "You need one mean and one deviation for each column: see the `axis` argument of `mean` and `std`.",
        "Compute both from `X_train`, once, and apply them to both arrays. NumPy repeats a row of d numbers "
        "for every row of a matrix, so you need no loop.",
    ],
)


def two_sets(rng: Random, n: int, d: int) -> dict[str, Array]:
    rows = np.column_stack([rng.permutation(20)[: n + 2] * 10.0**column for column in range(d)])
    return {"X_train": rows[:n], "X_test": rows[n:]}


@standardise.part("Z_train", 1)
def training_rows(f: Answer, rng: Random) -> Cases:
    for n, d in (3, 2), (8, 4):
        yield call(lambda *sets: f(*sets)[0], **two_sets(rng, n, d))


@standardise.part("Z_test", 1)
def new_rows(f: Answer, rng: Random) -> Cases:
    for n, d in (3, 2), (8, 4):
        yield call(lambda *sets: f(*sets)[1], **two_sets(rng, n, d))


@standardise.part("arrays of whole numbers should work too: an integer array cannot hold the results", 0)
def whole_number_rows(f: Answer, rng: Random) -> Cases:
    yield call(f, **{name: rows.astype(int) for name, rows in two_sets(rng, 3, 2).items()})


plot_splits = Exercise(
    "plot_splits",
    hints=[
        '`results` has a row for each split. You need its columns "training", "test" and "set_up".',
        "Give `sns.scatterplot` the table, and a column name for each of `x`, `y` and `hue`. Return the Axes.",
    ],
)


@plot_splits.part("test against training accuracy, by set-up", 0)
def accuracies(f: Answer, rng: Random) -> Cases:
    results = pd.DataFrame(rng.uniform(0.5, 0.8, (9, 3)).round(3), columns=["training", "test", "baseline"])
    results.insert(0, "set_up", np.repeat(["raw", "standardised", "log, standardised"], 3))
    yield call(f, results=results)
