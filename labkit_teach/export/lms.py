"""The file that takes the totals into an LMS: its own export, filled in."""

import html
from collections.abc import Iterator
from typing import NamedTuple

from labkit_teach.intake.formats import FORMATS
from labkit_teach.intake.roster import Person, Roster, Target
from labkit_teach.records.gradebook import Gradebook, Row
from labkit_teach.sheets import Sheet, as_text, some


class ImportFile(NamedTuple):
    name: str
    text: str
    about: str


def import_files(book: Gradebook) -> Iterator[ImportFile]:
    roster = book.roster
    if roster and roster.target:
        rows = {person.key: row for row in book.rows for person in row.people}
        filled = fill(roster.target, [(person, rows[person.key]) for person in roster.people], book, roster.system)
        strangers = [row.name for row in book.rows if not row.people]
        yield filled._replace(about=filled.about + (f"; not on the roster: {some(strangers)}" if strangers else ""))
    if not (roster and roster.target and roster.system == "canvas") and (bare := bare_canvas(book, roster)):
        yield bare


def bare_canvas(book: Gradebook, roster: Roster | None) -> ImportFile | None:
    """Canvas's names hold its ids, so it can do without an export. It asks which assignment the column is."""
    pairs = []
    for row in book.rows:
        ids = {student.id: student.name for student in row.students if student.system == "canvas"}
        if roster and roster.system == "canvas":
            ids = {person.id: person.name for person in row.people}
        pairs += [(Person(name=name, cells=[name, user, "", "", "", ""]), row) for user, name in ids.items()]
    header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", book.lab.name]
    top = [["Points Possible", "", "", "", "", f"{book.lab.max:g}"]]
    filled = fill(Target(header=header, top=top, column=5, most=book.lab.max), pairs, book, "canvas")
    advice = "; give Canvas's gradebook export as --roster to fill in the assignment's own column"
    return filled._replace(about=filled.about + advice) if pairs else None


def fill(target: Target, pairs: list[tuple[Person, Row]], book: Gradebook, system: str) -> ImportFile:
    """Canvas takes an empty cell for an order to erase the grade, so a row without a total is left out.

    Moodle passes over an empty grade, and keeps its rows.
    """
    lines, unknown = [], 0
    for person, row in pairs:
        cells = [cell if cell == "-" else as_text(cell) for cell in person.cells]
        if (total := row.total) is None:
            unknown += 1
            cells[target.column] = ""
        else:
            scaled = total * target.most / (book.lab.max or 1)
            text = f"{scaled:.2f}" if system == "moodle" else f"{round(scaled, 2):g}"
            cells[target.column] = text.replace(".", target.decimal)
            if target.comment and row.comment():
                cells[target.comment] = f"<p>{html.escape(row.comment()).replace('\n', '<br>')}</p>"
        if total is not None or system == "moodle":
            lines.append(cells)
    text = Sheet(target.header, target.top + lines).text(quote_all=system == "blackboard")
    column = f"{target.header[target.column]!r} out of {target.most:g}"
    about = f"for {FORMATS[system].title}: {column}" + (f"; leaves out {unknown} without a total" if unknown else "")
    return ImportFile(f"{system}.csv", text, about)
