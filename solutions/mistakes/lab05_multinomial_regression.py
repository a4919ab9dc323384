"""Known mistakes in lab 5, each with its diagnosis."""

from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from scipy.special import expit

import solution
from labkit.authoring.known import accepted, mistake, route
from labkit.probes import Answer, Array


def two_species(flowers: pd.DataFrame, column: str, first: str, second: str) -> Any:
    a, b = (flowers[column][flowers["species"] == name] for name in (first, second))
    return a, b, pd.concat([a, b])


@mistake("petal_ranges", "These are the ranges of `sepal_width`, the example's column. The task is about the petals.")
def ranges_of_the_example() -> Any:
    return solution.flowers.groupby("species")["sepal_width"].agg(["min", "max"])


@mistake(
    "count_overlap",
    "You leave out the flowers at the two ends of the shared range. Both species reach those values, so they count.",
)
def open_range(flowers: pd.DataFrame, *names: str) -> Any:
    a, b, both = two_species(flowers, *names)
    return both.between(max(a.min(), b.min()), min(a.max(), b.max()), inclusive="neither").sum()


@mistake(
    "count_overlap",
    "Your range is right, but you count in the whole table, so flowers of the third species are counted too.",
)
def third_species(flowers: pd.DataFrame, *names: str) -> Any:
    a, b, _ = two_species(flowers, *names)
    return flowers[names[0]].between(max(a.min(), b.min()), min(a.max(), b.max())).sum()


@mistake(
    "count_overlap",
    "You count every flower of the two species. Your range is the one that either of them covers; the shared "
    "range is the narrower one that both do.",
)
def either_range(flowers: pd.DataFrame, *names: str) -> Any:
    return len(two_species(flowers, *names)[2])


@mistake(
    "count_overlap",
    "You assume that the first species starts and ends below the second. They may come in either order, and one "
    "range may lie within the other: compare the ends.",
)
def first_is_smaller(flowers: pd.DataFrame, *names: str) -> Any:
    a, b, both = two_species(flowers, *names)
    return both.between(b.min(), a.max()).sum()


@mistake("count_overlap", "Your range is right, but you count the first species only. Flowers of both lie in it.")
def first_species_only(flowers: pd.DataFrame, *names: str) -> Any:
    a, b, _ = two_species(flowers, *names)
    return a.between(b.min(), b.max()).sum()


@mistake("one_hot", "Your array has a row for each class. Like X, it needs a row for each flower.")
def classes_in_rows(y: Array, n_classes: int) -> Array:
    return solution.one_hot(y, n_classes).T


@mistake(
    "one_hot",
    "Every row has several ones. An index such as `[:, y]` selects whole columns; each row has to be paired "
    "with its own label.",
    carry=False,
)
def whole_columns(y: Array, n_classes: int) -> Array:
    return np.tile(np.isin(np.arange(n_classes), y), (len(y), 1)) * 1.0


@mistake(
    "one_hot",
    "Your columns stop at the largest label in `y`. A small sample may lack a class, and its array must still "
    "line up with the probabilities: use `n_classes`.",
)
def width_from_labels(y: Array, n_classes: int) -> Array:
    return solution.one_hot(y, y.max() + 1)


@mistake(
    "one_hot",
    "You make a column only for the classes that occur, as `pd.get_dummies` does. Column k then no longer "
    "stands for class k: use `n_classes`.",
)
def present_labels_only(y: Array, n_classes: int) -> Array:
    return solution.one_hot(y, n_classes)[:, np.unique(y)]


def shifted_powers(scores: Array) -> Array:
    return np.exp(scores - scores.max(axis=1, keepdims=True))


WHOLE_TOTAL = (
    "Your whole array sums to 1, so the flowers compete with one another for probability. Each row is one "
    "flower, and needs a total of its own."
)
NO_EXPONENTIAL = "You divide the scores themselves by their total. First make them positive, with `np.exp`."
NO_KEEPDIMS = (
    "Your row totals have shape (n,), which NumPy lines up with the columns, so entries are divided by another "
    "row's total. Keep one number for each row as a column, of shape (n, 1): see `keepdims`."
)


