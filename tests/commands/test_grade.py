"""The grade command as a whole: resuming, running again, figures, and agreement with a real kernel."""

import base64
import contextlib
import io
import os
import re
import signal
import subprocess
import sys
import time

import nbformat
import psutil
import pytest
from helpers import LAB, POINTS, ROOT, copy_course, grades, index_of, labkit, lost, quick, save
from matplotlib.figure import Figure
from nbclient import NotebookClient

from examples.made_up import SLIPS, cell, notebook
from labkit_teach.records.folder import has_record, open_record


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def has_result(out):
    if not has_record(out):
        return False
    with open_record(out) as record:
        return bool(record.contexts())


def alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_leaves_nothing_behind_and_resumes(tmp_path, how):
    save(tmp_path / "class", {"a.ipynb": notebook(quick()), "b.ipynb": notebook([*quick(), cell("while True: pass")])})
    out, scratch = tmp_path / "marks", tmp_path / "tmp"
    scratch.mkdir()
    command = [sys.executable, "-m", "labkit", "grade", tmp_path / "class", "--out", out, "--jobs", "2"]
    with psutil.Popen(command, cwd=ROOT, stderr=subprocess.PIPE, env=os.environ | {"TMPDIR": str(scratch)}) as grader:
        wait_for(lambda: has_result(out))
        family = grader.children(recursive=True)
        grader.send_signal(how)
        assert b"Traceback" not in grader.stderr.read()
    assert len(family) >= 2
    wait_for(lambda: not any(map(alive, family)))
    assert not list(out.glob("*.csv")) and not list(out.rglob("*.draft"))
    assert how == signal.SIGKILL or not list(scratch.iterdir())
    save(tmp_path / "class", {"b.ipynb": notebook(quick(SLIPS["sign of zero"]))})
    assert "Ran 1; 1 unchanged" in labkit("grade", tmp_path / "class", "--out", out)


def test_a_change_to_the_checks_or_the_solution_runs_everything_again(tmp_path):
    labkit("new", "tiny", "--course", tmp_path)
    labkit("build", cwd=tmp_path)
    solution, checks = tmp_path / "solutions/tiny.ipynb", tmp_path / "notebooks/checks/tiny.py"
    save(tmp_path, {"a.ipynb": solution.read_bytes()})

    def graded():
        said = labkit("grade", "a.ipynb", "--out", "marks", cwd=tmp_path)
        return re.search(r"Ran (\d)", said)[1], grades(tmp_path / "marks")["a"]["slope"]

    assert [graded(), graded()] == [("1", "2"), ("0", "2")]
    checks.write_text(checks.read_text().replace("points=2", "points=3"))
    assert graded() == ("1", "3")
    solution.write_text(solution.read_text().replace("return dx @ dy", "return 2 * dx @ dy"), "utf-8")
    assert graded() == ("1", "0")


def test_a_change_to_the_data_makes_the_recorded_values_stale(tmp_path):
    course = copy_course(tmp_path)
    assert "up to date" in labkit("build", "--check", cwd=course)
    with (course / "data/tcp_flows_synthetic.csv").open("a") as file:
        file.write("0,0,0,0,0,0,0,0,0,0,google\n")
    assert f"solutions/keys/{LAB.name}.json" in labkit("build", "--check", cwd=course, fails=True)


def test_grades_equal_those_from_a_real_kernel(tmp_path):
    cells = quick(SLIPS["0/1 gradient"], SLIPS["infinite loss"], SLIPS["sign of zero"])
    cells[index_of(cells, "def accuracy")]["source"] += "\n1 / 0\ndef unused(:"
    cells[index_of(cells, "def standardise")]["source"] += "\n!exit 1\n%time sum(range(9))"
    content = notebook([*cells, cell("lab.progress()")])
    ran = NotebookClient(nbformat.reads(content, 4), allow_errors=True).execute(cwd=LAB.handout.parent)
    seen = dict(re.findall(r"(\w+) +([\d.]+)/", ran.cells[-1].outputs[0].data["text/plain"]))
    labkit("grade", save(tmp_path / "class", {"a.ipynb": content}), "--out", tmp_path / "marks")
    row = grades(tmp_path / "marks")["a"]
    assert seen == {name: row[name] for name in POINTS}
    assert lost(row) == {"gradient", "logistic_loss", "LogisticRegression", "accuracy"}
    assert f"{row['auto_total']} of " in labkit("check", tmp_path / "class/a.ipynb")


def test_figures_come_from_the_rerun_or_are_labelled_as_submitted(tmp_path):
    Figure().savefig(image := io.BytesIO())
    stored = [{"output_type": "display_data", "data": {"image/png": base64.b64encode(image.getvalue()).decode()}}]
    cells = quick()
    place = index_of(cells, "**Answer 2.**")
    cells[place:place] = [cell(source) | {"outputs": stored} for source in ("plt.plot([1, 2]);", "plt.plot(missing)")]
    labkit("grade", save(tmp_path / "class", {"a.ipynb": notebook(cells)}), "--out", tmp_path / "marks")
    review = (tmp_path / "marks/review.html").read_text()
    second = review[review.index('id="q2"') : review.index('id="q3"')]
    assert review.count("<img") == second.count("<img") == 2 and second.count("As submitted") == 1
    assert "overshoot" in second and "plt.plot(missing)" in second
    assert (tmp_path / "marks/feedback/a.html").read_text().count('src="data:image/png') == 2


def test_a_sleeping_cell_meets_the_clock(tmp_path):
    save(tmp_path, {"a.ipynb": notebook([cell("import time\ntime.sleep(10**6)"), *quick()])})
    labkit("grade", tmp_path / "a.ipynb", "--out", tmp_path / "marks", "--time-limit", 1)
    row = grades(tmp_path / "marks")["a"]
    assert not lost(row) and "Cell 1 timed out" in row["notes"]
