"""A batch starts only if the isolation holds. Each test breaks one part of it, in the grader's own fork server."""

import os

import pytest
from helpers import LAB, quick

from examples.made_up import notebook
from labkit.checking.keys import load_key
from labkit.errors import LabkitError
from labkit.files import PACKAGE
from labkit_teach.grading.assess import Assessor, Work
from labkit_teach.grading.settings import Settings

WITHOUT = "sandbox.restrict_files = lambda paths, own: restrict([p for p in paths if {}], own)"
WRITABLE = "sandbox.restrict_files = lambda paths, own: restrict(paths, own.parent)"


@pytest.mark.parametrize(
    "fault, words",
    [
        (WITHOUT.format("p.name != 'data'"), "could not read the data file .*PermissionError"),
        (WITHOUT.format("p.name != 'labkit'"), f"could not read {PACKAGE}"),
        ("sandbox.restrict_files = lambda *_: None", f"could read .*{LAB.name}.ipynb"),
        (WRITABLE, "could write outside"),
        ("sandbox.restrict_calls = lambda *_: None", "could open a socket"),
    ],
)
def test_a_broken_sandbox_stops_the_batch(tmp_path, monkeypatch, fault, words):
    start = "from labkit_teach.grading import sandbox\nrestrict = sandbox.restrict_files\n"
    (tmp_path / "sitecustomize.py").write_text(start + fault)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assessor = Assessor(LAB, load_key(LAB.secret_key), Settings())
    with pytest.raises(LabkitError, match=words):
        next(assessor.assess_all([(None, Work(notebook(quick())))]))


def test_the_libraries_folders_are_held_open_during_a_batch():
    """Otherwise Landlock denies them on a 9p mount."""

    def held():
        return {os.path.realpath(f"/proc/self/fd/{number}") for number in os.listdir("/proc/self/fd")}

    assessor = Assessor(LAB, load_key(LAB.secret_key), Settings())
    assessor.warm_up()
    during = held()
    assessor.close()
    assert str(PACKAGE) in during - held()
