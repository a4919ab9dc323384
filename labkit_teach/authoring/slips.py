"""Foreseeing slips without the author's help: make one small change to a right answer, and record what it gives."""

import ast
import contextlib
import copy
import inspect
import itertools
import json
import math
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from labkit.authoring.known import Known
from labkit.checking.evidence import Printed
from labkit.checking.keys import Key, Outcome, Record, Slip
from labkit.checking.relations import Relation, exact, is_round, relate, scaled, weight
from labkit.checking.scoring import failing, first_miss, measured
from labkit.checking.tables import bare
from labkit.checking.values import leaves, plain, same
from labkit.probes import Checks, Exercise, undisturbed
from labkit_teach.authoring.changes import Change, Definition, Spelling, argument_changes, code_changes
from labkit_teach.course import LabFiles
from labkit_teach.syntax import statements

MAX_NUMBERS = 200  # in one slip's values, to keep keys small
MAX_LINES = 2_000  # that a right answer may run in one part; beyond it, trying every slip would slow the build
MAX_WORDS = 3  # values that more kinds of change lead to tell nothing


class Version(NamedTuple):
    """One way of writing an answer that is right, at least in its first parts."""

    definition: Definition
    namespace: dict[str, Any]

    def compiled(self, source: str) -> Any:
        names = self.namespace | {"np": np}
        exec(compile(source, "<slip>", "exec"), names)
        return names[self.definition.name]


@dataclass
class Group:
    """The changes that first fail the same part with the same values, and so cannot be told apart."""

    part: int
    values: list[Any]
    changes: list[Change] = field(default_factory=list)


class Endless(BaseException):
    """A changed answer ran many more lines than the right one does."""


def rounded(value: Any, digits: int) -> Any:
    return json.loads(json.dumps(value), parse_float=lambda number: float(f"{float(number):.{digits}g}"))


@contextlib.contextmanager
def counting(limit: int) -> Iterator[Callable[[], int]]:
    """Count the lines that a changed solution runs. Unlike a time limit, this gives the same key on every machine."""
    count = 0

    def on_line(frame: Any, event: str, argument: Any) -> Any:
        nonlocal count
        if (count := count + 1) > limit:
            raise Endless
        return on_line

    before = sys.gettrace()
    sys.settrace(lambda frame, event, argument: on_line if frame.f_code.co_filename == "<slip>" else None)
    try:
        yield lambda: count
    finally:
        sys.settrace(before)


