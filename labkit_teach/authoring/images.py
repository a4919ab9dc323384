"""A handout carries its images inside its text, so that they show wherever the notebook goes, Colab included."""

import base64
import mimetypes
import os
import re
from collections.abc import Collection
from pathlib import Path
from urllib.parse import unquote

from labkit.errors import LabkitError

LARGEST = 2_000_000  # bytes
CODE = re.compile(r"(?s:```.*?```)|`[^`\n]*`")  # it shows as it is written
REFERENCE = re.compile(
    rf"""(?sx)
      {CODE.pattern}
    | !\[(?:[^][]|\[[^][]*\])*\]\(\s*(?:<([^>]+)>|([^\n"]+?(?=\s+"|\))))  # ![alt](path "title")
    | <img\b[^>]*?\bsrc\s*=\s*(?:"([^"]+)"|'([^']+)'|([^\s>]+))
    | (?im:^\ *\[[^]\n]+\]:\ *(\S+\.(?:png|jpe?g|gif|svg|webp))\b)       # [label]: path
    """
)
# What a browser fetches itself, so that the build's empty folder does not miss it: links, HTML and IPython's displays.
FETCHED = re.compile(
    r"""(?x)
      \]\(([^\s)#:]+)\)
    | (?: \b(?i:src|href) \s*=\s* | \b(?:Image|SVG|Video|Audio|IFrame)\(\s*(?:\w+\s*=\s*)? ) \\?["']([^"'\\\n:]{1,200})
    """
)


def data_uri(address: str, folder: Path) -> str:
    path = folder / unquote(address.removeprefix("file://"))
    kind = mimetypes.guess_file_type(path)[0] or ""
    if not path.is_file() or not kind.startswith("image/"):
        raise LabkitError(f"there is no image {address}. Give its path from {folder}, as in `figures/map.png`.")
    if path.stat().st_size > LARGEST:
        raise LabkitError(f"the image {address} is larger than {LARGEST // 10**6} MB. Save a smaller copy.")
    return f"data:{kind};base64,{base64.b64encode(path.read_bytes()).decode()}"


def with_images(text: str, folder: Path, attachments: Collection[str]) -> str:
    """A text cell with each image file that it shows, from `folder`, in place of its path."""

    def embed(reference: re.Match[str]) -> str:
        if not (group := reference.lastindex) or re.match(r"(?i)https?:|data:|//", address := reference[group]):
            return reference[0]
        if address.startswith("attachment:"):
            if unquote(address.removeprefix("attachment:")) not in map(unquote, attachments):
                raise LabkitError(f"the image {address} is not attached to this cell. Paste it in again.")
            return reference[0]
        before, after = text[reference.start() : reference.start(group)], text[reference.end(group) : reference.end()]
        return before + data_uri(address.strip(), folder) + after

    embedded = REFERENCE.sub(embed, text)
    refuse_fetched_files(CODE.sub("", embedded), folder)
    return embedded


def refuse_fetched_files(source: str, folder: Path) -> None:
    for address in map("".join, FETCHED.findall(source)):
        if not address.endswith(".ipynb") and os.path.isfile(folder / unquote(address)):
            raise LabkitError(
                f"students will not have the file {address}. Show an image in a text cell, as `![alt text](path)`, "
                "and give anything else a web address."
            )
