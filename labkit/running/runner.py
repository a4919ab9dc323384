"""Running a notebook. A step that hangs or crashes is killed, and the notebook is run again without it."""

import contextlib
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from msgspec import structs

from labkit.checking.values import plain
from labkit.errors import LabkitError
from labkit.running.messages import Began, Channel, Job, Probed, Relayed, Shown, Step, Trouble
from labkit.running.watchdog import Allowance, Watchdog

MAX_TRIES, MAX_TROUBLES, MAX_MESSAGES, MAX_RECEIVED = 60, 60, 200_000, 256 * 2**20
SETTINGS = {
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "OMP_NUM_THREADS": "1",
    "PYTHONHASHSEED": "0",  # the same notebook gives the same grade
    "PYTHONUTF8": "1",
}


@dataclass
class Run:
    at_check: dict[str, Probed] = field(default_factory=dict)  # each exercise at its last check call
    at_end: dict[str, Probed] = field(default_factory=dict)
    troubles: list[Trouble] = field(default_factory=list)
    shown: list[Shown] = field(default_factory=list)
    stopped: dict[Step, str] = field(default_factory=dict)
    finished: bool = False


@contextlib.contextmanager
def spawn(module: str, argument: str, folder: Path) -> Iterator[tuple[int, Channel]]:
    """A new interpreter, by its process id, and the channel to it."""
    command, pipe = [sys.executable, "-P", "-m", module, argument], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, cwd=folder, env=os.environ | SETTINGS) as process:
        assert process.stdin and process.stdout
        try:
            yield process.pid, Channel(process.stdout, process.stdin)
        finally:
            process.kill()


@dataclass
class Runner:
    launch: Callable[[], contextlib.AbstractContextManager[tuple[int, Channel]]]
    allowance: Allowance
    excess: Callable[[Any], str] = lambda process: ""
    relay: Callable[[bytes], bytes] = lambda content: b""

    @contextlib.contextmanager
    def started(self, job: Job) -> Iterator[tuple[Channel, Watchdog]]:
        """A watched process at work on the job. If it dies, the block just ends."""
        with contextlib.suppress(EOFError, ConnectionError), self.launch() as (pid, channel):
            greeting = Trouble(Step(), "fault", "it ended at once")
            with contextlib.suppress(EOFError):
                greeting = channel.receive()
            if isinstance(greeting, Trouble):
                raise LabkitError(f"The process that runs notebooks could not start: {greeting.text}")
            (dog := Watchdog(pid, self.allowance, self.excess)).start()
            try:
                channel.send(job)
                yield channel, dog
            finally:
                dog.over.set()
                dog.join()

    def run(self, job: Job, unsettled: Callable[[Run], list[str]]) -> Run:
        """`unsettled` says which exercises to probe again at the end of the notebook."""
        for _ in range(MAX_TRIES):
            run = Run(stopped=job.stopped)
            with self.started(job) as (channel, dog):
                self.listen(job, channel, dog, run, unsettled)
            step = dog.culprit if dog.reason else dog.step
            if run.finished or self.allowance.left <= 0 or step in job.stopped:
                break
            fatal = [trouble.text for trouble in run.troubles if trouble.kind == "fatal"]
            job = structs.replace(
                job, stopped=job.stopped | {step: (fatal or [dog.reason or "crashed the interpreter"])[0]}
            )
        return run

    def listen(
        self, job: Job, channel: Channel, dog: Watchdog, run: Run, unsettled: Callable[[Run], list[str]]
    ) -> None:
        for _ in range(MAX_MESSAGES):
            match channel.receive() if channel.received < MAX_RECEIVED else None:
                case Began(step):
                    self.allowance.passed.add(dog.step)
                    dog.step = step
                case Probed(step, outcomes) as probed if step.exercise in job.exercises:
                    with contextlib.suppress(ValueError, RecursionError):
                        for outcome in outcomes:
                            outcome["values"] = [plain(value) for value in outcome.get("values", [])]
                        (run.at_check if step.cell else run.at_end)[step.exercise] = probed
                case Trouble(step, kind, text):
                    if len(run.troubles) < MAX_TROUBLES or kind == "fatal":
                        run.troubles.append(Trouble(step, kind, text[:600]))
                    if kind == "fatal":
                        return
                case Shown() as shown:
                    run.shown.append(shown)
                case Relayed(content):
                    channel.send(Relayed(self.relay(content)))
                case "end":
                    channel.send(unsettled(run))
                case last:
                    run.finished = last == "done"
                    return
