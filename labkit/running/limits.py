"""What one notebook may use."""

import os
from pathlib import Path

MB = 2**20
SECONDS, PROBE_SECONDS = 60, 10  # of CPU time, for one top-level statement and for one exercise's probes
MEMORY = 2048 * MB  # beyond the libraries that are loaded already
FILE_SIZE, DISK, FILES, THREADS = 64 * MB, 256 * MB, 1000, 50
PRINTED, KEPT_TEXT = MB, 2000  # characters of one cell: before it is noted, and kept
FIGURES, FIGURE_SIZE = 40, 2 * MB
MESSAGE, MESSAGES = 8 * MB, 128 * MB

# A process that finds itself past a limit exits with one of these codes.
OUT_OF_MEMORY, DISK_FULL, TOO_MANY_THREADS = 77, 78, 79
REASONS = {
    OUT_OF_MEMORY: "ran out of memory",
    DISK_FULL: f"wrote more than {DISK // MB} MB or {FILES:,} files",
    TOO_MANY_THREADS: f"started more than {THREADS} threads",
}


def excess(folder: Path, threads: int) -> int:
    """The code of the limit that a process with this scratch folder has passed, or 0."""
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
    return DISK_FULL if size > DISK or count > FILES else TOO_MANY_THREADS if threads > THREADS else 0
