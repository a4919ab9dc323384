"""`labkit check`: what the self-checks award when a notebook is run afresh."""

import textwrap
from pathlib import Path

from labkit.checking.keys import load_key
from labkit.display import summary
from labkit.errors import LabkitError
from labkit.notebook import lab_named, read_cells
from labkit.probes import Checks
from labkit.running.job import Job
from labkit.running.runner import Runner
from labkit.running.scoring import code_cells, score
from labkit.session import checks_path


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
    runner = Runner()
    checks, key = Checks.load(path), load_key(path.with_suffix(".json"))
    run, verdicts = score(runner, Job(code_cells(cells), path, key["seed"], "none", folder=folder), checks, key)
    details = [
        f"{name}:\n" + textwrap.indent(f"{verdict.message}\n{verdict.example}\n{verdict.expected}".strip(), "    ")
        for name, verdict in verdicts.items()
        if not verdict.settled and verdict.state != "not attempted"
    ]
    total, table = summary(checks.exercises.values(), verdicts, checks.assessed)
    return "\n\n".join(filter(None, ["\n".join(run.accidents), *details, table, total]))
