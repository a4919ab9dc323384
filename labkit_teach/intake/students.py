"""Whose file is it? Files are taken for one student's only where their names prove it."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

MOODLE = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_(?:file|onlinetext)(?:_.*)?", re.S)
BLACKBOARD = re.compile(r"(?P<before>.+?_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_.+|\.txt)", re.S)
ANONYMOUS = re.compile(r"(?P<late>LATE_)?anon_(?P<id>[A-Za-z0-9]+)_(?:(?P<file>\d{1,18})_)?.+", re.S)
CANVAS = re.compile(r"(?P<name>.+?)(?P<late>_(?:LATE|late))?_(?P<id>[1-9]\d*)_(?P<file>[1-9]\d{0,17})_.+", re.S)
EXTENSION = re.compile(r"(\.(ipynb|txt|json|pdf|html?|zip))+$", re.I)


@dataclass(frozen=True)
class Student:
    system: str  # "canvas", "anonymous", "moodle", "blackboard", or "" for a plain file
    name: str
    id: str = ""
    context: str = ""  # what else tells this student apart: a folder, or the whole of a Blackboard name

    @property
    def key(self) -> str:
        """Names the student's row of marks, in a form that no spreadsheet takes for a number or a date."""
        # Blind marking changes a Moodle name, and the rest of the class decides where a Blackboard name starts.
        identity = {"moodle": [self.id], "blackboard": [self.context]}.get(self.system)
        text = repr([self.system, *(identity or [self.name, self.id, self.context])])
        return "k" + hashlib.sha256(text.encode()).hexdigest()[:12]


class Claim(NamedTuple):
    """What a file's name says."""

    student: Student
    attempt: str = ""  # sorts by time, where the system tells
    late: bool = False


def lms_claim(parts: Sequence[str], assignment: str) -> Claim | None:
    """The outermost name decides, since a student chooses the ones inside it."""
    for index, part in enumerate(parts):
        if match := MOODLE.fullmatch(part):
            return Claim(Student("moodle", match["name"], match["id"]))
        if index < len(parts) - 1 and not part.lower().endswith(".zip"):
            continue
        if match := BLACKBOARD.fullmatch(part):
            username = match["before"].removeprefix(assignment)
            return Claim(Student("blackboard", username, username, match["before"]), match["time"])
        if match := ANONYMOUS.fullmatch(part):
            student = Student("anonymous", f"anon_{match['id']}", match["id"])
            return Claim(student, (match["file"] or "").zfill(18), bool(match["late"]))
        if match := CANVAS.fullmatch(part):
            return Claim(Student("canvas", match["name"], match["id"]), match["file"].zfill(18), bool(match["late"]))
    return None


def blackboard_assignment(paths: Sequence[Sequence[str]]) -> str:
    """The start that all names share. Both it and a username may hold underscores."""
    names = {match["before"] for parts in paths for part in parts if (match := BLACKBOARD.fullmatch(part))}
    shared = []
    for words in zip(*(name.split("_")[:-1] for name in names)):
        if len(set(words)) > 1:
            break
        shared.append(words[0] + "_")
    return "".join(shared)


def lms_claims(paths: Sequence[Sequence[str]]) -> list[Claim | None]:
    assignment = blackboard_assignment(paths)
    claims = [lms_claim(parts, assignment) for parts in paths]
    # Canvas numbers each attachment. lab_2_2027_ann and lab_2_2027_bo only look like its names.
    files: dict[tuple[Student, str], set[str]] = defaultdict(set)
    for claim, parts in zip(claims, paths):
        if claim and claim.student.system == "canvas":
            name = next(part for part in parts if CANVAS.fullmatch(part))
            files[claim.student, claim.attempt].add(EXTENSION.sub("", name))
    lookalikes = {
        student
        for (student, _), names in files.items()
        if sum(name.rpartition("-")[0] not in names for name in names) > 1  # lab-1 is a resubmission of lab
    }
    return [None if claim and claim.student in lookalikes else claim for claim in claims]


def plain_students(paths: Sequence[Sequence[str]], labs: Collection[str]) -> list[Student]:
    """Named by the file's stem, with as many of its folders as it takes to tell students apart."""
    stems = [tuple(EXTENSION.sub("", part) or part for part in parts) for parts in paths]
    endings = Counter(stem[-length:] for stem in set(stems) for length in range(1, len(stem) + 1))
    students = []
    for stem in stems:
        ending = next((stem[-n:] for n in range(1, len(stem)) if endings[stem[-n:]] == 1), stem)
        folder = "".join(stem[-2:-1]) if len(ending) == 1 and stem[-1] in labs else ""
        students.append(Student("", "/".join(ending), context=folder))
    return students
