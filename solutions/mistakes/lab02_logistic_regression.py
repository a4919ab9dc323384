"""Known mistakes in lab 2, each with its diagnosis."""

import math
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

import solution
from labkit.authoring.known import accepted, mistake, route
from labkit.probes import Answer, Array


@mistake("count_flows", "You counted `class` as a feature. It is what we predict, so the model may not see it.")
def class_as_feature(flows: pd.DataFrame) -> Any:
    return np.add(solution.count_flows(flows), [0, 1, 0, 0])


@mistake(
    "count_flows",
    "Your class counts come largest first, as `value_counts` sorts them. Look each one up by its name.",
)
def counts_by_size(flows: pd.DataFrame) -> Any:
    return *solution.count_flows(flows)[:2], *flows["class"].value_counts()


@mistake(
    "count_flows",
    "The number of features is fixed at 10. Read it from the table that the function is given.",
)
def ten_features(flows: pd.DataFrame) -> Any:
    n_samples, _, google, youtube = solution.count_flows(flows)
    return n_samples, 10, google, youtube


@mistake(
    "add_label",
    "Google got the label 0. This lab's loss multiplies the score by the label, so a 0 would erase every "
    "google flow from training.",
)
def zero_one_labels(flows: pd.DataFrame) -> Any:
    return flows.assign(label=(flows["class"] == "youtube") * 1)


@mistake("add_label", "The two labels are exchanged. Youtube is the positive class.")
def exchanged_labels(flows: pd.DataFrame) -> Any:
    return flows.assign(label=-solution.add_label(flows)["label"])


TEXT_LABELS = "Your labels are text. The loss multiplies by them, so write the numbers without quotes."


@mistake("add_label", TEXT_LABELS, carry=False)
def signed_text(flows: pd.DataFrame) -> Any:
    return flows.assign(label=solution.add_label(flows)["label"].map("{:+}".format))


@mistake("add_label", TEXT_LABELS, carry=False)
def plain_text(flows: pd.DataFrame) -> Any:
    return flows.assign(label=solution.add_label(flows)["label"].astype(str))


@mistake(
    "add_label",
    'What you return has no column "label". Return the whole table, with that column in it. `assign` gives a new '
    "table, and leaves the old one as it was.",
    carry=False,
)
def no_label(flows: pd.DataFrame) -> Any:
    return flows


@mistake(
    "count_repeats",
    "You counted every row that has a twin, the first of each kind included. That first one is new evidence.",
)
def first_copy_counted(flows: pd.DataFrame) -> Any:
    return flows.duplicated(keep=False).sum()


@mistake("count_repeats", "That is the number of different rows. The repeats are all the others.")
def distinct_rows(flows: pd.DataFrame) -> Any:
    return len(flows.drop_duplicates())


@mistake("count_repeats", "You count each repeated row once, however many copies it has. A, A, A holds two repeats.")
def kinds_that_repeat(flows: pd.DataFrame) -> Any:
    return (flows.value_counts() > 1).sum()


@mistake(
    "count_repeats",
    "You compared the features only. Two flows with equal features and different classes are different rows.",
)
def class_ignored(flows: pd.DataFrame) -> Any:
    return flows.drop(columns="class").duplicated().sum()


@mistake(
    "count_repeats", "That is the number of all rows. `len` counts every entry of a mask; `sum` counts the True ones."
)
def all_rows(flows: pd.DataFrame) -> Any:
    return len(flows)


@mistake("class_medians", "These are means, which a few huge flows can dominate. The task asks for medians.")
def class_means(flows: pd.DataFrame) -> Any:
    return flows.groupby("class").mean()


@mistake("plot_sizes", "This is the example's column, `c_pktsize6`. The task asks for `s_pktsize2`.")
def column_of_the_example(flows: pd.DataFrame) -> Any:
    return solution.plot_sizes(flows.assign(s_pktsize2=flows["c_pktsize6"]))


def histogram(flows: pd.DataFrame, **options: Any) -> Any:
    return sns.histplot(flows, x="s_pktsize2", hue="class", ax=Figure().subplots(), **options)


@mistake("plot_sizes", "Your histogram has 10 bins, as the example does. The task asks for `bins=15`.")
def bins_of_the_example(flows: pd.DataFrame) -> Any:
    return histogram(flows, bins=10)


