"""A mark is one decision by a person. Marks are appended and never changed: the last in each slot stands."""

from typing import Literal

import msgspec

# kind         item                      value
# points       a question or exercise    points, the rubric's lines, and an override's reason as text
# comment      the same, or "" for all   text
# deduction                              points, or percent
# flag         the flag's text           any text, once it has been dealt with
# extension                              the student's own due time, as text
# handed in                              the time, as text, where the upload's name does not tell it
# withdrawn    a file's version          any text, while it is withdrawn
# person                                 the key of the person on the roster who this student is, as text
type Kind = Literal["points", "comment", "deduction", "flag", "extension", "handed in", "withdrawn", "person"]
type Slot = tuple[Kind, str]
# A mark from elsewhere that contradicts the standing one is "disputed". One that was outdated there is "past".
type State = Literal["stands", "disputed", "past"]


class Mark(msgspec.Struct, frozen=True, omit_defaults=True):
    kind: Kind
    item: str = ""
    points: float | None = None
    text: str = ""
    lines: tuple[int, ...] = ()
    percent: bool = False

    # The gradebook fills these in.
    student: str = ""
    version: str = ""  # of the notebook that was marked
    given_for: str | None = None  # the answer's text or the exercise's code, where it is known
    id: str = ""
    marker: str = ""
    time: str = ""
    folder: str = ""  # tells apart the copies of the record in which marks are made
    sheet: str | None = None  # the exported row of marks.csv into which it was typed
    state: State = "stands"

    @property
    def slot(self) -> Slot:
        return self.kind, self.item

    @property
    def empty(self) -> bool:
        return self.points is None and not self.text

    @property
    def shown(self) -> str:
        """As a cell of marks.csv."""
        if self.kind not in ("points", "deduction"):
            return self.text
        return "" if self.points is None else f"{self.points:g}{'%' if self.percent else ''}"

    def says_the_same(self, other: Mark | None) -> bool:
        if other is None:
            return self.empty
        return (self.shown, self.text, self.lines) == (other.shown, other.text, other.lines)
