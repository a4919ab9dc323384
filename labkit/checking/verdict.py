"""The result of checking one exercise."""

from dataclasses import dataclass, field
from typing import Literal

type State = Literal[
    "correct", "well formed", "carried", "partly right", "wrong", "crashed", "waiting", "not attempted"
]


@dataclass
class Verdict:
    state: State
    points: float = 0
    message: str = ""
    example: str = ""  # an input with the student's value, or the error
    expected: str = ""  # kept apart, because graded feedback leaves it out
    mistakes: list[str] = field(default_factory=list)
    blame: list[str] = field(default_factory=list)  # earlier exercises that may be the cause

    @property
    def settled(self) -> bool:
        return self.state in ("correct", "well formed")
