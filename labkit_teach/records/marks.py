"""marks.csv, the instructor's own file. Rows and columns are added to it; nothing typed is ever changed."""

import copy
import re
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path

from labkit import files
from labkit.errors import LabkitError
from labkit_teach.intake.submissions import Submission
from labkit_teach.sheets import Sheet, as_text, number, read_sheet

OURS = ("student", "id", "late", "version", "key")


@dataclass
class Marks:
    """What the instructor typed for one student."""

    points: dict[str, float] = field(default_factory=dict)  # for questions, and overriding exercises
    comments: dict[str, str] = field(default_factory=dict)  # by question, and under "" for the whole
    deduction: float = 0
    percent: bool = False
    version: str = ""  # of the notebook that was marked

    @property
    def typed(self) -> bool:
        return bool(self.points or self.comments or self.deduction)


def column_name(title: str) -> str:
    """`Q1 (max 2)` is the column q1."""
    title = unicodedata.normalize("NFKC", title)
    return " ".join(re.sub(r"\(.*\)", "", title).replace("_", " ").strip(' "').casefold().split())


class MarksFile:
    def __init__(self, path: Path, questions: dict[str, float], exercises: dict[str, float]) -> None:
        self.path, self.questions, self.most = path, questions, questions | exercises
        self.titles = ["student", "id", "late"]
        for name, points in questions.items():
            self.titles += [f"{name} (max {points:g})", f"{name} comment"]
        self.titles += ["comment", "deduction (points or %)"]
        self.titles += [f"{name} (override: max {points:g})" for name, points in exercises.items()]
        self.titles += ["version", "key"]  # last, so that a row whose cells have shifted cannot go unnoticed

    def read(self) -> tuple[Sheet, dict[str, Marks]]:
        if not self.path.exists():
            return Sheet(list(self.titles), []), {}
        sheet = read_sheet(self.path, lambda row: {"student", "key"} <= set(map(column_name, row)), "student and key")
        names = list(map(column_name, sheet.header))
        if twice := [name for name in map(column_name, self.titles) if names.count(name) > 1]:
            raise LabkitError(f"{self.path} has two columns named {twice[0]}. Keep one.")
        marks: dict[str, Marks] = {}
        for line, row in enumerate(sheet.rows, len(sheet.preamble.splitlines()) + 2):
            cells = {name: cell.strip() for name, cell in zip(names, row)}
            key, where = cells["key"].casefold(), f"{self.path}, row {line} ({cells['student']})"
            if re.fullmatch("k[0-9a-f]{12}", key):
                if key in marks:
                    raise LabkitError(f"{where}: this student has two rows. Keep one.")
                marks[key] = self.parse(cells, where)
            elif key not in ("", "key") or any(re.fullmatch("[kv][0-9a-f]{12,16}", cell.strip()) for cell in row):
                raise LabkitError(f"{where}: the key is damaged, or the cells have shifted to other columns.")
        return sheet, marks

    def parse(self, cells: dict[str, str], where: str) -> Marks:
        def amount(name: str, text: str, most: float) -> float:
            if (value := number(text)) is None or value > most:
                raise LabkitError(f"{where}, column {name}: {text!r} is not a number from 0 to {most:g}.")
            return value

        marks = Marks(version=cells.get("version", "").casefold())
        for name, most in self.most.items():
            if text := cells.get(column_name(name)):
                marks.points[name] = amount(name, text, most)
        for name in [*self.questions, ""]:
            if text := cells.get(f"{name} comment".strip()):
                marks.comments[name] = text
        if text := cells.get("deduction"):
            marks.percent = text.endswith("%")
            most = 100 if marks.percent else sum(self.most.values())
            marks.deduction = amount("deduction", text.removesuffix("%"), most)
        return marks

    def merge(self, submissions: list[Submission]) -> tuple[dict[str, Marks], list[str]]:
        """Add what is missing. Returns everyone's marks, and the names of marked rows that match no submission."""
        sheet, marks = self.read()
        before = copy.deepcopy(sheet)
        width = max(map(len, [sheet.header, *sheet.rows]))
        if new := [title for title in self.titles if column_name(title) not in map(column_name, sheet.header)]:
            sheet.header += [""] * (width - len(sheet.header)) + new
            sheet.rows = [row + [""] * (len(sheet.header) - len(row)) for row in sheet.rows]
        place = {column_name(title): index for index, title in enumerate(sheet.header)}
        rows = {row[place["key"]].strip().casefold() or id(row): row for row in sheet.rows}
        for submission in submissions:
            student, version = submission.student, submission.file.version
            if (row := rows.pop(student.key, None)) is None:
                sheet.rows.append(row := [""] * len(sheet.header))
                row[place["student"]], row[place["id"]] = as_text(student.name), as_text(student.id)
                row[place["key"]] = student.key
            own = marks.setdefault(student.key, Marks())
            if not own.typed or not own.version:
                own.version = row[place["version"]] = version
            if submission.late and not row[place["late"]].strip():
                row[place["late"]] = "late"
        if sheet != before:
            if self.path.exists():
                files.write(self.path.parent / ".labkit/marks-before.csv", self.path.read_bytes())
            files.write(self.path, sheet.text())
        entered = [place[name] for name in map(column_name, self.titles) if name not in OURS]
        return marks, [row[place["student"]] for row in rows.values() if any(row[i].strip() for i in entered)]
