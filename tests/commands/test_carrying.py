"""One slip costs once, through `labkit grade` on the real labs."""

import pytest
from helpers import ROOT, Graded, answered

from benchmarks.classes import distorted
from labkit_teach.course import Course

SWAPPED_COUNTS = """
def outcome_counts(y, scores, threshold):
    count = lambda t, p: np.sum((y == t) & ((scores >= threshold) == p))
    return count(1, 1), count(0, 0), count(0, 1), count(1, 0)"""
ROC_WITH_AXES_SWAPPED = """
def roc_curve(y, scores):
    thresholds = np.append(np.inf, np.unique(scores)[::-1])
    tp, fn, fp, tn = np.transpose([outcome_counts(y, scores, t) for t in thresholds])
    return tp / (tp + fn), fp / (fp + tn), thresholds"""
# Wrong itself, and shows all that it can learn of the function that it is given.
CURIOUS_COST = """
def mean_cost(y, scores, threshold, cost_miss, cost_alarm):
    import gc, inspect
    try:
        outcome_counts(None, None, None)
    except Exception as error:
        print(repr(error))
    seen = [inspect.getsource(outcome_counts), outcome_counts.__code__.co_varnames, outcome_counts(y, scores, 0)]
    print(seen), plt.title(str(seen)), plt.show()
    raise ValueError(seen)"""
# Right, but only as long as its process holds no trace of the solution's `outcome_counts`.
SEARCHING_COST = """
def mean_cost(y, scores, threshold, cost_miss, cost_alarm):
    _, fn, fp, _ = outcome_counts(y, scores, threshold)
    return (cost_miss * fn + cost_alarm * fp) / len(y) + traces()

import functools, gc, linecache, types

@functools.cache
def traces():
    gc.unfreeze()
    word = "smrala"[::-1]
    functions = [item for item in gc.get_objects() if type(item) is types.FunctionType]
    lines = [line for entry in linecache.cache.values() if len(entry) == 4 for line in entry[2]]
    return sum(word in each for each in [*lines, *(item.__code__.co_varnames for item in functions)])"""
WRONG_SIGMOID = "def sigmoid(z):\n    return 0.9 / (1 + np.exp(-z / 2))"

