"""What a student sees in a notebook."""

import subprocess
import sys

import numpy as np
import pytest
from helpers import FULL, LAB
from scipy.special import expit

import labkit
from labkit.errors import LabkitError
from labkit_teach.authoring.recorder import rehearsal
from labkit_teach.authoring.trials import example

SMALL = """
from labkit.probes import Exercise, call
warm_up, size = Exercise("warm_up"), Exercise("size")
warm_up.part("a negative number", 0)(lambda f, rng: [call(f, x=-2)])
size.part("a positive number", 2)(lambda f, rng: [call(f, x=2)])
size.part("a negative number", 0)(lambda f, rng: [call(f, x=-2)])
"""


@pytest.fixture
def shown(monkeypatch):
    bundles = []
    monkeypatch.setattr("IPython.display.display", lambda bundle, **options: bundles.append(bundle))
    return bundles


@pytest.fixture
def lab():
    return labkit.lab(LAB.name)


def stub(*inputs):
    raise labkit.NotAttempted("sigmoid")


@pytest.mark.parametrize(
    "answer, words",
    [
        (expit, ["✓ sigmoid: correct (2/2)"]),
        (0.5, ["crashed", "rename the variable"]),
        (stub, ["not attempted (0/2)"]),
        (lambda z: None, ["wrong", "`return`"]),
        (lambda z: 1 / (1 + np.exp(-z)), ["partly right (1.5/2)", "overflows"]),
        (lambda z: 1 / (1 + np.exp(z)), ["wrong (0/2)", "sign in the exponent"]),
        (np.tanh, ["wrong", "z = [", "yours:", "expected: [", "0.5"]),
        (lambda z: z.nothing, ["crashed", "AttributeError"]),
        (lambda z: sys.exit(), ["crashed", "SystemExit"]),
        (lambda z: np.zeros(10**6), ["crashed", "more than 100,000 values"]),
        (0.5, ["crashed", "not callable"]),
    ],
)
def test_outcomes_are_told_apart(lab, shown, answer, words):
    lab.check("sigmoid", answer)
    assert [word for word in words if word not in shown[0]["text/plain"]] == []


def test_a_later_exercise_points_at_the_earlier_one(lab, shown):
    for sigmoid, words in (stub, "waiting"), (lambda z: expit(-z), "carried"), (np.tanh, "mend that first"):

        def gradient(w, b, X, y, sigmoid=sigmoid):
            slopes = -y * sigmoid(-y * (X @ w + b))
            return slopes @ X / len(y), slopes.mean()

        lab.check("sigmoid", sigmoid)
        lab.check("gradient", gradient)
        assert words in shown[-1]["text/plain"] and "`sigmoid`" in shown[-1]["text/plain"]


def test_hints_come_one_at_a_time(lab, shown):
    for _ in range(4):
        lab.hint("sigmoid")
    assert [bundle["text/plain"].count("\n") for bundle in shown] == [1, 2, 3, 3]


def test_progress_counts_the_latest_verdicts(lab, shown):
    for answer in np.tanh, expit:
        lab.check("sigmoid", answer)
    lab.progress()
    assert shown[-1]["text/plain"].startswith(f"2 of {FULL:g} points")


def test_a_check_leaves_the_random_state_alone(lab, shown):
    np.random.seed(5)
    lab.check("sigmoid", lambda z: np.random.seed(1) or z)
    assert np.random.rand() == np.random.RandomState(5).rand()


def test_a_students_text_stays_text(lab, shown):
    lab.check("sigmoid", lambda z: "<img src=x>")
    assert "&lt;img" in shown[0]["text/html"] and "<img" not in shown[0]["text/html"]


def test_a_number_with_an_exponent_is_kept_on_one_line(lab, shown):
    lab.check("sigmoid", lambda z: np.tanh(z) / 3e5)
    assert 'nowrap">' in shown[0]["text/html"]


def test_wrong_names_list_the_right_ones(lab):
    with pytest.raises(LabkitError, match="in quotes: count_flows"):
        lab.hint(0.5)
    with pytest.raises(LabkitError, match="no exercise 'sigmod'. Choose from: count_flows"):
        lab.hint("sigmod")
    with pytest.raises(LabkitError, match=LAB.name):
        labkit.lab("lab99")


def test_a_function_stands_for_its_name(lab, shown):
    def gradient():
        pass

    lab.hint(gradient)
    assert shown[0]["text/plain"].startswith("Hints for gradient (1 of")


def test_what_an_answer_prints_is_shown_in_part(lab, shown):
    lab.check("sigmoid", lambda z: print("<z>", "x" * 10**6) or expit(z))
    assert "It printed:\n<z> xxx" in shown[0]["text/plain"] and len(shown[0]["text/plain"]) < 700


