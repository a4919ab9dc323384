"""From LMS names and archives to students."""

import zipfile
from typing import NamedTuple

import pytest
from classroom import download
from helpers import LAB, ROOT, copy_course, quick, save

from examples.made_up import cell, notebook
from labkit.errors import LabkitError
from labkit_teach.course import Course, LabFiles
from labkit_teach.intake import uploads
from labkit_teach.intake.attempts import Attempt, Student, choose
from labkit_teach.intake.files import Recogniser
from labkit_teach.intake.names import read_time
from labkit_teach.intake.submissions import arrivals, main_lab, whose

CELLS = quick()[:4]


class Submission(NamedTuple):
    student: Student
    attempt: Attempt
    notes: list
    flags: list


def entries(inputs, labs):
    return whose(list(map(Recogniser(labs).look_at, uploads.collect(inputs))), labs).entries


def read(*inputs, labs=(LAB,)):
    new = arrivals(entries(inputs, labs), LAB.name, {}, {})
    found = [Submission(who, *choose([a for a, _ in new.attempts if a.student == who.key])) for who in new.students]
    return sorted(found, key=lambda s: (s.student.name.casefold(), s.student.id))


def from_zip(tmp_path, names, zip_name="download.zip"):
    path = download(tmp_path / zip_name, {name: notebook([*CELLS, cell(f"# {name}")]) for name in names})
    return [(s.student.name, s.student.id, s.attempt.late, s.attempt.base_name) for s in read(path)]


@pytest.mark.parametrize(
    "name, expected",
    [
        ("team_1_201_9101_lab.ipynb", ("team_1", "201")),
        ("project_group_101_201_9101_lab.ipynb", ("project_group_101", "201")),
        ("the_3_bears_LATE_201_9101_1_99999_lab.ipynb", ("the_3_bears", "201")),
        ("owls_7_201_9101_lab.ipynb", ("owls_7", "201")),
        ("leeann_201_9101_20270104_lab.ipynb", ("leeann", "201")),
        ("leeann_201_9101_2_lab.ipynb", ("leeann", "201")),
        ("leeann_201_text.html", ("leeann", "201")),
        ("team_2_LATE_201_link.html", ("team_2", "201")),
        ("Lab2_ab_101_attempt_2027-01-10-10-00-00_l.ipynb", ("ab_101", "ab_101")),
        ("Logistic_regression_lab_ab_attempt_2027-01-10-10-00-00_a_1_2_b.ipynb", ("ab", "ab")),
        ("123456-78901 - Ann Lee-Roy - Jan 4, 2027 1159 PM/lab - final.ipynb", ("Ann Lee-Roy", "123456")),
        ("123456-78901 - Ann Lee - 4 January, 2027 1159 PM - a_1_2_b.ipynb", ("Ann Lee", "123456")),
        ("Default group_assignsubmission_file/l.ipynb", ("Default group", "")),
        ("lab2-ann-lee/notebooks/lab02_logistic_regression.ipynb", ("ann-lee", "ann-lee")),
        ("al/lab02.ipynb", ("al/lab02", "")),
        ("lab_2_2027_ann.ipynb", ("lab_2_2027_ann", "")),
    ],
)
def test_a_name_means_the_same_alone_and_in_any_company(tmp_path, name, expected):
    company = ["cy/lab02.ipynb", "Lab2_ab_102_attempt_2027-01-10-10-00-00_l.ipynb", "zed_5_77_l.ipynb"]
    [alone] = read(save(tmp_path / "alone", {name: notebook(CELLS)}))
    assert (alone.student.name, alone.student.id) == expected
    together = read(download(tmp_path / "all.zip", dict.fromkeys([name, *company], notebook(CELLS))))
    assert len(together) == 4 and (alone.student.key, *expected) in [(s.key, s.name, s.id) for s, *_ in together]


def test_a_blackboard_download_beside_a_loose_file(tmp_path):
    start = "First_steps_{}_attempt_2027-01-10-10-00-00"
    files = {start.format(user) + "_l.ipynb": notebook(CELLS) for user in ("ab_101", "ab_102")}
    named = download(tmp_path / "gradebook_202710_31415_First_steps_2027-01-11-09-00-00.zip", files)
    loose = save(tmp_path / "late", {"cy.ipynb": notebook(CELLS)})
    receipts = {start.format(user) + ".txt": f"Name: A (B) C ({user})\r\n".encode() for user in ("ab_101", "ab_102")}
    for inputs in [named, loose / "cy.ipynb"], [tmp_path], [save(loose, files | receipts)]:
        assert [s.student.name for s in read(*inputs)] == ["ab_101", "ab_102", "cy"]


