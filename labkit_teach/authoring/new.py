"""`labkit new`: a small lab that works, for an author to grow. It has no mistakes file, since none is needed."""

import re
from pathlib import Path

from labkit import files
from labkit.errors import LabkitError
from labkit_teach.course import LabFiles

TEMPLATES = Path(__file__).parent / "templates/lab"


def scaffold(root: Path, name: str) -> list[Path]:
    if not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII):
        raise LabkitError(f"{name!r} cannot name a lab. Use letters, digits and underscores, as in lab11_trees.")
    lab = LabFiles(root, name)
    targets = {lab.solution: "solution.in", lab.checks: "checks.in"}
    if taken := [path for path in (*targets, lab.mistakes) if path.exists()]:
        raise LabkitError(f"{taken[0]} exists already. Nothing was changed.")
    for path, template in targets.items():
        files.write(path, (TEMPLATES / template).read_text().replace("LAB_NAME", name))
    (root / "data").mkdir(exist_ok=True)
    return list(targets)
