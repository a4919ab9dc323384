"""`labkit check`: what the self-checks award when a notebook is run afresh."""

import re
import textwrap
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from labkit.checking.keys import load_key
from labkit.display import summary
from labkit.errors import LabkitError
from labkit.notebook import Cell, lab_named, read_cells
from labkit.probes import Checks
from labkit.running.differences import differences
from labkit.running.messages import Job
from labkit.running.runner import Runner, spawn
from labkit.running.scoring import accidents, code_cells, score
from labkit.session import checks_path

BLANK = re.compile(r"\s*\*\*Answer (\d+)\.\*\*\s*(\*Write your answer here\.\*)?\s*")


def blank_answers(cells: list[Cell]) -> Iterator[str]:
    """An answer may also stand in a new cell under its label. A handout's cells are known by their ids."""
    written = [cell for cell in cells if cell.source.strip()]
    has_ids = any(cell.handed_out for cell in cells)
    for cell, following in zip(written, [*written[1:], None]):
        added = following and not following.handed_out and following.kind != "code" and has_ids
        if (blank := BLANK.fullmatch(cell.source)) and not added:
            yield blank[1]


def self_check(notebook: Path) -> str:
    """The report, as text. The notebook runs in its own folder, and is not changed."""
    try:
        cells = read_cells(notebook.read_bytes())
    except LabkitError as error:
        raise LabkitError(f"{notebook}: {error}.") from error
    if not (name := lab_named(cells)):
        raise LabkitError(f'{notebook} opens no lab: its first code cell needs `lab = labkit.lab("...")`.')
    folder = notebook.resolve().parent
    path = checks_path(name, folder)
    checks, key = Checks.load(path), load_key(path.with_suffix(".json"))
    job = Job(cells=code_cells(cells), exercises=list(checks.exercises), seed=key["seed"])
    runner = Runner(partial(spawn, "labkit.running.worker", str(path), folder))
    run, verdicts, _ = score(runner, job, checks, key)

    own = {number: source for number, source in job.cells.items() if not cells[number - 1].handed_out}
    warnings = [f"Cell {number} {text}" for number, source in own.items() for text in differences(source, folder)]
    details = [
        f"{name}:\n" + textwrap.indent(f"{verdict.message}\n{verdict.example}\n{verdict.expected}".strip(), "    ")
        for name, verdict in verdicts.items()
        if verdict.mistakes or not (verdict.settled or verdict.state == "not attempted")
    ]
    total, table = summary(checks.exercises.values(), verdicts, checks.assessed)
    if blank := ", ".join(blank_answers(cells)):
        total += f"\nWritten answers that are still blank: {blank}"
    return "\n\n".join(filter(None, ["\n".join(dict.fromkeys(accidents(run) + warnings)), *details, table, total]))
