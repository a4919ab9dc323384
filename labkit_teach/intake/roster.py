"""A class list, plain or as an LMS exports its gradebook, and the column in it that a lab's totals go into."""

import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import msgspec

from labkit.errors import LabkitError
from labkit_teach.intake.attempts import student_key
from labkit_teach.intake.formats import FORMATS, GROUP_WORDS
from labkit_teach.intake.names import read_time, squashed, words
from labkit_teach.sheets import Sheet, from_text, number, read_sheet, some

# What a column's title may be, without case, spaces and punctuation. Ids come in order of preference.
TITLES = {
    "name": ["name", "fullname", "student", "studentname", "displayname", "names", "students"],
    "first": ["firstname", "givenname", "forename", "first"],
    "last": ["lastname", "surname", "familyname", "last"],
    "id": [
        *("id", "studentid", "studentnumber", "studentno", "idnumber", "sisuserid", "orgdefinedid", "userid", "sid"),
        *("username", "sisloginid", "login", "netid", "email", "emailaddress", "identifier"),
        *("githubusername", "github"),
    ],
    "group": [*sorted(GROUP_WORDS), "groupname", "teamname"],
    "partner": ["partner"],
}
KNOWN = {title for titles in TITLES.values() for title in titles}
SUMMARIES = ("", "total", "totals", "sum", "average", "mean")  # a row of this name is nobody's
AS_A_NUMBER = re.compile(r"(\d{1,3}(?:[,.\s]\d{3})+|\d+)(?:[.,]00?)?")  # an id that a spreadsheet has formatted
PARTICIPANT = re.compile(r"(\D+?) *(\d+)")  # Moodle's first column, in any language


class Person(msgspec.Struct, kw_only=True, omit_defaults=True):
    name: str
    id: str = ""  # the one that the roster's own LMS goes by
    ids: list[str] = []  # all that are theirs in every assignment
    group: str = ""
    partner: str = ""
    time: str = ""  # of handing in, where the roster tells
    cells: list[str] = []  # their row of the import file

    @property
    def key(self) -> str:
        return student_key("roster", self.id or self.name)


class Target(msgspec.Struct, kw_only=True):
    """The import file, less its students."""

    header: list[str]
    top: list[list[str]] = []  # rows above the students
    column: int
    most: float
    comment: int | None = None
    decimal: str = "."


class Roster(msgspec.Struct, kw_only=True):
    system: str  # "" for a plain list
    people: list[Person]
    target: Target | None = None


def header_fit(cells: list[str]) -> int:
    known = sum(squashed(cell) in KNOWN for cell in cells)
    # Other languages' titles are not known. Moodle's worksheet and Blackboard's export are known by their brackets.
    bracketed = sum(bool(re.search(r"\D[)）]$|\|\d+$", cell.strip())) for cell in cells)
    return 2 * known + (len(list(filter(None, cells))) >= 6) * (1 + min(bracketed, 2))


def read_roster(path: Path, lab: str, column: str | None = None) -> Roster:
    sheet = tidy(read_sheet(path, header_fit, "a title such as Name, ID, Username or Email"))
    titles = ",".join(sheet.header).casefold()
    system = next((name for name, row in FORMATS.items() if row.header and re.search(row.header, titles)), "")
    try:
        roster = worksheet(sheet) if not system and is_worksheet(sheet) else gradebook(sheet, system, lab, column)
        if not roster.system and {"identifier", "maximumgrade"} <= set(map(squashed, sheet.header)):
            raise LabkitError("is a grading worksheet whose columns have been moved. Download it again.")
        if not roster.people:
            raise LabkitError("lists no students.")
        listed = Counter(person.id or person.name for person in roster.people)
        if twice := [name for name, count in listed.items() if count > 1]:
            raise LabkitError(f"lists {some(twice)} twice. Keep one row, or tell them apart in a column of ids.")
    except LabkitError as error:
        raise LabkitError(f"{path} {error}") from None
    return roster


