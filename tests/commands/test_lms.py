"""From each LMS's download and export to its import file and feedback zip. Everyone here is made up."""

import csv
import io
import json
import zipfile

import nbformat
import pytest
from classroom import (
    MOST,
    QUESTIONS,
    SLIP,
    TOTAL,
    WRITTEN,
    column,
    download,
    grade,
    on_desk,
    remembered_runs,
    row_of,
    table,
    totals,
    work,
    write_csv,
)
from helpers import FULL, LAB, save, type_marks

from labkit_teach.intake.roster import read_roster
from labkit_teach.records.marks import Mark

__all__ = ["remembered_runs"]
pytestmark = pytest.mark.usefixtures("remembered_runs")

CANVAS = [
    [
        "Student",
        "ID",
        "SIS User ID",
        "SIS Login ID",
        "Section",
        "Lab 1 (71)",
        "Lab 2 (72)",
        "Lab 12 (73)",
        "Final Score",
    ],
    ["", "", "", "", "", "", "Manual Posting", "", ""],
    ["    Points Possible", "", "", "", "", "10.00", "20.00", "10.00", "(read only)"],
    ["Léa, Zoë", "11", "0071", "zlea", "A", "9.00", "", "", "90"],
    ["Chan, Bo", "12", "0072", "bchan", "A", "8.00", "5.00", "", "80"],
    ["Dee, Cy", "13", "0073", "cdee", "A", "", "", "", "0"],
    ["Student, Test", "99", "", "3f2a", "A", "", "", "", "0"],
]
MOODLE = (
    "Identifier,Full name,ID number,Email address,Status,{group}Grade,Maximum Grade,Grade can be changed,"
    "Last modified (submission),Last modified (grade),Feedback comments"
)
GERMAN = (
    "ID,Vollständiger Name,Matrikelnummer,E-Mail-Adresse,Status,{group}Bewertung,Bestwertung,Bewertung kann geändert "
    "werden,Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung),Feedback als Kommentar"
)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "marks"


def graded(out, files, rows, *options, **style):
    """Everyone who handed in gets their written answers marked."""
    roster = write_csv(out.parent / "roster.csv", rows, **style)
    said = grade(out, download(out.parent / "download.zip", files), "--roster", roster, *options)
    header, *marks = table(out / "marks.csv")
    type_marks(out, {row[0]: WRITTEN for row in marks if row[header.index("version")]})
    grade(out)
    return said


def scaled(total, most):
    return f"{round(total * most / MOST, 2):g}"


def worksheet(people, header=MOODLE, group="", most="100.00", time="-"):
    rows = [
        [f"Participant {n}", name, "7", f"p{n}@example.org", "Submitted", *team, "", most, "Yes", time, "-", ""]
        for n, name, *team in people
    ]
    return [header.format(group=group and f"{group},").split(","), *rows]


@pytest.mark.parametrize("style", [{}, {"delimiter": ";", "quoting": csv.QUOTE_ALL}, {"delimiter": "\t"}])
def test_canvas(out, style):
    files = {"leazoe_11_500_lab02.ipynb": work(), "chanbo_LATE_12_501_lab02.ipynb": work(slip=True)}
    graded(out, files, [["Exported on Monday"], [], *CANVAS, []] if style else CANVAS, **style)
    assert column(out, "status") == {"Chan, Bo": "graded", "Dee, Cy": "missing", "Léa, Zoë": "graded"}
    type_marks(out, {"Chan, Bo": {"q1": ""}})
    grade(out)
    assert table(out / "canvas.csv") == [
        [*CANVAS[0][:5], "Lab 2 (72)"],
        ["Points Possible", "", "", "", "", "20.00"],
        [*CANVAS[3][:5], scaled(TOTAL, 20)],
    ]


def test_an_unclear_column_is_not_guessed(out):
    files = download(out.parent / "download.zip", {"leazoe_11_500_lab02.ipynb": work()})
    roster = write_csv(out.parent / "r.csv", [[cell.replace("Lab 12", "Lab 2 quiz") for cell in row] for row in CANVAS])
    assert "'Lab 2 (72)', 'Lab 2 quiz (73)'" in grade(out, files, "--roster", roster, fails=True) and not out.exists()
    assert "'Lab 2 (72)' out of 20" in grade(out, files, "--roster", roster, "--column", "lab 2")


