"""Running a solution in a process of its own, for its outputs and its keys."""

import json
import os
import sys
from collections.abc import Iterable
from subprocess import DEVNULL, PIPE, Popen
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from labkit.errors import LabkitError
from labkit_teach.course import LabFiles
lazy from labkit.checking.keys import Key

SETTINGS = {"LABKIT_DATA": "shipped", "MPLBACKEND": "module://matplotlib_inline.backend_inline", "OMP_NUM_THREADS": "1"}

type Outputs = list[dict[str, Any]]


class SolutionRun(NamedTuple):
    outputs: list[Outputs]  # of each cell, text cells included
    public_key: Key
    secret_key: Key


def collect(lines: Iterable[bytes], lab: LabFiles) -> SolutionRun:
    outputs: list[Outputs] = []
    problem = "Python crashed, or this step ran for more than ten minutes."
    for line in lines:
        match json.loads(line):
            case {"outputs": of_cell}:
                outputs.append(of_cell)
            case {"public": public, "secret": secret}:
                return SolutionRun(outputs, public, secret)
            case {"error": problem}:
                break
    where = f"{lab.solution}, cell {len(outputs) + 1}" if len(outputs) < len(lab.cells) else lab.name
    raise LabkitError(f"{where}: {problem}")


def run_solution(lab: LabFiles) -> SolutionRun:
    command = [sys.executable, "-P", "-m", "labkit_teach.authoring.execution", str(lab.root.resolve()), lab.name]
    with (
        TemporaryDirectory(prefix=".build-", dir=lab.solution.parent) as empty,  # students have no files beside it
        Popen(command, cwd=empty, stdin=DEVNULL, stdout=PIPE, env=os.environ | SETTINGS) as child,
    ):
        try:
            return collect(child.stdout or (), lab)
        finally:
            child.kill()
