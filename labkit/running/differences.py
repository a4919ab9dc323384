"""What may work on a student's computer and not on the grader's, as far as the code shows it."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

INSTALLED = "labkit numpy pandas scipy matplotlib mpl_toolkits seaborn sklearn statsmodels tqdm IPython ipywidgets PIL"
DIFFERENCES = {
    r"\b(subprocess|multiprocessing|joblib|ProcessPoolExecutor|os\.system)\b": "uses `{}`. The grader runs no program",
    r"""\b(socket|urllib|requests|(?<=["'])https?://[^\s"']+)""": "uses `{}`. The grader has no network",
    r"""(\bos\.chdir|%cd\b|(?<=["'])(?:[A-Za-z]:[/\\]|~/|/\w+/)[^"'\n]*)""": "uses `{}`. The grader has other folders",
    r"(%(?:load_ext|store|%bash|%sh|%script)\b.*)": "has `{}`, which the grader may not be able to run",
}


def differences(source: str, folder: Path) -> Iterator[str]:
    """Each is a sentence about the cell, without its subject."""
    code = re.sub(r'(?s)""".*?"""|(?m:(^|\s)#[^\n]*)', "", source)
    for pattern, warning in DIFFERENCES.items():
        yield from map(warning.format, re.findall(pattern, code))
    for name in re.findall(r"""["'](?!\.\.[/\\]+data[/\\])([\w ./\\-]{1,200}\.\w+)["']""", code):
        if (folder / name).is_file():
            yield f"uses the file {name}. The grader has only the course's data"
    for listed in re.findall(r"(?m)^\s*(?:from|import|%run) +(\w[\w., ]*?)(?: import\b.*)?$", code):
        for package in re.findall(r"(?:^|, *)(\w+)", listed):
            if (folder / f"{package}.py").is_file() or (folder / package / "__init__.py").is_file():
                yield f"imports your own `{package}`. Hand that in beside the notebook"
            elif package not in sys.stdlib_module_names and package not in INSTALLED.split():
                yield f"imports `{package}`, which the grader may not have"