def test_a_column_with_the_labs_number_is_not_taken_over_one_with_its_subject(out):
    files = download(out.parent / "download.zip", {"leazoe_11_500_lab02.ipynb": work()})
    rows = [[cell.replace("Lab 12", "Lab 3: Logistic regression") for cell in row] for row in CANVAS]
    assert "several columns" in grade(out, files, "--roster", write_csv(out.parent / "r.csv", rows), fails=True)


def test_a_column_of_groups_can_be_added_to_an_export(out):
    rows = [[*row, group] for row, group in zip(CANVAS, ["Group", "", "", "Owls", "Owls", "Bats", ""])]
    graded(out, {"owls_12_501_l.ipynb": work()}, rows)
    assert [row[1::4] for row in table(out / "canvas.csv")[2:]] == [[user, scaled(TOTAL, 20)] for user in ("11", "12")]


def test_canvas_feedback_is_a_notebook_under_each_uploads_name(out):
    inner = download(out.parent / "inner.zip", {"lab02.ipynb": work()}).read_bytes()
    files = {
        "leazoe_LATE_11_500_lab02.ipynb": work(slip=True, q1="```\n<script>"),
        "team_1_12_501_my_link.ipynb": work(),
        "deecy_13_502_all.zip": inner,
        "eve_14_503_lab.pdf": b"%PDF",
    }
    assert "nothing can be sent to eve" in grade(out, download(out.parent / "download.zip", files))
    on_desk(out, "leazoe", Mark("comment", "q1", text="Say <why>."), Mark("points", "gradient", 1, text="A loop."))
    grade(out)
    with zipfile.ZipFile(out / "canvas-feedback.zip") as archive:
        returned = {name: archive.read(name) for name in archive.namelist()}
    assert set(returned) == {"leazoe_LATE_11_500_lab02.ipynb", "team_1_12_501_feedback.ipynb", "deecy_13_502_all.zip"}
    assert zipfile.ZipFile(io.BytesIO(returned["deecy_13_502_all.zip"])).namelist() == ["feedback.ipynb"]
    nbformat.validate(feedback := json.loads(returned["leazoe_LATE_11_500_lab02.ipynb"]))
    text = "\n".join(cell["source"] for cell in feedback["cells"])
    assert all(said in text for said in ("overflows", r"Say \<why\>.", "A loop.", "````text\n```\n<script>\n````"))
    secrets = [line for q in QUESTIONS.values() for line in (q.model_answer + q.rubric).splitlines() if line.strip()]
    assert not [secret for secret in [*secrets, "np.where(z >= 0, 1, small)"] if secret in text]
    later = download(out.parent / "later.zip", {"deecy_13_600_lab.pdf": b"%PDF"})
    assert "nothing can be sent to deecy, eve" in grade(out, later)


@pytest.mark.parametrize("copy", ["lab02-1", "lab02 (1)"])
def test_a_repeated_name_in_an_unpacked_download_is_flagged(out, copy):
    files = {"ann_11_500_lab02.ipynb": work(), f"ann_11_501_{copy}.ipynb": work(slip=True)}
    grade(out, save(out.parent / "submissions", files))
    assert "one attempt or two" in row_of(out, "ann").flags[0]


@pytest.mark.parametrize("copy", ["lab02-Copy1", "lab02 (1)"])
def test_the_better_of_two_notebooks_in_one_attempt_counts(out, copy):
    files = {"ann_11_500_lab02.ipynb": work(), f"ann_11_501_{copy}.ipynb": work(slip=True)}
    grade(out, download(out.parent / "first.zip", files))
    assert float(column(out, "auto_total")["ann"]) == FULL and "several notebooks" in row_of(out, "ann").flags[0]
    grade(out, download(out.parent / "second.zip", {"ann_11_600_new.ipynb": work(slip=True, q1="Again.")}))
    assert float(column(out, "auto_total")["ann"]) == FULL - SLIP and not row_of(out, "ann").flags


