"""Grading speed: python -m benchmarks.grading [peers] [scale] [overhead]"""

import contextlib
import csv
import io
import multiprocessing
import os
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import peers
from benchmarks.small_lab import EXPERIMENT, TESTS, answers, labkit_cells, labkit_class, labkit_course
from benchmarks.timing import LABKIT, Timing, timed
from labkit.running.runner import SETTINGS, environment
from labkit_teach.course import LabFiles


def grade(lab: LabFiles, size: int) -> Timing:
    """Isolation is on, and all pages are written. A second call with the same size finds everything unchanged."""
    folder = labkit_class(lab.root / f"class{size}", size)
    timing = timed([LABKIT, "grade", folder, "--out", f"marks{size}"], cwd=lab.root)
    with (lab.root / f"marks{size}/grades.csv").open() as file:
        rows = {row["student"]: row for row in csv.DictReader(file)}
    assert all((rows[f"s{n}"]["auto_total"] == rows[f"s{n}"]["max_total"]) == (n % 2 == 0) for n in range(size))
    return timing


def against_peers(lab: LabFiles) -> None:
    fastest = float("inf")
    for name, run in ("nbgrader", peers.nbgrader), ("otter-grader", peers.otter):
        tools = peers.installed(name)
        trials = {workers: run(lab.root / f"{name}-{workers}", tools, 12, workers)[0] for workers in (2, 3, 4)}
        best = min(trials, key=trials.__getitem__)
        seconds, scores = run(lab.root / name, tools, 60, best)
        assert set(scores[::2]) == {len(TESTS)} and min(scores) < len(TESTS), scores
        print(f"{name}: 12 submissions by workers { {k: round(v, 1) for k, v in trials.items()} }")
        print(f"{name}: 60 submissions in {seconds:.1f} s with {best} workers")
        fastest = min(fastest, seconds)
    seconds = grade(lab, 60).seconds
    print(f"labkit: 60 submissions in {seconds:.1f} s, {fastest / seconds:.1f} times the faster peer's throughput")


def own_cost(lab: LabFiles) -> float:
    """CPU seconds of a submission's cells, figure and probes, in a warm process with nothing around them."""
    import matplotlib.pyplot as plt

    from labkit.probes import Checks

    plt.switch_backend("agg")
    checks, costs = Checks.load(lab.checks), []
    for student in range(21):
        sources = [cell["source"] for cell in labkit_cells(answers(student)) if "lab.check" not in cell["source"]]
        program = "\n".join(sources).replace('labkit.lab("small")', "None").removesuffix(EXPERIMENT.splitlines()[-1])
        start, names = time.process_time(), {"__name__": "__main__"}
        with contextlib.redirect_stdout(io.StringIO()), contextlib.chdir(lab.root):
            exec(program, names)
        plt.savefig(io.BytesIO(), dpi=72, bbox_inches="tight")
        plt.close()
        for name, exercise in checks.exercises.items():
            exercise.observe(names[name], 0)
        costs.append(time.process_time() - start)
    return statistics.fmean(costs[1:])


def overhead(lab: LabFiles) -> None:
    """A shared machine's speed drifts, so the two sides take turns, each with both processors busy."""
    with environment(os.environ | SETTINGS):  # a notebook's settings, for the warm processes alone
        pool = multiprocessing.get_context("spawn").Pool(2)
    rounds = []
    with pool:
        for _ in range(21):
            for marks in lab.root.glob("marks*"):
                shutil.rmtree(marks)
            own = pool.map(own_cost, [lab] * 2)
            each = (grade(lab, 62).cpu - grade(lab, 2).cpu) / 60
            rounds.append((each, each - statistics.fmean(own + pool.map(own_cost, [lab] * 2))))
    each, beyond = (1000 * statistics.median(column) for column in zip(*rounds))
    print(f"CPU for each submission: {each:.0f} ms, of which {beyond:.0f} ms beyond its cells and probes")
    print("that excess, round by round:", [round(1000 * excess) for _, excess in rounds])


def at_scale(lab: LabFiles) -> None:
    small, large = grade(lab, 100), grade(lab, 1000)
    print(f"100 in {small.seconds:.1f} s; 1,000 in {large.seconds:.1f} s: {large.seconds / small.seconds:.1f} times")
    print(f"main process at 1,000: {large.megabytes:.0f} MB")
    grade(lab, 300)
    print(f"300 unchanged: {grade(lab, 300).seconds:.2f} s")


if __name__ == "__main__":
    os.environ["OMP_NUM_THREADS"] = "1"
    with tempfile.TemporaryDirectory() as name:
        small_lab = labkit_course(Path(name))
        timed([LABKIT, "build"], cwd=small_lab.root)
        for part in sys.argv[1:] or ["peers", "scale", "overhead"]:
            {"peers": against_peers, "scale": at_scale, "overhead": overhead}[part](small_lab)
