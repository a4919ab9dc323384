"""Running a solution in a real Jupyter kernel, as nbval will."""

import json
import os
import re
import sys
from typing import Any

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError

from labkit.authoring.handout import KERNEL
from labkit.course import LabFiles
from labkit.errors import LabkitError
from labkit.verdicts import Key

# This very Python, whatever kernels are installed; without the debugger and eager collection, which slow its start.
LAUNCH = (
    "import gc, sys; gc.set_threshold(100_000); sys.modules['debugpy'] = None; "
    "from ipykernel.kernelapp import launch_new_instance; launch_new_instance()"
)
KERNEL_SETTINGS = {"LABKIT_DATA": "shipped", "MPLBACKEND": "module://matplotlib_inline.backend_inline"}


def run_solution(lab: LabFiles) -> tuple[str, list[Key]]:
    """One run in a real kernel gives the notebook's file with fresh outputs, and the public and the secret key."""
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
    manager: Any = client.create_kernel_manager()
    manager.kernel_spec.argv = [sys.executable, "-c", LAUNCH, "-f", "{connection_file}"]
    try:
        client.execute(cwd=str(lab.solution.parent), env=os.environ | KERNEL_SETTINGS)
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
    keys = next(output.data["text/plain"] for output in last.outputs if "keys" in output.get("metadata", {}))
    return f"{nbformat.writes(notebook)}\n", json.loads(keys)
