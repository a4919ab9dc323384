"""What running and reading an answer shows. This happens in the student's process, and gives plain data."""

import ast
import contextlib
import functools
import inspect
import io
import re
import textwrap
import tomllib
import traceback
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from labkit.checking.keys import Outcome
from labkit.checking.values import plain
from labkit.errors import NotAttempted

RULES = tomllib.loads(Path(__file__).with_name("rules.toml").read_text("utf-8"))
MAX_PRINTED = 600


class Printed(io.StringIO):
    def write(self, text: str) -> int:
        super().write(text[: MAX_PRINTED - self.tell()])
        return len(text)


def witness(probe: Callable[[Any], Iterable[Any]], answer: Any) -> Outcome:
    """Run a probe, and watch its first call of the answer."""
    outcome = Outcome(values=[], habits={})

    def watched(*inputs: Any, **named: Any) -> Any:
        result = answer(*inputs, **named)
        outcome.setdefault("returned", result)
        return result

    with contextlib.redirect_stdout(Printed()) as printed:
        try:
            for case in probe(functools.wraps(answer)(watched) if inspect.isfunction(answer) else answer):
                outcome["values"].append(plain(case.value))
                if case.meddled:
                    outcome["habits"]["changes its input"] = ""
        except NotAttempted as stub:
            outcome["waits"] = str(stub)
        except (Exception, SystemExit) as error:
            outcome["error"] = describe(error)
            if not callable(answer):
                outcome["error"] = outcome["error"].replace("object is not callable", "as the answer is not callable")
        with contextlib.suppress(Exception):  # a result that cannot be reduced is left out
            outcome["returned"] = plain(outcome.pop("returned"))
    outcome["printed"] = printed.getvalue()
    return outcome


def describe(error: BaseException) -> str:
    """The error, and the last line of the notebook's own code that it passed through."""
    report = traceback.TracebackException.from_exception(error)
    own = [step.line for step in report.stack if re.search("ipykernel_|ipython-input", step.filename)]
    kind, text, line = type(error).__name__, str(error), own[-1] if own else ""
    if isinstance(error, SyntaxError):
        kind, text, line = "SyntaxError", error.msg, error.text
    if isinstance(error, NameError | AttributeError):  # Python's own report adds "Did you mean ...?"
        text = "".join(report.format_exception_only()).partition(": ")[2]
    where = f"\nin the line: {line.strip()}"[:200] if line else ""
    return f"{kind}: {' '.join(text.split())}"[:300].removesuffix(": ") + where


def habits(answer: Any) -> dict[str, str]:
    """What the source of a function, or of a class's methods, shows."""
    found: dict[str, str] = {}
    for function in filter(inspect.isfunction, vars(answer).values() if inspect.isclass(answer) else [answer]):
        with contextlib.suppress(Exception):  # there may be no source to read
            source = ast.unparse(ast.parse(textwrap.dedent(inspect.getsource(function))))
            code, patterns = re.sub(r'(?s)""".*?"""', "", source), RULES["code"] | RULES["signs"]
            found |= {name: match[0][:80] for name in patterns if (match := re.search(patterns[name], code))}
            found |= misused_names(function, re.findall(r"\w+", code))
    return found


def misused_names(function: Any, words: list[str]) -> dict[str, str]:
    """Arguments that are never read, and data that is read from the notebook. Constants may stand beside the code."""
    arguments, cell = inspect.signature(function).parameters, "".join(inspect.findsource(function)[0])
    unused = [name for name in arguments if words.count(name) == 1 and name not in ("self", "rng", "tol")]
    outer = inspect.getclosurevars(function).globals if function.__module__ == "__main__" else {}
    strays = []
    for name, value in sorted(outer.items()):
        is_data = isinstance(value, int | float) or hasattr(type(value), "ndim")
        constant = (name.isupper() and len(name) > 1) or isinstance(value, float) or re.search(rf"(?m)^{name} *=", cell)
        if is_data and (unused or not constant):
            strays.append(name)
    found = {"ignores an argument": unused, "reads a notebook variable": strays}
    return {habit: ", ".join(f"`{name}`" for name in names) for habit, names in found.items() if names}
