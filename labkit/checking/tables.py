"""Tables as plain data: {TABLE: column names, "labels": how many columns come from the index, "rows": [...]}."""

from collections.abc import Callable
from typing import Any

TABLE = "<table>"
SERIES, COUNTS = "(values)", "(counts)"  # the column of a Series, whose own name does not matter
type Close = Callable[[Any, Any], bool]


def is_table(value: Any) -> bool:
    return isinstance(value, dict) and TABLE in value


def read_table(item: Any, reduce: Callable[[Any], Any]) -> dict[str, Any] | None:
    """A DataFrame, or a Series with labels. An unnamed index of whole numbers only numbers the rows."""
    labels = [] if item.index.names == [None] and item.index.dtype.kind in "iu" else item.index.names
    if item.ndim == 1 and not labels:
        return None
    frame = item.to_frame(COUNTS if item.name in ("count", "proportion") else SERIES) if item.ndim == 1 else item
    names = [label or "index" for label in labels] + list(frame.columns.to_flat_index())
    levels = [name for name in names if isinstance(name, tuple) and "" not in name]
    shared = set(levels[0]).intersection(*levels) if levels[1:] else set()  # a level with one value says nothing
    names = [[part for part in name if part not in shared] if isinstance(name, tuple) else [name] for name in names]
    names = [" ".join(map(str, parts)).strip() for parts in names]
    columns = [frame.index.get_level_values(level) for level in range(len(labels))] + [c for _, c in frame.items()]
    rows = [[float("nan") if cell is None else reduce(cell) for cell in row] for row in zip(*columns)]
    return {TABLE: names, "labels": len(labels), "rows": rows}


def columns_of(table: dict[str, Any]) -> dict[str, list[Any]]:
    return {name: [row[place] for row in table["rows"]] for place, name in enumerate(table[TABLE])}


def in_order(row: Any) -> list[tuple[float, str]]:
    """A key that sorts rows of numbers, text and missing values."""
    return [(cell, "") if isinstance(cell, int | float) and cell == cell else (0, str(cell)) for cell in row]


def is_ranking(table: dict[str, Any]) -> bool:
    """Whether the order of labelled rows is part of the answer: they are sorted by date, or by a column of values."""
    labels, *others = map(in_order, columns_of(table).values())
    if labels == sorted(labels) or COUNTS in table[TABLE]:  # as `groupby` or `value_counts` leave them
        return labels == sorted(labels) and labels[0][1].startswith("date ")
    return any(len(set(keys)) > 1 and sorted(keys) in (keys, keys[::-1]) for keys in [labels, *others])


def table_difference(got: dict[str, Any], expected: dict[str, Any], close: Close) -> str:
    """How two tables differ, without giving an expected value; empty if they agree."""
    mine, theirs, labels = columns_of(got), columns_of(expected), expected[TABLE][: expected["labels"]]
    if got["labels"] == len(labels) and not set(labels) <= set(mine):  # the name of an index does not matter
        mine = columns_of(got | {TABLE: labels + got[TABLE][len(labels) :]})
    missing, extra = [name for name in theirs if name not in mine], [name for name in mine if name not in theirs]
    if len(missing) == len(extra) == 1 and {SERIES, COUNTS} & {*missing, *extra}:
        mine[missing.pop()] = mine.pop(extra.pop())
    if missing:
        return f"The column `{missing[0]}` is missing." + (f" Yours has `{extra[0]}`, not asked for." if extra else "")
    if extra or len(mine) < len(got[TABLE]) - got["labels"]:
        return f"The column `{extra[0]}` was not asked for." if extra else "Two columns have the same name."
    if (count := len(got["rows"])) != (wanted := len(expected["rows"])):
        cause = "Rows were dropped" if count < wanted else "There are too many rows"
        return f"{cause}: yours has {count}, where {wanted} are expected."
    rows, right = [[list(row) for row in zip(*(table[name] for name in theirs))] for table in (mine, theirs)]
    if close(rows, right):
        return ""
    if close(sorted(rows, key=in_order), sorted(right, key=in_order)):
        return "" if labels and not is_ranking(expected) else "These are the right rows, but their order differs."
    if labels:
        rows, right = (sorted(table, key=lambda row: in_order(row[: len(labels)])) for table in (rows, right))
    cells = ((name, a[0], a[place], b[place]) for place, name in enumerate(theirs) for a, b in zip(rows, right))
    name, label, cell, proper = next((name, label, a, b) for name, label, a, b in cells if not close(a, b))
    fault = f"{kind_of(cell)} where {kind_of(proper)} is" if kind_of(cell) != kind_of(proper) else "other values than"
    where = f", first in the row `{label}`" if labels and name not in labels and isinstance(label, str) else ""
    return f"{'The Series' if name in (SERIES, COUNTS) else f'The column `{name}`'} has {fault} expected{where}."


def kind_of(cell: Any) -> str:
    if isinstance(cell, str):
        return f"a {cell.split()[0]}" if cell.startswith(("date ", "duration ")) else "text"
    return "a missing value" if cell != cell else "a number"


class Rows(list[Any]):
    """What a `measure` gets for a table: its values as for an array, and also `table["name"]` for a column."""

    columns: dict[str, list[Any]]

    def __getitem__(self, key: Any) -> Any:
        return self.columns[key] if isinstance(key, str) else super().__getitem__(key)


def frame_form(table: dict[str, Any]) -> str:
    """A DataFrame's form in words. A Series has the form of its values."""
    named = f"a table of {len(table['rows'])} rows with the columns {', '.join(sorted(table[TABLE]))}"
    return "" if table[TABLE][-1:] in ([SERIES], [COUNTS]) else named


def bare(value: Any, like: Any = None) -> Any:
    """The plain value, with each table in it as an array of its values would be, or `like` a dict."""
    if not is_table(value):
        if isinstance(value, dict):
            return {key: bare(item) for key, item in value.items()}
        return [bare(item) for item in value] if isinstance(value, list) else value
    rows = [row[-1] if len(row) == value["labels"] + 1 else row[value["labels"] :] for row in value["rows"]]
    if isinstance(like, dict) and value["labels"] == 1 and not frame_form(value):
        return {f"{label:.7g}" if isinstance(label, float) else str(label): cell for label, cell in value["rows"]}
    if isinstance(array := rows[0] if len(rows) == 1 else rows, list):
        array = Rows(array)
        array.columns = columns_of(value)
    return array
