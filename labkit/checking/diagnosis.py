"""Why an answer fails: an ordered list of small pure rules, of which the first to find something speaks."""

import contextlib
import math
import re
from collections.abc import Callable
from typing import Any

from labkit.checking.evidence import RULES
from labkit.checking.keys import Outcome, Record
from labkit.checking.relations import Finding, Relation, exact, loose, relate, scaled, weight
from labkit.checking.scoring import MISSHAPEN, alike, failing, first_miss
from labkit.checking.tables import bare
from labkit.checking.values import difference, form, in_words, leaves, same, show
from labkit.probes import Exercise


class Failure:
    """An answer's measured outcomes, and the parts that they fail. The general rules look at the first of those."""

    def __init__(self, exercise: Exercise, record: Record, outcomes: list[Outcome], failed: list[int], form_only: bool):
        self.exercise, self.record, self.outcomes, self.failed = exercise, record, outcomes, failed
        self.part, self.given = exercise.parts[failed[0]], record["given"][failed[0]]
        got, right = outcomes[failed[0]], record["right"][0][failed[0]]
        self.case = first_miss(self.part, got, right, form_only) or 0
        self.got, self.right, self.error = got["values"], right["values"], got.get("error", "")[:600]
        self.factors = record.get("factors", {}).get(self.part.title, [])
        self.habits = unshared_habits(outcomes, record)
        self.secret = bool(exercise.points) and not any(self.given)  # with no inputs, its value is the answer itself
        self.comparable = len(self.got) == len(self.right) and not (form_only or self.part.measure or self.secret)
        self.show: Callable[[Any], str] = str if form_only else show
        if self.case == 0:
            self.prefer_whole(bare(got.get("returned", ...)), bare(right.get("returned", ...)), form_only)

    def prefer_whole(self, whole: Any, due: Any, form_only: bool) -> None:
        """What a probe picks from a first result of the wrong shape says nothing, and nor does its error."""
        if whole is None:
            self.got, self.error = [None], ""
        if ... not in (whole, due) and in_words(whole) != in_words(due):
            self.got, self.right, self.error, self.factors = [whole], [due], "", []
            self.comparable = not (form_only or self.secret)
            self.show = form if form_only else show

    def habit(self, *names: str) -> list[Finding]:
        return [Finding(name, (self.habits[name][:200],)) for name in names if name in self.habits]

    def related(self, relation: Relation, to: list[Any]) -> list[Finding]:
        return relate(relation, bare(self.got), bare(to), self.factors) if self.comparable else []


def unshared_habits(outcomes: list[Outcome], record: Record) -> dict[str, str]:
    """The answer's habits that the solution does not have."""
    shared = {name for outcome in record["right"][0] for name in outcome.get("habits", {})}
    return {name: code for seen in outcomes for name, code in seen.get("habits", {}).items() if name not in shared}


def nothing_returned(failure: Failure) -> list[Finding]:
    name = "prints in place of returning" if "prints" in failure.habits else "returns nothing"
    return [Finding(name)] if failure.got[failure.case :][:1] == [None] else []


def known_mistakes(failure: Failure, rtol: float = 0) -> list[Finding]:
    """Those that explain the failed parts, up to the first part that none explains.

    A mistake is recognised in the first part that it fails. The other parts break ties.
    """
    exercise, mistakes = failure.exercise, failure.record["mistakes"]
    fails, agrees = {}, {}
    for name, mistake in mistakes.items():
        fails[name] = failing(exercise, mistake["outcomes"], failure.record["right"])
        agrees[name] = [alike(*run, rtol) for run in zip(exercise.parts, failure.outcomes, mistake["outcomes"])]
    found: list[str] = []
    for index in failure.failed:
        if any(index in fails[name] for name in found):
            continue
        if not (matches := [name for name in mistakes if fails[name][:1] == [index] and agrees[name][index]]):
            break
        found.append(max(matches, key=lambda name: sum(agrees[name])))
    return [Finding(name, why=mistakes[name]["why"]) for name in found]


def slip(failure: Failure) -> list[Finding]:
    """One of the small changes that the build tried, in the first failed part that compares numbers."""
    index = next((index for index in failure.failed if weight(failure.record["right"][0][index]["values"])), None)
    for tried in failure.record.get("slips", []):
        if tried["part"] == index and same(failure.outcomes[tried["part"]]["values"], tried["values"], 1e-5):
            return [Finding(tried["name"], why=tried["why"])]
    return []


