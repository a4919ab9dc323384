"""In place of a traceback, a cell that reaches an unfinished exercise says which one it waits for."""

import ast
import sys
from typing import Any

from IPython.core.getipython import get_ipython

from labkit import display
from labkit.errors import NotAttempted


class Waiting:
    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self.unset: dict[str | None, str] = {}  # names that waiting cells would have set, and what for
        self.source = ""  # of the cell that is running

    def cause(self, error: BaseException | None) -> str | None:
        if isinstance(error, NotAttempted):
            return str(error)
        return self.unset.get(error.name) if isinstance(error, NameError) else None

    def on_error(self, kind: type, error: BaseException, trace: Any, tb_offset: int | None) -> None:
        if not (exercise := self.cause(error)):
            self.shell.showtraceback((kind, error, trace), tb_offset=tb_offset)
            return
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close("all")  # or the cell would show its half-drawn figure
        if exercise not in self.shell.user_ns and exercise.isidentifier() and f'("{exercise}"' in self.source:
            advice = f"Replace the line `raise labkit.NotAttempted(...)` with code that sets `{exercise}`, and run it."
            display.box(display.GREY, f"○ {exercise}: not attempted", advice)
            return
        advice = "Once that is written, run the cells from there to here again."
        display.box(display.GREY, f"○ This cell waits for `{exercise}`.", advice)

    def before_cell(self, info: Any) -> None:
        self.source = info.raw_cell

    def after_cell(self, result: Any) -> None:
        if result and (exercise := self.cause(result.error_in_exec)):
            result.error_in_exec = None  # so that "Run All Cells" goes on
            self.unset[exercise] = exercise  # the exercise may be a variable
            for node in ast.walk(ast.parse(self.shell.transform_cell(result.info.raw_cell))):
                if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                    self.unset[node.id] = exercise
                elif isinstance(node, ast.FunctionDef | ast.ClassDef):
                    self.unset[node.name] = exercise


def install() -> None:
    shell: Any = get_ipython()
    if shell and NotAttempted not in shell.custom_exceptions:
        waiting = Waiting(shell)
        shell.set_custom_exc(
            (NotAttempted, NameError),
            lambda _, kind, error, trace, tb_offset=None: waiting.on_error(kind, error, trace, tb_offset),
        )
        shell.events.register("pre_run_cell", waiting.before_cell)
        shell.events.register("post_run_cell", waiting.after_cell)
