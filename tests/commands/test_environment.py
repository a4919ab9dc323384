"""A line that the grader cannot run costs only itself, and points that it may have cost are flagged."""

import signal
import subprocess
import sys
import time

import psutil
import pytest
from helpers import LAB, ROOT, Graded, answered, grades, index_of, labkit, lost, quick, save, zipped

from examples.made_up import cell, notebook
from labkit_teach.course import Course

FIRST_LINES = {
    "tqdm": "from tqdm import tqdm",
    "widget": "%matplotlib widget",
    "black": "%load_ext jupyter_black",
    "chdir": 'import os\nos.chdir("C:/labs")',
    "one_of_two": "import torch, math",
    "optional": "try:\n    import jax\nexcept ImportError:\n    jnp = numpy",
    "cd": "%cd ~/Desktop/labs",
    "old_style": "import matplotlib.pyplot as plt\nplt.style.use('seaborn-whitegrid')",
    "backend": "import matplotlib\nmatplotlib.use('TkAgg')",
    "own_file": "import pandas as pd\nmine = pd.read_excel('My Documents/notes.xlsx')",
    "colab": "from google.colab import files\nuploaded = files.upload()",
    "bare_pip": "pip install seaborn",
    "help": "len?",
    "stray_keys": "import numpy as",
    "open_bracket": "print('lab 2'\n%matplotlib inline",
    "autoreload": "%load_ext autoreload\n%autoreload 2\n%config InlineBackend.figure_format = 'retina'",
}
HELPER = b"import numpy as np\n\ndef share(matrix):\n    return np.trace(matrix) / np.sum(matrix)\n"
CATCHES = "try:\n    import jax\nexcept ImportError:\n    pass\ndef sigmoid(z):\n    return jax.nn.sigmoid(z)"
USES_HELPER = "from mine import share\n\ndef accuracy(matrix):\n    return share(matrix)"


def starting_with(line):
    cells = quick()
    cells[index_of(cells, "labkit.lab(")]["source"] = f"{line}\n" + cells[index_of(cells, "labkit.lab(")]["source"]
    return notebook(cells)


def with_progress_bar(module):
    cells = quick(("in range(self.num_iterations)", "in tqdm(range(self.num_iterations), desc='fit')"))
    return notebook([cell(f"from {module} import tqdm"), *cells])


def beside_stub(name, new, above=False):
    """The handout's own cell for this exercise, with the cell that `new` makes of the right one."""
    cells = quick()
    place = index_of(cells, f"def {name}(")
    stub = f'def {name}(*inputs):\n    raise labkit.NotAttempted("{name}")'
    cells[place : place + 1] = [cell(stub), new(cells[place]["source"])][:: -1 if above else 1]
    return notebook(cells)


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    notebooks = {name: starting_with(line) for name, line in FIRST_LINES.items()} | {
        "bar": with_progress_bar("tqdm"),
        "notebook_bar": with_progress_bar("tqdm.notebook"),
        "no_helper": answered(LAB, {"accuracy": USES_HELPER}),
        "package": answered(LAB, {"sigmoid": "import jax\ndef sigmoid(z):\n    return jax.nn.sigmoid(z)"}),
        "decorator": notebook(quick(("def accuracy(", "from numba import njit\n@njit\ndef accuracy("))),
        "file": answered(LAB, {"count_repeats": "def count_repeats(flows):\n    return len(open('C:/a.csv').read())"}),
        "caught": answered(LAB, {"sigmoid": CATCHES}),
        "above_stub": beside_stub("accuracy", cell, above=True),
        "as_text": beside_stub("accuracy", lambda source: cell(source, "markdown")),
        "as_raw": beside_stub("class_scores", lambda source: cell(source, "raw")),
        "near_name": beside_stub("standardise", lambda source: cell(source.replace("standardise", "standardize"))),
        "renamed": notebook(quick()).replace(b"def confusion_matrix", b"def confusionMatrix"),
    }
    uploads = {f"{name}.ipynb": content for name, content in notebooks.items()}
    uploads["helper.zip"] = zipped({"work/helper.ipynb": notebooks["no_helper"], "work/mine.py": HELPER})
    return Graded(LAB, tmp_path_factory.mktemp("environment"), uploads)


