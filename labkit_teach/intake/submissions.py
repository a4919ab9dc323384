"""From the files of one command to students and their attempts."""

import contextlib
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from labkit.errors import LabkitError, Unreadable
from labkit_teach.course import LabFiles
from labkit_teach.intake.attempts import (
    GRADED,
    OTHER_LAB,
    Attempt,
    Student,
    choose,
    contenders,
    newest_first,
    version_of,
)
from labkit_teach.intake.files import File, Recogniser, imports_in
from labkit_teach.intake.formats import Claim, student
from labkit_teach.intake.names import Vocabulary
from labkit_teach.intake.students import Owners, Register, Sighting, is_notebook, lms_claims
from labkit_teach.intake.uploads import MB, Upload, collect

MAX_HELPERS, MAX_HELPER = 50, MB
NOT_HELPERS = ("labkit", "checks")  # the handout's own code, of which the grader has its own copy


@dataclass
class Entry:
    """A file that may be a student's submission."""

    claim: Claim
    file: File
    helpers: dict[str, Upload] = field(default_factory=dict)


class Found(NamedTuple):
    entries: list[Entry]
    passed_over: list[str]


def whose(files: Sequence[File], labs: Sequence[LabFiles], canvas_ids: Collection[str] = ()) -> Found:
    vocabulary = Vocabulary(lab.name for lab in labs)
    claims = lms_claims([file.upload for file in files], vocabulary, canvas_ids)
    owners = Owners([file.upload for file, claim in zip(files, claims) if not claim], vocabulary)
    scripts = Scripts(list(zip(claims, files)))
    # Brightspace puts an index beside its students' folders.
    indexed = {file.upload.above for file, claim in zip(files, claims) if claim and claim.time}
    entries, passed_over = [], []
    for claim, file in zip(claims, files):
        upload = file.upload
        if not claim and upload.parts[-1] == "index.html" and upload.above in indexed:
            continue
        if claim or file.wanted:
            entries.append(Entry(claim or owners.claim(upload), file, scripts.beside(claim, file)))
        elif not upload.name.endswith(".py") and not owners.repository(upload):
            passed_over.append(upload.name)
    return Found(entries, passed_over)


class Scripts:
    """The .py files that were handed in. A notebook gets those beside it that it imports."""

    def __init__(self, files: list[tuple[Claim | None, File]]) -> None:
        self.modules: dict[tuple[object, ...], dict[str, Upload]] = defaultdict(dict)
        for claim, file in sorted(files, key=lambda pair: pair[0].order if pair[0] else ""):
            if file.upload.name.endswith(".py"):
                owner, path = self.place(claim, file.upload)
                if claim and claim.order:  # Canvas numbers a file that is handed in again
                    path[-1] = re.sub(r"-\d+\.py$", ".py", path[-1])
                for depth in range(max(0, len(path) - 4), len(path)):
                    module = path[depth].removesuffix(".py")
                    self.modules[owner, *path[:depth], module]["/".join(path[depth:])] = file.upload

    @staticmethod
    def place(claim: Claim | None, upload: Upload) -> tuple[object, list[str]]:
        if claim:
            return (claim.student.key, claim.time, upload.above), claim.file_name.split("/")
        return None, list(upload.path)

    def beside(self, claim: Claim | None, file: File) -> dict[str, Upload]:
        owner, path = self.place(claim, file.upload)
        found: dict[str, Upload] = {}
        wanted = list(file.imports) if self.modules else []
        for module in wanted:  # which grows, since a helper may import another
            for name, upload in self.modules.get((owner, *path[:-1], module), {}).items():
                if name not in found and module not in NOT_HELPERS and len(found) < MAX_HELPERS:
                    with contextlib.suppress(Unreadable):
                        wanted += sorted(imports_in(upload.read(MAX_HELPER).decode(errors="replace")))
                        found[name] = upload
        return found


def main_lab(entries: list[Entry], expected: str | None = None) -> str:
    """The lab that most students worked on. Where they do not decide, the expected one."""
    worked = [entry for entry in entries if entry.file.lab and entry.file.status == GRADED] or entries
    votes = Counter(lab for _, lab in {(sighted_as(entry), entry.file.lab) for entry in worked} if lab)
    ranked = votes.most_common(2)
    if expected and (not ranked or votes[expected] == ranked[0][1]):
        return expected
    if not ranked or (len(ranked) == 2 and ranked[0][1] == ranked[1][1]):
        seen = f"are as often {ranked[0][0]} as {ranked[1][0]}" if ranked else "belong to no lab of this course"
        raise LabkitError(f"The submissions {seen}. Name the lab with --lab.")
    return ranked[0][0]


def sighted_as(entry: Entry) -> str:
    who = entry.claim.student
    return who.places[0] if who.places else who.key


