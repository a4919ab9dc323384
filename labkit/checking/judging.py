"""From what the probes saw to points and a message. No student code runs here."""

from collections.abc import Mapping

from labkit.checking.choices import judge_choice
from labkit.checking.keys import Key, Record
from labkit.checking.scoring import MISSHAPEN, alike, failing, first_miss, measured
from labkit.checking.values import difference, show
from labkit.checking.verdict import State, Verdict
from labkit.probes import Exercise, Outcome


def diagnose(exercise: Exercise, record: Record, got: list[Outcome], failed: list[int]) -> list[str]:
    """The known mistakes that explain the failed parts, up to the first part that none explains.

    A mistake is recognised in the first part that it fails. The other parts break ties.
    """
    found: list[str] = []
    fails = {name: failing(exercise, m["outcomes"], record["right"]) for name, m in record["mistakes"].items()}
    agree = {
        name: list(map(alike, exercise.parts, got, mistake["outcomes"])) for name, mistake in record["mistakes"].items()
    }
    for index in failed:
        if any(index in fails[name] for name in found):
            continue
        matches = [name for name in fails if fails[name][:1] == [index] and agree[name][index]]
        if not matches:
            break
        found.append(max(matches, key=lambda name: sum(agree[name])))
    return found


def judge(exercise: Exercise, key: Key, seen: list[Outcome], earlier: Mapping[str, Verdict]) -> Verdict:
    """The verdict on one exercise, in the light of those on the exercises before it."""
    if concept := key.get("concepts", {}).get(exercise.name):
        return judge_choice(concept, next(iter(seen[0]["values"]), None))
    record, parts = key["records"][exercise.name], exercise.parts
    got = measured(exercise, seen, key["form_only"])
    failed = failing(exercise, got, record["right"])
    if not failed and key["form_only"]:
        return Verdict("well formed", 0, "Its values are marked after you hand in.")
    if not failed:
        return Verdict("correct", exercise.points)

    if exercise.points and not any(parts[index].points for index in failed):
        verdict = Verdict("well formed" if key["form_only"] else "correct", 0 if key["form_only"] else exercise.points)
        verdict.mistakes = diagnose(exercise, record, got, failed)
        verdict.descriptions = {name: record["mistakes"][name]["why"] for name in verdict.mistakes}
        advice = f"Advice, which costs no points: {parts[failed[0]].title}."
        verdict.message = "\n".join([advice, *verdict.descriptions.values()])
        return verdict

    slips = []
    for name in (name for name in record["needs"] if name in earlier and not earlier[name].settled):
        runs = [run for slip in earlier[name].mistakes for run in record["carried"].get(f"{name}/{slip}", [])]
        if runs or not earlier[name].mistakes:  # a known mistake that changes nothing here is not the cause
            slips.append(name)
        failed = [index for index in failed if index in failing(exercise, got, runs)]
        if not failed:
            advice = f"This is right, given the mistake in `{name}`. Mend `{name}`, then check both again."
            return Verdict("carried", exercise.points, advice)

    points = 0 if key["form_only"] else exercise.points - sum(parts[index].points for index in failed)
    index = failed[0]
    outcome = got[index]
    if (stub := outcome.get("waits")) and stub != exercise.name:
        return Verdict("waiting", points, f"It uses `{stub}`, which is not written yet.", blame=[stub])
    if stub or (not points and seen[0]["values"] and all(value is None for value in seen[0]["values"])):
        advice = "Replace the line `raise labkit.NotAttempted(...)` with your code, and run that cell again."
        state: State = "partly right" if points else "not attempted"
        return Verdict(state, points, advice if stub else "It gives None. Is a `return` missing?")

    verdict = Verdict("partly right" if points else "crashed" if "error" in outcome else "wrong", points)
    verdict.mistakes = diagnose(exercise, record, got, failed)
    verdict.descriptions = {name: record["mistakes"][name]["why"] for name in verdict.mistakes}
    if verdict.mistakes:
        verdict.message = "\n".join(record["mistakes"][name]["why"] for name in verdict.mistakes)
        return verdict

    case = first_miss(parts[index], outcome, record["right"][0][index]) or 0
    verdict.blame = slips
    verdict.message = f"Not yet right: {parts[index].title}."
    if slips:
        verdict.message += f" If it uses `{slips[0]}`, which is not right yet, mend that first."
    if found := difference(
        outcome["values"], record["right"][0][index]["values"], parts[index].rtol, parts[index].atol
    ):
        verdict.message += f" {found}"
    text = str if key["form_only"] else show
    if outcome["values"][case : case + 1] == [MISSHAPEN]:
        result = f"yours is {MISSHAPEN}: {show(seen[index]['values'][case])}"[:600]
    elif case < len(outcome["values"]):
        result = f"yours:    {text(outcome['values'][case])}"[:600]
        verdict.expected = f"expected: {text(record['right'][0][index]['values'][case])}"[:600]
    else:
        result = outcome.get("error", "It gave no result.")
    verdict.example = f"{record['given'][index][case]}\n{result}".strip()
    return verdict
