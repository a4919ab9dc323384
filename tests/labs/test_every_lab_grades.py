import zipfile

import pytest
from helpers import ROOT, Graded, grades, labkit, type_marks

from benchmarks.classes import Students, distorted
from benchmarks.same_grades import built_on
from examples.made_up import ANSWER, filled_in, notebook
from labkit_teach.course import Course
from labkit_teach.questions import questions


@pytest.mark.parametrize("lab", Course(ROOT).labs(), ids=lambda lab: lab.name)
def test_a_filled_in_notebook_gets_full_marks_and_a_slip_costs_once(lab, tmp_path):
    students, written = Students(lab), questions(lab.cells)
    early = next(name for name in built_on(lab) if name in students.checks.graded)
    uploads = {
        "done.ipynb": notebook(filled_in(lab)),
        "blank.ipynb": lab.handout.read_bytes(),
        "old.ipynb": zipfile.Path(ROOT / "tests/fixtures/format1/notebooks.zip", f"{lab.name}.ipynb").read_bytes(),
        "slip.ipynb": students.notebook(students.cells({early: distorted(early)})),
    }
    graded = Graded(lab, tmp_path, uploads)
    assert graded.lost("slip") == {early} and graded.lost("old") == set()
    type_marks(graded.out, {"done": {name: f"{question.points:g}" for name, question in written.items()}})
    assert lab.name in labkit("grade", "--out", graded.out)
    rows = grades(graded.out)
    assert rows["done"]["total"] == rows["done"]["max_total"] and rows["done"]["notes"] == ""
    assert rows["blank"]["total"] == "0"
    assert graded.page("done").count(ANSWER) == len(written)
    assert rows["done"]["total"] == "34" or "assessed" not in lab.name
