"""What a checks file is made of, and how its probes are run on an answer."""

import contextlib
import copy
import json
import random
import runpy
import traceback
import warnings
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from labkit.checking.evidence import describe, habits, witness
from labkit.checking.figures import offstage
from labkit.checking.keys import Outcome
from labkit.errors import LabkitError


class Case(NamedTuple):
    """One try of an answer: the inputs by name, and what came back."""

    given: dict[str, Any]
    value: Any
    meddled: bool = False  # the call changed an array or a table that it was given


type Answer = Any
type Array = Any
Random = np.random.RandomState
type Cases = Iterator[Case]
type Probe = Callable[[Answer, Random], Cases]


def call(function: Answer, /, **given: Any) -> Case:
    """Call with copies of the inputs, by position. Their names serve to show them to the student."""
    copies = copy.deepcopy(list(given.values()))
    with offstage():
        value = function(*copies)
    return Case(given, value, any(map(changed, given.values(), copies)))


def attempt(function: Answer, inputs: dict[str, Any]) -> Outcome:
    """One call outside any part. Lists stand for arrays, of integers where that is how they are written."""
    arrays = {name: np.array(value) if isinstance(value, list) else value for name, value in inputs.items()}
    with undisturbed(0):
        return witness(lambda watched: [call(watched, **arrays)], function)


def changed(before: Any, after: Any) -> bool:
    if isinstance(before, np.ndarray):
        return bool(before.tobytes() != after.tobytes())
    return hasattr(before, "equals") and not before.equals(after)


@dataclass
class Part:
    title: str
    points: float
    probe: Probe
    rtol: float = 1e-6
    atol: float = 1e-9
    measure: Callable[[Any], Any] | None = None  # from a case's value to the properties that matter
    accept: Callable[[Any, Any], bool] | None = None  # (got, expected), where closeness is not the test


@dataclass
class Exercise:
    name: str
    hints: Sequence[str] = ()
    parts: list[Part] = field(default_factory=list)

    def part(self, title: str, points: float, **comparison: Any) -> Callable[[Probe], Probe]:
        """Add the decorated probe as a part. List the basic part first and the special cases after it."""

        def add(probe: Probe) -> Probe:
            self.parts.append(Part(title, points, probe, **comparison))
            return probe

        return add

    @property
    def points(self) -> float:
        return sum(part.points for part in self.parts)

    def cases(self, part: Part, answer: Answer, seed: int) -> Cases:
        """RandomState, unlike Generator, gives the same stream in every version of NumPy."""
        return part.probe(answer, Random([seed, zlib.crc32(f"{self.name}/{part.title}".encode())]))

    def observe(self, answer: Answer, seed: int) -> list[Outcome]:
        """Run every part's probe on the answer."""
        with undisturbed(seed):
            outcomes = [witness(partial(self.cases, part, seed=seed), answer) for part in self.parts]
        outcomes[0]["habits"] |= habits(answer)
        return outcomes


@dataclass
class Checks:
    """A lab's checks file, loaded."""

    exercises: dict[str, Exercise]
    assessed: bool

    @property
    def graded(self) -> dict[str, Exercise]:
        """The exercises that carry points. The others are practice."""
        return {name: exercise for name, exercise in self.exercises.items() if exercise.points}

    @classmethod
    def load(cls, path: Path) -> "Checks":
        names = run_file(path)
        exercises = {item.name: item for item in names.values() if isinstance(item, Exercise)}
        key = path.with_suffix(".json")
        for name, concept in (json.loads(key.read_bytes()) if key.is_file() else {}).get("concepts", {}).items():
            if concept["points"]:
                exercises.setdefault(name, Exercise(name, parts=[Part("the answer", concept["points"], chosen)]))
        return cls(exercises, bool(names.get("ASSESSED")))


def chosen(choice: Answer, rng: Random) -> Cases:
    """The probe of a concept question. One that carries points counts as an exercise."""
    yield Case({}, None if choice is ... else str(choice))


def run_file(path: Path) -> dict[str, Any]:
    """The names that an author's file defines, or an error that names its line."""
    try:
        return runpy.run_path(str(path))
    except Exception as error:
        lines = [step.lineno for step in traceback.extract_tb(error.__traceback__) if step.filename == str(path)]
        raise LabkitError(f"{path}{f', line {lines[-1]}' if lines else ''}: {describe(error)}") from error


@contextlib.contextmanager
def undisturbed(seed: int) -> Iterator[None]:
    """Keep the notebook's random state and warning settings from a probe, and the probe's from it."""
    states = random.getstate(), np.random.get_state()
    random.seed(seed)
    np.random.seed(seed)
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"), offstage():
            yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])
