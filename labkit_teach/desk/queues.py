"""What is left to do, as queues of students."""

from collections.abc import Callable

from labkit_teach.records.gradebook import Row
from labkit_teach.records.lab import Lab


class Queue:
    """It remembers who waits, because asking a thousand rows for each page would slow the marker."""

    def __init__(self, name: str, title: str, rows: list[Row], waits: Callable[[Row], bool]) -> None:
        self.name, self.title, self.rows, self.waits = name, title, rows, waits
        self.places = {row.key: place for place, row in enumerate(rows)}
        self.waiting = {place: row for place, row in enumerate(rows) if waits(row)}

    def review(self, row: Row) -> None:
        """After the row got a mark."""
        if (place := self.place(row)) >= 0 and self.waits(row):
            self.waiting[place] = row
        else:
            self.waiting.pop(place, None)

    def place(self, row: Row) -> int:
        """From 0, or -1 for a row that is not in the queue."""
        return self.places.get(row.key, -1)

    def beside(self, row: Row, step: int) -> Row | None:
        index = self.place(row) + step
        return self.rows[index] if 0 <= index < len(self.rows) else None

    def next_waiting(self, after: Row | None) -> Row | None:
        """It goes round, so that a skipped student comes back."""
        start = self.place(after) + 1 if after else 0
        return self.rows[min(self.waiting, key=lambda place: (place < start, place))] if self.waiting else None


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
