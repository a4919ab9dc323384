"""Which of a submission's statements the grade needs: the student's own, and the supplied ones that those rest on."""

import re
from collections.abc import Collection
from typing import NamedTuple

from labkit.notebook import read_cells
from labkit.probes import Checks
from labkit.running.messages import Step
from labkit.running.runner import Run
from labkit_teach.course import LabFiles
from labkit_teach.grading.program import Program
from labkit_teach.grading.saved import SavedCell, read_saved
from labkit_teach.handout_text import earlier_hashes, line_hashes
from labkit_teach.questions import REGION

UNDEFINED = re.compile(r"NameError: name '(\w+)'")


class Plan(NamedTuple):
    """What to run: the cells that hold a chosen statement, less their other statements."""

    cells: dict[int, str]
    omitted: set[Step]
    imports: set[str]

    @classmethod
    def of(cls, program: Program, steps: Collection[Step], whole: Collection[int] = ()) -> Plan:
        numbers = {step.cell for step in steps}.union(whole)
        omitted = {step for step in program.statements if step.cell in numbers and step not in steps}
        cells = {number: source for number, source in program.cells.items() if number in numbers}
        return cls(cells, omitted, program.imports(steps))

    @classmethod
    def everything(cls, program: Program) -> Plan:
        return cls.of(program, program.statements, program.cells)


class Selector:
    def __init__(self, lab: LabFiles, checks: Checks) -> None:
        self.graded, self.practice = checks.graded.keys(), checks.exercises.keys() - checks.graded.keys()
        given = [cell.source for cell in lab.cells if not REGION.search(cell.source)]
        handout = read_cells(lab.handout.read_bytes()) if lab.handout.is_file() else []
        self.sources = {source.strip() for source in [*given, *(cell.source for cell in handout)]}
        self.lines, self.dropped_lines = line_hashes(self.sources), earlier_hashes(lab)

    def supplied(self, cell: SavedCell) -> bool:
        """Whether today's handout or an earlier one had this cell. A wrong answer here cannot change a grade."""
        if cell.source.strip() in self.sources or cell.handed_out:
            return True
        new = line_hashes([cell.source]) - self.lines
        return bool(new) and new <= self.dropped_lines

    def own_cells(self, content: bytes, program: Program) -> set[int]:
        """The code cells that the student wrote or changed, less the practice plots whose pictures were handed in."""
        cells = dict(enumerate(read_saved(content), 1))
        plotted = {n for n in self.practice_cells(program) if any(output.picture for output in cells[n].outputs)}
        return {number for number in program.cells if not self.supplied(cells[number])} - plotted

    def practice_cells(self, program: Program) -> set[int]:
        checks = ((name, step) for name in self.practice for step in program.checks_of([name]))
        return {step.cell for name, check in checks if (step := program.definition(name, check.cell))}

    def plan(self, program: Program, own: set[int]) -> Plan:
        roots = {step for step in program.statements if step.cell in own} | program.checks_of(self.graded)
        for step, statement in program.statements.items():
            if {"check", "ask"} & statement.flow.methods and not statement.to_lab:  # a check in a loop, say
                roots.add(step)
        return Plan.of(program, program.needed(roots, self.graded).steps, own)


def in_doubt(program: Program, plan: Plan, run: Run) -> bool:
    """Whether the run shows that a statement which was left out may have mattered after all."""
    left_out = [step for step in program.statements if step.cell not in plan.cells or step in plan.omitted]

    def set_by_those(before: Step) -> set[str]:
        earlier = (step for step in left_out if step < before or not before.cell)
        return set().union(*(program.statements[step].flow.binds for step in earlier))

    errors = [(trouble.step, trouble.text) for trouble in run.troubles if trouble.kind in ("error", "foreign")]
    for probed in [*run.at_check.values(), *run.at_end.values()]:
        errors += [(probed.step, outcome["error"]) for outcome in probed.outcomes if "error" in outcome]
    for step, text in [*errors, *run.stopped.items()]:
        missed = set(UNDEFINED.findall(text))
        if step in program.statements:  # it failed to set a name, which would have kept its earlier value
            later = [each for place, each in program.statements.items() if place.cell == step.cell and place > step]
            missed |= program.statements[step].flow.binds & set().union(*map(program.reads, later))
        if missed and missed & set_by_those(step):
            return True
    return False
