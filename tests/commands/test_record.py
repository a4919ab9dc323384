"""The record: late files, identity, withdrawing, several writers, merging, and folders of format 1."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
import zipfile
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor

import pytest
from classroom import (
    SLIP,
    WRITTEN,
    column,
    download,
    grade,
    on_desk,
    remembered_runs,
    row_of,
    run,
    table,
    work,
    write_csv,
)
from helpers import FULL, ROOT, desk_pages, save, type_marks

from labkit.errors import LabkitError
from labkit_teach.records.folder import open_record
from labkit_teach.records.gradebook import Conflict, Gradebook
from labkit_teach.records.marks import Mark

__all__ = ["remembered_runs"]


@pytest.fixture
def out(tmp_path, remembered_runs):
    names = ["al/lab02.ipynb", "ann.ipynb", "leebo_12_200_lab02.ipynb"]
    grade(tmp_path / "marks", save(tmp_path / "class", dict.fromkeys(names, work())))
    return tmp_path / "marks"


def points(item, value, **more):
    return Mark("points", item, value, **more)


def test_late_files_add_to_the_class_and_detach_no_marks(out, tmp_path):
    type_marks(out, {"al/lab02": {"q1": "1"}, "ann": {"q1": "2"}, "leebo": {"q1": "0.5"}})
    late = {"cy/lab02.ipynb": work(), "sub/ann.ipynb": work(slip=True), "smithbo_12_300_lab02.ipynb": work(slip=True)}
    save(tmp_path / "class", late)
    expected = {"al/lab02": "1", "class/ann": "2", "cy/lab02": "pending", "smithbo": "0.5", "sub/ann": "pending"}
    for inputs in [tmp_path / "class"], [tmp_path / "class/al/lab02.ipynb"], [tmp_path / "class/al"], [tmp_path]:
        grade(out, *inputs)
        assert column(out, "q1") == expected
    assert float(column(out, "auto_total")["smithbo"]) == FULL - SLIP
    assert sorted(page.stem for page in out.glob("feedback/*")) == [
        *("al_lab02", "class_ann", "cy_lab02", "smithbo_12", "sub_ann")
    ]


def test_a_class_that_was_moved_or_zipped_is_the_same_class(out, tmp_path):
    before = column(out, "notes")
    grade(out, shutil.make_archive(tmp_path / "again", "zip", tmp_path, "class"))
    grade(out, (tmp_path / "class").rename(tmp_path / "moved"))
    assert column(out, "notes") == before


def test_a_file_that_is_put_back_counts_again_but_an_old_download_does_not(out, tmp_path):
    for slip in True, False:
        grade(out, save(tmp_path / "class", {"ann.ipynb": work(slip)}))
        assert float(column(out, "auto_total")["ann"]) == FULL - SLIP * slip
    old, new = (download(tmp_path / f"{n}.zip", {"Di_5_assignsubmission_file/l.ipynb": work(n)}) for n in (False, True))
    for inputs in [old], [new], [old], [old, new]:
        grade(out, *inputs)
    assert float(column(out, "auto_total")["Di"]) == FULL - SLIP


def test_a_wrong_upload_is_withdrawn_with_its_marks_and_can_be_restored(out, tmp_path):
    on_desk(out, "leebo", points("q1", 2))
    wrong = save(tmp_path / "late", {"leebo_12_900_other.ipynb": work(slip=True, q1="Someone else's.")})
    grade(out, wrong)
    on_desk(out, "leebo", points("q1", 0))
    assert "could mean several uploads" in grade(out, "--withdraw", "leebo", fails=True)
    assert "No upload or student" in grade(out, "--withdraw", "ann", "--withdraw", "nobody", fails=True)
    for _ in range(2):
        grade(out, wrong, "--withdraw", "leebo_12_900_other.ipynb", "--withdraw", "al/lab02")
        assert column(out, "q1") == {"ann": "pending", "leebo": "2"} and not (out / "feedback/al_lab02.html").exists()
    assert float(column(out, "auto_total")["leebo"]) == FULL and len(table(out / "marks.csv")) == 3
    grade(out, "--restore", "leebo", "--restore", "al/lab02")
    assert column(out, "q1") == {"al/lab02": "pending", "ann": "pending", "leebo": "0"}


def test_notebooks_come_back_exactly_and_their_figures_are_stored_once(tmp_path):
    figure = b64encode(b"\x89PNG\r\n\x1a\n\0" + os.urandom(300_000)).decode()
    notebooks = [json.dumps({"cells": [n, figure, "é", figure]}).encode() for n in range(20)]
    with open_record(tmp_path, create=True) as record:
        assert [record.blob(record.add_blob(content)) for content in notebooks] == notebooks
    assert (tmp_path / "record.sqlite").stat().st_size < 500_000


def test_two_tabs_lose_nothing(out):
    with open_record(out) as one, open_record(out) as two:
        first, second = Gradebook(one), Gradebook(two)
        key, unmarked = first.find("ann").key, {("points", "q1"): "", ("comment", "q1"): ""}
        [mark] = first.save(key, points("q1", 2, lines=(0, 1)), marker="one", seen=unmarked)
        second.save(key, Mark("comment", "q1", text="Why?"), marker="two", seen=unmarked)
        with pytest.raises(Conflict, match=r"to 2 \(one\)"):
            second.save(key, points("q1", 1), marker="two", seen=unmarked)
        [later] = second.save(key, points("q1", 1), marker="two", seen={("points", "q1"): mark.id})
        with pytest.raises(Conflict):
            first.undo([mark.id], "one")
        first.undo([later.id], "one")
        assert (first.row(key).mark("points", "q1").lines, first.row(key).comment("q1")) == ((0, 1), "Why?")
        first.undo([mark.id], "one")
        assert first.row(key).points("q1") is None and len(first.row(key).history("points", "q1")) == 4


def test_a_flag_that_was_dealt_with_returns_with_a_new_attempt(out, tmp_path):
    grade(out, save(tmp_path / "late", {"di.ipynb": b"%PDF-1"}))
    on_desk(out, "di", Mark("flag", *row_of(out, "di").flags, text="dealt with"))
    assert "0 submissions need a look" in grade(out)
    assert "1 submission needs a look" in grade(out, save(tmp_path / "late", {"di.ipynb": b"%PDF-2"}))


MARKING = """
import sys
from pathlib import Path
from labkit_teach.records.folder import open_record
from labkit_teach.records.gradebook import Gradebook
from labkit_teach.records.marks import Mark
book = Gradebook(open_record(Path(sys.argv[1])))
for n in range(10**6):
    print(book.save(book.find("ann").key, Mark("comment", text=str(n)), marker="desk")[0].id, flush=True)
    sys.stdin.readline()
