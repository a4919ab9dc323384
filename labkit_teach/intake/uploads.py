"""The files in what the instructor named. Archives are read in memory, and never unpacked."""

import io
import os
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from lzma import LZMAError
from pathlib import Path
from typing import IO

from labkit.errors import LabkitError, Unreadable

MB = 2**20
MAX_NOTEBOOK, MAX_INNER_ZIP, MAX_UNPACKED, MAX_FILES, MAX_DEPTH = 64 * MB, 256 * MB, 20_480 * MB, 50_000, 3
DAMAGE = (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error, LZMAError)


@dataclass
class Upload:
    above: tuple[str, ...]  # the path of the folder or zip that the instructor named, or of a named file's folder
    parts: tuple[str, ...]  # the path within that
    size: int
    modified: tuple[int, ...]
    open: Callable[[], IO[bytes]]
    checksum: str = ""  # where a zip's index has one

    @property
    def path(self) -> tuple[str, ...]:
        return *self.above, *self.parts

    @property
    def name(self) -> str:
        return "/".join(self.parts)

    def read(self, most: int = MAX_NOTEBOOK) -> bytes:
        if self.size > most:
            raise Unreadable("too large", f"larger than the limit of {most // MB} MB")
        return self.head(self.size)

    def head(self, size: int) -> bytes:
        try:
            with self.open() as stream:
                return stream.read(size)
        except DAMAGE as error:
            raise Unreadable("unreadable", f"unreadable ({error})") from error


def junk(name: str) -> bool:
    return name in ("__MACOSX", "__pycache__", "Thumbs.db") or (name.startswith(".") and name.strip(".") != "")


def refuse_link() -> IO[bytes]:
    raise OSError("it is a link to a file outside the submissions")


def on_disk(path: Path, top: Path, outside: bool = False) -> Upload:
    status = path.lstat() if outside else path.stat()
    parts = tuple(part.encode(errors="replace").decode() for part in path.parts)
    opener = refuse_link if outside else lambda: path.open("rb")
    return Upload(
        parts[1 : len(top.parts)], parts[len(top.parts) :], status.st_size, time.localtime(status.st_mtime)[:6], opener
    )


def in_folder(top: Path, skip: Path | None) -> Iterator[Upload]:
    def fail(error: OSError) -> None:
        raise error

    for folder, folders, names in top.walk(on_error=fail):
        folders[:] = sorted(name for name in folders if not junk(name) and folder / name != skip)
        for path in (folder / name for name in sorted(names) if not junk(name)):
            if not path.is_dir():  # a link to a folder is not followed
                yield on_disk(path, top, outside=not path.is_file() or not path.resolve().is_relative_to(top))


def in_archive(upload: Upload, source: Path | IO[bytes]) -> list[Upload]:
    archive = zipfile.ZipFile(source)
    members = []
    for member in archive.infolist():
        parts = [part for part in member.filename.replace("\\", "/").split("/") if part.strip(".")]
        if parts and not member.filename.endswith(("/", "\\")) and not any(map(junk, parts)):
            opener = partial(archive.open, member)
            path, checksum = (*upload.parts, *parts), f"{member.CRC:x} {member.file_size} {parts[-1]}"
            members.append(Upload(upload.above, path, member.file_size, member.date_time, opener, checksum))
    return members


class Collector:
    """Opens students' own zips, and counts everything against the limits before it is read."""

    def __init__(self) -> None:
        self.files = self.size = 0

    def expand(self, uploads: Sequence[Upload], depth: int = 1) -> Iterator[Upload]:
        self.files, self.size = self.files + len(uploads), self.size + sum(upload.size for upload in uploads)
        if self.files > MAX_FILES or self.size > MAX_UNPACKED:
            raise LabkitError(
                f"The submissions pass the limit of {MAX_FILES:,} files or {MAX_UNPACKED // MB // 1024} GB unpacked."
            )
        for upload in uploads:
            members = []
            if upload.name.lower().endswith(".zip") and depth < MAX_DEPTH:
                try:
                    members = in_archive(upload, io.BytesIO(upload.read(MAX_INNER_ZIP)))
                except (Unreadable, *DAMAGE):
                    members = []
            # One student's zip that is damaged, or past the limits, gets a row and does not stop the batch.
            if members and len(members) <= MAX_FILES // 10 and sum(m.size for m in members) <= 4 * MAX_INNER_ZIP:
                yield from self.expand(members, depth + 1)
            else:
                yield upload


def collect(inputs: Sequence[Path], skip: Path | None = None) -> Iterator[Upload]:
    """Every file in the inputs, apart from the folder `skip` and from what editors leave behind."""
    collector = Collector()
    for path in dict.fromkeys(Path(os.path.abspath(path)) for path in inputs):
        if path.is_dir():
            yield from collector.expand(list(in_folder(path.resolve(), skip and skip.resolve())))
            continue
        path = path.parent.resolve() / path.name
        uploads = [whole := on_disk(path, path.parent)]
        if path.suffix.lower() == ".zip":
            try:
                uploads = in_archive(replace(whole, above=whole.path, parts=()), path)
            except DAMAGE as error:
                if len(inputs) == 1:
                    raise LabkitError(f"{path} is not a readable zip ({error}). Download it again.") from error
        yield from collector.expand(uploads)