def tidy(sheet: Sheet) -> Sheet:
    """Without empty rows and columns, repeated headers, the spaces around cells, and the formatting of ids."""
    header = [" ".join(title.split()) for title in sheet.header]
    rows = [[from_text(cell) for cell in row] for row in sheet.rows if row != sheet.header]
    for place in columns(header, "id"):
        for row in rows:
            if formatted := AS_A_NUMBER.fullmatch(row[place]):
                row[place] = re.sub(r"\D", "", formatted[1])
    used = [place for place, title in enumerate(header) if title]
    rows = [[row[place] for place in used] for row in rows]
    return Sheet([header[place] for place in used], [row for row in rows if any(row)], sheet.separator)


def columns(header: list[str], role: str) -> list[int]:
    titles = [squashed(title) for title in header]
    return [place for wanted in TITLES[role] for place, title in enumerate(titles) if title == wanted]


def people_in(sheet: Sheet, id_column: int | None = None) -> list[Person]:
    """One for each row."""
    places = {role: columns(sheet.header, role) for role in TITLES}
    if len(places["group"]) > 1:
        raise LabkitError(f"has several columns of groups: {some(sheet.header[p] for p in places['group'])}. Keep one.")
    if id_column is not None:
        places["id"].insert(0, id_column)
    people = []
    for row in sheet.rows:
        cells = {role: [row[place] for place in found if row[place]] for role, found in places.items()}
        ids = list(dict.fromkeys(cell.removeprefix("#") for cell in cells["id"] if cell != "#"))
        if rounded := [text for text in ids if re.fullmatch(r"\d[.,]\d+E\+\d+", text, re.I)]:
            raise LabkitError(f"has the id {rounded[0]}, which a spreadsheet has rounded. Export it again.")
        name = " ".join((cells["first"] or cells["name"])[:1] + cells["last"][:1]) if cells["last"] else ""
        name = " ".join((name or "".join((cells["name"] or cells["first"] or ids)[:1])).split())
        group, partner = "".join(cells["group"]), "".join(cells["partner"][:1])
        people.append(Person(name=name, id="".join(ids[:1]), ids=ids, group=group, partner=partner))
    return people


def is_someone(person: Person) -> bool:
    """Canvas lists its "Test Student" too."""
    summary = squashed(person.name) in SUMMARIES and set(person.ids) <= {person.name}
    return not summary and sorted(words(person.name)) != ["student", "test"]


class Assignment(NamedTuple):
    place: int
    title: str
    most: float | None


def gradebook(sheet: Sheet, system: str, lab: str, column: str | None) -> Roster:
    """A plain list, or the export of Canvas, Blackboard or Brightspace."""
    if not system:
        if not columns(sheet.header, "name") + columns(sheet.header, "last") + columns(sheet.header, "id"):
            raise LabkitError("has no column of names or ids. Title one Name, ID, Username or Email.")
        return Roster(system="", people=list(filter(is_someone, people_in(sheet))))
    form, places = FORMATS[system], {squashed(title): place for place, title in enumerate(sheet.header)}
    if system == "blackboard" and "username" not in places:  # in another language, but the same order
        places |= {"lastname": 0, "firstname": 1, "username": 2}
        if len(sheet.header) < 4:
            raise LabkitError("has no column Username.")
    people, target = people_in(sheet, places.get(form.id_title)), None
    # In Canvas's export the one row with a name and no id is "Points Possible", in any language.
    maxima = next((row for row, p in zip(sheet.rows, people) if system == "canvas" and p.name and not p.id), None)
    assignments = []
    for place, title in enumerate(sheet.header):
        if found := re.fullmatch(form.assignment, title, re.I):
            most = maxima[place] if maxima else found.groupdict().get("most") or ""
            in_points = not re.search("text|letter|complete|percent", found.groupdict().get("unit") or "", re.I)
            assignments.append(Assignment(place, found["title"], maximum(most, bool(maxima)) if in_points else None))
    if assignments or column:
        chosen = assignment_for(assignments, sheet.header, lab, column)
        if not chosen.most:
            raise LabkitError(f"gives no maximum in points for {chosen.title}, so totals cannot be filled in there.")
        places["*"] = chosen.place
        kept = [places[title] for title in form.kept.split() if title in places]
        top = [[maxima[place] for place in kept]] if maxima else []
        header = [sheet.header[place] for place in kept]
        target = Target(header=header, top=top, column=kept.index(chosen.place), most=chosen.most)
        for person, row in zip(people, sheet.rows):
            person.cells = [row[place] for place in kept]
    return Roster(system=system, people=[p for p in people if p.id and is_someone(p)], target=target)


