"""Students, the files that they hand in, and which of a student's files counts."""

import hashlib
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import msgspec

from labkit_teach.hashing import value_hash

GRADED, UNTOUCHED, OTHER_LAB = "graded", "untouched", "other lab"
REPEAT = re.compile(r"(?:-| ?\()(\d{1,3})\)?(?=\.ipynb)")  # as Canvas and browsers rename a file that they have seen


def student_key(*identity: str) -> str:
    """Names a student's marks, in a form that no spreadsheet takes for a number or a date."""
    return "k" + hashlib.sha256(repr(list(identity)).encode()).hexdigest()[:12]


def version_of(content: bytes) -> str:
    return "v" + hashlib.sha256(content).hexdigest()[:16]


class Student(msgspec.Struct, kw_only=True, omit_defaults=True):
    """Whoever hands in under one name: a person, or a group."""

    key: str
    system: str  # an LMS, "github", or "" for plain files
    name: str
    id: str = ""
    identity: str = ""  # what the system knows the student by; it survives a change of name
    sure: bool = True  # whether the name was stated, and not cut out of a longer one
    other_ids: list[str] = []  # that the name of a file from Canvas could also mean
    places: list[str] = []  # where the student's plain files have been found


class Attempt(msgspec.Struct, kw_only=True, omit_defaults=True):
    """One file that a student handed in."""

    student: str
    path: str  # within what the instructor named
    file_name: str  # as the student named it
    version: str  # of its content
    status: str
    problem: str = ""  # why it is not graded
    lab: str | None = None  # that it looks like
    helpers: dict[str, str] = {}  # the versions of the .py files beside it
    imports: list[str] = []  # the modules that its code names
    source: str = ""  # the download or folder that held it
    arrival: int = 0  # which grading command brought it, counted from 1
    order: str = ""  # sorts by time, where the LMS tells
    time: str = ""  # of handing in, where the LMS tells
    modified: str = ""
    late: bool = False  # the LMS says so
    lms_name: str = ""  # of the file or folder that the LMS named
    checksum: str = ""  # from the zip's index, which saves reading the file again
    flags: list[str] = []

    @property
    def work(self) -> str:
        """Names all that is run, so that equal work is run once."""
        return f"{self.version}+{value_hash(sorted(self.helpers.items()))}" if self.helpers else self.version

    @property
    def id(self) -> str:
        return value_hash(self.student, self.order, self.late, self.file_name, self.work)

    @property
    def base_name(self) -> str:
        return self.path.rpartition("/")[2]


class Choice(NamedTuple):
    attempt: Attempt
    notes: list[str]
    flags: list[str]  # for the instructor alone: reasons to look


def newest_first(attempts: Sequence[Attempt]) -> list[Attempt]:
    ordered = all(attempt.order for attempt in attempts if attempt.arrival)

    def recency(attempt: Attempt) -> tuple[object, ...]:
        repeat = REPEAT.search(attempt.file_name)
        order = attempt.order if ordered else ""
        return order, attempt.arrival, attempt.modified, int(repeat[1]) if repeat else 0, attempt.path

    return sorted(attempts, key=recency, reverse=True)


def together(one: Attempt, other: Attempt) -> bool:
    """Whether two files were handed in at once. A download holds one attempt of a student, unless it names times."""
    if one.time or other.time:
        return one.time == other.time
    # Several downloads may have been unpacked into one folder. There, a name that comes twice is a new attempt.
    repeated = one.order != other.order and REPEAT.sub("", one.file_name) == REPEAT.sub("", other.file_name)
    handed_in_again = repeated and not one.source.lower().endswith(".zip")
    return same_upload(one, other) and not handed_in_again


def same_upload(one: Attempt, other: Attempt) -> bool:
    return (one.student, one.source, one.arrival, one.late) == (other.student, other.source, other.arrival, other.late)


def unpacked_together(one: Attempt, other: Attempt) -> bool:
    """Whether only a repeated name in a folder made two attempts of them."""
    return not (one.time or other.time) and same_upload(one, other) and not together(one, other)


def contenders(attempts: Sequence[Attempt]) -> list[Attempt]:
    """The notebooks of the latest attempt with work on this lab. The best of them counts."""
    usable = [attempt for attempt in newest_first(attempts) if attempt.status == GRADED]
    usable = [attempt for attempt in usable if attempt.lab] or usable
    by_work = {attempt.work: attempt for attempt in reversed(usable) if together(attempt, usable[0])}
    return newest_first(list(by_work.values()))


def nearest_to_a_notebook(attempts: Sequence[Attempt]) -> Attempt:
    def nearness(attempt: Attempt) -> tuple[bool, ...]:
        named = ".ipynb" in attempt.file_name
        return named and bool(attempt.problem), attempt.status == UNTOUCHED, named, bool(attempt.file_name)

    return max(attempts, key=nearness)


def choose(attempts: Sequence[Attempt], merit: Callable[[Attempt], tuple[float, ...]] = lambda _: ()) -> Choice:
    """The file that counts, and what there is to say about the choice."""
    attempts = newest_first(attempts)
    rivals = contenders(attempts)
    chosen = max(rivals, key=merit) if rivals else nearest_to_a_notebook(attempts)
    notes, flags = notes_on(chosen), list(chosen.flags)
    others = [attempt for attempt in attempts if attempt.version != chosen.version]
    later = [attempt for attempt in others if handed_in_later(attempt, chosen, attempts)]
    notebooks = [a for a in others if a.status in (GRADED, UNTOUCHED) or (a.problem and ".ipynb" in a.file_name)]
    if len(rivals) > 1:
        notes.append(f"{len(rivals)} notebooks were handed in together; the best counts: {chosen.base_name}")
        flags.append(f"One attempt holds several notebooks: {', '.join(rival.file_name for rival in rivals)}")
    elif rivals and (count := len({attempt.version for attempt in notebooks})):
        which = "the latest usable one" if later else "the latest attempt"
        notes.append(f"{count + 1} notebooks were handed in; {which} counts: {chosen.base_name}")
    if rivals and later:
        flags.append(f"A later file could not be used: {later[0].base_name}")
    elif rivals and any(order_is_doubtful(chosen, other) for other in notebooks if other.status == GRADED):
        flags.append("The names do not say which notebook is the latest; check that the right one counts")
    elif rivals and any(unpacked_together(chosen, other) for other in notebooks if other.status == GRADED):
        flags.append("The folder does not say whether these notebooks are one attempt or two; the later one counts")
    return Choice(chosen, notes, flags)


def handed_in_later(attempt: Attempt, chosen: Attempt, attempts: list[Attempt]) -> bool:
    if together(attempt, chosen):  # a broken file beside the notebook may still be the one that was meant
        return bool(attempt.problem) and attempt.order > chosen.order
    return attempts.index(attempt) < attempts.index(chosen)


def order_is_doubtful(chosen: Attempt, other: Attempt) -> bool:
    if together(chosen, other) or (chosen.order and other.order) or not other.arrival:
        return False
    return chosen.arrival == other.arrival or (chosen.source != other.source and chosen.modified < other.modified)


def notes_on(attempt: Attempt) -> list[str]:
    if attempt.problem:
        return [f"{attempt.base_name} was not graded: {attempt.problem}"]
    if attempt.status == OTHER_LAB and attempt.lab:
        return [f"The notebook was not graded: it is {attempt.lab}"]
    if attempt.status == UNTOUCHED:
        return ["The notebook is the untouched handout"]
    if attempt.path and not attempt.path.endswith(".ipynb"):
        return [f"{attempt.base_name} is a notebook under another extension, and was graded"]
    return []
