"""marks.csv: an export that can be typed in.

Each row carries a stamp under which the record keeps that row as it was exported. A cell counts as typed when it
differs from that, and each typed value is taken in once. So an old copy of the file undoes nothing.
"""

import re
import unicodedata
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from labkit import files
from labkit.errors import LabkitError
from labkit_teach.hashing import value_hash
from labkit_teach.intake.names import read_time, squashed
from labkit_teach.records.gradebook import Gradebook, Row
from labkit_teach.records.lab import Lab
from labkit_teach.records.marks import Kind, Mark
from labkit_teach.sheets import Sheet, as_text, from_text, number, read_sheet, some

FILE_NAME = "marks.csv"
KEY, STAMP = re.compile("k[0-9a-f]{12}"), re.compile("x[0-9a-f]{16}")
TIMES = ("extension", "handed in")
TORN = (
    "the name does not go with the key, as happens when only some columns are sorted. "
    "Undo the sort, and sort whole rows"
)


class Column(NamedTuple):
    title: str
    kind: Kind
    item: str = ""


class Exported(msgspec.Struct, omit_defaults=True):
    """A row as it was written."""

    key: str = ""
    name: str = ""
    id: str = ""
    version: str = ""
    cells: dict[str, str] = {}  # the filled ones, by column
    questions: dict[str, str] = {}  # their ids, by their names then


class Line(NamedTuple):
    """A student's row as it is now."""

    where: str
    row: list[str]
    cells: dict[str, str]
    key: str
    stamp: str
    exported: Exported


def column_name(title: str) -> str:
    """`Q1 (max 2)` is the column q1."""
    title = unicodedata.normalize("NFKC", title)
    return " ".join(re.sub(r"\(.*\)", "", title).replace("_", " ").strip(' "').casefold().split())


def columns(lab: Lab, questions: dict[str, str]) -> dict[str, Column]:
    """Those that can be typed in, by name. `questions` has each one's present name, by its name in the file."""
    found = []
    for written, name in questions.items():
        found.append(Column(f"{written} (max {lab.questions[name].points:g})", "points", name))
        found.append(Column(f"{written} comment", "comment", name))
    found += [Column("comment", "comment"), Column("deduction (points or %)", "deduction")]
    found += [Column(f"{name} (override: max {most:g})", "points", name) for name, most in lab.exercises.items()]
    found += [Column("extension (due time)", "extension"), Column("handed in (time)", "handed in")]
    named: dict[str, Column] = {}
    for column in found:  # an exercise may be called `key`, or differ from another only in case
        while (name := column_name(column.title)) in (*named, "student", "id", "late", "export", "version", "key"):
            column = column._replace(title=f"exercise {column.title}")
        named[name] = column
    return named


def parse(column: Column, text: str) -> Mark | None:
    """None if the text does not belong in this column."""
    if not text or column.kind == "comment":
        return Mark(column.kind, column.item, text=text)
    if column.kind in TIMES:
        return Mark(column.kind, text=time) if (time := read_time(text)) else None
    text = unicodedata.normalize("NFKC", text)
    percent = column.kind == "deduction" and text.endswith("%")
    points = number(text.removesuffix("%") if percent else text)
    return None if points is None else Mark(column.kind, column.item, points, percent=percent)


