"""Feedback as one zip, in the form that Canvas or Moodle hands back to the students."""

import io
import json
import re
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from labkit_teach.hashing import bytes_hash, value_hash
from labkit_teach.intake.attempts import Attempt
from labkit_teach.records.gradebook import Gradebook, Row


class Member(NamedTuple):
    stamp: str  # changes when the content does
    content: Callable[[], bytes]


class Parcel(NamedTuple):
    members: dict[str, Member]
    compression: int
    left_out: list[str]  # students of this LMS to whom nothing can be sent


def uploads_of(row: Row, system: str) -> list[list[Attempt]]:
    """For each of the row's students in this LMS, their uploads, newest first."""
    keys = [student.key for student in row.students if student.system == system]
    return [[attempt for attempt in row.attempts if attempt.student == key] for key in keys]


def for_moodle(book: Gradebook) -> Parcel:
    """Moodle goes by the number alone. It is a group's for group work, as in the download."""
    parcel = Parcel({}, zipfile.ZIP_STORED, [])  # the pages are mostly pictures, which do not shrink
    for row in book.rows:
        page = book.record.folder / "feedback" / row.page
        for student in (student for student in row.students if student.system == "moodle"):
            name = re.sub(r"[_/\\]", " ", student.name).lstrip(".~ ") or "Student"
            if student.id:
                member = Member(f"{row.stamp} {page.stat().st_mtime_ns}", page.read_bytes)
                parcel.members[f"{name}_{student.id}_assignsubmission_file_/feedback.html"] = member
            else:
                parcel.left_out.append(row.name)
    return parcel


def for_canvas(book: Gradebook) -> Parcel:
    """Canvas gives the file the name of the student's own upload, so it has to be of that type."""
    parcel, design = Parcel({}, zipfile.ZIP_DEFLATED, []), value_hash(book.lab, bytes_hash(Path(__file__).read_bytes()))
    for row in book.rows:
        for attempts in uploads_of(row, "canvas"):
            current = [a for a in attempts if a.arrival == attempts[0].arrival]  # Canvas ignores earlier attachments
            named = [a for a in current if a.order and re.search(r"\.ipynb|\.zip$", a.lms_name, re.I)]
            if not named:
                parcel.left_out.append(row.name)
                continue
            upload = row.attempt if row.attempt and row.attempt in named else named[0]
            start = re.match(rf".*?_\d+_{int(upload.order)}_", upload.lms_name, re.S)
            zipped = upload.lms_name.lower().endswith(".zip")
            # Canvas takes a name whose last piece starts with "link" for a link entry.
            is_link = upload.lms_name.rpartition("_")[2].startswith("link")
            name = f"{start[0]}feedback{Path(upload.lms_name).suffix}" if start and is_link else upload.lms_name
            parcel.members[name] = Member(design + row.stamp, partial(zipped_notebook if zipped else notebook, row))
    return parcel


PARCELS = {"canvas": for_canvas, "moodle": for_moodle}


def write_parcel(path: Path, parcel: Parcel) -> None:
    """The zip's comment tells what it was made from, so one that is up to date is left alone."""
    stamp = value_hash({name: member.stamp for name, member in parcel.members.items()}).encode()
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as present:
            if present.comment == stamp:
                return
    draft = path.with_name(f".{path.name}.draft")
    try:
        with zipfile.ZipFile(draft, "w", parcel.compression, compresslevel=1) as archive:
            archive.comment = stamp
            for name, member in parcel.members.items():
                archive.writestr(name, member.content())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def literal(text: str, language: str = "text") -> str:
    """As a block that shows the text as it is, whatever it holds."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def prose(text: str) -> str:
    """Markdown that shows the text as it is, but for what stands in backticks."""
    pieces = re.split(r"(`[^`\n]+`)", text)
    pieces[::2] = [re.sub(r"([\\`*_\[\]<>$#|&~])", r"\\\1", piece).replace("\n", "  \n") for piece in pieces[::2]]
    return "".join(pieces)


def summary(row: Row) -> list[str]:
    lab = row.lab
    if not row.scored:
        score = "**No score yet.** This is not a zero: please contact your instructor."
    elif row.total is None:
        score = f"**Exercises: {row.shown(row.auto)} of {lab.auto_max:g}.** The total is pending."
    else:
        score = f"**Total: {row.total:g} of {lab.max:g}.** Exercises {row.auto:g}, written answers {row.written:g}"
        score += f", deduction {row.deduction}." if row.deduction else "."
    notes = [f"- {prose(note)}" for note in [row.penalty_note, *row.notes] if note]
    return [f"# Feedback on {prose(lab.name)} for {prose(row.name)}", score, comment(row, ""), "\n".join(notes)]


def comment(row: Row, item: str) -> str:
    return f"**Comment:** {prose(row.comment(item))}" if row.comment(item) else ""


def exercise(row: Row, name: str) -> list[str]:
    blocks = [f"## `{name}`: {row.shown(row.points(name))} of {row.lab.exercises[name]:g}"]
    if (override := row.mark("points", name)) and override.points is not None:
        blocks.append(f"**Scored by your instructor.** {prose(override.text)}")
    if verdict := row.result.verdicts.get(name):
        blocks += [f"The check said: **{verdict.state}**. {prose(verdict.message)}"]
        blocks += [literal(verdict.example)] if verdict.example else []
    return [*blocks, comment(row, name), literal(row.content(name), "python") if row.content(name) else ""]


def question(row: Row, name: str) -> list[str]:
    asked = row.lab.questions[name]
    heading = f"## Question {name[1:]}, {asked.title}: {row.shown(row.points(name))} of {asked.points:g}"
    answer = literal(row.content(name)) if row.content(name) else "No answer was found under this question."
    return [heading, comment(row, name), answer]


def notebook(row: Row) -> bytes:
    """It holds the student's own work and what was said about it: nothing of the solution or the rubric."""
    sections = [summary(row)]
    if row.scored:
        sections += [exercise(row, name) for name in row.lab.exercises]
        sections += [question(row, name) for name in row.lab.questions]
    cells = [
        {"cell_type": "markdown", "id": f"feedback-{n}", "metadata": {}, "source": "\n\n".join(filter(None, blocks))}
        for n, blocks in enumerate(sections)
    ]
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    return json.dumps({"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 5}).encode()


def zipped_notebook(row: Row) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("feedback.ipynb", notebook(row))
    return buffer.getvalue()
