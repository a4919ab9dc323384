"""Keeping the exports up to date while marking goes on."""

import threading
from pathlib import Path
from typing import Self

from labkit.errors import LabkitError
from labkit_teach.records.folder import open_record
from labkit_teach.records.gradebook import Gradebook
lazy from labkit_teach.export.refresh import refresh

PAUSE = 1  # seconds between two refreshes, in which marks gather
RETRY = 5  # seconds, after a refresh failed, as it does while Excel holds a file


class Exporter:
    """Refreshes at the start, in case the last desk was killed; soon after each mark; and at the end."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.problem = ""  # why the last refresh failed
        self.wanted, self.stopping = threading.Event(), threading.Event()
        self.thread = threading.Thread(target=self.run, daemon=True)

    def __enter__(self) -> Self:
        self.wanted.set()
        self.thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stopping.set()
        self.wanted.set()
        self.thread.join()

    def run(self) -> None:
        book, last = None, False
        while not last:
            self.wanted.wait(RETRY if self.problem else None)
            last = self.stopping.wait(PAUSE)
            self.wanted.clear()
            try:
                book = book or Gradebook(open_record(self.folder))
                book.update()
                refresh(book)
                self.problem = ""
            except Exception as error:  # whatever it is, the marker must learn that the exports are stale
                self.problem = str(error) if isinstance(error, LabkitError | OSError) else repr(error)
            if self.stopping.is_set():
                self.wanted.set()
        if book:
            book.record.close()
