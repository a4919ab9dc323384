"""The class as the record has it, and the one way to give a mark."""

import os
import platform
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime

from msgspec.structs import replace

from labkit.errors import LabkitError
from labkit_teach.hashing import value_hash
from labkit_teach.intake.attempts import GRADED, Attempt, Student, choose, contenders, newest_first
from labkit_teach.intake.names import spellings, squashed
from labkit_teach.intake.roster import Person, Roster
from labkit_teach.records.lateness import Policy
from labkit_teach.records.marks import Mark, Slot
from labkit_teach.records.rows import Row, content_of
from labkit_teach.records.seating import Seat, seats
from labkit_teach.records.store import Record, Result
from labkit_teach.sheets import some

__all__ = ["Conflict", "Gradebook", "Row"]

RESEATING = ("withdrawn", "person")  # these kinds of mark decide what the rows are


class Conflict(LabkitError):
    """Someone else has marked this since it was shown."""

    def __init__(self, standing: Mark | None) -> None:
        said = f"{standing.shown or 'nothing'} ({standing.marker})" if standing else "nothing"
        super().__init__(f"This was changed elsewhere in the meantime, to {said}.")
        self.standing = standing


class Gradebook:
    def __init__(self, record: Record) -> None:
        self.record = record
        self.folder = value_hash(platform.node(), str(record.folder.resolve()))
        self.load()

    def load(self) -> None:
        record = self.record
        with record.transaction(writing=False):
            self.generation, self.lab, self.students = record.generation, record.lab, record.students()
            self.roster, self.policy = record.setting("roster", Roster), record.setting("lateness", Policy) or Policy()
            self.attempts, self.results, marks = record.attempts(), record.results(), record.marks()
        told = {(m.student, *m.slot): m for m in marks.values() if m.kind in RESEATING and m.state == "stands"}
        gone = {(mark.student, mark.item) for mark in told.values() if mark.kind == "withdrawn" and not mark.empty}
        self.withdrawn = {name for name, attempt in self.attempts.items() if (attempt.student, attempt.version) in gone}
        people = {mark.student: mark.text for mark in told.values() if mark.kind == "person" and not mark.empty}

        self.handed_in: dict[str, list[Attempt]] = defaultdict(list)
        for attempt_id, attempt in self.attempts.items():
            if attempt_id not in self.withdrawn:
                self.handed_in[attempt.student].append(attempt)
        work = {key: choose(attempts, self.merit).attempt.work for key, attempts in self.handed_in.items()}
        present = [self.students[key] for key in sorted(work)]
        self.rows = [self.row_for(seat) for seat in seats(present, self.roster, people, work, self.lab.name)]
        self.rows.sort(key=lambda row: (row.name.casefold(), row.id, row.key))
        name_pages(self.rows)
        self.by_key = {student.key: row for row in self.rows for student in row.students}
        # Marks given to someone who had handed in nothing follow them to their own work, but not to a group's.
        self.by_key |= {row.people[0].key: row for row in self.rows if len(row.people) == 1}
        for attempt_id in self.withdrawn:
            if row := self.by_key.get(self.attempts[attempt_id].student):
                row.withdrawn.append(self.attempts[attempt_id])
        self.marks: dict[str, Mark] = {}
        self.last_mark = 0
        self.take(marks)

    def merit(self, attempt: Attempt) -> tuple[float, ...]:
        """Of several notebooks in one attempt: the most points, and then the most written."""
        result = self.results.get(attempt.work, Result())
        written = sum(len(content_of(result, name)) for name in self.lab.questions)
        return sum(verdict.points for verdict in result.verdicts.values()), written

    def row_for(self, seat: Seat) -> Row:
        attempts = newest_first([attempt for student in seat.students for attempt in self.handed_in[student.key]])
        choice = choose(attempts, self.merit) if attempts else None
        students, result = seat.students, Result()
        if choice:
            students = sorted(students, key=lambda student: student.key != choice.attempt.student)
            result = self.results.get(choice.attempt.work, result) if choice.attempt.status == GRADED else result
        people = sorted(seat.people, key=lambda person: person.name.casefold())
        return Row(self.lab, self.policy, students, people, attempts, [], choice, result, seat.flags)

    def take(self, marks: dict[int, Mark]) -> None:
        names = self.lab.names
        for self.last_mark, mark in marks.items():
            if mark.item in names:
                mark = replace(mark, item=names[mark.item])
            self.marks[mark.id] = mark
            if row := self.by_key.get(mark.student):
                row.take(mark)

    def update(self) -> bool:
        """Catch up with the record. Says whether the rows were made anew."""
        marks = self.record.marks(after=self.last_mark)
        if self.record.generation != self.generation or any(mark.kind in RESEATING for mark in marks.values()):
            self.load()
            return True
        self.take(marks)
        return False

    def row(self, key: str) -> Row:
        if key not in self.by_key:
            raise LabkitError("That student is not in the gradebook. Their upload may have been withdrawn.")
        return self.by_key[key]

    def find(self, name: str) -> Row:
        """By a student's name, id or key, as the instructor types it."""

        def names(row: Row) -> set[str]:
            members: list[Student | Person] = [*row.students, *row.people]
            return {text.casefold() for member in members for text in (member.name, member.id, member.key)}

        def is_listed_as(person: Person) -> bool:
            return name.casefold() in map(str.casefold, person.ids) or squashed(name) in spellings(person.name)

        found = [row for row in self.rows if name and name.casefold() in names(row)]
        found = found or [row for row in self.rows if any(map(is_listed_as, row.people))]
        if len(found) != 1:
            rows = some(f"{row.name} (id {row.id or 'none'}, key {row.key})" for row in found)
            raise LabkitError(f"{name!r} could be {rows}." if found else f"No student has the name or id {name!r}.")
        return found[0]

    @property
    def to_run(self) -> dict[str, Attempt]:
        """The attempts that could count, by their work."""
        return {attempt.work: attempt for row in self.rows for attempt in contenders(row.attempts)}

    @property
    def to_look_at(self) -> list[Row]:
        return [row for row in self.rows if row.flags]

    @property
    def pending(self) -> int:
        return sum(row.points(name) is None for row in self.rows if row.scored for name in self.lab.questions)

    def signed(self, mark: Mark, key: str, marker: str, version: str | None = None) -> Mark:
        """The mark, with whom and what it is for, and who gave it when."""
        row = self.by_key.get(key)
        version = (row.version if row else "") if version is None else version
        result = row.result if row and row.version == version else self.result_of(key, version)
        given_for = content_of(result, mark.item) if result and mark.item in self.lab.maxima else None
        time = datetime.now().astimezone().isoformat(timespec="seconds")
        about = {"student": key, "version": version, "given_for": given_for, "marker": marker, "time": time}
        return replace(mark, id=os.urandom(8).hex(), folder=self.folder, sheet=None, state="stands", **about)

    def result_of(self, key: str, version: str) -> Result | None:
        attempts = self.by_key[key].attempts if key in self.by_key else []
        return self.results.get(next((attempt.work for attempt in attempts if attempt.version == version), version))

    def append(self, marks: Iterable[Mark]) -> None:
        ids = self.lab.ids
        self.record.append(replace(mark, item=ids.get(mark.item, mark.item)) for mark in marks)

    def save(
        self, key: str, *marks: Mark, marker: str, version: str | None = None, seen: Mapping[Slot, str] = {}
    ) -> list[Mark]:
        """All or none, and on disk when it returns. `seen` has the ids of the marks that the marker was shown."""
        with self.record.transaction():
            self.update()
            row = self.row(key)
            for mark in marks:
                standing, shown = row.mark(*mark.slot), self.marks.get(seen.get(mark.slot, ""))
                unchanged = standing is None or standing.says_the_same(shown) or standing.says_the_same(mark)
                if mark.slot in seen and not unchanged:
                    raise Conflict(standing)
            signed = [self.signed(mark, row.key, marker, version) for mark in marks]
            self.append(signed)
        self.update()
        return signed

    def undo(self, ids: Iterable[str], marker: str) -> list[Mark]:
        """Put back what stood before each of these marks, as a new mark."""
        with self.record.transaction():
            self.update()
            restored = []
            for mark in (self.marks[mark_id] for mark_id in ids):
                row = self.row(mark.student)
                if not mark.says_the_same(row.mark(*mark.slot)):
                    raise Conflict(row.mark(*mark.slot))
                stood = [each for each in row.history(*mark.slot) if each.state == "stands"]
                before = [Mark(*mark.slot), *stood][stood.index(mark)]
                signed = self.signed(before, row.key, marker)
                restored.append(replace(signed, version=before.version, given_for=before.given_for))
            self.append(restored)
        self.update()
        return restored


def name_pages(rows: list[Row]) -> None:
    """Give each row's page a file name that is safe, and its alone."""
    names = [re.sub(r"[^\w-]+", "_", "_".join(dict.fromkeys([row.name, row.id]))).strip("_-")[:60] for row in rows]
    taken = Counter(name.casefold() for name in [*names, ""])
    for row, name in zip(rows, names):
        row.page = f"{name}.html" if taken[name.casefold()] == 1 else f"{name}_{row.key}.html"
