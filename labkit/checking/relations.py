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

MAX_PIECES = 4  # into which a result is taken apart; among more, a relation would be found by chance


class Finding(NamedTuple):
    name: str  # of a general rule or a known mistake
    details: tuple[str, ...] = ()  # what a rule's words refer to
    why: str = ""  # a known mistake's own words
    figure: str = ""  # a number from which the expected value follows, so graded feedback leaves it out


def close(a: Array, *candidates: Array) -> bool:
    return any(a.shape == b.shape and ((abs(a - b) < 1e-5 * abs(b) + 1e-10) | (a == b)).all() for b in candidates)


def along(table: Array, how: Callable[..., Array], *arguments: int) -> list[Array]:
    """The function of the whole table, and of each of its axes."""
    return [how(table, *arguments, axis=axis).squeeze() for axis in (None, *range(table.ndim))]


def shuffled(got: Array, right: Array) -> bool:
    """Tables of zeros and ones often hold the same values by chance."""
    return close(np.sort(got, None), np.sort(right, None)) and not (right.size > 4 and len(set(right.flat)) < 3)


def unfilled(got: Array, right: Array) -> bool:
    """Whether the first or the last row is still all 0 or all 1, as it was made, and the others are right."""
    blank_ends = [end for end in (0, -1) if set(got[end].flat) in ({0}, {1})]
    telling = len(right) > 2 and len(set(right.flat)) > 3
    return telling and any(close(np.delete(got, end, 0), np.delete(right, end, 0)) for end in blank_ends)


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
    "an end is never filled": lambda got, right: unfilled(got, right) or unfilled(got.T, right.T),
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


def steady(table: Array) -> bool:
    """Whether the entries, three or more, are the same throughout each row or throughout each column."""
    means = (table.mean(axis, keepdims=True) for axis in range(table.ndim) if table.shape[axis] > 1)
    usable = (mean for mean in means if np.isfinite(mean).all() and mean.all())
    return table.size > 2 and any(np.allclose(table, mean, 1e-6, 0) for mean in usable)


def loose(got: list[Array], right: list[Array], factors: list[Factor]) -> list[Finding]:
    """A near miss, or an offset or a factor that has no usual cause."""
    if [values.shape for values in got] != [values.shape for values in right]:
        return []
    yours, theirs = np.concatenate(got, None), np.concatenate(right, None)
    if same(yours.tolist(), theirs.tolist(), 0.005, 1e-6):
        return [Finding("a near miss")]
    if len(set(theirs)) < 2:
        return []
    if np.ptp(yours) < 1e-9 and (yours.size > 2 or not yours.any()):
        return [Finding("always the same")]
    gap = yours[0] - theirs[0]
    offsets = {"the same amount": [abs(gap)] * len(got)} | {factor["label"]: factor["values"] for factor in factors}
    for label, sizes in offsets.items():
        offset = np.sign(gap) * np.repeat(sizes, [values.size for values in got])
        if np.isfinite(gap) and close(yours - theirs, offset):
            return [Finding("an offset", ("large" if gap > 0 else "small", label), figure=f"offset:   {gap:.4g}")]
    if weight(yours.tolist()) > 3 and (factor := ratio(yours, theirs)):
        return [Finding("a constant factor", figure=f"factor:   {factor:.4g}")]
    in_proportion = weight(theirs.tolist()) > 8 and all(steady(a / b) for a, b in zip(got, right))
    return [Finding("a factor that varies")] if in_proportion else []


def ways_apart(values: list[Any]) -> Iterator[dict[str, list[Any]]]:
    """Short values of one form, by key or position and then by column: for each index, that piece of every value."""
    if not all(isinstance(value, list | dict) for value in values):
        return
    keys = [list(value) if isinstance(value, dict) else range(len(value)) for value in values]
    if len(keys[0]) <= MAX_PIECES and all(other == keys[0] for other in keys):
        yield {f"[{key!r}]": [value[key] for value in values] for key in keys[0]}
    (width,) = {len(row) for table in values for row in table}
    if width <= MAX_PIECES:
        yield {f"[:, {column}]": [[row[column] for row in table] for table in values] for column in range(width)}


def relate(relation: Relation, got: Any, right: Any, factors: list[Factor], place: str = "") -> list[Finding]:
    """Look for the relation in the cases' whole values, or else in each wrong piece. The shortest account wins."""
    with contextlib.suppress(ValueError, TypeError), np.errstate(all="ignore"):  # they are not tables of numbers
        if findings := relation(list(map(as_numbers, got)), list(map(as_numbers, right)), factors):
            return [finding._replace(details=(f"Your result{place}", *finding.details)) for finding in findings]
    accounts = []
    with contextlib.suppress(ValueError, TypeError, LookupError):  # they do not come apart that way
        for pieces in ways_apart(got + right):
            account: list[Finding] = []
            for index, values in pieces.items():
                yours, theirs = values[: len(got)], values[len(got) :]
                if same(yours, theirs, 1e-5):
                    continue
                if not (found := relate(relation, yours, theirs, factors, place + index)):
                    break
                account += found
            else:
                accounts.append(account)
    return min(accounts, key=len, default=[])


def as_numbers(value: Any) -> Array:
    """Text is refused, even if it spells a number."""
    return np.array(value).astype(float, casting="safe")
