"""nbgrader and otter-grader on the whole of lab 2, with one test in place of each of labkit's checks."""

import json
import re
import shutil
from pathlib import Path
from typing import Any

from benchmarks.classes import Cells, Students
from benchmarks.timing import JOBS, timed
from examples.made_up import cell, notebook
from labkit import files
from labkit_teach.questions import REGION

WORKERS = JOBS + 1  # so that no processor idles while a kernel starts or stops
FLOWS = "pd.DataFrame({'a': [1, 1, 2], 'class': ['youtube', 'youtube', 'google']})"
TESTS = {
    "count_flows": f"assert tuple(count_flows({FLOWS})) == (3, 1, 1, 2)",
    "add_label": f"assert list(add_label({FLOWS})['label']) == [1, 1, -1]",
    "count_repeats": f"assert count_repeats({FLOWS}) == 1",
    "sigmoid": "assert np.allclose(sigmoid(np.array([-2.0, 0, 1])), [0.119203, 0.5, 0.731059], atol=1e-5)",
    "logistic_loss": "assert abs(logistic_loss(np.ones(1), 0, np.full((2, 1), 2), np.array([1, -1])) - 1.127) < 1e-3",
    "gradient": "assert np.allclose(gradient(np.ones(1), 0, np.full((1, 1), 2), -np.ones(1))[0], 1.761594)",
    "numerical_gradient": "assert np.allclose(numerical_gradient(lambda t: t @ t, np.array([1.0, 2]), 1e-5), [2, 4])",
    "LogisticRegression": "tried = LogisticRegression(1, 1)\ntried.fit(np.array([[2], [4]]), np.array([1, -1]))\n"
    "assert np.allclose(tried.w, -0.5)",
    "confusion_matrix": "assert confusion_matrix(np.array([1, 1, -1]), np.array([1, -1, -1]))[0][1] == 1",
    "accuracy": "assert accuracy(np.array([[1, 2], [0, 1]])) == 0.5",
    "class_scores": "assert np.allclose(class_scores(np.array([[1, 2], [0, 1]]))[0], [1, 1 / 3, 0.5])",
    "standardise": "assert np.allclose(standardise(np.array([[0.0], [2]]), np.array([[3.0]]))[1], 2)",
}
DEFINITION = re.compile(r"(?:def|class) (\w+)")

# `otter grade` needs Docker. Its Python API, imported once for each worker, is its quickest way without.
OTTER_WORKER = """
import pathlib, sys
from otter.api import grade_submission
for name in sys.argv[1:]:
    result = grade_submission(name, str(next(pathlib.Path("dist/autograder").glob("*.zip"))), quiet=True)
    pathlib.Path(name).with_suffix(".txt").write_text(f"{result.total}\\n{result.summary()}")
"""


def exercise_in(source: str) -> str | None:
    defined = DEFINITION.match(source)
    return defined[1] if defined and defined[1] in TESTS else None


def without_checks(students: Students) -> list[tuple[str | None, dict[str, Any]]]:
    """The lab's cells but for those that call `lab`, each with the exercise that it holds. Practice is filled in."""
    cells = []
    for solved, done in zip(students.lab.cells, students.cells(), strict=True):
        if not (solved.kind == "code" and solved.source.startswith("lab.")):
            name = exercise_in(solved.source) if REGION.search(solved.source) else None
            source = solved.source if name else re.sub(r"(?m)^lab = .*\n", "", done["source"])
            cells.append((name, cell(source, solved.kind)))
    return cells


def submission(students: Students, student: int, handout: Path) -> str:
    """The tool's own handout, with the code that this student gives labkit."""
    answers = {exercise_in(each["source"]): each["source"] for each in students.cells_of(student)}
    content = json.loads(handout.read_bytes())
    for each in content["cells"]:
        if name := exercise_in("".join(each["source"])):
            each["source"] = answers[name]
    return json.dumps(content)


def nbgrader(students: Students, size: int, folder: Path, tools: Path) -> tuple[float, list[float]]:
    """Seconds, and each student's score. Each worker gets a course of its own, so that none waits for the database."""

    def marked(content: dict[str, Any], name: str, test: bool) -> dict[str, Any]:
        about = {"grade": test, "locked": test, "solution": not test, "grade_id": name, "schema_version": 3}
        return content | {"metadata": {"nbgrader": about | ({"points": 1} if test else {})}}

    cells: Cells = []
    for name, each in without_checks(students):
        cells += [marked(each, name, False), marked(cell(TESTS[name]), f"test_{name}", True)] if name else [each]
    files.write(folder / "0/source/lab/lab.ipynb", notebook(cells))
    timed(["nbgrader", "generate_assignment", "lab"], cwd=folder / "0", tools=tools)
    for worker in range(1, WORKERS):
        shutil.copytree(folder / "0", folder / str(worker))
    for student in range(size):
        content = submission(students, student, folder / "0/release/lab/lab.ipynb")
        files.write(folder / f"{student // 3 % WORKERS}/submitted/s{student}/lab/lab.ipynb", content)
    script = "cd {} && nbgrader autograde lab && nbgrader generate_feedback lab"
    commands = [["sh", "-c", script.format(course.parent.name)] for course in folder.glob("*/submitted")]
    seconds = timed(*commands, cwd=folder, tools=tools).seconds
    graded = [json.loads(next(folder.glob(f"*/autograded/s{n}/lab/lab.ipynb")).read_bytes()) for n in range(size)]
    tests = [[c for c in each["cells"] if c["metadata"].get("nbgrader", {}).get("grade")] for each in graded]
    return seconds, [sum(not test["outputs"] for test in each) for each in tests]


def otter(students: Students, size: int, folder: Path, tools: Path) -> tuple[float, list[float]]:
    cells = [cell("# ASSIGNMENT CONFIG\nexport_cell: false\ngenerate: true\nrun_tests: false", "raw")]
    for name, each in without_checks(students):
        if not name:
            cells.append(each)
            continue
        cells += [cell(f"# BEGIN QUESTION\nname: {name}", "raw"), cell("# BEGIN SOLUTION", "raw")]
        cells += [cell(each["source"].replace("### ", "# ")), cell("# END SOLUTION", "raw")]
        cells += [cell("# BEGIN TESTS", "raw"), cell(TESTS[name]), cell("# END TESTS", "raw")]
        cells += [cell("# END QUESTION", "raw")]
    files.write(folder / "lab.ipynb", notebook(cells))
    timed(["otter", "assign", "lab.ipynb", "dist"], cwd=folder, tools=tools)
    shares: list[list[str]] = [[] for _ in range(WORKERS)]
    for student in range(size):
        files.write(folder / f"s{student}.ipynb", submission(students, student, folder / "dist/student/lab.ipynb"))
        shares[student // 3 % WORKERS].append(f"s{student}.ipynb")
    seconds = timed(*(["python", "-c", OTTER_WORKER, *share] for share in shares), cwd=folder, tools=tools).seconds
    return seconds, [float((folder / f"s{student}.txt").read_text().split()[0]) for student in range(size)]