@mistake("plot_sizes", 'Your histogram counts both classes together. Give each its own bars, with `hue="class"`.')
def classes_together(flows: pd.DataFrame) -> Any:
    return histogram(flows.assign(**{"class": "any"}), bins=15)


@accepted("plot_sizes")
def bars_side_by_side(flows: pd.DataFrame) -> Any:
    return histogram(flows, bins=15, multiple="dodge")


@mistake(
    "sigmoid",
    "For whole numbers your values are cut to 0. `np.zeros_like(z)` and `z.copy()` keep the integer type of `z`, "
    "which cannot hold a fraction. Convert to float first.",
    carry=False,
)
def integer_result(z: Array) -> Array:
    return solution.sigmoid(z).astype(np.asarray(z).dtype)


@mistake(
    "sigmoid",
    "The sign in the exponent is flipped, so your curve falls where it should rise. A large positive score "
    "has to give a probability near 1.",
)
def flipped_exponent(z: Array) -> Array:
    return solution.sigmoid(-z)


@mistake(
    "sigmoid",
    "Your values are right for positive z only: you compute the sigmoid of |z|. For negative z, use the other "
    "form, which has the exponential in its numerator too.",
)
def sign_lost(z: Array) -> Array:
    return solution.sigmoid(np.abs(z))


@mistake(
    "sigmoid",
    "Parentheses are missing: `1 / 1 + ...` divides first and adds afterwards, so your values exceed 1.",
)
def missing_parentheses(z: Array) -> Array:
    return 1 + np.exp(-z)


@mistake(
    "sigmoid",
    "The formula is right, but `np.exp` overflows when |z| is in the hundreds, as it will be on the raw flows. "
    "Arrange for the exponent never to be positive. Mind that `np.where` computes both of its branches.",
)
def overflow(z: Array) -> Array:
    return 1 / (1 + np.exp(-z))


@mistake(
    "sigmoid",
    "The formula is right, but `math.exp` raises an error when its argument passes 709, as it will on the raw "
    "flows. Choose between the two forms so that the exponent is never positive.",
)
def overflow_in_math_exp(z: Array) -> Array:
    return np.reshape([1 / (1 + math.exp(-value)) for value in np.ravel(z)], np.shape(z))


@mistake(
    "logistic_loss",
    "You summed the samples' losses. Take their mean, so that the loss does not grow with the size of the data.",
)
def summed_loss(w: Array, b: float, X: Array, y: Array) -> Any:
    return len(y) * solution.logistic_loss(w, b, X, y)


@mistake(
    "logistic_loss",
    "The sign in the exponent is flipped, so right answers are charged and wrong ones go free. A large "
    "positive margin has to cost almost nothing.",
)
def flipped_margin(w: Array, b: float, X: Array, y: Array) -> Any:
    return solution.logistic_loss(w, b, X, -y)


@mistake("logistic_loss", "The bias `b` is missing from the score, so the loss cannot respond to it.")
def loss_without_bias(w: Array, b: float, X: Array, y: Array) -> Any:
    return solution.logistic_loss(w, 0, X, y)


@mistake(
    "logistic_loss",
    "You pass 1 to `np.logaddexp`, which takes the exponential of both arguments. Which number has the exponential 1?",
)
def one_in_logaddexp(w: Array, b: float, X: Array, y: Array) -> Any:
    return np.logaddexp(1, -y * (X @ w + b)).mean()


@mistake("logistic_loss", "The exponential is taken twice: `np.logaddexp` takes it for you. Give it only the exponent.")
def exponential_twice(w: Array, b: float, X: Array, y: Array) -> Any:
    return np.logaddexp(0, np.exp(-y * (X @ w + b))).mean()


@mistake(
    "logistic_loss",
    "The bias is added after the multiplication by `y`. It is part of the score, so the label has to multiply "
    "it too. Look at your parentheses.",
)
def bias_outside_margin(w: Array, b: float, X: Array, y: Array) -> Any:
    return np.logaddexp(0, -y * (X @ w) + b).mean()


@mistake(
    "logistic_loss",
    "This is the cross-entropy for 0/1 labels, but `y` holds -1 and +1, so `1 - y` is 2 for a google flow. "
    "Use the margin, or convert the labels first.",
)
def zero_one_loss(w: Array, b: float, X: Array, y: Array) -> Any:
    h = X @ w + b
    return np.mean(np.logaddexp(0, h) - y * h)


