"""From a solution notebook to the student's."""

import re
import textwrap

import nbformat
from nbformat import NotebookNode

from labkit.course import LabFiles
from labkit.errors import LabkitError
from labkit.notebook import bound, fingerprint, statements
from labkit.probes import Checks
from labkit.questions import HEADING, PLACEHOLDER, REGION, RUBRIC, questions

KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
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


def stubbed(source: str, exercises: set[str], fallback: str) -> str:
    """Each solution region gives way to a stub that names its exercise."""

    def stub(region: re.Match[str]) -> str:
        first, last = (source.count("\n", 0, position) + 1 for position in region.span())
        around = [s for s in statements(source) if s.lineno <= last and first <= (s.end_lineno or 0) + 1]
        name = min((name for s in around for name in bound(s) & exercises), default=fallback)
        indent = region[0][: region[0].index("#")]
        return textwrap.indent(f'# YOUR CODE HERE\nraise labkit.NotAttempted("{name}")', indent)

    return REGION.sub(stub, source)


def student_cell(cell: NotebookNode, number: int, exercises: set[str], question: str) -> NotebookNode:
    """A new cell, so that no output, metadata or attachment of the solution comes along unasked."""
    check_markers(cell.source)
    if cell.cell_type == "code":
        new = nbformat.v4.new_code_cell(stubbed(cell.source, exercises, question))
    else:
        new = nbformat.v4.new_markdown_cell(REGION.sub(PLACEHOLDER, cell.source))
        if used := {k: v for k, v in cell.get("attachments", {}).items() if f"attachment:{k}" in new.source}:
            new.attachments = used
    new.id = f"cell-{number}"
    return new  # type: ignore[no-any-return]


def handout(lab: LabFiles, checks: Checks) -> str:
    """The student notebook, as the text of its file."""
    cells, question, asked = [], "your code", set()
    written = questions(lab.cells)
    for number, cell in enumerate(nbformat.read(lab.solution, as_version=4).cells, 1):
        try:
            if cell.cell_type == "markdown" and re.match(r"#+ Question \d", cell.source):
                if not (heading := HEADING.match(cell.source)) or heading[1] in asked:
                    raise LabkitError("a question needs a number of its own, as in `### Question 1 (2 points)`.")
                if not written[f"q{heading[1]}"].rubric.strip():
                    raise LabkitError(f"the question needs an answer cell with a {RUBRIC} inside its markers.")
                asked.add(heading[1])
                question = f"Question {heading[1]}"
            cells.append(student_cell(cell, number, set(checks.exercises), question))
        except LabkitError as error:
            raise LabkitError(f"{lab.solution}, cell {number}: {error}") from error
    text = "\n".join(cell.source for cell in cells)
    for name in checks.exercises:
        if f'NotAttempted("{name}")' not in text:
            where = [n for n, c in enumerate(cells, 1) if any(name in bound(s) for s in statements(c.source))]
            raise LabkitError(
                f"{lab.solution}{f', cell {where[0]}' if where else ''}: no solution markers enclose an answer "
                f"to the exercise `{name}`. Each exercise needs a region of its own."
            )
    stamp = {"fingerprint": fingerprint(cell.source for cell in cells)}
    notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": KERNEL, "labkit": stamp})
    return f"{nbformat.writes(notebook)}\n"
