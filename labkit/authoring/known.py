"""Other answers than the solution's: the decorators of a mistakes file, and loading one."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from labkit.analysis import bound, statements
from labkit.errors import LabkitError
from labkit.probes import run_file


@dataclass
class Known:
    exercise: str
    answer: Any
    why: str | None = None  # None for an answer that is right
    carry: bool = False
    through: str | None = None  # for a route, the earlier exercise that it takes


def mistake(exercise: str, why: str, carry: bool = True) -> Callable[[Any], Known]:
    """Mark a wrong answer, with its diagnosis. With `carry`, later exercises are judged in its light."""
    return lambda answer: Known(exercise, answer, why, carry)


def accepted(exercise: str) -> Callable[[Any], Known]:
    """Mark an answer that earns full credit."""
    return lambda answer: Known(exercise, answer)


def route(exercise: str, through: str) -> Callable[[Any], Known]:
    """Mark a function that takes an earlier exercise's answer and builds this one's from it.

    Slips are then carried forward along this route too, although the solution does not take it.
    """
    return lambda build: Known(exercise, build, through=through)


def load_known(path: Path, namespace: dict[str, Any]) -> dict[str, Known]:
    """The file's answers by name. In the file, `import solution` gives the solution notebook's names."""
    sys.modules["solution"] = solution = ModuleType("solution")
    vars(solution).update({name: value for name, value in namespace.items() if not name.startswith("__")})
    names = run_file(path) if path.is_file() else {}
    known = {name: item for name, item in names.items() if isinstance(item, Known)}
    defined = [name for s in statements(path.read_text("utf-8")) for name in bound(s)] if known else []
    if twice := [name for name in known if defined.count(name) > 1]:
        raise LabkitError(f"{path} defines `{twice[0]}` twice. Give each a name of its own.")
    for item in known.values():
        if item.exercise in namespace and not callable(namespace[item.exercise]):
            item.answer = item.answer()  # the exercise is a plain value, and the function computes one
    return known
