"""Speed of every other interface: python -m benchmarks.commands"""

import contextlib
import io
import json
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt

from benchmarks import peers
from benchmarks.small_lab import FULL_LAB, ROOT, labkit_course
from benchmarks.timing import LABKIT, median_seconds, timed
from examples.made_up import cell, filled_in, notebook
from labkit import files
from labkit.notebook import code
from labkit_teach.course import Course, LabFiles

IMPORT = "import pandas, time; t = time.perf_counter(); import labkit; print(time.perf_counter() - t)"
LOOP = (
    "-y * sigmoid(-y * (X @ w + b))",
    "np.array([-t / (1 + 2.718281828459045 ** min(t * h, 700)) for t, h in zip(y.tolist(), (X @ w + b).tolist())])",
)


def slowest_check(lab: LabFiles) -> tuple[float, str]:
    """Seconds, the solution's own code included."""
    names: dict[str, Any] = {"__name__": "__main__"}
    times = []
    with contextlib.redirect_stdout(io.StringIO()):
        exec(code(lab.cells).replace("plt.show()", "plt.close()"), names)
        plt.close("all")
        for name in names["lab"].checks.exercises:
            runs = []
            for _ in range(3):
                start = time.perf_counter()
                names["lab"].check(name, names[name])
                runs.append(time.perf_counter() - start)
            times.append((statistics.median(runs), name))
    return max(times)


def each_lab(root: Path) -> None:
    print("| Lab | Slowest check | Solution in nbval | `check` | `build` | `release` | `grade` 10 |")
    for lab in Course(root).labs():
        for student in range(10):
            files.write(root / f"{lab.name}/{student}.ipynb", notebook([*filled_in(lab), cell(f"# {student}")]))
        timed([sys.executable, "-m", "pytest", "--nbval", "--junitxml", "nbval.xml", lab.solution], cwd=root)
        cells = sum(map(float, re.findall(r'<testcase [^>]*time="([\d.]+)"', (root / "nbval.xml").read_text())))
        commands: list[list[object]] = [["check", lab.solution], ["build", lab.name], ["release", "out.zip", lab.name]]
        commands.append(["grade", lab.name, "--out", f"marks-{lab.name}"])
        seconds = [cells, *(timed([LABKIT, *command], cwd=root).seconds for command in commands)]
        print(f"| {lab.name[:5]} | {1000 * slowest_check(lab)[0]:.0f} ms |", *(f"{s:.1f} s |" for s in seconds))


def awkward(root: Path) -> None:
    plots = cell("for k in range(200):\n    plt.plot([0, k])\n    plt.show()")
    for name, cells in ("slow loop", filled_in(FULL_LAB, LOOP)), ("200 plots", [*filled_in(FULL_LAB), plots]):
        files.write(root / "one.ipynb", notebook(cells))
        seconds = timed([LABKIT, "grade", "one.ipynb", "--out", name], cwd=root).seconds
        print(f"grade one lab 2 with {name}: {seconds:.1f} s")
    stored = json.loads(FULL_LAB.solution.read_bytes())["cells"]
    light = [each | {"cell_type": "raw"} if "train(" in "".join(each["source"]) else each for each in stored]
    for student in range(300):
        files.write(root / f"heavy/{student}.ipynb", notebook([*light, cell(f"# {student}")]))
    command = [LABKIT, "grade", "heavy", "--out", "heavy-marks"]
    timed(command, cwd=root)
    print(f"300 unchanged whole lab 2 notebooks with stored figures: {median_seconds(command, root):.2f} s")


if __name__ == "__main__":
    plt.switch_backend("agg")
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        for folder in "solutions", "notebooks", "data":
            shutil.copytree(ROOT / folder, root / folder)
        imports = [float(subprocess.check_output([sys.executable, "-c", IMPORT])) for _ in range(5)]
        print(f"import labkit after pandas: {1000 * statistics.median(imports):.1f} ms")
        print(f"labkit --help: {median_seconds([LABKIT, '--help'], root, 5):.2f} s")
        print(f"release of all labs: {median_seconds([LABKIT, 'release', 'all.zip'], root):.1f} s")
        small, otter = labkit_course(root / "small"), peers.installed("otter-grader")
        turns = [
            (timed([LABKIT, "build"], cwd=small.root).seconds, peers.otter_assign(root / f"otter{turn}", otter))
            for turn in range(7)
        ]
        ours, theirs = map(statistics.median, zip(*turns))
        print(f"small lab: labkit build {ours:.1f} s; otter assign {theirs:.1f} s; ratio {ours / theirs:.2f}")
        each_lab(root)
        awkward(root)
