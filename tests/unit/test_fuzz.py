"""Seeded property tests: whatever is handed in or typed gives a result or a clear message."""

import contextlib
import csv
import io
import json
import zipfile

import pytest
from helpers import LAB, quick
from hypothesis import example, given, settings
from hypothesis import strategies as st

from examples.made_up import notebook
from labkit.checking.keys import load_key
from labkit.checking.values import plain
from labkit.errors import LabkitError
from labkit.notebook import read_cells
from labkit.probes import Checks
from labkit.running.messages import Job, Probed, Step
from labkit.running.runner import Run
from labkit.running.scoring import code_cells, judged
from labkit_teach.export.lms import import_files
from labkit_teach.grading.answers import AnswerFinder
from labkit_teach.grading.program import Program
from labkit_teach.intake.attempts import Attempt
from labkit_teach.intake.files import File, Recogniser
from labkit_teach.intake.formats import student
from labkit_teach.intake.roster import read_roster
from labkit_teach.intake.submissions import arrivals, whose
from labkit_teach.intake.uploads import Upload, collect
from labkit_teach.questions import Question
from labkit_teach.records.gradebook import Gradebook
from labkit_teach.records.lab import Lab
from labkit_teach.records.marks import Mark
from labkit_teach.records.marks_file import MarksFile
from labkit_teach.records.store import Record

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=150)
settings.load_profile("seeded")

FINDER, CHECKS, KEY = AnswerFinder(LAB), Checks.load(LAB.checks), load_key(LAB.secret_key)
RECOGNISER = Recogniser([LAB])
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


@contextlib.contextmanager
def small_class(folder, students, attempts=None, roster=None):
    with Record(folder, ":memory:") as record:
        record.describe(Lab(name="lab", exercises={"f": 1}, questions={"q1": Question("q1", 2, "Why?", "")}))
        if roster:
            record.set("roster", roster)
        for who in students:
            record.add_student(who)
        one_each = (Attempt(student=who.key, path="", file_name="", version="v1", status="graded") for who in students)
        for attempt in one_each if attempts is None else attempts:
            record.add_attempt(attempt)
        yield Gradebook(record)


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
    try:
        files = list(map(RECOGNISER.look_at, collect([folder / "a.zip"])))
    except LabkitError as error:
        assert "a.zip" in str(error)
        return
    new = arrivals(whose(files, [LAB]).entries, LAB.name, {}, {})
    with small_class(folder, new.students, [attempt for attempt, _ in new.attempts]) as book:
        assert len({row.page.casefold() for row in book.rows}) == len(new.students)
        assert not any("/" in row.page or row.page.startswith(".") for row in book.rows)


@given(st.lists(st.lists(st.text("cdCD_-1", min_size=1), min_size=1, max_size=3).map(tuple), unique=True))
def test_different_paths_are_different_students(paths):
    files = [File(Upload(("class",), path, 0, (0,) * 6, None)) for path in paths]
    students = arrivals(whose(files, [LAB]).entries, LAB.name, {}, {}).students
    assert len({who.key for who in students}) == len(paths)


@given(st.sampled_from(list(CHECKS.graded)), st.lists(anything, max_size=4))
def test_any_value_from_a_notebook_gets_a_verdict(name, values):
    probed = Probed(Step(), [{"values": list(map(plain, values))}] * len(CHECKS.exercises[name].parts))
    verdict = judged(Run(at_end={name: probed}), Job(cells={}, exercises=[name], seed=0), CHECKS, KEY).verdicts[name]
    assert verdict.state != "not judged" and 0 <= verdict.points < CHECKS.exercises[name].points


typing = st.sampled_from([b",", b";", b'"', b"\n", b"\r", b"1,5", b"-1", b"%", b"nan", b"\xff", b"\0", b" ", b"key"])


@given(st.data())
def test_any_marks_file_is_taken_in_without_loss_or_refused_unchanged(folder, data):
    path = folder / "marks.csv"
    path.unlink(missing_ok=True)
    with small_class(folder, [student("", name, name) for name in ("new", "old")]) as book:
        book.save(book.find("new").key, Mark("points", "q1", 2), marker="desk")
        MarksFile(book).write()
        typed = path.read_bytes().replace(b"old,,,,", b"old,,,1.5,well done")
        path.write_bytes(content := data.draw(damaged(typed, typing)))
        try:
            (marks_file := MarksFile(book)).take_in()
        except LabkitError as error:
            assert "marks.csv" in str(error) and path.read_bytes() == content and len(book.marks) == 1
            return
        marks_file.write()
        assert MarksFile(book).take_in() == [] and {line.key for line in MarksFile(book).lines} >= set(book.by_key)
        assert all(0 <= (row.points("q1") or 0) <= 2 for row in book.rows)
        assert content != typed or (book.find("old").points("q1"), book.find("old").comment("q1")) == (1.5, "well done")


WORKSHEET = b"Identifier,Name,Status,Grade,Most,Modified (grade)\nParticipant 1,Ann Lee,Submitted,,10.00,-\n"


@given(damaged(WORKSHEET, typing))
@example(WORKSHEET)
def test_any_worksheet_gets_the_scaled_total_in_one_cell_or_is_refused(folder, content):
    (folder / "sheet.csv").write_bytes(content)
    try:
        roster = read_roster(folder / "sheet.csv", "lab")
    except LabkitError as error:
        assert "sheet.csv" in str(error) and content != WORKSHEET
        return
    with small_class(folder, [student("moodle", "1", "Ann Lee", "1")], roster=roster) as book:
        row = book.row(student("moodle", "1", "").key)
        book.save(row.key, Mark("points", "q1", 0.5), Mark("points", "f", 1), marker="desk")
        filled = next(import_files(book), None)
    if content == WORKSHEET:
        assert filled.text.splitlines()[1] == "Participant 1,Ann Lee,Submitted,5.00,10.00,-"
    if filled and row.people:
        [cells] = [
            cells for cells in csv.reader(io.StringIO(filled.text, newline="")) if row.people[0].cells[0] in cells
        ]
        assert float(cells[roster.target.column].replace(",", ".")) == pytest.approx(roster.target.most / 2, abs=0.01)
