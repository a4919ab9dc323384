"""One gradebook for several labs."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from labkit.errors import LabkitError
from labkit_teach.intake.attempts import Student
from labkit_teach.intake.names import Vocabulary, spellings, words
from labkit_teach.intake.roster import PARTICIPANT, Person
from labkit_teach.records.gradebook import Gradebook, Row
from labkit_teach.records.rows import MISSING, PENDING
from labkit_teach.sheets import Sheet, as_text, some


class Score(NamedTuple):
    """One person's result in one lab."""

    lab: str
    name: str
    id: str
    ids: frozenset[tuple[str, str]]  # those that hold in every lab, each with its kind
    listed: bool  # on a roster
    cell: str
    share: float | None  # of the lab's points; None while it is not known
    unplaced: bool = False  # the lab has a roster, and this could not be matched to it


@dataclass
class Line:
    scores: dict[str, Score] = field(default_factory=dict)  # by lab
    notes: list[str] = field(default_factory=list)

    @property
    def ids(self) -> set[tuple[str, str]]:
        return {entry for score in self.scores.values() for entry in score.ids}


def lasting_ids(students: Sequence[Student], person: Person | None, system: str) -> frozenset[tuple[str, str]]:
    """Moodle numbers its participants anew in each assignment, and so does Canvas its anonymous ones."""
    ids = {(who.system, who.id) for who in students if who.system in ("canvas", "brightspace")}
    ids |= {("id", who.id) for who in students if who.system in ("blackboard", "github") and who.id}
    if person:
        ids |= {("id", text) for text in person.ids if (system, text) != ("canvas", person.id)}
        if system == "canvas":
            ids = {(kind, text) for kind, text in ids if kind != "canvas"} | {("canvas", person.id)}
    return frozenset((kind, text.casefold().lstrip("0")) for kind, text in ids)


def scores_in(book: Gradebook, vocabulary: Vocabulary) -> list[Score]:
    lab, system, scores = book.lab, book.roster.system if book.roster else "", []
    for row in book.rows:
        if is_anonymous(row):
            raise LabkitError(
                f"{book.record.folder} holds anonymous work, such as {row.name}, which cannot be followed across labs. "
                "Give `labkit grade` a --roster that shows the names, or use --match."
            )
        cell, share = outcome(row)
        for person in row.people:
            ids = lasting_ids(row.students if len(row.people) == 1 else [], person, system)
            shown = "".join(person.ids[:1]) if system == "moodle" else person.id
            scores.append(Score(lab.name, person.name, shown, ids, True, cell, share))
        if not row.people:
            who = row.students[0]
            name = who.name if who.system else without_title(who.name, vocabulary)
            shown = "" if who.system == "moodle" else who.id
            unplaced = bool(book.roster) and any(flag in row.flags for flag in row.roster_flags)
            scores.append(
                Score(lab.name, name, shown, lasting_ids(row.students, None, ""), False, cell, share, unplaced)
            )
    # A column of ids may hold a filler such as "n/a". What several people have tells none of them.
    holders = Counter(entry for score in scores for entry in score.ids)
    return [score._replace(ids=frozenset(entry for entry in score.ids if holders[entry] == 1)) for score in scores]


def is_anonymous(row: Row) -> bool:
    """Canvas's anonymous grading, or Moodle's blind marking, whose worksheet calls people by their identifier."""
    if row.people:
        return any(PARTICIPANT.fullmatch(p.name) and p.cells[:1] == [p.name] and not p.ids for p in row.people)
    return all(who.system == "anonymous" or (who.system, who.name) == ("moodle", "Participant") for who in row.students)


def without_title(name: str, vocabulary: Vocabulary) -> str:
    """`ann/lab02` and `ann_lab2` are ann. The number in `student 2` stays."""
    owner, _, stem = name.rpartition("/")
    if owner and not vocabulary.personal(stem):
        return owner
    pieces, kept = words(name), []
    for before, word in zip(["", *pieces], pieces):
        if word not in vocabulary.words and not (word.isdigit() and len(word) < 3 and before in vocabulary.words):
            kept.append(word)
    return " ".join(kept) if kept and kept != pieces else name


def outcome(row: Row) -> tuple[str, float | None]:
    if row.total is not None:
        return f"{row.total:g}", row.total / (row.lab.max or 1)
    if row.scored:
        return PENDING, None
    return (MISSING, 0) if row.status == MISSING else (row.status, None)


