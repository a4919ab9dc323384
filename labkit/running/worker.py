"""Inside the notebook's process: run each statement, probe the answers, and report plain data."""

import ast
import io
import os
import random
import sys
from pathlib import Path
from typing import Any

import numpy as np
from IPython.core.error import UsageError
from msgspec import structs

from labkit import session
from labkit.analysis import bound, parse_cell
from labkit.checking.evidence import describe
from labkit.checking.keys import Outcome
from labkit.errors import NotAttempted
from labkit.running.messages import FAULT, Began, Channel, Job, Probed, Step, Trouble
from labkit.running.shell import Shell

FOREIGN = ImportError, OSError, EOFError, UsageError
SHOW_FIGURES = ast.parse("__import__('matplotlib.pyplot').pyplot.show()").body[0]


class Worker:
    def __init__(self, job: Job, channel: Channel, shell: Any, lab: session.Lab) -> None:
        self.job, self.channel, self.shell, self.lab = job, channel, shell, lab
        self.step = Step()
        self.unset: set[str] = set()  # what failed statements would have defined
        session.prepared, lab.on_check, shell.on_command = lab, self.check, self.refuse

    def report(self, kind: Any, text: str) -> None:
        self.channel.send(Trouble(self.step, kind, text.encode(errors="replace").decode()))

    def refuse(self, command: str) -> None:
        self.report("foreign", f"has a shell or pip command, which was not run: {command[:60]}")

    def begin(self, step: Step) -> bool:
        """Whether to take the step. The runner times it, and leaves it out next time if it has to be stopped."""
        if wanted := step not in self.job.stopped:
            self.step = step
            self.channel.send(Began(step))
        return wanted

    def check(self, name: str, answer: Any) -> None:
        exercise, around = self.lab.checks.exercises[name], self.step
        step = structs.replace(around, exercise=name)
        try:
            if self.begin(step):
                self.channel.send(Probed(step, exercise.observe(answer, self.job.seed)))
            else:
                stopped = Outcome(values=[], error=f"Stopped: it {self.job.stopped[step]}")
                self.channel.send(Probed(step, [stopped] * len(exercise.parts)))
        except Exception as error:  # the answer's own errors are in its outcomes
            self.report("fault", describe(error))
        self.begin(around)

    def check_again(self, names: list[str]) -> None:
        for name in (name for name in names if name in self.shell.user_ns):
            self.check(name, self.shell.user_ns[name])

    def failed(self, error: BaseException) -> None:
        if isinstance(error, EOFError):
            self.report("foreign", "asks for input, and nobody is there to type it")
        elif isinstance(error, SystemExit):
            self.report("error", "calls exit()")
        elif isinstance(error, NotAttempted):
            self.unset.add(str(error))  # the exercise may be a variable
        elif not (isinstance(error, NameError) and error.name in self.unset):
            self.report("foreign" if isinstance(error, FOREIGN) else "error", f"raises {describe(error)}")

    def run_statement(self, step: Step, statement: ast.stmt, filename: str, show: bool) -> None:
        try:
            if self.begin(step):
                self.shell.run_statement(statement, filename, show)
                return
        except BaseException as error:
            self.failed(error)
        self.unset |= bound(statement)

    def run_cell(self, number: int, source: str) -> None:
        if not self.begin(Step(number)):
            return
        try:
            python, statements = parse_cell(source)
        except Exception as error:
            return self.failed(error)
        filename = self.shell.compile.cache(python, number)
        for index, statement in enumerate(statements):
            show = statement is statements[-1] and not python.rstrip().endswith(";")
            self.run_statement(Step(number, index), statement, filename, show)
        if (pyplot := sys.modules.get("matplotlib.pyplot")) and pyplot.get_fignums():
            self.run_statement(Step(number, len(statements)), SHOW_FIGURES, "<figures>", False)
            pyplot.close("all")

    def run(self) -> None:
        try:
            random.seed(0)
            np.random.seed(0)
            for number, source in self.job.cells.items():
                self.run_cell(number, source)
            self.begin(Step())
            self.channel.send("end")
            self.check_again(self.channel.receive(list[str]))
            self.channel.send("done")
        except Exception as error:  # the notebook's own errors never get here
            self.report("fatal", f"could not be run. {FAULT}: {describe(error)}")


def take_streams() -> Channel:
    """Keep standard input and output for the runner, and leave the notebook none."""
    channel = Channel(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    with open(os.devnull, "r+b") as nowhere:
        for stream in range(3):
            os.dup2(nowhere.fileno(), stream)
    sys.stdin = io.StringIO()
    sys.path.append("")  # for helper files, after the libraries
    return channel


if __name__ == "__main__":
    runner, ipython, quiet_lab = take_streams(), Shell.start(), session.Lab(Path(sys.argv.pop()), quiet=True)
    runner.send("ready")
    Worker(runner.receive(Job), runner, ipython, quiet_lab).run()
