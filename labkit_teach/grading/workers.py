"""The grader's three kinds of worker: for a submission, for its second pass, and for the solution behind that."""

import copy
import io
import sys
import threading
from functools import partial
from pathlib import Path
from typing import Any

from IPython.core.displaypub import DisplayPublisher
from IPython.core.formatters import DisplayFormatter
from msgspec import msgpack

from labkit.running.messages import Channel, Job, Step
from labkit.running.worker import Worker
from labkit_teach.grading.limits import FIGURE_SIZE, FIGURES, KEPT_TEXT, PRINTED, excess
from labkit_teach.grading.link import CannotCross, Link, Result
from labkit_teach.grading.pictures import open_font, picture
from labkit_teach.grading.tasks import FirstPass, Relayed, SecondPass, Serve, Shown, Task


class Printed(io.TextIOBase):
    """A cell's text: counted in full, and kept only in part."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self.kept, self.size = "", 0

    def write(self, text: str) -> int:
        if self.size < KEPT_TEXT:
            self.kept += text[: KEPT_TEXT - self.size]
        self.size += len(text)
        return len(text)


class Formatter(DisplayFormatter):
    """Gives only plain text, and hands a figure on undrawn."""

    def format(self, obj: Any, include: Any = None, exclude: Any = None) -> Any:
        if (module := sys.modules.get("matplotlib.figure")) and isinstance(obj, module.Figure):
            return {"figure": obj}, {}
        return super().format(obj, include=["text/plain"])  # type: ignore[no-untyped-call]


class Publisher(DisplayPublisher):
    on_figure: Any = staticmethod(picture)

    def publish(self, data: Any, *args: Any, **kwargs: Any) -> None:
        if "figure" in data:
            self.on_figure(data["figure"])
        elif "text/plain" in data:
            print(data["text/plain"])

    def clear_output(self, wait: bool = False) -> None:
        pass


def exchange(channel: Channel, content: bytes) -> bytes:
    channel.send(Relayed(content))
    reply: Relayed = channel.receive(Relayed)
    return reply.content


class Grader(Worker):
    """Takes only the task's steps, reports each cell's output, and keeps to the limits of its scratch folder."""

    job: Task

    def run(self) -> None:
        self.folder, self.figures = Path.cwd(), 0
        self.checked: dict[str, Any] = {}
        self.shell.display_pub.on_figure = self.figure
        open_font()
        super().run()

    def begin(self, step: Step) -> bool:
        if step in self.job.omitted:
            return False
        if reason := excess(self.folder, threading.active_count()):
            self.report("fatal", reason)  # now, while the step that did it is still the last one begun
        return super().begin(step)

    def failed(self, error: BaseException) -> None:
        if isinstance(error, MemoryError):  # what it holds would starve the later cells
            self.report("fatal", "ran out of memory")
        super().failed(error)

    def check(self, name: str, answer: Any) -> None:
        if name in self.job.exercises:
            self.checked[name] = self.shell.user_ns.get(name, answer)
            super().check(name, answer)

    def check_again(self, names: list[str]) -> None:
        """An answer that had to be stopped at its check gets no second chance to hang, unless it has changed."""
        changed = [name for name, answer in self.checked.items() if self.shell.user_ns.get(name, answer) is not answer]
        for name in changed:
            self.report("remark", f"`{name}` is given another value after its last check; the better one counts")
        hung = {step.exercise for step in self.job.stopped if step.cell} - set(changed)
        super().check_again([name for name in names if name not in hung])

    def figure(self, figure: Any) -> None:
        if any(omitted.cell == self.step.cell for omitted in self.job.omitted):
            return
        self.figures += 1
        if self.figures <= FIGURES and len(image := picture(figure)) <= FIGURE_SIZE:
            self.channel.send(Shown(self.step.cell, figure=image))
        elif self.figures == FIGURES + 1:
            self.report("remark", f"draws a figure beyond the first {FIGURES}, which alone are kept")

    def run_cell(self, number: int, source: str) -> None:
        sys.stdout = sys.stderr = printed = Printed()
        super().run_cell(number, source)
        if printed.size > PRINTED:
            self.report("remark", f"prints {printed.size:,} characters; the output was capped")
        if printed.kept:
            self.channel.send(Shown(number, printed.kept.encode(errors="replace").decode(), printed.size > KEPT_TEXT))


class Carrier(Grader):
    """Runs a student's code with the names of earlier exercises bound to the solution's, whatever it assigns."""

    job: SecondPass

    def run(self) -> None:
        link = Link(partial(exchange, self.channel), on_failure=lambda why: self.report("fault", why))
        offers = msgpack.decode(exchange(self.channel, b""), type=Result).value
        self.given = {name: link.decode(value) for name, value in offers.items()}
        self.given |= {other: self.given[name] for other, name in self.job.renamed.items() if name in self.given}
        super().run()

    def begin(self, step: Step) -> bool:
        helpers = [vars(sys.modules[name]) for name in self.job.helpers if name in sys.modules]
        for name, value in self.given.items():
            for names in [self.shell.user_ns, *(helper for helper in helpers if name in helper)]:
                names[name] = value if callable(value) else copy.deepcopy(value)
        return super().begin(step)

    def figure(self, figure: Any) -> None:
        pass


class Server(Worker):
    """Holds the solutions of some earlier exercises, and answers calls of them."""

    job: Serve

    def begin(self, step: Step) -> bool:
        return step not in self.job.omitted

    def report(self, kind: Any, text: str) -> None:
        pass

    def check(self, name: str, answer: Any) -> None:
        pass

    def run(self) -> None:
        self.shell.display_pub.on_figure = lambda figure: None
        for number, source in self.job.cells.items():
            self.run_cell(number, source)
        link, offers = Link(partial(exchange, self.channel), on_failure=lambda why: None), {}
        for name in self.job.offered:
            try:
                offers[name] = link.offer(name, self.shell.user_ns[name])
            except CannotCross, KeyError:
                continue  # a plot, say
        link.converse(Result(offers))


WORKERS: dict[type[Job], type[Worker]] = {FirstPass: Grader, SecondPass: Carrier, Serve: Server}