def test_a_later_pdf_is_flagged(tmp_path):
    [found] = read(save(tmp_path, {"ann_1_5_l.ipynb": notebook(CELLS), "ann_1_6_l.pdf": b"%PDF"}))
    assert found.attempt.status == "graded" and found.flags == ["A later file could not be used: ann_1_6_l.pdf"]


@pytest.mark.parametrize(
    "mine, others",
    [
        ("ann/{}", "bo/{}"),
        ("Ann_1_assignsubmission_file_{}", "Bo_2_assignsubmission_file_{}"),
        ("ann_11_{n}_{}", "bo_12_9{n}_{}"),
        ("L_ann_attempt_2027-01-10-10-00-00_{}", "L_ann_attempt_2027-01-09-10-00-00_{}"),
    ],
)
def test_a_notebook_gets_the_helpers_beside_it_that_it_imports(tmp_path, mine, others):
    files = {"lab02.ipynb": notebook([*CELLS, cell("from tools import f")]), "tools.py": b"import more, os"}
    files |= {"more.py": b"", "unused.py": b"", "labkit.py": b""}
    named = {mine.format(name, n=n): content for n, (name, content) in enumerate(files.items(), 50)}
    found = read(save(tmp_path, named | {others.format("os.py", n=1): b""}))
    assert sorted(found[0].attempt.helpers) == ["more.py", "tools.py"]


@pytest.mark.parametrize(
    "text, time",
    [
        ("Jan 4, 2027 1159 PM", "2027-01-04 23:59"),
        ("Jan 4, 2027 1205 AM", "2027-01-04 00:05"),
        ("mardi 6 juillet 2027, 09:30", "2027-07-06 09:30"),
        ("martes, 5 de enero de 2027, 09:30", "2027-01-05 09:30"),
        ("2027-01-04", "2027-01-04 23:59"),
        *[(text, "") for text in ("1/4/2027 10:00", "2027-02-30", "2027-01-04 10:00+02:00", "-")],
    ],
)
def test_times(text, time):
    assert read_time(text) == time


def test_canvas(tmp_path):
    names = [
        "ann_11_900_lab.ipynb",
        "ann_LATE_11_1000_lab-1.ipynb",
        "ann_12_950_a_1_2_b.ipynb",
        "LATE_anon_x7Qp_5_l.ipynb",
    ]
    assert from_zip(tmp_path, names) == [
        ("ann", "11", True, names[1]),
        ("ann", "12", False, names[2]),
        ("anon_x7Qp", "x7Qp", True, names[3]),
    ]


def test_moodle(tmp_path):
    names = [
        "Ann Example_31_assignsubmission_file_lab.ipynb",
        "Ann Example_32_assignsubmission_file_/lab.ipynb",
        "Bo_Example_33_assignsubmission_file/work/lab.ipynb",
        "Participant_34_assignsubmission_file_x_1_2_y.ipynb",
    ]
    found = [student[:2] for student in from_zip(tmp_path, names)]
    assert found == [("Ann Example", "31"), ("Ann Example", "32"), ("Bo_Example", "33"), ("Participant", "34")]


def test_blackboard(tmp_path):
    names = [
        f"Lab_2_{user}_attempt_2027-01-{day}-10-00-00_l.ipynb" for user, day in [("a_x", 10), ("a_x", 11), ("b_x", 10)]
    ]
    assert from_zip(tmp_path, names) == [("a_x", "a_x", False, names[1]), ("b_x", "b_x", False, names[2])]


def test_a_blackboard_receipt_is_no_attempt(tmp_path):
    start = "Lab_{}_attempt_2027-01-10-10-00-00"
    files = {start.format("a") + "_l.ipynb": notebook(CELLS), **{start.format(u) + ".txt": b"Name:" for u in "ab"}}
    found = [(s.attempt.status, bool(s.notes), s.flags) for s in read(save(tmp_path, files))]
    assert found == [("graded", False, []), ("not a notebook", True, [])]


