"""Bringing in the marks that were made on a copy of the folder. Nothing that stands here is overwritten."""

from collections import defaultdict
from typing import NamedTuple

from msgspec.structs import replace

from labkit.errors import LabkitError
from labkit_teach.records.gradebook import Gradebook
from labkit_teach.records.lab import counterparts
from labkit_teach.records.marks import Mark, Slot, State
from labkit_teach.records.marks_file import FILE_NAME
from labkit_teach.records.store import refiled


class Merged(NamedTuple):
    marks: int
    attempts: int


def handed_in(book: Gradebook) -> set[tuple[str, str]]:
    return {(attempt.student, attempt.version) for attempt in book.attempts.values()}


def require_copies(book: Gradebook, others: list[Gradebook]) -> None:
    for other in others:
        if other.lab.name != book.lab.name:
            raise LabkitError(f"{other.record.folder} holds the marks of {other.lab.name}, not {book.lab.name}.")
        if handed_in(book).isdisjoint(handed_in(other)):
            raise LabkitError(f"{other.record.folder} is no copy of {book.record.folder}: they share no submission.")


def merge(book: Gradebook, other: Gradebook) -> Merged:
    # Either side may have renumbered the questions since the copy was made.
    names = counterparts(other.lab.questions, book.lab.questions)
    names |= {name: book.lab.names[id_] for name, id_ in other.lab.ids.items() if id_ in book.lab.names}
    names = other.lab.ids | names
    attempts = bring_attempts(book, other, names)
    with book.record.transaction():
        book.update()
        slots: dict[tuple[str, Slot], list[Mark]] = defaultdict(list)
        for mark in other.marks.values():
            row = book.by_key.get(mark.student)
            marker = f"{other.record.folder.resolve().name}/{FILE_NAME}" if mark.marker == FILE_NAME else mark.marker
            mark = replace(mark, item=names.get(mark.item, mark.item), marker=marker)
            slots[row.key if row else mark.student, mark.slot].append(mark)
        new = [mark for (key, slot), marks in slots.items() for mark in newcomers(book, key, slot, marks)]
        book.append(new)
    book.update()
    return Merged(sum(mark.state == "stands" for mark in new), attempts)


def newcomers(book: Gradebook, key: str, slot: Slot, theirs: list[Mark]) -> list[Mark]:
    """The marks of one slot that are not here yet, each in the state that it takes here."""
    mine = book.by_key[key].mark(*slot) if key in book.by_key else None
    last = max((index for index, mark in enumerate(theirs) if mark.state == "stands"), default=-1)
    seen_there = mine is not None and mine.id in {mark.id for mark in theirs}
    marks = []
    for index, mark in enumerate(theirs):
        state: State = "past"
        if index == last:
            state = standing_of(mark, mine, seen_there, book.by_key[key].version if key in book.by_key else "")
        elif index > last and mark.state == "disputed" and not mark.says_the_same(mine):
            state = "disputed"
        if mark.id not in book.marks:
            marks.append(replace(mark, state=state))
    return marks


def standing_of(theirs: Mark, mine: Mark | None, seen_there: bool, version: str) -> State:
    if mine is None or mine.empty:
        return "stands"
    if theirs.shown == mine.shown or theirs.kind == "flag":
        # The same points for a resubmitted answer say that it has been looked at again.
        return "stands" if theirs.version == version != mine.version else "past"
    if theirs.folder == mine.folder and seen_there:  # they have corrected themselves
        return "stands"
    return "past" if theirs.empty and not seen_there else "disputed"


def bring_attempts(book: Gradebook, other: Gradebook, names: dict[str, str]) -> int:
    """Those that were graded into the copy alone."""
    record, contexts = book.record, other.record.contexts()
    here = handed_in(book)
    new = [attempt for attempt in other.attempts.values() if (attempt.student, attempt.version) not in here]
    for attempt in new:
        result = other.results.get(attempt.work)
        blobs = [attempt.version, *attempt.helpers.values()]
        blobs += [result.assessment, *(name for listed in result.figures.values() for name in listed)] if result else []
        with record.transaction():
            for name in blobs:
                if (content := other.record.blob(name)) is not None:
                    record.add_blob(content, name)
            if attempt.student not in book.students:
                record.add_student(other.students[attempt.student])
            if result and attempt.work not in book.results:
                record.add_result(attempt.work, contexts[attempt.work], refiled(result, names), book.lab)
            record.add_attempt(attempt)
    return len(new)
