"""The instructor's marks, through the command and back out to the gradebook and the LMS."""

import csv
import io
import shutil

import pytest
from helpers import FULL, grades, labkit, quick, read_csv, save, type_marks

from examples.made_up import SLIPS, notebook

ANN, BO, CY = "ann_11_1_l.ipynb", "bo_LATE_12_2_l.ipynb", "Cy Example_13_assignsubmission_file_l.ipynb"
WRITTEN = {"q1": "2", "q2": "2.5", "q3": "3", "q4": "4"}
TYPED = {
    "ann": WRITTEN | {"q2 comment": 'Très bien; "nearly", <b>\nall'},
    "bo": WRITTEN | {"sigmoid": "1", "deduction": "10%"},
    "Cy Example": WRITTEN | {"comment": "a < b", "deduction": "2"},
}
TOTALS = {"ann": FULL + 11.5, "bo": round((FULL + 10.5) * 0.9, 2), "Cy Example": FULL + 9.5}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("graded")
    save(folder / "class", dict.fromkeys([ANN, BO, CY], notebook(quick())))
    labkit("grade", folder / "class", "--out", folder / "marks")
    return folder


@pytest.fixture
def out(graded, tmp_path):
    shutil.copytree(graded, tmp_path, dirs_exist_ok=True)
    return tmp_path / "marks"


def again(out, *options, **settings):
    return labkit("grade", out.parent / "class", "--out", out, *options, **settings)


def totals(out):
    return {name: float(row["total"]) for name, row in grades(out).items() if row["total"] != "pending"}


def test_unmarked_answers_are_pending(out):
    type_marks(out, {"ann": {"q1": "0"}})
    again(out)
    row = grades(out)["ann"]
    assert (row["q1"], row["q2"], row["total"]) == ("0", "pending", "pending")
    assert read_csv(out / "canvas.csv")[1]["lab02_logistic_regression"] == ""


def test_marks_overrides_and_deductions_reach_every_output(out):
    type_marks(out, TYPED)
    typed = (out / "marks.csv").read_bytes()
    assert "Ran 0" in again(out)
    assert totals(out) == TOTALS and (out / "marks.csv").read_bytes() == typed
    assert "Très bien; &#34;nearly&#34;, &lt;b&gt;" in (out / "feedback/ann_11.html").read_text()
    assert (out / "canvas.csv").read_text().splitlines() == [
        "Student,ID,SIS User ID,SIS Login ID,Section,lab02_logistic_regression",
        f"Points Possible,,,,,{FULL + 12:g}",
        f"ann,11,,,,{TOTALS['ann']:g}",
        f"bo,12,,,,{TOTALS['bo']:g}",
    ]


def test_a_spreadsheet_in_another_locale_changes_nothing(out):
    type_marks(out, TYPED)
    rows = read_csv(out / "marks.csv")
    lines = [["Lab 2"], [], [title.upper() for title in rows[0]] + ["mine"]]
    lines += [
        [text.replace("2.5", "2,5").replace("10%", "10,00 %") for text in row.values()] + ["x"] for row in rows[::-1]
    ]
    text = io.StringIO()
    csv.writer(text, delimiter=";").writerows([*lines, [""] * 5])
    (out / "marks.csv").write_bytes(text.getvalue().encode("utf-8-sig"))
    shutil.copy(out.parent / "class" / ANN, out.parent / "class/di_14_4_l.ipynb")
    again(out)
    assert totals(out) == TOTALS
    merged = (out / "marks.csv").read_text("utf-8-sig")
    assert merged.startswith("Lab 2\n") and merged.count(";2,5;") == merged.count(";x\n") == 3 and "\ndi;14;" in merged


def test_a_resubmission_keeps_the_marks_and_is_flagged(out):
    type_marks(out, TYPED)
    save(out.parent / "class", {"ann_11_9_l.ipynb": notebook(quick(SLIPS["textbook sigmoid"]))})
    for expected in "Ran 1", "Ran 0":
        assert expected in again(out)
        assert totals(out)["ann"] == TOTALS["ann"] - 0.5 and "Resubmitted after marking" in grades(out)["ann"]["notes"]
    type_marks(out, {"ann": {"version": ""}})
    again(out)
    assert "Resubmitted" not in grades(out)["ann"]["notes"]


def test_marks_of_an_absent_student_are_kept(out):
    type_marks(out, TYPED)
    assert "They are kept: bo, Cy Example" in labkit("grade", out.parent / "class" / ANN, "--out", out)
    again(out)
    assert totals(out) == TOTALS


@pytest.mark.parametrize(
    "damage, message",
    [
        (lambda text: text.replace(b"ann,11,,", b"ann,11,,two"), "row 2 (ann), column q1: 'two' is not a number"),
        (lambda text: text.replace(b"ann,11,,", b"ann,11,,3"), "from 0 to 2"),
        (lambda text: text.replace(b"ann,11,,", b"ann,11,,1,5"), "cells have shifted"),
        (lambda text: text + text.splitlines(keepends=True)[1], "two rows"),
        (lambda text: text.replace(b"ann", b"\xe4nn"), "CSV UTF-8"),
        (lambda text: text.replace(b"ann,", b'"ann,'), "stray quote"),
        (lambda text: b"", "no header"),
    ],
)
def test_a_slip_in_the_marks_file_is_named_and_nothing_is_written(out, damage, message):
    (out / "marks.csv").write_bytes(damage((out / "marks.csv").read_bytes()))
    before = {path: path.read_bytes() for path in out.glob("*.*") if path.is_file()}
    assert message in again(out, fails=True)
    assert before == {path: path.read_bytes() for path in before}


def test_one_labs_marks_are_never_used_for_another(out):
    assert "holds the marks of lab02" in again(out, "--lab", "lab01", fails=True)


@pytest.mark.parametrize(
    "header, most, comma",
    [
        (
            "Identifier,Full name,Status,Grade,Maximum Grade,Grade can be changed,Last modified (submission),"
            "Last modified (grade),Feedback comments",
            "100.00",
            ".",
        ),
        (
            "ID,Vollständiger Name,Status,Bewertung,Bestwertung,Bewertung kann geändert werden,"
            "Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung),Feedback als Kommentar",
            '"100,00"',
            ",",
        ),
    ],
)
def test_the_moodle_worksheet_is_filled_in(out, header, most, comma):
    type_marks(out, TYPED)
    lines = [
        header,
        f"Participant 13,Cy Example,Submitted,,{most},Yes,today,-,",
        f"Participant 113,Di,None,,{most},Yes,-,-,",
    ]
    (out.parent / "sheet.csv").write_text("\n".join(lines), "utf-8-sig")
    assert "not in the worksheet: ann, bo" in again(out, "--moodle-worksheet", out.parent / "sheet.csv")
    cy, di = (list(row.values()) for row in read_csv(out / "moodle.csv"))
    assert cy[3] == f"{100 * TOTALS['Cy Example'] / (FULL + 12):.2f}".replace(".", comma) and di[3] == ""
    assert cy[7:] == ["-", "<p>a &lt; b</p>"]
