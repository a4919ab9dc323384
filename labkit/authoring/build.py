"""`labkit build`: run a solution, and write all that follows from it."""

import json
import os
import re
import traceback
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from labkit import files
from labkit.authoring.handout import KERNEL, handout
from labkit.course import LabFiles
from labkit.errors import LabkitError
from labkit.notebook import stamp, untouched
from labkit.probes import Checks
from labkit.values import same
from labkit.verdicts import Key, load_key


def load_checks(lab: LabFiles) -> Checks:
    try:
        return Checks.load(lab.checks)
    except Exception as error:
        lines = [s.lineno for s in traceback.extract_tb(error.__traceback__) if s.filename == str(lab.checks)]
        where = f", line {lines[-1]}" if lines else ""
        raise LabkitError(f"{lab.checks}{where}: {type(error).__name__}: {error}") from error


def run_solution(lab: LabFiles) -> tuple[NotebookNode, list[Key]]:
    """One run in a real kernel gives the notebook with fresh outputs, and the public and the secret key."""
    from nbclient import NotebookClient
    from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError

    notebook = nbformat.read(lab.solution, as_version=4)
    cells, recorder = notebook.cells, "import labkit.authoring.recorder as _recorder\n_recorder"
    last = nbformat.v4.new_code_cell(f"{recorder}.finish({str(lab.root)!r}, {lab.name!r}, globals())")
    notebook.cells = [nbformat.v4.new_code_cell(f"{recorder}.begin()"), *cells, last]
    started: list[int] = []
    client = NotebookClient(
        notebook,
        kernel_name="python3",
        timeout=600,
        record_timing=False,
        coalesce_streams=True,
        shutdown_kernel="immediate",
        extra_arguments=["--HistoryManager.enabled=False", "--log-level=ERROR"],
        on_cell_execute=lambda cell, cell_index: started.append(cell_index),
    )
    try:
        client.execute(cwd=str(lab.solution.parent), env={**os.environ, "LABKIT_DATA": "shipped"})
    except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
        ours = getattr(error, "ename", "") == "LabkitError"
        detail = error.evalue if ours else re.sub(r"\x1b\[[\d;]*m", "", str(error))  # type: ignore[union-attr]
        where = f"{lab.solution}, cell {started[-1]}" if started[-1] <= len(cells) else lab.name
        raise LabkitError(f"{where}: {detail}") from error
    for number, cell in enumerate((cell for cell in cells if cell.cell_type == "code"), 1):
        cell.execution_count = number
        for output in (output for output in cell.outputs if "execution_count" in output):
            output.execution_count = number
    notebook.cells, notebook.metadata = cells, nbformat.from_dict({"kernelspec": KERNEL})
    return notebook, json.loads(next(output.text for output in last.outputs if output.get("name") == "stdout"))


def stale(lab: LabFiles) -> list[Path]:
    """The generated files that no longer follow from the lab's sources."""
    keys, current = lab.stale_keys(), handout(lab, load_checks(lab)).encode()
    stored = lab.handout.read_bytes() if lab.handout.is_file() else b""
    return keys + ([] if untouched(stored) and stamp(stored) == stamp(current) else [lab.handout])


def build(lab: LabFiles) -> list[Path]:
    """Returns the files that changed. Nothing is written unless all is well."""
    source = lab.solution.read_bytes()
    student_notebook = handout(lab, load_checks(lab))
    if lab.handout.exists() and not untouched(lab.handout.read_bytes()):
        raise LabkitError(f"Someone has typed in {lab.handout}. Move it elsewhere or delete it, and build again.")
    notebook, keys = run_solution(lab)
    if lab.solution.read_bytes() != source:
        raise LabkitError(f"{lab.solution} was saved while it ran. Build again.")
    contents = {lab.solution: f"{nbformat.writes(notebook)}\n", lab.handout: student_notebook}
    for path, key in zip((lab.public_key, lab.secret_key), keys):
        # Another machine's last digits are no reason to change a file.
        if not (path.is_file() and key["seed"] == load_key(path)["seed"] and same(key, load_key(path), 1e-8, 1e-11)):
            contents[path] = json.dumps(key, separators=(",", ":")) + "\n"
    return [path for path, content in contents.items() if files.write(path, content)]