@pytest.mark.parametrize("header, most, decimal", [(MOODLE, "100.00", "."), (GERMAN, "100,00", ",")])
def test_moodle(out, header, most, decimal):
    files = {"Cy Dee_13_assignsubmission_file_l.ipynb": work(), "Participant_14_assignsubmission_file/l.ipynb": work()}
    people = [(13, "Cy Dee"), (113, "Di Eff"), (14, "Eve Gee")]
    graded(out, files | {"loose.ipynb": work()}, worksheet(people, header, most=most))
    on_desk(out, "Cy Dee", Mark("comment", text="a < b"), Mark("deduction", points=2))
    assert "not on the roster: loose" in grade(out)  # the worksheet is remembered
    cy, di, eve = table(out / "moodle.csv")[1:]
    assert [cy[5], di[5], eve[5]] == [
        f"{100 * t / MOST:.2f}".replace(".", decimal) if t else "" for t in (TOTAL - 2, 0, TOTAL)
    ]
    assert cy[:5] == worksheet(people)[1][:5] and cy[-2:] == ["-", "<p>a &lt; b</p>"]
    with zipfile.ZipFile(out / "moodle-feedback.zip") as archive:
        assert len(archive.namelist()) == 2
        assert b"a &lt; b" in archive.read("Cy Dee_13_assignsubmission_file_/feedback.html")


@pytest.mark.parametrize("header, group", [(MOODLE, "Group"), (GERMAN, "Gruppe")])
def test_a_moodle_group_is_matched_by_its_name_and_never_by_its_number(out, header, group):
    files = {"Group A_3_assignsubmission_file/l.ipynb": work(), "Group B_1_assignsubmission_file/l.ipynb": work(True)}
    people = [(1, "Ann Lee", "Group A"), (2, "Bo Chan", "Group A"), (3, "Cy Dee", "Group B"), (4, "Di Eff", "Group C")]
    graded(out, files, worksheet(people, header, group, most=str(MOST)))
    assert totals(out) == {"Ann Lee": TOTAL, "Bo Chan": TOTAL, "Cy Dee": TOTAL - SLIP}
    assert [row[6] for row in table(out / "moodle.csv")[1:]] == [f"{TOTAL:.2f}"] * 2 + [f"{TOTAL - SLIP:.2f}", ""]
    assert (
        zipfile.ZipFile(out / "moodle-feedback.zip").namelist()[0] == "Group A_3_assignsubmission_file_/feedback.html"
    )
    without_groups = write_csv(out.parent / "other.csv", worksheet([person[:2] for person in people], header))
    assert "Group A: Not on the roster" in grade(out, "--moodle-worksheet", without_groups)
    assert {row[5] for row in table(out / "moodle.csv")[1:]} == {""}


@pytest.mark.parametrize("header", [MOODLE.replace("Maximum Grade", "Scale"), GERMAN.replace("Bestwertung", "Skala")])
def test_a_moodle_scale_is_refused(out, header):
    roster = write_csv(out.parent / "r.csv", worksheet([(13, "Cy Dee")], header, most="Fail\nPass"))
    files = save(out.parent / "class", {"Cy Dee_13_assignsubmission_file_l.ipynb": work()})
    assert "not Scale" in grade(out, files, "--moodle-worksheet", roster, fails=True)


@pytest.mark.parametrize("style", [{"quoting": csv.QUOTE_ALL}, {"delimiter": "\t", "encoding": "utf-16"}])
def test_blackboard(out, style):
    ours = "Lab 2 [Total Pts: 100 Score] |4711"
    rows = [["Last Name", "First Name", "Username", "Student ID", "Total [Total Pts: up to 100 Score] |1", ours]]
    rows += [["Lee", "Ann", "ab_101", "1", "", "Needs Grading"], ["Chan", "Bo", "ab_102", "2", "", ""]]
    files = {f"First_steps_{user}_attempt_2027-01-04-10-00-00_l.ipynb": work() for user in ["ab_101"]}
    graded(out, files, rows, **style)
    assert (out / "blackboard.csv").read_text("utf-8-sig").splitlines() == [
        f'"Last Name","First Name","Username","Student ID","{ours}"',
        f'"Lee","Ann","ab_101","1","{scaled(TOTAL, 100)}"',
    ]


def test_brightspace_and_two_students_of_one_name(out):
    ours = "Lab 2 Points Grade <Numeric MaxPoints:10 Weight:5>"
    rows = [["OrgDefinedId", "Username", "Last Name", "First Name", ours, "End-of-Line Indicator"]]
    rows += [[f"#0{n}", f"#u{n}", *name, "", "#"] for n, name in enumerate([("Chan", "Bo"), *[("Lee", "Ann")] * 2])]
    files = {
        "500-77 - Bo Chan - Jan 4, 2027 1159 AM/lab02.ipynb": work(),
        "500-77 - Bo Chan - Jan 4, 2027 105 PM/lab02.ipynb": work(slip=True),
        "501-77 - Ann Lee - Jan 4, 2027 1159 PM - lab02.ipynb": work(),
        "index.html": b"<html>",
    }
    assert "(id 501): On the roster this could be Ann Lee (u1), Ann Lee (u2)" in graded(out, files, rows)
    assert table(out / "brightspace.csv") == [
        [*rows[0][:2], *rows[0][4:]],
        ["#00", "#u0", scaled(TOTAL - SLIP, 10), "#"],
    ]
    grade(out, "--match", "501", "u2")
    assert table(out / "brightspace.csv")[2] == ["#02", "#u2", scaled(TOTAL, 10), "#"]


