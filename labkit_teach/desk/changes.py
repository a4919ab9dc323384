"""From what the marker pressed or typed to a mark."""

import re
from typing import Literal

import msgspec

from labkit.errors import LabkitError
from labkit_teach.export.rubric import Rubric
from labkit_teach.records.gradebook import Row
from labkit_teach.records.marks import Mark

NUMBER = r"(?:\d{1,6}(?:[.,]\d*)?|[.,]\d+)"
LONGEST_COMMENT = 20_000


class Change(msgspec.Struct, forbid_unknown_fields=True):
    """What a page sends."""

    student: str
    version: str  # of the notebook that the page showed
    kind: Literal["points", "comment", "deduction"]
    question: str = ""  # its id, since grading again may renumber the questions
    item: str = ""
    seen: str = ""  # the id of the mark that the page showed
    points: str | None = None  # as typed; without it, the rubric's lines give the points
    lines: set[int] | None = None  # without it, the lines stay as they are
    text: str = ""


def read_points(typed: str, most: float) -> float | None:
    """A number, or a sum such as `3+0.5`. A plain number above the maximum is taken for a slip of the finger."""
    if not (typed := typed.replace(" ", "")):
        return None
    if not re.fullmatch(rf"{NUMBER}(?:\+{NUMBER})?", typed):
        raise LabkitError(f"“{typed[:20]}” is not a number of points. Type one such as 1.5, or {most:g}+1 for a bonus.")
    points = round(sum(float(term.replace(",", ".")) for term in typed.split("+")), 4)
    if points > most and "+" not in typed:
        raise LabkitError(f"{points:g} is more than {most:g}. If you mean a bonus, type {most:g}+{points - most:g}.")
    return points


def typed_points(points: float | None, most: float) -> str:
    """The inverse of `read_points`."""
    if points is None:
        return ""
    return f"{points:g}" if points <= most else f"{most:g}+{points - most:g}"


def read_deduction(typed: str) -> Mark:
    if not (typed := typed.replace(" ", "")):
        return Mark("deduction")
    found = re.fullmatch(rf"({NUMBER})(%?)", typed)
    if not found or (found[2] and float(found[1].replace(",", ".")) > 100):
        raise LabkitError(f"“{typed[:20]}” is not a deduction. Type points such as 2, or a share such as 10%.")
    return Mark("deduction", points=float(found[1].replace(",", ".")), percent=bool(found[2]))


def override(change: Change, row: Row) -> Mark:
    points, reason = read_points(change.points or "", row.lab.exercises[change.item]), change.text.strip()
    if points is None:
        if reason and not row.cell("points", change.item):
            raise LabkitError("Type the points that go with this reason.")
        return Mark("points", change.item)
    if not reason and change.item in row.result.verdicts:
        raise LabkitError("Give a reason for the override. The student sees it.")
    return Mark("points", change.item, points, reason)


def question_mark(change: Change, row: Row) -> Mark:
    question, standing = row.lab.questions[change.item], row.mark("points", change.item)
    lines = change.lines if change.lines is not None else set(standing.lines if standing else ())
    if change.points is None:
        points: float | None = min(Rubric.read(question.rubric).points(lines), question.points)
    else:
        points = read_points(change.points, question.points)
    return Mark("points", change.item, points, lines=() if points is None else tuple(sorted(lines)))


def mark_for(change: Change, row: Row) -> Mark:
    if len(change.text) > LONGEST_COMMENT:
        raise LabkitError(f"A comment may have {LONGEST_COMMENT:,} characters.")
    match change.kind:
        case "deduction":
            return read_deduction(change.points or "")
        case "comment" if not change.item or change.item in row.lab.maxima:
            return Mark("comment", change.item, text=change.text.strip())
        case "points" if change.item in row.lab.exercises:
            return override(change, row)
        case "points" if change.item in row.lab.questions:
            return question_mark(change, row)
    raise LabkitError(f"The lab has no {change.item!r}. Reload the page.")
