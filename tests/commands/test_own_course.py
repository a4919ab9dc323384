"""An instructor's own course, from the build to the grades: the example, and one that release 0.1.0 made."""

import json
import shutil
import zipfile

import nbformat
import pytest
from helpers import ROOT, grades, labkit, save

from examples.made_up import filled_in, notebook
from labkit.errors import LabkitError
from labkit_teach.authoring.build import build, stale
from labkit_teach.authoring.new import scaffold
from labkit_teach.authoring.release import write_handout
from labkit_teach.course import LabFiles

EXAMPLE = LabFiles(ROOT / "examples/course", "neighbours")
POINTS = {"petal_summary": 2, "petal_plot": 1, "Neighbours": 3, "larger_k": 1}
SCATTER = 'sns.scatterplot(iris, x="petal_length", y="petal_width", hue="species")'
BY_HAND = (
    "plt.gca()\nfor _, kind in iris[::-1].groupby('species'):\n    plt.plot(kind.petal_length, kind.petal_width, 'x')"
)
STUDENTS = {
    "right": [],
    "otherwise": [(SCATTER, BY_HAND), ('["mean", "max"])', '["max", "mean"]).reset_index()'), ('k", "b"', 'k", "B"')],
    "wrong": [(SCATTER, "plt.gca()"), ('"max"])', '"min"])'), ('k", "b"', 'k", "a"'), ("argmax", "argmin")],
}


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    """Built afresh from its sources."""
    root = tmp_path_factory.mktemp("example") / "course"
    lab = LabFiles(shutil.copytree(EXAMPLE.root, root, ignore=shutil.ignore_patterns("*.json")), EXAMPLE.name)
    build(lab)
    return lab


@pytest.fixture(scope="module")
def marks(example):
    handed_in = {f"{name}.ipynb": notebook(filled_in(example, *slips)) for name, slips in STUDENTS.items()}
    idle = example.handout.read_bytes().replace(b"*Write your answer here.*", b"No time.")
    save(example.root / "class", handed_in | {"idle.ipynb": idle})
    labkit("grade", "class", "--out", "marks", cwd=example.root)
    return example.root / "marks"


def test_the_example_is_stored_as_built():
    assert stale(EXAMPLE) == []


@pytest.mark.parametrize("student, share", [("right", 1), ("otherwise", 1), ("wrong", 0), ("idle", 0)])
def test_a_class_a_table_a_plot_and_a_question_are_graded(marks, student, share):
    row = grades(marks)[student]
    assert {name: float(row[name]) for name in POINTS} == {name: share * points for name, points in POINTS.items()}


def test_feedback_gives_reasons_without_a_mistakes_file(marks):
    page = next(marks.glob("feedback/wrong*.html")).read_text()
    assert "is missing" in page and "The plot is empty" in page and "one vote in k" in page
    assert "no longer bend" not in page


def test_students_files_show_no_answer_and_pictures_have_alt_text(example):
    public = example.handout.read_text() + example.public_key.read_text()
    assert "data:image/svg+xml" in public and "no longer bend" not in public and "one vote" not in public
    outputs = [
        output for cell in json.loads(example.solution.read_bytes())["cells"] for output in cell.get("outputs", [])
    ]
    pictures = [output for output in outputs if "image/png" in output["data"]]
    assert len(pictures) == 2 and all(picture["metadata"]["image/png"]["alt"] for picture in pictures)


def test_an_assessed_lab_keeps_a_questions_answer_secret_and_grades_it(tmp_path):
    labkit("new", "exam", "--course", tmp_path)
    lab = LabFiles(tmp_path, "exam")
    lab.checks.write_text(lab.checks.read_text() + "ASSESSED = True\n")
    lab.solution.write_text(lab.solution.read_text().replace("lab.progress()", "lab.ask('count', 7.25, points=3)"))
    build(lab)
    assert json.loads(lab.public_key.read_bytes())["concepts"] == {"count": {"points": 3, "options": [], "veiled": ""}}
    work = {"right.ipynb": notebook(filled_in(lab)), "wrong.ipynb": notebook(filled_in(lab, ("7.25", "7")))}
    save(tmp_path / "class", work)
    assert "2 of 2 answers are well formed" in labkit("check", "class/wrong.ipynb", cwd=tmp_path)
    labkit("grade", "class", "--out", "marks", cwd=tmp_path)
    assert [grades(tmp_path / "marks")[name]["count"] for name in ("right", "wrong")] == ["3", "0"]


def lab_with_total(root, value, afterwards=""):
    scaffold(root, "sums")
    lab = LabFiles(root, "sums")
    probe = "total = Exercise('total')\ntotal.part('the sum', 1)(lambda value, rng: [call(lambda: value)])\n"
    lab.checks.write_text(lab.checks.read_text() + probe)
    cells = [f"total = None\n### BEGIN SOLUTION\ntotal = {value}\n### END SOLUTION", 'lab.check("total", total)']
    solution = nbformat.read(lab.solution, 4)
    solution.cells += map(nbformat.v4.new_code_cell, [*cells, afterwards])
    nbformat.write(solution, lab.solution)
    return lab


@pytest.mark.parametrize("value, afterwards", [("np.random.rand()", ""), ("y.sum()", "total += 1"), ("zip(x, y)", "")])
def test_a_variable_that_a_right_answer_could_not_match_is_refused(tmp_path, value, afterwards):
    with pytest.raises(LabkitError, match="`total` had another value"):
        build(lab_with_total(tmp_path, value, afterwards))


def test_an_untouched_variable_is_not_attempted(tmp_path):
    build(lab := lab_with_total(tmp_path, "y.sum()"))
    report = labkit("check", lab.handout, cwd=tmp_path)
    assert report.count("not attempted") == 2 and "NameError" not in report


def test_a_course_of_format_1_works_as_it_is_and_builds_again(tmp_path):
    shutil.unpack_archive(ROOT / "tests/fixtures/format1/course.zip", tmp_path)
    lab, done = LabFiles(tmp_path / "course", "lab11_lines"), next(tmp_path.rglob("done.ipynb"))
    write_handout([lab], tmp_path / "handout.zip")
    zipfile.ZipFile(tmp_path / "handout.zip").extractall(tmp_path)
    assert "2 of 2 points" in labkit("check", shutil.copy(done, tmp_path / "labs"), cwd=tmp_path / "labs")
    labkit("grade", done, "--out", tmp_path / "marks", cwd=lab.root)
    assert grades(tmp_path / "marks")["done"]["slope"] == "2"
    assert lab.handout not in build(lab) and stale(lab) == []
    assert json.loads(lab.secret_key.read_bytes())["records"]["slope"]["mistakes"]
    write_handout([LabFiles(lab.root, lab.name)], tmp_path / "handout.zip")
    labkit("grade", "--out", tmp_path / "marks", cwd=lab.root)
    assert grades(tmp_path / "marks")["done"]["slope"] == "2"
