"""Watching a notebook's process from outside, where its code cannot interfere."""

import contextlib
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import psutil

from labkit.running.limits import REASONS, excess

PATIENCE = 5  # a step that sleeps, or shares a busy machine, gets this many times its CPU limit on the clock


class Watchdog(threading.Thread):
    def __init__(self, pid: int, limit: Callable[[str], float], scratch: Path | None, stop: Callable[[], bool]) -> None:
        super().__init__(daemon=True)
        self.process, self.limit, self.scratch, self.stop = psutil.Process(pid), limit, scratch, stop
        self.step = self.late = ""  # the step under way, and the one that timed out
        self.reason = ""  # why the process was killed
        self.over = threading.Event()

    def run(self) -> None:
        spent: dict[str, float] = defaultdict(float)
        cpu, clock = 0.0, time.monotonic()
        with contextlib.suppress(psutil.NoSuchProcess):
            try:
                while not (self.reason or self.over.wait(0.1) or self.stop()):
                    step, used, now = self.step, sum(self.process.cpu_times()[:2]), time.monotonic()
                    spent[step] += max(used - cpu, (now - clock) / PATIENCE)
                    cpu, clock = used, now
                    if spent[step] > self.limit(step):
                        self.reason, self.late = f"timed out after {self.limit(step):g} s", step
                    elif self.scratch:
                        self.reason = REASONS.get(excess(self.scratch, self.process.num_threads()), "")
            finally:
                self.process.kill()
