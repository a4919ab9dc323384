"""Timing a notebook's process from outside, where its code cannot interfere."""

import contextlib
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

import psutil

from labkit.running.messages import Step

PROBE_SECONDS = 10
SLACK = 5  # a step that sleeps, or shares a busy machine, gets this many times its CPU limit on the clock
SUSPENDED = 1  # seconds without a tick


@dataclass(eq=False)
class Allowance:
    """The time that one notebook may take."""

    seconds: float = 60  # of CPU time, for one statement
    left: float = 1800  # on the clock, for all its tries together
    hung: set[Step] = field(default_factory=set)
    passed: set[Step] = field(default_factory=set)

    def limit(self, step: Step) -> float:
        """One endless function can hang many statements, so after two, new ones get less time."""
        brief = step.exercise or (len(self.hung) >= 2 and step not in self.passed)
        return min(self.seconds, PROBE_SECONDS) if brief else self.seconds


class Watchdog(threading.Thread):
    """Kills the process when a step is late, when `excess` gives a reason, or once `over` is set."""

    def __init__(self, pid: int, allowance: Allowance, excess: Callable[[psutil.Process], str]) -> None:
        super().__init__(daemon=True)
        self.process, self.allowance, self.excess = psutil.Process(pid), allowance, excess
        self.step = self.culprit = Step()
        self.reason, self.over = "", threading.Event()

    def run(self) -> None:
        spent: dict[Step, float] = defaultdict(float)
        with contextlib.suppress(psutil.NoSuchProcess), contextlib.ExitStack() as stack:
            stack.callback(self.process.kill)
            cpu, clock = 0.0, time.monotonic()
            while not (self.reason or self.over.wait(0.1)) and self.allowance.left > 0:
                step, used, now = self.step, sum(self.process.cpu_times()[:2]), time.monotonic()
                if now - clock < SUSPENDED:  # Ctrl-Z or a closed lid is not the student's time
                    spent[step] += max(used - cpu, (now - clock) / SLACK)
                    self.allowance.left -= now - clock
                cpu, clock, self.culprit = used, now, step
                if spent[step] > (limit := self.allowance.limit(step)):
                    self.allowance.hung |= set() if step.exercise else {step}
                    self.reason = f"timed out after {limit:g} s"
                else:
                    self.reason = self.excess(self.process)
