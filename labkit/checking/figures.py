"""Plots as plain data, whichever library drew them: {PLOT: a dict for each panel, with its axes and its marks}."""

import contextlib
import itertools
import re
import sys
from bisect import bisect
from collections import OrderedDict, defaultdict
from collections.abc import Iterator
from typing import Any
from unittest.mock import patch

import numpy as np

from labkit.checking.tables import Close, bare, in_order

PLOT = "<plot>"
ERROR_BAR_CAPS = ("_", "|")
SECOND = 1 / 86400  # in days
MARKS = ("bars", "cells", "lines", "points", "straight lines")


def show_nothing(*args: Any, **kwargs: Any) -> None:
    """Stands in for `plt.show` while figures are drawn offstage."""


@contextlib.contextmanager
def offstage() -> Iterator[None]:
    """Figures drawn in here start afresh, are never shown and do not stay open. The notebook's own are left alone."""
    with contextlib.ExitStack() as stack:
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            stack.enter_context(patch.object(pyplot._pylab_helpers.Gcf, "figs", OrderedDict()))
            stack.enter_context(patch.object(pyplot, "show", show_nothing))
            stack.enter_context(pyplot.ioff())
        yield


def is_plot(value: Any) -> bool:
    return isinstance(value, dict) and PLOT in value


def read_plot(item: Any) -> dict[str, Any] | None:
    """An Axes, an array of them, a Figure or a seaborn grid."""
    if isinstance(item, np.ndarray) and item.dtype == object and item.size:
        item = item.flat[0].figure if hasattr(item.flat[0], "xaxis") else None
    if not hasattr(getattr(item, "figure", None), "subplotpars"):
        return None
    every = [ax for ax in item.figure.axes if ax.get_label() != "<colorbar>"]
    panels = [read_panel(ax, every) for ax in ([item] if hasattr(item, "xaxis") else every)]
    return {PLOT: [panel for panel in panels if panel.keys() & MARKS]}


def categories(axis: Any) -> dict[float, Any]:
    """The names along an axis of categories, by position. A name that is a number counts as that number."""
    if (locator := type(axis.get_major_locator()).__name__) == "TimeSeries_DateLocator" and axis.axes.containers:
        return {place: f"period {place}" for place in sorted({round(bar.get_center()[0]) for bar in axis.axes.patches})}
    if locator not in ("FixedLocator", "StrCategoryLocator"):
        return {}
    places, formatter = list(axis.get_majorticklocs()), axis.get_major_formatter()
    if type(formatter).__name__ == "ScalarFormatter" or not np.allclose(np.diff(places), 1):
        return {}
    names = map(str, formatter.format_ticks(places)) if len(places) > 1 else [""]
    return {place: float(name) if re.fullmatch(r"-?\d+\.?\d*", name) else name for place, name in zip(places, names)}


def days(ax: Any, x: Any) -> Any:
    """pandas draws regular dates as counts of periods, where Matplotlib counts days."""
    starts = sys.modules["pandas"].PeriodIndex.from_ordinals(np.asarray(x, int), freq=ax.freq).to_timestamp()
    return starts.to_numpy("M8[s]").astype(float) * SECOND


def curve(x: Any, y: Any, line: Any) -> Iterator[tuple[str, Any, Any]]:
    """A straight line is its intercept and slope, however many points drew it. Any other is its corners."""
    if len(set(x)) > 1:
        slope = (y[x.argmax()] - y[x.argmin()]) / np.ptp(x)
        if np.ptp(y - slope * x) <= 1e-9 * abs(y).max():
            yield "straight lines", (y[0] - slope * x[0], slope), None
        else:
            ecdf = np.isclose(y[-1], 1) and np.all(np.diff([x, y]) >= 0)  # libraries differ in its lower corners
            yield from (("lines", corner, line) for corner in (dict(zip(x, y)).items() if ecdf else zip(x, y)))
            if np.diff(x).min() < 0 < np.diff(x).max():
                yield "doubles back", (), None


