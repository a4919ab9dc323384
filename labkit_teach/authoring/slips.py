"""Foreseeing slips without the author's help: make one small change to a right answer, and record what it gives."""

import ast
import contextlib
import copy
import inspect
import itertools
import json
import math
import sys
from collections.abc import Callable, Iterator, Sequence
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
from labkit_teach.questions import REGION
from labkit_teach.syntax import statements

MAX_NUMBERS = 200  # in one slip's values, to keep keys small
MAX_LINES = 2_000  # that a right answer may run in one part; beyond it, trying every slip would slow the build
MAX_WORDS = 3  # values that more kinds of change lead to tell nothing


class Version(NamedTuple):
    """One way of writing an answer that is right, at least in its first parts."""

    definition: Definition
    namespace: dict[str, Any]
    helpers: Sequence[Definition] = ()  # functions that it calls, and that a learner would write too

    @property
    def source(self) -> str:
        return "\n".join(map(ast.unparse, [*self.helpers, self.definition]))

    def changes(self) -> Iterator[Change]:
        parameters = self.definition.args.args if isinstance(self.definition, ast.FunctionDef) else []
        return code_changes(self.source, [parameter.arg for parameter in parameters], self.namespace)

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
        self.exercise, self.key, self.seed = exercise, key, key["seed"]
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
        for index, right in enumerate(self.record["right"][0]):
            if weight(right["values"]):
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

    def inherited(self) -> Iterator[Slip]:
        """Known mistakes of earlier exercises, which a learner may make again by writing that step out here."""
        for path, runs in self.record["carried"].items():
            earlier, _, name = path.partition("/")
            why = self.key["records"][earlier]["mistakes"][name]["why"]
            for run in runs[:1]:
                for index in failing(self.exercise, run, self.record["right"])[:1]:
                    if self.telling(Group(index, values := rounded(run[index]["values"], 8))):
                        why = f"Your values are exactly those that follow from this slip in `{earlier}`'s step: {why}"
                        yield Slip(name=path, why=why, part=index, values=values)

    def related(self, relation: Relation, values: list[Any], index: int) -> bool:
        factors = self.record["factors"][self.exercise.parts[index].title]
        return bool(relate(relation, bare(values), bare(self.record["right"][0][index]["values"]), factors))

    def slips(self) -> Iterator[Slip]:
        for group in self.groups.values():
            changes = [change for change in group.changes if not change.vague] or group.changes
            words = list(dict.fromkeys(change.words for change in changes))
            if len(words) <= MAX_WORDS and self.telling(group):
                why = f"Your values are exactly those of a right answer with {', or with '.join(words)}."
                yield Slip(name=words[0].replace("`", ""), why=why, part=group.part, values=group.values)


def helpers_of(definition: Definition, helpers: dict[str, Definition]) -> dict[str, Definition]:
    """Those that the definition uses, directly or through each other."""
    used: dict[str, Definition] = {}
    unread = [definition]
    while unread:
        names = {node.id for node in ast.walk(unread.pop()) if isinstance(node, ast.Name)}
        new = {name: helper for name, helper in helpers.items() if name in names and name not in used}
        used |= new
        unread += new.values()
    return used


def versions(solution: Version, known: list[Known]) -> Iterator[Version]:
    """The solution, its shorthands written out, and the author's other functions that do the work themselves."""
    yield solution
    name = solution.definition.name
    longhand = Spelling().visit(copy.deepcopy(solution.definition))
    if ast.unparse(longhand) != ast.unparse(solution.definition):
        yield Version(longhand, solution.namespace)
    for item in known:
        if item.exercise == name and not item.through and inspect.isfunction(item.answer):
            with contextlib.suppress(OSError):  # there may be no source to read
                for node in statements(inspect.getsource(item.answer)):
                    if isinstance(node, ast.FunctionDef) and f"solution.{name}" not in ast.unparse(node):
                        node.decorator_list = []
                        yield Version(node, item.answer.__globals__)


def try_changes(version: Version, changes: Iterator[Change], triers: list[Trier]) -> None:
    with undisturbed(0), contextlib.redirect_stdout(Printed()):
        limits = [trier.limits(version.compiled(version.source)) for trier in triers]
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
    hidden = "\n".join(region for cell in lab.cells for region in REGION.findall(cell.source))
    helpers = {name: node for name, node in solutions.items() if f"def {name}(" in hidden}
    for name in solutions.keys() & checks.exercises.keys():
        triers = [Trier(checks.exercises[name], key) for key in keys if not key["form_only"]]
        definition = solutions[name]
        try_changes(Version(definition, namespace), argument_changes(definition), triers)
        solution = Version(definition, namespace, list(helpers_of(definition, helpers).values()))
        for version in versions(solution, known):
            try_changes(version, version.changes(), triers)
        for trier in triers:
            trier.record["slips"] = [*trier.combining(), *trier.inherited(), *trier.slips()]
