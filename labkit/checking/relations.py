"""How wrong values stand to the right ones. A relation counts only if it holds in every case, and not by chance."""

import contextlib
import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from labkit.checking.keys import Factor
from labkit.checking.values import leaves, same

type Array = Any
type Relation = Callable[[list[Array], list[Array], list[Factor]], list[Finding]]


class Finding(NamedTuple):
    name: str  # of a general rule or a known mistake
    details: tuple[str, ...] = ()  # what a rule's words refer to
    why: str = ""  # a known mistake's own words


def close(a: Array, *candidates: Array) -> bool:
    return any(a.shape == b.shape and ((abs(a - b) < 1e-5 * abs(b) + 1e-10) | (a == b)).all() for b in candidates)


def along(table: Array, how: Callable[..., Array], *arguments: int) -> list[Array]:
    """The function of the whole table, and of each of its axes."""
    return [how(table, *arguments, axis=axis).squeeze() for axis in (None, *range(table.ndim))]


def shuffled(got: Array, right: Array) -> bool:
    """Tables of zeros and ones often hold the same values by chance."""
    return close(np.sort(got, None), np.sort(right, None)) and not (right.size > 4 and len(set(right.flat)) < 3)


LAYOUTS: dict[str, Callable[[Array, Array], bool]] = {
    "transposed": lambda got, right: close(got.T, right),
    "the whole matrix": lambda got, right: got.ndim == 2 and close(right, np.diag(got)),
    "not summed": lambda got, right: close(right, *along(got, np.sum)),
    "not averaged": lambda got, right: close(right, *along(got, np.mean)),
    "reduced too far": lambda got, right: close(got, *along(right, np.sum), *along(right, np.mean)),
    "the first entry is missing": lambda got, right: close(got, *along(right, np.delete, 0)),
    "the last entry is missing": lambda got, right: close(got, *along(right, np.delete, -1)),
    "an entry too many": lambda got, right: close(right, *along(got, np.delete, 0), *along(got, np.delete, -1)),
    "reversed": lambda got, right: close(got, *along(right, np.flip)),
    "off by one": lambda got, right: close(got, right + 1) or close(got, right - 1),
    "sorted": lambda got, right: close(got, np.sort(right)),
    "shifted by one": lambda got, right: len(right) > 2 and (close(got[1:], right[:-1]) or close(got[:-1], right[1:])),
    "in another shape": lambda got, right: got.shape != right.shape and shuffled(got, right),
    "in another order": shuffled,
    "other labels": lambda got, right: set(right) <= {-1, 0, 1} and close(got, 2 * right - 1, (right + 1) / 2),
}
POWERS = [("", np.positive), ("squared", np.square), ("a root too many", np.sqrt)]
TRANSFORMS: list[tuple[str, Callable[[Array], Array]]] = [
    *POWERS,
    ("the reciprocal", np.reciprocal),
    ("one minus", partial(np.subtract, 1)),
    ("the logarithm", np.log),
    ("the exponential", np.exp),
    ("without its sign", np.abs),
    ("cut to whole numbers", np.trunc),
    *(("rounded", partial(np.round, decimals=places)) for places in range(5)),
]
HALVES = {1: [], 2: [Finding("a factor of 2", ("twice",))], 0.5: [Finding("a factor of 2", ("half",))]}
CONSTANTS = HALVES | {100: [Finding("a percentage")]}
CONSTANTS |= {1 / math.log(base): [Finding("another logarithm", (str(base),))] for base in (2, 10)}


def is_round(number: float) -> bool:
    """Whether it has two decimals, or is a fraction with a small denominator, as counts and their shares are."""
    return abs(math.remainder(number, 1 / 25200)) < 2e-8