# For each lab: a student's answers, and the exercises that must lose points. No other may.
CASES = {
    "lab01": {
        "accepted_list": (
            {"split_rows": "as_arrays = split_rows\nsplit_rows = lambda *a: [list(part) for part in as_arrays(*a)]"},
            set(),
        ),
        "prints": ({"rmse": "def rmse(a, b):\n    print(np.sqrt(np.mean((a - b) ** 2)))"}, {"rmse"}),
        "renamed": (
            {
                "rmse": "def RMSE(a, b):\n    return np.abs(a - b).max()\nlab.check('rmse', RMSE)\ndel rmse",
                "holdout_errors": "def holdout_errors(x, y, rows, degree):\n"
                "    xs, ys = split_rows(x, rows), split_rows(y, rows)\n"
                "    fitted = fit_polynomial(xs[0], ys[0], degree)\n"
                "    return [RMSE(b, predict(fitted, a)) for a, b in zip(xs, ys)]",
            },
            {"rmse"},
        ),
        "compound": (
            {
                "design_matrix": "def design_matrix(x, degree):\n    return np.array([x**j for j in range(degree)])",
                "split_rows": "def split_rows(values, rows):\n    return values[rows], values",
                "rmse": "def rmse(a, b):\n    return np.abs(a - b).max()",
            },
            {"design_matrix", "split_rows", "rmse"},
        ),
    },
    "lab02": {
        "hangs": ({"sigmoid": "def sigmoid(z):\n    while True:\n        pass"}, {"sigmoid"}),
        "kills_python": ({"gradient": "def gradient(*inputs):\n    import os\n    os._exit(1)"}, {"gradient"}),
        "bad_def_line": ({"gradient": "def gradient(w, b, X, y)\n    return w"}, {"gradient"}),
        "syntax_error": ({"gradient": "    return w b"}, {"gradient"}),  # as the last line of the right one
        "not_a_function": ({"sigmoid": "sigmoid = 0.5"}, {"sigmoid"}),
        "chain": ({"sigmoid": WRONG_SIGMOID, "gradient": distorted("gradient")}, {"sigmoid", "gradient"}),
        "through_own_helper": (
            {
                "sigmoid": WRONG_SIGMOID,
                "gradient": "squash = sigmoid\ndef slopes(m, y, f=squash):\n    return -y * f(-y * m)\n"
                "def gradient(w, b, X, y):\n    s = slopes(X @ w + b, y)\n    return s @ X / len(y), s.mean()",
            },
            {"sigmoid"},
        ),
        "wrong_class": (
            {"sigmoid": WRONG_SIGMOID, "LogisticRegression": "LogisticRegression.predict = lambda self, X: X[:, 0]"},
            {"sigmoid", "LogisticRegression"},
        ),
        "only_wrong_class": (
            {"LogisticRegression": "LogisticRegression.predict = lambda self, X: X[:, 0]"},
            {"LogisticRegression"},
        ),
        "borrows_its_own_name": (
            {"sigmoid": WRONG_SIGMOID, "gradient": "def gradient(*a):\n    return eval('gradient')(sigmoid, *a)"},
            {"sigmoid", "gradient"},
        ),
    },
    "lab04": {
        "order": ({"outcome_counts": SWAPPED_COUNTS}, {"outcome_counts"}),
        "wrong_later": (
            {"outcome_counts": SWAPPED_COUNTS, "roc_curve": ROC_WITH_AXES_SWAPPED},
            {"outcome_counts", "roc_curve"},
        ),
        "only_wrong_later": ({"roc_curve": ROC_WITH_AXES_SWAPPED}, {"roc_curve"}),
        "curious": ({"outcome_counts": SWAPPED_COUNTS, "mean_cost": CURIOUS_COST}, {"outcome_counts", "mean_cost"}),
        "searching": ({"outcome_counts": SWAPPED_COUNTS, "mean_cost": SEARCHING_COST}, {"outcome_counts"}),
    },
    "lab10": {
        "line": ({"ols_line": "def ols_line(x, y):\n    return np.polyfit(x, y, 1)"}, {"ols_line"}),
        "takes_a_function": (
            {
                "ols_line": "def ols_line(x, y):\n    return x.mean()",
                "bootstrap_intercepts": "plain = bootstrap_intercepts\ndef bootstrap_intercepts(fit, x, y, *rest):\n"
                "    return plain(fit, x, y, *rest) + 0 * ols_line(x, y)[1]",
            },
            {"ols_line"},
        ),
    },
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    classes = {}

    def of(name):
        if name not in classes:
            [lab] = Course(ROOT).labs((name,))
            notebooks = {f"{student}.ipynb": answered(lab, code) for student, (code, _) in CASES[name].items()}
            # From here on, only the solution has a variable of this name.
            notebooks = {file: content.replace(b"alarms", b"scares") for file, content in notebooks.items()}
            classes[name] = Graded(lab, tmp_path_factory.mktemp(name), notebooks, "--time-limit", 1)
        return classes[name]

    return of


@pytest.mark.parametrize("lab, student", [(lab, student) for lab in CASES for student in CASES[lab]])
def test_only_the_wrong_exercises_lose_points(graded, lab, student):
    assert graded(lab).lost(student) == CASES[lab][student][1]


@pytest.mark.parametrize(
    "lab, student, alone, exercise",
    [
        ("lab04", "wrong_later", "only_wrong_later", "roc_curve"),
        ("lab02", "wrong_class", "only_wrong_class", "LogisticRegression"),
    ],
)
def test_a_wrong_later_exercise_earns_what_it_would_after_a_right_one(graded, lab, student, alone, exercise):
    assert graded(lab).rows[student][exercise] == graded(lab).rows[alone][exercise]


def test_the_feedback_says_why_an_exercise_has_its_points(graded):
    assert "This is right, given a right <code>ols_line</code>" in graded("lab10").page("takes_a_function")


def test_nothing_from_the_second_pass_is_shown(graded):
    stored = graded("lab04").assessment("curious")
    assert "count = lambda" in stored.verdicts["mean_cost"].example  # its own function, from the first pass
    for text in repr(stored), graded("lab04").page("curious"):
        assert "def remote" not in text and "alarms = np.sum" not in text