def mistake_and_relation(failure: Failure) -> list[Finding]:
    """A known mistake with a sign, a power or a factor on top. The build lists those that combine soundly as slips."""
    slips, known = failure.record.get("slips", []), failure.record["mistakes"]
    bases = [base for base in slips if base["part"] == failure.failed[0] and base["name"] in known]
    found = [[Finding(base["name"], why=base["why"]), *failure.related(scaled, base["values"])] for base in bases]
    return min((findings for findings in found if findings[1:]), key=len, default=[])


def error_meaning(failure: Failure) -> list[Finding]:
    for name, pattern in RULES["errors"].items():
        if match := re.search(pattern, failure.error):
            product = failure.habit("* for @") if failure.error.startswith("ValueError") else []
            return [*product, Finding(name, (match[0], *match.groups("")))]
    return []


def input_returned(failure: Failure) -> list[Finding]:
    """The key holds the inputs only as text, in lines of `name = value`."""
    echoed = []
    for got, given in zip(failure.got, failure.given):
        echoed.append(set(re.findall(rf"(?m)^(\w+) = {re.escape(show(got))}$", given)))
    if not failure.comparable or weight(failure.got) <= 3:
        return []
    return [Finding("gives an input back", (name,)) for name in sorted(set.intersection(*echoed))]


def table_or_plot(failure: Failure) -> list[Finding]:
    words = difference(failure.got, failure.right, failure.part.rtol, failure.part.atol)
    return [Finding("a table or a plot differs", (words,))] if words else []


def symptom(failure: Failure) -> list[Finding]:
    """What is plainly amiss in the first case that is missed."""
    if failure.case >= len(failure.got) or failure.got[failure.case] == MISSHAPEN:
        return []
    got, right = bare(failure.got[failure.case]), bare(failure.right[failure.case])
    if isinstance(got, dict) and isinstance(right, dict) and (got.keys() == right.keys() or failure.part.measure):
        key = next(key for key in right if not same(got.get(key), right[key]))
        if isinstance(right[key], bool):
            return [Finding("a property fails", (key,))] if key in got else []
        got, right = got[key], right[key]
    if (yours := in_words(got)) != (asked := in_words(right)):
        return [*failure.habit("* for @"), Finding(shape_fault(got, right), ("Your result", yours, asked))]
    wrong = [a for a, b in zip(leaves(got), leaves(right)) if isinstance(a, float) and not same(a, b)]
    computed = weight(right) >= 3  # inf can also be a value that was picked, such as a threshold
    return [Finding("not finite")] if any(math.isnan(a) or (math.isinf(a) and computed) for a in wrong) else []


def shape_fault(got: Any, right: Any) -> str:
    items = right if isinstance(right, list) else []
    if same(got, items[::-1]):
        return "reversed"
    if weight(got) >= 3 and any(same(got, item) for item in items):
        return "only one of the results"
    return "broadcast" if items and in_words(got) == in_words([items] * len(items)) else "the wrong shape"


def unused_argument(failure: Failure) -> list[Finding]:
    return [] if failure.error else failure.habit("ignores an argument")


def loose_relation(failure: Failure) -> list[Finding]:
    found = failure.related(loose, failure.right)
    return found + unused_argument(failure) if found else []


DIAGNOSES: list[Callable[[Failure], list[Finding]]] = [
    nothing_returned,
    lambda failure: failure.habit("reads a notebook variable"),
    lambda failure: [] if weight(failure.right) else slip(failure),  # numbers say more than True and False do
    known_mistakes,
    lambda failure: failure.habit(*RULES["code"]),
    error_meaning,
    lambda failure: failure.related(exact, failure.right),
    slip,
    input_returned,
    table_or_plot,
    mistake_and_relation,
    loose_relation,
    lambda failure: known_mistakes(failure, rtol=1e-3),  # made with a rounded constant
    lambda failure: symptom(failure) + unused_argument(failure),
    lambda failure: failure.habit("changes an array through a second name", "ignores rng"),
    lambda failure: failure.habit("draws random numbers") if failure.comparable else [],
]


def diagnose(failure: Failure) -> list[Finding]:
    for rule in DIAGNOSES:
        with contextlib.suppress(Exception):  # the values are the student's, and may defeat a rule
            if findings := rule(failure):
                return findings
    return []
