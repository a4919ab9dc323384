"""A first look at each upload: what it is, and which lab it belongs to."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from labkit.checking.keys import load_key
from labkit.errors import Unreadable
from labkit.notebook import Cell, code, hash_at_handout, lab_named, read_cells, text_hash
from labkit_teach.course import LabFiles
from labkit_teach.intake.attempts import GRADED, OTHER_LAB, UNTOUCHED, Attempt, version_of
from labkit_teach.intake.uploads import Upload

HANDED_IN = re.compile(r"\.ipynb|\.(pdf|html?|zip)$", re.I)
IMPORT = re.compile(r"^[ \t]*(?:import|from|%run|%load) +(.+)", re.M)


@dataclass
class File:
    """Its content is not kept, so that a large class fits in memory."""

    upload: Upload
    version: str = ""
    status: str = "not a notebook"
    problem: str = "not a notebook"
    lab: str | None = None
    imports: list[str] = field(default_factory=list)
    wanted: bool = True  # it could be a submission


def imports_in(source: str) -> set[str]:
    return {word for line in IMPORT.findall(source) for word in re.findall(r"\w+", line)}


class Recogniser:
    """Tells a notebook's lab by the exercises that it defines, and by the lab that it opens."""

    def __init__(self, labs: Sequence[LabFiles], earlier: Iterable[Attempt] = ()) -> None:
        """The files of `earlier` attempts are not parsed again."""
        self.labs = labs
        self.exercises: dict[str, set[str]] = {}
        self.handouts: set[str | None] = set()
        earlier = [attempt for attempt in earlier if attempt.arrival and not attempt.problem]
        self.seen = {attempt.version: attempt for attempt in earlier}
        self.seen_in_zips = {attempt.checksum: attempt for attempt in earlier if attempt.checksum}

    def learn(self) -> None:
        for lab in self.labs:
            self.exercises[lab.name] = set(load_key(lab.secret_key)["records"] if lab.secret_key.is_file() else ())
            if lab.handout.is_file():
                self.handouts.add(hash_at_handout(lab.handout.read_bytes()))

    def lab(self, cells: list[Cell]) -> str | None:
        if not self.exercises:
            self.learn()
        defined = {a or b for a, b in re.findall(r"(?m)^(?:(?:def|class) +(\w+)|(\w+) *=)", code(cells))}
        named = lab_named(cells)
        fit = {
            lab: len(names & defined) / (len(names) or 1) + (lab == named) / 2 for lab, names in self.exercises.items()
        }
        return max(fit, key=fit.__getitem__) if max(fit.values(), default=0) >= 0.25 else None

    def look_at(self, upload: Upload) -> File:
        if upload.checksum in self.seen_in_zips:
            return as_before(upload, self.seen_in_zips[upload.checksum])
        file = File(upload, wanted=worth_reading(upload))
        if not file.wanted:
            return file
        try:
            file.version = version_of(content := upload.read())
            if file.version in self.seen:
                return as_before(upload, self.seen[file.version])
            if upload.name.lower().endswith(".zip"):
                raise Unreadable("unreadable", "a zip that is damaged, empty or past the limits")
            cells = read_cells(content)
        except Unreadable as problem:
            return replace(file, status=problem.status, problem=str(problem).removeprefix("the file is "))
        lab, filled = self.lab(cells), [cell for cell in cells if cell.source.strip()]
        current = text_hash(cell.source for cell in filled) in self.handouts
        untouched = current or (bool(filled) and all(cell.handed_out for cell in filled))
        return File(upload, file.version, UNTOUCHED if untouched else GRADED, "", lab, sorted(imports_in(code(cells))))


def as_before(upload: Upload, attempt: Attempt) -> File:
    status = GRADED if attempt.status == OTHER_LAB else attempt.status
    return File(upload, attempt.version, status, "", attempt.lab, attempt.imports)


def worth_reading(upload: Upload) -> bool:
    name = upload.parts[-1]
    try:
        return bool(
            HANDED_IN.search(name)
            or (not name.endswith((".py", ".csv")) and re.search(rb'"(cells|nbformat)" *:', upload.head(4096)))
        )
    except Unreadable:
        return True