@pytest.mark.parametrize("student", [*FIRST_LINES, "bar", "notebook_bar", "helper"])
def test_a_right_lab_keeps_every_point(graded, student):
    assert graded.lost(student) == set() and graded.assessment(student).flags == []


@pytest.mark.parametrize(
    "student, exercise, cause",
    [
        ("no_helper", "accuracy", "No module named 'mine'"),
        ("package", "sigmoid", "No module named 'jax'"),
        ("decorator", "accuracy", "No module named 'numba'"),
        ("file", "count_repeats", "FileNotFoundError"),
        ("caught", "sigmoid", "`jax`, which is not installed"),
        ("above_stub", "accuracy", "the stub in cell"),
        ("as_text", "accuracy", "is a text cell"),
        ("as_raw", "class_scores", "is a text cell"),
        ("near_name", "standardise", "defines `standardize`"),
        ("renamed", "confusion_matrix", "defines `confusionMatrix`"),
    ],
)
def test_points_lost_in_this_way_are_flagged_with_the_cause(graded, student, exercise, cause):
    assert graded.lost(student) == {exercise}
    assert [flag for flag in graded.assessment(student).flags if exercise in flag and cause in flag]


def test_a_change_of_folder_fails_for_its_true_cause(graded):
    assert "Desktop/labs'" in graded.rows["cd"]["notes"] and "FileNotFoundError" in graded.rows["cd"]["notes"]


def test_they_are_flagged_in_an_assessed_lab_too(tmp_path):
    [lab] = Course(ROOT).labs(("lab10",))
    code = "import pingouin\ndef rank_test(a, b):\n    return pingouin.mwu(a, b)"
    graded = Graded(lab, tmp_path, {"a.ipynb": answered(lab, {"rank_test": code})})
    assert graded.lost("a") == {"rank_test"} and "No module named 'pingouin'" in graded.rows["a"]["notes"]


def test_a_suspended_grader_does_not_count_the_time(tmp_path):
    waits = cell(
        "import os, time\nopen('waiting', 'w').close()\nwhile os.path.exists('waiting'):\n    time.sleep(0.05)"
    )
    save(tmp_path, {"a.ipynb": notebook([*quick(), waits]), "tmp/.keep": b""})
    command = [sys.executable, "-m", "labkit", "grade", "a.ipynb", "--out", "marks", "--time-limit", "1"]
    options = {"cwd": tmp_path, "env": {"TMPDIR": str(tmp_path / "tmp")}, "stdout": subprocess.DEVNULL}
    with psutil.Popen([*command, "--course", ROOT], **options) as grader:
        while not (signs := list(tmp_path.glob("tmp/*/*/waiting"))):
            assert grader.poll() is None
            time.sleep(0.02)
        grader.send_signal(signal.SIGSTOP)
        time.sleep(6)  # past the five seconds on the clock that a statement of one second gets
        grader.send_signal(signal.SIGCONT)
        time.sleep(0.5)
        signs[0].unlink()
    row = grades(tmp_path / "marks")["a"]
    assert not lost(row) and row["notes"] == ""


def test_check_warns_of_what_the_grader_treats_differently(tmp_path):
    sources = {
        "import mine": "imports your own `mine`",
        "import yaml": "imports `yaml`, which the grader may not have",
        "open('notes.txt').read()": "uses the file notes.txt",
        "import os\nos.chdir('.')": "The grader has other folders",
        "import subprocess": "The grader runs no program",
        "address = 'https://example.org/flows.csv'": "The grader has no network",
        "!echo hello": "has a shell or pip command",
        "input()": "asks for input",
        "%load_ext jupyter_black": "may not be able to run",
    }
    save(tmp_path, {"a.ipynb": notebook([*quick(), *map(cell, sources)]), "mine.py": HELPER, "notes.txt": b"."})
    said = labkit("check", tmp_path / "a.ipynb")
    assert [warning for warning in sources.values() if warning not in said] == []
