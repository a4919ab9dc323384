"""From a solution notebook to the student's."""

import json
import re
import textwrap
from typing import Any

from labkit.analysis import bound, statements
from labkit.errors import LabkitError
from labkit.notebook import cell_id_prefix, text_hash
from labkit_teach.course import LabFiles
from labkit_teach.questions import HEADING, PLACEHOLDER, REGION, RUBRIC, Question, asking, concept_calls, questions

KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
EXAMPLE = "`### Question 1 (2 points): Title`"
LOOKS_LIKE_MARKER = re.compile(r"(?im)^.*#+ *(?:BEGIN|END)[ _-]*SOLUTION.*$|^[^\w\n]*(?:BEGIN|END) SOLUTION[^\w\n]*$")


def check_markers(source: str) -> None:
    """A marker that is misspelt or unpaired would hand the solution out."""
    markers = [line.strip() for line in LOOKS_LIKE_MARKER.findall(source)]
    if markers != ["### BEGIN SOLUTION", "### END SOLUTION"] * len(REGION.findall(source)):
        raise LabkitError(
            f"unbalanced solution markers ({', '.join(markers)}). Each `### BEGIN SOLUTION` needs one "
            "`### END SOLUTION` after it, each on a line of its own."
        )
    if RUBRIC in REGION.sub("", source):
        raise LabkitError("the rubric stands outside the solution markers.")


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

    return REGION.sub(stub, source)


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


def student_sources(lab: LabFiles, exercises: set[str] | None) -> list[str]:
    """Until the exercises are known, the code stays as it is, and only the markers and the questions are checked."""
    sources: list[str] = []
    asked: list[str] = []
    written, number, question = questions(lab.cells), 0, None
    try:
        for number, cell in enumerate(lab.cells, 1):  # noqa: B007
            check_markers(cell.source)
        for number, (kind, source, *_) in enumerate(lab.cells, 1):  # noqa: B007
            if kind == "code" and (concepts := concept_calls(source)):
                sources.append(asking(dict.fromkeys(concepts, "...")))
                continue
            if kind == "code":
                sources.append(source if exercises is None else stubbed(source, exercises, question))
                continue
            if re.search(r"(?m)^#+ Question \d", source):
                asked.append(question := check_question(source, written, asked))
            elif REGION.search(source):
                check_answer(source, question)
                question = None
            sources.append(REGION.sub(PLACEHOLDER, source))
    except LabkitError as error:
        raise LabkitError(f"{lab.solution}, cell {number}: {error}") from error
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
    notebook = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False) + "\n"
