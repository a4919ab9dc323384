"""`labkit data fetch`: installing real data beside its synthetic stand-in."""

import hashlib
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from labkit import files
from labkit.data import sources
from labkit.errors import LabkitError


def fetch(copy: Path | None) -> list[Path]:
    """Install each real file from its owners, or from a copy. Returns where they now are."""
    folder = files.courses()[0] / "data"
    wanted = list(sources(folder).values())
    if not wanted:
        raise LabkitError(f"{folder} holds no synthetic stand-in, so there is nothing to fetch.")
    if copy:
        wanted = [source for source in wanted if source["bytes"] == copy.stat().st_size] or wanted[:1]
    for source in wanted:
        try:
            with copy.open("rb") if copy else urlopen(source["url"], timeout=30) as stream:
                content = stream.read(source["bytes"] + 1)
        except (OSError, HTTPException) as error:
            raise LabkitError(
                f"Could not get {copy or source['url']}: {error}. Nothing was changed. "
                "If you have a copy of the file, run: labkit data fetch --from FILE"
            ) from error
        if hashlib.sha256(content).hexdigest() != source["sha256"]:
            raise LabkitError(
                f"{copy or source['url']} is not {source['file']} ({source['bytes']:,} bytes): "
                "its SHA-256 differs. Nothing was changed."
            )
        files.write(folder / source["file"], content)
    return [folder / source["file"] for source in wanted]
