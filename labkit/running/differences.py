"""What may work on a student's computer and not on the grader's, as far as the code shows it."""

import ast
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from labkit.analysis import statements

INSTALLED = "labkit numpy pandas scipy matplotlib mpl_toolkits seaborn sklearn statsmodels tqdm IPython ipywidgets PIL"
CONFINED = r"subprocess|multiprocessing|joblib|socket|urllib|requests|os\.(system|popen|fork)|\w+\.ProcessPoolExecutor"
ELSEWHERE = r"https?://\S+|([A-Za-z]:[/\\]|~?/\w+/).*"


def differences(source: str, folder: Path) -> Iterator[str]:
    """Each is a sentence about the cell, without its subject."""
    for node in (node for statement in statements(source) for node in ast.walk(statement)):
        match node:
            case ast.Import(aliases):
                yield from (warning for alias in aliases for warning in about_module(alias.name, folder))
            case ast.ImportFrom(str(module)):
                yield from about_module(module, folder)
            case ast.Attribute(ast.Name("os"), "chdir"):
                yield "changes the working folder, which the grader cannot do"
            case ast.Attribute() if re.fullmatch(CONFINED, ast.unparse(node)):
                yield "starts a process, which the grader does not allow"
            case ast.Constant(str(text)) if len(text) < 200 and is_outside(text, folder):
                yield f"names {text}. The grader has no network, and no file but the course's data and your .py files"
    for magic in re.findall(r"(?m)^\s*(%(?:cd|load_ext|store|%bash|%sh|%script)\b.*)", source):
        yield f"has `{magic}`, which the grader may not be able to run"


def about_module(module: str, folder: Path) -> Iterator[str]:
    package = module.partition(".")[0]
    if re.fullmatch(CONFINED, package):
        yield f"imports `{package}`, but the grader allows no other process and no network"
    elif package not in sys.stdlib_module_names and package not in INSTALLED.split():
        own = next((name for name in (f"{package}.py", package) if (folder / name).exists()), None)
        yield f"imports {own}: hand that in too" if own else f"imports `{package}`, which the grader may not have"


def is_outside(text: str, folder: Path) -> bool:
    local = re.fullmatch(r"[\w ./\\-]+\.(?!py$)\w+", text) and (folder / text).is_file()
    return bool(re.fullmatch(ELSEWHERE, text) or (local and not re.match(r"\.\.[/\\]data[/\\]", text)))
