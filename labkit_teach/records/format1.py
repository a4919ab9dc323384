"""Reading an output folder of release 0.1.0 into a record. It kept results and marks, but no notebooks."""

import contextlib
import html
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from labkit.checking.verdict import Verdict
from labkit.errors import LabkitError
from labkit_teach.grading.answers import Answer, Part
from labkit_teach.intake.attempts import GRADED, Attempt, Student, student_key, version_of
from labkit_teach.intake.names import Vocabulary
from labkit_teach.intake.roster import read_roster
from labkit_teach.questions import Question
from labkit_teach.records.lab import Lab
from labkit_teach.records.marks_file import FILE_NAME, KEY, TORN, column_name, read_marks_sheet
from labkit_teach.records.store import Record, Result
from labkit_teach.sheets import from_text, number, read_sheet

CONTEXT = "format 1"
type Cells = dict[str, str]


def is_format_1(folder: Path) -> bool:
    return (folder / ".labkit/lab").is_file() and (folder / FILE_NAME).is_file()


def migrate(record: Record) -> None:
    """All but the marks, which are then taken from marks.csv like any that were typed."""
    folder = record.folder
    sheet = read_marks_sheet(folder / FILE_NAME)
    lab = read_lab(folder, sheet.header).following(None)
    rows = [dict(zip(map(column_name, sheet.header), map(from_text, row))) for row in sheet.rows]
    rows = [row | {"key": row["key"].casefold()} for row in rows if KEY.fullmatch(row["key"].casefold())]
    stored = {path.stem: json.loads(path.read_bytes()) for path in folder.glob(".labkit/*/v*.json")}
    grades = read_grades(folder)
    versions = {row.get("version") for row in rows}
    record.set("lab", lab)
    record.set("format 1 questions", lab.ids)
    record.set("import files", ["canvas.csv", "moodle.csv"])
    with contextlib.suppress(LabkitError, FileNotFoundError):  # it is the worksheet, filled in
        record.set("roster", read_roster(folder / "moodle.csv", lab.name))
    students = [identified(row, lab, grades) for row in rows]
    shown = {who.key: Shown.to(who, folder, grades.get((who.name, who.id), {})) for who in students}
    for row, who in zip(rows, students):
        graded = shown[who.key].graded
        version = row.get("version", "").casefold()
        if not version or "Resubmitted after marking" in graded.get("notes", ""):
            # marks.csv names the version that was marked, and a later one is named nowhere.
            later = [v for v in stored if v not in versions and shown[who.key].fits(stored[v])]
            version = max(later, key=lambda v: len(str(stored[v]["answers"])), default=version_of(who.key.encode()))
        elif version in stored and shown[who.key].is_anothers(stored[version], shown.values()):
            raise LabkitError(f"Nothing was taken from {folder / FILE_NAME}. In the row of {who.name}, {TORN}.")
        record.add_student(who)
        record.add_attempt(attempt_of(who, version, row, graded, lab))
        if version not in stored and graded.get("status") == GRADED:
            record.add_result(version, CONTEXT, from_grades(graded, lab), lab)
    for version, assessment in stored.items():
        record.add_result(version, CONTEXT, result_of(assessment, record), lab)


def read_lab(folder: Path, header: list[str]) -> Lab:
    """The points are in the titles of marks.csv, and the questions on the review page."""
    gradebook = read_grades(folder)
    present = next(iter(gradebook.values()), None)
    page = (folder / "review.html").read_text() if (folder / "review.html").is_file() else ""
    exercises, questions = {}, {}
    for title in header:
        found = re.fullmatch(r"(\w+) \((override: )?max ([\d.,]+)\)", title.strip(), re.I)
        if not found or (present and column_name(found[1]) not in present):
            continue
        if found[2]:
            exercises[found[1]] = number(found[3]) or 0
        else:
            questions[found[1].lower()] = read_question(page, found[1].lower(), number(found[3]) or 0)
    return Lab(name=(folder / ".labkit/lab").read_text(), exercises=exercises, questions=questions)


def read_question(page: str, name: str, points: float) -> Question:
    found = re.search(
        rf'<h2 id="{name}">{name}: (.*?) <span class="quiet">\(max ([\d.]+).*?<aside>(.*?)'
        r'<div class="note"><b>Rubric</b>(.*?)</div><h3>Model answer</h3>(.*?)</aside>',
        page,
        re.S,
    )
    if not found:
        return Question(name, points, "", "")
    title, most, text, rubric, model_answer = map(as_markdown, found.groups())
    return Question(name, float(most), title, text, model_answer, rubric)


def as_markdown(markup: str) -> str:
    for tag, text in {"<li>": "- ", "<code>": "`", "</code>": "`", "</p>": "\n"}.items():
        markup = markup.replace(tag, text)
    return html.unescape(re.sub("<[^>]*>", "", markup)).strip()


