"""What the runner hands to a notebook's process, and what comes back."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from labkit.checking.keys import Outcome
from labkit.running.limits import PROBE_SECONDS, SECONDS

# "sandbox" is Landlock with a system-call filter. "user" is for a disposable container that runs as root: the
# code runs as `nobody`, inside as much of the sandbox as the container's kernel offers.
Isolation = Literal["sandbox", "user", "none"]


@dataclass(frozen=True)
class Job:
    cells: dict[int, str]  # the code cells, by their place in the notebook, from 1
    checks: Path
    seed: int
    isolation: Isolation
    data: Path | None = None  # laid out in a scratch folder as in the course, unless there is a `folder`
    folder: Path | None = None
    seconds: float = SECONDS
    patience: float = 1800  # seconds on the clock for the whole notebook, all tries together
    skip: dict[str, str] = field(default_factory=dict)  # steps that ended an earlier try, with the reason

    @property
    def probe_seconds(self) -> float:
        return min(self.seconds, PROBE_SECONDS)


@dataclass
class Run:
    at_check: dict[str, list[Outcome]] = field(default_factory=dict)  # each exercise at its last check call
    at_end: dict[str, list[Outcome]] = field(default_factory=dict)
    accidents: list[str] = field(default_factory=list)
    text: dict[int, str] = field(default_factory=dict)
    figures: list[tuple[int, str]] = field(default_factory=list)
    cut_short: bool = False  # some step had to be stopped
    finished: bool = False


def start(job: Job, pipe: Any) -> None:
    """The new process begins here, so that the runner itself need not import IPython."""
    from labkit.running.worker import work

    work(job, pipe)
