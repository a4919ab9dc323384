"""Whose file is it? The name that an LMS gave it tells, or else its place. A student once known keeps their key."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from labkit.errors import Unreadable
from labkit_teach.intake.attempts import Attempt, Student, student_key
from labkit_teach.intake.formats import NAMES, Claim, Clues, lms_claim, receipt_username, student
from labkit_teach.intake.names import Vocabulary, squashed
from labkit_teach.intake.uploads import Upload

EXTENSION = re.compile(r"(\.(ipynb|txt|json|pdf|html?|zip))+$", re.I)
HANDOUT_FOLDERS = ("notebooks", "my-labs", "labs")  # these name no student
HANDOUT_FILES = ("checks", "labkit", "readme.md", "start.py")

type Place = tuple[str, ...]


def stems(parts: Iterable[str]) -> Place:
    return tuple(EXTENSION.sub("", part) or part for part in parts)


def is_notebook(upload: Upload) -> bool:
    return ".ipynb" in upload.parts[-1]


def lms_claims(uploads: Sequence[Upload], vocabulary: Vocabulary, canvas_ids: Collection[str]) -> list[Claim | None]:
    clues = Clues(vocabulary, canvas_ids, dict(receipts(uploads)))
    zipped: dict[Place, list[Upload]] = defaultdict(list)
    for upload in uploads:
        if upload.above and upload.above[-1].lower().endswith(".zip"):
            zipped[upload.above].append(upload)
    downloads = {above for above, members in zipped.items() if holds_a_class(members, clues)}
    claims = []
    for upload in uploads:
        parts = upload.parts if upload.above in downloads else upload.path
        above = "/".join(part for part in upload.path[:-1] if part.startswith("gradebook_"))
        claims.append(lms_claim(parts, clues._replace(download=above)))
    # Canvas numbers each attachment, so two that share a number, such as lab_2_3_ann and lab_2_3_bo, are not its.
    attached: dict[tuple[str, str], set[Place]] = defaultdict(set)
    for claim in claims:
        if claim and claim.student.system == "canvas" and claim.order:
            attached[claim.student.key, claim.order].add(stems(claim.file_name.split("/")[:1]))
    lookalikes = {key for (key, _), names in attached.items() if len(names) > 1}
    return [None if claim and claim.student.key in lookalikes else claim for claim in claims]


def receipts(uploads: Sequence[Upload]) -> Iterable[tuple[str, str]]:
    for upload in uploads:
        match = NAMES["blackboard"].fullmatch(upload.parts[-1])
        if match and not match["file"]:
            try:
                username = receipt_username(upload.head(1000).decode(errors="replace"))
            except Unreadable:
                continue
            if match["start"].endswith(f"_{username}"):
                yield match["start"], username


def holds_a_class(members: list[Upload], clues: Clues) -> bool:
    """Whether a zip that the instructor named is several students' work, and not one student's upload."""
    names = [stems(member.parts)[-1] for member in members if is_notebook(member)]
    renamed = [name for name in names if not clues.vocabulary.names_a_lab(name)]
    personal = [name for name in renamed if clues.vocabulary.personal(name) or re.search(r"\d", name)]
    return len(personal) > 1 or len(set(names)) < len(names) or any(lms_claim(m.parts, clues) for m in members)


class Owners:
    """Plain files. Each is a student, but files that are named after a lab belong to their folder."""

    def __init__(self, uploads: Sequence[Upload], vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        labs: dict[Place, set[str]] = defaultdict(set)
        for upload in uploads:
            *folder, stem = stems(upload.path)
            if is_notebook(upload) and vocabulary.names_a_lab(stem):
                labs[self.home(tuple(folder))].add("".join(re.findall(r"\d+", stem)[:1]))
        signs = {home for home, numbers in labs.items() if len(numbers) > 1}
        signs |= {home for home in labs if home[-2:-1] and home[-2].endswith("-submissions")}
        strangers: Counter[Place] = Counter()
        for upload in uploads:
            path = stems(upload.path)
            for depth, part in enumerate(path):
                if part.lower() in (*HANDOUT_FILES, *HANDOUT_FOLDERS) and depth >= len(upload.above):
                    signs.add(self.home(path[:depth]))
            if is_notebook(upload) and vocabulary.personal(path[-1]) and not vocabulary.names_a_lab(path[-1]):
                strangers[self.home(path[:-1])] += 1
        # A folder with the whole handout is one student's, as GitHub Classroom's are, unless it holds a class too.
        self.repositories = {home for home in signs & labs.keys() if strangers[home] < 2}
        self.repositories -= {home[:depth] for home in labs for depth in range(len(home))}

    def home(self, folder: Place) -> Place:
        while len(folder) > 1 and (
            folder[-1] in (*HANDOUT_FOLDERS, folder[-2]) or self.vocabulary.names_a_lab(folder[-1])
        ):
            folder = folder[:-1]
        return folder

    def repository(self, upload: Upload) -> Place | None:
        path = stems(upload.path)
        return next((path[:depth] for depth in range(len(path)) if path[:depth] in self.repositories), None)

    def claim(self, upload: Upload) -> Claim:
        path, vocabulary, repository = stems(upload.path), self.vocabulary, self.repository(upload)
        stem = path[-1]
        place = repository or (self.home(path[:-1]) if vocabulary.names_a_lab(stem) else path) or path
        shortest = 1 if place != path or vocabulary.personal(stem) else 2
        identity = "/".join(place[max(0, min(len(upload.above), len(place) - shortest)) :])
        if repository:
            title = "".join(place[-2:-1]).removesuffix("submissions")
            stated = title.endswith("-") and place[-1].startswith(title)
            name = place[-1].removeprefix(title) if stated else self.username(place[-1])
            # Where the title's end is not known, as in `stat310-labs-ann`, the roster tells the username.
            system = "github" if name != place[-1] or vocabulary.personal(name.partition("-")[2]) else ""
            who = student(system, identity, name, name * (name != place[-1]), stated)
        elif place != path:
            who = student("", identity, f"{place[-1]}/{re.sub(r'-Copy\d+$', '', stem)}")
        else:
            who = student("", identity, "/".join(stems(upload.parts)[-shortest:]))
        who = replace(who, key=student_key("", identity), places=["/".join(place)])
        return Claim(who, upload.parts[-1])

    def username(self, folder: str) -> str:
        """From `assignment-username`, if it starts like a title."""
        titled = not self.vocabulary.personal(folder.partition("-")[0])
        return self.vocabulary.after_title(folder, "-") if titled else folder


class Sighting(NamedTuple):
    """A student as one batch names them, with the versions and the paths of their files."""

    student: Student
    versions: set[str]
    paths: list[str]


class Register:
    """Tells which of the record's students each one in a batch is."""

    def __init__(self, students: dict[str, Student], attempts: Iterable[Attempt]) -> None:
        self.students = dict(students)
        self.versions: dict[str, set[str]] = defaultdict(set)
        self.migrated: dict[str, list[str]] = defaultdict(list)  # keys, by the version of a file from format 1
        for attempt in attempts:
            self.versions[attempt.student].add(attempt.version)
            if not attempt.arrival:
                self.migrated[attempt.version].append(attempt.student)
        self.by_identity = {(known.system, known.identity): key for key, known in students.items()}
        self.by_place = {place: key for key, known in students.items() for place in known.places}
        self.by_ending: dict[str, list[str]] = defaultdict(list)
        self.by_username: dict[str, list[str]] = defaultdict(list)
        for key, known in students.items():
            if known.system == "blackboard":
                self.by_username[known.id].append(key)
            if known.system in ("", "github"):
                self.by_ending[known.identity.rpartition("/")[2]].append(key)

    def certain(self, seen: Sighting) -> list[str]:
        who = seen.student
        if who.places:
            return [self.by_place[who.places[0]]] if who.places[0] in self.by_place else []
        key = self.by_identity.get((who.system, who.identity), who.key)
        return [key] if key in self.students else []

    def same_name(self, seen: Sighting) -> list[str]:
        """A plain file from another folder, whose path ends as a known one does."""
        if not seen.student.places:
            return []
        mine = f"/{seen.student.identity}"
        theirs = {key: f"/{self.students[key].identity}" for key in self.by_ending[mine.rpartition("/")[2]]}
        equal = [key for key, path in theirs.items() if path == mine]
        return equal or [key for key, path in theirs.items() if path.endswith(mine) or mine.endswith(path)]

    def same_name_and_file(self, seen: Sighting) -> list[str]:
        return [key for key in self.same_name(seen) if self.versions[key] & seen.versions]

    def named_otherwise_before(self, seen: Sighting) -> list[str]:
        """Format 1 read some names differently. The same file under that name shows who is meant."""
        keys = {key for version in seen.versions for key in self.migrated[version]}
        return [key for key in keys if any(squashed(self.students[key].name) in squashed(p) for p in seen.paths)]

    def same_username(self, seen: Sighting) -> list[str]:
        """Blackboard's names hold the assignment's title, which can change, and which format 1 did not keep."""
        return self.by_username[seen.student.id] if seen.student.system == "blackboard" else []

    def keys(self, sightings: list[Sighting]) -> list[str]:
        """Two students of one batch are never taken for the same."""
        keys = {index: found[0] for index, seen in enumerate(sightings) if (found := self.certain(seen))}
        for rule in self.same_name_and_file, self.named_otherwise_before, self.same_username, self.same_name:
            taken = set(keys.values())
            found_by = {i: set(rule(seen)) - taken for i, seen in enumerate(sightings) if i not in keys}
            wanted = Counter(key for options in found_by.values() for key in options)
            keys |= {i: min(one) for i, one in found_by.items() if len(one) == 1 and wanted[min(one)] == 1}
        taken = set(self.students)
        for index, (who, *_) in enumerate(sightings):
            if index not in keys:
                keys[index] = student_key("place", *who.places) if who.key in taken else who.key
                taken.add(keys[index])
        return [keys[index] for index in range(len(sightings))]

    def enter(self, who: Student, key: str, renamed: bool) -> None:
        known = self.students.get(key)
        if known and not (renamed and (who.sure or not known.sure)):
            who = replace(known, places=who.places)
        places = list(dict.fromkeys([*(known.places if known else []), *who.places]))
        self.students[key] = replace(who, key=key, places=places)

    def tell_apart(self) -> None:
        """Plain files of one name are shown with as many of their folders as it takes."""
        plain = {key: who for key, who in self.students.items() if not who.system and who.places}
        last = {key: who.name.rpartition("/")[2] for key, who in plain.items()}
        paths = {key: who.places[0].split("/") for key, who in plain.items()}
        paths = {key: path if path[-1] == last[key] else [*path, last[key]] for key, path in paths.items()}
        endings = Counter("/".join(path[start:]) for path in paths.values() for start in range(len(path)))
        for key, who in plain.items():
            options = ["/".join(paths[key][start:]) for start in reversed(range(len(paths[key]) - who.name.count("/")))]
            self.students[key] = replace(who, name=next((name for name in options if endings[name] == 1), who.name))
