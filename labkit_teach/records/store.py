"""The record: one SQLite file with a lab's students, attempts, results and marks.

It keeps a rollback journal and no write-ahead log, so that between two writes the file alone is the whole record: it
can be copied, and it works on shared and mounted folders. Each commit is on disk before the call returns.
"""

import re
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import msgspec
from msgspec.structs import replace

from labkit.checking.verdict import Verdict
from labkit.errors import LabkitError
from labkit_teach.grading.answers import Answer
from labkit_teach.grading.assessment import Assessment
from labkit_teach.hashing import bytes_hash, value_hash
from labkit_teach.intake.attempts import Attempt, Student
from labkit_teach.records.lab import Lab
from labkit_teach.records.marks import Mark

FILE_NAME, FORMAT = "record.sqlite", 2
WAIT = 60  # seconds, for another process's write
TABLES = [
    "settings (name TEXT PRIMARY KEY, value BLOB)",
    "students (key TEXT PRIMARY KEY, value BLOB)",
    "attempts (id TEXT PRIMARY KEY, value BLOB)",
    "results (work TEXT PRIMARY KEY, context TEXT, value BLOB)",
    "marks (number INTEGER PRIMARY KEY, id TEXT UNIQUE, value BLOB)",
    "sheet_rows (stamp TEXT PRIMARY KEY, value BLOB)",
    "blobs (name TEXT PRIMARY KEY, value BLOB)",
]
# A PNG, JPEG or GIF in base64, within a JSON string. A whole class has mostly the same ones.
IMAGES = [re.compile(start + rb"[A-Za-z0-9+/=\\]{1000,}") for start in (b"iVBORw0KGgo", b"/9j/", b"R0lGOD")]
encode, decode = msgspec.json.encode, msgspec.json.decode


class Result(msgspec.Struct, kw_only=True, omit_defaults=True):
    """What grading found in a notebook, less its outputs."""

    verdicts: dict[str, Verdict] = {}
    code: dict[str, str] = {}
    answers: dict[str, Answer] = {}
    notes: list[str] = []
    flags: list[str] = []
    figures: dict[str, list[str]] = {}  # blobs by question, from a folder of format 1, which kept no notebooks
    assessment: str = ""  # the blob that holds it whole
    stamp: str = ""


class Packed(msgspec.Struct, array_like=True):
    """A blob less its images, and where each of them goes."""

    rest: bytes
    images: list[tuple[int, str]] = []


