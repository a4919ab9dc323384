"""What the instructor decides on the command line: lateness, withdrawn uploads, and who is who."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from labkit.errors import LabkitError
from labkit_teach.intake.attempts import Attempt
from labkit_teach.intake.names import Vocabulary, read_time
from labkit_teach.records.gradebook import Gradebook
from labkit_teach.records.lateness import Penalty
from labkit_teach.records.marks import Mark
from labkit_teach.records.seating import Directory
from labkit_teach.sheets import some

MARKER, NONE = "labkit grade", "none"


def time_given(text: str) -> str:
    if text.casefold() == NONE:
        return ""
    if time := read_time(text):
        return time
    raise LabkitError(f'{text!r} is not a time. Write it as "2027-01-31 23:59", on the clock that your LMS shows.')


@dataclass
class Decisions:
    """Times are as `time_given` returns them. None leaves a setting as the record has it."""

    due: str | None = None
    penalty: Penalty | None = None
    extensions: Sequence[tuple[str, str]] = ()
    withdraw: Sequence[str] = ()
    restore: Sequence[str] = ()
    matches: Sequence[tuple[str, str]] = ()

    def apply(self, book: Gradebook) -> None:
        """All or none. Deciding the same again changes nothing."""

        def decide(key: str, mark: Mark) -> None:
            book.append([book.signed(mark, key, MARKER)])
            book.update()

        with book.record.transaction():
            given = {name: value for name in ("due", "penalty") if (value := getattr(self, name)) is not None}
            if given:
                book.record.set("lateness", replace(book.policy, **given))
            for names, text in (self.restore, ""), (self.withdraw, "withdrawn"):
                for attempt in (attempt for name in names for attempt in uploads_named(book, name, restoring=not text)):
                    decide(attempt.student, Mark("withdrawn", attempt.version, text=text))
            for name, other in self.matches:
                decide(student_named(book, name), Mark("person", text=person_named(book, other)))
            for name, time in self.extensions:
                if (row := book.find(name)).cell("extension") != time:
                    decide(row.key, Mark("extension", text=time))
        book.update()


def uploads_named(book: Gradebook, name: str, restoring: bool) -> list[Attempt]:
    """By a file's path or version, or by its student if they have no other. It must be one student's one notebook."""
    ending = "/" + Path(name).as_posix().strip("/")
    people = {key for key, row in book.by_key.items() for p in row.people if name in (p.name, p.id)}

    def is_meant(attempt: Attempt) -> bool:
        student, path = book.students[attempt.student], f"{attempt.source.rstrip('/')}/{attempt.path}"
        in_path = f"{ending}/" in f"{path}/" and not attempt.source.endswith(ending) or path.endswith(ending)
        known_as = (attempt.version, attempt.id, student.name, student.id, student.key)
        return in_path or name in known_as or student.key in people

    found = [attempt for attempt in book.attempts.values() if name and is_meant(attempt)]
    if not found:
        raise LabkitError(f"No upload or student in {book.record.folder} is called {name!r}.")
    if restoring:
        found = [attempt for attempt in found if attempt.id in book.withdrawn]
    if len({(attempt.student, attempt.version) for attempt in found}) > 1:
        listed = "".join(f"\n  {a.id}  {a.path}, dated {a.time or a.modified}" for a in found[:20])
        raise LabkitError(f"{name!r} could mean several uploads. Name one by its path, or by its code here:{listed}")
    return [attempt for attempt in found if restoring or attempt.id not in book.withdrawn]


def student_named(book: Gradebook, name: str) -> str:
    found = [who for who in book.students.values() if name and name in (who.name, who.id, who.key)]
    if len(found) != 1:
        listed = some(f"{who.name} (id {who.id or 'none'}, key {who.key})" for who in found)
        raise LabkitError(f"{name!r} could be {listed}." if found else f"No submission has the name or id {name!r}.")
    return found[0].key


def person_named(book: Gradebook, name: str) -> str:
    """Someone on the roster, or else another student who handed in."""
    if name.casefold() == NONE:
        return ""
    found = Directory(book.roster, Vocabulary([])).called(name) if book.roster else set()
    if len(found) > 1:
        raise LabkitError(f"Several people on the roster are called {name!r}. Name one by their id.")
    return found.pop() if found else student_named(book, name)
