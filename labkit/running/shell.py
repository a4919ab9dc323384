"""IPython's own shell, without a kernel around it."""

import base64
import contextlib
import io
import os
import sys
from collections.abc import Callable
from typing import Any

import pandas as pd
from IPython.core.error import UsageError
from IPython.core.formatters import DisplayFormatter
from IPython.core.interactiveshell import InteractiveShell
from matplotlib.figure import Figure
from traitlets.config import Config

from labkit.running.limits import KEPT_TEXT, OUT_OF_MEMORY


class Stopped(Exception):
    """Takes the place of a step that had to be stopped on an earlier try."""


class Output(io.TextIOBase):
    """A cell's printed text: counted in full, and kept only in part."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self.kept, self.size = "", 0

    def write(self, text: str) -> int:
        if self.size < KEPT_TEXT:
            self.kept += text[: KEPT_TEXT - self.size]
        self.size += len(text)
        return len(text)


def picture(figure: Figure) -> str:
    """A small PNG, in base64. A figure that lays itself out needs no second drawing to find its edges."""
    image, dpi = io.BytesIO(), min(72, 1200 / max(figure.get_size_inches()))
    figure.savefig(image, format="png", dpi=dpi, bbox_inches=None if figure.get_layout_engine() else "tight")
    return base64.b64encode(image.getvalue()).decode()


class Formatter(DisplayFormatter):
    def format(self, obj: Any, include: Any = None, exclude: Any = None) -> Any:
        if isinstance(obj, Figure):
            shell.on_figure(obj)
            return {}, {}
        return super().format(obj, include=["text/plain"])  # type: ignore[no-untyped-call]


class Shell(InteractiveShell):
    """Tells its hooks what happens. Unlike a kernel, it runs no command and asks no question."""

    on_statement: Callable[[], None] = staticmethod(lambda: None)
    on_figure: Callable[[Figure], object] = staticmethod(picture)
    on_accident: Callable[[str], None] = staticmethod(lambda text: None)
    from_colab = False

    async def run_code(self, code_obj: Any, result: Any = None, *, async_: bool = False) -> bool:
        try:
            self.on_statement()
        except Stopped as error:
            result.error_in_exec = error
            return True
        failed = await super().run_code(code_obj, result, async_=async_)  # type: ignore[no-untyped-call]
        if isinstance(result.error_in_exec, MemoryError):
            os._exit(OUT_OF_MEMORY)  # what it holds would starve the later cells
        # The cell worked on Colab, so its other statements, often the imports, still count.
        if isinstance(result.error_in_exec, ImportError) and (result.error_in_exec.name or "").startswith("google"):
            self.from_colab, result.error_in_exec = True, None
            self.on_accident("imports google.colab, which exists only on Colab")
        return bool(failed) and not self.from_colab

    def system(self, cmd: str) -> None:
        self.on_accident(f"has a shell or pip command, which was not run: {cmd.removeprefix(sys.executable)[:60]}")

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> Any:
        self.system(cmd)
        return [] if split else ""

    def init_display_formatter(self) -> None:
        self.display_formatter = Formatter(parent=self)

    def ignore(self, *args: Any, **kwargs: Any) -> None:
        pass

    enable_gui = showtraceback = showsyntaxerror = showindentationerror = init_virtualenv = ignore

    def _tee(self, channel: str) -> Any:
        return contextlib.nullcontext()  # IPython 9 would keep all printed text for its history


def debug(line: str) -> None:
    raise UsageError("%debug needs someone at the keyboard")


shell: Any = Shell.instance(config=Config(HistoryManager={"enabled": False}), cache_size=3)
shell.register_magic_function(debug)
shell.push({"exit": sys.exit, "quit": sys.exit})
shell.run_line_magic("matplotlib", "inline")
pd.options.display.max_columns = 20  # as in a notebook, not as in a narrow terminal