@mistake("softmax", WHOLE_TOTAL)
def one_total(scores: Array) -> Array:
    return solution.softmax(scores.reshape(1, -1)).reshape(scores.shape)


@mistake("softmax", WHOLE_TOTAL)
def one_total_after_shift(scores: Array) -> Array:
    return shifted_powers(scores) / shifted_powers(scores).sum()


@mistake(
    "softmax",
    "Your columns sum to 1, which shares each class out among the flowers. It is each flower's probabilities, "
    "a row, that must sum to 1.",
)
def down_the_columns(scores: Array) -> Array:
    return solution.softmax(scores.T).T


@mistake("softmax", NO_KEEPDIMS)
def flat_totals(scores: Array) -> Array:
    return np.exp(scores) / np.exp(scores).sum(axis=1)


@mistake("softmax", NO_KEEPDIMS)
def flat_totals_after_shift(scores: Array) -> Array:
    return shifted_powers(scores) / shifted_powers(scores).sum(axis=1)


@mistake(
    "softmax",
    "Your rows sum to 1, but the maxima that you subtract have shape (n,), which NumPy lines up with the columns. "
    "A shift cancels only if it is the same along a row: see `keepdims`.",
)
def flat_maxima(scores: Array) -> Array:
    return solution.softmax(scores - scores.max(axis=1))


@mistake(
    "softmax",
    "Your row maxima and your row totals both have shape (n,), which NumPy lines up with the columns. Keep each as "
    "a column, of shape (n, 1): see `keepdims`.",
)
def flat_maxima_and_totals(scores: Array) -> Array:
    return flat_totals.answer(scores - scores.max(axis=1))


@mistake("softmax", NO_EXPONENTIAL)
def shares_of_scores(scores: Array) -> Array:
    return scores / scores.sum(axis=1, keepdims=True)


@mistake("softmax", NO_EXPONENTIAL)
def shares_of_shifted_scores(scores: Array) -> Array:
    return shares_of_scores.answer(scores - scores.max(axis=1, keepdims=True))


@mistake(
    "softmax",
    "That is the sigmoid of each score by itself, and the rows do not sum to 1. The classes exclude one another, "
    "so they have to share one denominator.",
)
def separate_sigmoids(scores: Array) -> Array:
    return expit(scores)


@mistake(
    "softmax",
    "In your formula, exp(1000) overflows, and inf / inf is nan. Only differences within a row matter, "
    "so move each row to where no exponential can overflow.",
)
def unshifted(scores: Array) -> Array:
    return np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True)


@mistake(
    "softmax",
    "You subtract one maximum from the whole array. Nothing overflows, but a row far below that maximum "
    "underflows to 0 / 0. Each row needs its own shift.",
)
def one_shift(scores: Array) -> Array:
    return unshifted.answer(scores - scores.max())


@mistake(
    "softmax",
    "Clipping makes different large scores equal, and it is their differences that set the probabilities. "
    "Shift each row instead, which keeps them.",
)
def clipped_scores(scores: Array) -> Array:
    return solution.softmax(np.clip(scores, -500, 500))


@mistake(
    "softmax",
    "Subtracting a row's mean keeps its probabilities, but a score far above the mean still overflows. Choose a "
    "shift that leaves no exponent above 0.",
)
def shifted_by_mean(scores: Array) -> Array:
    return unshifted.answer(scores - scores.mean(axis=1, keepdims=True))


@mistake(
    "softmax",
    "For integer scores, your probabilities are cut down to whole numbers. An array made by `zeros_like` or `copy` "
    "keeps the integer type: give it `dtype=float`.",
    carry=False,
)
def integer_probabilities(scores: Array) -> Array:
    return solution.softmax(scores).astype(scores.dtype)


@route("cross_entropy", through="softmax")
def loss_from_probabilities(softmax: Answer) -> Answer:
    def loss(W: Array, b: Array, X: Array, y: Array, penalty: float) -> Any:
        return -np.log(softmax(X @ W + b)[np.arange(len(y)), y]).mean() + penalty / 2 * np.sum(W**2)

    return loss