def weight(values: Any) -> int:
    """How unlikely a match by chance is. A distinct number counts 1 if round and small, 2 if round, or else 3."""
    numbers = [value for value in leaves(values) if isinstance(value, float) and math.isfinite(value)]
    weights = [3 if not is_round(number) else 2 if abs(number) > 20 else 1 for number in set(numbers)]
    return sum(weights) + (len(numbers) // 8 if len(weights) > 1 else 0)  # a long pattern counts too


def ratio(got: Array, right: Array) -> float:
    """The factor that takes the right values to the student's, or 0 if there is none."""
    factor = np.vdot(got, right) / np.vdot(right, right)
    return factor if np.isfinite(factor) and close(got, factor * right) else 0


def usual(factors: list[Factor]) -> Iterator[tuple[Array, list[Finding]]]:
    yield from CONSTANTS.items()
    for (half, also), factor in product(HALVES.items(), factors):
        for side, size in ("large", np.array(factor["values"])), ("small", 1 / np.array(factor["values"])):
            yield half * size, [Finding(f"too {side} by {factor['kind']}", (factor["label"],)), *also]


def scaled(got: list[Array], right: list[Array], factors: list[Factor], transforms: Any = POWERS) -> list[Finding]:
    """The right values, or a usual function of them, times a sign and a usual factor. The simplest account wins."""
    evidence = weight([values.tolist() for values in got])
    for name, transform in transforms:
        pairs = [(yours, transform(theirs)) for yours, theirs in zip(got, right)]
        telling = np.array([yours.any() or theirs.any() for yours, theirs in pairs])  # 0 for 0 fits any factor
        ratios = np.array([ratio(*pair) for pair in pairs])
        if len(signs := set(np.sign(ratios[telling]))) != 1 or 0 in signs:
            continue
        start = [Finding(step) for step in (name, "negated" if -1 in signs else "") if step]
        for size, findings in usual(factors):
            if len(start + findings) < evidence and (abs(abs(ratios) / size - 1)[telling] < 1e-5).all():
                return start + findings
    return []


def exact(got: list[Array], right: list[Array], factors: list[Factor]) -> list[Finding]:
    if all(map(close, got, right)) or weight([values.tolist() for values in got]) < 2:
        return []
    for name, holds in LAYOUTS.items():
        with contextlib.suppress(ValueError, TypeError, IndexError):  # it does not apply to these shapes
            if all(map(holds, got, right)):
                return [Finding(name)]
    return scaled(got, right, factors, TRANSFORMS)


def loose(got: list[Array], right: list[Array], factors: list[Factor]) -> list[Finding]:
    """An offset or a factor that has no usual cause, or else a near miss."""
    gaps = [(yours - theirs).ravel() for yours, theirs in zip(got, right)]
    yours, theirs, gap = np.concatenate(got, None), np.concatenate(right, None), np.concatenate(gaps)
    if [values.shape for values in got] != [values.shape for values in right]:
        return []
    if same(yours.tolist(), theirs.tolist(), 0.005, 1e-6) or (len(set(theirs)) > 1 and not yours.any()):
        return [Finding("a near miss" if yours.any() else "always 0")]
    offsets = {f"{abs(gap[0]):.3g}": [abs(gap[0])] * len(got)} | {f["label"]: f["values"] for f in factors}
    for label, sizes in offsets.items() if 0 < abs(gap[0]) < np.inf and len(set(theirs)) > 1 else ():
        if close(gap * np.sign(gap[0]), np.repeat(sizes, list(map(len, gaps)))):
            return [Finding("an offset", ("large" if gap[0] > 0 else "small", label))]
    factor = ratio(yours, theirs) if weight(yours.tolist()) > 3 else 0
    return [Finding("a constant factor", (f"{factor:.4g}",))] if factor else []


def relate(relation: Relation, got: Any, right: Any, factors: list[Factor], place: str = "") -> list[Finding]:
    """Look for the relation in the cases' whole values, or else in each wrong entry of a dict or a short sequence."""
    with contextlib.suppress(ValueError, TypeError), np.errstate(all="ignore"):  # they are not tables of numbers
        if findings := relation([np.array(v, float) for v in got], [np.array(v, float) for v in right], factors):
            return [Finding(finding.name, (f"Your result{place}", *finding.details)) for finding in findings]
    keys = [list(v) if isinstance(v, dict) else range(len(v) if isinstance(v, list) else 0) for v in got + right]
    found = []
    for key in keys[0] if len(keys[0]) <= 4 and all(other == keys[0] for other in keys) else ():
        yours, theirs = [value[key] for value in got], [value[key] for value in right]
        if not same(yours, theirs, 1e-5):
            found.append(relate(relation, yours, theirs, factors, f"{place}[{key!r}]"))
    return [finding for findings in found for finding in findings] if all(found) else []
