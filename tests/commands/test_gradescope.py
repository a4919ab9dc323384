"""The autograder, in a local copy of Gradescope's folders. The tests' own Python stands in for the one it installs."""

import json
import os
import shutil
import stat
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from pathlib import Path

import pytest
from helpers import FULL, LAB, quick, save

from examples.made_up import SLIPS, cell, notebook
from labkit_teach.authoring.packages import labkit_requirements
from labkit_teach.export.gradescope import package
from labkit_teach.questions import REGION

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="Gradescope runs its autograder as root")


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    package(LAB, path := tmp_path_factory.mktemp("gradescope") / "autograder.zip")
    return path


@pytest.fixture(scope="module")
def root(archive):
    """As setup.sh leaves it. The libraries are copied into it if `nobody` has no way to the tests' own."""
    with tempfile.TemporaryDirectory() as name:
        (root := Path(name)).chmod(0o755)
        shutil.unpack_archive(archive, root / "source")
        shutil.copytree(root / "source/public", root / "public")
        shutil.copy(root / "source/run_autograder", root)
        libraries = Path(sysconfig.get_path("purelib"))
        if not all(folder.stat().st_mode & stat.S_IXOTH for folder in libraries.parents):
            libraries = shutil.copytree(libraries, root / "site-packages")
        python = f'PYTHONPATH="$PYTHONPATH:{libraries}" exec "{Path(sys.executable).resolve()}" "$@"'
        save(root, {"python/bin/python": f"#!/bin/sh\n{python}".encode()})
        (root / "python/bin/python").chmod(0o755)
        yield root


def run(root, content, helpers={}):  # noqa: B006
    shutil.rmtree(root / "submission", ignore_errors=True)
    save(root / "submission", {"work.ipynb": content, **helpers})
    printed = subprocess.check_output(["bash", root / "run_autograder"], text=True)
    return json.loads((root / "results/results.json").read_bytes()), printed


def test_only_roots_folder_holds_the_solution_and_none_holds_a_rubric(archive):
    with zipfile.ZipFile(archive) as opened:
        assert all(opened.getinfo(name).external_attr >> 16 & 0o100 for name in ("setup.sh", "run_autograder"))
        public = "".join(opened.read(name).decode() for name in opened.namelist() if not name.startswith("course/"))
        assert b"Rubric" not in opened.read(f"course/solutions/{LAB.name}.ipynb")
    lines = {line.strip() for c in LAB.cells for region in REGION.findall(c.source) for line in region.splitlines()}
    assert [line for line in lines if len(line) >= 45 and line in public] == []


@as_root
def test_every_module_in_the_zip_can_be_imported(root):
    paths = [path.relative_to(root / "public") for path in root.glob("public/**/[a-z]*.py")]
    modules = [".".join(path.with_suffix("").parts) for path in paths if "templates" not in path.parts]
    absent = labkit_requirements() - set((root / "source/requirements.txt").read_text().split())
    hide = f"import sys; sys.modules.update(dict.fromkeys({sorted(absent)}))"
    program = f"{hide}; import {', '.join(modules)}; print(labkit.__file__)"
    command, variables = [root / "python/bin/python", "-c", program], {"PYTHONPATH": root / "public"}
    assert subprocess.check_output(command, env=variables, cwd=root, text=True).startswith(str(root))


@as_root
def test_one_slip_costs_once_and_students_reach_neither_solution_nor_results(root):
    private = [f"source/course/solutions/{LAB.name}.ipynb", f"source/course/solutions/keys/{LAB.name}.json"]
    attempts = [*(f"open('{root}/{name}')" for name in private), f"open('{root}/results/results.json', 'w')"]
    greedy = "hoard = [np.ones(2**23) for _ in range(12)]"  # 768 MB
    cells = [*quick(SLIPS["unknown sigmoid"]), *map(cell, [*attempts, greedy, "raise ValueError('<b>')"])]
    worse = notebook(quick(SLIPS["unknown sigmoid"], SLIPS["infinite loss"], SLIPS["sign of zero"]))
    graded, printed = run(root, notebook(cells), {LAB.handout.name: worse})
    assert "the best counts: work.ipynb" in graded["output"] and "holds 2 notebooks" in printed
    assert graded["output"].count("PermissionError") == 3 and "ran out of memory" in graded["output"]
    assert "<b>" in graded["output"] and graded["output_format"] == graded["test_output_format"] == "text"
    assert [test["name"] for test in graded["tests"] if test["status"] == "failed"] == ["sigmoid"]
    assert sum(test["score"] for test in graded["tests"]) >= FULL - 2
    assert {test["visibility"] for test in graded["tests"]} == {"visible"}
    assert "Needs a look" in printed and graded["extra_data"]["flags"] and graded["stdout_visibility"] == "hidden"


@as_root
def test_a_file_that_is_no_notebook_is_asked_for_again(root):
    graded, _ = run(root, b"%PDF")
    assert graded["score"] == 0 and "PDF export" in graded["output"] and graded["output_format"] == "text"