class MarksFile:
    def __init__(self, book: Gradebook) -> None:
        self.book, self.path = book, book.record.folder / FILE_NAME
        self.columns = columns(book.lab, {name: name for name in book.lab.questions})
        # The key comes last, so that a row whose cells have shifted cannot go unnoticed.
        self.titles = ["student", "id", "late", *(c.title for c in self.columns.values()), "export", "version", "key"]
        self.stamp_start = "x" + value_hash(book.lab.name)[:4]
        # A row without a stamp is from format 1, or was made by hand.
        self.unstamped = Exported(questions=book.record.setting("format 1 questions", dict[str, str]) or book.lab.ids)
        self.layouts: dict[tuple[tuple[str, str], ...], dict[str, Column]] = {}
        self.problems: list[str] = []
        self.outdated: list[str] = []  # cells that were typed once and have been replaced since
        self.content = self.path.read_bytes() if self.path.exists() else None
        self.sheet = Sheet(list(self.titles), []) if self.content is None else read_marks_sheet(self.path)
        with book.record.transaction(writing=False):
            self.lines = self.read_lines()

    def read_lines(self) -> list[Line]:
        names = list(map(column_name, self.sheet.header))
        self.problems += [
            f"two columns are named {n}. Keep one" for n in map(column_name, self.titles) if names.count(n) > 1
        ]
        lines: dict[str, Line] = {}
        for place, row in enumerate(self.sheet.rows, self.sheet.first_row):
            cells = {name: from_text(cell) for name, cell in zip(names, row)}
            key, stamp = cells["key"].casefold(), cells.get("export", "").casefold()
            where = f"row {place} ({cells['student']})"
            stamp = stamp if STAMP.fullmatch(stamp) else ""
            if not KEY.fullmatch(key):
                if key not in ("", "key") or any(re.fullmatch("[kvx][0-9a-f]{12,16}", cell.strip()) for cell in row):
                    self.problems.append(f"{where}: the key is damaged, or the cells have shifted to other columns")
            elif key in lines:
                self.problems.append(f"{where}: this student has two rows. Keep one")
            elif stamp and not stamp.startswith(self.stamp_start):
                self.problems.append(f"{where}: this row is from another lab's marks")
            else:
                exported = self.book.record.sheet_row(stamp, Exported) or self.unstamped
                lines[key] = Line(where, row, cells, key, stamp, exported)
        self.check_names(list(lines.values()))
        return list(lines.values())

    def check_names(self, lines: list[Line]) -> None:
        """A row that has another student's name was torn apart by sorting some of the columns."""
        labels: dict[str, set[tuple[str, str]]] = defaultdict(set)
        for line in lines:
            known = self.book.students.get(line.key)
            own = line.exported if line.exported.key or not known else known
            labels[line.key].add((own.name, own.id.lstrip("0")))
        everyone = set().union(*labels.values())
        names = {name for name, _ in everyone}
        torn = []
        for line in lines:
            name = line.cells["student"]
            label = name, line.cells.get("id", "").lstrip("0")
            anothers = label in everyone or (name in names and name not in dict(labels[line.key]))
            if line.exported.key not in ("", line.key) or (name and anothers and label not in labels[line.key]):
                torn.append(line.where)
        if torn:
            self.problems.append(f"{some(torn, 3)}: {TORN}")

    def columns_of(self, exported: Exported) -> dict[str, Column]:
        """As they were when the row was written: the questions may have been renumbered since."""
        layout = tuple(exported.questions.items())
        if layout not in self.layouts:
            names = self.book.lab.names
            self.layouts[layout] = columns(self.book.lab, {then: names[id_] for then, id_ in layout if id_ in names})
        return self.layouts[layout]

    def typed_in(self, line: Line) -> list[Mark]:
        book, exported = self.book, line.exported
        row = book.by_key.get(line.key)
        version = exported.version if exported.key else line.cells.get("version", "").casefold() or None
        marks = []
        for name, column in self.columns_of(exported).items():
            text, before = line.cells.get(name), exported.cells.get(name, "")
            if text is None or text == before:
                continue
            mark = parse(column, text)
            if mark and mark.shown == before:
                continue
            standing = row.mark(column.kind, column.item) if row else None
            now = standing.shown if standing else ""
            mark_id = value_hash(line.key, line.stamp, name, mark and mark.shown)
            if mark and mark.shown == now:
                continue
            if mark_id in book.marks:
                if standing and standing.sheet is not None and book.marks[mark_id].state == "stands":
                    self.outdated.append(f"{line.cells['student']} {name}")
                continue
            most = 100 if mark and mark.percent else book.lab.maxima.get(column.item, book.lab.max)
            if mark is None or (mark.points or 0) > most:
                wanted = "a time such as 2027-01-31T23:59" if column.kind in TIMES else f"a number from 0 to {most:g}"
                self.problems.append(f"{line.where}, column {name}: {text!r} is not {wanted}")
                continue
            overtaken = standing is not None and now != before and standing.sheet != line.stamp
            signed = book.signed(mark, line.key, FILE_NAME, version)
            marks.append(replace(signed, id=mark_id, sheet=line.stamp, state="disputed" if overtaken else "stands"))
        if row and line.cells.get("version") == "" and version in (None, row.version):
            marks += self.confirmed(line, row, {mark.item for mark in marks if mark.kind == "points"})
        return marks

    def confirmed(self, line: Line, row: Row, retyped: set[str]) -> list[Mark]:
        """Emptying the version says that the marks hold for the notebook that the row was written for."""
        marks = []
        for item in set(row.changed_items) - retyped:
            signed = self.book.signed(row.standing["points", item], line.key, FILE_NAME)
            marks.append(replace(signed, id=value_hash(line.key, line.stamp, item, "confirmed"), sheet=line.stamp))
        return [mark for mark in marks if mark.id not in self.book.marks]

    def take_in(self) -> list[Mark]:
        """Append what was typed. If any cell is bad, nothing is, and all the bad ones are named."""
        book = self.book
        with book.record.transaction():
            book.update()
            marks = [mark for line in self.lines if self.is_known(line) for mark in self.typed_in(line)]
            if self.problems:
                listed = "".join(f"\n  {problem}." for problem in self.problems)
                raise LabkitError(f"Nothing was taken from {self.path}, which is left as it is:{listed}")
            book.append(marks)
        book.update()
        return marks

    def is_known(self, line: Line) -> bool:
        return line.key in self.book.students or line.key in self.book.by_key or bool(line.exported.key)

    @property
    def strangers(self) -> list[str]:
        """The rows with marks that are nobody's here."""
        ours = {id(line.row) for line in self.lines if self.is_known(line)}
        names = list(map(column_name, self.sheet.header))
        rows = [dict(zip(names, row)) for row in self.sheet.rows if id(row) not in ours]
        return [r["student"] for r in rows if column_name(r["key"]) != "key" and any(r.get(n) for n in self.columns)]

    def write(self) -> None:
        """Call it after `take_in`. The file keeps its order, its separator, and the instructor's rows and columns."""
        book, sheet = self.book, self.sheet
        before = [list(sheet.header), *map(list, sheet.rows)]
        self.update_header()
        place = {column_name(title): index for index, title in enumerate(sheet.header)}
        lines: dict[str, Line] = {}
        for line in sorted(self.lines, key=lambda line: line.key not in book.students):
            if line.key in book.by_key:
                lines.setdefault(book.by_key[line.key].key, line)
        placed = {id(line.row) for line in lines.values()}
        gone = {id(line.row) for line in self.lines if self.is_known(line)} - placed
        sheet.rows = [cells for cells in sheet.rows if id(cells) not in gone]
        with book.record.transaction():
            for row in book.rows:
                if row.key not in lines:
                    sheet.rows.append([""] * len(sheet.header))
                self.fill(lines[row.key].row if row.key in lines else sheet.rows[-1], place, row, lines.get(row.key))
        if self.content is None:
            self.path.write_bytes(sheet.text().encode())
        elif [sheet.header, *sheet.rows] != before and self.path.read_bytes() == self.content:
            files.write(book.record.folder / ".labkit/marks-before.csv", self.content)
            with self.path.open("r+b") as file:  # in place, so that a link stays a link and the mode stays
                file.write(sheet.text().encode())
                file.truncate()

    def update_header(self) -> None:
        sheet = self.sheet
        names = list(map(column_name, sheet.header))
        width = max(map(len, [sheet.header, *sheet.rows]))
        if new := [title for title in self.titles if column_name(title) not in names]:
            sheet.header += [""] * (width - len(sheet.header)) + new
        for row in sheet.rows:
            row += [""] * (len(sheet.header) - len(row))
        asked = {name for line in self.lines for name in line.exported.questions} - self.book.lab.questions.keys()
        for index, name in reversed(list(enumerate(names))):
            if name in self.columns and squashed(sheet.header[index]) != squashed(self.columns[name].title):
                sheet.header[index] = self.columns[name].title
            elif name.removesuffix(" comment") in asked:  # the lab no longer has this question
                for row in sheet.header, *sheet.rows:
                    del row[index]

    def fill(self, cells: list[str], place: dict[str, int], row: Row, line: Line | None) -> None:
        values = {name: text for name, c in self.columns.items() if (text := row.cell(c.kind, c.item).strip())}
        exported = Exported(row.key, row.name, row.id, row.version, values, self.book.lab.ids)
        stamp = self.stamp_start + value_hash(exported, [marks[-1].id for marks in row.marks.values()])[:12]
        if line is None or line.stamp != stamp or not line.exported.key:
            self.book.record.add_sheet_row(stamp, exported)
        for name, column in self.columns.items():
            text, value = from_text(cells[place[name]]), values.get(name, "")
            if text != value and not ((typed := parse(column, text)) and typed.shown == value):
                # With a T, a spreadsheet leaves a time as it is.
                cells[place[name]] = value.replace(" ", "T") if column.kind in TIMES else as_text(value)
        ours = {"student": as_text(row.name), "id": as_text(row.id), "late": "late" if row.late else ""}
        for name, text in (ours | {"export": stamp, "version": row.version, "key": row.key}).items():
            cells[place[name]] = text


def read_marks_sheet(path: Path) -> Sheet:
    expected = "student and key, each in a column of its own"
    return read_sheet(path, lambda row: {"student", "key"} <= set(map(column_name, row)), expected)
