"""Probes, points and hints for lab 5."""

from typing import Any

import numpy as np
import pandas as pd

from labkit.probes import Answer, Array, Case, Cases, Exercise, Random, call


def samples(rng: Random, n: int, d: int, k: int) -> dict[str, Array]:
    """Every class occurs, and class 0 most often, so that the biases matter."""
    y = rng.permutation([0, 0, *np.arange(n - 2) % k])
    return {"X": (rng.normal(size=(n, d)) + 0.3 * y[:, None]).round(1), "y": y}


def parameters(rng: Random, d: int, k: int) -> dict[str, Array]:
    """No two values are equal, and none is 0."""
    values = (rng.permutation(k * d + k) + 1) / 10 * rng.choice([-1, 1], k * d + k)
    return {"W": values[k:].reshape(d, k), "b": values[:k]}


def layout(result: Any) -> str:
    """Lists, tables and columns earn the points, but later cells compute with flat arrays and matrices."""
    return f"a NumPy array of shape {result.shape}" if isinstance(result, np.ndarray) else f"a {type(result).__name__}"


def problems(rng: Random) -> list[dict[str, Array]]:
    return [parameters(rng, d, k) | samples(rng, n, d, k) for n, d, k in [(5, 2, 3), (13, 3, 4)]]


def whole_numbers(rng: Random) -> dict[str, Array]:
    """Integer arrays, as the docstrings' examples have."""
    X = rng.permutation([[1, 0], [2, 1], [-1, 1], [0, 2]])
    return {
        "W": rng.permutation([[1, 0, 0], [0, -1, 1]]),
        "b": np.array([0, 1, 0]),
        "X": X,
        "y": np.array([0, 0, 1, 2]),
    }


petal_plot = Exercise(
    "petal_plot",
    hints=[
        "Copy the example above. Change the two columns, and the labels that go with them.",
        "Start with `fig, petal_plot = plt.subplots()`, and give seaborn `ax=petal_plot`.",
    ],
)


@petal_plot.part("the petals of each species", 0)
def drawn_petals(answer: Answer, rng: Random) -> Cases:
    yield Case({}, answer)


petal_ranges = Exercise(
    "petal_ranges",
    hints=[
        "Group the flowers by species, and select one column.",
        "`agg` takes a list of the summaries' names, and makes a column for each.",
    ],
)


@petal_ranges.part("the range of each species", 0)
def shortest_and_longest(answer: Answer, rng: Random) -> Cases:
    yield Case({}, answer)


count_overlap = Exercise(
    "count_overlap",
    hints=[
        "Select the column's values for each of the two species, and find the smallest and largest of each.",
        "Draw two overlapping ranges. Which of the two left ends starts the shared part, and which right end stops it?",
        "`Series.between(low, high)` includes both ends, and is False everywhere if `low` exceeds `high`.",
    ],
)


def made_up_flowers(rng: Random, **lengths: Any) -> pd.DataFrame:
    offset = rng.randint(1, 4)
    rows = [(float(value + offset), name) for name, values in lengths.items() for value in values]
    return pd.DataFrame([rows[i] for i in rng.permutation(len(rows))], columns=["petal_length", "species"])


@count_overlap.part("ranges that overlap in part", 1)
def partial_overlap(f: Answer, rng: Random) -> Cases:
    for extra in 0, rng.randint(8, 30):
        lower, upper = [0, 3, 4, *rng.randint(0, 5, extra)], [2, 6, *rng.randint(2, 7, extra)]
        flowers = made_up_flowers(rng, setosa=[3], versicolor=lower, virginica=upper)
        yield call(f, flowers=flowers, column="petal_length", first="versicolor", second="virginica")


@count_overlap.part("ranges that lie apart, or one within the other", 0.5)
def other_layouts(f: Answer, rng: Random) -> Cases:
    flowers = made_up_flowers(rng, setosa=[0, 1], versicolor=[2, 4, 7], virginica=[3, 5, *rng.randint(3, 6, 2)])
    flowers = flowers.rename(columns={"petal_length": "sepal_length"})
    for first, second in ("virginica", "setosa"), ("versicolor", "virginica"), ("setosa", "versicolor"):
        yield call(f, flowers=flowers, column="sepal_length", first=first, second=second)