class Trier:
    """Tries changed answers to one exercise on one key's inputs."""

    def __init__(self, exercise: Exercise, key: Key) -> None:
        self.exercise, self.seed = exercise, key["seed"]
        self.record: Record = key["records"][exercise.name]
        self.groups: dict[str, Group] = {}

    def run(self, answer: Any, index: int, limit: int) -> tuple[Outcome, int]:
        """The measured outcome of one part, and how many lines it took."""
        part = self.exercise.parts[index]
        try:
            with counting(limit) as lines:
                seen = Outcome(values=[plain(case.value) for case in self.exercise.cases(part, answer, self.seed)])
        except Exception, Endless:
            return Outcome(values=[], error="crashed"), limit
        return measured(Exercise(self.exercise.name, parts=[part]), [seen])[0], lines()

    def passes(self, outcome: Outcome, index: int) -> bool:
        return any(first_miss(self.exercise.parts[index], outcome, run[index]) is None for run in self.record["right"])

    def limits(self, answer: Any) -> dict[int, int]:
        """How many lines a change may run in each part that compares numbers, while the answer is right and quick."""
        limits = {}
        for index, part in enumerate(self.exercise.parts):
            if not part.accept and weight(self.record["right"][0][index]["values"]):
                outcome, lines = self.run(answer, index, MAX_LINES)
                if not self.passes(outcome, index):
                    break
                limits[index] = 3 * lines + 100
        return limits

    def add(self, change: Change, answer: Any, limits: dict[int, int]) -> None:
        for index, limit in limits.items():
            outcome, _ = self.run(answer, index, limit)
            if "error" in outcome:
                return
            if not self.passes(outcome, index):
                group = Group(index, rounded(outcome["values"], 8))
                self.groups.setdefault(repr([index, rounded(group.values, 6)]), group).changes.append(change)
                return

    def telling(self, group: Group) -> bool:
        """Whether a match would be no coincidence, and would say more than the other rules do."""
        values, right = group.values, self.record["right"][0][group.part]["values"]
        wrong = [a for a, b in zip(leaves(values), itertools.cycle(leaves(right))) if not same(a, b)]
        unround = any(isinstance(number, float) and math.isfinite(number) and not is_round(number) for number in wrong)
        known = (mistake["outcomes"][group.part]["values"] for mistake in self.record["mistakes"].values())
        return (
            weight(wrong) >= 3
            and (unround or not all(change.vague for change in group.changes))
            and len(leaves(values)) <= MAX_NUMBERS
            and not any(same(values, other) for other in known)
            and not self.related(scaled, values, group.part)
        )

    def combining(self) -> Iterator[Slip]:
        """The known mistakes on which a relation may build: none explains them, and they are not nearly right."""
        for name, mistake in self.record["mistakes"].items():
            for index in failing(self.exercise, mistake["outcomes"], self.record["right"])[:1]:
                values, right = mistake["outcomes"][index]["values"], self.record["right"][0][index]["values"]
                if (
                    len(values) == len(right)
                    and weight(values) >= 3
                    and not same(values, right, 0.01)
                    and not self.related(exact, values, index)
                ):
                    yield Slip(name=name, why=mistake["why"], part=index, values=rounded(values, 8))

    def related(self, relation: Relation, values: list[Any], index: int) -> bool:
        factors = self.record["factors"][self.exercise.parts[index].title]
        return bool(relate(relation, bare(values), bare(self.record["right"][0][index]["values"]), factors))

    def slips(self) -> Iterator[Slip]:
        for group in self.groups.values():
            changes = [change for change in group.changes if not change.vague] or group.changes
            if len(words := list(dict.fromkeys(change.words for change in changes))) <= MAX_WORDS and self.telling(
                group
            ):
                why = f"Your values are exactly those of a right answer with {', or with '.join(words)}."
                yield Slip(name=words[0].replace("`", ""), why=why, part=group.part, values=group.values)


def versions(solution: Definition, namespace: dict[str, Any], known: list[Known]) -> Iterator[Version]:
    """The solution, its shorthands written out, and the author's other functions that do the work themselves."""
    yield Version(solution, namespace)
    longhand = Spelling().visit(copy.deepcopy(solution))
    if ast.unparse(longhand) != ast.unparse(solution):
        yield Version(longhand, namespace)
    for item in known:
        if item.exercise == solution.name and not item.through and inspect.isfunction(item.answer):
            with contextlib.suppress(OSError):  # there may be no source to read
                for node in statements(inspect.getsource(item.answer)):
                    if isinstance(node, ast.FunctionDef) and f"solution.{solution.name}" not in ast.unparse(node):
                        node.decorator_list = []
                        yield Version(node, item.answer.__globals__)


def try_changes(version: Version, changes: Iterator[Change], triers: list[Trier]) -> None:
    with undisturbed(0), contextlib.redirect_stdout(Printed()):
        limits = [trier.limits(version.compiled(ast.unparse(version.definition))) for trier in triers]
        for change in dict.fromkeys(changes) if any(limits) else ():
            try:
                answer = version.compiled(change.source)
            except Exception:  # the change hit a default value or a decorator
                continue
            for trier, its_limits in zip(triers, limits):
                trier.add(change, answer, its_limits)


def add_slips(keys: list[Key], lab: LabFiles, checks: Checks, namespace: dict[str, Any], known: list[Known]) -> None:
    code = [statement for cell in lab.cells if cell.kind == "code" for statement in statements(cell.source)]
    solutions = {node.name: node for node in code if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    for name in solutions.keys() & checks.exercises.keys():
        triers = [Trier(checks.exercises[name], key) for key in keys if not key["form_only"]]
        try_changes(Version(solutions[name], namespace), argument_changes(solutions[name]), triers)
        for version in versions(solutions[name], namespace, known):
            try_changes(version, code_changes(version.definition, version.namespace), triers)
        for trier in triers:
            trier.record["slips"] = [*trier.combining(), *trier.slips()]
