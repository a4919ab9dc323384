"""Inside the notebook's process: run the cells, probe the answers, and report plain data."""

import io
import json
import os
import random
import sys
import tempfile
import threading
from typing import Any

import numpy as np

from labkit import session, waiting
from labkit.checking.evidence import describe
from labkit.checking.keys import Outcome
from labkit.running import sandbox
from labkit.running.job import Job
from labkit.running.limits import FIGURE_SIZE, FIGURES, MESSAGE, PRINTED, excess
from labkit.running.shell import Output, Stopped, picture, shell


class Worker:
    """Also stands in for the notebook's `lab`: a check reports what the probes saw, and gives no verdict."""

    def __init__(self, job: Job, pipe: Any) -> None:
        self.job, self.pipe = job, pipe
        self.lab = session.Lab(job.checks, on_check=self.check, quiet=True)
        self.checks = self.lab.checks
        self.cell = self.statement = self.figures = 0
        self.output = Output()
        self.checked: dict[str, Any] = {}

    def send(self, *message: Any) -> None:
        self.pipe.send_bytes(json.dumps(message).encode())

    def begin(self, step: str) -> None:
        """The runner times each step, and knows which one to leave out if this process has to be killed."""
        if self.job.data and self.job.folder and (code := excess(self.job.folder, threading.active_count())):
            os._exit(code)  # now, while the step that did it is still the last one begun
        if step in self.job.skip:
            raise Stopped(self.job.skip[step])
        self.send("step", step)

    @property
    def step(self) -> str:
        return f"cell {self.cell}.{self.statement}"

    def next_statement(self) -> None:
        self.statement += 1
        self.begin(self.step)

    def accident(self, text: str) -> None:
        self.send("accident", f"Cell {self.cell} {text}")

    def figure(self, figure: Any) -> None:
        self.figures += 1
        if self.figures <= FIGURES and len(image := picture(figure)) <= FIGURE_SIZE:
            self.send("figure", self.cell, image)
        elif self.figures == FIGURES + 1:
            self.accident(f"draws a figure beyond the first {FIGURES}, which alone are kept")

    def probe(self, when: str, name: str, answer: Any) -> None:
        exercise = self.checks.exercises[name]
        try:
            self.begin(f"probe {name} {self.step}")
            seen = exercise.observe(answer, self.job.seed)
            if len(json.dumps(seen)) > MESSAGE // 2:
                raise Stopped("gave too large a result")
        except Stopped as reason:
            seen = [Outcome(values=[], error=f"Stopped: it {reason}")] * len(exercise.parts)
        self.send(when, name, seen)
        self.begin(self.step)

    def check(self, name: str, answer: Any) -> None:
        if name in self.checks.exercises:
            self.checked[name] = shell.user_ns.get(name, answer)
            self.probe("at_check", name, answer)

    def run_cell(self, source: str) -> None:
        self.statement, self.output.kept, self.output.size, shell.from_colab = -1, "", 0, False
        sys.stdout = sys.stderr = self.output
        try:
            self.next_statement()
        except Stopped:
            return
        result = shell.run_cell(source)
        error = result.error_before_exec or result.error_in_exec
        if isinstance(error, EOFError):
            self.accident("asks for input, and nobody is there to type it")
        elif isinstance(error, SystemExit):
            self.accident("calls exit()")
        elif error is not None and not isinstance(error, Stopped):
            self.accident(f"raises {describe(error)}")
        if self.output.size > PRINTED:
            self.accident(f"prints {self.output.size:,} characters; the output was capped")
        if self.output.kept:
            self.send("text", self.cell, self.output.kept)

    def run(self) -> None:
        session.prepared = self.lab
        shell.on_statement, shell.on_figure, shell.on_accident = self.next_statement, self.figure, self.accident
        waiting.install(self.checks.exercises)
        random.seed(0)
        np.random.seed(0)
        for number, source in self.job.cells.items():
            self.cell = number
            self.run_cell(source)
        self.cell = self.statement = 0
        self.begin(self.step)
        for name in (name for name, answer in self.checked.items() if shell.user_ns.get(name, answer) is not answer):
            self.send("accident", f"`{name}` is given another value after its last check; the better one counts")
        self.send("end")
        for name in json.loads(self.pipe.recv_bytes()):
            if name in shell.user_ns:
                self.probe("at_end", name, shell.user_ns[name])
        self.send("done")


def work(job: Job, pipe: Any) -> None:
    try:
        assert job.folder
        os.chdir(job.folder)
        for stream in range(3):
            os.dup2(nowhere := os.open(os.devnull, os.O_RDWR), stream)
            os.close(nowhere)
        sys.stdin, sys.argv = io.StringIO(), ["ipykernel_launcher"]
        sys.path.append("")
        if job.data:
            tempfile.tempdir = os.environ["HOME"] = str(job.folder)
        worker = Worker(job, pipe)
        if sys.platform == "linux":
            sandbox.confine(job.isolation, [job.data] if job.data else [], job.folder, keep=pipe.fileno())
    except Exception as error:
        pipe.send_bytes(describe(error).encode())
    else:
        pipe.send_bytes(b"ready")
        pipe.recv_bytes()  # the watchdog is in place
        worker.run()
    os._exit(0)  # without waiting for the notebook's threads
