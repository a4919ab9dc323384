"""What goes into a handout: no answer, and every image and package."""

import base64
import json
import re

import pytest

from examples.made_up import cell, notebook
from labkit import files
from labkit.checking.choices import judge_choice
from labkit.errors import LabkitError
from labkit_teach.authoring.concepts import concept
from labkit_teach.authoring.handout import student_sources
from labkit_teach.authoring.packages import constraints, lab_requirements
from labkit_teach.course import LabFiles, recorded_from

HIDDEN = "### BEGIN SOLUTION\n        return 42\n        ### END SOLUTION"
MODEL = f"class Model:\n    def __init__(self, k):\n        self.k = k\n\n    def fit(self):\n        {HIDDEN}\n"
PICTURE = b"\x89PNG made up"


@pytest.fixture
def lab_of(tmp_path):
    def make(*cells):
        lab = LabFiles(tmp_path, "tiny")
        files.write(lab.solution, notebook([cell(MODEL), *cells]))
        files.write(lab.checks, "")
        files.write(tmp_path / "solutions/figures/a map.png", PICTURE)
        return lab

    return make


@pytest.mark.parametrize(
    "leak",
    [
        cell("answer = 42") | {"metadata": {"nbgrader": {"solution": True, "grade_id": "a"}}},
        cell("It is 42.", "markdown") | {"metadata": {"nbgrader": {"solution": True, "grade": True}}},
        cell("answer = 42") | {"metadata": {"tags": ["otter_assign_solution_cell"]}},
        cell("assert f(1)\n### BEGIN HIDDEN TESTS\nassert f(2) == 42\n### END HIDDEN TESTS"),
        cell("### HASHED AUTOTEST f(2)"),
        cell("=== BEGIN MARK SCHEME ===\n42\n=== END MARK SCHEME ===", "markdown"),
        cell("answer = 42 # SOLUTION"),
        cell("def f():\n    return 42  #solution no prompt"),
        cell("answer = 42 # SOLUTION: by the formula"),
        cell("answer = 42 # IGNORE"),
        cell("# BEGIN IGNORE\nanswer = 42\n# END IGNORE"),
        cell("## Ignore ##\nIt is 42.", "markdown"),
        cell('""" # BEGIN TEST CONFIG\nhidden: true\n""" # END TEST CONFIG\nassert f(2) == 42'),
        cell("### BEGIN HIDDEN TESTS (2 points)\nassert f(2) == 42"),
        cell("answer = 42") | {"metadata": {"tags": ["remove-cell"]}},
        cell(MODEL.replace("self.k = k", "self.k = [-x for x in k]")),
        cell("# HIDDEN\nassert f(2) == 42"),
        cell("# BEGIN TESTS", "raw"),
        cell("# BEGIN SOLUTION", "raw"),
        cell("<!-- BEGIN SOLUTION -->\n42\n<!-- END SOLUTION -->", "markdown"),
        cell("**SOLUTION:** It is 42.", "markdown"),
        cell(MODEL + "\n    def predict(self, X):\n        return X * 42"),
        cell(MODEL.replace("self.k = k", "self.k = k * 42")),
        cell('right = "b"\nlab.ask("which", right, why={"a": "No.", "b": "Yes."})'),
        cell('lab.ask(name="which", choice="b")'),
    ],
)
def test_an_answer_that_would_leak_is_refused_by_cell(lab_of, leak):
    with pytest.raises(LabkitError, match="tiny.ipynb, cell 2: "):
        student_sources(lab_of(leak), {"Model"})


def test_every_leaking_cell_is_named_at_once(lab_of):
    otter = [cell("# BEGIN SOLUTION", "raw"), cell("It is 42.", "markdown"), cell("# END SOLUTION", "raw")]
    with pytest.raises(LabkitError, match="cell 2: .*whole cells.*\ncell 4: .*\ncell 5: "):
        student_sources(lab_of(*otter, cell("x = 42 # SOLUTION")), None)


@pytest.mark.parametrize("placeholder", ["total = None", "total = ...  # a number"])
def test_a_placeholder_does_not_set_the_variable(lab_of, placeholder):
    lab = lab_of(cell(f"{placeholder}\n### BEGIN SOLUTION\ntotal = 42\n### END SOLUTION"))
    assert student_sources(lab, {"Model", "total"})[1].startswith(f"# {placeholder}\n")


def test_what_is_meant_for_students_is_handed_out(lab_of):
    supplied = cell(MODEL + "\n    def score(self, X):\n        return len(X)  # Supplied")
    marked = cell(MODEL.replace("42", "42  # SOLUTION")) | {"metadata": {"nbgrader": {"solution": True}}}
    question = cell('# It is b.\nlab.ask(\n    "which", "b",\n    why={"a": "No.", "b": "42"},\n)')
    prose = cell("## Solution of the normal equations\n\nWe begin tests here.", "markdown")
    sources = student_sources(
        lab_of(supplied, marked, question, prose, cell("x = 1  # the solution is unique")), {"Model"}
    )
    assert "len(X)" in sources[1] and sources[3] == 'lab.ask("which", ...)' and "42" not in "".join(sources)


