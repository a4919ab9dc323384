"""Keys: what a lab's probes gave on its solution and on its known mistakes."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, NotRequired, TypedDict, cast

from labkit.checking.choices import Concept
from labkit.errors import LabkitError

if TYPE_CHECKING:  # reading a key needs no NumPy
    from labkit.probes import Outcome

FORMAT = 2


class Mistake(TypedDict):
    why: str
    outcomes: list["Outcome"]


class Record(TypedDict):
    """What one exercise's probes gave on the solution and on its known mistakes."""

    needs: list[str]  # the exercises that the solution builds on
    given: list[list[str]]  # for each part and case, the inputs as text
    right: list[list["Outcome"]]  # the solution's outcomes, then those of any accepted alternative
    mistakes: dict[str, Mistake]
    carried: dict[str, list[list["Outcome"]]]  # right answers' outcomes under an earlier "exercise/mistake"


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
