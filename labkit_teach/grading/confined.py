"""The grader's runner, which holds a notebook to all its limits and takes nothing that it says on trust."""

import contextlib
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import psutil
from msgspec import msgpack, structs

from labkit.running.messages import Began, Channel, Message, Step, Trouble
from labkit.running.runner import PROBE_SECONDS, Runner
from labkit_teach.grading.limits import excess
from labkit_teach.grading.settings import MB
from labkit_teach.grading.tasks import Relayed, Shown

MAX_SENT, MESSAGE_WEIGHT = 256 * MB, 1000  # in one try; each message counts as that many bytes more
MAX_TROUBLES, MAX_TEXT = 60, 600


@dataclass(eq=False)
class Allowance:
    """The time that one notebook may take."""

    seconds: float = 60  # of CPU time, for one statement
    left: float = 1800  # on the clock, for all its tries and passes together
    hung: int = 0  # statements
    passed: set[Step] = field(default_factory=set)

    def limit(self, step: Step) -> float:
        """One endless function can hang many statements, so after two, new ones get less time."""
        brief = step.exercise or (self.hung >= 2 and step not in self.passed)
        return min(self.seconds, PROBE_SECONDS) if brief else self.seconds


class Confined(Runner):
    def __init__(
        self,
        launch: Callable[[], contextlib.AbstractContextManager[tuple[int, Channel]]],
        allowance: Allowance,
        folder: Path,
    ) -> None:
        super().__init__(launch)
        self.allowance, self.folder, self.clock = allowance, folder, time.monotonic()
        self.relay: Callable[[bytes], bytes] | None = None  # to the solution's process, in a second pass
        self.shown: list[Shown] = []  # in the last try

    def objection(self, process: psutil.Process, step: Step, spent: float) -> str:
        before, self.clock = self.clock, time.monotonic()
        self.allowance.left -= min(self.clock - before, 1)  # a longer gap is a suspension
        if self.allowance.left <= 0:
            self.tries_left = 0
            return "ran out of time"
        if spent > (limit := self.allowance.limit(step)):
            self.allowance.hung += not step.exercise
            return f"timed out after {limit:g} s"
        return excess(self.folder, process.num_threads())

    def messages(self, channel: Channel) -> Iterator[Message]:
        self.shown, sent, troubles = [], 0, 0
        while sent < MAX_SENT:
            match message := channel.receive(Message | Shown | Relayed):
                case Shown():
                    self.shown.append(message)
                case Relayed(content):
                    channel.send(Relayed(self.relay(content) if self.relay else b""))
                case Trouble(_, kind, text):
                    if (troubles := troubles + 1) <= MAX_TROUBLES or kind == "fatal":
                        yield structs.replace(message, text=text[:MAX_TEXT])
                case Began(step) if len(step.exercise) > MAX_TEXT:
                    return
                case _:
                    if isinstance(message, Began):
                        self.allowance.passed.add(self.step)
                    yield message
            sent += MESSAGE_WEIGHT + len(msgpack.encode(message))