@mistake(
    "logistic_loss",
    "The formula is right, but for a very negative margin your loss becomes infinite: the exponential "
    "overflows, or the probability rounds to 0, before the logarithm can undo it. NumPy has a function that "
    "takes the logarithm of a sum of exponentials in one safe step.",
)
def infinite_loss(w: Array, b: float, X: Array, y: Array) -> Any:
    return np.log(1 + np.exp(-y * (X @ w + b))).mean()


@mistake(
    "logistic_loss",
    "For large scores your loss is nan: a probability rounds to exactly 0 or 1, and 0 times log 0 is undefined. "
    "Compute the loss from the margin, without passing through a probability.",
)
def undefined_loss(w: Array, b: float, X: Array, y: Array) -> Any:
    p, t = solution.sigmoid(X @ w + b), (y + 1) / 2
    return -np.mean(t * np.log(p) + (1 - t) * np.log(1 - p))


@mistake(
    "logistic_loss",
    "Your loss is finite, but too small for a confident error. Clipping, or adding a tiny number inside the "
    "logarithm, limits what one sample can cost. Compute the loss from the margin with `np.logaddexp`.",
)
def clipped_loss(w: Array, b: float, X: Array, y: Array) -> Any:
    return -np.log(solution.sigmoid(y * (X @ w + b)) + 1e-15).mean()


@route("logistic_loss", through="sigmoid")
def loss_from_sigmoid(sigmoid: Answer) -> Answer:
    return lambda w, b, X, y: -np.log(sigmoid(y * (X @ w + b))).mean()


@mistake(
    "gradient",
    "You used (sigmoid(h) - y) x. That form is the gradient for 0/1 labels only, and here `y` is -1 or +1. "
    "For a google flow sigmoid(h) + 1 never reaches 0, so it keeps pushing even when it is classified "
    "perfectly. Use the form for -1/+1 labels, or convert the labels first.",
)
def zero_one_gradient(w: Array, b: float, X: Array, y: Array) -> Any:
    residuals = solution.sigmoid(X @ w + b) - y
    return X.T @ residuals / len(y), residuals.mean()


@mistake(
    "gradient",
    "The sign inside the sigmoid is flipped. You weight each sample by the probability of its true class, "
    "but the samples that should pull hardest are those that the model gets wrong.",
)
def flipped_weighting(w: Array, b: float, X: Array, y: Array) -> Any:
    return solution.gradient(-w, -b, X, y)


@mistake(
    "gradient",
    "This is minus the gradient. The gradient points uphill; it is the update in `fit` that turns it round.",
)
def downhill(w: Array, b: float, X: Array, y: Array) -> Any:
    return [-part for part in solution.gradient(w, b, X, y)]


@mistake(
    "gradient",
    "You summed over the samples. The loss is a mean, so its gradient is one too; a sum makes every step n "
    "times too long.",
)
def summed_gradient(w: Array, b: float, X: Array, y: Array) -> Any:
    return [len(y) * part for part in solution.gradient(w, b, X, y)]


@mistake(
    "gradient",
    "`dw` is right, but `db` is summed where `dw` is averaged. The bias would learn n times faster than the "
    "weights, and a good accuracy can hide that.",
)
def summed_bias_gradient(w: Array, b: float, X: Array, y: Array) -> Any:
    dw, db = solution.gradient(w, b, X, y)
    return dw, len(y) * db


@mistake(
    "gradient",
    "Your `dw` is one number, because you average over the features as well as the samples. Each weight needs "
    "a derivative of its own: average down each column only.",
    carry=False,
)
def averaged_over_features(w: Array, b: float, X: Array, y: Array) -> Any:
    dw, db = solution.gradient(w, b, X, y)
    return np.mean(dw), db


@mistake(
    "gradient",
    "Your `dw` has one number for each sample, because you average along the rows. Each weight needs one number: "
    "average down each column, with `axis=0`.",
    carry=False,
)
def averaged_along_rows(w: Array, b: float, X: Array, y: Array) -> Any:
    slopes = -y * solution.sigmoid(-y * (X @ w + b))
    return slopes * X.mean(axis=1), slopes.mean()


@mistake("gradient", "The bias `b` is missing from the score, so this is the gradient at b = 0.")
def gradient_without_bias(w: Array, b: float, X: Array, y: Array) -> Any:
    return solution.gradient(w, 0, X, y)


