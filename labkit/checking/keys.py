"""Keys: what a lab's probes gave on its solution and on its known mistakes."""

import json
from pathlib import Path
from typing import Any, NotRequired, TypedDict, cast

from labkit.checking.choices import Concept
from labkit.errors import LabkitError

FORMAT = 2


class Outcome(TypedDict, total=False):
    """What one probe saw: a plain value for each case, up to the error or the stub that stopped it."""

    values: list[Any]
    error: str
    waits: str
    returned: Any  # all that the first call gave, of which a probe may report only a piece
    printed: str
    habits: dict[str, str]  # rules' names, each with the piece of code that it is about


class Mistake(TypedDict):
    why: str
    outcomes: list[Outcome]


class Factor(TypedDict):
    """A number that comes from a part's inputs, such as `len(y)`, with its value in each case."""

    kind: str
    label: str
    values: list[float]


class Slip(TypedDict):
    """What a right answer gives after one small change, or a known mistake, in the first part that it then fails."""

    name: str
    why: str
    part: int
    values: list[Any]


class Trial(TypedDict):
    """One more call that only the self-check makes, with the solution's result. Lists stand for arrays."""

    inputs: dict[str, Any]
    value: Any


class Record(TypedDict):
    """What one exercise's probes gave on the solution and on its known mistakes."""

    needs: list[str]  # the exercises that the solution builds on
    given: list[list[str]]  # for each part and case, the inputs as text
    right: list[list[Outcome]]  # the solution's outcomes, then those of any accepted alternative
    mistakes: dict[str, Mistake]
    carried: dict[str, list[list[Outcome]]]  # right answers' outcomes under an earlier "exercise/mistake"
    factors: NotRequired[dict[str, list[Factor]]]  # by the part's title
    slips: NotRequired[list[Slip]]
    example: NotRequired[Trial]  # the docstring's
    curve: NotRequired[Trial]  # of a function of one variable, which is its first input


class Key(TypedDict):
    """A lab's records for one seed: public beside the checks, secret beside the solutions."""

    format: int
    sources_hash: str  # of the code and the data that the records were made from
    seed: int
    form_only: bool
    records: dict[str, Record]
    concepts: NotRequired[dict[str, Concept]]


def load_key(path: Path) -> Key:
    stored = json.loads(path.read_bytes())
    if stored.setdefault("format", 1) > FORMAT:
        raise LabkitError(f"{path} was made by a newer labkit. Upgrade labkit to use it.")
    if stored["format"] == 1:
        stored["sources_hash"] = stored.pop("digest")
    return cast(Key, stored)
