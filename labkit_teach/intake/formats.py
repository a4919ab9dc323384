"""The learning-management systems: how each names a download's files, heads its gradebook, and takes feedback."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from labkit_teach.intake.attempts import Student, student_key
from labkit_teach.intake.names import Vocabulary, read_time, words

GROUP_WORDS = {"group", "groups", "team", "pair", "gruppe", "groupe", "grupo", "gruppo", "groep", "grupa", "grupp"}
GROUP_WORDS |= {"equipe", "equipo", "skupina", "ryhma", "группа", "小组", *words("グループ")}


class Claim(NamedTuple):
    """What a file's name says."""

    student: Student
    file_name: str  # the student's own name for it
    lms_name: str = ""
    order: str = ""
    time: str = ""
    late: bool = False


class Clues(NamedTuple):
    """What helps to read a name that can be cut in several places."""

    vocabulary: Vocabulary
    canvas_ids: Collection[str] = ()  # from the roster
    receipts: Mapping[str, str] = {}  # Blackboard's usernames, by the start of their files' names
    download: str = ""  # the names of the zip and the folders above the file


def student(system: str, identity: str, name: str, student_id: str = "", sure: bool = True) -> Student:
    key = student_key(system, identity)
    return Student(key=key, system=system, identity=identity, name=name, id=student_id, sure=sure)


def moodle(match: re.Match[str], clues: Clues) -> Claim:
    """The number is a participant's or a group's. Only the worksheet tells which."""
    who = student("moodle", match["id"] or match["name"], match["name"], match["id"] or "")
    return Claim(who, match["file"] or "")


def blackboard(match: re.Match[str], clues: Clues) -> Claim:
    start = match["start"]
    titles = [start[: cut.end()] for cut in re.finditer("_", start) if f"_{start[: cut.end()]}" in clues.download]
    stated = clues.receipts.get(start) or (start.removeprefix(titles[-1]) if titles else "")
    username = stated or clues.vocabulary.after_title(start, "_")
    time = f"{match['day']} {match['hour']}:{match['minute']}"
    who = student("blackboard", start, username, username, sure=bool(stated))
    return Claim(who, match["file"] or "", order=f"{time}:{match['second']}", time=read_time(time))


def brightspace(match: re.Match[str], clues: Clues) -> Claim:
    time = read_time(match["time"])
    who = student("brightspace", f"{match['id']}-{match['folder']}", match["name"], match["id"])
    return Claim(who, match["file"] or "", order=time, time=time)


def anonymous(match: re.Match[str], clues: Clues) -> Claim:
    who = student("anonymous", match["id"], f"anon_{match['id']}", match["id"])
    return Claim(who, match["file"], order=(match["attachment"] or "").zfill(18), late=bool(match["late"]))


CANVAS_TAIL = re.compile(
    r"(?P<late>_(?:LATE|late))?_(?P<id>[1-9]\d{0,17})_"
    r"(?:(?P<attachment>[1-9]\d{0,17})_(?P<file>.+)|(?P<entry>(?:text|link)\.html))",
    re.S,
)


def canvas(match: re.Match[str], clues: Clues) -> Claim | None:
    """A group's name may end in numbers and a file's name may start with them, so there can be several readings."""
    whole = match[0]
    tails = [CANVAS_TAIL.fullmatch(whole, cut.start()) for cut in re.finditer("_", whole) if cut.start()]
    readings = [tail for tail in tails if tail and not whole[: tail.start()].endswith(("_LATE", "_late"))]
    readings = [tail for tail in readings if not is_a_date(int(tail["id"]), int(tail["attachment"] or 99))]
    readings = [tail for tail in readings if tail["id"] in clues.canvas_ids] or readings
    readings = [tail for tail in readings if tail["late"]] or readings
    if not readings:
        return None
    best, sure, ids = readings[0], True, {readings[0]["id"]}
    for other in readings[1:]:
        # An attachment's number is the largest in a name, and a group's own number is small.
        if other["attachment"] and int(other["attachment"]) <= int(best["attachment"]):
            continue
        ids.add(other["id"])
        of_a_group = any(word.endswith(tuple(GROUP_WORDS)) for word in words(whole[: best.start()]))
        sure = sure and of_a_group
        if of_a_group or min(len(best["id"]), len(best["attachment"])) < 3:
            best = other
    who = student("canvas", best["id"], whole[: best.start()], best["id"], sure)
    who.other_ids = [] if sure else sorted(ids - {best["id"]})
    order = best["attachment"].zfill(18) if best["attachment"] else ""
    return Claim(who, best["file"] or best["entry"], order=order, late=bool(best["late"]))


