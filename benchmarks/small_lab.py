"""A six-exercise cut of lab 2, and a made-up class for it. Every tool is given these same cells."""

import random
import shutil
from pathlib import Path
from typing import Any

from examples.made_up import SLIPS, cell, notebook
from labkit import files
from labkit.analysis import bound, statements
from labkit_teach.course import LabFiles
from labkit_teach.questions import REGION

ROOT = Path(__file__).resolve().parents[1]
FULL_LAB = LabFiles(ROOT, "lab02_logistic_regression")
DATA = ROOT / "data/tcp_flows_synthetic.csv"

# The peers' tests of each exercise. labkit runs lab 2's own probes, which do more work.
TESTS = {
    "sigmoid": "assert np.allclose(sigmoid(np.array([-2.0, 0, 1])), [0.119203, 0.5, 0.731059], atol=1e-5)",
    "logistic_loss": "assert abs(logistic_loss(np.ones(1), 0, np.full((2, 1), 2), np.array([1, -1])) - 1.127) < 1e-3",
    "gradient": "assert np.allclose(gradient(np.ones(1), 0, np.full((1, 1), 2), -np.ones(1))[0], 1.761594)",
    "LogisticRegression": "m = LogisticRegression(1, 1)\nm.fit(np.array([[2], [4]]), np.array([1, -1]))\n"
    "assert np.allclose(m.w, -0.5)",
    "confusion_matrix": "assert confusion_matrix(np.array([1, 1, -1]), np.array([1, -1, -1]))[0][1] == 1",
    "class_scores": "assert np.allclose(class_scores(np.array([[1, 2], [0, 1]]))[0], [1, 1 / 3, 0.5])",
}
CUT = """
globals().update({{key: None for key, item in globals().items() if getattr(item, {label!r}, "sigmoid") not in {kept}}})
"""
IMPORTS = "import matplotlib.pyplot as plt\nimport numpy as np\nimport pandas as pd"
LOAD = """flows = pd.read_csv({path})
X = np.log1p(flows.drop(columns="class").to_numpy(dtype=float))
X = (X - X.mean(axis=0)) / X.std(axis=0)
y = np.where(flows["class"] == "youtube", 1, -1)"""
EXPERIMENT = """model = LogisticRegression(0.1, 100)
model.fit(X, y)
print(class_scores(confusion_matrix(y, model.predict(X))).round(3))
plt.plot([logistic_loss(w, b, X, y) for w, b in model.path])
plt.xlabel("updates made")
plt.ylabel("mean loss")
plt.show()"""


def solutions() -> dict[str, str]:
    code = [each.source for each in FULL_LAB.cells if each.kind == "code"]
    return {name: source for source in code for s in statements(source) for name in bound(s) if name in TESTS}


def answers(student: int) -> dict[str, str]:
    """No two students' cells are the same. Every second student makes a slip."""
    right, wrong = random.Random(student).choice(list(SLIPS.values())) if student % 2 else ("", "")
    return {
        name: REGION.sub(lambda region: region[1].rstrip(), source).replace(right, wrong) + f"\n# made up: {student}"
        for name, source in solutions().items()
    }


def labkit_cells(code: dict[str, str]) -> list[dict[str, Any]]:
    first = f'{IMPORTS}\nimport labkit\nlab = labkit.lab("small")'
    exercises = [text for name, source in code.items() for text in (source, f'lab.check("{name}", {name})')]
    return [cell(text) for text in (first, LOAD.format(path='labkit.data_path("tcp_flows")'), *exercises, EXPERIMENT)]


def labkit_course(root: Path) -> LabFiles:
    lab = LabFiles(root, "small")
    files.write(lab.solution, notebook(labkit_cells(solutions())))
    for source, target, label in (FULL_LAB.checks, lab.checks, "name"), (FULL_LAB.mistakes, lab.mistakes, "exercise"):
        files.write(target, source.read_text() + CUT.format(label=label, kept=list(TESTS)))
    (root / "data").mkdir()
    for path in DATA, DATA.with_name("sources.toml"):
        shutil.copy(path, root / "data")
    return lab


def labkit_class(folder: Path, size: int) -> Path:
    for student in range(size):
        files.write(folder / f"s{student}.ipynb", notebook(labkit_cells(answers(student))))
    return folder
