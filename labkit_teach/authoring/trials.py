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

LITERAL = r"\[[-\d.,\s\[\]]*\]|-?\d+(?:\.\d+)?(?:e-?\d+)?"
POINTS = 81


def trial(function: Any, inputs: dict[str, Any]) -> Trial | None:
    outcome = attempt(function, inputs)
    return Trial(inputs=inputs, value=rounded(outcome["values"][0], 9)) if outcome["values"] else None


def example(function: Any) -> Trial | None:
    """The docstring's example, if it gives each argument as `name = numbers`."""
    inputs = {}
    for name in inspect.signature(function).parameters:
        if not (found := re.findall(rf"\b{name} = ({LITERAL})(?![/\d])", function.__doc__ or "")):
            return None
        try:
            inputs[name] = ast.literal_eval(found[0])
        except SyntaxError:
            return None
    return trial(function, inputs)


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
    """Only where one result is right, and the first probe reports it as it is."""
    with undisturbed(key["seed"]), contextlib.redirect_stdout(Printed()):
        for name, record in key["records"].items():
            exercise, function = checks.exercises[name], namespace[name]
            unique = len(record["right"]) == 1 and not any(part.measure or part.accept for part in exercise.parts)
            if not (inspect.isfunction(function) and unique) or "returned" in record["right"][0][0]:
                continue
            cases = [case.given for case in exercise.cases(exercise.parts[0], function, key["seed"])]
            if found := example(function):
                record["example"] = found
            parameters = list(inspect.signature(function).parameters)
            if parameters and list(cases[0]) == parameters and (found := curve(function, cases)):
                record["curve"] = found
