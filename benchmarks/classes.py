"""Made-up submissions of any whole lab: the handout filled in, with its cell ids and stored outputs."""

import ast
import json
import random
import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from labkit import files
from labkit.analysis import bound
from labkit.notebook import code
from labkit.probes import Checks
from labkit_teach.course import LabFiles
from labkit_teach.grading.program import Program
from labkit_teach.questions import REGION
from labkit_teach.syntax import statements

ASK = re.compile(r"(?s)lab\.ask\(.*")
SOLUTIONS_OWN = re.compile(r"\bsolution\.(\w+)")

type Cells = list[dict[str, Any]]


class Alternative(NamedTuple):
    """A known mistake or a variant, as the code that a student would put in the exercise's cell."""

    exercise: str
    label: str
    wrong: bool
    code: str


def alternatives(lab: LabFiles, path: Path) -> list[Alternative]:
    """Those of a mistakes file. Where one builds on the solution, it gets a copy of that code under other names."""
    solution = [node for cell in lab.cells if cell.kind == "code" for node in statements(cell.source)]
    functions = [node for node in solution if isinstance(node, ast.FunctionDef | ast.ClassDef)]
    defined = {node.name for node in functions}
    renamed = re.compile(rf"(?<![.\w'\"])({'|'.join(defined)})\b(?!=)")
    copies = [renamed.sub(r"right_\1", ast.unparse(node)) for node in functions]
    marked, others = [], []
    for node in ast.parse(path.read_text()).body:
        match node:
            case ast.Import([ast.alias("solution")]) | ast.ImportFrom("labkit.authoring.known"):
                continue
            case ast.FunctionDef() | ast.ClassDef() if node.decorator_list:
                match node.decorator_list[0]:
                    case ast.Call(ast.Name("mistake" | "accepted" | "route" as kind), [ast.Constant(exercise), *_]):
                        del node.decorator_list[0]
                        marked += [(str(exercise), node.name, kind == "mistake")] if kind != "route" else []
        others.append(
            SOLUTIONS_OWN.sub(lambda own: f"right_{own[1]}" if own[1] in defined else own[1], ast.unparse(node))
        )
    program = Program(dict(enumerate([*copies, *others], 1)))
    found = []
    for exercise, label, wrong in marked:
        needed = [program.cells[step.cell] for step in sorted(program.needed((), [label]).steps)]
        value = label if exercise in defined else f"{label}()"
        found.append(Alternative(exercise, label, wrong, "\n\n".join([*needed, f"{exercise} = {value}"])))
    return found


class Students:
    def __init__(self, lab: LabFiles, outputs: bool = True) -> None:
        self.lab, self.checks, self.outputs = lab, Checks.load(lab.checks), outputs
        self.points = sum(exercise.points for exercise in self.checks.graded.values())
        self.handout, self.solution = json.loads(lab.handout.read_bytes()), json.loads(lab.solution.read_bytes())

    @cached_property
    def slips(self) -> list[Alternative]:
        known = alternatives(self.lab, self.lab.mistakes)
        return [each for each in known if each.wrong and each.exercise in self.checks.graded]

    def cells(self, answers: Mapping[str, str] = {}, name: str = "") -> Cells:
        """The lab done right, but for the code in `answers`, which follows that exercise's own."""
        cells = []
        for given, solved, cell in zip(self.handout["cells"], self.solution["cells"], self.lab.cells, strict=True):
            source = "".join(given["source"])
            if cell.kind == "code" and REGION.search(cell.source):
                source = REGION.sub(lambda region: region[1].rstrip(), cell.source) + f"\n# {name}"
                names = {each for statement in statements(source) for each in bound(statement)}
                source = "\n".join(
                    [source, *(answers[each] for each in answers if each in names & self.first(cell.source))]
                )
            elif cell.kind == "code" and ASK.search(cell.source):
                call: Any = statements(cell.source)[0]
                source = f"lab.ask({', '.join(map(ast.unparse, call.value.args[:2]))})"
            elif label := re.match(r"\*\*Answer \d+\.\*\*", source):
                source = f"{label[0]}\n\nA made-up answer of {name}, with $\\sigma(z)$ and **emphasis**."
            stored = {field: solved[field] for field in ("outputs", "execution_count") if field in solved}
            cells.append(given | stored | {"source": source})
        return cells if self.outputs else cleared(cells)

    def first(self, source: str) -> set[str]:
        """The exercises whose checks follow this cell."""
        rest = code(self.lab.cells).partition(source)[2]
        return set(re.findall(r'lab\.check\("(\w+)"', rest.partition("### BEGIN SOLUTION")[0]))

    def notebook(self, cells: Cells) -> bytes:
        return json.dumps(self.handout | {"cells": cells}, indent=1, ensure_ascii=False).encode()

    def slip_of(self, student: int) -> dict[str, str]:
        """Every third student slips: in turn with a known mistake, and with one that no author foresaw."""
        if student % 3 != 2:
            return {}
        slip = random.Random(student).choice(self.slips)
        return {slip.exercise: slip.code if student % 2 else distorted(slip.exercise)}

    def cells_of(self, student: int) -> Cells:
        return self.cells(self.slip_of(student), f"student {student}")

    def submission(self, student: int) -> bytes:
        return self.notebook(self.cells_of(student))

    def verify(self, full_marks: Sequence[bool]) -> None:
        """A tool's time counts only if it told right from wrong. Some known mistakes cost no points."""
        lost = {student for student, full in enumerate(full_marks) if not full}
        slipped = {student for student in range(len(full_marks)) if self.slip_of(student)}
        assert lost <= slipped and len(lost) >= len(slipped) / 2, f"{lost} lost points, and {slipped} slipped"

    def write(self, folder: Path, students: range) -> Path:
        for student in students:
            files.write(folder / f"s{student}.ipynb", self.submission(student))
        return folder


def cleared(cells: Cells) -> Cells:
    return [cell | {"outputs": []} if "outputs" in cell else cell for cell in cells]


def breakages(name: str) -> list[Alternative]:
    """Ways to get any function wrong that no author records."""
    codes = {
        "distorted": distorted(name),
        "crashing": f"def {name}(*inputs, **named):\n    return inputs[len(inputs)]",
        "unwritten": f'def {name}(*inputs, **named):\n    raise labkit.NotAttempted("{name}")',
    }
    return [Alternative(name, label, True, source) for label, source in codes.items()]


def distorted(name: str) -> str:
    """Code that puts an exercise's results a little off, or makes it crash if they are not numbers."""
    return f"""
def off(value):
    return type(value)(map(off, value)) if type(value) in (tuple, list) else value * 1.37 + 0.11

def distort(right):
    return (lambda *inputs, **named: off(right(*inputs, **named))) if callable(right) else off(right)

{name} = distort({name})"""