@route("cross_entropy", through="one_hot")
def loss_from_coded_labels(one_hot: Answer) -> Answer:
    def loss(W: Array, b: Array, X: Array, y: Array, penalty: float) -> Any:
        scores = X @ W + b
        costs = np.logaddexp.reduce(scores, axis=1, keepdims=True) - scores
        return np.sum(one_hot(y, len(b)) * costs) / len(y) + penalty / 2 * np.sum(W**2)

    return loss


def scaled_loss(factor: float, W: Array, b: Array, X: Array, y: Array, penalty: float) -> Any:
    return factor * solution.cross_entropy(W, b, X, y, 0) + penalty / 2 * np.sum(W**2)


@mistake(
    "cross_entropy",
    "You summed the flowers' costs. Take their mean, so that losses on sets of different sizes can be compared.",
)
def summed_costs(W: Array, b: Array, X: Array, y: Array, penalty: float) -> Any:
    return scaled_loss(len(y), W, b, X, y, penalty)


@mistake(
    "cross_entropy",
    "Your loss is K times too small: you averaged over all n × K entries, most of which are zeros. Each flower "
    "has one cost, and the mean is over the flowers.",
)
def mean_over_entries(W: Array, b: Array, X: Array, y: Array, penalty: float) -> Any:
    return scaled_loss(1 / len(b), W, b, X, y, penalty)


@mistake(
    "cross_entropy",
    "The minus sign is missing. The logarithm of a probability is negative, and a cost has to grow as the true "
    "class becomes less probable.",
)
def log_likelihood(W: Array, b: Array, X: Array, y: Array, penalty: float) -> Any:
    return scaled_loss(-1, W, b, X, y, penalty)


@mistake(
    "cross_entropy",
    "Every flower is charged for every flower's label. An index such as `[:, y]` gives an n × n array; pair each "
    "row with its own label.",
)
def every_label(W: Array, b: Array, X: Array, y: Array, penalty: float) -> Any:
    return solution.cross_entropy(W, b, np.repeat(X, len(y), axis=0), np.tile(y, len(y)), penalty)


@mistake(
    "cross_entropy",
    "You shift the scores inside the logarithm, but not the true class's score, so the shift no longer cancels. "
    "Both terms of a flower's cost must use the same scores.",
)
def shift_in_one_term(W: Array, b: Array, X: Array, y: Array, penalty: float) -> Any:
    return solution.cross_entropy(W, b, X, y, penalty) - (X @ W + b).max(axis=1).mean()


@mistake(
    "cross_entropy",
    "You return one loss for each class. Python's own `sum` adds up a matrix's rows and leaves a vector; the "
    "penalty term needs the total of all the entries, which `np.sum` gives.",
    carry=False,
)
def penalty_by_column(W: Array, b: Array, X: Array, y: Array, penalty: float) -> Any:
    return solution.cross_entropy(W, b, X, y, 0) + penalty / 2 * sum(W**2)


@mistake("cross_entropy", "The biases `b` are missing from the scores.")
def loss_without_bias(W: Array, b: Array, X: Array, y: Array, penalty: float) -> Any:
    return solution.cross_entropy(W, 0 * b, X, y, penalty)


@mistake("cross_entropy", "`penalty` has no effect. Add the second term of L.")
def loss_without_penalty(W: Array, b: Array, X: Array, y: Array, penalty: float) -> Any:
    return solution.cross_entropy(W, b, X, y, 0)


@mistake(
    "cross_entropy",
    "Your penalty term is twice too large. The half in front is there to cancel the 2 that differentiating a "
    "square brings down.",
)
def penalty_not_halved(W: Array, b: Array, X: Array, y: Array, penalty: float) -> Any:
    return solution.cross_entropy(W, b, X, y, 2 * penalty)


