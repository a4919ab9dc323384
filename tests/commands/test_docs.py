"""The manual's commands run, its links lead somewhere, and its generated page is fresh."""

import re
import shlex
import subprocess
import sys

import pytest
from helpers import ROOT, copy_course, desk_pages, grades, labkit, lost, quick, save

from docs.make_teaching import PAGE, page
from examples.made_up import notebook
from labkit_teach.authoring.packing import write_zip

README = (ROOT / "README.md").read_text()
COMMANDS = [
    shlex.split(line, comments=True)
    for block in re.findall(r"```sh\n(.*?)```", README, re.S)
    for line in block.splitlines()
]


def test_the_readmes_labkit_commands_run(tmp_path):
    course, done = copy_course(tmp_path), notebook(quick())
    write_zip(course / "download.zip", {"ann_1_2_lab.ipynb": done})
    save(course, {"my-labs/lab02_logistic_regression.ipynb": done})
    commands = [words[1:] for words in COMMANDS if words[0] == "labkit"]
    assert {words[0] for words in commands} >= {"start", "check", "release", "grade", "mark"}
    for words in commands:
        if words[0] == "mark":
            with desk_pages(*words[1:], cwd=course) as (_, desk_page):
                assert "lab02_logistic_regression" in desk_page("/")
            continue
        labkit(*words, *["--no-launch"] * (words[0] == "start"), cwd=course)
    assert not lost(grades(course / "marks")["ann"]) and (course / "handout.zip").is_file()


@pytest.mark.parametrize("target", [words[1] for words in COMMANDS if words[0] == "make"])
def test_the_readmes_make_targets_exist(target):
    assert ".venv/bin/" in subprocess.check_output(["make", "--dry-run", target], cwd=ROOT, text=True)


def test_the_demo_class_is_what_the_demo_says(tmp_path):
    shown = subprocess.check_output([sys.executable, "-m", "examples.demo", tmp_path], cwd=ROOT, text=True)
    assert "made up" in shown and "7 students (5 graded, 1 truncated, 1 untouched)" in shown
    assert lost(grades(tmp_path / "marks")["madeup3"]) == {"sigmoid"}


def test_links_lead_to_files():
    for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        prose = re.sub(r"`[^`\n]+`", "code", path.read_text())
        links = re.findall(r"\]\(([^)#:]+)[)#]", prose)
        assert [link for link in links if not (path.parent / link).exists()] == []


def test_the_teaching_page_is_fresh():
    assert PAGE.read_text() == page(), "run: python docs/make_teaching.py"
