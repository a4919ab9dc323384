"""What a student sees in a notebook."""

import subprocess
import sys

import numpy as np
import pytest
from helpers import FULL, LAB
from scipy.special import expit

import labkit
from labkit.errors import LabkitError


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


def test_wrong_names_list_the_right_ones(lab):
    with pytest.raises(LabkitError, match="in quotes: count_flows"):
        lab.hint(0.5)
    with pytest.raises(LabkitError, match="no exercise 'sigmod'. Choose from: count_flows"):
        lab.hint("sigmod")
    with pytest.raises(LabkitError, match=LAB.name):
        labkit.lab("lab99")


def test_the_students_side_loads_nothing_of_the_instructors():
    program = f"import sys, labkit.commands.check; labkit.lab({LAB.name!r}).check('sigmoid', abs); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"labkit.authoring", "labkit.grading", "labkit_teach.course", "nbformat"} & set(loaded)
