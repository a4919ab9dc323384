"""Seeded property tests: whatever is handed in or typed gives a result or a clear message."""

import contextlib
import io
import json
import zipfile

import pytest
from helpers import LAB, quick
from hypothesis import given, settings
from hypothesis import strategies as st

from examples.made_up import notebook
from labkit.checking.keys import load_key
from labkit.checking.values import plain
from labkit.errors import LabkitError
from labkit.notebook import read_cells
from labkit.probes import Checks
from labkit.running.messages import Probed, Step
from labkit.running.runner import Run
from labkit.running.scoring import code_cells, judged
from labkit_teach.export.lms import Worksheet
from labkit_teach.grading.answers import AnswerFinder
from labkit_teach.grading.program import Program
from labkit_teach.grading.stored import Assessment
from labkit_teach.intake.students import Student, lms_claims, plain_students
from labkit_teach.intake.submissions import File, Submission, find_files, submissions
from labkit_teach.records.gradebook import Gradebook, Row
from labkit_teach.records.marks import Marks, MarksFile

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=150)
settings.load_profile("seeded")

FINDER, CHECKS, KEY = AnswerFinder(LAB), Checks.load(LAB.checks), load_key(LAB.secret_key)
SMALL = notebook(quick()[:2])
anything = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=8),
    lambda inner: (
        st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(["w", "b", "data", "image/png"]), inner)
    ),
    max_leaves=10,
)
sources = st.sampled_from(["### Question 1", "**Answer 9.** x", "import sklearn", "(" * 300, "\ud800", "\0"])
cells = st.fixed_dictionaries(
    {"cell_type": st.sampled_from(["code", "markdown", None]), "source": sources | anything},
    optional={"outputs": anything, "attachments": anything},
)
pieces = ["a", "B", "_", "_1", "_22", "_LATE", "anon_", "/", "../", "\\", ".", "=", "é", " ", ".ipynb", ".zip", ".txt"]
pieces += ["_assignsubmission_file", "_attempt_2027-01-02-03-04-05"]
names = st.lists(st.sampled_from(pieces), min_size=1, max_size=8).map("".join)


@st.composite
def damaged(draw, content, insertions):
    for _ in range(draw(st.integers(0, 3))):
        place = draw(st.integers(0, len(content)))
        content = content[:place] + draw(insertions) + content[place + draw(st.integers(0, 4)) :]
    return content


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


@given(
    st.binary()
    | damaged(SMALL, st.binary(max_size=3))
    | (st.lists(cells) | anything).map(lambda value: json.dumps({"cells": value}).encode())
)
def test_any_file_is_read_or_refused(content):
    try:
        found = read_cells(content)
    except LabkitError as error:
        assert str(error).startswith("the file is ")
    else:
        assert all(answer.text.encode() is not None for answer in FINDER.find(content).values())
        assert not Program(code_cells(found)).behind("sigmoid").steps


@given(st.lists(names, min_size=1, max_size=5, unique=True), st.data())
def test_any_archive_gives_distinct_rows_or_a_message(folder, members, data):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in members:
            archive.writestr(zipfile.ZipInfo(name), SMALL, zipfile.ZIP_DEFLATED)
    (folder / "a.zip").write_bytes(data.draw(damaged(buffer.getvalue(), st.binary(max_size=4))))
    with contextlib.suppress(LabkitError):
        found = submissions(find_files([folder / "a.zip"], [LAB], None)[0], LAB.name)
        book = Gradebook(LAB.name, {}, {}, [Row(s, Assessment(), Marks(), {}, {}) for s in found])
        assert len({row.page.casefold() for row in book.rows}) == len({s.student.key for s in found}) == len(found)
        assert not any("/" in row.page or row.page.startswith(".") for row in book.rows)


@given(st.lists(st.lists(st.text("abAB_-1", min_size=1), min_size=1, max_size=3).map(tuple), unique=True))
def test_different_paths_are_different_students(paths):
    assert len({student.key for student in plain_students(paths, ["a"])}) == len(lms_claims(paths)) == len(paths)


@given(st.sampled_from(list(CHECKS.graded)), st.lists(anything, max_size=4))
def test_any_value_from_a_notebook_gets_a_verdict(name, values):
    probed = Probed(Step(), [{"values": list(map(plain, values))}] * len(CHECKS.exercises[name].parts))
    verdict = judged(Run(at_end={name: probed}), [name], CHECKS, KEY).verdicts[name]
    assert verdict.state != "not judged" and 0 <= verdict.points < CHECKS.exercises[name].points


typing = st.sampled_from([b",", b";", b'"', b"\n", b"\r", b"1,5", b"-1", b"%", b"nan", b"\xff", b"\0", b" ", b"key"])


@given(st.data())
def test_any_marks_file_is_merged_without_loss_or_refused_unchanged(folder, data):
    marks_file = MarksFile(folder / "marks.csv", {"q1": 2}, {"f": 1})
    old, new = (Submission(Student("", name), File(None, "v1"), False, "graded") for name in ("old", "new"))
    marks_file.path.unlink(missing_ok=True)
    marks_file.merge([old])
    typed = marks_file.path.read_bytes().replace(b"old,,,,", b"old,,,1.5,well done")
    marks_file.path.write_bytes(content := data.draw(damaged(typed, typing)))
    try:
        before = marks_file.read()
    except LabkitError as error:
        assert "marks.csv" in str(error) and marks_file.path.read_bytes() == content
        return
    marks_file.merge([old, new])
    sheet, marks = marks_file.read()
    assert all(
        marks[key].points == was.points and marks[key].comments == was.comments for key, was in before[1].items()
    )
    assert all(0 <= points <= 2 for each in marks.values() for points in each.points.values())
    assert {old.student.key, new.student.key} <= set(marks) and len(sheet.rows) > len(before[0].rows)


@given(damaged(b"Identifier,Name,Status,Grade,Most,Modified (grade)\nParticipant 1,A,B,,10.00,-\n", typing))
def test_any_worksheet_is_understood_or_refused(folder, content):
    (folder / "sheet.csv").write_bytes(content)
    try:
        assert Worksheet(folder / "sheet.csv").fill(Gradebook("lab", {"f": 1}, {}, []))[1] == []
    except LabkitError as error:
        assert "sheet.csv" in str(error)
