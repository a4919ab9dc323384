"""Which parts of an exercise an answer passes."""

from typing import Any

from labkit.checking.tables import bare
from labkit.checking.values import form, plain, same
from labkit.probes import Exercise, Outcome, Part

MISSHAPEN = "a result without the form that the exercise asks for"


def measured(exercise: Exercise, outcomes: list[Outcome], form_only: bool = False) -> list[Outcome]:
    """The outcomes, with each value reduced to what its part compares."""

    def measure(part: Part, value: Any) -> Any:
        if form_only or not part.measure:
            return form(value) if form_only else value
        try:
            return plain(part.measure(bare(value)))
        except Exception:  # the value is the student's, and may have any shape
            return MISSHAPEN

    return [
        {**outcome, "values": [measure(part, value) for value in outcome["values"]]}
        for part, outcome in zip(exercise.parts, outcomes)
    ]


def alike(part: Part, a: Outcome, b: Outcome) -> bool:
    """The same values, and the same kind of error if any."""
    kinds = [outcome.get("error", "").partition("\n")[0].partition(":")[0] for outcome in (a, b)]
    return kinds[0] == kinds[1] and same(a["values"], b["values"], part.rtol, part.atol)


def first_miss(part: Part, got: Outcome, right: Outcome) -> int | None:
    """The index of the first case that is not right, if there is one."""
    for index, expected in enumerate(right["values"]):
        if index >= len(got["values"]):
            return index
        value = got["values"][index]
        if not same(value, expected, part.rtol, part.atol) and not (
            part.accept and form(bare(value)) == form(bare(expected)) and part.accept(bare(value), bare(expected))
        ):
            return index
    return None


def failing(exercise: Exercise, got: list[Outcome], references: list[list[Outcome]]) -> list[int]:
    """The parts in which the outcomes meet none of the references."""
    return [
        index
        for index, part in enumerate(exercise.parts)
        if all(first_miss(part, got[index], reference[index]) is not None for reference in references)
    ]
