"""Running the command, and making quick submissions for it."""

import csv
import io
import shutil
import subprocess
import sys
import zipfile
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path

from benchmarks.classes import Students
from examples.made_up import filled_in
from labkit.analysis import bound, defines
from labkit.notebook import read_cells
from labkit.probes import Checks
from labkit_teach.course import Course, LabFiles
from labkit_teach.questions import REGION
from labkit_teach.records.folder import looking_at
from labkit_teach.syntax import statements

ROOT = Path(__file__).resolve().parents[1]
LAB = LabFiles(ROOT, "lab02_logistic_regression")
POINTS = {name: exercise.points for name, exercise in Checks.load(LAB.checks).graded.items()}
FULL = sum(POINTS.values())


@contextmanager
def desk_pages(*arguments, cwd=ROOT):
    """Starts `labkit mark`, and gives its process and a function from a path to its page."""
    command = [sys.executable, "-m", "labkit", "mark", *arguments, "--no-launch", "--port", "0"]
    with subprocess.Popen(command, cwd=cwd, stdout=subprocess.PIPE, text=True) as desk:
        try:
            address, _, token = next(line for line in desk.stdout if "token=" in line).strip().partition("/?token=")

            def page(path):
                with closing(HTTPConnection(address.removeprefix("http://"), timeout=60)) as connection:
                    connection.request("GET", path, headers={"Authorization": f"token {token}"})
                    return connection.getresponse().read().decode()

            yield desk, page
        finally:
            desk.terminate()
            desk.communicate()


def labkit(*arguments, cwd=ROOT, fails=False, **options):
    """What the command printed. Whether it fails or not, it may never show a traceback."""
    command = [sys.executable, "-m", "labkit", *map(str, arguments)]
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", **options)
    assert (done.returncode != 0) == fails and "Traceback" not in done.stderr, done.stdout + done.stderr
    return done.stdout + done.stderr


def quick(*slips, **options):
    """Lab 2 done, without the cells that only run experiments."""

    def needed(source):
        names = {name for statement in statements(source) for name in bound(statement)}
        return source.startswith("lab.check") or names & {"lab", *POINTS}

    return [c for c in filled_in(LAB, *slips, **options) if c["cell_type"] != "code" or needed(c["source"])]


def answered(lab, answers):
    """Any lab's exercises with points, done right but for the code in `answers`, and without its other cells."""
    students = Students(lab, outputs=False)

    def needed(source):
        checked = source.startswith("lab.check") and any(f'"{name}"' in source for name in students.checks.graded)
        return checked or "labkit.lab(" in source or any(defines(source, name) for name in students.checks.graded)

    cells = [c for c in students.cells(answers) if c["cell_type"] == "code" and needed(c["source"])]
    return students.notebook(cells)


class Graded:
    """A class after `labkit grade`."""

    def __init__(self, lab, folder, uploads, *options):
        self.out, self.exercises = folder / "marks", Checks.load(lab.checks).graded
        labkit("grade", save(folder / "class", uploads), "--out", self.out, *options)
        self.rows = grades(self.out)

    def lost(self, student):
        return {name for name, each in self.exercises.items() if float(self.rows[student][name]) != each.points}

    def page(self, student):
        return (self.out / f"feedback/{student}.html").read_text()

    def assessment(self, student):
        with looking_at(self.out) as book:
            return book.record.assessment(next(row for row in book.rows if row.name == student).attempt)


def index_of(cells, text):
    return next(index for index, cell in enumerate(cells) if text in cell["source"])


def save(folder, contents):
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def zipped(contents):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in contents.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def grades(out):
    return {row["student"]: row for row in read_csv(out / "grades.csv")}


def lost(row):
    """The exercises without full points."""
    return {name for name, points in POINTS.items() if float(row[name]) != points}


def type_marks(out, typed):
    """Enter {student: {column: text}} into the marks file. A column is named without its parenthesis."""
    rows = read_csv(out / "marks.csv")
    for row in rows:
        for title in row:
            row[title] = typed.get(row["student"], {}).get(title.partition(" (")[0], row[title])
    with (out / "marks.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def copy_course(folder):
    """A course of lab 2 alone, with the shipped data."""
    figures = ROOT.glob("solutions/figures/*")
    for path in [*ROOT.glob(f"[sn]*/**/{LAB.name}.*"), *figures, *LAB.data(), ROOT / "data/sources.toml"]:
        if path.suffix != ".pyc":
            (folder / path.relative_to(ROOT)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, folder / path.relative_to(ROOT))
    return folder


def assert_no_secret(archive):
    with zipfile.ZipFile(archive) as opened:
        contents = {name: opened.read(name) for name in opened.namelist()}
    assert not [name for name in contents if "solutions/" in name or name.endswith("log_tcp_part.csv")]
    text = "\n".join(
        "\n".join(cell.source for cell in read_cells(content)) if name.endswith(".ipynb") else content.decode()
        for name, content in contents.items()
    )
    for lab in Course(ROOT).labs():
        regions = [region for cell in lab.cells for region in REGION.findall(cell.source)]
        lines = {line.strip() for region in regions for line in region.splitlines()}
        lines |= {line.strip() for line in lab.mistakes.read_text().splitlines() if "solution." in line}
        assert [line for line in lines if len(line) >= 45 and line in text] == []
    return contents, text
