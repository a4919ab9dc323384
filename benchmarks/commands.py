"""The speed of the self-check and of the other commands: python -m benchmarks.commands --help"""

import contextlib
import io
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from benchmarks.classes import distorted
from benchmarks.timing import LABKIT, ROOT, median_seconds, table, timed
from examples.made_up import cell, filled_in, notebook
from labkit import files
from labkit.checking.figures import PLOT
from labkit.running.runner import INLINE_FIGURES
from labkit.running.scoring import code_cells
from labkit.running.shell import Shell
from labkit_teach.course import Course, LabFiles
from labkit_teach.records.folder import open_record
from labkit_teach.records.gradebook import Gradebook
from labkit_teach.records.marks import Mark

IMPORT = "import time; start = time.perf_counter(); import labkit; print(time.perf_counter() - start)"
TERM = 3  # labs


@click.group()
def main() -> None:
    os.environ.update(OMP_NUM_THREADS="1", MPLBACKEND=INLINE_FIGURES)


def check_times(lab: LabFiles, shell: Any) -> dict[str, list[tuple[float, str]]]:
    """Each exercise's check, on the right answer and on a wrong one: the median of three, in seconds of CPU time."""
    times, names = defaultdict(list), shell.user_ns
    for source in code_cells(lab.cells).values():
        shell.run_cell(source).raise_error()
    for name, record in names["lab"].key["records"].items():
        right = names[name]
        for kind, source in ("right", ""), ("wrong", distorted(name)):
            if kind == "wrong" and (not callable(right) or PLOT in json.dumps(record["right"])):
                continue
            shell.run_cell(source).raise_error()
            runs = []
            for _ in range(3):
                start = time.process_time()
                names["lab"].check(name, names[name])
                runs.append(time.process_time() - start)
            draws = PLOT in json.dumps(record["right"]) or (kind == "wrong" and "curve" in record)
            times["draws" if draws else kind].append((statistics.median(runs), name))
        names[name] = right
    return times


@main.command()
@click.argument("names", metavar="[LAB]...", nargs=-1)
def checks(names: tuple[str, ...]) -> None:
    """The slowest self-check of each lab."""
    shell = Shell.start()

    def rows() -> Iterator[Sequence[object]]:
        for lab in Course(ROOT).labs(names):
            with contextlib.redirect_stdout(io.StringIO()):
                times = check_times(lab, shell)
            slowest = [max(times[kind], default=None) for kind in ("right", "wrong", "draws")]
            yield lab.name[:5], *(f"{1000 * each[0]:.0f} ms, `{each[1]}`" if each else "none" for each in slowest)

    table(["Lab", "A right answer", "A wrong answer", "A check that draws"], rows())


def new_course(root: Path, size: int) -> list[LabFiles]:
    """Labs as `labkit new` makes them, which nothing was tuned to."""
    root.mkdir()
    for number in range(size):
        timed([LABKIT, "new", f"part{number:02}", "--course", root], cwd=root)
    return Course(root).labs()


def course_times(root: Path, size: int) -> dict[str, float]:
    lab = new_course(root, size)[0]
    times = {"build": timed([LABKIT, "build"], cwd=root).seconds}
    times["release"] = timed([LABKIT, "release", "handout.zip"], cwd=root).seconds
    times["start"] = timed([LABKIT, "start", "--no-launch"], cwd=root).seconds
    files.write(root / "mine.ipynb", notebook(filled_in(lab) * size))
    return times | {"check": timed([LABKIT, "check", "mine.ipynb"], cwd=root).seconds}


def desk_seconds(folder: Path) -> float:
    """Until the first page has arrived."""
    start, command = time.perf_counter(), [str(LABKIT), "mark", str(folder), "--no-launch", "--port", "0"]
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor())
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as desk:
        try:
            opener.open(next(line.strip() for line in desk.stdout or () if "token=" in line)).close()
            return time.perf_counter() - start
        finally:
            desk.terminate()
            desk.communicate()


def class_times(labs: Sequence[LabFiles], folder: Path, size: int) -> dict[str, float]:
    for lab in labs:
        for student in range(size):
            cells = [*filled_in(lab, answers={1: f"The made-up answer of student {student}."}), cell(f"# {student}")]
            files.write(folder / f"{lab.name}-class/s{student}.ipynb", notebook(cells))
        timed([LABKIT, "grade", f"{lab.name}-class", "--out", lab.name, "--course", lab.root], cwd=folder)
    with open_record(shutil.copytree(folder / labs[0].name, folder / "copy")) as record:
        book = Gradebook(record)
        for row in list(book.rows):
            book.save(row.key, Mark("points", "q1", points=1), marker="benchmark")
    return {
        "mark": desk_seconds(folder / labs[0].name),
        "merge": timed([LABKIT, "merge", labs[0].name, "copy"], cwd=folder).seconds,
        "term": timed([LABKIT, "term", *(lab.name for lab in labs), "--out", "term.csv"], cwd=folder).seconds,
    }


@main.command()
@click.option("--students", "size", default=50, show_default=True, help="In the small class.")
def others(size: int) -> None:
    """Every other command, on a small input and on one ten times as large."""
    inputs = {
        "start": "1 lab, copied without launching",
        "check": "1 lab's cells",
        "build": "1 lab",
        "release": "1 lab",
        "mark": f"{size} students, to the first page",
        "merge": f"{size} students, with a new mark for each",
        "term": f"{size} students in {TERM} labs",
    }
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        small, large = course_times(scratch / "one", 1), course_times(scratch / "ten", 10)
        labs = Course(scratch / "ten").labs()[:TERM]
        small |= class_times(labs, scratch / "small", size)
        large |= class_times(labs, scratch / "large", 10 * size)
        rows = [(f"`{name}`", what, f"{small[name]:.2f} s", f"{large[name]:.2f} s") for name, what in inputs.items()]
        table(["Command", "The small input", "Time", "Ten times the input"], rows)
        imports = [float(subprocess.check_output([sys.executable, "-c", IMPORT])) for _ in range(5)]
        starts = [
            ("`import labkit`", f"{1000 * statistics.median(imports):.0f} ms"),
            ("`labkit --help`", f"{1000 * median_seconds([LABKIT, '--help'], scratch, 5):.0f} ms"),
        ]
        table(["Start", "Time"], starts)


if __name__ == "__main__":
    main()
