"""Automatic scores and the instructor's marks, put together."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from labkit_teach.grading.stored import Assessment
from labkit_teach.intake.submissions import Submission
from labkit_teach.questions import Question
from labkit_teach.records.marks import Marks
from labkit_teach.sheets import as_text, table

PENDING = "pending"


def added(points: list[float | None]) -> float | None:
    return None if None in points else round(sum(filter(None, points)), 6)


@dataclass
class Row:
    """One student's result. None stands for points that are not known, which is never the same as 0."""

    submission: Submission
    assessment: Assessment
    marks: Marks
    exercises: dict[str, float]
    questions: dict[str, Question]
    page: str = ""

    def points(self, name: str) -> float | None:
        if name in self.marks.points:
            return self.marks.points[name]
        if name in self.assessment.verdicts:
            return self.assessment.verdicts[name].points
        return 0 if self.submission.status == "untouched" else None

    @cached_property
    def auto(self) -> float | None:
        return added([self.points(name) for name in self.exercises])

    @cached_property
    def written(self) -> float | None:
        return added([self.points(name) for name in self.questions])

    @cached_property
    def total(self) -> float | None:
        if (earned := added([self.auto, self.written])) is None:
            return None
        deduction = earned * self.marks.deduction / 100 if self.marks.percent else self.marks.deduction
        return round(max(earned - deduction, 0), 2)

    @property
    def deduction(self) -> str:
        return f"{self.marks.deduction:g}{'%' * self.marks.percent}" if self.marks.deduction else ""

    @property
    def scored(self) -> bool:
        return self.submission.status in ("graded", "untouched") or bool(self.marks.points)

    def shown(self, points: float | None) -> str:
        return f"{points:g}" if points is not None else PENDING if self.scored else ""

    @property
    def notes(self) -> list[str]:
        return self.submission.notes + self.assessment.notes

    @property
    def resubmitted(self) -> bool:
        return self.marks.typed and self.marks.version != self.submission.file.version

    @cached_property
    def flags(self) -> list[str]:
        flags = self.submission.flags + self.assessment.flags
        if self.resubmitted:
            flags.append("Resubmitted after marking: look again, then empty this row's version cell in marks.csv")
        if self.submission.status == "graded":
            missing = [name for name in self.questions if not self.assessment.answers.get(name)]
            if self.assessment.answers.get("") and set(missing) - set(self.marks.points):
                flags.append(f"No answer was found under {', '.join(missing)}, but there is text elsewhere")
        return flags


@dataclass
class Gradebook:
    lab: str
    exercises: dict[str, float]
    questions: dict[str, Question]
    rows: list[Row]

    def __post_init__(self) -> None:
        """Give each student's page a file name that is safe, and theirs alone."""
        students = [row.submission.student for row in self.rows]
        names = [re.sub(r"[^\w-]+", "_", "_".join(dict.fromkeys([s.name, s.id]))).strip("_-")[:60] for s in students]
        taken = Counter(name.casefold() for name in [*names, ""])
        for row, student, name in zip(self.rows, students, names):
            row.page = f"{name}.html" if taken[name.casefold()] == 1 else f"{name}_{student.key}.html"

    @property
    def auto_max(self) -> float:
        return sum(self.exercises.values())

    @property
    def max(self) -> float:
        return self.auto_max + sum(question.points for question in self.questions.values())

    @property
    def to_look_at(self) -> list[Row]:
        return [row for row in self.rows if row.flags or row.submission.status != "graded"]

    @property
    def pending(self) -> int:
        return sum(row.points(name) is None for row in self.rows if row.scored for name in self.questions)

    def csv(self) -> str:
        items = [*self.exercises, *self.questions]
        totals = ["auto_total", "written_total", "deduction", "total", "max_total"]
        lines = [["student", "id", "status", "late", *items, *totals, "notes"]]
        for row in self.rows:
            submission, overridden = row.submission, [name for name in self.exercises if name in row.marks.points]
            notes = row.notes + row.flags + [f"`{name}` was scored by the instructor" for name in overridden]
            lines.append(
                [as_text(submission.student.name), as_text(submission.student.id), submission.status]
                + ["late" * submission.late]
                + [row.shown(points) for points in [*map(row.points, items), row.auto, row.written]]
                + [row.deduction, row.shown(row.total), f"{self.max:g}"]
                + [as_text(" | ".join(" ".join(note.replace("`", "").split()) for note in notes))]
            )
        return table(lines)