@mistake(
    "cross_entropy",
    "Your penalty term is divided by n, as some books have it. Here it is added after the mean has been taken.",
)
def penalty_averaged(W: Array, b: Array, X: Array, y: Array, penalty: float) -> Any:
    return solution.cross_entropy(W, b, X, y, penalty / len(y))


@mistake(
    "cross_entropy",
    "You penalise the biases too. The fit would then change if every length were measured from another zero.",
)
def biases_in_penalty(W: Array, b: Array, X: Array, y: Array, penalty: float) -> Any:
    return solution.cross_entropy(W, b, X, y, penalty) + penalty / 2 * np.sum(b**2)


@mistake(
    "cross_entropy",
    "Your loss is not finite for large scores: an exponential overflows, or a probability is "
    "rounded to 0 before its logarithm is taken. Work from the scores, and shift each row as in `softmax`.",
)
def log_of_zero(W: Array, b: Array, X: Array, y: Array, penalty: float) -> Any:
    return loss_from_probabilities.answer(solution.softmax)(W, b, X, y, penalty)


@mistake(
    "cross_entropy",
    "Adding a small number to the probabilities, or clipping them, keeps the loss finite but caps it: a score that "
    "is wrong by 5,000 costs no more than one that is wrong by 1,000. Work from the scores, and you need neither.",
)
def floored_probabilities(W: Array, b: Array, X: Array, y: Array, penalty: float) -> Any:
    return loss_from_probabilities.answer(lambda s: np.maximum(solution.softmax(s), 1e-15))(W, b, X, y, penalty)


def from_slopes(slopes: Array, W: Array, X: Array, penalty: float) -> Any:
    return X.T @ slopes / len(X) + penalty * W, slopes.mean(axis=0)


def surplus(W: Array, b: Array, X: Array, y: Array) -> Array:
    return solution.softmax(X @ W + b) - solution.one_hot(y, len(b))


@mistake(
    "cross_entropy",
    "You add a term log(1 - p) for each wrong class, as in the loss for two classes. Here a flower costs only "
    "-log p of its true class: the softmax already makes the classes compete.",
)
def yes_or_no_for_each_class(W: Array, b: Array, X: Array, y: Array, penalty: float) -> Any:
    P = solution.softmax(X @ W + b)
    return -np.log(np.where(solution.one_hot(y, len(b)), P, 1 - P)).sum() / len(y) + penalty / 2 * np.sum(W**2)


@mistake(
    "gradient",
    "You have observed minus predicted, which points downhill. The gradient points uphill; it is the update "
    "that reverses it.",
)
def downhill(W: Array, b: Array, X: Array, y: Array, penalty: float) -> Any:
    return from_slopes(-surplus(W, b, X, y), W, X, penalty)


@mistake(
    "gradient",
    "You summed over the flowers. The loss is a mean, so its gradient is one too; a sum makes every step n times "
    "too long.",
)
def summed_gradient(W: Array, b: Array, X: Array, y: Array, penalty: float) -> Any:
    return from_slopes(len(y) * surplus(W, b, X, y), W, X, penalty)


@mistake(
    "gradient",
    "You subtract the class numbers from the probabilities. Those numbers are only names: what was observed is a "
    "1 for the true class and a 0 for each other one.",
)
def class_numbers(W: Array, b: Array, X: Array, y: Array, penalty: float) -> Any:
    return from_slopes(solution.softmax(X @ W + b) - y[:, None], W, X, penalty)


@mistake(
    "gradient",
    "You compare the labels with the raw scores, which is the gradient of least squares. P holds probabilities.",
)
def raw_scores(W: Array, b: Array, X: Array, y: Array, penalty: float) -> Any:
    return from_slopes(X @ W + b - solution.one_hot(y, len(b)), W, X, penalty)


@mistake("gradient", "The biases `b` are missing from the scores, so this is the gradient at b = 0.")
def gradient_without_bias(W: Array, b: Array, X: Array, y: Array, penalty: float) -> Any:
    return solution.gradient(W, 0 * b, X, y, penalty)