def attempt_of(entry: Entry, key: str, lab: str, arrival: int) -> Attempt:
    claim, file, upload = entry.claim, entry.file, entry.file.upload
    return Attempt(
        student=key,
        path=upload.name,
        file_name=claim.file_name,
        version=file.version or version_of(f"{upload.name} {upload.size}".encode()),
        status=OTHER_LAB if file.lab not in (lab, None) else file.status,
        problem=file.problem,
        lab=file.lab,
        helpers={name: version_of(helper.read()) for name, helper in sorted(entry.helpers.items())},
        imports=file.imports,
        source=posixpath.join("/", *upload.above),
        arrival=arrival,
        order=claim.order,
        time=claim.time,
        modified="{:04}-{:02}-{:02} {:02}:{:02}:{:02}".format(*upload.modified),
        late=claim.late,
        lms_name=claim.lms_name,
        checksum=upload.checksum,
        flags=[] if file.lab or file.problem else ["The notebook does not look like this lab"],
    )


def worth_keeping(entries: list[Entry], lab: str) -> Iterator[Entry]:
    """One student's files, less those that only came along: receipts, data, and the handout's other labs."""
    by_time: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        by_time[entry.claim.time].append(entry)
    for together in by_time.values():
        wanted = [entry for entry in together if entry.file.wanted]
        if any(entry.file.lab == lab for entry in wanted):
            wanted = [entry for entry in wanted if entry.file.lab in (lab, None) or entry.claim.order]
            wanted = [e for e in wanted if is_notebook(e.file.upload) or not e.file.problem or e.claim.order]
        yield from wanted or [max(together, key=lambda entry: bool(entry.claim.file_name))]


class Arrivals(NamedTuple):
    """What a command adds to the record, or changes in it."""

    students: list[Student]
    attempts: list[tuple[Attempt, Entry]]


def arrivals(entries: list[Entry], lab: str, students: dict[str, Student], attempts: dict[str, Attempt]) -> Arrivals:
    grouped: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        grouped[sighted_as(entry)].append(entry)
    groups = [list(worth_keeping(group, lab)) for group in grouped.values()]
    sightings = [
        Sighting(
            max(group, key=lambda entry: entry.claim.order).claim.student,
            {entry.file.version for entry in group},
            ["/".join(entry.file.upload.path) for entry in group],
        )
        for group in groups
    ]
    earlier: dict[str, list[Attempt]] = defaultdict(list)
    for attempt in attempts.values():
        earlier[attempt.student].append(attempt)
    register = Register(students, attempts.values())
    arrival = 1 + max((attempt.arrival for attempt in attempts.values()), default=0)
    added = []
    for group, seen, key in zip(groups, sightings, register.keys(sightings)):
        pairs = news([(attempt_of(entry, key, lab, arrival), entry) for entry in group], earlier[key])
        places = students[key].places if key in students else []
        if places and not set(seen.student.places) <= set(places):
            for attempt, _ in pairs:
                attempt.flags.append(f"Taken for a new attempt of /{places[0]}. If it is not, withdraw and rename it")
        register.enter(seen.student, key, renamed=bool(pairs))
        added += pairs
    register.tell_apart()
    return Arrivals([who for key, who in register.students.items() if who != students.get(key)], added)


def news(pairs: list[tuple[Attempt, Entry]], earlier: list[Attempt]) -> list[tuple[Attempt, Entry]]:
    """Of one student's files, those that arrive now. An old download that is given again changes nothing."""
    known = {attempt.id for attempt in earlier if attempt.arrival}
    new = [(attempt, entry) for attempt, entry in pairs if attempt.id not in known]
    if all(attempt.order for attempt, _ in pairs):
        return new
    # Where names tell no order, a source holds the student's present work: also when that is an earlier file again.
    changed = {attempt.source for attempt, _ in new}
    if earlier and (latest := newest_first(earlier)[0]).id not in {attempt.id for attempt, _ in pairs}:
        changed |= {a.source for a, _ in pairs if (a.source, a.path) == (latest.source, latest.path)}
    return [(attempt, entry) for attempt, entry in pairs if attempt.source in changed]


class Handed(NamedTuple):
    content: bytes | None  # None if there is no notebook to grade
    helpers: dict[str, bytes]
    notes: list[str]


def one_students(folder: Path, lab: LabFiles) -> list[Handed]:
    """The notebooks that could count, likeliest first, in a folder that is known to be one student's."""
    recogniser = Recogniser([lab])
    files = [recogniser.look_at(upload) for upload in collect([folder])]
    scripts, who = Scripts([(None, file) for file in files]), student("", "", "")
    entries = [Entry(Claim(who, file.upload.name), file, scripts.beside(None, file)) for file in files if file.wanted]
    if not entries:
        return [Handed(None, {}, ["There is no notebook in the submission"])]
    attempts = [attempt_of(entry, who.key, lab.name, 1) for entry in entries]

    def handed(attempt: Attempt) -> Handed:
        entry, notes = entries[attempts.index(attempt)], choose(attempts, lambda rival: (rival is attempt,)).notes
        if entry.file.problem:
            return Handed(None, {}, notes)
        return Handed(entry.file.upload.read(), {name: upload.read() for name, upload in entry.helpers.items()}, notes)

    rivals = sorted(contenders(attempts), key=lambda attempt: attempt.base_name != lab.handout.name)
    return list(map(handed, rivals or [choose(attempts).attempt]))
