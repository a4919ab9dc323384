"""The speed of `labkit grade` on whole labs: python -m benchmarks.grading --help"""

import csv
import os
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from importlib import metadata
from pathlib import Path
from statistics import median

import click
import nbformat
from nbclient import NotebookClient

from benchmarks import peers
from benchmarks.classes import Students
from benchmarks.timing import JOBS, LABKIT, ROOT, Timing, median_seconds, table, timed
from labkit import files
from labkit_teach.course import Course

LOOP = """
def gradient(w, b, X, y):
    dw, db = np.zeros(len(w)), 0.0
    for row, label in zip(X, y):
        slope = -label * sigmoid(-label * (row @ w + b))
        dw, db = dw + slope * row, db + slope
    return dw / len(y), db / len(y)"""


def lab_2() -> Students:
    return Students(Course(ROOT).labs(("lab02",))[0])


def grade_command(source: Path, out: Path) -> list[object]:
    return [LABKIT, "grade", source, "--out", out, "--course", ROOT]


def auto_totals(out: Path) -> dict[str, float]:
    with (out / "grades.csv").open(encoding="utf-8-sig") as file:
        return {row["student"]: float(row["auto_total"]) for row in csv.DictReader(file)}


def grade(students: Students, size: int, scratch: Path) -> Timing:
    """A new class in `scratch`/class, graded with default settings into `scratch`/marks."""
    timing = timed(grade_command(students.write(scratch / "class", range(size)), scratch / "marks"), cwd=scratch)
    totals = auto_totals(scratch / "marks")
    students.verify([totals[f"s{student}"] == students.points for student in range(size)])
    return timing


def kernel_seconds(pool: ProcessPoolExecutor, folder: Path, sample: int) -> float:
    """For one notebook, with every processor busy. Only the running counts: nothing is scored or written."""
    paths = [folder / f"s{student}.ipynb" for student in range(sample)]
    return sum(pool.map(seconds_in_kernel, paths)) / sample / JOBS


def seconds_in_kernel(path: Path) -> float:
    start = time.perf_counter()
    client = NotebookClient(nbformat.read(path, 4), allow_errors=True, shutdown_kernel="immediate")
    client.execute(cwd=ROOT / "notebooks")
    return time.perf_counter() - start


@click.group()
@click.pass_context
def main(context: click.Context) -> None:
    os.environ["OMP_NUM_THREADS"] = "1"
    context.obj = Path(context.with_resource(tempfile.TemporaryDirectory()))


@main.command()
@click.argument("names", metavar="[LAB]...", nargs=-1)
@click.option("--students", "size", default=60, show_default=True)
@click.option("--sample", default=6, show_default=True, help="How many of them are run in kernels.")
@click.option("--cleared", is_flag=True, help="Hand them in without outputs, so that practice plots are drawn again.")
@click.option("--runs", default=1, show_default=True, help="Time the two sides in turn this often, for their medians.")
@click.pass_obj
def labs(scratch: Path, names: tuple[str, ...], size: int, sample: int, cleared: bool, runs: int) -> None:
    """Each lab, beside a kernel for each notebook."""

    def rows(pool: ProcessPoolExecutor) -> Iterator[Sequence[object]]:
        for lab in Course(ROOT).labs(names):
            students, ours, theirs = Students(lab, outputs=not cleared), [], []
            for run in range(runs):
                folder = scratch / lab.name / str(run)
                ours.append(grade(students, size, folder).seconds)
                theirs.append(size * kernel_seconds(pool, folder / "class", sample))
            ratios = [kernels / labkit for labkit, kernels in zip(ours, theirs)]
            spread = f" ({min(ratios):.1f} to {max(ratios):.1f})" if runs > 1 else ""
            yield lab.name[:5], f"{median(ours):.1f} s", f"{median(theirs):.0f} s", f"{median(ratios):.1f}{spread}"

    with ProcessPoolExecutor(JOBS) as pool:
        table(["Lab", f"labkit, {size} submissions", "A kernel for each", "Times as fast"], rows(pool))


@main.command("peers")
@click.argument("environment", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path))
@click.option("--students", "size", default=60, show_default=True)
@click.pass_obj
def against_peers(scratch: Path, environment: Path, size: int) -> None:
    """Lab 2, beside the nbgrader and otter-grader of the virtual ENVIRONMENT."""
    students = lab_2()
    os.environ["PYTHONPATH"] = str(ROOT)  # the lab's own cells use `labkit.plots` and `labkit.data_path`
    installed = metadata.distributions(path=list(map(str, environment.glob("lib/*/site-packages"))))
    versions = {each.name.replace("_", "-"): each.version for each in installed}

    def rows() -> Iterator[Sequence[object]]:
        ours = grade(students, size, scratch / "labkit").seconds
        yield "labkit", f"{ours:.1f} s", "1"
        for name, run in ("nbgrader", peers.nbgrader), ("otter-grader", peers.otter):
            seconds, passed = run(students, size, scratch / name, environment / "bin")
            students.verify([count == len(peers.TESTS) for count in passed])
            yield f"{name} {versions[name]}", f"{seconds:.1f} s", f"{seconds / ours:.1f}"

    table(["Tool", f"{size} submissions of lab 2", "Times labkit's time"], rows())


@main.command()
@click.option("--students", "size", default=100, show_default=True, help="In the smallest class.")
@click.pass_obj
def scale(scratch: Path, size: int) -> None:
    """Lab 2 in large classes, and with a slow answer."""
    students = lab_2()

    def rows() -> Iterator[Sequence[object]]:
        files.write(scratch / "loop.ipynb", students.notebook(students.cells({"gradient": LOOP})))
        seconds = timed(grade_command(scratch / "loop.ipynb", scratch / "loop"), cwd=scratch).seconds
        assert auto_totals(scratch / "loop") == {"loop": students.points}
        yield "one lab whose gradient is a Python loop", f"{seconds:.1f} s", "under 5 s"

        small, large = grade(students, size, scratch / "small"), grade(students, 10 * size, scratch / "large")
        both = f"{small.seconds:.1f} s and {large.seconds:.1f} s: {large.seconds / small.seconds:.1f} times"
        yield f"{size:,} submissions, and {10 * size:,}", both, "at most 11 times"
        yield f"memory of all processes at {10 * size:,}", f"{large.megabytes:.0f} MB", "under 500 MB"

        late = students.write(scratch / "late", range(10 * size, 10 * size + 1))
        seconds = timed(grade_command(late, scratch / "large/marks"), cwd=scratch).seconds
        assert len(auto_totals(scratch / "large/marks")) == 10 * size + 1
        yield f"one late file added to the {10 * size:,}", f"{seconds:.1f} s", "under 5 s"

        again = grade_command(students.write(scratch / "small/class", range(size, 3 * size)), scratch / "small/marks")
        timed(again, cwd=scratch)
        yield f"{3 * size:,} unchanged submissions again", f"{median_seconds(again, scratch):.1f} s", "under 3 s"

    table(["Lab 2", "Result", "Target"], rows())


if __name__ == "__main__":
    main()
