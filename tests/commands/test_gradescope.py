"""The autograder, in a local copy of Gradescope's folders. The tests' own Python stands in for the one it installs."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest
from helpers import FULL, LAB, assert_no_secret, labkit, quick, save

from examples.made_up import SLIPS, cell, notebook


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    path = tmp_path_factory.mktemp("gradescope") / "autograder.zip"
    labkit("gradescope", "lab02", path)
    return path


def test_the_zip_holds_recorded_values_and_no_solution(archive):
    contents, _ = assert_no_secret(archive)
    assert contents["key.json"] == LAB.secret_key.read_bytes()
    with zipfile.ZipFile(archive) as opened:
        assert all(opened.getinfo(name).external_attr >> 16 & 0o100 for name in ("setup.sh", "run_autograder"))


@pytest.mark.skipif(os.geteuid() != 0, reason="Gradescope runs its autograder as root")
def test_it_grades_and_keeps_students_from_the_key_and_the_results(archive):
    with tempfile.TemporaryDirectory() as name:
        (root := Path(name)).chmod(0o755)
        shutil.unpack_archive(archive, root / "source")
        shutil.copytree(root / "source/public", root / "public")
        save(root, {"python/bin/python": f'#!/bin/sh\nexec "{sys.executable}" "$@"'.encode()})
        (root / "python/bin/python").chmod(0o755)

        def results(content):
            save(root, {"submission/work.ipynb": content})
            subprocess.run(["bash", shutil.copy(root / "source/run_autograder", root)], check=True)
            return json.loads((root / "results/results.json").read_bytes())

        attempts = [cell(f"open('{root}/source/key.json')"), cell(f"open('{root}/results/results.json', 'w')")]
        graded = results(notebook([*quick(SLIPS["0/1 gradient"]), *attempts]))
        assert graded["output"].count("PermissionError") == 2
        assert sum(test["score"] for test in graded["tests"]) == FULL - 3
        [failed] = [test for test in graded["tests"] if test["status"] == "failed"]
        assert (failed["name"], failed["visibility"]) == ("gradient", "visible") and "0/1 labels" in failed["output"]
        assert "PDF export" in results(b"%PDF")["output"]
