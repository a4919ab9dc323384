"""nbgrader and otter-grader, each in an environment of its own, on the small lab."""

import json
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path
from typing import Any

from benchmarks.small_lab import DATA, EXPERIMENT, IMPORTS, LOAD, ROOT, TESTS, answers, solutions
from benchmarks.timing import timed
from examples.made_up import cell, notebook
from labkit import files

VERSIONS = {"nbgrader": "0.9.6", "otter-grader": "7.0.0"}
START = [cell(IMPORTS), cell(LOAD.format(path=repr(str(DATA))))]

# `otter grade` needs Docker. Its Python API, imported once for each worker, is its quickest way without.
OTTER_WORKER = """
import pathlib, sys
from otter.api import grade_submission
for name in sys.argv[1:]:
    result = grade_submission(name, str(next(pathlib.Path("dist/autograder").glob("*.zip"))), quiet=True)
    pathlib.Path(name).with_suffix(".txt").write_text(f"{result.total}\\n{result.summary()}")
"""


def installed(peer: str) -> Path:
    """The folder of the peer's commands, with the same libraries as labkit has."""
    tools = ROOT / f"benchmarks/.work/{peer}/bin"
    if not tools.exists():
        subprocess.run([sys.executable, "-m", "venv", tools.parent], check=True)
    libraries = [f"{name}=={metadata.version(name)}" for name in ("numpy", "pandas", "matplotlib")]
    subprocess.run([tools / "pip", "install", "-qq", f"{peer}=={VERSIONS[peer]}", "ipykernel", *libraries], check=True)
    return tools


def submission(handout: Path, student: int) -> str:
    content = json.loads(handout.read_bytes())
    for name, source in answers(student).items():
        for each in content["cells"]:
            if "".join(each["source"]).startswith((f"def {name}(", f"class {name}:")):
                each["source"] = source
    return json.dumps(content)


def nbgrader(folder: Path, tools: Path, size: int, workers: int) -> tuple[float, list[float]]:
    """Seconds, and each student's score. Each worker gets a course of its own, so that none waits for the database."""

    def marked(source: str, name: str, test: bool) -> dict[str, Any]:
        about = {"grade": test, "locked": test, "solution": not test, "grade_id": name, "schema_version": 3}
        return cell(source) | {"metadata": {"nbgrader": about | ({"points": 1} if test else {})}}

    cells = list(START)
    for name, source in solutions().items():
        cells += [marked(source, name, False), marked(TESTS[name], f"test_{name}", True)]
    files.write(folder / "0/source/lab/lab.ipynb", notebook([*cells, cell(EXPERIMENT)]))
    timed(["nbgrader", "generate_assignment", "lab"], cwd=folder / "0", tools=tools)
    for worker in range(1, workers):
        shutil.copytree(folder / "0", folder / str(worker))
    for student in range(size):
        content = submission(folder / "0/release/lab/lab.ipynb", student)
        files.write(folder / f"{student % workers}/submitted/s{student}/lab/lab.ipynb", content)
    script = "cd {} && nbgrader autograde lab && nbgrader generate_feedback lab"
    seconds = timed(
        *(["sh", "-c", script.format(worker)] for worker in range(workers)), cwd=folder, tools=tools
    ).seconds
    graded = [json.loads(next(folder.glob(f"*/autograded/s{n}/lab/lab.ipynb")).read_bytes()) for n in range(size)]
    tests = [[c for c in each["cells"] if c["metadata"].get("nbgrader", {}).get("grade")] for each in graded]
    return seconds, [sum(not test["outputs"] for test in each) for each in tests]


def otter_assign(folder: Path, tools: Path) -> float:
    cells = [cell("# ASSIGNMENT CONFIG\nexport_cell: false\ngenerate: true", "raw"), *START]
    for name, source in solutions().items():
        cells += [cell(f"# BEGIN QUESTION\nname: {name}", "raw"), cell("# BEGIN SOLUTION", "raw")]
        cells += [cell(source.replace("### ", "# ")), cell("# END SOLUTION", "raw"), cell("# BEGIN TESTS", "raw")]
        cells += [cell(TESTS[name]), cell("# END TESTS", "raw"), cell("# END QUESTION", "raw")]
    files.write(folder / "lab.ipynb", notebook([*cells, cell(EXPERIMENT)]))
    return timed(["otter", "assign", "lab.ipynb", "dist"], cwd=folder, tools=tools).seconds


def otter(folder: Path, tools: Path, size: int, workers: int) -> tuple[float, list[float]]:
    otter_assign(folder, tools)
    names = [f"s{student}.ipynb" for student in range(size)]
    for student, name in enumerate(names):
        files.write(folder / name, submission(folder / "dist/student/lab.ipynb", student))
    commands = [["python", "-c", OTTER_WORKER, *names[worker::workers]] for worker in range(workers)]
    seconds = timed(*commands, cwd=folder, tools=tools).seconds
    return seconds, [float((folder / f"s{student}.txt").read_text().split()[0]) for student in range(size)]
