"""The numbers in a part's inputs that a wrong factor or offset may come from."""

from itertools import permutations
from numbers import Real
from typing import Any

import numpy as np

from labkit.checking.keys import Factor


def factors(cases: list[dict[str, Any]]) -> list[Factor]:
    """The likeliest first, and none with the values of an earlier one. `kind` completes the name of a rule."""
    counts: dict[str, Any] = {}
    numbers: dict[str, Any] = {}
    for name in filter(str.isidentifier, cases[0]):
        values: list[Any] = [case.get(name) for case in cases]
        if all(isinstance(value, Real) for value in values):
            numbers[name] = np.array(values, dtype=float)
        shapes = zip(*(getattr(value, "shape", ()) for value in values))
        counts |= {label: np.array(sizes, float) for label, sizes in zip([f"len({name})", f"{name}.shape[1]"], shapes)}
    with np.errstate(all="ignore"):
        found = [("a count", f"`{label}`", n) for label, n in counts.items()]
        found += [("an argument", f"`{name}`", value) for name, value in numbers.items()]
        found += [("the root of a count", f"the root of `{label}`", n**0.5) for label, n in counts.items()]
        for label, n in counts.items():
            found += [("a ratio of counts", f"n / (n - 1), where n is `{label}`", n / (n - 1))]
            found += [("a ratio of counts", f"the root of n / (n - 1), where n is `{label}`", (n / (n - 1)) ** 0.5)]
        for (above, n), (below, m) in permutations(counts.items(), 2):
            if n.sum() > m.sum():
                found += [("a ratio of counts", f"`{above} / {below}`", n / m)]
    distinct: dict[tuple[float, ...], Factor] = {}
    for kind, label, value in found:
        if np.isfinite(value).all() and (value > 0).all() and (value != 1).any():
            short = [float(f"{number:.7g}") for number in value]
            distinct.setdefault(tuple(short), Factor(kind=kind, label=label, values=short))
    return list(distinct.values())
