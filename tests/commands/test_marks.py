"""Marks typed into marks.csv, beside those given on the desk."""

import shutil
import stat

import pytest
from classroom import TOTAL, WRITTEN, column, grade, on_desk, remembered_runs, row_of, table, totals, work, write_csv
from helpers import FULL, LAB, copy_course, save, type_marks

from labkit_teach.records.marks import Mark

__all__ = ["remembered_runs"]
pytestmark = pytest.mark.usefixtures("remembered_runs")

ANN, BO, CY = "ann_11_1_l.ipynb", "bo_LATE_12_2_l.ipynb", "Cy Example_13_assignsubmission_file_l.ipynb"
TYPED = {
    "ann": WRITTEN | {"q2": "2.5", "q2 comment": 'Très bien; "nearly", <b>\nall'},
    "bo": WRITTEN | {"sigmoid": "1", "deduction": "10%"},
    "Cy Example": WRITTEN | {"comment": "- a < b", "deduction": "2"},
}
TOTALS = {"ann": TOTAL + 1.5, "bo": round((TOTAL - 1) * 0.9, 2), "Cy Example": TOTAL - 2}


@pytest.fixture
def out(tmp_path, remembered_runs):
    grade(tmp_path / "marks", save(tmp_path / "class", dict.fromkeys([ANN, BO, CY], work())))
    return tmp_path / "marks"


def test_unmarked_answers_are_pending(out):
    type_marks(out, {"ann": {"q1": "0"}})
    grade(out)
    assert [column(out, title)["ann"] for title in ("q1", "q2", "total")] == ["0", "pending", "pending"]


def test_marks_overrides_and_deductions_reach_every_output(out):
    type_marks(out, TYPED)
    assert "Ran 0" in grade(out, out.parent / "class")
    assert totals(out) == TOTALS
    assert "Très bien; &#34;nearly&#34;, &lt;b&gt;" in (out / "feedback/ann_11.html").read_text()
    assert [row[-1] for row in table(out / "canvas.csv")[2:]] == [f"{TOTALS[name]:g}" for name in ("ann", "bo")]
    assert all(path.read_bytes().startswith(b"\xef\xbb\xbf") for path in out.glob("*.csv"))
    written = {path: path.stat().st_mtime_ns for path in out.rglob("*.*") if path.suffix in (".csv", ".html", ".zip")}
    grade(out)
    assert written == {path: path.stat().st_mtime_ns for path in written}


def test_a_mark_can_be_changed_emptied_and_typed_again(out):
    for typed, shown in ("1", "1"), ("2", "2"), ("", "pending"), ("1", "1"), ("", "pending"):
        type_marks(out, {"ann": {"q1": typed}})
        grade(out)
        assert column(out, "q1")["ann"] == shown


def test_a_spreadsheet_in_another_locale_changes_nothing(out):
    type_marks(out, TYPED)
    header, *rows = table(out / "marks.csv")
    lines = [["Lab 2"], [], [title.upper() for title in header] + ["mine"]]
    lines += [[text.replace("2.5", "2,5").replace("10%", "10,00 %") for text in row] + ["x"] for row in rows[::-1]]
    write_csv(out / "marks.csv", [*lines, [""] * 5], delimiter=";")
    grade(out, save(out.parent / "late", {"di_14_4_l.ipynb": work()}))
    assert totals(out) == TOTALS
    merged = (out / "marks.csv").read_text("utf-8-sig")
    assert merged.startswith("Lab 2\n") and merged.count(";2,5;") == 1
    assert merged.count(";x\n") == 3 and "\ndi;14;" in merged


def test_a_stale_copy_undoes_nothing(out):
    blank = (out / "marks.csv").read_bytes()
    type_marks(out, {"ann": {"q1": "1"}})
    first = (out / "marks.csv").read_bytes()
    grade(out)
    type_marks(out, {"ann": {"q1": "2"}})
    on_desk(out, "bo", Mark("points", "q1", 2.5), Mark("comment", "q1", text="=bonus"))
    grade(out)
    for stale in first, blank:
        (out / "marks.csv").write_bytes(stale)
        type_marks(out, {"Cy Example": {"q1": "0.5"}})
        assert "disagree" not in grade(out)
        assert column(out, "q1") == {"ann": "2", "bo": "2.5", "Cy Example": "0.5"}
        assert table(out / "marks.csv")[2][3:5] == ["2.5", "'=bonus"]
    assert row_of(out, "bo").comment("q1") == "=bonus"


def test_typing_over_a_mark_that_the_file_never_showed_is_a_disagreement(out):
    on_desk(out, "ann", Mark("points", "q1", 2))
    type_marks(out, {"ann": {"q1": "1"}})
    assert "ann: Markers disagree on q1: 2 (desk) stands, against 1 (marks.csv)" in grade(out)
    type_marks(out, {"ann": {"q1": "1"}})
    assert "disagree" not in grade(out) and column(out, "q1")["ann"] == "1"


def test_a_file_that_stays_open_in_a_spreadsheet_can_be_saved_again(out):
    opened = (out / "marks.csv").read_bytes()
    for typed in "1", "2":
        (out / "marks.csv").write_bytes(opened)
        type_marks(out, {"ann": {"q1": typed}})
        grade(out)
        assert column(out, "q1")["ann"] == typed
    (out / "marks.csv").write_bytes(opened)
    type_marks(out, {"ann": {"q1": "1"}})  # which cannot be told from the copy that was saved first
    assert "show the newer mark again: ann q1" in grade(out) and column(out, "q1")["ann"] == "2"