one_hot = Exercise(
    "one_hot",
    hints=[
        "Start from an array of zeros with the right shape. Exactly one entry in each row has to change.",
        "A loop over `enumerate(y)` will do. Without a loop: what do the rows of an identity matrix look like?",
    ],
)


@one_hot.part("a 1 in each row", 0.75)
def coded_labels(f: Answer, rng: Random) -> Cases:
    for n, k in (4, 3), (9, 5):
        yield call(f, y=rng.permutation(np.arange(n) % k), n_classes=k)


@one_hot.part("a class that does not occur", 0.25)
def absent_label(f: Answer, rng: Random) -> Cases:
    yield call(f, y=rng.permutation([0, 2, 2]), n_classes=4)


@one_hot.part("later cells need a NumPy array, not a list or a table", 0)
def labels_as_array(f: Answer, rng: Random) -> Cases:
    yield call(lambda *inputs: layout(f(*inputs)), y=rng.permutation([0, 1, 2, 2]), n_classes=3)


softmax = Exercise(
    "softmax",
    hints=[
        "Each row needs a total of its own. See what `axis=1` and `keepdims=True` do to the shape of a sum.",
        "You may subtract any number from a whole row. Which choice leaves no positive exponent in that row?",
        "One number for the whole array is not enough: a row far below the others would become 0 / 0.",
    ],
)


@softmax.part("ordinary scores", 1)
def ordinary_rows(f: Answer, rng: Random) -> Cases:
    yield call(f, scores=rng.permutation(9).reshape(3, 3) / 2 - 2)
    yield call(f, scores=rng.normal(scale=2, size=(4, 4)).round(1))


@softmax.part("any number of rows and of classes", 1)
def any_shape(f: Answer, rng: Random) -> Cases:
    for shape in (2, 3), (5, 2), (1, 4):
        yield call(f, scores=rng.normal(scale=2, size=shape).round(1))


@softmax.part("large scores without overflow", 0.5, atol=1e-6)
def large_rows(f: Answer, rng: Random) -> Cases:
    size = float(rng.randint(1000, 5000))
    rows = [size + rng.permutation(3), rng.permutation(3) - size, rng.permutation([size, 0, -size])]
    yield call(f, scores=np.array(rows))


@softmax.part("it should also work for integer scores", 0)
def integer_rows(f: Answer, rng: Random) -> Cases:
    yield call(f, scores=rng.permutation(6).reshape(2, 3))


@softmax.part("a single row should keep the shape (1, K)", 0)
def single_row(f: Answer, rng: Random) -> Cases:
    yield call(lambda scores: {"dimensions": np.ndim(f(scores))}, scores=rng.normal(size=(1, 3)).round(1))


cross_entropy = Exercise(
    "cross_entropy",
    hints=[
        "Work in three steps: the (n, K) scores, one cost for each row, and then their mean plus the penalty term.",
        "`A[rows, columns]`, with two integer arrays, picks one entry for each pair. Multiplying by the one-hot "
        "labels and summing each row does the same.",
        "For large scores, take no logarithm of a probability. If m is a row's largest score, then the log of "
        "the sum of exp(s) equals m plus the log of the sum of exp(s - m).",
    ],
)


# No probability is tiny here, so a small floor under the probabilities costs only the part for large scores.
@cross_entropy.part("the loss without a penalty", 1.75, rtol=1e-3)
def plain_loss(f: Answer, rng: Random) -> Cases:
    for problem in problems(rng):
        yield call(f, **problem | {"W": problem["W"] / 2, "X": problem["X"].clip(-1.5, 1.5)}, penalty=0.0)


@cross_entropy.part("what the penalty adds to the loss", 0.5)
def penalty_term(f: Answer, rng: Random) -> Cases:
    def added(*inputs: Any) -> dict[str, Any]:
        return {"loss minus the loss at penalty 0": f(*inputs) - f(*inputs[:-1], 0.0)}

    for problem, penalty in zip(problems(rng), [0.2, 3.0]):
        yield call(added, **problem, penalty=penalty)


def size_of_loss(loss: float) -> dict[str, Any]:
    """Whatever floor is put under a probability, minus its logarithm is below 750."""
    return {"loss": "not finite" if not np.isfinite(loss) else "below 750" if loss < 750 else loss}


