"""From files to one submission for each student."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from labkit.checking.keys import load_key
from labkit.errors import LabkitError, Unreadable
from labkit.notebook import Cell, code, hash_at_handout, lab_named, read_cells, text_hash
from labkit_teach.course import LabFiles
from labkit_teach.intake.students import BLACKBOARD, Claim, Student, lms_claims, plain_students
from labkit_teach.intake.uploads import Upload, collect

HANDED_IN = re.compile(r"\.ipynb|\.(pdf|html?|zip)$", re.I)


@dataclass
class File:
    """A first look at an upload. Its content is not kept, so that a large class fits in memory."""

    upload: Upload
    version: str = ""
    lab: str | None = None
    untouched: bool = False
    problem: Unreadable | None = None


Found = list[tuple[Claim, File]]


@dataclass
class Submission:
    student: Student
    file: File
    late: bool
    status: str
    notes: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)  # for the instructor alone: reasons to look


class Recogniser:
    """Tells a notebook's lab by the exercises that it defines, and by the lab that it opens."""

    def __init__(self, labs: Sequence[LabFiles]) -> None:
        self.exercises = {
            lab.name: set(load_key(lab.secret_key)["records"] if lab.secret_key.is_file() else ()) for lab in labs
        }
        self.handouts = {hash_at_handout(lab.handout.read_bytes()) for lab in labs if lab.handout.is_file()}

    def lab(self, cells: list[Cell]) -> str | None:
        defined = {a or b for a, b in re.findall(r"(?m)^(?:(?:def|class) +(\w+)|(\w+) *=)", code(cells))}
        named = lab_named(cells)
        fit = {
            lab: len(names & defined) / (len(names) or 1) + (lab == named) / 2 for lab, names in self.exercises.items()
        }
        return max(fit, key=fit.__getitem__) if max(fit.values()) >= 0.25 else None

    def look_at(self, upload: Upload) -> File:
        file = File(upload)
        try:
            content = upload.read()
            file.version = "v" + hashlib.sha256(content).hexdigest()[:16]
            if upload.name.lower().endswith(".zip"):
                raise Unreadable("unreadable", "a zip that is damaged, empty or past the limits")
            cells = read_cells(content)
        except Unreadable as problem:
            file.problem = Unreadable(problem.status, str(problem).removeprefix("the file is "))  # less its traceback
        else:
            file.lab, filled = self.lab(cells), [cell for cell in cells if cell.source.strip()]
            current = text_hash(cell.source for cell in filled) in self.handouts
            file.untouched = current or (bool(filled) and all(cell.handed_out for cell in filled))
        return file


def worth_reading(upload: Upload) -> bool:
    try:
        return bool(HANDED_IN.search(upload.parts[-1]) or re.search(rb'"(cells|nbformat)" *:', upload.head(4096)))
    except Unreadable:
        return True


def find_files(inputs: Sequence[Path], labs: Sequence[LabFiles], skip: Path | None) -> tuple[Found, list[str]]:
    """Each file that may be a submission, with what its name says; and the names of the other files."""
    recogniser, files = Recogniser(labs), []
    for upload in collect(inputs, skip):
        other = File(upload, problem=Unreadable("not a notebook"))
        files.append((True, recogniser.look_at(upload)) if worth_reading(upload) else (False, other))
    claims = lms_claims([file.upload.parts for _, file in files])
    plain = [file for claim, (wanted, file) in zip(claims, files) if wanted and not claim]
    students = plain_students([(*file.upload.above, *file.upload.parts) for file in plain], recogniser.exercises)
    found = [(claim, file) for claim, (_, file) in zip(claims, files) if claim]
    found += [(Claim(student), file) for student, file in zip(students, plain)]
    if not found:
        raise LabkitError(f"There is no notebook in {', '.join(map(str, inputs))}.")
    return found, [file.upload.name for claim, (wanted, file) in zip(claims, files) if not wanted and not claim]


def main_lab(found: Found) -> str:
    """The lab that most students worked on."""
    worked = [(claim, file) for claim, file in found if file.lab and not file.untouched]
    votes = Counter(lab for _, lab in {(claim.student, file.lab) for claim, file in worked or found} if lab)
    ranked = votes.most_common(2)
    if not ranked or (len(ranked) == 2 and ranked[0][1] == ranked[1][1]):
        seen = f"are as often {ranked[0][0]} as {ranked[1][0]}" if ranked else "belong to no lab of this course"
        raise LabkitError(f"The submissions {seen}. Name the lab with --lab.")
    return ranked[0][0]


def choose(student: Student, files: Found, lab: str) -> Submission:
    """The latest notebook with work on this lab; failing that, the nearest thing to one."""

    def recency(pair: tuple[Claim, File]) -> tuple[object, ...]:
        claim, file = pair
        copy = re.search(r"(?:-| ?\()(\d{1,3})\)?\.ipynb", file.upload.parts[-1])
        return claim.attempt, file.upload.modified, int(copy[1]) if copy else 0, file.upload.name

    def merit(file: File) -> tuple[bool, ...]:
        usable, receipt = not file.problem and file.lab in (lab, None), BLACKBOARD.fullmatch(file.upload.parts[-1])
        named = ".ipynb" in file.upload.name
        return usable and not file.untouched, file.lab == lab, usable, not file.problem, named, not receipt

    files = sorted(files, key=recency, reverse=True)
    claim, file = max(files, key=lambda pair: merit(pair[1]))
    status = file.problem.status if file.problem else "untouched" if file.untouched else "graded"
    submission = Submission(student, file, claim.late, "other lab" if file.lab not in (lab, None) else status)
    if file.problem:
        submission.notes.append(f"{file.upload.parts[-1]} was not graded: {file.problem}")
    elif submission.status == "other lab":
        submission.notes.append(f"The notebook was not graded: it is {file.lab}")
    elif file.untouched:
        submission.notes.append("The notebook is the untouched handout")
    elif not file.upload.name.endswith(".ipynb"):
        submission.notes.append(f"{file.upload.parts[-1]} is a notebook under another extension, and was graded")

    notebooks = [(c, f) for c, f in files if f is file or not f.problem or ".ipynb" in f.upload.parts[-1]]
    attempts = [(c, f) for c, f in notebooks if f is file or (f.lab in (lab, None) and f.version != file.version)]
    if len(attempts) > 1:
        latest = attempts[0][1] is file
        which = "the latest attempt" if latest else "the latest usable one"
        submission.notes.append(f"{len(attempts)} notebooks were handed in; {which} counts: {file.upload.parts[-1]}")
        if not latest:
            submission.flags.append(f"A later file could not be used: {attempts[0][1].upload.parts[-1]}")
        elif attempts[1][0].attempt == claim.attempt:
            submission.flags.append("The names do not say which notebook is the latest; the files' dates decided")
    elif any(other.attempt > claim.attempt for other, _ in files) and student.system == "blackboard":
        submission.flags.append("A later attempt holds no notebook")
    return submission


def submissions(found: Found, lab: str) -> list[Submission]:
    groups: dict[str, Found] = defaultdict(list)
    for claim, file in found:
        groups[claim.student.key].append((claim, file))
    chosen = [choose(files[0][0].student, files, lab) for files in groups.values()]
    return sorted(chosen, key=lambda submission: (submission.student.name.casefold(), submission.student.id))