@mistake(
    "gradient",
    "Your `db` is one number, and always 0, because every row of P - Y sums to 0. Each class has its own bias: "
    "average over the flowers only.",
)
def one_bias_slope(W: Array, b: Array, X: Array, y: Array, penalty: float) -> Any:
    return solution.gradient(W, b, X, y, penalty)[0], 0.0


@mistake("gradient", "`db` is summed over the flowers. It is a mean, or the biases would learn n times too fast.")
def summed_bias_gradient(W: Array, b: Array, X: Array, y: Array, penalty: float) -> Any:
    dW, db = solution.gradient(W, b, X, y, penalty)
    return dW, len(y) * db


@mistake("gradient", "`penalty` has no effect on your gradient, so nothing would pull the weights towards 0.")
def gradient_without_penalty(W: Array, b: Array, X: Array, y: Array, penalty: float) -> Any:
    return solution.gradient(W, b, X, y, 0)


@mistake("gradient", "The penalty's share of `dW` is twice too large. The 2 from the square cancels the half in L.")
def doubled_pull(W: Array, b: Array, X: Array, y: Array, penalty: float) -> Any:
    return solution.gradient(W, b, X, y, 2 * penalty)


@mistake("gradient", "The penalty's share of `dW` is divided by n. In L, that term stands outside the mean.")
def averaged_pull(W: Array, b: Array, X: Array, y: Array, penalty: float) -> Any:
    return solution.gradient(W, b, X, y, penalty / len(y))


@mistake("gradient", "Your `db` has a penalty term. The biases are not in the penalty, so it has no slope in them.")
def pull_on_biases(W: Array, b: Array, X: Array, y: Array, penalty: float) -> Any:
    dW, db = solution.gradient(W, b, X, y, penalty)
    return dW, db + penalty * b


@mistake(
    "gradient",
    "For an integer `W`, your `dW` is cut down to whole numbers. `np.zeros_like(W)` keeps the integer type, and "
    "`np.zeros(W.shape)` does not.",
)
def integer_slopes(W: Array, b: Array, X: Array, y: Array, penalty: float) -> Any:
    dW, db = solution.gradient(W, b, X, y, penalty)
    return dW.astype(W.dtype), db


@mistake(
    "gradient",
    "For large scores your gradient is nan, because an exponential overflows. Take P from a `softmax` that shifts "
    "each row.",
)
def overflowing_gradient(W: Array, b: Array, X: Array, y: Array, penalty: float) -> Any:
    return from_slopes(unshifted.answer(X @ W + b) - solution.one_hot(y, len(b)), W, X, penalty)


@mistake("gradient", "You take the number of classes from `y`, which may lack a class. It is the length of `b`.")
def classes_from_labels(W: Array, b: Array, X: Array, y: Array, penalty: float) -> Any:
    return from_slopes(solution.softmax(X @ W + b) - np.eye(y.max() + 1)[y], W, X, penalty)


@mistake("gradient", "You count the classes that occur in `y`, which may lack some. Their number is the length of `b`.")
def classes_that_occur(W: Array, b: Array, X: Array, y: Array, penalty: float) -> Any:
    return from_slopes(solution.softmax(X @ W + b) - np.eye(len(np.unique(y)))[y], W, X, penalty)


@mistake("gradient_descent", "You add the gradient, which climbs the loss. Descent steps against it.")
def ascent(X: Array, y: Array, k: int, penalty: float, rate: float, steps: int) -> Any:
    return solution.gradient_descent(X, y, k, penalty, -rate, steps)


@mistake(
    "gradient_descent",
    "The first update is right, but every later one repeats it. Compute the gradient again inside the loop.",
)
def stale_gradient(X: Array, y: Array, k: int, penalty: float, rate: float, steps: int) -> Any:
    return solution.gradient_descent(X, y, k, penalty, rate * steps, 1)


@mistake("gradient_descent", "You stop after one update, however many are asked for. Is `return` inside the loop?")
def early_return(X: Array, y: Array, k: int, penalty: float, rate: float, steps: int) -> Any:
    return solution.gradient_descent(X, y, k, penalty, rate, 1)


