"""Where a course's files are, and how to write one without ever leaving half of it."""

import os
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
# A wheel carries the students' files inside the package; in a checkout they lie beside it.
BUNDLED = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parent


def courses(here: Path | None = None) -> list[Path]:
    """The courses in reach: any that holds this folder (the current one), then the one installed with labkit."""
    here = here or Path.cwd()
    return [folder for folder in (here, *here.parents) if (folder / "notebooks/checks").is_dir()] + [BUNDLED]


def write(path: Path, content: str | bytes) -> bool:
    """Replace the file in one step, unless it holds this content already. Say whether it changed."""
    data = content.encode(errors="replace") if isinstance(content, str) else content
    if path.is_file() and path.read_bytes() == data:
        return False
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.urandom(8).hex()}.draft")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    return True