@mistake(
    "gradient",
    "For a very negative margin the exponential overflows, and infinity divided by infinity is nan. Your `sigmoid` "
    "computes the same ratio safely.",
    carry=False,
)
def infinite_ratio(w: Array, b: float, X: Array, y: Array) -> Any:
    powers = np.exp(-y * (X @ w + b))
    slopes = -y * powers / (1 + powers)
    return X.T @ slopes / len(y), slopes.mean()


@mistake(
    "numerical_gradient",
    "This is the one-sided difference, whose error shrinks only like eps. Step to both sides, and the "
    "leading errors cancel.",
)
def one_sided(f: Answer, theta: Array, eps: float) -> Any:
    return [(f(theta + nudge) - f(theta)) / eps for nudge in eps * np.eye(len(theta))]


@mistake(
    "numerical_gradient",
    "Your values are twice too large. How far apart are the two points that you compare?",
)
def half_the_distance(f: Answer, theta: Array, eps: float) -> Any:
    return 2 * solution.numerical_gradient(f, theta, eps)


@mistake(
    "numerical_gradient",
    "You multiply by eps where you should divide. Python reads `/ 2 * eps` from left to right, so the "
    "denominator needs parentheses.",
)
def multiplied_by_eps(f: Answer, theta: Array, eps: float) -> Any:
    return eps**2 * solution.numerical_gradient(f, theta, eps)


@mistake(
    "numerical_gradient",
    "Both calls of `f` saw the same point, so every difference is 0. An assignment such as `up = theta` gives "
    "the array a second name and makes no copy.",
)
def shared_array(f: Answer, theta: Array, eps: float) -> Any:
    return np.zeros(len(theta))


@mistake(
    "numerical_gradient",
    "Only your first entry is right: the earlier positions are still moved when you move the next one. Start "
    "each round of the loop from fresh zeros, or from a fresh copy of `theta`.",
)
def nudges_add_up(f: Answer, theta: Array, eps: float) -> Any:
    return [(f(theta + nudge) - f(theta - nudge)) / (2 * eps) for nudge in eps * np.tri(len(theta))]


@mistake(
    "numerical_gradient",
    "All your entries are equal, because `theta + eps` moves every position at once. Move one position at a time.",
)
def all_nudged(f: Answer, theta: Array, eps: float) -> Any:
    return np.full(len(theta), (f(theta + eps) - f(theta - eps)) / (2 * eps))


class Descent(solution.LogisticRegression):
    """The solution's fit, in steps that a mistake can replace one at a time."""

    def start(self, d: int) -> Array:
        return np.zeros(d)

    def slope(self, X: Array, y: Array) -> Any:
        return solution.gradient(self.w, self.b, X, y)

    def fit(self, X: Array, y: Array) -> None:
        self.path: list[Any] = []
        self.w, self.b = self.start(X.shape[1]), 0.0
        self.remember()
        for _ in range(self.num_iterations):
            dw, db = self.slope(X, y)
            self.w, self.b = self.w - self.learning_rate * dw, self.b - self.learning_rate * db
            self.remember()


@mistake(
    "LogisticRegression",
    "With a learning rate of 0, your `w` and `b` are not zero. Start both from zeros, not from random numbers, "
    "and multiply both updates by the learning rate.",
)
class RandomStart(Descent):
    def start(self, d: int) -> Array:
        return np.random.normal(size=d)


@mistake(
    "LogisticRegression",
    "After `fit`, `w` and `b` are still zero: the update never runs, or its result is not stored in `self.w` "
    "and `self.b`. Look at the loop's range and indentation.",
)
class NoUpdate(Descent):
    def slope(self, X: Array, y: Array) -> Any:
        return 0, 0


@mistake(
    "LogisticRegression",
    "`b` is never updated. Without an intercept the boundary has to pass through the origin, whatever the data.",
)
class NoIntercept(Descent):
    def slope(self, X: Array, y: Array) -> Any:
        return super().slope(X, y)[0], 0


@mistake(
    "LogisticRegression",
    "The first update is right, but every later one repeats it: the gradient is taken at the starting weights "
    "throughout. Compute it afresh inside the loop.",
)
class StaleGradient(Descent):
    def slope(self, X: Array, y: Array) -> Any:
        return solution.gradient(0 * self.w, 0, X, y)


@mistake("LogisticRegression", "You add the gradient, which climbs the loss. Descent steps against it.")
class Ascent(Descent):
    def slope(self, X: Array, y: Array) -> Any:
        return [-part for part in super().slope(X, y)]