def maximum(text: str, padded: bool) -> float | None:
    """It may have thousands. A cell is `padded` with decimal zeros, and a title is not, so there `1,000` is not 1."""
    thousands = r"[.,\s](?=\d{3}[.,])" if padded else r"[.,\s](?=\d{3}[.,]|\d\d0$)"
    return number(re.sub(thousands, "", text))


def assignment_for(assignments: list[Assignment], header: list[str], lab: str, column: str | None) -> Assignment:
    def terms(text: str) -> str:
        return f" {' '.join(word.lstrip('0') or '0' for word in words(text))} "

    if column:
        found = [each for each in assignments if terms(column) in (terms(each.title), terms(header[each.place]))]
    else:
        short, _, subject = lab.partition("_")
        found = [each for each in assignments if terms(short) in terms(each.title)]
        by_subject = [each for each in assignments if subject and terms(subject) in terms(each.title)]
        if not set(found) & set(by_subject):  # the LMS may number the labs differently
            found += by_subject
        if not found and len(assignments) == 1:
            numbers = {word for word in terms(assignments[0].title).split() if word.isdigit()}
            found = assignments if numbers <= set(terms(short).split()) else []
    if len(found) != 1:
        listed = some((repr(header[each.place]) for each in found or assignments), 30) or "none"
        problem = "several columns that could be" if found else "no column that is clearly"
        raise LabkitError(f"has {problem} {column or lab}. Name one with --column. Its assignments: {listed}.")
    return found[0]


def is_worksheet(sheet: Sheet) -> bool:
    participants = [PARTICIPANT.fullmatch(row[0]) for row in sheet.rows]
    dated = any(re.search("[(（]", title) for title in sheet.header) or "maximumgrade" in map(squashed, sheet.header)
    return dated and len(sheet.header) >= 5 and 2 * len(list(filter(None, participants))) > len(participants)


def worksheet(sheet: Sheet) -> Roster:
    """Moodle's grading worksheet. Its titles are in the site's language, so columns are known by their place."""
    sheet.rows = [row for row in sheet.rows if PARTICIPANT.fullmatch(row[0])]
    titles = [squashed(title) for title in sheet.header]
    dated = [place for place, title in enumerate(sheet.header) if re.search("[(（]", title)][-2:]
    # Grade, Maximum grade, perhaps the workflow's state, Grade can be changed, then the two "Last modified (...)".
    end = dated[0] if dated else len(titles)
    nearby = [titles.index("maximumgrade")] if "maximumgrade" in titles else range(max(3, end - 3), end)
    maxima = {place: {number(row[place]) for row in sheet.rows} for place in nearby}
    same = [place for place, values in maxima.items() if len(values) == 1 and all(values)]
    if not same or "scale" in titles:
        raise LabkitError(
            "gives no maximum grade, so totals cannot be filled in. Set the assignment's grade type to Point, "
            'not Scale, and use the file that Moodle\'s "Download grading worksheet" gives.'
        )
    most = sheet.rows[0][same[-1]]
    target = Target(header=sheet.header, column=same[-1] - 1, most=number(most) or 0)
    target.decimal = "," if "," in most and sheet.separator == "," else "."  # every site reads a point
    target.comment = dated[-1] + 1 if dated and dated[-1] + 1 < len(titles) else None
    named = target.column > 2 and not titles[1].startswith(("stat", "estad", "etat"))  # not with blind marking
    people = people_in(sheet)
    for person, row in zip(people, sheet.rows):
        person.name, person.id = (named and " ".join(row[1].split())) or row[0], re.findall(r"\d+", row[0])[-1]
        person.ids = [
            text for text in dict.fromkeys([*person.ids, *(c for c in row[2:4] if "@" in c)]) if text != row[0]
        ]
        person.time, person.cells = read_time(row[dated[0]]) if len(dated) == 2 else "", row
    return Roster(system="moodle", people=people, target=target)
