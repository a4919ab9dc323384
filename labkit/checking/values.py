"""Plain data: what is left of an answer once its container no longer matters."""

import math
import re
import zlib
from collections.abc import Iterable, Mapping, Set
from datetime import date, time, timedelta
from decimal import Decimal
from functools import partial
from itertools import islice
from numbers import Real
from typing import Any

import numpy as np

from labkit.checking.figures import PLOT, is_plot, plot_difference, read_plot
from labkit.checking.tables import bare, columns_of, frame_form, is_table, kind_of, read_table, table_difference

MAX_ITEMS = 100_000
OPAQUE = "<an object of type "  # what is left of a value that cannot be compared; the build refuses it


def plain(value: Any) -> Any:
    """Reduce to None, bool, float, str, list and dict. A column is flat, and a list of one is its item."""
    room = MAX_ITEMS

    def reduce(item: Any) -> Any:
        nonlocal room
        if (room := room - 1) < 0:
            raise ValueError(f"the result holds more than {MAX_ITEMS:,} values")
        if item is None or isinstance(item, bool | float):
            return float(item) if isinstance(item, float) else item
        if isinstance(item, str):
            return str(item) if len(item) <= 200 else f"{item[:180]}... {zlib.crc32(ascii(item).encode())}"
        if (kind := type(item).__name__) in ("NAType", "NaTType"):
            return math.nan
        if isinstance(item, date):
            return f"date {item}".removesuffix(" 00:00:00")
        if isinstance(item, timedelta):
            return f"duration {item.total_seconds()} s"
        if isinstance(item, time) or kind in ("Period", "Interval"):
            return re.sub(r"\.0\b", "", str(item))  # (0.0, 10.0] is (0, 10]
        if (code := getattr(getattr(item, "dtype", None), "char", "")) in ("m", "M") and not hasattr(item, "to_numpy"):
            return reduce(np.where(np.isnat(item), math.nan, np.asarray(item, f"{code}8[us]").astype(object)))
        if isinstance(item, Real | Decimal):
            return float(item)
        if is_table(item) or is_plot(item):
            return item
        if shown := (read_table(item, reduce) if hasattr(item, "iloc") else read_plot(item)):
            return shown
        if isinstance(item, Set) and kind != "dict_keys":
            item = sorted(item, key=lambda member: (0, member) if isinstance(member, Real) else (1, str(member)))
        if to_array := getattr(item, "to_numpy", None) or getattr(item, "toarray", None):  # pandas, or sparse
            return reduce(to_array())
        if hasattr(item, "tolist") and getattr(item, "size", 0) <= room:
            return reduce(item.tolist())
        if isinstance(item, Mapping):
            return {key if isinstance(key, str) else show(reduce(key)): reduce(v) for key, v in item.items()}
        if isinstance(item, Iterable):
            items = [reduce(member) for member in islice(item, MAX_ITEMS)]
            return items[0] if len(items) == 1 else items
        return f"{OPAQUE}{kind}>"

    return reduce(value)


def same(a: Any, b: Any, rtol: float = 1e-6, atol: float = 1e-9) -> bool:
    """Whether two plain values agree: numbers within the tolerance, all else exactly. `b` is the expected one."""
    if isinstance(a, int | float) and isinstance(b, int | float):
        if rtol <= 1e-6 and abs(b) < 1e12 and a % 1 == b % 1 == 0:  # counts and identifiers are exact
            rtol = 0
        return math.isclose(a, b, rel_tol=rtol, abs_tol=atol) or (math.isnan(a) and math.isnan(b))
    if is_plot(b) or (is_table(a) and is_table(b)):
        return not difference(a, b, rtol, atol)
    if is_table(a) or is_table(b):
        return same(bare(a, like=b), bare(b, like=a), rtol, atol)
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(same(x, y, rtol, atol) for x, y in zip(a, b))
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(same(a[key], b[key], rtol, atol) for key in a)
    return bool(a == b)


def difference(got: Any, expected: Any, rtol: float = 1e-6, atol: float = 1e-9) -> str:
    """In words, how the first wrong table or plot in a value differs; empty if there is none."""
    close = partial(same, rtol=rtol, atol=atol)
    if is_plot(expected):
        return plot_difference(got, expected, close)
    if is_table(got) and is_table(expected):
        return table_difference(got, expected, close)
    pairs: Iterable[tuple[Any, Any]] = ()
    if isinstance(got, dict) and isinstance(expected, dict):
        pairs = ((got[key], expected[key]) for key in expected if key in got)
    elif isinstance(got, list) and isinstance(expected, list):
        pairs = zip(got, expected)
    return next(filter(None, (difference(a, b, rtol, atol) for a, b in pairs)), "")


def show(value: Any, most: int = 12) -> str:
    """A plain value as short text, with at most `most` items from each list."""
    if is_table(value) or is_plot(value):
        return show(columns_of(value), most // 2) if is_table(value) else form(value)
    if isinstance(value, list):
        items = [show(item, most) for item in value[:most]]
        rest = [f"... {len(value) - most} more"] if len(value) > most else []
        return f"[{', '.join(items + rest)}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {show(item, most)}" for key, item in value.items()) + "}"
    return f"{value + 0:.7g}" if isinstance(value, float) else repr(value)


def form(value: Any) -> str:
    """A plain value's type and shape, in words that give nothing of its content away."""
    if is_plot(value):
        return "a plot" if value[PLOT] else "an empty plot"
    if is_table(value):
        return frame_form(value) or form(bare(value))
    if isinstance(value, list):
        forms = [form(item) for item in value]
        inside = f"{len(forms)} × {forms[0]}" if len(set(forms)) == 1 else ", ".join(forms[:12])
        return f"[{inside}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {form(value[key])}" for key in sorted(value)) + "}"
    if isinstance(value, int | float):
        return "number" if math.isfinite(value) else str(value)
    return "None" if value is None else "text"


def in_words(value: Any) -> str:
    """A plain value's kind and shape, for a sentence."""
    if isinstance(value, dict):
        return "a plot" if is_plot(value) else f"a dict with the keys {', '.join(sorted(value))}"[:200]
    if isinstance(value, str):
        return value.strip("<>") if value.startswith(OPAQUE) else kind_of(value)
    if not isinstance(value, list):
        return "None" if value is None else "one number"
    kinds = list(dict.fromkeys(map(in_words, value))) or ["one number"]
    if kinds in (["one number"], ["text"]):
        return f"a sequence of {len(value)} {'numbers' if kinds == ['one number'] else 'pieces of text'}"
    return f"{len(value)} items ({'; '.join(kinds[:4])})" if len(kinds) > 1 else f"{len(value)} rows, each {kinds[0]}"


def leaves(value: Any) -> list[Any]:
    """The numbers and texts in a plain value."""
    items = value.values() if isinstance(value, dict) else value
    return [leaf for item in items for leaf in leaves(item)] if isinstance(value, list | dict) else [value]
