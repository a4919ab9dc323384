"""Opening the record in an output folder."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from labkit import files
from labkit.errors import LabkitError
from labkit_teach.records import format1, marks_file
from labkit_teach.records.gradebook import Gradebook
from labkit_teach.records.lab import Lab
from labkit_teach.records.marks_file import MarksFile
from labkit_teach.records.store import FILE_NAME, Record

LOCK_WAIT = 600  # seconds


def has_record(folder: Path) -> bool:
    return (folder / FILE_NAME).is_file() or format1.is_format_1(folder)


def open_record(folder: Path, create: bool = False, trial: bool = False) -> Record:
    """A folder of format 1 is migrated. With `trial`, nothing in the folder changes."""
    if create:
        folder.mkdir(parents=True, exist_ok=True)
    elif not has_record(folder):
        raise LabkitError(f"{folder} holds no marks. Name a folder that `labkit grade --out` has written.")
    in_memory = trial and not (folder / FILE_NAME).is_file()
    with ExitStack() as on_failure:
        record = on_failure.enter_context(Record(folder, ":memory:" if in_memory else folder / FILE_NAME, trial))
        if not record.setting("lab", Lab) and format1.is_format_1(folder):
            with record.transaction():
                if not record.setting("lab", Lab):  # another process may have been quicker
                    format1.migrate(record)
                    MarksFile(Gradebook(record)).take_in()
                    if not trial:
                        files.write(folder / ".labkit/marks-0.1.0.csv", (folder / marks_file.FILE_NAME).read_bytes())
        on_failure.pop_all()
    return record


@contextmanager
def looking_at(folder: Path) -> Iterator[Gradebook]:
    """A folder's gradebook, with what has been typed into its marks.csv. The folder stays as it is."""
    with open_record(folder, trial=True) as record:
        book = Gradebook(record)
        MarksFile(book).take_in()
        yield book


@contextmanager
def exports_lock(folder: Path) -> Iterator[None]:
    """One process at a time reads marks.csv and writes the exports.

    SQLite's lock works on every system, and ends with its process.
    """
    (folder / ".labkit").mkdir(exist_ok=True)
    with closing(sqlite3.connect(folder / ".labkit/lock", timeout=LOCK_WAIT, autocommit=True)) as lock:
        try:
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            raise LabkitError(f"Another labkit is writing into {folder} ({error}).") from error
        yield