@mistake("gradient_descent", "You make one update too few. Where does your loop's range start?")
def missing_update(X: Array, y: Array, k: int, penalty: float, rate: float, steps: int) -> Any:
    return solution.gradient_descent(X, y, k, penalty, rate, steps - 1)


@mistake("gradient_descent", "`b` is never updated. Without biases, every border has to pass through the origin.")
def frozen_biases(X: Array, y: Array, k: int, penalty: float, rate: float, steps: int) -> Any:
    W, b = np.zeros((X.shape[1], k)), np.zeros(k)
    for _ in range(steps):
        W = W - rate * solution.gradient(W, b, X, y, penalty)[0]
    return W, b


@mistake("gradient_descent", "`penalty` has no effect on your fit. Pass it on to `gradient`.")
def descent_without_penalty(X: Array, y: Array, k: int, penalty: float, rate: float, steps: int) -> Any:
    return solution.gradient_descent(X, y, k, 0, rate, steps)


@mistake(
    "gradient_descent",
    "You move `W` first, and then compute the gradient for `b` at the new `W`. Call `gradient` once in each update, "
    "and use both of its results.",
)
def updated_in_turn(X: Array, y: Array, k: int, penalty: float, rate: float, steps: int) -> Any:
    W, b = np.zeros((X.shape[1], k)), np.zeros(k)
    for _ in range(steps):
        W = W - rate * solution.gradient(W, b, X, y, penalty)[0]
        b = b - rate * solution.gradient(W, b, X, y, penalty)[1]
    return W, b


@mistake(
    "gradient_descent",
    "Each update replaces `W` and `b` by the step, and forgets their old values. Did you write `=-` for `-=`?",
)
def replaced_by_the_step(X: Array, y: Array, k: int, penalty: float, rate: float, steps: int) -> Any:
    W, b = np.zeros((X.shape[1], k)), np.zeros(k)
    for _ in range(steps):
        W, b = (-rate * slope for slope in solution.gradient(W, b, X, y, penalty))
    return W, b


@mistake(
    "baseline_form",
    "You dropped class 0 without subtracting it. That changes the differences between the scores, and so the "
    "probabilities.",
)
def baseline_dropped(W: Array, b: Array) -> Array:
    return np.column_stack([b, W.T])[1:]


@mistake(
    "baseline_form",
    "The slopes are compared with class 0, but the intercepts are not. The bias is part of the baseline's score too.",
)
def raw_intercepts(W: Array, b: Array) -> Array:
    return solution.baseline_form(W, np.append(0, b[1:]))


@mistake("baseline_form", "Every sign is reversed: these are the log-odds of the baseline against each class.")
def baseline_on_top(W: Array, b: Array) -> Array:
    return -solution.baseline_form(W, b)


@mistake("baseline_form", "The numbers are right, but the intercepts are in the last column. R prints them first.")
def intercept_last(W: Array, b: Array) -> Array:
    return np.roll(solution.baseline_form(W, b), -1, axis=1)


@mistake("baseline_form", "The numbers are right, but each class has a column, as in `W`. R gives each class a row.")
def classes_in_columns(W: Array, b: Array) -> Array:
    return solution.baseline_form(W, b).T


@mistake("baseline_form", "The baseline's own row is still there. It is all zeros by construction, so R leaves it out.")
def baseline_kept(W: Array, b: Array) -> Array:
    return np.vstack([np.zeros(len(W) + 1), solution.baseline_form(W, b)])


@route("predict", through="softmax")
def from_probabilities(softmax: Answer) -> Answer:
    return lambda W, b, X: softmax(X @ W + b).round(12).argmax(axis=1)


@mistake("predict", "The biases are missing from the scores, so your borders are not those of the fitted model.")
def predicts_without_bias(W: Array, b: Array, X: Array) -> Array:
    return solution.predict(W, 0 * b, X)


@mistake("predict", "You find the best flower for each class. Look along the other axis, for each flower's best class.")
def best_flower(W: Array, b: Array, X: Array) -> Array:
    return np.argmax(X @ W + b, axis=0)


