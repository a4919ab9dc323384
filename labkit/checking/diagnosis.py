"""Why an answer fails: an ordered list of small pure rules, of which the first to find something speaks."""

import math
import re
from collections.abc import Callable
from typing import Any

from labkit.checking.evidence import RULES
from labkit.checking.keys import Outcome, Record
from labkit.checking.relations import Finding, Relation, exact, loose, relate, scaled, weight
from labkit.checking.scoring import alike, failing, first_miss
from labkit.checking.tables import bare
from labkit.checking.values import difference, in_words, leaves, same
from labkit.probes import Exercise


class Failure:
    """An answer's measured outcomes, and the parts that they fail. The general rules look at the first of those."""

    def __init__(self, exercise: Exercise, record: Record, outcomes: list[Outcome], failed: list[int], form_only: bool):
        self.exercise, self.record, self.outcomes, self.failed = exercise, record, outcomes, failed
        self.part, self.got, self.right = (items[failed[0]] for items in (exercise.parts, outcomes, record["right"][0]))
        self.case = first_miss(self.part, self.got, self.right, form_only) or 0
        self.form_only, self.habits = form_only, unshared_habits(outcomes, record)
        self.factors = record.get("factors", {}).get(self.part.title, [])
        complete = len(self.got["values"]) == len(self.right["values"]) and not form_only
        self.values: list[Any] = bare(self.got["values"]) if complete else []
        wholes = [bare(outcome["returned"]) for outcome in (self.got, self.right) if "returned" in outcome]
        self.misshapen = wholes if self.case == 0 and len(set(map(in_words, wholes))) == 2 else []

    def habit(self, *names: str) -> list[Finding]:
        return [Finding(name, (self.habits[name],)) for name in names if name in self.habits]

    def related(self, relation: Relation, to: list[Any]) -> list[Finding]:
        return relate(relation, self.values, bare(to), self.factors) if self.values and not self.part.measure else []


def unshared_habits(outcomes: list[Outcome], record: Record) -> dict[str, str]:
    """The answer's habits that the solution does not have."""
    found: dict[str, str] = {}
    for seen, right in zip(outcomes, record["right"][0]):
        found |= {
            name: code[:200] for name, code in seen.get("habits", {}).items() if name not in right.get("habits", ())
        }
        if seen.get("meddled") and not right.get("meddled"):
            found["changes its input"] = ""
    return found


def nothing_returned(failure: Failure) -> list[Finding]:
    if failure.got.get("returned", ...) is None or failure.got["values"][failure.case :][:1] == [None]:
        return [Finding("prints in place of returning" if "prints" in failure.habits else "returns nothing")]
    return []


def known_mistakes(failure: Failure) -> list[Finding]:
    """Those that explain the failed parts, up to the first part that none explains.

    A mistake is recognised in the first part that it fails. The other parts break ties.
    """
    exercise, mistakes = failure.exercise, failure.record["mistakes"]
    fails = {name: failing(exercise, m["outcomes"], failure.record["right"]) for name, m in mistakes.items()}
    agree = {name: list(map(alike, exercise.parts, failure.outcomes, m["outcomes"])) for name, m in mistakes.items()}
    found: list[str] = []
    for index in failure.failed:
        if any(index in fails[name] for name in found):
            continue
        if not (matches := [name for name in fails if fails[name][:1] == [index] and agree[name][index]]):
            break
        found.append(max(matches, key=lambda name: sum(agree[name])))
    return [Finding(name, why=mistakes[name]["why"]) for name in found]


def slip(failure: Failure) -> list[Finding]:
    """One of the small changes that the build tried on the solution."""
    first = next((index for index in failure.failed if not failure.exercise.parts[index].measure), None)
    tried = [slip for slip in failure.record.get("slips", []) if slip["part"] == first]
    matches = [slip for slip in tried if same(failure.outcomes[slip["part"]]["values"], slip["values"])]
    return [Finding(slip["name"], why=slip["why"]) for slip in matches[:1]]


