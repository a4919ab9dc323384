"""Other answers than the solution's: the decorators of a mistakes file."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass
class Known:
    exercise: str
    answer: Any
    why: str | None = None  # None for an answer that is right
    carry: bool = False
    through: str | None = None  # for a route, the earlier exercise that it takes


def mistake(exercise: str, why: str, carry: bool = True) -> Callable[[Any], Known]:
    """Mark a wrong answer, with its diagnosis. With `carry`, later exercises are judged in its light."""
    return lambda answer: Known(exercise, answer, why, carry)


def accepted(exercise: str) -> Callable[[Any], Known]:
    """Mark an answer that earns full credit."""
    return lambda answer: Known(exercise, answer)


def route(exercise: str, through: str) -> Callable[[Any], Known]:
    """Mark a function that takes an earlier exercise's answer and builds this one's from it.

    Slips are then carried forward along this route too, although the solution does not take it.
    """
    return lambda build: Known(exercise, build, through=through)
