"""Loading a lab's mistakes file."""

import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from labkit.analysis import bound
from labkit.authoring.known import Known
from labkit.errors import LabkitError
from labkit.probes import run_file
from labkit_teach.syntax import statements


def load_known(path: Path, namespace: dict[str, Any]) -> dict[str, Known]:
    """The file's answers by name. In the file, `import solution` gives the solution notebook's names."""
    sys.modules["solution"] = solution = ModuleType("solution")
    vars(solution).update({name: value for name, value in namespace.items() if not name.startswith("__")})
    names = run_file(path) if path.is_file() else {}
    known = {name: item for name, item in names.items() if isinstance(item, Known)}
    defined = [name for s in statements(path.read_text()) for name in bound(s)] if known else []
    if twice := [name for name in known if defined.count(name) > 1]:
        raise LabkitError(f"{path} defines `{twice[0]}` twice. Give each a name of its own.")
    for item in known.values():
        if item.exercise in namespace and not callable(namespace[item.exercise]):
            item.answer = item.answer()  # the exercise is a plain value, and the function computes one
    return known
