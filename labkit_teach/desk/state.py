"""The desk's view of the class: who is who while names are hidden, and which comments to offer."""

import hashlib
import re
from collections import Counter
from itertools import islice
from typing import NamedTuple

from labkit.errors import LabkitError
from labkit_teach.desk.exporter import Exporter
from labkit_teach.desk.queues import queues
from labkit_teach.records.gradebook import Gradebook, Row

COMMENT_KEYS = "qwerty"
MOST_COMMENTS = 150


class Offer(NamedTuple):
    text: str
    uses: int
    key: str  # on the keyboard; only the most used have one


class Desk:
    def __init__(self, book: Gradebook, marker: str, exporter: Exporter) -> None:
        self.book, self.marker, self.exporter = book, marker, exporter
        self.shows_names = False
        self.comment_keys: dict[str, dict[str, str]] = {}  # by item and comment
        self.seated: list[Row] | None = None
        self.update()

    def update(self) -> None:
        """Students stand in the order of their aliases, which says nothing of their names and is alike in each copy."""
        self.book.update()
        if self.seated is not self.book.rows:
            self.seated = self.book.rows
            self.aliases = {row.key: self.alias_for(row.key) for row in self.book.rows}
            self.rows = sorted(self.book.rows, key=self.alias)
            self.by_alias = {self.alias_for(key): row for key, row in self.book.by_key.items()}
            self.queues, self.reviewed = queues(self.book.lab, self.rows), len(self.book.marks)
        for mark in islice(self.book.marks.values(), self.reviewed, None):
            if row := self.book.by_key.get(mark.student):
                for queue in self.queues.values():
                    queue.review(row)
        self.reviewed = len(self.book.marks)

    def alias_for(self, key: str) -> str:
        return hashlib.sha256(f"{self.book.lab.name} {key}".encode()).hexdigest()[:16]

    def alias(self, row: Row) -> str:
        return self.aliases[row.key]

    def row(self, alias: str) -> Row:
        if alias not in self.by_alias:
            raise LabkitError("That student is not in the gradebook. Their upload may have been withdrawn.")
        return self.by_alias[alias]

    def label(self, row: Row) -> str:
        return row.name if self.shows_names else f"Student {self.alias(row)[:5].upper()}"

    def masked(self, text: str, row: Row) -> str:
        """A note or a flag, without the names of the student and of their files while names are hidden."""
        if self.shows_names:
            return text
        names = {student.name for student in row.students} | {person.name for person in row.people}
        names |= {name for attempt in row.attempts for name in (attempt.path, attempt.file_name)}
        pattern = "|".join(map(re.escape, sorted(filter(None, names), key=len, reverse=True)))
        return re.sub(rf"(?<!\w)(?:{pattern})(?!\w)", "[name hidden]", text) if pattern else text

    def offers(self, item: str) -> list[Offer]:
        """Each line of the comments on this item. A line keeps its key for as long as it is among the most used."""
        lines = (line.strip() for row in self.rows for line in row.comment(item).splitlines())
        uses, held = Counter(filter(None, lines)), self.comment_keys.get(item, {})
        common = sorted(uses, key=lambda text: (-uses[text], text not in held))[:MOST_COMMENTS]
        favourites = common[: len(COMMENT_KEYS)]
        keys = {text: key for text, key in held.items() if text in favourites}
        free = [key for key in COMMENT_KEYS if key not in keys.values()]
        keys |= zip([text for text in favourites if text not in keys], free)
        self.comment_keys[item] = keys
        in_order = sorted(keys, key=lambda text: COMMENT_KEYS.index(keys[text])) + common[len(COMMENT_KEYS) :]
        return [Offer(text, uses[text], keys.get(text, "")) for text in in_order]
