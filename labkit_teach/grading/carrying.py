"""One slip costs once: an exercise that lost points is probed again on top of the solution's earlier exercises.

The second pass runs in a new process. Its earlier names are proxies, which a third process answers. That one is
sent only the statements of the solution that those names need. Only pass or fail leaves the second pass.
"""

import contextlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from labkit.checking.keys import Key
from labkit.checking.scoring import failing, measured
from labkit.checking.verdict import Verdict
from labkit.probes import Checks, Exercise
from labkit.running.messages import Channel, Probed
from labkit.running.runner import Run
from labkit.running.scoring import Score
from labkit_teach.dataflow import ANYTHING
from labkit_teach.grading.confined import Allowance
from labkit_teach.grading.processes import Processes
from labkit_teach.grading.program import Program
from labkit_teach.grading.selection import Plan
from labkit_teach.grading.tasks import Relayed, SecondPass, Serve


class Carried(NamedTuple):
    verdicts: dict[str, Verdict]
    flags: list[str]


def listed(names: Collection[str]) -> str:
    *rest, last = (f"`{name}`" for name in names)
    return f"{', '.join(rest)} and {last}" if rest else last


@dataclass
class Carrying:
    """The second passes of one submission."""

    checks: Checks
    key: Key
    solution: Program
    processes: Processes
    program: Program
    helpers: Mapping[str, bytes]
    allowance: Allowance
    first: Score

    @cached_property
    def renamed(self) -> dict[str, str]:
        """The exercise for each function that is checked under another name, as in `lab.check("rmse", RMSE)`."""
        others = self.program.functions - self.checks.exercises.keys()
        return {each.answer: each.checks for each in self.program.statements.values() if each.answer in others}

    def carry(self) -> Carried:
        carried = Carried(dict(self.first.verdicts), [])
        for name, verdict in self.first.verdicts.items():
            exercise = self.checks.exercises[name]
            if verdict.points >= exercise.points or not (earlier := self.earlier_used(name)):
                continue
            sound = {each for each, its in carried.verdicts.items() if its.settled or its.state == "carried"}
            suspects = [each for each in earlier if each not in sound]
            failed = before = self.failed_parts(exercise, self.first.counted.get(name))
            trouble = False
            # First all, since an accepted answer can differ from the solution too, as a list does from an array.
            # Then fewer, since the later answer may suit an earlier one as the student wrote it.
            for given in dict.fromkeys([tuple(earlier), tuple(suspects), *((each,) for each in suspects)]):
                if given and any(exercise.parts[index].points for index in failed):
                    run, intact = self.second_pass(exercise, given)
                    probings = [when.get(name) for when in (run.at_check, run.at_end)]
                    failed = min((failed & self.failed_parts(exercise, probed) for probed in probings), key=len)
                    trouble |= not intact
                    if run.stopped:
                        break
            carried.verdicts[name] = amended(verdict, exercise, before, failed, suspects or earlier)
            if trouble and suspects and carried.verdicts[name].points < exercise.points:
                carried.flags.append(f"`{name}` may fail only because of {listed(suspects)}")
        return carried

    def earlier_used(self, name: str) -> list[str]:
        """The earlier exercises that the student's answer rests on. An answer that is not written has none."""
        probed, concepts = self.first.counted.get(name), self.key.get("concepts", {})
        if name in concepts or (probed and all(outcome.get("waits") == name for outcome in probed.outcomes)):
            return []
        order, used = list(self.checks.exercises), self.program.behind(name).names
        used |= {self.renamed[each] for each in used & self.renamed.keys()}
        earlier = [each for each in order[: order.index(name)] if each not in concepts]
        return [each for each in earlier if each in used or (ANYTHING in used and each in self.checks.graded)]

    def failed_parts(self, exercise: Exercise, probed: Probed | None) -> set[int]:
        with contextlib.suppress(Exception):  # whatever cannot be judged has not passed
            if probed and len(probed.outcomes) == len(exercise.parts):
                right = self.key["records"][exercise.name]["right"]
                return set(failing(exercise, measured(exercise, probed.outcomes), right))
        return set(range(len(exercise.parts)))

    def second_pass(self, exercise: Exercise, given: tuple[str, ...]) -> tuple[Run, bool]:
        """The run, and whether the solution could answer all that it was asked."""
        name, program = exercise.name, self.program
        renamed = {other: each for other, each in self.renamed.items() if each in given}
        replaced = [*given, *renamed]
        plan = Plan.of(program, program.behind(name, replaced).steps)
        stopped = {
            step: reason
            for step, reason in self.first.run.stopped.items()
            if step in program.statements and program.reads(program.statements[step]).isdisjoint(replaced)
        }
        task = SecondPass(
            cells=plan.cells,
            omitted=plan.omitted,
            stopped=stopped,
            exercises=[name],
            seed=self.key["seed"],
            helpers=sorted(file.removesuffix(".py").replace("/", ".") for file in self.helpers),
            renamed=renamed,
        )

        def unsettled(run: Run) -> list[str]:
            return [name] if self.failed_parts(exercise, run.at_check.get(name)) else []

        runner = self.processes.runner(self.allowance, plan.imports, self.helpers)
        with contextlib.closing(Solution(self, given)) as solution:
            runner.relay = solution.relay
            run = runner.run(task, unsettled)
        faults = [trouble for trouble in run.troubles if trouble.kind == "fault"]
        return run, run.finished and not (faults or solution.failed)


class Solution:
    """The process that answers the proxies. Each try of the second pass opens with an empty message, for a new one."""

    def __init__(self, carrying: Carrying, given: tuple[str, ...]) -> None:
        self.carrying, self.failed, self.stack = carrying, False, contextlib.ExitStack()
        self.plan = Plan.of(carrying.solution, carrying.solution.needed((), given).steps)
        self.task = Serve(cells=self.plan.cells, omitted=self.plan.omitted, exercises=[], seed=0, offered=list(given))
        self.channel: Channel | None = None

    def relay(self, content: bytes) -> bytes:
        try:
            if not content:
                self.close()
                allowance = replace(self.carrying.allowance)
                runner = self.carrying.processes.runner(allowance, self.plan.imports)
                self.channel = self.stack.enter_context(runner.started(self.task))
            elif self.channel:
                self.channel.send(Relayed(content))
            reply: Relayed = self.channel.receive(Relayed) if self.channel else Relayed(b"")
        except EOFError, ConnectionError:
            self.failed = True
            return b""
        return reply.content

    def close(self) -> None:
        self.stack.close()


def amended(verdict: Verdict, exercise: Exercise, before: set[int], failed: set[int], causes: list[str]) -> Verdict:
    """The first verdict, with the points of the parts that passed only in a second pass."""
    points = exercise.points - sum(exercise.parts[index].points for index in failed)
    right = f"a right {listed(causes)}"
    if points >= exercise.points:
        return Verdict("carried", exercise.points, f"This is right, given {right}.", blame=causes)
    still = exercise.parts[min(index for index in failed if exercise.parts[index].points)].title
    if points > verdict.points:
        earned = f"Some parts earn their points because they are right, given {right}."
        if min(before) in failed and verdict.state != "waiting":
            return replace(verdict, state="partly right", points=points, message=f"{verdict.message}\n{earned}")
        return Verdict("partly right", points, f"Not yet right: {still}.\n{earned}", blame=causes)
    if verdict.blame:
        return replace(verdict, message=f"{verdict.message}\nEven with {right}, this part fails: {still}.")
    return verdict
