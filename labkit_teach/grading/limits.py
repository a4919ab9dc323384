"""What one notebook may use, besides time and memory."""

import os
from pathlib import Path

from labkit_teach.grading.settings import MB

FILE_SIZE, DISK, FILES, THREADS = 64 * MB, 256 * MB, 1000, 50
PRINTED, KEPT_TEXT = MB, 10_000  # characters of one cell: before it is noted, and kept
FIGURES, FIGURE_SIZE = 40, 2 * MB
DISK_FULL = f"wrote more than {DISK // MB} MB or {FILES:,} files"


def excess(folder: Path, threads: int) -> str:
    """The limit that a process with this scratch folder has passed, if any."""
    size, count, unread = 0, 0, [str(folder)]
    try:
        while unread and count <= FILES:
            with os.scandir(unread.pop()) as entries:
                for entry in entries:
                    size, count = size + entry.stat(follow_symlinks=False).st_size, count + 1
                    if entry.is_dir(follow_symlinks=False):
                        unread.append(entry.path)
    except FileNotFoundError:
        pass
    except OSError:  # a folder that cannot be read could hide anything
        return DISK_FULL
    if size > DISK or count > FILES:
        return DISK_FULL
    return f"started more than {THREADS} threads" if threads > THREADS else ""