@mistake("predict", "These are the largest probabilities themselves. Return which class has each of them.")
def largest_probability(W: Array, b: Array, X: Array) -> Array:
    return solution.softmax(X @ W + b).max(axis=1)


@mistake(
    "confusion_matrix",
    "Your matrix is transposed, which would exchange precision and recall. The true class picks the row.",
)
def transposed(y_true: Array, y_pred: Array, n_classes: int) -> Array:
    return solution.confusion_matrix(y_pred, y_true, n_classes)


@mistake(
    "confusion_matrix",
    "No count exceeds 1. With arrays as indices, `+= 1` raises each entry once, however often its pair occurs. "
    "Take the flowers one at a time, or look up `np.add.at`.",
)
def counted_once(y_true: Array, y_pred: Array, n_classes: int) -> Array:
    return np.minimum(solution.confusion_matrix(y_true, y_pred, n_classes), 1)


@mistake(
    "confusion_matrix",
    "A class that does not occur has lost its row and column. Take the size from `n_classes`, not from the labels.",
)
def present_classes_only(y_true: Array, y_pred: Array, n_classes: int) -> Array:
    return pd.crosstab(y_true, y_pred)


@mistake(
    "macro_scores",
    "A class that never occurs gives 0 / 0 in its recall, and the nan spreads to the average. Count that score as 0.",
)
def recall_divides_by_zero(matrix: Array) -> Any:
    precision, _, f1 = solution.macro_scores(matrix)
    return precision, each_class(matrix)[1].mean(), f1


def each_class(matrix: Array) -> Array:
    precision, recall = np.diag(matrix) / matrix.sum(axis=0), np.diag(matrix) / matrix.sum(axis=1)
    return np.array([precision, recall, 2 * precision * recall / (precision + recall)])


@mistake(
    "macro_scores",
    "Precision and recall have changed places. Precision is a share of the flowers called a species (a column); "
    "recall is a share of those that truly are (a row).",
)
def precision_for_recall(matrix: Array) -> Any:
    return solution.macro_scores(matrix.T)


@mistake(
    "macro_scores",
    "You pooled the counts before dividing. That is the micro average, which is just the accuracy again. Divide "
    "class by class, and average afterwards.",
)
def micro_average(matrix: Array) -> Any:
    return [np.trace(matrix) / matrix.sum()] * 3


@mistake(
    "macro_scores",
    "You weight each class by its size, which lets a common class hide a rare one. In a macro average, all "
    "classes count alike.",
)
def weighted_average(matrix: Array) -> Any:
    return np.nan_to_num(each_class(matrix)) @ matrix.sum(axis=1) / matrix.sum()


@mistake(
    "macro_scores",
    "Your F1 combines the two averages, so one class's precision can make up for another's recall. Compute an F1 "
    "for each class first.",
)
def f1_of_averages(matrix: Array) -> Any:
    precision, recall, _ = solution.macro_scores(matrix)
    return precision, recall, 2 * precision * recall / (precision + recall)


@mistake(
    "macro_scores",
    "A class that is never predicted gives 0 / 0, in its precision or its F1, and the nan spreads to the average. "
    "Count such a score as 0.",
)
def divides_by_zero(matrix: Array) -> Any:
    return each_class(matrix).mean(axis=1)


@mistake(
    "macro_scores",
    "Precision is safe, but F1 has a denominator too, which is 0 for a class whose precision and recall are both 0.",
)
def f1_divides_by_zero(matrix: Array) -> Any:
    return *solution.macro_scores(matrix)[:2], each_class(matrix)[2].mean()


@mistake(
    "macro_scores",
    "You leave a class that is never predicted out of the average, which rewards ignoring it. It counts, as 0.",
)
def skips_the_class(matrix: Array) -> Any:
    return np.nanmean(each_class(matrix), axis=1)


