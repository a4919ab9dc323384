"""The desk's view of the class: who is who while names are hidden, and which comments to offer."""

import hashlib
import re
from collections import Counter
from typing import NamedTuple

from labkit.errors import LabkitError
from labkit_teach.desk.exporter import Exporter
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
        names = {member.name for member in (*row.students, *row.people)}
        names |= {name for attempt in row.attempts for name in (attempt.path, attempt.file_name)}
        pattern = "|".join(map(re.escape, sorted(filter(None, names), key=len, reverse=True)))
        return re.sub(rf"(?<!\w)(?:{pattern})(?!\w)", "[name hidden]", text) if pattern else text

    def offers(self, item: str) -> list[Offer]:
        """Each line of the comments on this item. They stand in the order of first use, so their keys seldom move."""
        comments = [mark for row in self.rows if (mark := row.mark("comment", item))]
        lines = (line.strip() for mark in sorted(comments, key=lambda m: m.time) for line in mark.text.splitlines())
        uses = Counter(filter(None, lines))
        common = dict(uses.most_common(MOST_COMMENTS))
        favourites = set(list(common)[: len(COMMENT_KEYS)])
        keys = dict(zip((text for text in uses if text in favourites), COMMENT_KEYS))
        return [Offer(text, uses[text], keys.get(text, "")) for text in {**keys, **common}]
