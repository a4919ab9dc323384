import pytest
from helpers import ROOT, grades, labkit, save, type_marks

from examples.made_up import ANSWER, filled_in, notebook
from labkit_teach.course import Course
from labkit_teach.questions import questions


@pytest.mark.parametrize("lab", Course(ROOT).labs(), ids=lambda lab: lab.name)
def test_a_filled_in_notebook_gets_full_marks(lab, tmp_path):
    save(tmp_path / "class", {"done.ipynb": notebook(filled_in(lab)), "blank.ipynb": lab.handout.read_bytes()})
    command, written = ["grade", tmp_path / "class", "--out", tmp_path / "marks"], questions(lab.cells)
    assert labkit(*command).count(lab.name) >= 1
    type_marks(tmp_path / "marks", {"done": {name: f"{question.points:g}" for name, question in written.items()}})
    labkit(*command)
    rows = grades(tmp_path / "marks")
    assert rows["done"]["total"] == rows["done"]["max_total"] and rows["done"]["notes"] == ""
    assert rows["blank"]["total"] == "0"
    assert (tmp_path / "marks/feedback/done.html").read_text().count(ANSWER) == len(written)
    assert rows["done"]["total"] == "34" or "assessed" not in lab.name
