"""Keeping the exports up to date while marking goes on.

Each refresh is a process of its own: in a thread it would share Python's lock with the desk, and slow the marker.
"""

import subprocess
import sys
import threading
from pathlib import Path
from typing import Self

from labkit.errors import LabkitError
from labkit_teach.records.folder import open_record
from labkit_teach.records.gradebook import Gradebook
lazy from labkit_teach.export.refresh import refresh

PAUSE = 2  # seconds between two refreshes, in which marks gather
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
        last = False
        while not last:
            if not self.stopping.is_set():
                self.wanted.wait(RETRY if self.problem else None)
            last = self.stopping.wait(PAUSE)
            self.wanted.clear()
            self.problem = self.refresh()

    def refresh(self) -> str:
        """What went wrong, if anything. In its own session, Ctrl-C does not stop it halfway through a file."""
        command = [sys.executable, "-P", "-X", "utf8", "-m", __name__, str(self.folder)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", start_new_session=True)
        return (done.stderr.strip() or "Writing them was interrupted.") if done.returncode else ""


if __name__ == "__main__":
    try:
        with open_record(Path(sys.argv[1])) as record:
            refresh(Gradebook(record))
    except (LabkitError, OSError) as error:
        sys.exit(str(error))
