"""Running a solution in a process of its own, for its outputs and its keys."""

import json
import os
import sys
from collections.abc import Iterable
from itertools import chain
from subprocess import DEVNULL, PIPE, Popen
from tempfile import TemporaryDirectory
from typing import Any

from labkit.checking.keys import Key
from labkit.errors import LabkitError
from labkit_teach.authoring.handout import KERNEL
from labkit_teach.course import LabFiles

SETTINGS = {"LABKIT_DATA": "shipped", "MPLBACKEND": "module://matplotlib_inline.backend_inline", "OMP_NUM_THREADS": "1"}


def collect(lines: Iterable[bytes], lab: LabFiles) -> list[Any]:
    """Each cell's outputs, and then the keys."""
    results: list[Any] = []
    for report in chain(map(json.loads, lines), ["Python crashed, or this step ran for more than ten minutes."]):
        if isinstance(report, str):
            where = f"{lab.solution}, cell {len(results) + 1}" if len(results) < len(lab.cells) else lab.name
            raise LabkitError(f"{where}: {report}")
        results.append(report)
        if len(results) > len(lab.cells):
            break
    return results


def run_solution(lab: LabFiles) -> tuple[str, list[Key]]:
    """The notebook's file with fresh outputs, and the public and the secret key."""
    command = [sys.executable, "-P", "-m", "labkit_teach.authoring.execution", str(lab.root.resolve()), lab.name]
    with (
        TemporaryDirectory(prefix=".build-", dir=lab.solution.parent) as empty,  # students have no files beside it
        Popen(command, cwd=empty, stdin=DEVNULL, stdout=PIPE, env=os.environ | SETTINGS) as child,
    ):
        try:
            import nbformat  # slow, so it loads while the solution runs

            notebook = nbformat.read(lab.solution, as_version=4)
            *results, keys = collect(child.stdout or (), lab)
        finally:
            child.kill()
    code = [(cell, outputs) for cell, outputs in zip(notebook.cells, results) if cell.cell_type == "code"]
    for number, (cell, outputs) in enumerate(code, 1):
        cell.execution_count, cell.outputs = number, nbformat.from_dict(outputs)
        for output in (output for output in cell.outputs if output.output_type == "execute_result"):
            output.execution_count = number
    notebook.metadata = nbformat.from_dict({"kernelspec": KERNEL})
    return f"{nbformat.writes(notebook)}\n", keys
