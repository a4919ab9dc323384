"""A notebook as the student saved it, with its pasted pictures and stored outputs."""

import base64
import binascii
import hashlib
import json
import re
from typing import Any, Literal, NamedTuple, Self
from urllib.parse import quote

from labkit.notebook import Cell, joined

DATA_ADDRESS = re.compile(r"data:(image/[\w.+-]+);base64,([A-Za-z0-9+/=]+)")
TEXT_KINDS: dict[str, OutputKind] = {
    "text/html": "html",
    "text/markdown": "markdown",
    "text/latex": "markdown",
    "text/plain": "text",
}

type OutputKind = Literal["text", "error", "html", "markdown", "picture"]


class Picture(NamedTuple):
    media_type: str
    content: str  # base64, or the text of an SVG

    @property
    def name(self) -> str:
        return hashlib.sha256(self.content.encode()).hexdigest()[:20]

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        """Browsers tell PNG from JPEG by the content."""
        return cls("image/png", base64.b64encode(content).decode())

    def decoded(self) -> bytes:
        try:
            return base64.b64decode(self.content.encode())
        except binascii.Error:
            return b""  # shown as a broken picture, as in Jupyter


class SavedOutput(NamedTuple):
    kind: OutputKind
    text: str = ""
    picture: Picture | None = None


class SavedCell(NamedTuple):
    kind: str
    source: str  # a pasted picture stands here as `attachment:` and its name in `pictures`, however it was pasted
    handed_out: bool
    pictures: dict[str, Picture]
    outputs: list[SavedOutput]


def mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def text_of(value: Any) -> str:
    """Editors and other programs put anything into a notebook. What is not text is passed over."""
    pieces = value if isinstance(value, list) else [value]
    return joined([piece for piece in pieces if isinstance(piece, str)])


def picture_in(bundle: dict[str, Any]) -> Picture | None:
    kind = next((kind for kind in bundle if kind.startswith("image/")), None)
    return Picture(kind, text_of(bundle[kind]).strip()) if kind else None


def read_output(output: dict[str, Any]) -> SavedOutput:
    if output.get("output_type") == "error":
        return SavedOutput("error", f"{text_of(output.get('ename'))}: {text_of(output.get('evalue'))}")
    bundle = mapping(output.get("data"))
    if picture := picture_in(bundle):
        return SavedOutput("picture", picture=picture)
    for media_type, kind in TEXT_KINDS.items():
        if media_type in bundle:
            return SavedOutput(kind, text_of(bundle[media_type]))
    if bundle:
        return SavedOutput("text", "[An interactive output, which only Jupyter can show.]")
    return SavedOutput("text", text_of(output.get("text")))


def read_cell(cell: dict[str, Any]) -> SavedCell:
    kind, source = str(cell.get("cell_type")), text_of(cell.get("source"))
    handed_out = Cell(kind, source, id=str(cell.get("id"))).handed_out
    pictures: dict[str, Picture] = {}

    def keep(picture: Picture) -> str:
        pictures[name := picture.name] = picture
        return f"attachment:{name}"

    for name, bundle in mapping(cell.get("attachments")).items():
        if picture := picture_in(mapping(bundle)):
            spellings = f"{re.escape(name)}|{re.escape(quote(name, errors='replace'))}"
            source = re.sub(rf"attachment:(?:{spellings})(?![\w.-])", keep(picture), source)
    if kind != "code":
        source = DATA_ADDRESS.sub(lambda address: keep(Picture(address[1], address[2])), source)
    stored = cell.get("outputs")
    outputs = [read_output(mapping(output)) for output in stored] if isinstance(stored, list) else []
    return SavedCell(kind, source, handed_out, pictures, outputs)


def read_saved(content: bytes) -> list[SavedCell]:
    """The cells of a file that `read_cells` accepts."""
    return [read_cell(cell) for cell in json.loads(content)["cells"]]
