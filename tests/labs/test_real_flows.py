"""The real flows are not part of the project. These tests run where a copy lies in ../shared/data."""

import contextlib
from types import SimpleNamespace

import numpy as np
import pytest
from flow_conclusions import assert_conclusions
from helpers import FULL, LAB, ROOT, copy_course, grades, labkit, lost, quick, save
from lab_standard import r_values, run_code
from numpy.testing import assert_allclose

from examples.made_up import SLIPS, cell, filled_in, notebook

REAL = ROOT.parent / "shared/data/log_tcp_part.csv"
MATRIX = [[6729, 3271], [2493, 7507]]
pytestmark = pytest.mark.skipif(not REAL.is_file(), reason="there is no copy of the real flows in ../shared/data")


def test_the_solution_and_its_conclusions_hold(tmp_path, capsys):
    labkit("data", "fetch", "--from", REAL, cwd=copy_course(tmp_path))
    with contextlib.chdir(tmp_path):
        solution = SimpleNamespace(**run_code(LAB, data="real"))
    assert "synthetic" not in capsys.readouterr().out
    assert solution.raw_matrix.tolist() == MATRIX
    assert round(solution.losses(solution.raw_model, solution.X, solution.y)[-1], -1) == 9920
    assert sum(verdict.points for verdict in solution.lab.verdicts.values()) == FULL
    assert solution.count_repeats(solution.flows) == 7961
    assert_conclusions(solution, long_run=0.66)
    b, *w = r_values("tcp_flows_log1p")["coef"].values()
    at_r_optimum = np.array(w), b, np.log1p(solution.X), solution.y
    assert_allclose(np.append(*solution.gradient(*at_r_optimum)), 0, atol=1e-8)
    assert_allclose(40_000 * solution.logistic_loss(*at_r_optimum), r_values("tcp_flows_log1p")["deviance"])


def test_a_class_is_graded_on_them_once_they_are_installed(tmp_path):
    course = copy_course(tmp_path / "course")
    counted = cell("assert count_repeats(pd.read_csv(labkit.data_path('tcp_flows'))) == 7961")
    save(tmp_path / "class", {"slip.ipynb": notebook([*quick(SLIPS["0/1 gradient"]), counted])})
    command = ["grade", tmp_path / "class", "--out", tmp_path / "marks"]
    labkit(*command, cwd=course)
    assert "AssertionError" in grades(tmp_path / "marks")["slip"]["notes"]

    labkit("data", "fetch", "--from", REAL, cwd=course)
    save(
        tmp_path / "class", {"done.ipynb": notebook([*filled_in(LAB), cell(f"assert raw_matrix.tolist() == {MATRIX}")])}
    )
    assert "Ran 2" in labkit(*command, cwd=course)
    rows = grades(tmp_path / "marks")
    assert not lost(rows["done"]) and rows["done"]["notes"] == ""
    assert lost(rows["slip"]) == {"gradient"} and "AssertionError" not in rows["slip"]["notes"]
    assert "up to date" in labkit("build", "--check", cwd=course)