@cross_entropy.part("large scores without overflow", 0.5, measure=size_of_loss)
def large_loss(f: Answer, rng: Random) -> Cases:
    X = float(rng.randint(3000, 9000)) * np.array([[1], [-1], [2]])
    yield call(f, W=np.array([[-1.0, 0.0, 1.0]]), b=np.zeros(3), X=X, y=np.array([0, 1, 2]), penalty=0.0)


@cross_entropy.part("integer arrays, as in the docstring's example", 0.25, rtol=1e-3)
def integer_loss(f: Answer, rng: Random) -> Cases:
    yield call(f, W=np.array([[0, 0, 1]]), b=np.array([0, 0, 0]), X=np.array([[1]]), y=np.array([2]), penalty=0.0)
    yield call(f, **whole_numbers(rng), penalty=0.0)


@cross_entropy.part("it should also work when the last class does not occur in y", 0, rtol=1e-3)
def loss_with_absent_class(f: Answer, rng: Random) -> Cases:
    yield call(f, **whole_numbers(rng) | {"y": np.array([0, 1, 1, 0])}, penalty=0.0)


gradient = Exercise(
    "gradient",
    hints=[
        "Both results are built from one (n, K) array, P - Y. You have written a function for each of its halves.",
        "The number of classes is the length of `b`. Do not take it from `y`, which may lack a class.",
        "Let the shapes guide you: `dW` is (d, K), from a (d, n) array times an (n, K) one, and `db` has one "
        "mean for each column. Only `dW` has a penalty term.",
    ],
)


@gradient.part("dW without a penalty", 1)
def weights_gradient(f: Answer, rng: Random) -> Cases:
    for problem in problems(rng):
        yield call(lambda *inputs: f(*inputs)[0], **problem, penalty=0.0)


@gradient.part("db", 1)
def bias_gradient(f: Answer, rng: Random) -> Cases:
    for problem in problems(rng):
        yield call(lambda *inputs: f(*inputs)[1], **problem, penalty=0.0)


@gradient.part("what the penalty adds to the gradient", 0.5)
def penalty_gradient(f: Answer, rng: Random) -> Cases:
    def added(*inputs: Any) -> dict[str, Any]:
        dW, db = map(np.subtract, f(*inputs), f(*inputs[:-1], 0.0))
        return {"added to dW": dW, "largest change in db": np.abs(np.ravel(db)).max()}

    for problem, penalty in zip(problems(rng), [0.2, 3.0]):
        yield call(added, **problem, penalty=penalty)


@gradient.part("dW for integer arrays, as in the docstring's example", 0.25)
def integer_gradient(f: Answer, rng: Random) -> Cases:
    example = {"W": np.array([[0, 0, 0]]), "b": np.array([0, 0, 0]), "X": np.array([[3]]), "y": np.array([2])}
    for problem in example, whole_numbers(rng):
        yield call(lambda *inputs: f(*inputs)[0], **problem, penalty=0.0)


@gradient.part("dW when the last class does not occur in y", 0.25)
def gradient_with_absent_class(f: Answer, rng: Random) -> Cases:
    yield call(lambda *inputs: f(*inputs)[0], **parameters(rng, 2, 3), **samples(rng, 4, 2, 2), penalty=0.0)


@gradient.part("it should stay finite for large scores", 0, atol=1e-4)
def large_gradient(f: Answer, rng: Random) -> Cases:
    X = float(rng.randint(3000, 9000)) * np.array([[1], [-1], [2]])
    yield call(f, W=np.array([[-1.0, 0.0, 1.0]]), b=np.zeros(3), X=X, y=np.array([0, 1, 2]), penalty=0.0)


@gradient.part("later cells need NumPy arrays with exactly the shapes (d, K) and (K,)", 0)
def gradient_as_arrays(f: Answer, rng: Random) -> Cases:
    yield call(lambda *inputs: list(map(layout, f(*inputs))), **problems(rng)[0], penalty=0.0)


gradient_descent = Exercise(
    "gradient_descent",
    hints=[
        "`W` starts with a row for each column of X and a column for each class; `b` has an entry for each class.",
        "In each pass of the loop, call `gradient` once, with the current `W`, `b` and penalty, and update both.",
    ],
)


