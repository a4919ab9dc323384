"""Running a notebook and judging what it gave: the core of `check`, `grade` and Gradescope."""

from typing import NamedTuple

from labkit.checking.evidence import describe
from labkit.checking.judging import judge
from labkit.checking.keys import Key
from labkit.checking.verdict import Verdict
from labkit.notebook import Cell
from labkit.probes import Checks
from labkit.running.messages import FAULT, Job, Probed, Step, Trouble
from labkit.running.runner import Run, Runner


class Score(NamedTuple):
    run: Run
    verdicts: dict[str, Verdict]
    counted: dict[str, Probed]  # the probing that each verdict is on


def code_cells(cells: list[Cell]) -> dict[int, str]:
    return {number: cell.source for number, cell in enumerate(cells, 1) if cell.kind == "code"}


def judged(run: Run, names: list[str], checks: Checks, key: Key) -> Score:
    """Each exercise counts as it stood at its last check call or at the end, whichever is better."""
    result = Score(run, {}, {})
    for name in names:
        exercise, options = checks.exercises[name], []
        for probed in (when[name] for when in (run.at_check, run.at_end) if name in when):
            try:
                options.append((judge(exercise, key, probed.outcomes, result.verdicts), probed))
            except Exception as error:
                run.troubles.append(Trouble(probed.step, "fault", describe(error)))
        if options:
            result.verdicts[name], result.counted[name] = max(options, key=lambda option: merit(option[0]))
        elif any(trouble.kind == "fault" and trouble.step.exercise == name for trouble in run.troubles):
            result.verdicts[name] = Verdict("not judged", 0, f"{FAULT}.")
        else:
            result.verdicts[name] = Verdict("not attempted", 0, f"The notebook never gives `{name}` a value.")
    return result


def merit(verdict: Verdict) -> tuple[float, bool, bool]:
    return verdict.points, verdict.settled, verdict.state != "not attempted"


def score(runner: Runner, job: Job, checks: Checks, key: Key) -> Score:
    def unsettled(run: Run) -> list[str]:
        verdicts = judged(run, job.exercises, checks, key).verdicts
        return [name for name, verdict in verdicts.items() if not verdict.settled]

    return judged(runner.run(job, unsettled), job.exercises, checks, key)


def sentence(trouble: Trouble) -> str:
    step: Step = trouble.step
    subject = f"The check of `{step.exercise}`" if step.exercise else f"Cell {step.cell}" if step.cell else ""
    text = f"failed. {FAULT}: {trouble.text}" if trouble.kind == "fault" else trouble.text
    return f"{subject} {text}".strip()


def accidents(run: Run) -> list[str]:
    stops = [Trouble(step, "fatal", reason) for step, reason in run.stopped.items()]
    ending = [] if run.finished else ["The notebook never reached its end"]
    return list(dict.fromkeys([*map(sentence, stops + run.troubles), *ending]))
