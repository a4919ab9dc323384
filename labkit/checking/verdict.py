"""The result of checking one exercise."""

from dataclasses import dataclass, field
from typing import Literal

type State = Literal[
    "correct", "well formed", "carried", "partly right", "wrong", "crashed", "waiting", "not attempted", "not judged"
]


@dataclass
class Verdict:
    state: State
    points: float = 0
    message: str = ""
    example: str = ""  # an input with the student's value, or the error
    expected: str = ""  # kept apart, because graded feedback leaves it out
    mistakes: list[str] = field(default_factory=list)  # the names of known mistakes and of general rules
    blame: list[str] = field(default_factory=list)  # earlier exercises that may be the cause
    descriptions: dict[str, str] = field(default_factory=dict)  # of each mistake, the same for every student
    printed: str = ""  # the start of what the answer printed

    @property
    def settled(self) -> bool:
        return self.state in ("correct", "well formed")

    @property
    def undiagnosed(self) -> bool:
        return self.state in ("partly right", "wrong", "crashed") and not self.mistakes
