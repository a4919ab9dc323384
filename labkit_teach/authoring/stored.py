"""What a build stores. Another processor's last digits are no reason to change a file."""

import json
import re
from importlib import metadata
from pathlib import Path
from typing import Any

from labkit.files import PACKAGE
from labkit.notebook import joined, text_hash
from labkit_teach.authoring.handout import KERNEL, notebook_file
from labkit_teach.authoring.solution import Outputs
from labkit_teach.course import LabFiles, recorded_from
lazy from labkit.checking.keys import Key, load_key
lazy from labkit.checking.scoring import failing
lazy from labkit.probes import Checks

WIDGET = "application/vnd.jupyter.widget-view+json"  # it names a model that ends with its process
NUMBER = re.compile(r"-?(\d+(\.\d+)?(e[-+]?\d+)?|Infinity)|NaN")
PICTURE_OR_ADDRESS = re.compile(r'"image/(png|jpeg)": "[^"]*"|\b0x[0-9a-fA-F]{6,}')


def as_jupyter_saves(output: dict[str, Any], count: int) -> dict[str, Any]:
    if output["output_type"] == "stream":
        return output | {"text": output["text"].splitlines(keepends=True)}
    data = {
        kind: content.splitlines(keepends=True) if kind.startswith(("text/", "image/svg")) else content
        for kind, content in output["data"].items()
        if kind != WIDGET
    }
    return output | {"data": data} | ({"execution_count": count} if output["output_type"] == "execute_result" else {})


def outputs_hash(lab: LabFiles, cells: list[dict[str, Any]]) -> str:
    """Ties the stored outputs to the code, the data and the libraries that drew them."""
    drawing = [(PACKAGE / "plots.py").read_text(), *map(metadata.version, ["matplotlib", "seaborn"])]
    outputs = [cell["outputs"] for cell in cells if cell.get("outputs")]
    return text_hash([lab.sources_hash, *drawing, json.dumps(outputs, sort_keys=True)])


def solution_file(lab: LabFiles, outputs: list[Outputs]) -> str:
    """The solution notebook with fresh outputs. Pictures that a build drew from the same sources stay."""

    def words(of_cell: Outputs) -> str:
        return PICTURE_OR_ADDRESS.sub("", json.dumps(of_cell, sort_keys=True))

    notebook = json.loads(lab.solution.read_bytes())
    cells = notebook["cells"]
    unchanged = notebook.get("metadata", {}).get("labkit", {}).get("outputs") == outputs_hash(lab, cells)
    code = [(cell, fresh) for cell, fresh in zip(cells, outputs) if cell["cell_type"] == "code"]
    for count, (cell, fresh) in enumerate(code, 1):
        fresh = [as_jupyter_saves(output, count) for output in fresh]
        if not (unchanged and words(fresh) == words(cell.get("outputs", []))):
            cell["outputs"] = fresh
        cell["execution_count"] = count
    for cell in cells:
        cell["source"] = joined(cell.get("source")).splitlines(keepends=True)
    notebook["metadata"] = {"kernelspec": KERNEL, "labkit": {"outputs": outputs_hash(lab, cells)}}
    return notebook_file(notebook)


def slip_finder() -> str:
    """The hash of the code that finds slips."""
    here = Path(__file__).parent
    paths = here / "changes.py", here / "slips.py", PACKAGE / "checking/relations.py"
    return text_hash(path.read_text() for path in paths)


def still_holds(path: Path, key: Key, checks: Checks) -> bool:
    """Whether the stored key was made as this fresh one was, and the solution still passes by it."""
    if recorded_from(path) != key["sources_hash"]:
        return False
    old = json.loads(path.read_bytes())
    return old.get("slips_found_by") == slip_finder() and not any(
        failing(checks.exercises[name], record["right"][0], old["records"][name]["right"])
        for name, record in key["records"].items()
        if name not in key.get("concepts", {})
    )


def reuse_slips(lab: LabFiles, keys: list[Key], checks: Checks) -> bool:
    """Copy the stored slips, if they hold. Finding them is most of a build, and each processor finds a few others."""
    places = list(zip([lab.public_key, lab.secret_key], keys))
    if not all(still_holds(path, key, checks) for path, key in places):
        return False
    for path, key in places:
        for name, record in load_key(path)["records"].items():
            if "slips" in record:
                key["records"][name]["slips"] = record["slips"]
    return True


def key_file(lab: LabFiles, path: Path, key: Key) -> str:
    """The stored key stays if it differs only in numbers, and still holds."""
    fresh = json.dumps({**key, "slips_found_by": slip_finder()}, separators=(",", ":")) + "\n"
    stored = path.read_text() if path.is_file() else ""
    if stored == fresh or NUMBER.sub("0", stored) != NUMBER.sub("0", fresh):
        return fresh
    return stored if still_holds(path, key, Checks.load(lab.checks)) else fresh
