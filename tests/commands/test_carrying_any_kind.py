"""One slip costs once for kinds of exercise that the ten labs lack: variables, tables, base classes and callbacks."""

import pytest
from helpers import Graded, labkit, save, zipped

from examples.made_up import cell, notebook
from labkit_teach.course import LabFiles

START = 'import numpy as np\nimport pandas as pd\nimport labkit\nlab = labkit.lab("kinds")\nraw = [3.0, 1.0, 8.0, 4.0]'
RIGHT = {
    "table": 'table = pd.DataFrame({"x": raw, "big": np.array(raw) > 3})',
    "centre": 'centre = table["x"].mean()',
    "centred": "def centred(x):\n    return x - centre",
    "Scaler": "class Scaler:\n    def fit(self, x):\n        self.top = x.max()\n        return self\n"
    "    def apply(self, x):\n        return x / self.top",
    "Squarer": "class Squarer(Scaler):\n    def apply(self, x):\n        return super().apply(x) ** 2",
    "resampled": "def resampled(statistic, x, rng):\n    return [statistic(rng.choice(x, len(x))) for _ in range(3)]",
    "two_rounds": "def two_rounds(x, rng):\n"
    "    return resampled(lambda s: Scaler().fit(x).apply(s).sum(), x, rng) + resampled(np.median, x, rng)",
}
CHECKS = b"""
import numpy as np
from labkit.probes import Case, Exercise, call

def exercise(name, case):
    globals()[name] = made = Exercise(name, hints=["Think.", "Think again."])
    made.part("its value", points=1)(lambda answer, rng: [case(answer, rng.uniform(1, 9, 5))])

exercise("table", lambda answer, x: Case({}, answer))
exercise("centre", lambda answer, x: Case({}, answer))
exercise("centred", lambda answer, x: call(answer, x=x))
exercise("Scaler", lambda answer, x: Case({"x": x}, answer().fit(x).apply(x)))
exercise("Squarer", lambda answer, x: Case({"x": x}, answer().fit(x).apply(x)))
exercise("resampled", lambda answer, x: Case({"x": x}, answer(np.mean, x, np.random.RandomState(1))))
exercise("two_rounds", lambda answer, x: Case({"x": x}, answer(x, np.random.RandomState(2))))
"""
WRONG_SCALER = RIGHT["Scaler"].replace("max", "min")
# Each student's wrong answers.
WRONG = {
    "table": {"table": 'table = pd.DataFrame({"X": raw})'},
    "number": {"centre": "centre = np.median(raw)"},
    "unset": {"centre": ""},
    "error": {"table": "table = pd.DataFrame(raw, colums=['x'])"},
    "base_class": {"Scaler": WRONG_SCALER},
    "no_class": {"Scaler": "class Scaler(Estimator):\n    pass"},
    "callback": {"resampled": "def resampled(statistic, x, rng):\n    return statistic(x)"},
    "both_numbers": {"table": 'table = pd.DataFrame({"x": [9.0]})', "centre": 'centre = table["x"].median()'},
    "both_classes": {"Scaler": WRONG_SCALER, "Squarer": "class Squarer(Scaler):\n    power = 2"},
}


def lab_with(answers):
    pairs = [(source, f'lab.check("{name}", {name})') for name, source in (RIGHT | answers).items()]
    return notebook([cell(START), *(cell(source) for pair in pairs for source in pair)])


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    root = tmp_path_factory.mktemp("kinds")
    solution = lab_with({name: f"### BEGIN SOLUTION\n{source}\n### END SOLUTION" for name, source in RIGHT.items()})
    save(root, {"solutions/kinds.ipynb": solution, "notebooks/checks/kinds.py": CHECKS, "data/.keep": b""})
    labkit("build", cwd=root)
    uploads = {f"{student}.ipynb": lab_with(answers) for student, answers in WRONG.items()}
    imported = lab_with({"Scaler": "from mine import Scaler", "two_rounds": "from mine import two_rounds"})
    helper = "\n".join(["import numpy as np", WRONG_SCALER, RIGHT["resampled"], RIGHT["two_rounds"]])
    uploads["helper.zip"] = zipped({"helper.ipynb": imported, "mine.py": helper})
    return Graded(LabFiles(root, "kinds"), root, uploads, "--course", root)


@pytest.mark.parametrize("student", WRONG)
def test_only_the_wrong_answers_lose_points(graded, student):
    assert graded.lost(student) == WRONG[student].keys()


def test_a_subclass_that_still_fails_is_flagged(graded):
    assert graded.assessment("both_classes").flags == ["`Squarer` may fail only because of `Scaler`"]


def test_a_slip_in_a_helper_file_costs_once(graded):
    assert graded.lost("helper") == {"Scaler"}
