"""Written questions are found by their visible text, which survives any editor."""

import ast
import json
import re
from dataclasses import dataclass

from labkit.errors import LabkitError
from labkit.notebook import Cell
from labkit_teach.syntax import statements

HEADING = re.compile(r"#+ Question (\d+) \((\d+(?:\.\d+)?) (?:point|mark)s?\)[:.]? *(.*)")
REGION = re.compile(r"^[ \t]*### BEGIN SOLUTION[ \t]*\n(.*?)^[ \t]*### END SOLUTION[ \t]*$", re.M | re.S)
ASK = re.compile(r"(?m)^[^#\n]*\blab\s*\.\s*ask\s*\(")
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


def concept_calls(source: str) -> dict[str, str]:
    """The concept questions of a code cell, each with the code of its answer."""
    calls = {}
    for statement in statements(source) if ASK.search(source) else ():
        match statement:
            case ast.Expr(ast.Call(ast.Attribute(ast.Name("lab"), "ask"), [ast.Constant(str(name)), answer])):
                calls[name] = ast.get_source_segment(source, answer) or ""
            case _:  # anything else in the cell could give the answer away
                raise LabkitError('`lab.ask("name", answer, why={...})` needs a cell of its own, and that form.')
    return calls


def asking(choices: dict[str, str]) -> str:
    """A cell of concept questions as a student has it."""
    return "\n".join(f"lab.ask({json.dumps(name, ensure_ascii=False)}, {choice})" for name, choice in choices.items())
