"""Running a notebook. A step that hangs or crashes is killed, and the notebook is run again without it."""

import contextlib
import os
import subprocess
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import psutil
from msgspec import Struct, structs

from labkit.errors import LabkitError
from labkit.running.messages import Began, Channel, Job, Message, Probed, Step, Trouble

SECONDS, PROBE_SECONDS = 60, 10  # of CPU time, for one statement and for one exercise's probes
SLACK = 5  # a step that sleeps, or shares a busy machine, gets this many times its limit on the clock
INLINE_FIGURES = "module://matplotlib_inline.backend_inline"
SETTINGS = {"MPLBACKEND": INLINE_FIGURES, "OMP_NUM_THREADS": "1", "PYTHONHASHSEED": "0", "PYTHONUTF8": "1"}


class Run(Struct):
    stopped: dict[Step, str] = {}
    at_check: dict[str, Probed] = {}  # each exercise at its last check call
    at_end: dict[str, Probed] = {}
    troubles: list[Trouble] = []
    finished: bool = False


@contextlib.contextmanager
def spawn(module: str, argument: str, folder: Path) -> Iterator[tuple[int, Channel]]:
    """A new interpreter, by its process id, and the channel to it."""
    command, pipe = [sys.executable, "-P", "-m", module, argument], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, cwd=folder, env=os.environ | SETTINGS) as process:
        yield process.pid, Channel(process.stdout, process.stdin)


class Runner:
    def __init__(self, launch: Callable[[], contextlib.AbstractContextManager[tuple[int, Channel]]]) -> None:
        self.launch, self.tries_left = launch, 60

    def objection(self, process: psutil.Process, step: Step, spent: float) -> str:
        """Why the step must be stopped, if it must."""
        limit = PROBE_SECONDS if step.exercise else SECONDS
        return f"timed out after {limit} s" if spent > limit else ""

    def watch(self, process: psutil.Process, over: threading.Event) -> None:
        """Time the steps from outside, where the notebook's code cannot interfere, and kill the process in the end."""
        spent: dict[Step, float] = defaultdict(float)
        cpu, clock = 0.0, time.monotonic()
        with contextlib.suppress(psutil.NoSuchProcess):
            while not self.stopping and not over.wait(0.1):
                step, used, now = self.step, sum(process.cpu_times()[:2]), time.monotonic()
                if now - clock < 1:  # or this process was suspended, which is not the student's time
                    spent[step] += max(used - cpu, (now - clock) / SLACK)
                cpu, clock = used, now
                if reason := self.objection(process, step, spent[step]):
                    self.stopping[step] = reason
            process.kill()

    @contextlib.contextmanager
    def started(self, job: Job) -> Iterator[Channel]:
        """A watched process at work on the job. If it dies, the block just ends."""
        self.step, self.stopping, over = Step(), dict[Step, str](), threading.Event()
        with contextlib.suppress(EOFError, ConnectionError), self.launch() as (pid, channel):
            try:
                process = psutil.Process(pid) if (greeting := channel.receive()) == "ready" else None
            except (EOFError, psutil.NoSuchProcess):
                process, greeting = None, Trouble(Step(), "fault", "it ended at once")
            if not process:
                raise LabkitError(f"The process that runs notebooks could not start: {greeting.text}")
            (watchdog := threading.Thread(target=self.watch, args=(process, over), daemon=True)).start()
            try:
                with contextlib.suppress(ConnectionError):
                    channel.send(job)
                yield channel
            finally:
                over.set()
                watchdog.join()

    def run(self, job: Job, unsettled: Callable[[Run], list[str]]) -> Run:
        """`unsettled` says which exercises to probe again at the end of the notebook."""
        while True:
            run = Run(job.stopped)
            with self.started(job) as channel:
                self.listen(channel, run, unsettled)
            self.tries_left -= 1
            stopping = self.stopping or {self.step: "crashed the interpreter"}
            if run.finished or self.tries_left <= 0 or stopping.keys() <= job.stopped.keys():
                return run
            job = structs.replace(job, stopped=job.stopped | stopping)

    def messages(self, channel: Channel) -> Iterator[Message]:
        return iter(channel.receive, None)

    def listen(self, channel: Channel, run: Run, unsettled: Callable[[Run], list[str]]) -> None:
        for message in self.messages(channel):
            match message:
                case Began(step):
                    self.step = step
                case Probed(step):
                    (run.at_check if step.cell else run.at_end)[step.exercise] = message
                case Trouble(_, "fatal", text):
                    self.stopping[self.step] = text
                case Trouble():
                    run.troubles.append(message)
                case "end":
                    channel.send(unsettled(run))
            run.finished = message == "done"
            if run.finished or self.stopping:
                return
