"""From a solution notebook to the student's."""

import json
import os
import re
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from labkit.analysis import bound
from labkit.errors import LabkitError
from labkit.notebook import Cell, cell_id_prefix, lab_named, text_hash
from labkit_teach.authoring.images import refuse_fetched_files, with_images
from labkit_teach.authoring.leaks import check_definitions, check_markers, check_metadata
from labkit_teach.course import LabFiles
from labkit_teach.questions import HEADING, PLACEHOLDER, REGION, RUBRIC, Question, asking, concept_calls, questions
from labkit_teach.syntax import statements

KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
EXAMPLE = "`### Question 1 (2 points): Title`"
ABSOLUTE_PATH = re.compile(r"""["']((?:~?/|[A-Za-z]:[/\\])[^"'\n]{1,200})["']""")


def stubbed(source: str, exercises: set[str], question: str | None) -> str:
    """Each solution region gives way to a stub that names its exercise, or the question that it is part of."""

    def stub(region: re.Match[str]) -> str:
        first, last = (source.count("\n", 0, position) + 1 for position in region.span())
        around = [s for s in statements(source) if s.lineno <= last and first <= (s.end_lineno or 0) + 1]
        name = min((name for s in around for name in bound(s) & exercises), default=f"Question {question}")
        if name not in exercises and (not question or any(bound(s) & exercises for s in statements(source))):
            raise LabkitError(
                f"the markers at line {first} belong to no exercise or question, so students cannot know what to "
                "write there. Put a helper inside its exercise's markers, or outside any to hand it out."
            )
        indent = region[0][: region[0].index("#")]
        return textwrap.indent(f'# YOUR CODE HERE\nraise labkit.NotAttempted("{name}")', indent)

    # With a placeholder such as `total = None`, an untouched exercise would be wrong, where it is not attempted.
    placeholder = rf"(?m)^(?=({'|'.join(map(re.escape, exercises))}) *= *(None|\.\.\.) *(#.*)?$)"
    return re.sub(placeholder, "# ", REGION.sub(stub, source)) if REGION.search(source) else source


def check_question(source: str, written: dict[str, Question], asked: list[str]) -> str:
    """The number of the question that this cell asks."""
    if not (heading := HEADING.match(source)) or heading[1] in asked:
        raise LabkitError(f"a question needs a cell of its own, a new number and its points, as in {EXAMPLE}.")
    if not written[f"q{heading[1]}"].rubric.strip():
        raise LabkitError(f"the question needs an answer cell with a {RUBRIC} inside its markers.")
    return heading[1]


def check_answer(source: str, question: str | None) -> None:
    """Students' answers are found by these labels."""
    if not question:
        raise LabkitError(f"this answer follows no unanswered question. A question starts as in {EXAMPLE}.")
    if not source.lstrip().startswith(label := f"**Answer {question}.**"):
        raise LabkitError(f"the answer to question {question} must start with {label}")


def check_code(source: str, lab: LabFiles) -> None:
    """What would run here and fail for students."""
    if (opened := lab_named([Cell("code", source)])) not in (None, lab.name):
        raise LabkitError(f'this opens the lab {opened!r}. Write `labkit.lab("{lab.name}")`.')
    refuse_fetched_files(source, lab.solution.parent)
    for path in ABSOLUTE_PATH.findall(source):
        if os.path.isfile(os.path.expanduser(path)):
            raise LabkitError(f"students will not have {path}. Move it to data/, and use `labkit.data_path`.")


@contextmanager
def in_cell(lab: LabFiles, number: int) -> Iterator[None]:
    try:
        yield
    except LabkitError as error:
        raise LabkitError(f"{lab.solution}, cell {number}: {error}") from error


def refuse_leaks(lab: LabFiles, stored: list[dict[str, Any]]) -> None:
    """A notebook from another tool has many such cells, so all are named at once."""
    faults = []
    for number, (cell, whole) in enumerate(zip(lab.cells, stored), 1):
        try:
            check_markers(cell.kind, cell.source)
            check_metadata(whole.get("metadata") or {}, cell.source)
        except LabkitError as error:
            faults.append(f"cell {number}: {error}")
    if faults:
        raise LabkitError(f"{lab.solution}, " + "\n".join(faults))


def student_sources(lab: LabFiles, exercises: set[str] | None) -> list[str]:
    """Until the exercises are known, the code stays as it is, and all else is checked."""
    stored = json.loads(lab.solution.read_bytes())["cells"] if lab.cells else []
    refuse_leaks(lab, stored)
    sources: list[str] = []
    asked: list[str] = []
    written, question = questions(lab.cells), None
    for number, ((kind, source, *_), whole) in enumerate(zip(lab.cells, stored), 1):
        with in_cell(lab, number):
            if kind != "code":
                if re.search(r"(?m)^#+ Question \d", source):
                    asked.append(question := check_question(source, written, asked))
                elif REGION.search(source):
                    check_answer(source, question)
                    question = None
                source = with_images(REGION.sub(PLACEHOLDER, source), lab.solution.parent, whole.get("attachments", ()))
            elif concepts := concept_calls(source):
                source = asking(dict.fromkeys(concepts, "..."))
            else:
                check_code(source, lab)
                if exercises is not None:
                    check_definitions(source, exercises)
                    source = stubbed(source, exercises, question)
            sources.append(source)
    for name in sorted(exercises or ()):
        if not any(f'NotAttempted("{name}")' in source for source in sources):
            where = [n for n, text in enumerate(sources, 1) if any(name in bound(s) for s in statements(text))]
            raise LabkitError(
                f"{lab.solution}{f', cell {where[0]}' if where else ''}: no solution markers enclose an answer "
                f"to the exercise `{name}`. Each exercise needs a region of its own."
            )
    return sources


def handout(lab: LabFiles, exercises: set[str]) -> str:
    """The student notebook's file. Its cells are new, so no output, metadata or attachment comes along unasked."""
    sources, cells = student_sources(lab, exercises), []
    for number, (source, old) in enumerate(zip(sources, json.loads(lab.solution.read_bytes())["cells"]), 1):
        cell: dict[str, Any] = {
            "cell_type": old["cell_type"],
            "id": f"{cell_id_prefix(source)}-{number}",
            "metadata": {},
        }
        if old["cell_type"] == "code":
            cell |= {"execution_count": None, "outputs": []}
        if used := {
            name: image for name, image in old.get("attachments", {}).items() if f"attachment:{name}" in source
        }:
            cell["attachments"] = used
        cells.append(cell | {"source": source.splitlines(keepends=True)})
    metadata = {"kernelspec": KERNEL, "labkit": {"fingerprint": text_hash(sources)}}
    return notebook_file({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5})


def notebook_file(notebook: dict[str, Any]) -> str:
    """Laid out as Jupyter saves it."""
    return json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False) + "\n"
