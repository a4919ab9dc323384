"""From LMS names and archives to students."""

import zipfile

import pytest
from helpers import LAB, ROOT, copy_course, quick, save

from examples.made_up import cell, notebook
from labkit.errors import LabkitError
from labkit_teach.authoring.packing import write_zip
from labkit_teach.course import Course, LabFiles
from labkit_teach.intake import uploads
from labkit_teach.intake.submissions import find_files, main_lab, submissions

CELLS = quick()


def read(*inputs):
    return submissions(find_files(inputs, [LAB], None)[0], LAB.name)


def from_zip(tmp_path, names, zip_name="download.zip"):
    write_zip(tmp_path / zip_name, {name: notebook([*CELLS, cell(f"# {name}")]) for name in names})
    return [(s.student.name, s.student.id, s.late, s.file.upload.parts[-1]) for s in read(tmp_path / zip_name)]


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
    found = [(s.status, bool(s.notes), s.flags) for s in read(save(tmp_path, files))]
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
    write_zip(tmp_path / "ann_1_2_my-labs.zip", folder | {"copy.ipynb": notebook(CELLS), "report.pdf": b"%PDF"})
    found, _ = find_files([tmp_path], Course(ROOT).labs(), None)
    assert main_lab(found) == LAB.name
    assert [s.file.upload.parts[-1] for s in submissions(found, LAB.name)] == ["copy.ipynb"]


def test_a_damaged_last_attempt_is_flagged(tmp_path):
    [found] = read(save(tmp_path, {"ann_1_5_l.ipynb": notebook(CELLS), "ann_1_6_l.ipynb": notebook(CELLS)[:99]}))
    assert found.status == "graded" and "A later file could not be used" in found.flags[0]


def test_an_archive_writes_nothing(tmp_path):
    (tmp_path / "in").mkdir()
    names = ["../up.ipynb", f"{tmp_path}/absolute.ipynb", "..\\back.ipynb"]
    assert [student[0] for student in from_zip(tmp_path / "in", names)] == ["absolute", "back", "up"]
    assert [path.name for path in tmp_path.rglob("*")] == ["in", "download.zip"]


def test_a_link_to_the_solution_is_not_followed(tmp_path):
    (tmp_path / "ann.ipynb").symlink_to(LAB.solution)
    assert [submission.status for submission in read(tmp_path)] == ["unreadable"]


def test_one_huge_notebook_is_refused_unread(tmp_path):
    with (tmp_path / "huge.ipynb").open("wb") as file:
        file.truncate(uploads.MAX_NOTEBOOK + 1)
    assert [(s.status, s.file.version) for s in read(tmp_path)] == [("too large", "")]


def test_a_download_past_the_limits_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "many.zip", "w") as archive:
        for number in range(uploads.MAX_FILES + 1):
            archive.writestr(str(number), b"")
    with pytest.raises(LabkitError, match="limit of 50,000 files"):
        read(tmp_path / "many.zip")


def test_a_damaged_download_stops_but_one_students_zip_does_not(tmp_path):
    save(tmp_path, {"ann.zip": b"PK\x03\x04", "bo.ipynb": notebook(CELLS)})
    assert [submission.status for submission in read(tmp_path)] == ["unreadable", "graded"]
    with pytest.raises(LabkitError, match="not a readable zip"):
        read(tmp_path / "ann.zip")


def test_work_typed_into_the_courses_own_handout_is_not_taken_for_untouched(tmp_path):
    lab = LabFiles(copy_course(tmp_path), LAB.name)
    lab.handout.write_bytes(lab.handout.read_bytes().replace(b"# YOUR CODE HERE", b"return 1"))
    assert [s.status for s in submissions(find_files([lab.handout], [lab], None)[0], lab.name)] == ["graded"]
