"""The fork server. It loads the libraries once, and forks before it is told anything about a notebook.

Windows has no fork, and on macOS it is not safe, so there this module runs one notebook and ends.
"""

import contextlib
import gc
import importlib
import os
import signal
import socket
import sys
import tempfile
from pathlib import Path
from typing import Any, NoReturn

import msgspec

from labkit import waiting
from labkit.analysis import parse_cell
from labkit.checking.evidence import describe
from labkit.running.messages import Step, Trouble
from labkit.running.shell import Shell
from labkit.running.worker import take_streams
from labkit.session import Lab
from labkit_teach.grading import sandbox
from labkit_teach.grading.tasks import FirstPass, Fork, SecondPass, Serve, Setup
from labkit_teach.grading.workers import WORKERS, Formatter, Publisher

# Whatever a library does on first use happens here once, and not in each notebook's process.
REHEARSALS = {
    "numpy.random": """
import numpy
numpy.unique(numpy.random.default_rng(0).normal(size=3)), numpy.median([1])

def answer(*inputs):
    return [numpy.log(inputs[0]) for each in inputs]

for exercise in checks.graded.values():
    exercise.observe(answer, 0)
""",
    "pandas": """
import io, pandas
table = pandas.read_csv(io.StringIO("x,kind\\n0.5,a\\n2,b"))
print(table[table["kind"] == "a"].round(1))
""",
    "matplotlib.pyplot": """
import matplotlib.pyplot as plt
for layout in None, "constrained":
    ax = plt.subplots(layout=layout)[1]
    ax.plot([0.5, 2], "o-", label="line")
    ax.set(title="loads the fonts, and the parser for $x_0$", xlabel="x", ylabel="y")
    ax.legend()
    plt.show()
""",
    "seaborn": """
import matplotlib.pyplot as plt, pandas, seaborn
table = pandas.DataFrame({"x": [0.5, 2, 3], "kind": ["a", "b", "b"]})
seaborn.scatterplot(table, x="x", y="x", hue="kind")
seaborn.histplot(table, x="x")
plt.show()
""",
}


def can_list(folder: str) -> bool:
    try:
        os.scandir(folder or ".").close()
    except OSError:
        return False
    return True


class Host:
    def __init__(self, setup: Setup) -> None:
        self.setup, self.loaded = setup, set[str]()
        self.shell: Any = Shell.start(display_pub_class=Publisher)
        self.shell.display_formatter = Formatter(parent=self.shell)
        self.lab = Lab(Path(setup.checks), quiet=True)
        waiting.install(self.lab.checks.exercises)  # now, or each notebook would load it
        sys.argv = ["ipykernel_launcher"]

    def load(self, modules: list[str]) -> None:
        if new := [module for module in modules if module not in self.loaded]:
            for module in new:
                with contextlib.suppress(ImportError):  # it may be a function's name
                    importlib.import_module(module)
                    self.rehearse(REHEARSALS.get(module, ""))
            self.loaded.update(new)
            gc.freeze()  # or the collector would touch, and so copy, every page that a fork shares

    def rehearse(self, source: str) -> None:
        names = dict(self.shell.user_ns)
        self.shell.user_ns["checks"] = self.lab.checks
        python, statements = parse_cell(source)
        for statement in statements:
            self.shell.run_statement(statement, self.shell.compile.cache(python), show=True)
        self.shell.user_ns.clear()
        self.shell.user_ns.update(names)

    def work(self, folder: Path) -> NoReturn:
        try:
            channel = take_streams()
            try:
                os.chdir(folder)
                tempfile.tempdir = os.environ["HOME"] = str(folder)
                if sys.platform == "linux":
                    sandbox.confine(self.setup.isolation, [Path(self.setup.data)], folder, self.setup.memory)
                    sys.path[:] = filter(can_list, sys.path)  # Python lists them all to describe a failed import
            except Exception as error:
                channel.send(Trouble(Step(), "fault", describe(error)))
            else:
                gc.enable()
                channel.send("ready")
                task = channel.receive(FirstPass | SecondPass | Serve)
                WORKERS[type(task)](task, channel, self.shell, self.lab).run()
        finally:
            os._exit(0)  # without waiting for the notebook's threads

    def serve(self, control: socket.socket) -> None:
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # so that the kernel reaps the children
        sandbox.available()
        sandbox.installation()
        self.load(["numpy.random"])
        while True:
            request, descriptors, *_ = socket.recv_fds(control, 2**16, 1)
            if not request:
                return
            fork = msgspec.json.decode(request, type=Fork)
            self.load(fork.imports)
            if not (pid := os.fork()):
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                for stream in 0, 1:
                    os.dup2(descriptors[0], stream)
                os.closerange(3, 2**16)
                self.work(Path(fork.folder))
            os.close(descriptors[0])
            control.send(pid.to_bytes(4))


def main() -> None:
    host = Host(msgspec.json.decode(sys.argv[1], type=Setup))
    if sys.platform == "linux":
        host.serve(socket.socket(fileno=0))
        os._exit(0)
    host.work(Path.cwd())


if __name__ == "__main__":
    main()