def drawn(ax: Any, categorical: list[int]) -> Iterator[tuple[str, Any, Any]]:
    """The kind, coordinates and group of each mark, and of each trait such as "stacked". All else is decoration."""
    bars = [(bar, group) for group in ax.containers if hasattr(group, "patches") for bar in group]
    bases = set()
    for bar, group in bars:
        (x, y), upright = bar.get_center(), group.orientation != "horizontal"
        if length := bar.get_height() if upright else bar.get_width():
            yield "bars", (x, length) if upright else (length, y), None
            bases.add(bar.get_y() if upright else bar.get_x())
    if len(bases) > 1:  # on a log scale, pandas stands every bar on 1
        yield "stacked", (), None
    lines = [line for line in ax.lines if line.get_transform() == ax.transData or hasattr(line, "get_slope")]
    lines = [line for line in lines if len(line.get_xydata()) and line.get_marker() not in ERROR_BAR_CAPS]
    wide = [line for line in lines for axis in categorical if np.ptp(line.get_xydata()[:, axis]) > 0.99]
    for line in lines:
        x, y = (line.get_transform() - ax.transData).transform(line.get_xydata()).T
        x = days(ax, x) if hasattr(ax, "freq") else x
        if line.get_linestyle() == "None" or not line.get_linewidth():
            yield from (("points", point, str(line.get_color())) for point in zip(x, y))
        elif categorical:  # short lines make a box, but are error bars beside bars or a line across the categories
            yield from (("lines", corner, None) for corner in zip(x, y) if line in wide or not (bars or wide))
        else:
            yield from curve(x[finite := np.isfinite(x + y)], y[finite], line)
    outlines = [patch.get_path() for patch in ax.patches if type(patch).__name__ in ("Polygon", "StepPatch")]
    outlines += [path for area in ax.collections if "FillBetween" in type(area).__name__ for path in area.get_paths()]
    for path in outlines:
        edges = list(itertools.pairwise(path.vertices))
        if all((a == b).any() for a, b in edges):  # a histogram drawn as steps
            yield from (("bars", (a + b) / 2, None) for a, b in edges if a[0] != b[0] and a[1])
        elif not (lines or categorical) and path.vertices[:, 1].min() == 0:  # a curve drawn as the area under it
            tops = dict(sorted(path.vertices.tolist()))
            yield from curve(np.array(list(tops)), np.array(list(tops.values())), path)
    for artist in [*ax.collections, *ax.images]:
        if type(artist).__name__ == "PathCollection":
            artist.update_scalarmappable()
            colours = itertools.cycle(map(tuple, artist.get_facecolor()[:, :3].tolist() or [()]))
            yield from (("points", *point) for point in zip(np.ma.filled(artist.get_offsets(), np.nan), colours))
        elif type(artist).__name__ in ("QuadMesh", "PolyQuadMesh", "AxesImage") and artist.get_array().ndim == 2:
            for (row, column), value in np.ndenumerate(np.ma.filled(artist.get_array().astype(float), np.nan)):
                yield "cells", (column, row, value), None


