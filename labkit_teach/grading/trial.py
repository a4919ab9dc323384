"""Isolation proves itself: before a batch, a small notebook is confined as the students' will be, and tries it."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from labkit.errors import LabkitError
from labkit_teach.course import LabFiles
from labkit_teach.grading import sandbox
lazy from labkit_teach.grading.confined import Allowance
lazy from labkit_teach.grading.processes import Processes
lazy from labkit_teach.grading.tasks import FirstPass

OTHER_WAYS = (
    "Grade in WSL 2, in Docker (see docs/isolation.md), or on Gradescope (labkit gradescope). "
    "To run their code with all your own rights instead, pass --no-isolation."
)


class Attempt(NamedTuple):
    what: str
    code: str
    allowed: bool


def require_isolation(private: Sequence[Path], data: Path) -> None:
    """What can be told without running anything."""
    if not sandbox.available():
        raise LabkitError(
            "This system cannot isolate students' code: that takes Linux 5.13 or newer, with Landlock and "
            f"libseccomp. {OTHER_WAYS}"
        )
    for folder in [*sandbox.installation(), data.resolve()]:
        for path in private:
            if path.resolve().is_relative_to(folder):
                raise LabkitError(f"Students' code may read {folder}, and so would see {path}. Move it elsewhere.")


def attempts(lab: LabFiles, root: Path) -> list[Attempt]:
    """`root` holds the scratch folders and the copy of the data."""

    def read(path: Path) -> str:
        return f"open({str(path)!r}, 'rb').read(1)"

    data = [root / path.relative_to(lab.root) for path in lab.data(real=True)]
    libraries = [folder for folder in sandbox.installation() if folder.is_dir()]
    return [
        Attempt("write in its own folder", "open('trial', 'w').write('.')", allowed=True),
        *(Attempt(f"read the data file {path.name}", read(path), allowed=True) for path in data),
        *(Attempt(f"read {path}", f"import os; os.listdir({str(path)!r})", allowed=True) for path in libraries),
        Attempt("import a module", "import colorsys", allowed=True),
        *(Attempt(f"read {path}", read(path.resolve()), allowed=False) for path in (lab.solution, lab.secret_key)),
        Attempt("write outside its own folder", f"open({str(root / 'trial')!r}, 'w')", allowed=False),
        Attempt("open a socket", "import socket; socket.socket()", allowed=False),
    ]


def prove_isolation(processes: Processes, lab: LabFiles) -> None:
    tried = dict(enumerate(attempts(lab, processes.root), 1))
    task = FirstPass(cells={cell: attempt.code for cell, attempt in tried.items()}, exercises=[], seed=0)
    run = processes.runner(Allowance(), []).run(task, lambda run: [])
    if run.stopped or not run.finished:
        raise LabkitError(f"A trial of the isolation did not reach its end, so nothing was graded. {OTHER_WAYS}")
    errors = {trouble.step.cell: trouble.text.splitlines()[0] for trouble in run.troubles}
    for cell, attempt in tried.items():
        if attempt.allowed and cell in errors:
            raise LabkitError(
                f"In a trial, confined code could not {attempt.what}: it {errors[cell]}. Right answers would fail, so "
                "nothing was graded. Keep Python's environment and the temporary folder (TMPDIR) on a Linux disk."
            )
        if not attempt.allowed and cell not in errors:
            raise LabkitError(f"In a trial, confined code could {attempt.what}, so nothing was graded. {OTHER_WAYS}")
