"""A rubric's lines, as the author lists them: `- 1 point: says why the loss rises.`"""

import re
from collections.abc import Collection
from typing import NamedTuple

ITEM = re.compile(r"^(?:[-*+]|\d+[.)]) +", re.M)
WORTH = re.compile(r"[*_(]*([-+−]?\d*[.,]?\d+|½) *(?:points?|marks?|pts?)\b[*_)]* ?[:.,–—-]?[*_]*\s*(.*)", re.S | re.I)


class Line(NamedTuple):
    points: float
    text: str


class Rubric(NamedTuple):
    lines: list[Line]
    remarks: str  # whatever else it says

    @classmethod
    def read(cls, markdown: str) -> Rubric:
        introduction, *items = ITEM.split(markdown)
        lines, remarks = [], [introduction.strip(":\n ")]
        for item in items:
            text, _, after = item.partition("\n\n")
            if worth := WORTH.match(text):
                points = worth[1].replace("½", "0.5").replace(",", ".").replace("−", "-")
                lines.append(Line(float(points), worth[2].strip()))
                remarks.append(after)
            else:
                remarks.append(f"- {item}")
        return cls(lines, "\n\n".join(filter(str.strip, remarks)))

    @property
    def credits(self) -> list[int]:
        """The lines that a full answer earns."""
        return [index for index, line in enumerate(self.lines) if line.points > 0]

    def points(self, ticked: Collection[int]) -> float:
        return max(0, round(sum(line.points for index, line in enumerate(self.lines) if index in ticked), 6))