@pytest.mark.parametrize(
    "text",
    [
        "![A map [2024]](figures/a%20map.png)",
        '![A map](<figures/a map.png> "Title")',
        "![A map](./figures/a map.png)",
        '<img width="300"\n src="figures/a map.png" alt="A map">',
        "![A map][map]\n\n[map]: figures/a%20map.png",
    ],
)
def test_an_image_goes_into_the_handout(lab_of, text):
    source = student_sources(lab_of(cell(text, "markdown")), None)[1]
    assert source == re.sub(
        r"(\./)?figures/a.+?png", f"data:image/png;base64,{base64.b64encode(PICTURE).decode()}", text
    )


@pytest.mark.parametrize(
    "text", ["![](figures/gone.png)", "![](tiny.ipynb)", "![](attachment:gone.png)", "[a map](figures/a%20map.png)"]
)
def test_a_file_that_students_would_lack_is_refused(lab_of, text):
    with pytest.raises(LabkitError, match="cell 2: .*(gone|tiny|map)"):
        student_sources(lab_of(cell(text, "markdown")), None)


@pytest.mark.parametrize(
    "source, kind",
    [
        ('Image("figures/a map.png")', "code"),
        ("display.Image(url='figures/a map.png', width=300)", "code"),
        ('%%html\n<img src="figures/a%20map.png">', "code"),
        (r'HTML("<img src=\"figures/a map.png\">")', "code"),
        ('Markdown("![](figures/a%20map.png)")', "code"),
        ('<video src="figures/a map.png"></video>', "markdown"),
        ('<a href="figures/a map.png">a map</a>', "markdown"),
    ],
)
def test_a_file_that_only_the_browser_would_fetch_is_refused(lab_of, source, kind):
    with pytest.raises(LabkitError, match="cell 2: students will not have the file figures/a"):
        student_sources(lab_of(cell(source, kind)), None)


def test_code_samples_and_web_images_stay_as_written(lab_of):
    text = "`![](a.png)`\n```\n<img src='b.png'>\n```\n![](https://example.org/c.png)"
    assert student_sources(lab_of(cell(text, "markdown")), None)[1] == text


def test_imported_packages_are_required_or_must_be_declared(lab_of):
    code = "import os, yaml\nfrom sklearn import svm\ntry:\n    import google.colab\nexcept ImportError:\n    pass"
    assert lab_requirements(lab_of(cell(code), cell("frame.to_excel(name)"))) == {
        "pyyaml",
        "scikit-learn>=1.10",
        "openpyxl",
    }
    lab = lab_of(cell("def f():\n    import our_tools.maps"))
    with pytest.raises(LabkitError, match="imports `our_tools`.*requirements.txt"):
        lab_requirements(lab)
    files.write(lab.root / "notebooks/requirements.txt", "# Ours\nour-tools>=2\n\nnumpy<3  # for now\n")
    assert lab_requirements(lab) == {"our-tools>=2", "numpy<3"}
    assert "numpy==" not in constraints({"numpy<3"}) and "numpy==" in constraints({"numpy"})


@pytest.mark.parametrize("value, fit", [("<Axes>", False), ("x" * 200, False), ("a < b", True)])
def test_an_old_key_that_lost_its_values_is_stale(tmp_path, value, fit):
    files.write(path := tmp_path / "key.json", json.dumps({"digest": "d", "records": {"f": {"right": [[value]]}}}))
    assert bool(recorded_from(path)) == fit


LETTERS = concept("B", {"a": "Not a.", "B": "Just so.", "c": "Not c."}, 0, 2, "(a) one\n(b) two\n(c) three")
NUMBER = concept(1 / 3, {0.33: "Just so.", 0.5: "Not a half.", "other": "Count again."}, 0.01, 2, "")


@pytest.mark.parametrize(
    "question, choice, state, message",
    [
        *((LETTERS, choice, "correct", "Just so.") for choice in ("b", "B", " (b) ", "b.")),
        (LETTERS, "A", "wrong", "Not a."),
        *((LETTERS, choice, "wrong", 'one of "a", "b", "c"') for choice in ("d", "", "ab", 2, ["a", "b"])),
        (LETTERS, ..., "not attempted", "Replace `...`"),
        *((NUMBER, choice, "correct", "Just so.") for choice in (0.34, "0.333", 1 / 3)),
        (NUMBER, 0.5, "wrong", "Not a half."),
        *((NUMBER, choice, "wrong", "Count again.") for choice in (0.35, float("nan"), float("inf"))),
        *((NUMBER, choice, "wrong", "a number") for choice in ("b", True)),
    ],
)
def test_a_choice_is_explained(question, choice, state, message):
    verdict = judge_choice(question, choice)
    assert (verdict.state, verdict.points, verdict.expected) == (state, 2 * (state == "correct"), "")
    assert message in verdict.message


@pytest.mark.parametrize(
    "right, why, message",
    [
        ("b", {"a": "No.", "b": "Yes."}, "option 'c'"),
        ("d", {"a": "No.", "b": "No.", "c": "No."}, "option 'd'"),
        (..., {}, "must be an option"),
        (1, {1: "Yes.", 1.1: "No."}, "within the tolerance"),
    ],
)
def test_an_incomplete_question_is_refused(right, why, message):
    with pytest.raises(LabkitError, match=message):
        concept(right, why, 0.5, 0, "- (a) one\n- (b) two\n- (c) three")