def descend(f: Answer) -> Answer:
    return lambda *inputs: dict(zip(["W", "b"], f(*inputs)))


@gradient_descent.part("W and b without a penalty", 1.25)
def plain_descent(f: Answer, rng: Random) -> Cases:
    for n, d, k, steps in (5, 2, 3, 1), (5, 2, 3, 2), (9, 3, 4, 8):
        settings = {"n_classes": k, "penalty": 0.0, "learning_rate": 0.2, "num_iterations": steps}
        yield call(descend(f), **samples(rng, n, d, k), **settings)


@gradient_descent.part("W and b with a penalty", 0.5)
def penalised_descent(f: Answer, rng: Random) -> Cases:
    yield call(descend(f), **samples(rng, 5, 2, 3), n_classes=3, penalty=0.5, learning_rate=0.2, num_iterations=4)


@gradient_descent.part("one row of integers, as in the docstring's example", 0.25)
def integer_descent(f: Answer, rng: Random) -> Cases:
    for steps in 1, 3:
        settings = {"n_classes": 3, "penalty": 0.0, "learning_rate": 1 / steps**2, "num_iterations": steps}
        yield call(descend(f), X=np.array([[3]]), y=np.array([2]), **settings)


@gradient_descent.part("later cells need NumPy arrays with exactly the shapes (d, K) and (K,)", 0)
def descent_as_arrays(f: Answer, rng: Random) -> Cases:
    settings = {"n_classes": 3, "penalty": 0.0, "learning_rate": 0.2, "num_iterations": 1}
    yield call(lambda *inputs: list(map(layout, f(*inputs))), **samples(rng, 5, 2, 3), **settings)


baseline_form = Exercise(
    "baseline_form",
    hints=[
        "Class k's weights are column k of `W`, but they end up in a row of the result.",
        "First build a table with a row for every class, the bias in front. What must be subtracted from each "
        "row to make the first one all zeros? That row is then left out.",
    ],
)


@baseline_form.part("the coefficients against class 0", 2)
def against_baseline(f: Answer, rng: Random) -> Cases:
    for d, k in (1, 3), (3, 5), (2, 2):
        yield call(f, **parameters(rng, d, k))


predict = Exercise(
    "predict",
    hints=[
        "A larger score always gives a larger probability within its row, so the scores are enough.",
        "You want the position of each row's largest entry, not its value. Look up `np.argmax` and its `axis`.",
    ],
)


@predict.part("the most probable class", 1)
def most_probable(f: Answer, rng: Random) -> Cases:
    """Whole weights and features, with biases whose fractions differ, leave no tie."""
    W, X = rng.permutation([-1.0, 0.0, 1.0])[None], rng.permutation([-2.0, 0.0, 2.0, 3.0])[:, None]
    yield call(f, W=W, b=np.array([0.1, 0.5, 0.3]), X=X)
    W, X = rng.randint(-3, 4, (3, 4)), rng.randint(-3, 4, (12, 3))
    yield call(f, W=1.0 * W, b=1.1 * rng.permutation(4), X=1.0 * X)


@predict.part("later cells need a flat array of shape (n,), also for one row", 0)
def single_prediction(f: Answer, rng: Random) -> Cases:
    yield call(lambda *inputs: {"dimensions": np.ndim(f(*inputs))}, **parameters(rng, 2, 3), X=np.ones((1, 2)))


confusion_matrix = Exercise(
    "confusion_matrix",
    hints=[
        "Start from a square array of zeros. Each flower adds 1 to exactly one entry: which?",
        "`zip(y_true, y_pred)` gives each flower's row and column in turn.",
    ],
)


def outcomes(rng: Random, counts: Array) -> dict[str, Any]:
    pairs = rng.permutation(np.repeat(list(np.ndindex(counts.shape)), counts.ravel(), axis=0))
    return {"y_true": pairs[:, 0], "y_pred": pairs[:, 1], "n_classes": len(counts)}


@confusion_matrix.part("the counts", 1)
def all_counts(f: Answer, rng: Random) -> Cases:
    yield call(f, **outcomes(rng, np.array([[rng.randint(1, 4), 0, 0], [0, 1, 2], [1, 0, 1]])))
    yield call(f, **outcomes(rng, rng.randint(1, 4, (4, 4))))


