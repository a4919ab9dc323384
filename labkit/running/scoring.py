"""Running a notebook and judging what it gave: the core of `check`, `grade` and Gradescope."""

from typing import NamedTuple

from labkit.analysis import defines
from labkit.checking.evidence import describe
from labkit.checking.judging import judge
from labkit.checking.keys import Key
from labkit.checking.verdict import Verdict
from labkit.notebook import Cell
from labkit.probes import Checks
from labkit.running.messages import FAULT, Job, Probed, Trouble
from labkit.running.runner import Run, Runner


class Score(NamedTuple):
    run: Run
    verdicts: dict[str, Verdict]
    counted: dict[str, Probed]  # the probing that each verdict is on


def code_cells(cells: list[Cell]) -> dict[int, str]:
    return {number: cell.source for number, cell in enumerate(cells, 1) if cell.kind == "code"}


def judged(run: Run, job: Job, checks: Checks, key: Key) -> Score:
    """Each exercise counts as it stood at its last check call or at the end, whichever is better."""
    result = Score(run, {}, {})
    for name in job.exercises:
        exercise, options = checks.exercises[name], []
        for probed in (when[name] for when in (run.at_check, run.at_end) if name in when):
            try:
                if len(probed.outcomes) == len(exercise.parts):
                    options.append((judge(exercise, key, probed.outcomes, result.verdicts), probed))
            except Exception as error:
                run.troubles.append(Trouble(probed.step, "fault", describe(error)))
        if options:
            result.verdicts[name], result.counted[name] = max(options, key=lambda option: merit(option[0]))
        else:
            result.verdicts[name] = unprobed(name, run, job)
    return result


def unprobed(name: str, run: Run, job: Job) -> Verdict:
    for trouble in run.troubles:
        if trouble.kind == "fault" and trouble.step.exercise == name:
            return Verdict("not judged", 0, sentence(trouble))
        if trouble.kind != "remark" and defines(job.cells.get(trouble.step.cell, ""), name):
            return Verdict("crashed", 0, f"`{name}` gets no value, because its cell fails.", sentence(trouble))
    return Verdict("not attempted", 0, f"The notebook never gives `{name}` a value.")


def merit(verdict: Verdict) -> tuple[float, bool, bool]:
    return verdict.points, verdict.settled, verdict.state != "not attempted"


def score(runner: Runner, job: Job, checks: Checks, key: Key) -> Score:
    def unsettled(run: Run) -> list[str]:
        return [name for name, verdict in judged(run, job, checks, key).verdicts.items() if not verdict.settled]

    return judged(runner.run(job, unsettled), job, checks, key)


def sentence(trouble: Trouble) -> str:
    step = trouble.step
    subject = f"The check of `{step.exercise}`" if step.exercise else f"Cell {step.cell}" if step.cell else ""
    text = f"failed. {FAULT}: {trouble.text}" if trouble.kind == "fault" else trouble.text
    return f"{subject} {text}".strip()


def accidents(run: Run) -> list[str]:
    stops = [Trouble(step, "fatal", reason) for step, reason in run.stopped.items()]
    ending = [] if run.finished else ["The notebook never reached its end"]
    return list(dict.fromkeys([*map(sentence, stops + run.troubles), *ending]))
