"""`labkit new` and `labkit build`, on the small lab that `new` makes."""

import json
import re
import shutil

import nbformat
import pytest
from helpers import grades, labkit, save
from nbclient import NotebookClient

from labkit import files
from labkit.errors import LabkitError
from labkit_teach.authoring.build import build, stale
from labkit_teach.authoring.new import scaffold
from labkit_teach.course import LabFiles

MISTAKES = """
import solution
from labkit.authoring.known import mistake

@mistake("slope", "You did not subtract the means.")
def uncentred(x, y):
    return x @ y / (x @ x)

@mistake("slope", "This is the slope of x on y.")
def exchanged(x, y):
    return solution.slope(y, x)
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    labkit("new", "tiny", "--course", root)
    labkit("build", cwd=root / "solutions")
    return root


@pytest.fixture
def lab(built, tmp_path):
    return LabFiles(shutil.copytree(built, tmp_path / "course"), "tiny")


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1), "utf-8")


def test_building_twice_changes_nothing(lab):
    assert stale(lab) == [] and build(lab) == []


def test_renaming_the_first_exercise_leaves_nothing_that_breaks_the_build(lab):
    for path in lab.solution, lab.checks:
        path.write_text(path.read_text().replace("slope", "steepness"))
    lab.public_key.write_text("<<<<<<< a merge conflict")
    assert len(build(lab)) == 4


def test_another_processors_digits_and_pixels_change_no_file(lab):
    """Here the solution itself makes the noise, in a picture, an address and the last digits of its values."""
    noise = "np.random.default_rng().random()"
    edit(lab.solution, "return dx @ dy", f"return 1e-9 * {noise} + dx @ dy")
    edit(lab.solution, "lab.progress()", f"import matplotlib.pyplot as plt; plt.plot([0, {noise}, 1])")
    assert len(build(lab)) == 4 and build(lab) == []
    edit(lab.solution, "plt.plot([0,", "plt.plot([1,")
    picture = json.loads(lab.solution.read_bytes())["cells"][-1]["outputs"][-1]
    build(LabFiles(lab.root, lab.name))
    assert json.loads(lab.solution.read_bytes())["cells"][-1]["outputs"][-1] != picture


@pytest.mark.parametrize("finder, rewritten", [({}, False), ({"slips_found_by": "an earlier labkit"}, True)])
def test_other_slips_rewrite_a_key_only_when_labkit_has_changed(lab, finder, rewritten):
    stored = json.loads(lab.public_key.read_bytes()) | finder
    stored["records"]["slope"]["slips"].pop()
    lab.public_key.write_text(json.dumps(stored, separators=(",", ":")) + "\n")
    assert build(lab) == [lab.public_key] * rewritten


def test_the_handout_has_stubs_in_place_of_answers(lab):
    text = lab.handout.read_text()
    assert 'NotAttempted(\\"slope\\")' in text and "Write your answer here" in text
    assert not any(secret in text for secret in ("dx @ dy", "wild point", "Rubric", "1.99"))


def test_check_reports_what_is_stale_and_writes_nothing(lab):
    before = lab.handout.read_bytes()
    edit(lab.solution, "five points", "5 points")
    assert "stale notebooks/tiny.ipynb\n" in labkit("build", "--check", cwd=lab.root, fails=True)
    assert lab.handout.read_bytes() == before
    assert "is stale" in labkit("release", "out.zip", cwd=lab.root, fails=True)


@pytest.mark.parametrize(
    "old, new, message",
    [
        ("    ### END SOLUTION", "", "cell 6: unbalanced"),
        ("    ### BEGIN SOLUTION", "    ## begin solution", "cell 6: unbalanced"),
        ("    dx, dy", "    ### BEGIN SOLUTION\\n    dx, dy", "cell 6: unbalanced"),
        ('"### END SOLUTION"', '""', "cell 13: unbalanced"),
        ("**Answer 1.**", "**Rubric**", "cell 13: the rubric stands outside"),
        ("(1 point)", "(one point)", "cell 12: a question needs"),
        ("Question 1", "Q1", "cell 13: this answer follows no unanswered question"),
        ("**Answer 1.**", "**Answer 2.**", "cell 13: the answer to question 1 must start"),
        ("def slope", "### BEGIN SOLUTION\\nhelper = 1\\n### END SOLUTION\\n\\ndef slope", "cell 6: .* no exercise"),
        ("lab.check(", "print(", r'needs a cell with `lab.check\("slope"'),
        ("x, y = np", "open('../notebooks/tiny.ipynb'); x, y = np", "cell 4: FileNotFoundError"),
        ("x, y = np", "labkit.data_path('iris'); x, y = np", "cell 4: There is no data set 'iris'"),
        ('lab(\\"tiny', 'lab(\\"small', "cell 2: this opens the lab 'small'"),
        ("x, y = np", f"open('{__file__}'); x, y = np", "cell 4: students will not have"),
        ("x, y = np", "open(labkit.data_path('un' + 'named')); x, y = np", 'cell 4: students would not .* "unnamed"'),
        ("return dx @ dy", "return object(), dx @ dy", "an object of type object, which labkit cannot compare"),
        ("def slope", "def slant", r"(?s)cell 7: .*NameError"),
        ("x, y = np", "x, y = numpy", r"(?s)cell 4: .*NameError"),
        ("x, y = np", "x, y = = np", "cell 4: SyntaxError"),
        ("x, y = np", "__import__('os')._exit(1); x, y = np", "cell 4: Python crashed"),
        ("return dx @ dy", "return np.random.default_rng().random() + dx @ dy", "misses a point"),
    ],
)
def test_an_error_in_the_solution_names_its_place(lab, old, new, message):
    edit(lab.solution, old, new)
    files.write(lab.root / "data/unnamed.csv", "x\n1\n")
    before = lab.solution.read_bytes(), lab.handout.read_bytes()
    with pytest.raises(LabkitError, match=message) as error:
        build(lab)
    assert "tiny" in str(error.value) and before == (lab.solution.read_bytes(), lab.handout.read_bytes())


@pytest.mark.parametrize(
    "new, message",
    [
        ("solution.slope(x, y)", "`exchanged` passes"),
        ("x @ y / (x @ x)", "`uncentred` and `exchanged` cannot be told apart"),
        ("x.nothing", "crashes in the first part"),
    ],
)
def test_an_unfair_mistake_is_refused(lab, new, message):
    files.write(lab.mistakes, MISTAKES.replace("solution.slope(y, x)", new))
    with pytest.raises(LabkitError, match=message):
        build(lab)


def test_an_exercise_without_markers_is_not_handed_out(lab):
    edit(lab.solution, "    ### BEGIN SOLUTION", "")
    edit(lab.solution, "    ### END SOLUTION", "")
    with pytest.raises(LabkitError, match="cell 6: no solution markers enclose"):
        build(lab)


def test_an_error_in_the_checks_names_its_line(lab):
    edit(lab.checks, "slope = Exercise(", "slope = Exercize(")
    with pytest.raises(LabkitError, match=r"tiny.py, line 5: NameError"):
        build(lab)


@pytest.mark.parametrize(
    "old, new, message",
    [
        ("rng.uniform(", "rng.unknown(", r"(?s)cell 7: AttributeError.*tiny.py, line 17"),
        ("yield call", "return call", "tiny.py, line 14: a probe must `yield`"),
        ("points=2", "points=2, measure=lambda value: valeu", r"(?s)NameError.*tiny.py, line 14"),
        ("points=2", "points=2, measure=lambda value: None", "tiny.py, line 14: .* only None"),
        ("points=2", "points=2, accept=lambda got: True", "TypeError"),
    ],
)
def test_a_broken_probe_is_refused(lab, old, new, message):
    edit(lab.checks, old, new)
    with pytest.raises(LabkitError, match=message):
        build(lab)


def test_two_mistakes_cannot_share_a_name(lab):
    files.write(lab.mistakes, MISTAKES.replace("def exchanged", "def uncentred"))
    with pytest.raises(LabkitError, match="`uncentred` twice"):
        build(lab)


def test_an_earlier_handouts_text_is_not_taken_for_the_students(lab):
    first = lab.handout.read_bytes()
    answered = first.replace(b"*Write your answer here.*", b"My own words.")
    save(lab.root / "class", {"idle.ipynb": first, "busy.ipynb": answered})
    for old, new in ("By the end", "At the end"), ("Is there a limit", "Is there a bound"), ("one point", "a point"):
        edit(lab.solution, old, new)
    build(LabFiles(lab.root, lab.name))
    labkit("grade", "class", "--out", "marks", cwd=lab.root)
    rows = grades(lab.root / "marks")
    assert (rows["idle"]["status"], rows["idle"]["total"], rows["busy"]["status"]) == ("untouched", "0", "graded")
    review = (lab.root / "marks/review.html").read_text()
    assert re.findall(r'<div class="prose">\s*<p>(.*?)</p>', review, re.S) == ["My own words."]


def test_outputs_are_those_of_a_jupyter_kernel(lab):
    sources = [
        "import sys, pandas, matplotlib.pyplot as plt\nprint('naïve', end=' ')\nprint('σ')\n1 + 1",
        "print('to stderr', file=sys.stderr)",
        "display(pandas.DataFrame(np.eye(15)))\npandas.Series([1]);",
        "%matplotlib inline\nplt.plot([1, 2])\nplt.show()\nprint('after the figure')",
        "plt.plot([2, 1]);",
    ]
    edit(lab.checks, "from labkit", "import pandas\nfrom labkit")
    notebook = nbformat.read(lab.solution, 4)
    notebook.cells += map(nbformat.v4.new_code_cell, sources)
    nbformat.write(notebook, lab.solution)
    build(lab)
    ran = NotebookClient(nbformat.read(lab.solution, 4)).execute(cwd=lab.solution.parent)
    ours, theirs = ([c.outputs for c in n.cells[-len(sources) :]] for n in (nbformat.read(lab.solution, 4), ran))
    assert ours == theirs and all(ours)


def test_a_handout_that_was_typed_in_is_not_overwritten(lab):
    content = json.loads(lab.handout.read_bytes())
    content["cells"][1]["execution_count"] = 1
    lab.handout.write_text(json.dumps(content))
    assert stale(lab) == []  # running it is not typing in it
    edit(lab.handout, "# YOUR CODE HERE", "return 1")
    with pytest.raises(LabkitError, match="typed in"):
        build(lab)
    assert "return 1" in lab.handout.read_text()


@pytest.mark.parametrize("name, message", [("tiny", "exists already"), ("../up", "cannot name a lab")])
def test_new_refuses_a_taken_or_unsafe_name(lab, name, message):
    with pytest.raises(LabkitError, match=message):
        scaffold(lab.root, name)
