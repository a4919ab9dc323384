"""What the class report says: scores, mistakes with those who made them, and work that looks alike."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from labkit.checking.verdict import Verdict
from labkit_teach.export.alike import FEWEST_PAIRS, alike
from labkit_teach.records.gradebook import Row
from labkit_teach.records.lab import Lab

UNDIAGNOSED = "Wrong, and no cause was recognised."
NOT_ATTEMPTED = "Not attempted."
WAITING = "Could not be checked, because something that it needs is missing."


def grouped(rows: Iterable[Row], by: Callable[[Row], Hashable]) -> list[list[Row]]:
    """The largest group comes first."""
    groups = defaultdict(list)
    for row in rows:
        groups[by(row)].append(row)
    return sorted(groups.values(), key=len, reverse=True)


@dataclass
class Mistake:
    exercise: str
    description: str
    rows: list[Row] = field(default_factory=list)

    @property
    def by_code(self) -> list[list[Row]]:
        return grouped(self.rows, lambda row: row.content(self.exercise))


class AlikeAnswers(NamedTuple):
    question: str
    rows: list[Row]

    @property
    def by_text(self) -> list[list[Row]]:
        return grouped(self.rows, lambda row: row.content(self.question))


class Report:
    def __init__(self, lab: Lab, rows: list[Row]) -> None:
        self.lab = lab
        self.graded = [row for row in rows if row.status == "graded"]
        self.final = bool(self.graded) and all(row.total is not None for row in self.graded)
        self.most = self.lab.max if self.final else self.lab.auto_max
        scores = [(row.total if self.final else row.auto) or 0 for row in self.graded]
        self.median = statistics.median(scores or [0])
        self.tenths = Counter(min(int(10 * score / (self.most or 1)), 9) for score in scores)

    def known_points(self, item: str) -> list[float]:
        return [points for row in self.graded if (points := row.points(item)) is not None]

    def causes(self, exercise: str, verdict: Verdict) -> dict[str, str]:
        """Why the exercise lost points: each cause's name and description."""
        if verdict.mistakes and verdict.state != "carried":
            described = verdict.descriptions | self.lab.mistakes.get(exercise, {})
            # A folder of format 1 has no descriptions, only what the student was told.
            return {name: described.get(name) or verdict.message or name for name in verdict.mistakes}
        if verdict.points >= self.lab.exercises[exercise]:
            return {}
        cause = {"not attempted": NOT_ATTEMPTED, "waiting": WAITING}.get(verdict.state, UNDIAGNOSED)
        return {cause: cause}

    @cached_property
    def mistakes(self) -> list[Mistake]:
        """The most common first, and what was not attempted last."""
        found: dict[tuple[str, str], Mistake] = {}
        for row in self.graded:
            for exercise in self.lab.exercises:
                verdict = row.result.verdicts.get(exercise)
                for name, description in self.causes(exercise, verdict).items() if verdict else ():
                    found.setdefault((exercise, name), Mistake(exercise, description)).rows.append(row)
        return sorted(found.values(), key=lambda one: (one.description == NOT_ATTEMPTED, -len(one.rows)))

    @cached_property
    def identical(self) -> list[list[Row]]:
        """Notebooks with the same code and answers throughout. A few short exercises alone are alike by nature."""

        def substantial(row: Row) -> bool:
            written = sum(len(row.content(name).split()) for name in self.lab.questions)
            tried = [verdict for verdict in row.result.verdicts.values() if verdict.state != "not attempted"]
            return written >= FEWEST_PAIRS or (len(tried) >= 5 and bool(row.result.code))

        groups = grouped(self.graded, lambda row: tuple(map(row.content, self.lab.maxima)))
        return [rows for rows in groups if len(rows) > 1 and substantial(rows[0])]

    def alike_keys(self, question: str) -> list[list[str]]:
        """Groups of students whose prose is nearly the same. This is the slow part, so callers keep the result."""
        texts = {}
        for row in self.graded:
            if answer := row.result.answers.get(question):
                texts[row.key] = "\n".join(part.source for part in answer.parts if part.kind == "text")
        return alike(texts, self.lab.questions[question].text)

    def alike_answers(self, keys: dict[str, list[list[str]]]) -> list[AlikeAnswers]:
        """From each question's `alike_keys`, less the groups that identical notebooks account for."""
        rows = {row.key: row for row in self.graded}
        whole = {frozenset(row.key for row in group) for group in self.identical}
        return [
            AlikeAnswers(question, [rows[key] for key in group])
            for question, groups in keys.items()
            for group in groups
            if frozenset(group) not in whole
        ]
