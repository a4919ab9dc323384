"""IPython's own shell without a kernel around it, for running a notebook and for building one."""

import ast
import asyncio
import inspect
import os
import sys
from collections.abc import Callable
from typing import Any

from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from IPython.display import display
from traitlets.config import Config


class Shell(InteractiveShell):
    """Unlike a kernel, it runs no command, asks no question and opens no window."""

    kernel = None  # pandas looks for this name to tell a notebook from a terminal
    on_command: Callable[[str], None] = print

    @classmethod
    def start(cls, **options: Any) -> Any:
        shell: Any = cls.instance(config=Config(HistoryManager={"enabled": False}), **options)
        shell.register_magic_function(debug)
        shell.register_magic_function(lambda line: None, magic_name="matplotlib")
        shell.register_magic_function(cd)
        shell.push({"exit": sys.exit, "quit": sys.exit})
        return shell

    def run_statement(self, statement: ast.stmt, filename: str, show: bool) -> None:
        """With `show`, an expression's value is displayed, as at the end of a cell."""
        compiler: Any = self.compile
        with self.builtin_trap, compiler.extra_flags(ast.PyCF_ALLOW_TOP_LEVEL_AWAIT):
            if isinstance(statement, ast.Expr):
                code = compiler(ast.Expression(statement.value), filename, "eval")
            else:
                code = compiler(ast.Module([statement], []), filename, "exec")
            value = eval(code, self.user_ns)
            if code.co_flags & inspect.CO_COROUTINE:
                value = asyncio.run(value)
            if show and value is not None:
                self.user_ns["_"] = value
                display(value)

    def system(self, cmd: str) -> None:
        self.on_command(cmd.removeprefix(sys.executable))

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> Any:
        self.system(cmd)
        return [] if split else ""

    def enable_gui(self, gui: Any = None) -> None:
        pass


def cd(line: str) -> None:
    """IPython's own needs a profile folder, which the grader cannot read."""
    os.chdir(os.path.expanduser(line.strip("'\" ")))


def debug(line: str) -> None:
    raise UsageError("%debug needs someone at the keyboard")
