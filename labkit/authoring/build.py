"""`labkit build`: run a solution, and write all that follows from it."""

import json
import traceback
from pathlib import Path

from labkit import files
from labkit.authoring.handout import handout
from labkit.course import LabFiles
from labkit.errors import LabkitError
from labkit.notebook import stamp, untouched
from labkit.probes import Checks
from labkit.values import same
from labkit.verdicts import load_key


def load_checks(lab: LabFiles) -> Checks:
    try:
        return Checks.load(lab.checks)
    except Exception as error:
        lines = [s.lineno for s in traceback.extract_tb(error.__traceback__) if s.filename == str(lab.checks)]
        where = f", line {lines[-1]}" if lines else ""
        raise LabkitError(f"{lab.checks}{where}: {type(error).__name__}: {error}") from error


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
    from labkit.authoring.kernel import run_solution  # slow to import, and `stale` does without it

    notebook, keys = run_solution(lab)
    if lab.solution.read_bytes() != source:
        raise LabkitError(f"{lab.solution} was saved while it ran. Build again.")
    contents = {lab.solution: notebook, lab.handout: student_notebook}
    for path, key in zip((lab.public_key, lab.secret_key), keys):
        # Another machine's last digits are no reason to change a file.
        if not (path.is_file() and key["seed"] == load_key(path)["seed"] and same(key, load_key(path), 1e-8, 1e-11)):
            contents[path] = json.dumps(key, separators=(",", ":")) + "\n"
    return [path for path, content in contents.items() if files.write(path, content)]
