"""What is left to do, as queues of students."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from labkit_teach.records.gradebook import Row
from labkit_teach.records.lab import Lab


@dataclass
class Queue:
    name: str
    title: str
    rows: list[Row]
    waits: Callable[[Row], bool]

    @cached_property
    def waiting(self) -> list[Row]:
        return [row for row in self.rows if self.waits(row)]

    def place(self, row: Row) -> int:
        """From 0, or -1 for a row that is not in the queue."""
        return next((index for index, other in enumerate(self.rows) if other is row), -1)

    def beside(self, row: Row, step: int) -> Row | None:
        index = self.place(row) + step
        return self.rows[index] if 0 <= index < len(self.rows) else None

    def next_waiting(self, after: Row | None) -> Row | None:
        """It goes round, so that a skipped student comes back."""
        start = self.place(after) + 1 if after else 0
        return next(filter(self.waits, self.rows[start:] + self.rows[:start]), None)


def needs_marking(row: Row, question: str) -> bool:
    disputed = ("points", question) in row.disputes or ("comment", question) in row.disputes
    return row.points(question) is None or row.changed(question) or disputed


def is_blank(row: Row, question: str) -> bool:
    """Unmarked, with nothing written here, and nothing elsewhere that could be the answer."""
    empty = not row.content(question) and not row.content("") and not row.result.figures.get(question)
    return empty and row.points(question) is None and not row.changed(question)


def open_flags(row: Row) -> list[str]:
    """Disagreements have a queue of their own, which they leave only by being settled."""
    return [flag for flag in row.flags if flag not in row.disagreements]


def has_outdated_override(row: Row) -> bool:
    return any(item in row.lab.exercises for item in row.changed_items)


def queues(lab: Lab, rows: list[Row]) -> dict[str, Queue]:
    def for_question(name: str) -> Queue:
        return Queue(name, f"Question {name[1:]}", graded, lambda row: needs_marking(row, name))

    graded = [row for row in rows if row.status == "graded"]
    found = [
        *map(for_question, lab.questions),
        Queue("flags", "Flags", rows, lambda row: bool(open_flags(row))),
        Queue("overrides", "Changed code", rows, has_outdated_override),
        Queue("disagreements", "Disagreements", rows, lambda row: bool(row.disputes)),
        Queue("students", "Students", rows, lambda row: False),
    ]
    return {queue.name: queue for queue in found}
