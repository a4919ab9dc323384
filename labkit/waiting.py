"""In place of a traceback, a cell that reaches an unfinished exercise says which one it waits for."""

import re
import sys
import traceback
from collections.abc import Container
from typing import Any

from labkit import display
from labkit.analysis import bound, parse_cell
from labkit.checking.evidence import RULES, describe
from labkit.errors import NotAttempted

DEFINED = re.compile(r"(?m)^(?:def +|class +|(?=\w+ *=))(\w+)")
unparsed: dict[str, str] = {}  # the syntax error of the last cell that was to define each name


class Waiting:
    def __init__(self, shell: Any, exercises: Container[str]) -> None:
        self.shell, self.exercises = shell, exercises
        self.unset: dict[str | None, str | None] = {}  # names that waiting cells would have set, and what for

    def cause(self, error: BaseException | None) -> str | None:
        """The exercise that the error waits for. A NameError inside an answer is that answer's own."""
        if not isinstance(error, NameError):
            return str(error) if isinstance(error, NotAttempted) else None
        owners = [frame.f_code.co_qualname.partition(".")[0] for frame, _ in traceback.walk_tb(error.__traceback__)]
        return None if any(owner in self.exercises for owner in owners) else self.unset.get(error.name)

    def on_error(self, shell: Any, kind: type, error: BaseException, trace: Any, tb_offset: int | None = None) -> None:
        if not self.cause(error):
            shell.showtraceback((kind, error, trace), tb_offset=tb_offset)
        elif pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close("all")  # or the cell would show its half-drawn figure

    def before_cell(self, info: Any) -> None:
        """What an earlier run said of this cell's names holds no longer."""
        for name in DEFINED.findall(info.raw_cell):
            unparsed.pop(name, None)

    def after_cell(self, result: Any) -> None:
        source = result.info.raw_cell if result else ""
        if result and result.error_before_exec:
            unparsed.update(dict.fromkeys(DEFINED.findall(source), describe(result.error_before_exec)))
        if not result or not result.error_in_exec:
            return
        exercise = self.cause(result.error_in_exec)  # a cell that fails for another reason waits no longer
        self.unset |= {name: exercise for statement in parse_cell(source)[1] for name in bound(statement)}
        if exercise:
            result.error_in_exec = None  # so that "Run All Cells" goes on
            self.unset[exercise] = exercise  # the exercise may be a variable
            if exercise not in self.shell.user_ns and f'("{exercise}"' in source:
                advice = RULES["words"]["unset" if exercise.isidentifier() else "unwritten"]
                display.box(display.GREY, f"○ {exercise}: not attempted", advice.format(exercise))
            else:
                display.box(display.GREY, f"○ This cell waits for `{exercise}`.", RULES["words"]["waits"])


def install(exercises: Container[str]) -> None:
    shell: Any = "IPython" in sys.modules and sys.modules["IPython"].get_ipython()
    if shell and NotAttempted not in shell.custom_exceptions:
        waiting = Waiting(shell, exercises)
        shell.set_custom_exc((NotAttempted, NameError), waiting.on_error)
        shell.events.register("pre_run_cell", waiting.before_cell)
        shell.events.register("post_run_cell", waiting.after_cell)