@pytest.mark.parametrize(
    "start, other", [("week-two-submissions/week-two-", "lee"), ("repositories/stat310-labs-", "ann")]
)
def test_github_classroom(out, start, other):
    handout = {f"notebooks/{path.name}": path.read_bytes() for path in sorted(LAB.handout.parent.glob("*.ipynb"))[:3]}
    files = {}
    for user, slip in ("ann-lee", False), (other, True):
        repository = handout | {f"notebooks/{LAB.handout.name}": work(slip), "README.md": b"", "docs/a.html": b"<"}
        files |= {f"{start}{user}/{name}": content for name, content in repository.items()}
    rows = [
        ["identifier", "github_username", "github_id", "name"],
        ["s1", "ann-lee", "5", "Ann Lee"],
        ["s2", other, "6", ""],
    ]
    assert "passed over" not in graded(out, files, rows)
    assert totals(out) == {"Ann Lee": TOTAL, "s2": TOTAL - SLIP} and set(column(out, "notes").values()) == {""}


def test_a_plain_list_gives_names_pairs_and_those_who_handed_nothing_in(out):
    rows = [["Name", "Student ID", "Email", "Pair"]]
    names = ["Ann Lee", "Bo Chan", "Cy Dee", "Di Eff", "Zoë Gee", "=Hal", "Ida Jay", "Jo Kay"]
    rows += [[name, f"0{2700 + n}", f"m{n}@example.org", "AABB  CC"[n]] for n, name in enumerate(names)]
    files = {"lee_ann_lab2.ipynb": work(), "2702.ipynb": work(), "m3/lab02.ipynb": work(), "ZoeGee.ipynb": work(True)}
    said = graded(out, files | {"Ida Jay.ipynb": work(), "Jo Kay.ipynb": work(True)}, rows)
    assert totals(out) == dict.fromkeys([*names[:4], "Ida Jay"], TOTAL) | dict.fromkeys(
        ["Zoë Gee", "Jo Kay"], TOTAL - SLIP
    )
    assert "Ida Jay, Jo Kay handed in different notebooks" in said and column(out, "status")["'=Hal"] == "missing"
    assert [row[0] for row in table(out / "marks.csv")[1:4]] == ["'=Hal", "Ann Lee & Bo Chan", "Cy Dee & Di Eff"]
    type_marks(out, {"'=Hal": {"comment": "Please hand in."}})
    grade(out, save(out.parent / "late", {"m5.ipynb": work()}))
    assert row_of(out, "=Hal").comment() == "Please hand in." and len(table(out / "marks.csv")) == 7


def test_a_partner_who_is_not_certain_is_reported(out):
    rows = [["Name", "ID", "Partner"], ["Ann Lee", "1", "Bo Chan"], ["Bo Chan", "2", ""], ["Bo Chan", "3", ""]]
    rows += [["Cy Dee", "4", "Die Ef"], ["Di Eff", "5", "-"]]
    said = graded(out, dict.fromkeys(["Ann Lee.ipynb", "Cy Dee.ipynb", "Di Eff.ipynb"], work()), rows)
    assert "Ann Lee: The partner 'Bo Chan' is not one" in said and "Cy Dee: The partner 'Die Ef'" in said
    assert "Di Eff:" not in said and set(totals(out)) == {"Ann Lee", "Cy Dee", "Di Eff"}


def test_an_export_that_no_longer_applies_is_removed(out):
    grade(out, save(out.parent / "class", {"ann_11_500_l.ipynb": work(), "bo.ipynb": work()}))
    assert (out / "canvas.csv").exists()
    grade(out, "--withdraw", "ann")
    assert not list(out.glob("canvas*"))


