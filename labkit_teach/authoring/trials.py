"""The calls that only the self-check makes: a docstring's example, and the curve of a function of one variable."""

import ast
import contextlib
import inspect
import re
from typing import Any

import numpy as np

from labkit.checking.evidence import Printed
from labkit.checking.keys import Key, Trial
from labkit.checking.values import leaves, plain, same
from labkit.probes import Checks, attempt, undisturbed
from labkit_teach.authoring.slips import rounded

ARRAY, NUMBER = r"\[[-\d.,\s\[\]]*\]", r"-?\d+(?:\.\d+)?(?:e-?\d+)?"
LITERAL, FRACTION = f"{ARRAY}|{NUMBER}", rf"({NUMBER})(?:/([1-9]\d*))?"
POINTS = 81


def trial(function: Any, inputs: dict[str, Any]) -> Trial | None:
    outcome = attempt(function, inputs)
    return Trial(inputs=inputs, value=rounded(outcome["values"][0], 9)) if outcome["values"] else None


def example(function: Any) -> Trial | None:
    """The docstring's example. An argument that it does not give as `name = numbers` is found by the stated result."""
    text, parameters = function.__doc__ or "", inspect.signature(function).parameters
    named = {name: match[1] for name in parameters if (match := re.search(rf"\b{name} = ({LITERAL})(?![/\d])", text))}
    unnamed = [name for name in parameters if name not in named]
    arrays = list(re.finditer(rf"(?<![\w\]])(?<!= ){ARRAY}", text))
    if not unnamed:
        return trial_of_text(function, named)
    if len(unnamed) == 1 and arrays:
        given = named | {unnamed[0]: arrays[0][0]}
        found = trial_of_text(function, {name: given[name] for name in parameters})
        if found and states(text[arrays[0].end() :], found["value"]):
            return found
    return None


def trial_of_text(function: Any, literals: dict[str, str]) -> Trial | None:
    try:
        return trial(function, {name: ast.literal_eval(literal) for name, literal in literals.items()})
    except SyntaxError:
        return None


def states(text: str, value: Any) -> bool:
    """Whether the value's numbers stand in the text, one after another."""
    numbers = [float(top) / float(bottom or 1) for top, bottom in re.findall(FRACTION, text)]
    wanted = leaves(value)
    return any(same(numbers[start : start + len(wanted)], wanted, 1e-3, 1e-3) for start in range(len(numbers)))


def curve(function: Any, cases: list[dict[str, Any]]) -> Trial | None:
    """Across the first case's range, if the function works on each element of its one array by itself."""
    (name, first), *others = cases[0].items()
    if not (isinstance(first, np.ndarray) and first.dtype == float and all(np.isscalar(v) for _, v in others)):
        return None
    low, high = min(np.min(case[name]) for case in cases), max(np.max(case[name]) for case in cases)
    grid, fixed = rounded(np.linspace(low, high, POINTS).tolist(), 4), {key: plain(value) for key, value in others}
    whole, half = (trial(function, {name: points, **fixed}) for points in (grid, grid[::-2]))
    if whole and half and len(list(leaves(whole["value"]))) == POINTS and same(whole["value"][::-2], half["value"]):
        return whole
    return None


def add_trials(key: Key, checks: Checks, namespace: dict[str, Any]) -> None:
    """A docstring's example binds every answer, unless the basic part allows other values."""
    with undisturbed(key["seed"]), contextlib.redirect_stdout(Printed()):
        for name, record in key["records"].items():
            exercise, function = checks.exercises[name], namespace[name]
            lenient = [bool(part.measure or part.accept) for part in exercise.parts]
            if not inspect.isfunction(function) or lenient[0]:
                continue
            if found := example(function):
                record["example"] = found
            if any(lenient) or len(record["right"]) > 1 or "returned" in record["right"][0][0]:
                continue
            cases = [case.given for case in exercise.cases(exercise.parts[0], function, key["seed"])]
            parameters = list(inspect.signature(function).parameters)
            if parameters and list(cases[0]) == parameters and (found := curve(function, cases)):
                record["curve"] = found
