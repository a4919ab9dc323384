"""Which people on the roster each submission belongs to. Where that is not certain, it is nobody's and is flagged."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from labkit_teach.intake.attempts import Student
from labkit_teach.intake.formats import GROUP_WORDS
from labkit_teach.intake.names import Vocabulary, spellings, squashed, words
from labkit_teach.intake.roster import PARTICIPANT, Person, Roster
from labkit_teach.sheets import some

USERNAME_AFTER = {"blackboard": "_", "github": "-"}  # the title, in the identity of these systems' students


@dataclass
class Seat:
    """A row of the gradebook: those who handed in, and the people who get the grade."""

    students: list[Student] = field(default_factory=list)
    people: list[Person] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)


def plain_id(text: str) -> str:
    """A spreadsheet drops the zeros in front of a number."""
    return text.casefold().lstrip("0")


class Directory:
    """Looks people up on a roster. They are named by their keys."""

    def __init__(self, roster: Roster, vocabulary: Vocabulary) -> None:
        self.system, self.vocabulary = roster.system, vocabulary
        self.people = {person.key: person for person in roster.people}
        self.index: dict[tuple[str, str], set[str]] = defaultdict(set)
        for key, person in self.people.items():
            ids = [*person.ids, *(text.partition("@")[0] for text in person.ids)]
            entries = [("own id", person.id), ("group", squashed(person.group))]
            entries += [("id", plain_id(text)) for text in ids] + [("name", name) for name in spellings(person.name)]
            if roster.system == "moodle" and roster.target:  # the group's column may have a title in any language
                entries += [("cell", squashed(cell)) for cell in person.cells[2 : roster.target.column]]
            for entry in [*entries, *(("word", word) for word in words(person.name))]:
                self.index[entry].add(key)

    def look_up(self, kind: str, text: str) -> set[str]:
        return self.index.get((kind, text), set()) if text else set()

    def named(self, name: str) -> set[str]:
        """Those with this name, or else those whose whole name is among its words."""
        said = set(words(name))
        near = {key for word in said for key in self.look_up("word", word)}
        return self.look_up("name", squashed(name)) or {k for k in near if said >= set(words(self.people[k].name))}

    def called(self, text: str) -> set[str]:
        return self.look_up("id", plain_id(text)) or self.look_up("own id", text) or self.named(text)

    def group_of(self, student: Student) -> set[str]:
        """The members, if the student is a group."""
        personal = student.name if student.system else "".join(self.vocabulary.personal(student.name))
        name = squashed(student.name)
        if found := self.look_up("group", name) or self.look_up("group", squashed(personal)):
            return found
        is_a_person = self.look_up("own id", student.id) & self.look_up("name", name)
        return self.look_up("cell", name) if student.system == "moodle" and not is_a_person else set()

    def candidates(self, student: Student) -> set[str]:
        if student.system == self.system == "canvas":
            by_id = {key for user in [student.id, *student.other_ids] for key in self.look_up("own id", user)}
            return by_id & self.named(student.name) or by_id
        if student.system == self.system == "moodle":
            return {key for key in self.look_up("own id", student.id) if self.is_participant(student, self.people[key])}
        if separator := USERNAME_AFTER.get(student.system):
            pieces = student.identity.split(separator)
            endings = [] if student.sure else [separator.join(pieces[start:]) for start in range(len(pieces))]
            by_ending = {key for ending in endings for key in self.look_up("id", plain_id(ending))}
            by_name = self.named(student.name)
            return self.look_up("id", plain_id(student.id)) or by_ending & by_name or by_ending | by_name
        if student.system == "canvas":
            by_id, by_name = self.look_up("id", plain_id(student.id)), self.named(student.name)
            return by_id & by_name or by_id | by_name
        if student.system == self.system == "brightspace":  # where a group's name comes before its member's
            return self.look_up("name", squashed(student.name.rpartition(" - ")[2]))
        if student.system:
            return self.named(student.name)
        personal = self.vocabulary.personal(student.name)
        texts = [*student.name.replace("/", "_").split("_"), *student.name.split("/"), *personal, "".join(personal)]
        by_id = {key for text in texts if self.vocabulary.personal(text) for key in self.look_up("id", plain_id(text))}
        by_name = self.look_up("name", "".join(personal)) or self.named(student.name)
        return by_id & by_name or by_id | by_name

    def is_participant(self, student: Student, person: Person) -> bool:
        """A group's number can equal a participant's, so the name has to agree as well."""
        blind = PARTICIPANT.fullmatch(person.cells[0])
        if blind and squashed(blind[1]) == squashed(student.name):
            return True
        shared = {word for word in words(person.name) if not word.isdigit()} & set(words(student.name))
        may_be_a_group = person.group or GROUP_WORDS.intersection(words(student.name))
        return shared == set(words(person.name)) if may_be_a_group else bool(shared)

    def teams(self) -> list[set[str]]:
        """Those who share a grade: by a column of groups, or of partners."""
        groups = [keys for (kind, name), keys in self.index.items() if kind == "group" and name]
        partners = [{key} | self.called(person.partner) for key, person in self.people.items() if person.partner]
        return groups + [set(pair) for pair in {frozenset(pair) for pair in partners if len(pair) == 2}]


def seats(
    students: list[Student], roster: Roster | None, told: Mapping[str, str], work: Mapping[str, str], lab: str
) -> list[Seat]:
    """`told` has the instructor's word on who a student is. `work` names each student's latest notebook."""
    by_key = {student.key: Seat([student]) for student in students}
    for key, other in told.items():
        if key in by_key and other in by_key:
            join(by_key, by_key[other], by_key[key])
    for student in students:
        if student.other_ids and student.key not in told and not (roster and roster.system == "canvas"):
            users = " or ".join([student.id, *student.other_ids])
            doubt = f"The file's name could mean Canvas user {users}. Give Canvas's gradebook export as --roster"
            by_key[student.key].flags.append(doubt)
    if not roster:
        return distinct(by_key)
    directory = Directory(roster, Vocabulary([lab]))
    found = {student.key: owners(student, directory, told, by_key[student.key]) for student in students}
    # One Canvas user is two students here if a file's name was read both before and after the roster came.
    named = [s for s in students if s.system and s.key not in told and not s.system == roster.system == "canvas"]
    claimed = Counter((student.system, key) for student in named for key in found[student.key])
    for student in students:
        seat = by_key[student.key]
        if student.key not in told and any(claimed[student.system, key] > 1 for key in found[student.key]):
            seat.flags.append(f"Several submissions could be those of the roster's {student.name}. Use --match")
            continue
        for key in sorted(found[student.key]):
            if key in by_key:
                join(by_key, by_key[key], by_key[student.key])
            else:
                by_key[key] = by_key[student.key]
                by_key[key].people.append(directory.people[key])
    for key, person in directory.people.items():
        has_partner = squashed(person.partner) not in ("", "none", "na")
        if has_partner and key in by_key and len(directory.called(person.partner) - {key}) != 1:
            by_key[key].flags.append(f"The partner {person.partner!r} is not one person on the roster. Give their id")
    for team in directory.teams():
        share(team, by_key, directory, work)
    absent = [Seat([], [person]) for key, person in directory.people.items() if key not in by_key]
    return distinct(by_key) + absent


def owners(student: Student, directory: Directory, told: Mapping[str, str], seat: Seat) -> set[str]:
    if told.get(student.key) in directory.people:
        return {told[student.key]}
    if len(seat.students) > 1 and student.key in told:
        return set()
    found = directory.candidates(student)
    if (group := directory.group_of(student)) and (student.system == "moodle" or not found):
        return group
    if len(found) == 1:
        return found
    people = sorted(f"{directory.people[key].name} ({directory.people[key].id})" for key in found)
    seat.flags.append(f"On the roster this could be {some(people)}. Use --match" if found else "Not on the roster")
    return set()


def share(team: set[str], by_key: dict[str, Seat], directory: Directory, work: Mapping[str, str]) -> None:
    """A team that handed in one notebook shares one row. Different notebooks keep their own grades."""
    taken = distinct({key: by_key[key] for key in sorted(team) if key in by_key})
    if len({frozenset(work[student.key] for student in seat.students) for seat in taken}) > 1:
        names = some(sorted(directory.people[key].name for key in team))
        for seat in taken:
            seat.flags.append(f"The group of {names} handed in different notebooks. Withdraw those that do not count")
    elif taken:
        for seat in taken[1:]:
            join(by_key, taken[0], seat)
        for key in sorted(team - by_key.keys()):
            by_key[key] = taken[0]
            taken[0].people.append(directory.people[key])


def join(by_key: dict[str, Seat], seat: Seat, other: Seat) -> None:
    if other is not seat:
        seat.students += other.students
        seat.people += other.people
        seat.flags += other.flags
        by_key.update(dict.fromkeys([who.key for who in other.students] + [who.key for who in other.people], seat))


def distinct(by_key: dict[str, Seat]) -> list[Seat]:
    return list({id(seat): seat for seat in by_key.values()}.values())