@confusion_matrix.part("a class that does not occur", 0.5)
def absent_class(f: Answer, rng: Random) -> Cases:
    yield call(f, **outcomes(rng, np.array([[1, 1, 0], [1, 1, 0], [0, 0, 0]])))


macro_scores = Exercise(
    "macro_scores",
    hints=[
        "`np.diag(matrix)` gives every class's numerator. The denominators are sums along one axis or the other.",
        "Compute three arrays of K scores each, and take their means last of all.",
        "Wherever a denominator is 0, its numerator is 0 too. So any other denominator there gives the 0 you want.",
    ],
)


def unbalanced(rng: Random, k: int) -> Array:
    return rng.randint(1, 4, (k, k)) + np.triu(rng.randint(3, 9, (k, k))) + np.diag(10 * np.arange(k) ** 2)


@macro_scores.part("macro precision and recall", 1)
def precision_and_recall(f: Answer, rng: Random) -> Cases:
    for k in 3, 4:
        yield call(lambda matrix: dict(zip(["precision", "recall"], f(matrix))), matrix=unbalanced(rng, k))


@macro_scores.part("macro F1", 0.5)
def macro_f1(f: Answer, rng: Random) -> Cases:
    for k in 3, 4:
        yield call(lambda matrix: list(f(matrix))[2], matrix=unbalanced(rng, k))


@macro_scores.part("a class that is never predicted, or never occurs", 0.5)
def never_predicted(f: Answer, rng: Random) -> Cases:
    def scores(matrix: Array) -> dict[str, Any]:
        precision, recall, f1 = f(matrix)
        return {"precision": precision, "recall": recall, "F1 is a number": bool(np.isfinite(f1))}

    yield call(scores, matrix=unbalanced(rng, 3) * [1, 0, 1])
    yield call(scores, matrix=unbalanced(rng, 3) * [[1], [0], [1]])


cv_loss = Exercise(
    "cv_loss",
    hints=[
        "`folds == 0` is True for the rows of fold 0, and `~` turns such a mask into its opposite.",
        "Loop over the values in `np.unique(folds)`. Each pass calls `fit` once and `cross_entropy` once, on "
        "different rows.",
        "The two calls do not get the same penalty. Which value makes `cross_entropy` measure the predictions alone?",
    ],
)


def shrunken_class_means(X: Array, y: Array, penalty: float) -> tuple[Array, Array]:
    """A quick stand-in for a fit, which depends on its rows and on the penalty."""
    W = np.transpose([X[y == k].mean(axis=0) for k in range(3)]) / (1 + penalty)
    return W, -0.5 * np.square(W).sum(axis=0)


@cv_loss.part("the mean held-out loss", 1.75)
def held_out_loss(f: Answer, rng: Random) -> Cases:
    for n_folds, d, penalty in (3, 1, 1.0), (4, 2, 0.3):
        rows = rng.permutation(3 * n_folds)
        y, folds = rows % 3, rows // 3
        X = (rng.normal(size=(len(y), d)) + y[:, None]).round(1)
        yield call(f, fit=shrunken_class_means, X=X, y=y, folds=folds, penalty=penalty)


@cv_loss.part("folds of unequal size", 0.25)
def unequal_folds(f: Answer, rng: Random) -> Cases:
    """Each fold has every class, and the larger fold has the flowers that are harder to tell apart."""
    rows = rng.permutation(9)
    y, folds = rows % 3, np.minimum(rows // 3, 1)
    X = (y * (2 - folds) + rng.uniform(-0.2, 0.2, 9)).round(1)[:, None]
    yield call(f, fit=shrunken_class_means, X=X, y=y, folds=folds, penalty=1.0)


loss_plot = Exercise(
    "loss_plot",
    hints=[
        "`search[[first, second]]` selects two columns. The plot of the three probabilities shows how to draw a table.",
        "The penalty is the index of `search`. After drawing, set the scale and the labels with `loss_plot.set`.",
    ],
)


@loss_plot.part("the two losses", 0)
def drawn_losses(answer: Answer, rng: Random) -> Cases:
    yield Case({}, answer)