@pytest.mark.parametrize("columns", [slice(13), slice(1), slice(-1), slice(2, None)])
def test_sorting_only_some_columns_is_refused(out, columns):
    type_marks(out, TYPED)
    header, *rows = table(out / "marks.csv")
    for row, cells in zip(rows, [row[columns] for row in reversed(rows)]):
        row[columns] = cells
    write_csv(out / "marks.csv", [header, *rows])
    assert "only some columns are sorted" in grade(out, fails=True)
    assert not row_of(out, "ann").standing


def test_all_bad_cells_are_named_at_once(out):
    type_marks(out, {"ann": {"q1": "two", "q2": "1"}, "bo": {"q1": "3", "deduction": "200%", "extension": "1/2/27"}})
    said = grade(out, fails=True)
    assert "row 2 (ann), column q1: 'two' is not a number from 0 to 2" in said and "row 3 (bo), column q1: '3'" in said
    assert "'200%' is not a number from 0 to 100" in said and "'1/2/27' is not a time" in said


@pytest.mark.parametrize(
    "damage, message",
    [
        (lambda text: text.replace(b"ann,11,,", b"ann,11,,1,5"), "cells have shifted"),
        (lambda text: text + text.splitlines(keepends=True)[1], "two rows"),
        (lambda text: text.replace(b"ann", b"\xe4nn"), "CSV UTF-8"),
        (lambda text: text.replace(b"ann,", b'"ann,'), "stray quote"),
        (lambda text: text.replace(b",x59b8", b",x0000"), "another lab's marks"),
        (lambda text: b"", "no header"),
    ],
)
def test_a_damaged_marks_file_is_named_and_nothing_is_written(out, damage, message):
    (out / "marks.csv").write_bytes(damage((out / "marks.csv").read_bytes()))
    before = {path: path.read_bytes() for path in out.glob("*.*") if path.is_file()}
    assert message in grade(out, fails=True)
    assert before == {path: path.read_bytes() for path in before}


def test_a_linked_marks_file_stays_a_link_and_keeps_its_mode(out):
    shared = (out / "marks.csv").rename(out.parent / "shared.csv")
    shared.chmod(0o660)
    (out / "marks.csv").symlink_to(shared)
    on_desk(out, "ann", Mark("comment", text="from the desk"))
    grade(out)
    assert (out / "marks.csv").is_symlink() and stat.S_IMODE(shared.stat().st_mode) == 0o660
    assert "from the desk" in shared.read_text()


def test_a_deleted_marks_file_comes_back(out):
    type_marks(out, TYPED)
    grade(out)
    (out / "marks.csv").unlink()
    grade(out)
    assert totals(out) == TOTALS and "Très bien" in (out / "marks.csv").read_text()


def test_only_what_changed_in_a_resubmission_needs_another_look(out):
    type_marks(out, {"ann": WRITTEN | {"sigmoid": "2", "gradient": "3"}})
    grade(out, save(out.parent / "second", {"ann_11_8_l.ipynb": work(slip=True, q2="Second thoughts.")}))
    row = row_of(out, "ann")
    assert sorted(row.changed_items) == ["q2", "sigmoid"] and row.mark("points", "q2").given_for == "A made-up answer."
    assert totals(out) == {"ann": TOTAL} and "Resubmitted after marking" in column(out, "notes")["ann"]
    type_marks(out, {"ann": {"version": ""}})
    grade(out, save(out.parent / "third", {"ann_11_9_l.ipynb": work(slip=True, q2="Second thoughts.", q3="Third.")}))
    assert row_of(out, "ann").changed_items == ["q3"]


def test_marks_follow_their_question_when_the_questions_are_renumbered(out, tmp_path):
    grade(out, save(tmp_path / "di", {"di.ipynb": work(q1="About the first.", q2="About the second.")}))
    type_marks(out, {"di": {"q1": "0.5", "q2": "3", "q2 comment": "On the second."}})
    stale = (out / "marks.csv").read_bytes()
    course = copy_course(tmp_path / "course")
    solution = course / f"solutions/{LAB.name}.ipynb"
    text = solution.read_text()
    for word, end in ("Question", " ("), ("Answer", ".**"):
        one, two = f"{word} 1{end}", f"{word} 2{end}"
        text = text.replace(one, "\0").replace(two, one).replace("\0", two)
    solution.write_text(text)
    grade(out, course=course)
    row = row_of(out, "di")
    assert (row.points("q1"), row.comment("q1"), row.content("q1")) == (3, "On the second.", "About the second.")
    assert (row.points("q2"), row.content("q2"), row.changed_items) == (0.5, "About the first.", [])
    assert "q1 (max 3)" in table(out / "marks.csv")[0]
    (out / "marks.csv").write_bytes(stale)
    type_marks(out, {"ann": {"q2": "2.5"}})  # under the old numbering
    grade(out, course=course)
    assert column(out, "q1")["ann"] == "2.5" and column(out, "q1")["di"] == "3"


def test_one_labs_marks_are_never_used_for_another(out):
    assert "holds the marks of lab02" in grade(out, "--lab", "lab01", fails=True)
    other = shutil.copy(next(LAB.solution.parent.glob("lab01*.ipynb")), out.parent / "di.ipynb")
    assert "holds the marks of lab02" in grade(out, other, fails=True)
    grade(out, other, "--lab", "lab02")
    assert column(out, "status")["di"] == "other lab" and float(column(out, "auto_total")["ann"]) == FULL
