"""Written questions are found by their visible text, which survives any editor."""

import re
from dataclasses import dataclass

from labkit.notebook import Cell

HEADING = re.compile(r"#+ Question (\d+) \((\d+(?:\.\d+)?) (?:point|mark)s?\)[:.]? *(.*)")
REGION = re.compile(r"^[ \t]*### BEGIN SOLUTION[ \t]*\n(.*?)^[ \t]*### END SOLUTION[ \t]*$", re.M | re.S)
RUBRIC, PLACEHOLDER = "**Rubric**", "*Write your answer here.*"


@dataclass
class Question:
    name: str
    points: float
    title: str
    text: str
    model_answer: str = ""
    rubric: str = ""


def questions(cells: list[Cell]) -> dict[str, Question]:
    """A notebook's questions; from a solution, with their model answers and rubrics."""
    found: list[Question] = []
    for cell in (cell for cell in cells if cell.kind == "markdown"):
        if heading := HEADING.match(cell.source):
            found.append(Question(f"q{heading[1]}", float(heading[2]), heading[3], cell.source[heading.end() :]))
        elif found and (region := REGION.search(cell.source)):
            found[-1].model_answer, _, found[-1].rubric = region[1].partition(RUBRIC)
    return {question.name: question for question in found}
