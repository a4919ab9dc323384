"""From one submission to its assessment: choose what to run, run it, carry slips forward, and write the notes."""

import warnings
import weakref
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from labkit.checking.keys import Key
from labkit.notebook import read_cells
from labkit.probes import Checks
from labkit.running.runner import Run
from labkit.running.scoring import Score, accidents, code_cells, score
from labkit_teach.course import LabFiles
from labkit_teach.grading.assessment import Assessment, Output
from labkit_teach.grading.carrying import Carrying
from labkit_teach.grading.confined import Allowance
from labkit_teach.grading.limits import FIGURE_SIZE, FIGURES, KEPT_TEXT
from labkit_teach.grading.notes import Findings
from labkit_teach.grading.processes import Processes
from labkit_teach.grading.program import Program
from labkit_teach.grading.selection import Plan, Selector, in_doubt
from labkit_teach.grading.settings import Settings
from labkit_teach.grading.tasks import FirstPass, Shown

STATEMENTS_WORTH = 30  # a notebook's time on the clock, in time limits of one statement


class FirstResult(NamedTuple):
    score: Score
    outputs: dict[int, Output]


class Examiner:
    """Several threads may use one."""

    def __init__(self, processes: Processes, lab: LabFiles, checks: Checks, key: Key, settings: Settings) -> None:
        self.processes, self.checks, self.key, self.settings = processes, checks, key, settings
        self.selector, self.solution = Selector(lab, checks), Program(code_cells(lab.cells))
        processes.trusted |= self.solution.imports(self.solution.statements)
        self.allowances: weakref.WeakSet[Allowance] = weakref.WeakSet()
        self.stopped = False
        warnings.filterwarnings("ignore", category=SyntaxWarning)  # about students' code

    def stop(self) -> None:
        """End the runs under way."""
        self.stopped = True
        for allowance in self.allowances.copy():
            allowance.left = 0

    def first_pass(self, plan: Plan, helpers: Mapping[str, bytes], allowance: Allowance) -> FirstResult:
        task = FirstPass(
            cells=plan.cells, omitted=plan.omitted, exercises=list(self.checks.graded), seed=self.key["seed"]
        )
        runner = self.processes.runner(allowance, plan.imports, helpers)
        scored = score(runner, task, self.checks, self.key)
        return FirstResult(scored, outputs(plan, scored.run, runner.shown))

    def assess(self, content: bytes, helpers: Mapping[str, bytes]) -> Assessment:
        seconds, patience = self.settings.seconds, self.settings.patience
        allowance = Allowance(seconds, patience or STATEMENTS_WORTH * max(seconds, Settings.seconds))
        self.allowances.add(allowance)
        if self.stopped:
            return Assessment()
        cells = read_cells(content)
        program = Program(code_cells(cells), helpers)
        own = self.selector.own_cells(content, program)
        plan = Plan.everything(program) if self.settings.everything else self.selector.plan(program, own)
        first, shown = self.first_pass(plan, helpers, allowance)
        if in_doubt(program, plan, first.run):
            first, shown = self.first_pass(Plan.everything(program), helpers, allowance)

        carrying = Carrying(self.checks, self.key, self.solution, self.processes, program, helpers, allowance, first)
        verdicts, flags = carrying.carry()
        findings = Findings(content, cells, program, own, first, verdicts, self.checks, self.solution)
        code = {name: source for name in verdicts if (source := graded_source(name, program, first))}
        return Assessment(verdicts, findings.notes(), findings.flags() + flags, code, accidents(first.run), shown)


def graded_source(name: str, program: Program, first: Score) -> str:
    """The cell that defined the exercise as it was graded. A concept question has only its own call."""
    checked_in = first.counted[name].step.cell if name in first.counted else 0
    step = program.definition(name, checked_in) or max(program.checks_of([name]), default=None)
    return program.cells[step.cell] if step else ""


def outputs(plan: Plan, run: Run, sent: Sequence[Shown]) -> dict[int, Output]:
    """Of the cells that were run whole. What the notebook's process sent is bounded here again."""
    partial = {step.cell for step in plan.omitted}
    found = {number: Output() for number in plan.cells if number not in partial}
    room = FIGURES
    for shown in (shown for shown in sent if shown.cell in found):
        if not shown.figure:
            found[shown.cell].text, found[shown.cell].cut = shown.text[:KEPT_TEXT], shown.cut
        elif shown.figure.startswith(b"\x89PNG") and len(shown.figure) <= FIGURE_SIZE and (room := room - 1) >= 0:
            found[shown.cell].figures.append(shown.figure)
    errors = [(trouble.step, trouble.text) for trouble in run.troubles if trouble.kind in ("error", "foreign")]
    for step, text in sorted([*errors, *run.stopped.items()]):
        if step.cell in found and not step.exercise:
            found[step.cell].error = f"{found[step.cell].error}\nThe cell {text}".strip()
    return found
