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


def outline(key: Key) -> str:
    """What every processor records alike. A slip may magnify the last digit until it is kept on one and not another."""
    records = {name: {**record, "slips": None} for name, record in key["records"].items()}
    return NUMBER.sub("0", json.dumps(records))


def key_file(lab: LabFiles, path: Path, key: Key) -> str:
    """The stored key stays if it differs only as processors do, and the solution still passes by it."""
    finder = text_hash(Path(__file__).with_name(name).read_text() for name in ("changes.py", "slips.py"))
    stamped = {**key, "slips_found_by": finder}
    fresh = json.dumps(stamped, separators=(",", ":")) + "\n"
    if recorded_from(path) != key["sources_hash"]:
        return fresh
    old, exercises = load_key(path), Checks.load(lab.checks).exercises
    if {**old, "records": outline(old)} != {**stamped, "records": outline(key)}:
        return fresh
    records = [(exercises[name], record, old["records"][name]) for name, record in key["records"].items()]
    passes = not any(failing(exercise, new["right"][0], was["right"]) for exercise, new, was in records)
    return path.read_text() if passes else fresh