def line_up(labs: list[list[Score]]) -> list[Line]:
    """People are the same if they share an id, or else a name that nobody else has and no id contradicts."""
    lines: list[Line] = []
    by_id: dict[tuple[str, str], Line] = {}
    by_name: dict[str, dict[int, Line]] = defaultdict(dict)
    for scores in sorted(labs, key=lambda scores: -sum(score.listed for score in scores)):
        found = [next((by_id[entry] for entry in sorted(score.ids) if entry in by_id), None) for score in scores]
        taken = {id(line) for line in found if line}
        namesakes = Counter(name for score, line in zip(scores, found) if not line for name in spellings(score.name))
        for score, line in zip(scores, found):
            doubt = False
            if not line:
                named = [*by_name[key := "".join(words(score.name))].values(), by_id.get(("id", score.name.casefold()))]
                others = {id(one): one for one in named if one and id(one) not in taken and not differs(one, score)}
                earlier = [other for other in others.values() if score.lab not in other.scores]
                doubt = len(earlier) > 1 or (bool(earlier) and namesakes[key] > 1)
                line = earlier[0] if earlier and not doubt else None
            if not line or score.lab in line.scores:
                lines.append(line := Line())
            if doubt:
                for each in line, *earlier:
                    each.notes.append(f"{score.name} in {score.lab} could be more than one person")
            if score.unplaced and not line.scores:
                line.notes.append(f"{score.name} is not certainly anyone on the roster of {score.lab}")
            line.scores[score.lab] = score
            for entry in score.ids:
                by_id.setdefault(entry, line)
            for name in spellings(score.name):
                by_name[name][id(line)] = line
    return lines


def differs(line: Line, score: Score) -> bool:
    """Whether both have ids of one kind. They share none, or the ids would have matched."""
    return bool({kind for kind, _ in line.ids} & {kind for kind, _ in score.ids})


class Scheme(NamedTuple):
    weights: Mapping[str, float]  # by lab
    drop: int = 0
    kept: Collection[str] = ()  # never dropped

    def dropped(self, shares: Mapping[str, float]) -> list[str]:
        """The lowest shares. Of equal ones, that which weighs most."""
        droppable = [lab for lab in shares if lab not in self.kept and self.weights[lab]]
        return sorted(droppable, key=lambda lab: (shares[lab], -self.weights[lab]))[: self.drop]

    def percent(self, shares: Mapping[str, float]) -> float:
        counted = shares.keys() - set(self.dropped(shares))
        return (
            100 * sum(shares[lab] * self.weights[lab] for lab in counted) / sum(map(self.weights.__getitem__, counted))
        )

    def check(self) -> None:
        counting = [lab for lab, weight in self.weights.items() if weight]
        if self.drop >= len(counting) or self.drop > len(set(counting) - set(self.kept)):
            raise LabkitError(f"Of {len(counting)} labs with a weight, {self.drop} cannot be dropped.")


class Term(NamedTuple):
    sheet: Sheet
    summary: str


def term_sheet(scores: dict[str, list[Score]], maxima: dict[str, float], scheme: Scheme) -> Term:
    """A missing lab counts as 0. One that is not marked yet, or could not be read, leaves the total pending."""
    scheme.check()
    rows = []
    for line in line_up(list(scores.values())):
        first = next(iter(line.scores.values()))
        shares = {lab: line.scores[lab].share if lab in line.scores else 0 for lab in scores if scheme.weights[lab]}
        known = {lab: share for lab, share in shares.items() if share is not None}
        total, dropped = PENDING, ""
        if known == shares and not line.notes:
            total, dropped = f"{round(scheme.percent(known), 2):g}", " ".join(scheme.dropped(known))
        cells = [line.scores[lab].cell if lab in line.scores else MISSING for lab in scores]
        notes = as_text(" | ".join(dict.fromkeys(line.notes)))
        rows.append([as_text(first.name), as_text(first.id), *cells, dropped, total, notes])
    rows.sort(key=lambda row: (row[0].casefold(), row[1]))
    header = ["student", "id", *(f"{lab} (max {maxima[lab]:g})" for lab in scores), "dropped", "total (%)", "notes"]
    summary = f"students: {len(rows)}; labs: {len(scores)}; pending totals: {sum(row[-2] == PENDING for row in rows)}."
    if doubtful := [row[0] for row in rows if row[-1]]:
        summary += f" These names do not tell who is who, so give those labs a --roster or a --match: {some(doubtful)}."
    return Term(Sheet(header, rows), summary)
