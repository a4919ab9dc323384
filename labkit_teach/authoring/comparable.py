"""The build refuses an expected value that would let wrong answers pass."""

from collections.abc import Iterator
from typing import Any

from labkit.checking.figures import PLOT, is_plot
from labkit.checking.values import MAX_ITEMS, OPAQUE
from labkit.errors import LabkitError


def within(value: Any) -> Iterator[Any]:
    """A plain value, and each value inside it."""
    yield value
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from within(item)


def refuse_incomparable(values: list[Any], where: str) -> None:
    for count, item in enumerate(within(values)):
        if isinstance(item, str) and item.startswith(OPAQUE):
            raise LabkitError(
                f"{where}: the solution gives {item.strip('<>')}, which labkit cannot compare. "
                "Have the probe yield the numbers, text, dates, table or Axes that matter in it."
            )
        if is_plot(item) and not item[PLOT]:
            raise LabkitError(
                f"{where}: the solution's plot has no points, lines, boxes, bars or heat map, so labkit cannot "
                "compare it. Have a person mark it, in a written question."
            )
        if count > 2 * MAX_ITEMS:
            raise LabkitError(f"{where}: the solution's values are too many to record. Use a sample of the data.")