class Record:
    def __init__(self, folder: Path, database: Path | str, trial: bool = False) -> None:
        """With `trial`, marks that are appended last only until the record is closed."""
        self.folder, self.trial = folder, trial
        self.image = lru_cache(maxsize=64)(self.stored_blob)
        with self.explained():
            self.db = sqlite3.connect(database, timeout=WAIT, autocommit=True, check_same_thread=False)
            self.db.execute("PRAGMA synchronous = FULL")
        if self.format > FORMAT:
            raise LabkitError(f"{folder} was written by a newer labkit. Upgrade labkit to open it.")
        if not self.format:
            with self.transaction():
                for table in TABLES:
                    self.db.execute(f"CREATE TABLE IF NOT EXISTS {table}")
                self.db.execute(f"PRAGMA user_version = {FORMAT}")
        if trial:  # SQLite looks for a table among the temporary ones first
            self.db.execute(f"CREATE TEMP TABLE {next(table for table in TABLES if table.startswith('marks'))}")
            self.db.execute("INSERT INTO temp.marks SELECT * FROM main.marks")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.db.close()

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            raise LabkitError(f"{self.folder / FILE_NAME} cannot be used: {error}.") from error

    @contextmanager
    def transaction(self, writing: bool = True) -> Iterator[None]:
        """All or nothing, and no other process writes meanwhile. Keep it short: the desk may be waiting."""
        if self.db.in_transaction:
            yield
            return
        with self.explained():
            self.db.execute("BEGIN IMMEDIATE" if writing and not self.trial else "BEGIN")
            try:
                yield
                self.db.execute("COMMIT")
            finally:
                if self.db.in_transaction:
                    self.db.execute("ROLLBACK")

    def query(self, sql: str, *arguments: object) -> list[Any]:
        with self.explained():
            return self.db.execute(sql, arguments).fetchall()

    @property
    def format(self) -> int:
        return int(self.query("PRAGMA user_version")[0][0])

    @property
    def generation(self) -> int:
        """Grows with each change to what a gradebook is made from, marks aside."""
        return self.setting("generation", int) or 0

    def put(self, table: str, *columns: object) -> None:
        with self.transaction():
            self.db.execute(f"INSERT OR REPLACE INTO {table} VALUES ({', '.join('?' * len(columns))})", columns)
            self.announce()

    def announce(self) -> None:
        """Make every open gradebook load afresh."""
        with self.transaction():
            self.query("INSERT OR REPLACE INTO settings VALUES ('generation', ?)", encode(self.generation + 1))

    def setting[T](self, name: str, kind: type[T]) -> T | None:
        found = self.query("SELECT value FROM settings WHERE name = ?", name)
        return decode(found[0][0], type=kind) if found else None

    def set(self, name: str, value: object) -> None:
        if self.query("SELECT value FROM settings WHERE name = ?", name) != [(encode(value),)]:
            self.put("settings", name, encode(value))

    @property
    def lab(self) -> Lab:
        if lab := self.setting("lab", Lab):
            return lab
        raise LabkitError(f"Nothing has been graded into {self.folder} yet. Run `labkit grade` first.")

    def describe(self, lab: Lab) -> None:
        with self.transaction():
            self.set("lab", lab.following(self.setting("lab", Lab)))

    def students(self) -> dict[str, Student]:
        return {key: decode(value, type=Student) for key, value in self.query("SELECT * FROM students")}

    def add_student(self, student: Student) -> None:
        self.put("students", student.key, encode(student))

    def attempts(self) -> dict[str, Attempt]:
        return {name: decode(value, type=Attempt) for name, value in self.query("SELECT * FROM attempts")}

    def add_attempt(self, attempt: Attempt) -> None:
        self.put("attempts", attempt.id, encode(attempt))

    def remove_attempt(self, attempt: Attempt) -> None:
        """Only for one from format 1, when its file takes its place."""
        self.query("DELETE FROM attempts WHERE id = ?", attempt.id)

    def results(self) -> dict[str, Result]:
        """By the work that they are for."""
        names = self.lab.names
        stored = self.query("SELECT work, value FROM results")
        return {work: refiled(decode(value, type=Result), names) for work, value in stored}

    def contexts(self) -> dict[str, str]:
        """For each work with a result, a hash of all else that the result depended on."""
        return dict(self.query("SELECT work, context FROM results"))

    def add_result(self, work: str, context: str, result: Result, lab: Lab) -> None:
        """`announce` should follow the last one."""
        stamped = replace(refiled(result, lab.ids), stamp=value_hash(work, context, result))
        self.query("INSERT OR REPLACE INTO results VALUES (?, ?, ?)", work, context, encode(stamped))

    def marks(self, after: int = 0) -> dict[int, Mark]:
        """By their number, in order. A question is named by its id."""
        stored = self.query("SELECT number, value FROM marks WHERE number > ? ORDER BY number", after)
        return {number: decode(value, type=Mark) for number, value in stored}

    def append(self, marks: Iterable[Mark]) -> None:
        with self.transaction():
            rows = [(mark.id, encode(mark)) for mark in marks]
            self.db.executemany("INSERT OR IGNORE INTO marks (id, value) VALUES (?, ?)", rows)

    def sheet_row[T](self, stamp: str, kind: type[T]) -> T | None:
        """A row of marks.csv as it was exported."""
        found = self.query("SELECT value FROM sheet_rows WHERE stamp = ?", stamp)
        return decode(found[0][0], type=kind) if found else None

    def add_sheet_row(self, stamp: str, row: object) -> None:
        self.query("INSERT OR IGNORE INTO sheet_rows VALUES (?, ?)", stamp, encode(row))

    def has_blob(self, name: str) -> bool:
        return bool(self.query("SELECT 1 FROM blobs WHERE name = ?", name))

    def add_blob(self, content: bytes, name: str = "") -> str:
        """Keeps the content, by default under its hash, and each image in it only once. Returns the name."""
        name = name or bytes_hash(content)
        if self.has_blob(name):
            return name
        pieces, images, end = [], [], 0
        with self.transaction():
            found = [image.span() for pattern in IMAGES for image in pattern.finditer(content)]
            for start, stop in sorted(found):
                if start >= end and stop - start < len(content):
                    pieces.append(content[end:start])
                    images.append((start, self.add_blob(content[start:stop])))
                    end = stop
            packed = Packed(zlib.compress(b"".join([*pieces, content[end:]]), 1), images)
            self.db.execute("INSERT OR IGNORE INTO blobs VALUES (?, ?)", (name, msgspec.msgpack.encode(packed)))
        return name

    def blob(self, name: str) -> bytes | None:
        return self.stored_blob(name) if self.has_blob(name) else None

    def stored_blob(self, name: str) -> bytes:
        [(value,)] = self.query("SELECT value FROM blobs WHERE name = ?", name)
        packed = msgspec.msgpack.decode(value, type=Packed)
        content = bytearray(zlib.decompress(packed.rest))
        for start, image in packed.images:
            content[start:start] = self.image(image)
        return bytes(content)

    def notebook(self, attempt: Attempt) -> bytes | None:
        """The file as it was handed in, if the record holds it."""
        return self.blob(attempt.version)

    def helpers(self, attempt: Attempt) -> dict[str, bytes]:
        return {name: self.stored_blob(version) for name, version in attempt.helpers.items()}

    def assessment(self, attempt: Attempt) -> Assessment | None:
        found = self.query("SELECT value FROM results WHERE work = ?", attempt.work)
        content = self.blob(decode(found[0][0], type=Result).assessment) if found else None
        return decode(content, type=Assessment) if content else None


def refiled(result: Result, names: dict[str, str]) -> Result:
    """The result with its questions under other names."""
    answers = {names.get(name, name): answer for name, answer in result.answers.items()}
    return replace(result, answers=answers, figures={names.get(name, name): f for name, f in result.figures.items()})