def test_lateness(out):
    times = {"ann": "04-23-59-59", "bo": "05-00-00-00", "cy": "06-23-59-00", "di": "07-12-00-00"}
    files = {f"Lab2_{user}_attempt_2027-01-{time}_l.ipynb": work() for user, time in times.items()}
    files |= {"eve_LATE_11_500_l.ipynb": work(), "fay.ipynb": work()}
    assert "nothing says when they came" in grade(out, save(out.parent / "class", files), "--due", "2027-01-04 23:59")
    type_marks(out, dict.fromkeys([*times, "eve", "fay"], WRITTEN))
    grade(out)
    assert set(totals(out).values()) == {TOTAL} and list(column(out, "late").values()) == ["", *["late"] * 4, ""]

    grade(out, "--late-penalty", "10%/day", "--extend", "di", "2027-01-07")
    days = {"ann": 0, "bo": 1, "cy": 2, "di": 0, "eve": 1, "fay": 0}
    assert totals(out) == {name: round(TOTAL * (1 - late / 10), 2) for name, late in days.items()}
    assert (
        "counts as one day" in column(out, "notes")["eve"] and "2 days late" in (out / "feedback/cy.html").read_text()
    )

    type_marks(out, {"fay": {"handed in": "2027-01-09T08:00"}, "bo": {"extension": "2027-01-05 00:00"}})
    grade(out, "--late-penalty", "3", "--extend", "di", "none")
    assert {name for name, total in totals(out).items() if total == TOTAL - 3} == {"cy", "di", "eve", "fay"}
    assert "is not a time" in grade(out, "--due", "4/1/2027", fails=True)
    assert "is not a penalty" in grade(out, "--late-penalty", "150%", fails=True)


@pytest.mark.parametrize("time", ["Tuesday, 5 January 2027, 12:01 AM", "Dienstag, 5. Januar 2027, 00:01"])
def test_moodles_worksheet_tells_when_work_came(out, time):
    files = {"Cy Dee_13_assignsubmission_file_l.ipynb": work()}
    graded(out, files, worksheet([(13, "Cy Dee")], time=time), "--due", "2027-01-04", "--late-penalty", "2/day")
    assert totals(out) == {"Cy Dee": TOTAL - 2}


@pytest.mark.parametrize("download_again", [False, True])
def test_a_roster_that_comes_later_settles_a_canvas_name_with_several_readings(out, download_again):
    names = ["stat_310_4420_8800_l.ipynb", "leazoe_11_8801_20231234_l.ipynb", "cs_229_1_4421_8802_l.ipynb"]
    files = download(out.parent / "download.zip", dict.fromkeys(names, work()))
    assert "could mean Canvas user 310 or 4420" in grade(out, files) and column(out, "id")["cs_229_1"] == "4421"
    type_marks(out, dict.fromkeys(column(out, "id"), WRITTEN))
    roster = write_csv(out.parent / "roster.csv", [*CANVAS[:4], *([f"Rep, {n}", n, *[""] * 7] for n in (4420, 4421))])
    assert "0 submissions need a look" in grade(out, *[files] * download_again, "--roster", roster)
    assert totals(out) == dict.fromkeys(["Léa, Zoë", "Rep, 4420", "Rep, 4421"], TOTAL) and len(column(out, "id")) == 3
    assert sorted(zipfile.ZipFile(out / "canvas-feedback.zip").namelist()) == sorted(names)


def test_a_moodle_group_is_found_under_a_title_in_any_language(out):
    files = {"Lee Ekibi_2_assignsubmission_file/l.ipynb": work(), "Kod_1_assignsubmission_file/l.ipynb": work(True)}
    people = [(1, "Can Öz", "Lee Ekibi"), (2, "Ann Lee", "Kod"), (3, "Bo Chan", "Kod")]
    graded(out, files, worksheet(people, GERMAN, "Grup"))
    assert totals(out) == {"Can Öz": TOTAL, "Ann Lee": TOTAL - SLIP, "Bo Chan": TOTAL - SLIP}


def test_brightspace_gives_nobody_the_grade_of_a_longer_name(out):
    rows = [["Username", "Last Name", "First Name", "Lab 2 Points Grade <MaxPoints:10>", "End-of-Line Indicator"]]
    rows += [["#u1", "Roy", "Al", "", "#"], ["#u2", "Chan", "Bo", "", "#"]]
    names = [
        f"50{n}-77 - {name} - Jan 4, 2027 105 PM/l.ipynb" for n, name in enumerate(["Al Roy-Lee", "G 3 - Bo Chan"])
    ]
    assert "Al Roy-Lee: Not on the roster" in graded(out, dict.fromkeys(names, work()), rows)
    assert [row[0] for row in table(out / "brightspace.csv")[1:]] == ["#u2"]


