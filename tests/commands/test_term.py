"""One gradebook for several labs."""

import pytest
from classroom import run, table, write_csv

from labkit.checking.verdict import Verdict
from labkit_teach.intake.attempts import Attempt
from labkit_teach.intake.formats import student
from labkit_teach.intake.roster import read_roster
from labkit_teach.records.folder import open_record
from labkit_teach.records.lab import Lab
from labkit_teach.records.store import Result


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def lab(folder, name, most, scores, roster=None):
    """`scores` has points, None for pending, or a status, by (system, name, id)."""
    with open_record(folder / name, create=True) as record, record.transaction():
        record.describe(Lab(name=f"{name}_made_up", exercises={"f": most}, questions={}))
        if roster:
            record.set("roster", read_roster(write_csv(folder / "roster.csv", roster), name))
        for (system, called, student_id), score in scores.items():
            who, status = student(system, student_id or called, called, student_id), "graded"
            if isinstance(score, str):
                status = score
            elif score is not None:
                record.add_result(f"v{score}", "", Result(verdicts={"f": Verdict("correct", score)}), record.lab)
            record.add_student(who)
            record.add_attempt(Attempt(student=who.key, path="", file_name="", version=f"v{score}", status=status))


def term(folder, *arguments):
    run("term", *arguments, "--out", "term.csv")
    return [row[:-1] for row in table(folder / "term.csv")[1:]]


def test_missing_pending_and_zero_stay_distinct_under_weights_and_dropping(tmp_path):
    ann, bo, cy, di = (("canvas", name, str(n)) for n, name in enumerate(["ann", "bo", "cy", "di"], 1))
    lab(tmp_path, "lab01", 10, {ann: 5, bo: 0, cy: 10, di: 10})
    lab(tmp_path, "lab02", 20, {("canvas", "renamed", "1"): 20, cy: None, di: "PDF export"})
    lab(tmp_path, "lab10", 40, {ann: 10, bo: 40, cy: 40, di: 40})
    labs = ["lab01", "lab02", "lab10"]
    assert term(tmp_path, *labs) == [
        ["ann", "1", "5", "20", "10", "", "58.33"],
        ["bo", "2", "0", "missing", "40", "", "33.33"],
        ["cy", "3", "10", "pending", "40", "", "pending"],
        ["di", "4", "10", "PDF export", "40", "", "pending"],
    ]
    assert term(tmp_path, *labs, "--drop-lowest", 1)[0][-2:] == ["lab10_made_up", "75"]
    weighted = term(tmp_path, *labs, "--drop-lowest", 1, "--keep", "lab10", "--weight", "lab10=3")
    assert [row[-2:] for row in weighted[:2]] == [["lab01_made_up", "43.75"], ["lab01_made_up", "75"]]
    for bad, message in [
        (["--drop-lowest", 3], "3 cannot be dropped"),
        (["--weight", "lab0=2"], "does not name one"),
        (["--weight", "lab01"], "is not a weight"),
        (["lab01"], "both hold"),
        ([tmp_path], "holds no marks"),
    ]:
        assert message in run("term", *labs, *bad, "--out", "term.csv", fails=True)
    assert "a lab's own files" in run("term", *labs, "--out", "lab02/canvas.csv", fails=True)
    assert "Name it term.csv" in run("term", *labs, "--out", "term.xlsx", fails=True)


def test_people_are_followed_across_labs_and_namesakes_are_not_guessed(tmp_path):
    first = {("moodle", "Ann Lee", "1"): 1, ("moodle", "Bo Chan", "2"): 2, ("", "cy/lab01", ""): 3}
    second = {("moodle", "Bo Chan", "1"): 2, ("moodle", "Ann Lee", "2"): 1, ("", "cy_lab2", ""): 3}
    twins = {("moodle", "Di Eff", "8"): 4, ("moodle", "Di Eff", "9"): 5}
    lab(tmp_path, "lab01", 10, first | twins)
    lab(tmp_path, "lab02", 10, second | twins)
    rows = term(tmp_path, "lab01", "lab02")
    assert [(row[0], row[-1]) for row in rows] == [
        *[("Ann Lee", "10"), ("Bo Chan", "20"), ("cy", "30")],
        *[("Di Eff", "pending")] * 4,
    ]


def test_a_roster_joins_pairs_and_other_systems(tmp_path):
    roster = [["Name", "Username", "Group"], ["Ann Lee", "alee", "x"], ["Bo Chan", "bchan", "x"], ["Cy Dee", "cd", ""]]
    lab(tmp_path, "lab01", 10, {("blackboard", "alee", "alee"): 4, ("canvas", "chanbo", "7"): 6})
    lab(tmp_path, "lab02", 10, {("blackboard", "alee", "alee"): 8}, roster)
    assert term(tmp_path, "lab01", "lab02") == [
        ["Ann Lee", "alee", "4", "8", "", "60"],
        ["Bo Chan", "bchan", "6", "8", "", "70"],
        ["Cy Dee", "cd", "missing", "missing", "", "0"],
    ]


def test_an_id_that_several_people_have_joins_nobody(tmp_path):
    rows = [["Ann Lee", "n/a", "alee"], ["Bo Chan", "n/a", "obo"]]
    ann, bo = ("blackboard", "alee", "alee"), ("blackboard", "obo", "obo")
    header = ["Name", "Email", "Username"]
    lab(tmp_path, "lab01", 10, {ann: 1, bo: 2}, [header, *rows])
    lab(tmp_path, "lab02", 10, {ann: 3, bo: 4}, [header, *rows])
    assert [row[:4] for row in term(tmp_path, "lab01", "lab02")] == [
        ["Ann Lee", "alee", "1", "3"],
        ["Bo Chan", "obo", "2", "4"],
    ]


def test_work_that_is_nobodys_on_the_roster_is_pointed_out(tmp_path):
    lab(tmp_path, "lab01", 10, {("", "annie", ""): 4}, [["Name"], ["Ann Lee"]])
    assert "do not tell who is who" in run("term", "lab01", "--out", "term.csv")
    assert term(tmp_path, "lab01")[1] == ["annie", "", "4", "", "pending"]


@pytest.mark.parametrize(
    "who, roster",
    [
        (("anonymous", "anon_x7", "x7"), None),
        (("moodle", "Participant", "7"), None),
        (("moodle", "Teilnehmer", "7"), ["ID,Status,Note,Bestwertung,Zeit (Abgabe)", "Teilnehmer 7,x,,10,-"]),
    ],
)
def test_anonymous_work_is_refused_since_everyone_would_seem_to_have_missed_the_lab(tmp_path, who, roster):
    lab(tmp_path, "lab01", 10, {who: 4}, roster and [line.split(",") for line in roster])
    assert "anonymous work" in run("term", "lab01", "--out", "term.csv", fails=True)
