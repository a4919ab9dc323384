"""Finding a data set by name."""

import os
import tomllib
from pathlib import Path
from typing import Any

from labkit.errors import LabkitError
from labkit.files import courses


def sources(folder: Path) -> dict[str, Any]:
    """The data sets of this folder that ship as a synthetic stand-in."""
    listing = folder / "sources.toml"
    return tomllib.loads(listing.read_text("utf-8")) if listing.is_file() else {}


def data_path(name: str) -> Path:
    """data/NAME.csv, or data/NAME. Once fetched, a real file takes the place of its synthetic stand-in."""
    folders = [course / "data" for course in courses()]
    for folder in folders:
        if source := sources(folder).get(name):
            real: Path = folder / source["file"]
            if real.is_file() and os.environ.get("LABKIT_DATA") != "shipped":
                return real
            print(f"This copy of {name} is synthetic. To get the real file, run: labkit data fetch")
            return folder / str(source["stand_in"])
        for path in filter(Path.is_file, [folder / f"{name}.csv", folder / name]):
            return path
    known = {name for folder in folders for name in [*sources(folder), *(p.stem for p in folder.glob("*.csv"))]}
    raise LabkitError(f"There is no data set {name!r}. There are: {', '.join(sorted(known))}.")
