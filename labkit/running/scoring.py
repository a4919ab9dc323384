"""Running a notebook and judging what it gave: the part that `check`, `grade` and Gradescope share."""

from labkit.checking.judging import judge
from labkit.checking.keys import Key
from labkit.checking.verdict import Verdict
from labkit.notebook import Cell
from labkit.probes import Checks
from labkit.running.job import Job, Run
from labkit.running.runner import Runner


def code_cells(cells: list[Cell]) -> dict[int, str]:
    return {number: cell.source for number, cell in enumerate(cells, 1) if cell.kind == "code"}


def verdicts_on(run: Run, checks: Checks, key: Key) -> dict[str, Verdict]:
    """Each exercise counts as it stood at its last check call or at the end, whichever is better."""
    verdicts: dict[str, Verdict] = {}
    for name, exercise in checks.exercises.items():
        seen = [when[name] for when in (run.at_check, run.at_end) if len(when.get(name, ())) == len(exercise.parts)]
        verdicts[name] = max(
            (judge(exercise, key, outcomes, verdicts) for outcomes in seen),
            key=lambda verdict: (verdict.points, verdict.settled, verdict.state != "not attempted"),
            default=Verdict("not attempted", 0, f"The notebook never gives `{name}` a value."),
        )
    return verdicts


def score(runner: Runner, job: Job, checks: Checks, key: Key) -> tuple[Run, dict[str, Verdict]]:
    def unsettled(run: Run) -> list[str]:
        return [name for name, verdict in verdicts_on(run, checks, key).items() if not verdict.settled]

    run = runner.run(job, unsettled)
    return run, verdicts_on(run, checks, key)