def two_slips(failure: Failure) -> list[Finding]:
    """A known mistake or a slip, and a sign, a power or a factor on top of it."""
    index, right = failure.failed[0], failure.right["values"]
    bases = [(name, m["why"], m["outcomes"][index]["values"]) for name, m in failure.record["mistakes"].items()]
    bases += [(s["name"], s["why"], s["values"]) for s in failure.record.get("slips", []) if s["part"] == index]
    found = []
    for name, why, values in bases:
        if len(values) == len(right) and weight(values) >= 6 and not same(values, right, 0.01):
            also = failure.related(scaled, values)
            if (also or same(failure.values, values, 1e-4)) and not relate(exact, values, right, failure.factors):
                found.append([Finding(name, why=why), *also])
    return min(found, key=len, default=[])


def shape(got: Any, right: Any) -> list[Finding]:
    if in_words(got) == in_words(right):
        return []
    if isinstance(right, list) and weight(got) >= 3:
        if any(same(got, item) for item in right):
            return [Finding("only one of the results", ("Your result", in_words(right)))]
        if same(got, right[::-1]):
            return [Finding("reversed", ("Your result",))]
    square = isinstance(right, list) and in_words(got) == in_words([right] * len(right))
    return [Finding("broadcast" if square else "the wrong shape", ("Your result", in_words(got), in_words(right)))]


def whole_result(failure: Failure) -> list[Finding]:
    """Where the probe picks from a result of the wrong shape, what it picked says nothing."""
    if not failure.misshapen:
        return []
    got, right = failure.misshapen
    return relate(exact, [got], [right], []) or failure.habit("* for @") + shape(got, right)


def error_meaning(failure: Failure) -> list[Finding]:
    error = failure.got.get("error", "")[:600]
    for name, pattern in RULES["errors"].items():
        if match := re.search(pattern, error):
            product = failure.habit("* for @") if error.startswith("ValueError") else []
            return [*product, Finding(name, (match[0], *match.groups("")))]
    return []


def table_or_plot(failure: Failure) -> list[Finding]:
    words = difference(failure.got["values"], failure.right["values"], failure.part.rtol, failure.part.atol)
    return [Finding("a table or a plot differs", (words,))] if words else []


def symptom(failure: Failure) -> list[Finding]:
    """What is plainly amiss in the first case that is missed."""
    if not failure.values:
        return []
    got, right = failure.values[failure.case], bare(failure.right["values"][failure.case])
    if isinstance(got, dict) and isinstance(right, dict) and got.keys() == right.keys():
        key = next(key for key in right if not same(got[key], right[key]))
        if isinstance(right[key], bool):
            return [Finding("a property fails", (key,))]
        got, right = got[key], right[key]
    if found := shape(got, right):
        return failure.habit("* for @") + found
    wrong = [a for a, b in zip(leaves(got), leaves(right)) if isinstance(a, float) and not same(a, b)]
    computed = weight(right) >= 3  # inf can also be a value that was picked, such as a threshold
    return [Finding("not finite")] if any(math.isnan(a) or (math.isinf(a) and computed) for a in wrong) else []


DIAGNOSES: list[Callable[[Failure], list[Finding]]] = [
    nothing_returned,
    lambda failure: failure.habit("reads a notebook variable"),
    lambda failure: slip(failure) if failure.part.measure else [],  # numbers say more than properties do
    known_mistakes,
    lambda failure: failure.habit(*RULES["code"]),
    whole_result,
    error_meaning,
    lambda failure: failure.related(exact, failure.right["values"]),
    slip,
    table_or_plot,
    two_slips,
    lambda failure: failure.habit("ignores an argument"),
    lambda failure: failure.related(loose, failure.right["values"]),
    symptom,
    lambda failure: [] if failure.part.measure else failure.habit("draws random numbers"),
]


def diagnose(failure: Failure) -> list[Finding]:
    return next(filter(None, (rule(failure) for rule in DIAGNOSES)), [])
