"""Running notebooks. A step that hangs or crashes is killed, and the notebook is run again without it."""

import contextlib
import json
import multiprocessing
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from labkit.checking.keys import Outcome
from labkit.checking.values import plain
from labkit.errors import LabkitError
from labkit.running.job import Job, Run, start
from labkit.running.limits import FIGURES, KEPT_TEXT, MB, MESSAGE, MESSAGES, REASONS
from labkit.running.watchdog import Watchdog

FORKS = sys.platform == "linux"  # Windows has no fork, and on macOS it is not safe
SETTINGS = {
    "PATH": os.defpath,
    "LANG": "C.UTF-8",
    "PYTHONHASHSEED": "0",  # the same notebook gives the same grade
    "PYTHONSAFEPATH": "1",  # a file in the current folder is never imported
    "OMP_NUM_THREADS": "1",
    "MALLOC_MMAP_THRESHOLD_": str(32 * MB),  # NumPy's temporary arrays reuse their pages
    "MALLOC_TRIM_THRESHOLD_": str(64 * MB),
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",  # and a growing heap takes fewer page faults
}
MAX_TRIES, MAX_ACCIDENTS = 60, 60
Unsettled = Callable[[Run], list[str]]  # which exercises to probe again at the end of the notebook


@contextlib.contextmanager
def environment(variables: dict[str, str]) -> Iterator[None]:
    before = dict(os.environ)
    os.environ.clear()
    os.environ.update(variables)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)


@contextlib.contextmanager
def scratch(job: Job) -> Iterator[Path]:
    """An empty working folder, with the course's data beside it as the student had it."""
    if job.folder or not job.data:
        yield job.folder or Path.cwd()
        return
    temporary = tempfile.TemporaryDirectory(prefix="labkit-", ignore_cleanup_errors=True)
    root = Path(temporary.name)
    try:
        root.chmod(0o711)
        for folder in "work", "notebooks/checks":
            (root / folder).mkdir(parents=True)
        try:
            (root / "data").symlink_to(job.data)
        except OSError:  # Windows lets few users make links
            shutil.copytree(job.data, root / "data")
        yield root / "work"
    finally:
        try:
            temporary.cleanup()
        except RecursionError:  # folders nested more deeply than Python can follow
            subprocess.run(["rm", "-rf", root], check=False)


def outcome(raw: Any) -> Outcome:
    """The process is the student's, so nothing that it sends is taken on trust."""
    clean = Outcome(values=[plain(value) for value in raw["values"][:100]], meddled="meddled" in raw)
    if "error" in raw:
        clean["error"] = str(raw["error"])[:600]
    if "waits" in raw:
        clean["waits"] = str(raw["waits"])[:100]
    return clean


def take(message: Any, job: Job, run: Run) -> None:
    match message:
        case ["at_check" | "at_end" as when, str(name), list(seen)] if len(getattr(run, when)) < 100:
            getattr(run, when)[name] = [outcome(raw) for raw in seen[:100]]
        case ["accident", str(text)]:
            if len(run.accidents) < MAX_ACCIDENTS and text[:600] not in run.accidents:
                run.accidents.append(text[:600])
        case ["text", int(cell), str(text)] if cell in job.cells:
            run.text[cell] = text[:KEPT_TEXT]
        case ["figure", int(cell), str(image)] if len(run.figures) < FIGURES:
            run.figures.append((cell, image))
        case _:
            raise ValueError("not a message")


class Runner:
    """On Linux a server imports the libraries once, and forks before it is told anything about a notebook."""

    def __init__(self, modules: Iterable[str] = ()) -> None:
        self.stop = threading.Event()
        self.lock = threading.Lock()  # multiprocessing's list of children is not safe across threads
        kept = {name: value for name, value in os.environ.items() if name in ("HOME", "LD_LIBRARY_PATH", "PYTHONPATH")}
        self.context: Any = multiprocessing.get_context("forkserver" if FORKS else "spawn")
        if FORKS:
            from multiprocessing import forkserver

            self.context.set_forkserver_preload([*modules, "labkit.commands", "labkit.running.warm"])
            with environment(kept | SETTINGS):
                forkserver.ensure_running()

    def run(self, job: Job, unsettled: Unsettled) -> Run:
        deadline = time.monotonic() + job.patience
        passed: set[str] = set()

        def limit(step: str) -> float:
            """One endless function can hang many cells, so after two, new statements get less time."""
            hung = sum(name.startswith("cell") and why.startswith("timed") for name, why in job.skip.items())
            return job.probe_seconds if step.startswith("probe") or (hung >= 2 and step not in passed) else job.seconds

        for _ in range(MAX_TRIES):
            run, steps, reason = self.attempt(job, unsettled, limit, deadline)
            if self.stop.is_set():
                raise KeyboardInterrupt
            if run.finished or time.monotonic() > deadline or steps[-1] in job.skip:
                break
            job = replace(job, skip=job.skip | {steps[-1]: reason})
            passed.update(steps)
        stopped = []
        for step, why in job.skip.items():
            kind, name, *_ = *step.split(), "", ""
            stopped.append(
                f"The check of `{name}` {why}" if kind == "probe" else f"Cell {name.partition('.')[0]} {why}"
            )
        run.accidents[:0] = dict.fromkeys(stopped + ([] if run.finished else ["The notebook never reached its end"]))
        run.cut_short = bool(job.skip) or not run.finished
        return run

    def attempt(
        self, job: Job, unsettled: Unsettled, limit: Callable[[str], float], deadline: float
    ) -> tuple[Run, list[str], str]:
        """One try. Also gives the steps that were begun, and what became of the last."""
        run, steps, received = Run(), ["cell 0"], 0
        pipe, their_pipe = self.context.Pipe()
        with pipe, scratch(job) as folder:
            process = self.context.Process(target=start, args=(replace(job, folder=folder), their_pipe), daemon=True)
            try:
                with self.lock, their_pipe:
                    process.start()
                greeting = pipe.recv_bytes().decode()
            except (EOFError, ConnectionError):
                greeting = "it ended at once"
            if greeting != "ready":
                raise LabkitError(f"The process that runs notebooks could not start: {greeting}")
            dog = Watchdog(
                process.pid,
                limit,
                folder if job.data else None,
                lambda: self.stop.is_set() or time.monotonic() > deadline,
            )
            dog.start()
            try:
                pipe.send_bytes(b"go")
                while not run.finished:
                    data = pipe.recv_bytes(MESSAGE)
                    if (received := received + len(data) + 1000) > MESSAGES:
                        raise ValueError("too many messages")
                    match json.loads(data):
                        case ["step", str(step)]:
                            steps.append(step[:100])
                            dog.step = steps[-1]
                        case ["end"]:
                            pipe.send_bytes(json.dumps(unsettled(run)).encode())
                        case ["done"]:
                            run.finished = True
                        case message:
                            take(message, job, run)
            except (EOFError, OSError, ValueError, TypeError, KeyError, OverflowError, RecursionError):
                pass  # the process died, or is about to be killed for talking nonsense
            finally:
                dog.over.set()
                dog.join()
                with self.lock:
                    process.join()
        reason = dog.reason or REASONS.get(process.exitcode, "crashed the interpreter")
        return run, [*steps, dog.late or steps[-1]], reason