@pytest.mark.parametrize(
    "names",
    [
        ["ann/lab.ipynb", "bo/lab.ipynb"],
        ["student-1.ipynb", "student-2.ipynb"],
        ["Ann.ipynb", "ann.ipynb"],
        ["lab_2_2027_ann.ipynb", "lab_2_2027_bo.ipynb"],
        ["lab_2_2027_student-1.ipynb", "lab_2_2027_student-2.ipynb"],
        ["ann_2027_11_lab.ipynb", "bo_2027_11_lab.ipynb"],
        ["ann.ipynb", "late/ann.ipynb"],
        ["submission1/lab02.ipynb", "submission2/lab02.ipynb"],
        ["lab02 (1).ipynb", "lab02 (2).ipynb"],
        ["lab_2_3_ann.ipynb", "lab_2_3_bo.ipynb"],
    ],
)
def test_two_students_are_never_merged(tmp_path, names):
    assert len({student[0] for student in from_zip(tmp_path, names, "class_1_2_all.zip")}) == 2


def test_files_of_one_name_given_directly_stay_apart(tmp_path):
    save(tmp_path, {"ann/lab.ipynb": notebook(CELLS), "bo/lab.ipynb": notebook(CELLS)})
    found = read(tmp_path / "ann/lab.ipynb", tmp_path / "bo/lab.ipynb", tmp_path / "bo")
    assert [submission.student.name for submission in found] == ["ann/lab", "bo/lab"]


def test_a_students_whole_folder_yields_this_lab(tmp_path):
    folder = {path.name: path.read_bytes() for path in ROOT.glob("notebooks/*.ipynb")}
    download(tmp_path / "ann_1_2_my-labs.zip", folder | {"copy.ipynb": notebook(CELLS), "report.pdf": b"%PDF"})
    labs = Course(ROOT).labs()
    assert main_lab(entries([tmp_path], labs)) == LAB.name
    for given in tmp_path, tmp_path / "ann_1_2_my-labs.zip":
        assert [(s.student.id, s.attempt.base_name) for s in read(given, labs=labs)] == [("1", "copy.ipynb")]


def test_a_damaged_last_attempt_is_flagged(tmp_path):
    [found] = read(save(tmp_path, {"ann_1_5_l.ipynb": notebook(CELLS), "ann_1_6_l.ipynb": notebook(CELLS)[:99]}))
    assert found.attempt.status == "graded" and "A later file could not be used" in found.flags[0]


def test_an_archive_writes_nothing(tmp_path):
    (tmp_path / "in").mkdir()
    names = ["../up.ipynb", f"{tmp_path}/absolute.ipynb", "..\\back.ipynb"]
    assert [student[0] for student in from_zip(tmp_path / "in", names)] == ["absolute", "back", "up"]
    assert [path.name for path in tmp_path.rglob("*")] == ["in", "download.zip"]


def test_a_link_to_the_solution_is_not_followed(tmp_path):
    (tmp_path / "ann.ipynb").symlink_to(LAB.solution)
    assert [submission.attempt.status for submission in read(tmp_path)] == ["unreadable"]


def test_one_huge_notebook_is_refused_unread(tmp_path):
    with (tmp_path / "huge.ipynb").open("wb") as file:
        file.truncate(uploads.MAX_NOTEBOOK + 1)
    assert [s.attempt.status for s in read(tmp_path)] == ["too large"]


def test_a_download_past_the_limits_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "many.zip", "w") as archive:
        for number in range(uploads.MAX_FILES + 1):
            archive.writestr(str(number), b"")
    with pytest.raises(LabkitError, match="limit of 50,000 files"):
        read(tmp_path / "many.zip")


def test_a_damaged_download_stops_but_one_students_zip_does_not(tmp_path):
    save(tmp_path, {"ann.zip": b"PK\x03\x04", "bo.ipynb": notebook(CELLS)})
    assert [submission.attempt.status for submission in read(tmp_path)] == ["unreadable", "graded"]
    with pytest.raises(LabkitError, match="not a readable zip"):
        read(tmp_path / "ann.zip")


def test_work_typed_into_the_courses_own_handout_is_not_taken_for_untouched(tmp_path):
    lab = LabFiles(copy_course(tmp_path), LAB.name)
    lab.handout.write_bytes(lab.handout.read_bytes().replace(b"# YOUR CODE HERE", b"return 1"))
    assert [s.attempt.status for s in read(lab.handout, labs=[lab])] == ["graded"]
