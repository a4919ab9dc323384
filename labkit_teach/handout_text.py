"""Telling a handout's text from a student's, when the cells' ids are gone and the lab has since been corrected."""

import hashlib
import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from labkit import files
from labkit.notebook import read_cells
from labkit_teach.course import LabFiles
from labkit_teach.questions import REGION

IMAGE = re.compile(r"(?:attachment:|data:image/)[^\s)\"']+|(?<![^\s(\"'])[^\s(\"']+\.(?:png|jpe?g|gif|svg|webp)\b")
REWORDED = 0.6  # the share of a line's word pairs that the handout must have for the line to be a rewording
SHORTEST_REWORDED = 6  # words


def words(text: str) -> list[str]:
    return re.findall(r"\w+", IMAGE.sub("attachment", text.lower()))


def word_pairs(text: str) -> set[tuple[str, str]]:
    found = words(text)
    return set(zip(found, found[1:]))


@lru_cache(maxsize=10_000)
def line_hash(line: str) -> str:
    return hashlib.sha256(" ".join(words(line)).encode()).hexdigest()[:10]


def line_hashes(sources: Iterable[str]) -> set[str]:
    return {line_hash(line) for source in sources for line in source.splitlines()}


def earlier_file(lab: LabFiles) -> Path:
    """The hashes of lines that earlier versions of the lab's handout had."""
    return lab.root / f"solutions/earlier/{lab.name}.txt"


def earlier_hashes(lab: LabFiles) -> set[str]:
    return set(earlier_file(lab).read_text().split()) if earlier_file(lab).is_file() else set()


def remember_dropped_lines(lab: LabFiles, new_handout: bytes) -> None:
    """To be called before the handout is replaced."""
    if lab.handout.is_file():
        old, new = (line_hashes(c.source for c in read_cells(book)) for book in (lab.handout.read_bytes(), new_handout))
        if old - new:
            files.write(earlier_file(lab), "\n".join(sorted(earlier_hashes(lab) | (old - new))) + "\n")


class HandoutText:
    def __init__(self, lab: LabFiles) -> None:
        given = [cell._replace(source=REGION.sub("", cell.source)) for cell in lab.cells]
        self.hashes = line_hashes(cell.source for cell in given) | earlier_hashes(lab)
        self.pairs = word_pairs("\n".join(cell.source for cell in given if cell.kind != "code"))

    def has(self, line: str) -> bool:
        """Whether a handout had this line, apart from spaces and punctuation."""
        return line_hash(line) in self.hashes

    def resembles(self, line: str) -> bool:
        """Whether a handout had this line, or today's has it in nearly the same words."""
        if self.has(line):
            return True
        pairs = word_pairs(line)
        return len(pairs) >= SHORTEST_REWORDED and len(pairs & self.pairs) >= REWORDED * len(pairs)

    def share(self, text: str) -> float:
        """How much of the text is the handout's, from 0 to 1."""
        lines = [line for line in text.splitlines() if re.search(r"\w", line)]
        return sum(len(line) for line in lines if self.resembles(line)) / max(1, sum(map(len, lines)))
