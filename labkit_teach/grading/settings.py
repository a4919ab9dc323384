"""How notebooks are run for grading."""

from dataclasses import dataclass
from typing import Literal

MB = 2**20

# "sandbox" is Landlock with a system-call filter. "user" is for a disposable container that runs as root: the
# code runs as `nobody`, inside as much of the sandbox as the container's kernel offers.
type Isolation = Literal["sandbox", "user", "none"]


@dataclass(frozen=True)
class Settings:
    isolation: Isolation = "sandbox"
    seconds: float = 60  # of CPU time, for one top-level statement
    patience: float = 0  # seconds on the clock for one notebook, all tries together; 0 allows 30 statements' worth
    memory: int = 2048 * MB  # beyond the libraries that are loaded already
    everything: bool = False  # run the cells that the grade does not need, too