def is_a_date(one: int, other: int) -> bool:
    """`lab_2_2027_ann` only looks like a name from Canvas."""
    return min(one, other) <= 31 and 2020 <= max(one, other) < 2050


class Format(NamedTuple):
    title: str
    name: str  # the pattern of a file or folder in a download
    read: Callable[[re.Match[str], Clues], Claim | None]
    folders: bool = False  # whether it names folders too
    header: str = ""  # matches the titles of its gradebook export, in lower case and joined by commas
    assignment: str = ""  # the pattern of an assignment's column there
    id_title: str = ""  # of the column that holds the id in the download's names
    kept: str = ""  # the titles, squashed, of the columns that an import takes, in its order; * is the assignment


FORMATS = {
    "moodle": Format(
        "Moodle",
        r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_(?:file|onlinetext)(?:_(?P<file>.*))?",
        moodle,
        folders=True,
    ),
    "brightspace": Format(
        "Brightspace",
        r"(?P<id>\d+)-(?P<folder>\d+) ?- (?P<name>.+?) ?- (?P<time>(?:(?! - ).)*?\b\d{4}\b(?:(?! - ).)*?)"
        r"(?: - (?P<file>.+))?",
        brightspace,
        folders=True,
        header=r"end.of.line.indicator|org.?defined.?id",
        assignment=r"(?P<title>.+) Points Grade(?: <.*?MaxPoints:(?P<most>[\d.,]+).*>)?",
        id_title="username",
        kept="orgdefinedid username * endoflineindicator",
    ),
    "blackboard": Format(
        "Blackboard",
        r"(?P<start>.+?_.+?)_attempt_(?P<day>\d{4}-\d\d-\d\d)-(?P<hour>\d\d)-(?P<minute>\d\d)-(?P<second>\d\d)"
        r"(?:_(?P<file>.+)|\.txt)",
        blackboard,
        header=r"\] ?\|\d+|\[total pts|username,student id,last access",
        assignment=r"(?P<title>.+?) \[[^\]:]*: ?(?P<most>[\d.,]+)(?P<unit> [^\]]*)?\] ?\|\d+",
        id_title="username",
        kept="lastname firstname username studentid *",
    ),
    "anonymous": Format(
        "Canvas", r"(?P<late>LATE_)?anon_(?P<id>[A-Za-z0-9]+)_(?:(?P<attachment>\d{1,18})_)?(?P<file>.+)", anonymous
    ),
    "canvas": Format(
        "Canvas",
        r".+_\d+_.+",
        canvas,
        header=r"^(?=(.*,)?(student|lastname)(,|$))(?=(.*,)?id(,|$)).*(sis.user.id|sis.login.id|\(\d+\))(,|$)",
        assignment=r"(?P<title>.+) \(\d+\)",
        id_title="id",
        kept="student lastname firstname id sisuserid sisloginid integrationid rootaccount section *",
    ),
}
NAMES = {system: re.compile(row.name, re.S) for system, row in FORMATS.items()}


def lms_claim(parts: Sequence[str], clues: Clues) -> Claim | None:
    """The outermost name decides, since a student chooses the ones inside it. A download's own name is nobody's."""
    for index, part in enumerate(parts):
        inside = "/".join(parts[index + 1 :])
        is_folder = bool(inside) and not part.lower().endswith(".zip")
        if inside and is_a_download(part):
            continue
        for system, row in FORMATS.items():
            match = None if is_folder and not row.folders else NAMES[system].fullmatch(part)
            if match and (claim := row.read(match, clues)):
                return claim._replace(lms_name=part, file_name="/".join(filter(None, [claim.file_name, inside])))
    return None


def is_a_download(name: str) -> bool:
    """Blackboard's name for a whole class's zip, which Canvas's pattern fits."""
    return bool(re.fullmatch(r"gradebook_.+_\d{4}(-\d\d){2,5}.*", name))


def receipt_username(text: str) -> str:
    """Blackboard's receipt for an attempt starts `Name: Ann Lee (alee)`."""
    found = re.match(r"\ufeff?[^:\n]+: .*\(([^()\s]+)\)\s*$", text, re.M)
    return found[1] if found else ""
