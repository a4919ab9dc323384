"""Which parts of an exercise an answer passes."""

import contextlib
import re
from typing import Any

from labkit.checking.keys import Outcome
from labkit.checking.tables import bare
from labkit.checking.values import form, plain, same
from labkit.probes import Exercise, Part

MISSHAPEN = "a result without the form that the exercise asks for"


def measured(exercise: Exercise, outcomes: list[Outcome], form_only: bool = False) -> list[Outcome]:
    """The outcomes, with each value reduced to what its part compares."""

    def measure(part: Part, value: Any) -> Any:
        try:
            return form(value) if form_only else plain(part.measure(bare(value))) if part.measure else value
        except Exception:  # the value is the student's, and may have any shape
            return MISSHAPEN

    return [
        {**outcome, "values": [measure(part, value) for value in outcome["values"]]}
        for part, outcome in zip(exercise.parts, outcomes)
    ]


def error_kind(outcome: Outcome) -> str:
    return re.split(r"[:\n]", outcome.get("error", ""))[0]


def alike(part: Part, a: Outcome, b: Outcome, rtol: float = 0) -> bool:
    """The same values, and the same kind of error if any."""
    return error_kind(a) == error_kind(b) and same(a["values"], b["values"], max(rtol, part.rtol), part.atol)


def meets(part: Part, value: Any, expected: Any, form_only: bool) -> bool:
    """Forms are text, which a part's `accept` is not written for."""
    with contextlib.suppress(Exception):  # a value that cannot even be compared is not right
        if same(value, expected, part.rtol, part.atol):
            return True
        if part.accept and not form_only and form(bare(value)) == form(bare(expected)):
            return part.accept(bare(value), bare(expected))
    return False


def first_miss(part: Part, got: Outcome, right: Outcome, form_only: bool = False) -> int | None:
    """The index of the first case that is not right, if there is one."""
    for index, expected in enumerate(right["values"]):
        if index >= len(got["values"]) or not meets(part, got["values"][index], expected, form_only):
            return index
    return None


def failing(exercise: Exercise, got: list[Outcome], runs: list[list[Outcome]], form_only: bool = False) -> list[int]:
    """The parts in which the outcomes meet none of these runs."""
    return [
        index
        for index, part in enumerate(exercise.parts)
        if all(first_miss(part, got[index], run[index], form_only) is not None for run in runs)
    ]