def test_only_a_wrong_curve_is_drawn(lab, shown):
    for answer in expit, lambda z: "text", np.tanh:
        lab.check("sigmoid", answer)
    assert ["image/png" in bundle for bundle in shown] == [False, False, False, True]


def test_failing_the_docstrings_example_is_advice(shown):
    def design_matrix(x, degree):
        return np.vander(x, degree + 1, increasing=True) if x.dtype == float else x

    labkit.lab("lab01_fitting_and_overfitting").check("design_matrix", design_matrix)
    assert "correct (2/2)" in shown[0]["text/plain"] and "example in its docstring" in shown[0]["text/plain"]


def test_the_example_is_tried_where_there_are_accepted_alternatives_too(shown, lab):
    def standardise(X_train, X_test):
        spread = np.sqrt(np.diag(np.cov(X_train.T, bias=True)))  # an error for one column
        return [(table - X_train.mean(axis=0)) / spread for table in (X_train, X_test)]

    lab.check("standardise", standardise)
    assert "correct (2/2)" in shown[0]["text/plain"] and "example in its docstring" in shown[0]["text/plain"]


@pytest.mark.parametrize(
    "text, inputs",
    [("[1, 2] gives [1/3, 2/3].", {"x": [1, 2]}), ("They lie in [0, 1]. Two and two give 0.5 each.", None)],
)
def test_an_array_without_a_name_is_the_example_only_if_its_result_follows(text, inputs):
    def shares(x):
        return x / x.sum()

    shares.__doc__ = text
    assert (example(shares) or {}).get("inputs") == inputs


@pytest.mark.parametrize("name", ["lms_line", "lts_line"])
@pytest.mark.parametrize("result, words", [((1, 2, 3), "a sequence of 3 numbers"), (None, "`return` missing")])
def test_a_misshapen_line_in_the_assessed_lab_is_explained(shown, name, result, words):
    labkit.lab("lab10_assessed_practical").check(name, lambda x, y: result)
    assert f"{name}: wrong" in shown[0]["text/plain"] and words in shown[0]["text/plain"]


def test_practice_shows_no_score_and_advice_costs_nothing(tmp_path, shown):
    (path := tmp_path / "small.py").write_text(SMALL)
    lab = rehearsal(path)
    for name in "warm_up", "size":
        lab.check(name, abs)
    lab.on_check = None
    for name in "warm_up", "size":
        lab.check(name, lambda x: x)
    lab.progress()
    *_, practice, advised, progress = (bundle["text/plain"] for bundle in shown)
    assert list(lab.checks.graded) == ["size"] and practice.startswith("✗ warm_up: wrong\n")
    assert advised.startswith("✓ size: correct (2/2)\nAdvice, which costs no points: a negative number.")
    assert progress.startswith("2 of 2 points")


def test_cells_in_a_shell_tell_the_truth():
    """In a process of its own, because IPython's shell takes over `__main__` and the streams."""
    cells = [
        f"import labkit; lab = labkit.lab({LAB.name!r})",
        "def sigmoid(z):\n    raise labkit.NotAttempted('sigmoid')",
        "scores = sigmoid(1)",
        "print(scores)",
        "def gradient(w, b, X, y):\n    score = X @ w + b\n    return scores",
        "gradient([1], 0, __import__('numpy').ones((2, 1)), 1)",
        "def sigmoid(z):\n    return (z",
        "lab.check('sigmoid', sigmoid)",
        "lab.hint('sigmod')",
        'raise labkit.NotAttempted("Question 1")',
        "scores = 1 / 0",
        "print(scores)",  # it has failed, and waits no longer
        "from scipy.special import expit\ndef sigmoid(z):\n    return expit(z)\nlab.check('sigmoid', sigmoid)",
    ]
    program = f"import IPython\nfor cell in {cells}: IPython.InteractiveShell.instance(colors='nocolor').run_cell(cell)"
    text = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert text.count("waits for `sigmoid`") == 2 and "NameError: name 'scores'" in text
    assert "LabkitError: There is no exercise" in text and "session.py" not in text
    assert "Question 1: not attempted\nReplace the line `raise labkit.NotAttempted(...)` with your code" in text
    assert "sigmoid: crashed (0/2)\nIts cell has a syntax error" in text and text.endswith("sigmoid: correct (2/2)\n")


def test_the_students_side_loads_nothing_of_the_instructors():
    program = f"""
import importlib, pkgutil, sys, labkit
print("numpy" in sys.modules)
for module in pkgutil.walk_packages(labkit.__path__, "labkit."):
    if not module.name.endswith("__main__"):
        importlib.import_module(module.name)
labkit.lab({LAB.name!r}).check("sigmoid", abs)
print(*sys.modules)"""
    words = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert words[0] == "False" and "labkit.checking.diagnosis" in words
    assert [word for word in words if word.partition(".")[0] in ("labkit_teach", "nbformat")] == []
