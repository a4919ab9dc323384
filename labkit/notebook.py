"""Reading a notebook for what it says, whatever has become of its ids, metadata and format version."""

import hashlib
import json
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from labkit.errors import Unreadable


class Cell(NamedTuple):
    kind: str
    source: str
    id: str = ""

    @property
    def handed_out(self) -> bool:
        """Whether the cell still says what it said in a handout, which may be an earlier one than today's."""
        return self.id.partition("-")[0] == cell_id_prefix(self.source)


def cell_id_prefix(source: str) -> str:
    """The start of a cell's id in a handout."""
    return text_hash([source])[:10]


def joined(text: Any) -> str:
    whole = "".join(text) if isinstance(text, list) else text or ""
    return whole.replace("\r\n", "\n").encode(errors="replace").decode()


def read_cells(content: bytes) -> list[Cell]:
    """The cells, or an error that says what the file is instead."""
    start = content[:2000].lstrip(b"\xef\xbb\xbf \t\r\n").lower()
    if not start:
        raise Unreadable("empty")
    if start.startswith(b"%pdf"):
        raise Unreadable("PDF export", "a PDF export, not a notebook")
    if start.startswith(b"<"):
        raise Unreadable("HTML export", "an HTML export, not a notebook")
    try:
        stored = json.loads(content)["cells"]
        return [Cell(str(c["cell_type"]), joined(c.get("source")), str(c.get("id"))) for c in stored]
    except (ValueError, RecursionError) as error:
        if start.startswith(b"{"):
            raise Unreadable("truncated", "truncated or damaged") from error
        raise Unreadable("not a notebook") from error
    except (KeyError, TypeError, AttributeError) as error:
        raise Unreadable("not a notebook", "not a notebook of format 4") from error


def text_hash(sources: Iterable[str]) -> str:
    """Changes when someone types in a notebook, but not when they only run and save it."""
    return hashlib.sha256(json.dumps([text.strip() for text in sources if text.strip()]).encode()).hexdigest()[:16]


def hash_at_handout(content: bytes) -> str | None:
    """The fingerprint that the notebook had when it was handed out."""
    try:
        return str(json.loads(content)["metadata"]["labkit"]["fingerprint"])
    except (ValueError, KeyError, TypeError, RecursionError):
        return None


def untouched(content: bytes) -> bool:
    """Whether the file is a handout that nobody has typed in, and so may be replaced."""
    try:
        return hash_at_handout(content) == text_hash(cell.source for cell in read_cells(content))
    except Unreadable:
        return False


def code(cells: Iterable[Cell]) -> str:
    return "\n".join(cell.source for cell in cells if cell.kind == "code")


def lab_named(cells: Iterable[Cell]) -> str | None:
    """The lab that the notebook opens."""
    found = re.search(r"""^[^#\n]{0,80}\blab\(\s*["'](\w+)["']""", code(cells), re.MULTILINE)
    return found[1] if found else None
