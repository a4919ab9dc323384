"""Plain data: what is left of an answer once its container no longer matters."""

import math
from collections.abc import Iterable, Mapping
from decimal import Decimal
from itertools import islice
from numbers import Real
from typing import Any

MAX_ITEMS = 100_000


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
            return str(item)[:200]
        if isinstance(item, Real | Decimal):
            return float(item)
        if hasattr(item, "to_numpy"):
            return reduce(item.to_numpy())
        if hasattr(item, "tolist") and getattr(item, "size", 0) <= room:
            return reduce(item.tolist())
        if isinstance(item, Mapping):
            return {key if isinstance(key, str) else show(reduce(key)): reduce(v) for key, v in item.items()}
        if isinstance(item, Iterable):
            items = [reduce(member) for member in islice(item, MAX_ITEMS)]
            return items[0] if len(items) == 1 else items
        return f"<{type(item).__name__}>"

    return reduce(value)


def same(a: Any, b: Any, rtol: float = 1e-6, atol: float = 1e-9) -> bool:
    """Whether two plain values agree: numbers within the tolerance, all else exactly."""
    if isinstance(a, int | float) and isinstance(b, int | float):
        return math.isclose(a, b, rel_tol=rtol, abs_tol=atol) or (math.isnan(a) and math.isnan(b))
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(same(x, y, rtol, atol) for x, y in zip(a, b))
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(same(a[key], b[key], rtol, atol) for key in a)
    return bool(a == b)


def show(value: Any, most: int = 12) -> str:
    """A plain value as short text, with at most `most` items from each list."""
    if isinstance(value, list):
        items = [show(item, most) for item in value[:most]]
        rest = [f"... {len(value) - most} more"] if len(value) > most else []
        return f"[{', '.join(items + rest)}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {show(item, most)}" for key, item in value.items()) + "}"
    return f"{value + 0:.7g}" if isinstance(value, float) else repr(value)


def form(value: Any) -> str:
    """A plain value's type and shape, in words that give nothing of its content away."""
    if isinstance(value, list):
        forms = [form(item) for item in value]
        inside = f"{len(forms)} × {forms[0]}" if len(set(forms)) == 1 else ", ".join(forms[:12])
        return f"[{inside}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {form(value[key])}" for key in sorted(value)) + "}"
    if isinstance(value, int | float):
        return "number" if math.isfinite(value) else str(value)
    return "None" if value is None else "text"