def read_panel(ax: Any, neighbours: list[Any]) -> dict[str, Any]:
    """On an axis of categories a mark takes the nearest name, which undoes jitter, dodging and reordering."""
    names = [categories(ax.xaxis), categories(ax.yaxis), {}]

    def placed(value: float, along: dict[float, Any]) -> Any:
        nearest = min(along, key=lambda place: abs(place - value - 1e-9), default=np.inf)
        return along[nearest] if abs(nearest - value) <= 0.5 else float(f"{value:.10g}") if abs(value) > 1e-12 else 0.0

    found: dict[str, dict[Any, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for kind, coordinates, group in drawn(ax, categorical=[axis for axis, along in enumerate(names) if along]):
        if np.isfinite(coordinates).all():
            mark = tuple(map(placed, coordinates, names))
            found[kind][group, *(name for name, along in zip(mark, names) if along)].append(mark)
    panel: dict[str, Any] = {}
    if found and str(getattr(ax, "freq", "")).startswith(("W", "M", "Q", "Y")):
        panel["x periods"] = days(ax, np.arange(ax.dataLim.x0, ax.dataLim.x1 + 2)).tolist()
    for kind, groups in found.items():
        marks = [mark for group in groups.values() for mark in group]
        panel[kind] = sorted(map(list, set(marks) if kind == "lines" else marks), key=in_order)
        if len({key[1:] for key in groups}) < len(groups):
            panel[f"groups of {kind}"] = [[*min(group, key=in_order), len(set(group))] for group in groups.values()]
    for axis, along in zip("xy", names):
        labels = [getattr(other, f"get_{axis}label")() for other in (ax, *neighbours)]  # facets share them
        panel[f"{axis} label"] = next(filter(str.strip, labels), getattr(ax.figure, f"get_sup{axis}label")())
        panel[f"{axis} scale"] = getattr(ax, f"get_{axis}scale")()
        panel[f"{axis} categories"] = list(along.values())
        if re.search("Date|Period", type(getattr(ax, f"{axis}axis").get_major_locator()).__name__) and not along:
            panel[f"{axis} dates"] = True
    if "straight lines" in panel and "x dates" in panel:
        panel["first day"] = float(days(ax, [ax.dataLim.x0])[0] if hasattr(ax, "freq") else ax.dataLim.x0)
    return panel


def comparable(panel: dict[str, Any], kind: str, other: dict[str, Any]) -> list[list[Any]]:
    """The panel's marks. Categories that the other panel names quite differently count by their position."""
    marks = [list(mark) for mark in panel.get(kind, [])]
    for mark in marks if (starts := other.get("x periods", [])) and not panel["x categories"] else ():
        if starts[0] <= mark[0] < starts[-1]:  # any day of a month stands for that month
            mark[0] = starts[bisect(starts, mark[0]) - 1]
    for place, key in enumerate(["x categories", "y categories"]):
        if not set(panel[key]) & set(other[key]) and (kind != "bars" or other[key]):
            for mark in (mark for mark in marks if mark[place] in panel[key] and isinstance(mark[place], str)):
                mark[place] = panel[key].index(mark[place])
    return sorted(marks, key=in_order)


def lags(line: list[float], right: list[float], day: float, close: Close) -> bool:
    """Whether a straight line runs ahead of the right one on this day, or behind it."""
    height, due = (intercept + slope * day for intercept, slope in (line, right))
    return abs(height - due) > 2 * SECOND * abs(right[1]) and not close(height, due)


def at_other_times(kind: str, marks: list[Any], right: list[Any], panel: dict[str, Any], close: Close) -> bool:
    """Dates count days since 1970, so the usual relative tolerance would span half an hour."""
    if kind == "straight lines":
        return "first day" in panel and any(lags(*pair, panel["first day"], close) for pair in zip(marks, right))
    places = [place for place, axis in enumerate("xy") if f"{axis} dates" in panel]
    return any(abs(a[place] - b[place]) > 2 * SECOND for a, b in zip(marks, right) for place in places)


def panel_difference(got: dict[str, Any], expected: dict[str, Any], close: Close) -> str:
    for kind in (kind for kind in MARKS if kind in expected):
        marks, right = comparable(got, kind, expected), comparable(expected, kind, got)
        if not marks:
            return f"The plot should show {kind}, and has none."
        if kind == "straight lines":  # further ones are guides
            marks = [next((mark for mark in marks if close(mark, line)), []) for line in right]
        if not close(marks, right):
            if close(sorted(([y, x, *rest] for x, y, *rest in got[kind]), key=in_order), expected[kind]):
                return "The x and y axes are exchanged."
            count = f": {len(marks)} of them, where {len(right)} are expected" if len(marks) != len(right) else ""
            return f"The plot's {kind} show other data{count if kind != 'lines' else ''}."
        if at_other_times(kind, marks, right, expected, close):
            return f"The plot's {kind} stand at other times."
    if "stacked" in expected.keys() - got.keys():
        return "The data are right, but the bars should be stacked."
    if "doubles back" in got.keys() - expected.keys():
        return "A line joins the right points, but doubles back. Sort them by x first."
    for axis, other in "xy", "yx":
        if got[f"{axis} scale"] != (scale := expected[f"{axis} scale"]):
            return f"The {axis} axis should have a {scale} scale."
        if expected[f"{axis} label"] and not got[f"{axis} label"]:
            return f"The {axis} axis has no label."
        if "" != got[f"{axis} label"] == expected[f"{other} label"] != expected[f"{axis} label"]:
            return f"The {axis} axis has the label of the {other} axis."
    for kind in (kind for kind in expected if kind.startswith("groups")):
        if not close(comparable(got, kind, expected), comparable(expected, kind, got)):
            return "The data are right, but each group should have a colour of its own."
    return ""


def plot_difference(got: Any, expected: dict[str, Any], close: Close) -> str:
    """How a plot falls short, without giving an expected value; empty if it shows what is expected."""
    if isinstance(got := bare(got), list) and got:  # such as `return fig, ax`
        got = got[0]
    if not is_plot(got):
        return "This is not a plot. Give the Axes or the Figure that you drew on."
    if len(panels := list(got[PLOT])) != len(expected[PLOT]):
        count = f"Panels with data: yours has {len(panels)}, and should have {len(expected[PLOT])}."
        return count if panels else "The plot is empty: it has no points, lines, bars or heat map."
    for right in expected[PLOT]:  # in any order
        differences = [panel_difference(panel, right, close) for panel in panels]
        if all(differences):
            return min(differences, key=lambda text: text.startswith("The plot"))  # from the panel with the right data
        del panels[differences.index("")]
    return ""
