"""One row of the gradebook: a submission's automatic points and its marks, put together."""

from dataclasses import dataclass, field

from labkit_teach.hashing import value_hash
from labkit_teach.intake.attempts import GRADED, UNTOUCHED, Attempt, Choice, Student
from labkit_teach.intake.roster import Person
from labkit_teach.records.lab import Lab
from labkit_teach.records.lateness import Lateness, Policy, lateness
from labkit_teach.records.marks import Kind, Mark, Slot
from labkit_teach.records.store import Result

PENDING, MISSING = "pending", "missing"


def added(points: list[float | None]) -> float | None:
    return None if None in points else round(sum(filter(None, points)), 6)


@dataclass
class Row:
    """None stands for points that are not known, which is never the same as 0."""

    lab: Lab
    policy: Policy
    students: list[Student]  # the one whose attempt counts comes first
    people: list[Person]
    attempts: list[Attempt]  # newest first, less the withdrawn ones
    withdrawn: list[Attempt]
    choice: Choice | None
    result: Result
    roster_flags: list[str]
    page: str = ""
    marks: dict[Slot, list[Mark]] = field(default_factory=dict)  # oldest first
    standing: dict[Slot, Mark] = field(default_factory=dict)
    disputes: dict[Slot, list[Mark]] = field(default_factory=dict)

    @property
    def key(self) -> str:
        return self.students[0].key if self.students else self.people[0].key

    @property
    def name(self) -> str:
        return " & ".join(person.name for person in self.people) or self.students[0].name

    @property
    def id(self) -> str:
        return " & ".join(filter(None, (person.id for person in self.people))) if self.people else self.students[0].id

    @property
    def attempt(self) -> Attempt | None:
        return self.choice.attempt if self.choice else None

    @property
    def version(self) -> str:
        return self.choice.attempt.version if self.choice else ""

    @property
    def status(self) -> str:
        return self.choice.attempt.status if self.choice else MISSING

    @property
    def stamp(self) -> str:
        marks = [marks[-1].id for marks in self.marks.values()]
        about = self.name, self.id, self.page, self.choice, self.time, self.policy, self.roster_flags
        return value_hash(about, self.result.stamp, marks, len(self.attempts))

    def take(self, mark: Mark) -> None:
        """Marks must come in the order in which they were made."""
        self.marks.setdefault(mark.slot, []).append(mark)
        if mark.state == "disputed":
            self.disputes.setdefault(mark.slot, []).append(mark)
        elif mark.state == "stands" and not self.for_withdrawn_work(mark):
            self.standing[mark.slot] = mark
            self.disputes.pop(mark.slot, None)

    def for_withdrawn_work(self, mark: Mark) -> bool:
        gone = {attempt.version for attempt in self.withdrawn} - {attempt.version for attempt in self.attempts}
        return mark.version in gone and mark.item in self.lab.maxima and self.given_for_other_content(mark)

    def given_for_other_content(self, mark: Mark) -> bool:
        if mark.version == self.version:
            return False
        return mark.given_for is None or mark.given_for.split() != self.content(mark.item).split()

    def mark(self, kind: Kind, item: str = "") -> Mark | None:
        return self.standing.get((kind, item))

    def history(self, kind: Kind, item: str = "") -> list[Mark]:
        return self.marks.get((kind, item), [])

    def cell(self, kind: Kind, item: str = "") -> str:
        mark = self.mark(kind, item)
        return mark.shown if mark else ""

    def comment(self, item: str = "") -> str:
        return self.cell("comment", item)

    def content(self, item: str) -> str:
        return content_of(self.result, item)

    def changed(self, item: str) -> bool:
        """Whether the points were given for an answer or for code that has been replaced since."""
        mark = self.mark("points", item)
        return mark is not None and mark.points is not None and self.given_for_other_content(mark)

    @property
    def changed_items(self) -> list[str]:
        return [
            item for kind, item in self.standing if kind == "points" and item in self.lab.maxima and self.changed(item)
        ]

    def points(self, item: str) -> float | None:
        if (mark := self.standing.get(("points", item))) and mark.points is not None:
            return mark.points
        if item in self.result.verdicts:
            return self.result.verdicts[item].points
        return 0 if self.status == UNTOUCHED else None

    @property
    def auto(self) -> float | None:
        return added([self.points(name) for name in self.lab.exercises])

    @property
    def written(self) -> float | None:
        return added([self.points(name) for name in self.lab.questions])

    @property
    def earned(self) -> float | None:
        return added([self.points(name) for name in self.lab.maxima])

    @property
    def deduction(self) -> str:
        mark = self.mark("deduction")
        return mark.shown if mark and mark.points else ""

    @property
    def time(self) -> str:
        """When it was handed in, if that is known."""
        if not self.attempt:
            return ""
        return self.cell("handed in") or self.attempt.time or max([person.time for person in self.people], default="")

    @property
    def lateness(self) -> Lateness:
        return lateness(self.policy, self.time, bool(self.attempt and self.attempt.late), self.cell("extension"))

    @property
    def late(self) -> bool:
        return self.lateness.days > 0

    @property
    def late_penalty(self) -> float:
        """In points."""
        days = self.lateness.days
        return self.policy.penalty.of(self.earned or 0, days) if days else 0

    @property
    def penalty_note(self) -> str:
        days, penalty = self.lateness.days, self.policy.penalty
        if not days or not penalty.amount:
            return ""
        how_late = f"{days} day{'s' * (days > 1)} late" if penalty.daily else "late"
        return f"Handed in {how_late}, which costs {penalty}"

    @property
    def total(self) -> float | None:
        if (earned := self.earned) is None:
            return None
        mark = self.mark("deduction") or Mark("deduction")
        deduction = (mark.points or 0) * (earned / 100 if mark.percent else 1)
        return round(max(earned - deduction - self.late_penalty, 0), 2)

    @property
    def scored(self) -> bool:
        marked = (kind == "points" and mark.points is not None for (kind, _), mark in self.standing.items())
        return self.status in (GRADED, UNTOUCHED) or any(marked)

    def shown(self, points: float | None) -> str:
        return f"{points:g}" if points is not None else PENDING if self.scored else ""

    @property
    def notes(self) -> list[str]:
        """For the student and the instructor."""
        return (self.choice.notes if self.choice else []) + self.result.notes

    @property
    def reasons_to_look(self) -> list[str]:
        reasons = (self.choice.flags if self.choice else []) + self.result.flags + self.roster_flags
        if self.status == GRADED:
            unanswered = [name for name in self.lab.questions if not self.content(name)]
            if self.content("") and any(self.points(name) is None for name in unanswered):
                reasons.append(f"No answer was found under {', '.join(unanswered)}, but there is text elsewhere")
            if any(self.points(name) is None for name in self.lab.exercises):
                reasons.append("Not every exercise has been run. Give the student's file to `labkit grade`")
        if self.lateness.doubt and self.policy.penalty.amount:
            reasons.append(self.lateness.doubt)
        return reasons + self.disagreements

    @property
    def disagreements(self) -> list[str]:
        return [disagreement(self.mark(*slot), rival) for slot, rivals in self.disputes.items() for rival in rivals]

    @property
    def status_flags(self) -> list[str]:
        return [] if self.status in (GRADED, MISSING) else [f"Not graded: {self.status}"]

    def dealt_with(self, flag: str) -> bool:
        mark = self.mark("flag", flag)
        return mark is not None and not mark.empty and mark.version == self.version

    @property
    def flags(self) -> list[str]:
        return [flag for flag in self.status_flags + self.reasons_to_look if not self.dealt_with(flag)]

    @property
    def dealt_flags(self) -> list[str]:
        return [flag for flag in self.status_flags + self.reasons_to_look if self.dealt_with(flag)]


def content_of(result: Result, item: str) -> str:
    """An answer's text, or an exercise's code."""
    return result.answers[item].text if item in result.answers else result.code.get(item, "")


def disagreement(standing: Mark | None, rival: Mark) -> str:
    def said(mark: Mark | None) -> str:
        if mark is None or not mark.shown:
            return "nothing"
        return f"{mark.shown if mark.points is not None else repr(mark.shown)} ({mark.marker})"

    what = rival.item if rival.kind == "points" else f"{rival.item} {rival.kind}".strip()
    return f"Markers disagree on {what}: {said(standing)} stands, against {said(rival)}"