@mistake(
    "LogisticRegression",
    "Your updates follow (sigmoid(h) - y) x, which is the gradient for 0/1 labels only. Here `y` is -1 or +1: "
    "call your `gradient`, once it passes its check.",
)
class ZeroOneUpdates(Descent):
    def slope(self, X: Array, y: Array) -> Any:
        return zero_one_gradient.answer(self.w, self.b, X, y)


@mistake("LogisticRegression", "Your updates subtract the whole gradient. Multiply it by `self.learning_rate` first.")
class NoLearningRate(Descent):
    def __init__(self, learning_rate: float, num_iterations: int) -> None:
        super().__init__(1, num_iterations)


@mistake("LogisticRegression", "`fit` makes one update too many. Count the passes through your loop.")
class ExtraIteration(Descent):
    def __init__(self, learning_rate: float, num_iterations: int) -> None:
        super().__init__(learning_rate, num_iterations + 1)


@mistake("LogisticRegression", "`fit` makes one update too few. Where does your loop's range start?")
class MissingIteration(Descent):
    def __init__(self, learning_rate: float, num_iterations: int) -> None:
        super().__init__(learning_rate, num_iterations - 1)


@mistake(
    "LogisticRegression",
    "`fit` works for ten features and fails for any other number. Take the number of weights from the shape of X.",
)
class TenWeights(Descent):
    def start(self, d: int) -> Array:
        return np.zeros(10)


@mistake("LogisticRegression", "`predict` answers 0 for google. It has to use the same labels as `y`: -1 and +1.")
class PredictsZeroOne(Descent):
    def predict(self, X: Array) -> Array:
        return (super().predict(X) + 1) // 2


@mistake("LogisticRegression", "`predict` leaves the bias out of the score, although `fit` learned one.")
class PredictsWithoutBias(Descent):
    def predict(self, X: Array) -> Array:
        return np.where(X @ self.w >= 0, 1, -1)


@mistake(
    "LogisticRegression",
    "`predict` answers youtube for everything. A probability is always above 0: compare the score with 0, or "
    "the probability with a half.",
)
class ProbabilityAgainstZero(Descent):
    def predict(self, X: Array) -> Array:
        return np.sign(solution.sigmoid(X @ self.w + self.b))


@mistake(
    "LogisticRegression",
    "`predict` compares the score with 0.5, so flows that lean a little towards youtube are called google. A "
    "half is the threshold for the probability. Which score has that probability?",
)
class ScoreAgainstHalf(Descent):
    def predict(self, X: Array) -> Array:
        return np.where(X @ self.w + self.b >= 0.5, 1, -1)


@mistake(
    "LogisticRegression",
    "For a score of exactly 0, `predict` answers 0, as `np.sign` does. That is no class, and such a flow would "
    "drop out of the confusion matrix.",
)
class SignOfZero(Descent):
    def predict(self, X: Array) -> Array:
        return np.sign(X @ self.w + self.b)


@mistake("LogisticRegression", "For a score of exactly 0, `predict` answers -1. The task asks for +1: use `>=`.")
class ZeroIsNegative(Descent):
    def predict(self, X: Array) -> Array:
        return np.where(X @ self.w + self.b > 0, 1, -1)


@mistake(
    "confusion_matrix",
    "FN and FP have changed places. Rows are the true class: a false negative is a youtube flow called google.",
)
def transposed(y_true: Array, y_pred: Array) -> Array:
    return solution.confusion_matrix(y_pred, y_true)


@mistake(
    "confusion_matrix",
    "Your matrix puts the negative class first, as scikit-learn does. This lab starts with TP, at the top left.",
)
def negative_first(y_true: Array, y_pred: Array) -> Array:
    return solution.confusion_matrix(-y_true, -y_pred)


@mistake("confusion_matrix", "Only TP is counted: you look for the label 0, and the negative class here is -1.")
def looks_for_zero(y_true: Array, y_pred: Array) -> Array:
    return solution.confusion_matrix(y_true, y_pred) * [[1, 0], [0, 0]]


@mistake("accuracy", "Only the true positives are in your numerator. A true negative is a right answer too.")
def positives_only(matrix: Array) -> Any:
    return matrix[0, 0] / matrix.sum()


@mistake("accuracy", "Only one of the two counts is divided by the total. Put their sum in parentheses.")
def one_count_divided(matrix: Array) -> Any:
    return matrix[0, 0] + matrix[1, 1] / matrix.sum()


