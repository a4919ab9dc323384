"""The build refuses an expected value that would let wrong answers pass."""

from collections.abc import Iterator
from typing import Any

from labkit.checking.figures import PLOT, categories, is_plot, read_plot
from labkit.checking.values import MAX_ITEMS, OPAQUE
from labkit.errors import LabkitError

MOST_GROUPS = 10  # more colours than this are a colour scale
UNREAD = {"QuadContourSet": "contours", "TriContourSet": "contours", "Wedge": "a pie", "Quiver": "arrows"}
UNREAD |= dict.fromkeys(["Polygon", "StepPatch", "PolyCollection"], "a filled shape or a histogram without bars")


def within(value: Any) -> Iterator[Any]:
    """A plain value, and each value inside it."""
    yield value
    if isinstance(value, dict | list):
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from within(item)


def unread_parts(ax: Any) -> Iterator[str]:
    """What a panel shows that its plain form leaves out, and that is more than decoration."""
    categorical = categories(ax.xaxis) or categories(ax.yaxis)
    if ax.name == "3d":
        yield "three dimensions"
    for artist in [*ax.collections, *ax.patches, *ax.images]:
        kind = type(artist).__name__
        if kind in UNREAD:
            yield UNREAD[kind]
        elif kind == "FillBetweenPolyCollection" and (categorical or not ax.lines):  # around a line it is a band
            yield "a violin or a filled curve"
        elif kind == "PathCollection" and len(set(artist.get_sizes())) > 1:
            yield "points whose sizes vary"
        elif kind == "PathCollection" and len(set(map(tuple, artist.get_facecolor()[:, :3]))) > MOST_GROUPS:
            yield f"points in more than {MOST_GROUPS} colours"
        elif kind == "QuadMesh" and (artist.get_coordinates()[1, 1] % 0.5).any():
            yield "a grid of cells on numeric axes"


def refuse_partly_read(value: Any, where: str) -> None:
    """`value` is the solution's own object. A student who left the unread part out of the plot would pass."""
    if isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            refuse_partly_read(item, where)
    elif read_plot(value):
        figure = (value.flat[0] if hasattr(value, "flat") else value).figure
        panels = [ax for ax in figure.axes if ax.get_label() != "<colorbar>"]
        if hasattr(value, "xaxis"):
            if any(ax is not value and ax.get_position().bounds == value.get_position().bounds for ax in panels):
                raise LabkitError(f"{where}: this Axes has a twin, which would not be compared. Ask for the Figure.")
            panels = [value]
        for part in (part for ax in panels for part in unread_parts(ax)):
            raise LabkitError(
                f"{where}: the solution's plot has {part}, which labkit cannot compare. Check the numbers behind it, "
                "or have a person mark it, in a written question."
            )


def refuse_incomparable(values: list[Any], where: str) -> None:
    for count, item in enumerate(within(values)):
        if isinstance(item, str) and item.lstrip("'").startswith(OPAQUE):  # a dict's key is in quotes
            raise LabkitError(
                f"{where}: the solution gives {item.strip("'<>")}, which labkit cannot compare. "
                "Have the probe yield the numbers, text, dates, table or Axes that matter in it."
            )
        if is_plot(item) and not item[PLOT]:
            raise LabkitError(
                f"{where}: the solution's plot has no points, lines, boxes, bars or heat map, so labkit cannot "
                "compare it. Have a person mark it, in a written question."
            )
        if count > 2 * MAX_ITEMS:
            raise LabkitError(f"{where}: the solution's values are too many to record. Use a sample of the data.")