def read_grades(folder: Path) -> dict[tuple[str, str], Cells]:
    if not (folder / "grades.csv").is_file():
        return {}
    sheet = read_sheet(folder / "grades.csv", lambda row: "auto_total" in row, "auto_total")
    rows = [dict(zip(map(column_name, sheet.header), map(from_text, row))) for row in sheet.rows]
    return {(row["student"], row["id"]): row for row in rows}


def system_of(key: str, name: str, student_id: str) -> str | None:
    """The key was a hash of the system, the name and the id, so trying each system shows which it was.

    That of a student from Blackboard held the assignment's title too, which is not known.
    """
    keys = {student_key(system, name, student_id, ""): system for system in ("", "canvas", "anonymous")}
    return (keys | {student_key("moodle", student_id): "moodle"}).get(key)


def identified(row: Cells, lab: Lab, grades: dict[tuple[str, str], Cells]) -> Student:
    key, label = row["key"], (row["student"], row.get("id", ""))
    if system_of(key, *label) is None:  # the name may have been corrected, or have come from another row
        label = next((other for other in grades if system_of(key, *other) is not None), label)
    name, student_id = label
    system = system_of(key, *label) or ("blackboard" if name == student_id else "")
    *folders, stem = name.split("/")
    by_place = "/".join(folders) if Vocabulary([lab.name]).names_a_lab(stem) else name
    identity = {"": by_place, "blackboard": ""}.get(system, student_id)
    return Student(key=key, system=system, identity=identity, name=name, id=student_id, sure=False)


class Shown(NamedTuple):
    """A student's row of the gradebook and their feedback page, which tell the stored result that was theirs."""

    graded: Cells
    page: str

    @classmethod
    def to(cls, who: Student, folder: Path, graded: Cells) -> Shown:
        stem = re.sub(r"[^\w-]+", "_", "_".join(dict.fromkeys([who.name, who.id]))).strip("_-")[:60]
        paths = [folder / f"feedback/{name}.html" for name in (stem, f"{stem}_{who.key}")]
        return cls(graded, html.unescape("".join(path.read_text() for path in paths if path.is_file())))

    def fits(self, stored: Any) -> bool:
        texts = [piece for name, text in stored["answers"].items() if name for piece in text.split("\0")]
        points = {name: verdict["points"] for name, verdict in stored["verdicts"].items()}
        notes = self.graded.get("notes", "")
        automatic = [name for name in points if f"{name} was scored by the instructor" not in notes]
        same_points = all(points[name] == number(self.graded.get(column_name(name), "")) for name in automatic)
        return same_points and all(text.strip() in self.page for text in texts)

    def is_anothers(self, stored: Any, everyone: Iterable[Shown]) -> bool:
        known = bool(self.graded and self.page)
        return known and not self.fits(stored) and any(other.page and other.fits(stored) for other in everyone)


def attempt_of(who: Student, version: str, row: Cells, graded: Cells, lab: Lab) -> Attempt:
    status = graded.get("status", GRADED)
    failed = re.match(r"(.*?) was not graded: (?:the file is )?([^|]*)", graded.get("notes", ""))
    other_lab = failed[2].removeprefix("it is ").strip() if failed and status == "other lab" else None
    name, problem = (failed[1], failed[2].strip()) if failed and not other_lab else ("", "")
    return Attempt(
        student=who.key,
        path=name,
        file_name=name,
        version=version,
        status=status,
        problem=problem,
        lab=other_lab or (None if problem else lab.name),
        late=bool(graded.get("late") if graded else row.get("late")),
    )


def result_of(stored: Any, record: Record) -> Result:
    answers = {}
    for name, text in stored["answers"].items():
        pieces = enumerate(text.split("\0"))  # every second piece is code
        answers[name] = Answer(tuple(Part("code" if n % 2 else "text", p.strip()) for n, p in pieces if p.strip()))
    figures: dict[str, list[str]] = {}
    for file, question, _ in stored["figures"]:
        if (path := record.folder / "figures" / Path(file).name).is_file():
            figures.setdefault(question, []).append(record.add_blob(path.read_bytes()))
    try:
        verdicts = msgspec.convert(stored["verdicts"], dict[str, Verdict])
    except msgspec.ValidationError as error:
        raise LabkitError(f"{record.folder / '.labkit'} holds a damaged result: {error}.") from error
    return Result(verdicts=verdicts, answers=answers, figures=figures, notes=stored["notes"], flags=stored["flags"])


def from_grades(graded: Cells, lab: Lab) -> Result:
    """Where the stored result is gone, the gradebook still has the points."""
    points = {name: number(graded.get(column_name(name), "")) for name in lab.exercises}
    verdicts = {
        name: Verdict("correct" if earned == lab.exercises[name] else "partly right" if earned else "wrong", earned)
        for name, earned in points.items()
        if earned is not None
    }
    return Result(verdicts=verdicts)