"""


def test_no_acknowledged_mark_is_lost_to_grading_or_to_a_kill(out, tmp_path):
    late = save(tmp_path / "late", {f"s{n}_{n}_{n}00_l.ipynb": work(q1=str(n)) for n in range(100, 110)})
    acknowledged, pipes = [], dict.fromkeys(["stdin", "stdout"], subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", MARKING, out], text=True, **pipes) as desk:

        def mark():
            while len(acknowledged) < 20 or len(column(out, "q1")) < 13:
                acknowledged.append(desk.stdout.readline().strip())
                time.sleep(0.02)  # without a pause, grading seldom gets its turn to write
                print(file=desk.stdin, flush=True)
            desk.kill()  # in the middle of the next one

        with ThreadPoolExecutor() as pool:
            marking = pool.submit(mark)
            try:
                grade(out, late)
                marking.result(60)
            finally:
                desk.kill()
    assert "disagree" not in grade(out)
    assert [mark.id for mark in row_of(out, "ann").history("comment")][: len(acknowledged)] == acknowledged


def test_a_damaged_or_newer_record_is_refused_with_the_cause(out):
    with open_record(out) as record:
        record.query("PRAGMA user_version = 99")
    assert "newer labkit" in grade(out, fails=True)
    (out / "record.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(LabkitError, match="record.sqlite cannot be used"):
        open_record(out)


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_merging_joins_marks_shows_disagreements_and_overwrites_nothing(out, tmp_path):
    on_desk(out, "ann", points("q3", 3), marker="lead")
    first, second = (shutil.copytree(out, tmp_path / name) for name in ("first", "second"))
    on_desk(first, "ann", points("q1", 1), points("q2", 2), points("q3", 0), marker="first")
    on_desk(first, "leebo", Mark("comment", text="Good."), marker="first")
    type_marks(second, {"ann": {"q1": "2", "q2": "2", "q4": "4"}})
    before = snapshot(second)
    for _ in range(2):
        said = run("merge", out, first, second)
        assert "q1: 1 (first) stands, against 2 (second/marks.csv)" in said and "q3: 3 (lead) stands, against 0" in said
        assert said.count("Markers disagree") == 2 and column(out, "written_total")["ann"] == "10"
    assert "took 0 new marks" in said and snapshot(second) == before and row_of(out, "leebo").comment() == "Good."

    on_desk(out, "ann", points("q1", 1.5), points("q3", 3))
    on_desk(first, "leebo", Mark("comment", text="Very good."), marker="first")
    grade(first, save(tmp_path / "late", {"di.ipynb": work(slip=True)}))
    on_desk(first, "di", points("q1", 2), marker="first")
    assert "disagree" not in run("merge", out, first, second)
    assert column(out, "q1") == {"al/lab02": "pending", "ann": "1.5", "di": "2", "leebo": "pending"}
    assert row_of(out, "leebo").comment() == "Very good." and "Ran 0" in grade(out)


def test_another_class_with_the_same_file_names_is_not_merged(out, tmp_path):
    grade(other := tmp_path / "other", save(tmp_path / "section2", {"ann.ipynb": work(slip=True, q1="Another Ann.")}))
    before = results(out)
    assert "share no submission" in run("merge", out, other, fails=True) and results(out) == before


def test_merging_needs_a_folder_of_marks(out, tmp_path):
    assert "holds no marks" in run("merge", out, tmp_path / "class", fails=True)


@pytest.fixture
def old(tmp_path):
    with zipfile.ZipFile(ROOT / "tests/fixtures/format1/graded.zip") as archive:
        archive.extractall(tmp_path)
    return tmp_path / "marks"


def results(out):
    """All of grades.csv and marks.csv, but for the wording of the notes and the columns that were added."""
    marks = table(out / "marks.csv")
    return [row[:-1] for row in table(out / "grades.csv")], [row[: marks[0].index("key") + 1] for row in marks]


def test_format_1_is_whole_after_grading_all_its_uploads_again(old):
    before = results(old)
    assert "Ran 8" in grade(old, old.parent / "download.zip", old.parent / "loose")
    assert results(old) == before and "Resubmitted" not in (old / "grades.csv").read_text()
    assert all(len(row_of(old, name).attempts) == 1 for name in column(old, "id"))


def test_format_1_is_whole_after_one_late_file(old, remembered_runs):
    before, stale = results(old), (old / "marks.csv").read_bytes()
    grade(old, save(old.parent / "loose", {"zz/lab02.ipynb": work()}) / "zz/lab02.ipynb")
    assert [[row for row in rows if row[0] != "zz/lab02"] for rows in results(old)] == list(before)
    row = row_of(old, "madeup1")
    assert row.content("q1") == "Made-up answer 1 by madeup1." and row.result.figures
    on_desk(old, "madeup1", points("q1", 0))
    (old / "marks.csv").write_bytes(stale)
    grade(old, save(old.parent / "again", {"renamed_101_9500_l.ipynb": work(), "al/lab02.ipynb": work()}))
    assert (column(old, "q1")["renamed"], column(old, "q1")["al/lab02"], len(column(old, "q1"))) == ("0", "1", 10)


def test_format_1_is_whole_without_the_course_or_the_uploads(old, tmp_path, monkeypatch):
    before, copy = results(old), shutil.copytree(old, tmp_path / "copy")
    monkeypatch.chdir(tmp_path)
    run("term", old, "--out", "term.csv")
    assert [row[2] for row in table(tmp_path / "term.csv") if row[0] in ("al", "madeup2")] == ["29.5", "27.9"]
    assert "took 0 new marks" in run("merge", old, copy) and results(old) == before
    question = row_of(old, "madeup1").lab.questions["q1"]
    assert question.title and question.rubric.startswith("- 1 point: reads from the table")
    type_marks(copy, {"bo/lab02": WRITTEN})
    assert "q3: 2 (marks.csv) stands, against 1" in run("merge", old, copy) and column(old, "q1")["bo/lab02"] == "1"


@pytest.mark.parametrize("lab, points", [("lab08", "25.5"), ("lab10", "18")])
def test_a_notebook_of_format_1_earns_what_it_did(tmp_path, lab, points):
    shutil.unpack_archive(ROOT / "tests/fixtures/format1/notebooks.zip", tmp_path)
    grade(out := tmp_path / "marks", *tmp_path.glob(f"{lab}*.ipynb"))
    assert [*column(out, "auto_total").values(), *column(out, "notes").values()] == [points, ""]


def test_format_1_is_whole_on_the_desk(old):
    before = results(old)
    with desk_pages(old) as (desk, page):
        links = re.findall(r'href="(/(?:mark|exercises|notebook)/[^"]+)"', listed := page("/students"))
        assert "27.9" in listed and "Made-up answer 1 by madeup1." in "".join(map(page, links))
        desk.terminate()
        assert "up to date" in desk.stdout.read()
    assert results(old) == before and (old / ".labkit/marks-0.1.0.csv").is_file()


def test_format_1_keeps_students_whom_a_late_file_had_pushed_out_of_its_gradebook(old, remembered_runs):
    before = column(old, "total")
    write_csv(old / "grades.csv", [row for row in table(old / "grades.csv") if row[0] in ("student", "madeup4")])
    grade(old)
    assert column(old, "total") == before


def test_format_1_knows_which_notebook_was_resubmitted_after_marking(old, remembered_runs):
    marks, grades = old / "marks.csv", old / "grades.csv"
    marks.write_text(marks.read_text().replace("vbafa92ab6bf02196", "v0123456789abcdef"))
    grades.write_text(grades.read_text().replace("32.5,38,", "32.5,38,Resubmitted after marking", 1))
    grade(old)
    row = row_of(old, "madeup1")
    assert (row.version, row.total, len(row.changed_items)) == ("vbafa92ab6bf02196", 32.5, 4)


def test_format_1_sorted_in_part_is_refused_though_blackboards_keys_hold_no_name(old, remembered_runs):
    header, *rows = table(old / "marks.csv")
    [mine] = [row for row in rows if row[0] == "madeup6"]
    [slipped] = [row for row in rows if row[0] == "madeup3"]
    mine[-2] = slipped[-2]  # another's version, as a sort of the first columns leaves it
    write_csv(old / "marks.csv", [header, *rows])
    assert "In the row of madeup6, the name does not go with the key" in grade(old, fails=True)


def test_format_1_knows_a_blackboard_student_by_a_new_attempt_alone(old, remembered_runs):
    before = column(old, "q1")
    grade(old, save(old.parent / "late", {"Lab two_madeup6_attempt_2026-10-02-09-00-00_l.ipynb": work(slip=True)}))
    assert column(old, "q1") == before and len(row_of(old, "madeup6").attempts) == 2


def test_format_1_keeps_its_moodle_worksheet_up_to_date(old, remembered_runs):
    header = ["Identifier", "Full name", "Status", "Grade", "Maximum Grade", "Last modified (grade)"]
    write_csv(old / "moodle.csv", [header, ["Participant 505", "Made Up5", "Submitted", "1.00", "38.00", "-"]])
    type_marks(old, {"Made Up5": WRITTEN})
    grade(old)
    assert table(old / "moodle.csv")[1][3] == "30.00"
