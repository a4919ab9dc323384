"""What the feedback and the gradebook say about a notebook, besides its points."""

import ast
import codecs
import json

from labkit.analysis import dependencies, statements
from labkit.checking.verdict import Verdict
from labkit.notebook import Cell
from labkit.running.job import Run

LIBRARIES = {"sklearn": "scikit-learn", "statsmodels": "statsmodels"}


def oddities(content: bytes) -> list[str]:
    """What has happened to a readable file on its way. None of it costs anything."""
    notebook = json.loads(content)
    ids = [str(cell.get("id")) for cell in notebook["cells"]]
    found = {
        "starts with a byte-order mark": content.startswith(codecs.BOM_UTF8),
        "has Windows line endings": b"\r\n" in content,
        "has lost its metadata or names another kernel": "'python3'" not in str(notebook.get("metadata")),
        "has duplicate or missing cell ids": notebook.get("nbformat_minor") == 5 and len(set(ids)) < len(ids),
    }
    return [f"The file {oddity}, which does no harm" for oddity, present in found.items() if present]


def remarks(cells: list[Cell], run: Run, verdicts: dict[str, Verdict]) -> tuple[list[str], list[str]]:
    """Notes for student and instructor, and reasons for the instructor to look."""
    notes, flags = run.accidents + habits(cells, run), ["Part of the notebook had to be stopped"] * run.cut_short
    if unchecked := [f"`{name}`" for name in verdicts if name in run.at_end and name not in run.at_check]:
        notes.append(f"No check cell ran for {', '.join(unchecked)}, so what the notebook defines was graded")
    suspicious = any(library in cell.source for cell in cells if cell.kind == "code" for library in LIBRARIES)
    uses = dependencies(cells) if suspicious or any(verdict.blame for verdict in verdicts.values()) else {}
    for name, verdict in verdicts.items():
        for library in sorted(LIBRARIES.keys() & uses.get(name, set())):
            flags.append(f"`{name}` is to be written from scratch, and imports {LIBRARIES[library]}")
        causes = [cause for cause in verdict.blame if cause in uses.get(name, {cause})]
        if causes:
            flags.append(f"`{name}` may fail only because of `{causes[0]}`")
        if verdict.state == "carried":
            notes.append(f"`{name}` has full credit: it is right but for an earlier mistake")
    return notes, flags


def habits(cells: list[Cell], run: Run) -> list[str]:
    """What the checks are proof against, but a notebook's own cells are not."""
    seen = run.at_check | run.at_end
    found = [f"`{name}` changes its arguments" for name in seen if any(part["meddled"] for part in seen[name])]
    found += [
        f"`{statement.name}` reseeds the global generator"
        for cell in cells
        if cell.kind == "code" and "random.seed(" in cell.source
        for statement in statements(cell.source)
        if isinstance(statement, ast.FunctionDef | ast.ClassDef)
        and "random.seed(" in (ast.get_source_segment(cell.source, statement) or "")
    ]
    return [f"{habit}, which does not affect other checks but can affect later cells" for habit in dict.fromkeys(found)]


def disagreements(content: bytes, verdicts: dict[str, Verdict]) -> list[str]:
    """Rote answers, edited outputs and cells changed since their last run all show in this way."""
    return [
        f"The saved notebook shows `{name}` as correct, but it fails when run afresh on other inputs"
        for name, verdict in verdicts.items()
        if not verdict.settled and verdict.state != "carried" and f" {name}: correct (".encode() in content
    ]