@mistake("accuracy", "That is a percentage. Return the share, between 0 and 1.")
def percentage(matrix: Array) -> Any:
    return 100 * solution.accuracy(matrix)


def with_f1(matrix: Array, f1: Answer) -> Array:
    rows = solution.class_scores(matrix)[:2]
    rows[:, 2] = f1(rows[:, 0], rows[:, 1])
    return np.vstack([rows, rows.mean(axis=0)])


@mistake(
    "class_scores",
    "Precision and recall have changed places. Precision is a share of the flows predicted to be in a class "
    "(a column); recall is a share of those that truly are (a row).",
)
def precision_for_recall(matrix: Array) -> Array:
    return solution.class_scores(matrix.T)


@mistake(
    "class_scores",
    "Youtube's row is right, but google's precision and recall have changed places. The flows wrongly called "
    "google are the false negatives, so those are what lowers its precision.",
)
def google_scores_exchanged(matrix: Array) -> Array:
    rows = np.array([solution.class_scores(matrix)[0], solution.class_scores(matrix.T)[1]])
    return np.vstack([rows, rows.mean(axis=0)])


@mistake("class_scores", "The rows are in the other order. Youtube, the positive class, comes first.")
def google_first(matrix: Array) -> Array:
    return solution.class_scores(matrix)[[1, 0, 2]]


@mistake(
    "class_scores",
    "Your F1 is the ordinary mean of precision and recall. It should be the harmonic mean, which one good "
    "score cannot rescue.",
)
def arithmetic_f1(matrix: Array) -> Array:
    return with_f1(matrix, lambda precision, recall: (precision + recall) / 2)


@mistake(
    "class_scores",
    "Your F1 combines the accuracy with recall. It is made of the class's own precision and recall.",
)
def f1_from_accuracy(matrix: Array) -> Array:
    right = np.trace(matrix) / matrix.sum()
    return with_f1(matrix, lambda _, recall: 2 * right * recall / (right + recall))


@mistake(
    "class_scores",
    "Your average F1 is the F1 of the averaged precision and recall. The macro average is the mean of the two "
    "classes' F1 scores, which is a different number.",
)
def f1_of_averages(matrix: Array) -> Array:
    table = solution.class_scores(matrix)
    table[2, 2] = 2 / (1 / table[2, 0] + 1 / table[2, 1])
    return table


@mistake(
    "class_scores",
    "When a class is never predicted, its precision is 0/0 and you get nan, which spreads to F1 and the "
    "averages. Count such a score as 0.",
)
def divides_by_zero(matrix: Array) -> Array:
    precision, recall = np.diag(matrix) / matrix.sum(axis=0), np.diag(matrix) / matrix.sum(axis=1)
    rows = np.column_stack([precision, recall, 2 * precision * recall / (precision + recall)])
    return np.vstack([rows, rows.mean(axis=0)])


@mistake(
    "standardise",
    "You use one mean and one deviation for the whole table, so the columns stay as unequal as they were. "
    "Each column needs its own.",
)
def pooled_columns(X_train: Array, X_test: Array) -> Any:
    return [(X - X_train.mean()) / X_train.std() for X in (X_train, X_test)]


@mistake(
    "standardise",
    "The test rows are scaled by their own mean and deviation. The same flow would then get different values "
    "in training and in testing. Reuse the training rows' numbers.",
)
def refitted_on_test(X_train: Array, X_test: Array) -> Any:
    return [solution.standardise(X, X)[0] for X in (X_train, X_test)]


@mistake(
    "standardise",
    "The test rows come back unchanged. If you overwrite `X_train` first, its mean is already 0 and its deviation "
    "1. Store the mean and the deviation before you scale anything.",
)
def test_rows_unscaled(X_train: Array, X_test: Array) -> Any:
    return solution.standardise(X_train, X_test)[0], X_test


@mistake(
    "standardise",
    "The mean and deviation come from the training and test rows together, which lets the test set leak "
    "into the model.",
)
def fitted_on_both(X_train: Array, X_test: Array) -> Any:
    return [solution.standardise(np.vstack([X_train, X_test]), X)[1] for X in (X_train, X_test)]


@mistake(
    "standardise",
    "Your deviation divides by n - 1, as pandas does. This exercise divides by n, as NumPy does.",
)
def sample_deviation(X_train: Array, X_test: Array) -> Any:
    return [Z * np.sqrt(1 - 1 / len(X_train)) for Z in solution.standardise(X_train, X_test)]