def fold_losses(fit: Answer, X: Array, y: Array, folds: Array, penalty: float, rows: Answer, charge: float = 0) -> Any:
    """`rows` turns a fold's mask into the rows to fit on and the rows to measure on."""
    splits = [rows(folds == fold) for fold in np.unique(folds)]
    return [solution.cross_entropy(*fit(X[a], y[a], penalty), X[b], y[b], charge) for a, b in splits]


@mistake("cv_loss", "You divide by 5, but the number of folds can differ. Take it from `folds`.")
def five_folds(fit: Answer, X: Array, y: Array, folds: Array, penalty: float) -> Any:
    return solution.cv_loss(fit, X, y, folds, penalty) * len(np.unique(folds)) / 5


@mistake(
    "cv_loss",
    "Your held-out loss includes the penalty term, so each candidate is measured with a different ruler. The "
    "penalty belongs in the fit only.",
)
def penalty_measured(fit: Answer, X: Array, y: Array, folds: Array, penalty: float) -> Any:
    return np.mean(fold_losses(fit, X, y, folds, penalty, lambda held: (~held, held), penalty))


@mistake(
    "cv_loss",
    "You fit on all the rows, so each fold has been seen before it is measured. That is a training loss, and it "
    "will always favour the lightest penalty.",
)
def nothing_held_out(fit: Answer, X: Array, y: Array, folds: Array, penalty: float) -> Any:
    return np.mean(fold_losses(fit, X, y, folds, penalty, lambda held: (held | ~held, held)))


@mistake("cv_loss", "You measure on the rows that you fitted on. The fold that was left out is the one to measure on.")
def measured_on_training(fit: Answer, X: Array, y: Array, folds: Array, penalty: float) -> Any:
    return np.mean(fold_losses(fit, X, y, folds, penalty, lambda held: (~held, ~held)))


@mistake(
    "cv_loss",
    "You fit on one fold and measure on all the others. Exchange them: each fit should have most of the rows, as "
    "the final model will.",
)
def fitted_on_one_fold(fit: Answer, X: Array, y: Array, folds: Array, penalty: float) -> Any:
    return np.mean(fold_losses(fit, X, y, folds, penalty, lambda held: (held, ~held)))


@mistake(
    "cv_loss", "You fit without the penalty, so every candidate gets the same loss. Only the measurement omits it."
)
def fitted_without_penalty(fit: Answer, X: Array, y: Array, folds: Array, penalty: float) -> Any:
    return solution.cv_loss(fit, X, y, folds, 0.0)


@mistake(
    "cv_loss", "That is the sum of the folds' losses. Take their mean, which can be compared with a training loss."
)
def summed_folds(fit: Answer, X: Array, y: Array, folds: Array, penalty: float) -> Any:
    return len(np.unique(folds)) * solution.cv_loss(fit, X, y, folds, penalty)


@mistake("cv_loss", "The last fold is never held out. `range` stops before its end, and the folds are numbered from 0.")
def last_fold_missed(fit: Answer, X: Array, y: Array, folds: Array, penalty: float) -> Any:
    return np.mean(fold_losses(fit, X, y, folds, penalty, lambda held: (~held, held))[:-1])


@mistake(
    "cv_loss",
    "A larger fold counts for more in your mean, and here each fold should count once. If you loop over `folds` "
    "itself, you also repeat each fit for every row of its fold: loop over the distinct values.",
)
def weighted_by_size(fit: Answer, X: Array, y: Array, folds: Array, penalty: float) -> Any:
    return np.take(fold_losses(fit, X, y, folds, penalty, lambda held: (~held, held)), folds).mean()


def drawn(columns: pd.DataFrame, yscale: str) -> Any:
    ax = sns.lineplot(columns, ax=Figure().subplots())
    ax.set(xscale="log", yscale=yscale, xlabel="penalty", ylabel="loss")
    return ax


@accepted("loss_plot")
def losses_on_a_log_scale() -> Any:
    return drawn(solution.search[["training loss", "cross-validated loss"]], "log")


@mistake("loss_plot", "You draw all three columns, but the accuracy is not a loss. Select the two loss columns first.")
def accuracy_too() -> Any:
    return drawn(solution.search, "linear")