@pytest.mark.parametrize(
    "text, most",
    [
        *((f"Username,Lab 2 [Total Pts: {n} Score] |7\nab,", most) for n, most in [("1.000", 1000), ("2.125", 2.125)]),
        ("Username;Lab 2 [Total Pts: 1,000 Score] |7\nab;", 1000),
        *((f"Student;ID;Lab 2 (7)\nPoints Possible;;{n}\nAl;1;", 1000) for n in ("1,000.00", "1.000,00", "1 000,00")),
        ("Student,ID,Lab 2 (7)\nPoints Possible,,10.000\nAl,1,", 10),
    ],
)
def test_a_maximum_with_thousands(tmp_path, text, most):
    assert read_roster(save(tmp_path, {"r.csv": text.encode()}) / "r.csv", LAB.name).target.most == most


@pytest.mark.parametrize(
    "saved",
    [
        lambda rows: [row[::-1] for row in rows],
        lambda rows: [[f"{cell}.0" if cell.isdigit() and cell[0] != "0" else cell for cell in row] for row in rows],
        lambda rows: [[cell.replace("4411", "4,411") for cell in row] for row in rows],
        lambda rows: [["```"], *rows, ["Total", *[""] * 4, "17"], ["```"]],
    ],
)
@pytest.mark.parametrize("columns", [slice(None), slice(2)])
def test_a_roster_reads_the_same_however_it_was_saved(tmp_path, saved, columns):
    rows = [row[columns] for row in [CANVAS[0], *CANVAS[2:6], ["Sum", "4411", *[""] * 7]] if row[1] or not columns.stop]
    clean = read_roster(write_csv(tmp_path / "clean.csv", rows), LAB.name)
    other = read_roster(write_csv(tmp_path / "other.csv", saved(rows), delimiter=";"), LAB.name)
    assert [person.id for person in clean.people] == ["11", "12", "13", "4411"]
    assert (other.people, other.target and other.target.header) == (clean.people, clean.target and clean.target.header)


def test_a_worksheet_whose_columns_were_moved_is_refused(out):
    roster = write_csv(out.parent / "r.csv", [row[::-1] for row in worksheet([(13, "Cy Dee")])])
    files = save(out.parent / "class", {"Cy Dee_13_assignsubmission_file_l.ipynb": work()})
    assert "columns have been moved" in grade(out, files, "--roster", roster, fails=True)


@pytest.mark.parametrize(
    "rows",
    [
        [["Student", "ID", "Section"], ["Bo Chan", "2700", "A"]],
        [["First name", "Last name", "ID number", "Assignment: Lab 2 (Real)"], ["Bo", "Chan", "2700", "-"]],
    ],
)
def test_a_list_that_is_no_import_file_still_gives_names(out, rows):
    assert "no assignment's column" in graded(out, {"chanbo_12_501_l.ipynb": work()}, rows)
    assert column(out, "id") == {"Bo Chan": "2700"} and table(out / "canvas.csv")[2][1::4] == ["12", f"{TOTAL:g}"]


def test_the_instructors_own_files_in_the_folder_are_kept(out):
    save(out, {"moodle.csv": b"mine"})
    files = save(out.parent / "class", {"leazoe_11_500_l.ipynb": work()})
    roster = write_csv(out / "canvas.csv", CANVAS)
    assert "another name" in grade(out, files, "--roster", roster, fails=True) and table(roster) == CANVAS
    grade(out, files, "--roster", roster.rename(out / "export.csv"))
    assert (out / "moodle.csv").read_bytes() == b"mine"


def test_a_class_from_two_systems_gets_both_import_files(out):
    files = {"Cy Dee_13_assignsubmission_file_l.ipynb": work(), "ann_11_500_l.ipynb": work()}
    graded(out, files, worksheet([(13, "Cy Dee")], most=str(MOST)))
    assert float(table(out / "moodle.csv")[1][5]) == float(table(out / "canvas.csv")[2][5]) == TOTAL


@pytest.mark.parametrize("name", ["Bo Chan", "BCHAN", "12"])
def test_an_extension_goes_by_any_name_or_id(out, name):
    files = {"chanbo_LATE_12_501_l.ipynb": work(), "leazoe_LATE_11_500_l.ipynb": work()}
    graded(out, files, CANVAS, "--late-penalty", "2", "--extend", name, "2027-01-09")
    assert totals(out) == {"Chan, Bo": TOTAL, "Léa, Zoë": TOTAL - 2}
