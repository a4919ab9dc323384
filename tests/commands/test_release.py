"""What students receive: the handout, the wheel, and their own copy of the labs."""

import json
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
import zipfile
from pathlib import Path

import pytest
from helpers import FULL, LAB, ROOT, assert_no_secret, copy_course, grades, labkit, lost, quick, save

from examples.made_up import notebook
from labkit import __version__
from labkit.checking.keys import load_key
from labkit.notebook import text_hash
from labkit_teach.authoring.release import write_handout
from labkit_teach.course import Course

LABS = Course(ROOT).labs()


def install(folder, *packages):
    """A new environment with only these packages installed, in turn; it borrows the libraries of the tests' own."""
    venv.create(folder)
    site = Path(sysconfig.get_path("purelib", vars={"base": folder}))
    for library in Path(sysconfig.get_path("purelib")).iterdir():
        if "labkit" not in library.name and library.name != "__pycache__":
            (site / library.name).symlink_to(library)
    for package in packages:
        options = ["--quiet", "--no-deps", "--no-compile"]
        subprocess.run([folder / "bin/python", "-m", "pip", "install", *options, package], check=True)
    return lambda *words, cwd: subprocess.check_output([folder / "bin/labkit", *words], cwd=cwd, text=True)


@pytest.fixture(scope="module")
def handout(tmp_path_factory):
    path = tmp_path_factory.mktemp("release") / "handout.zip"
    labkit("release", path)
    return path


def test_the_handout_holds_every_lab_and_no_secret(handout):
    contents, text = assert_no_secret(handout)
    assert sum(name.endswith(".ipynb") for name in contents) == len(LABS)
    assert "BEGIN SOLUTION" not in text and "@mistake" not in text
    assert not [lab for lab in LABS if str(load_key(lab.secret_key)["seed"]) in text]
    assessed = json.loads(next(content for name, content in contents.items() if name.endswith("practical.json")))
    for record in assessed["records"].values():
        assert not record["mistakes"] and not record["carried"]
        assert all(isinstance(value, str) for outcome in record["right"][0] for value in outcome["values"])


def test_the_handout_needs_only_what_its_labs_import(handout):
    project = tomllib.loads(zipfile.ZipFile(handout).read("labs/pyproject.toml").decode())["project"]
    assert project["requires-python"] == ">=3.13"
    assert {"numpy", "pandas", "seaborn", "ipywidgets", "jupyterlab"} <= set(project["dependencies"])
    assert not {"flask", "jinja2", "nbformat", "nh3", "waitress"} & set(project["dependencies"])


def test_on_hosted_jupyter_a_later_week_leaves_the_earlier_one_working(tmp_path):
    weeks = [tmp_path / "first.zip", tmp_path / "second.zip"]
    write_handout([LAB], weeks[0]), write_handout(LABS[2:3], weeks[1])
    run = install(tmp_path / "environment", *weeks)
    save(tmp_path, {"uploaded.ipynb": notebook(quick())})
    assert f"{FULL:g} of {FULL:g} points" in run("check", "uploaded.ipynb", cwd=tmp_path)
    assert run("start", "--no-launch", cwd=tmp_path).count("Copied") == 2
    assert "grade" not in run("--help", cwd=tmp_path) and __version__ in run("--version", cwd=tmp_path)


def test_later_releases_leave_work_intact(tmp_path):
    course, home = copy_course(tmp_path / "course"), tmp_path / "far/labs"
    mine = home / f"my-labs/{LAB.name}.ipynb"

    def unpack_and_start(source, *labs):
        labkit("release", tmp_path / "handout.zip", *labs, cwd=source)
        shutil.unpack_archive(tmp_path / "handout.zip", home.parent)
        return labkit("start", "--no-launch", cwd=home)  # in that folder, Python finds the handout's own labkit

    def correct(old, new):
        for path in course.glob("*/lab02*.ipynb"):
            content = json.loads(path.read_text().replace(old, new))
            content["metadata"]["labkit"] = {"fingerprint": text_hash("".join(c["source"]) for c in content["cells"])}
            path.write_text(json.dumps(content))

    unpack_and_start(course)
    assert [path.name for path in mine.parent.iterdir()] == [mine.name]
    assert f"0 of {FULL:g} points" in labkit("check", mine, cwd=home)
    correct("two hours", "2 hours")
    assert "Updated" in unpack_and_start(course) and b"2 hours" in mine.read_bytes()
    mine.write_bytes(work := mine.read_bytes().replace(b"# YOUR CODE HERE", b"return 1", 1))
    assert "lab01" in unpack_and_start(ROOT, "lab01")
    correct("2 hours", "120 minutes")
    assert "was corrected" in unpack_and_start(course)
    assert "up to date" in labkit("start", "--no-launch", cwd=home)
    assert mine.read_bytes() == work and b"120 minutes" in next(mine.parent.glob("*corrected*")).read_bytes()


def test_the_wheel_serves_students_and_graders(tmp_path):
    subprocess.run([sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, ROOT], check=True)
    assert_no_secret(wheel := next(tmp_path.glob("*.whl")))
    run = install(tmp_path / "environment", wheel)
    run("start", "--no-launch", cwd=tmp_path)
    assert len(list(tmp_path.glob("my-labs/*.ipynb"))) == len(LABS)
    save(tmp_path, {"my-labs/done.ipynb": notebook(quick())})
    assert f"{FULL:g} of {FULL:g} points" in run("check", "my-labs/done.ipynb", cwd=tmp_path)
    run("grade", "my-labs/done.ipynb", "--out", "marks", "--course", ROOT, cwd=tmp_path)
    assert not lost(grades(tmp_path / "marks")["done"])
    run("release", "handout.zip", "--course", ROOT, cwd=tmp_path)
    run("gradescope", "lab02", "autograder.zip", "--course", ROOT, cwd=tmp_path)
    for archive in "handout.zip", "autograder.zip":
        assert "constraints.txt" in " ".join(zipfile.ZipFile(tmp_path / archive).namelist())
