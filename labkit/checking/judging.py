"""From what the probes saw to points and a message. No student code runs here."""

import contextlib
from collections.abc import Mapping

from labkit.checking.choices import judge_choice
from labkit.checking.diagnosis import Failure, diagnose, unshared_habits
from labkit.checking.evidence import MAX_PRINTED, RULES
from labkit.checking.keys import Key, Outcome, Record
from labkit.checking.relations import Finding
from labkit.checking.scoring import failing, measured
from labkit.checking.verdict import Verdict
from labkit.checking.wording import add_findings, explain
from labkit.probes import Exercise


def carry(
    exercise: Exercise, record: Record, got: list[Outcome], failed: list[int], earlier: Mapping[str, Verdict]
) -> tuple[list[int], list[str]]:
    """The parts that still fail in the light of earlier known mistakes, and the exercises that may be the cause."""
    causes = []
    for name in (name for name in record["needs"] if name in earlier and not earlier[name].settled):
        recorded = [record["carried"].get(f"{name}/{mistake}") for mistake in earlier[name].mistakes]
        if failed and (not recorded or any(runs != [] for runs in recorded)):  # [] is a mistake that changes nothing
            causes.append(name)
        still = failing(exercise, got, [run for runs in recorded for run in runs or ()])
        failed = [index for index in failed if index in still]
    return failed, causes


def shortfall(exercise: Exercise, got: list[Outcome], failed: list[int], causes: list[str], form_only: bool) -> Verdict:
    """The verdict, not yet explained, on an answer that fails these parts."""
    points = 0 if form_only else exercise.points - sum(exercise.parts[index].points for index in failed)
    first = got[failed[0]]
    if (stub := first.get("waits")) == exercise.name:
        return Verdict("partly right" if points else "not attempted", points, RULES["words"]["unwritten"])
    if stub:
        return Verdict("waiting", points, f"It uses `{stub}`, which is not written yet.", blame=[stub])
    crashed = "error" in first and "returned" not in first
    return Verdict("partly right" if points else "crashed" if crashed else "wrong", points, blame=causes)


def judge(exercise: Exercise, key: Key, seen: list[Outcome], earlier: Mapping[str, Verdict]) -> Verdict:
    """The verdict on one exercise, in the light of those on the exercises before it."""
    if concept := key.get("concepts", {}).get(exercise.name):
        return judge_choice(concept, next(iter(seen[0]["values"]), None))
    record, form_only = key["records"][exercise.name], key["form_only"]
    got = measured(exercise, seen, form_only)
    failed = failing(exercise, got, record["right"], form_only)
    verdict = Verdict("correct", exercise.points)
    if form_only:
        verdict = Verdict("well formed", 0, "Its values are marked after you hand in.")
    # In a graded exercise, a part without points only gives advice.
    if costly := [index for index in failed if exercise.parts[index].points or not exercise.points]:
        failed, causes = carry(exercise, record, got, costly, earlier)
        if not failed:
            advice = f"This is right, given the mistake in `{causes[-1]}`. Mend `{causes[-1]}`, then check both again."
            return Verdict("carried", exercise.points, advice)
        verdict = shortfall(exercise, got, failed, causes, form_only)
        if got[failed[0]].get("waits"):
            return verdict
    if failed:
        with contextlib.suppress(Exception):  # a forged value may defeat the diagnosis, but never the scoring
            failure = Failure(exercise, record, got, failed, form_only)
            explain(verdict, failure, diagnose(failure))
    if verdict.settled:
        habits = unshared_habits(got, record)
        add_findings(verdict, [Finding(name) for name in ("changes its input", "ignores rng") if name in habits])
    verdict.printed = got[failed[0] if failed else 0].get("printed", "")[:MAX_PRINTED]
    return verdict
