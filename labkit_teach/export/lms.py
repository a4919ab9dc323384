"""Import files for Canvas and Moodle. A total that is still pending is left empty."""

import html
import re
from pathlib import Path

from labkit.errors import LabkitError
from labkit_teach.records.gradebook import Gradebook
from labkit_teach.sheets import as_text, number, read_sheet, table


def canvas(book: Gradebook) -> str | None:
    rows = [
        [as_text(student.name), student.id, "", "", "", "" if row.total is None else f"{row.total:g}"]
        for row in book.rows
        if (student := row.submission.student).system == "canvas"
    ]
    header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", book.lab]
    return table([header, ["Points Possible", "", "", "", "", f"{book.max:g}"], *rows]) if rows else None


class Worksheet:
    """Moodle's grading worksheet. Its headers are in the site's language, so columns are known by their place."""

    def __init__(self, path: Path) -> None:
        self.sheet = read_sheet(path, lambda row: len(list(filter(None, row))) >= 6, "the worksheet's titles")
        self.rows = {found[0]: row for row in self.sheet.rows if (found := re.search(r"\d+\s*$", row[0]))}
        # Grade stands just before Maximum grade, the last column with one positive number for everyone.
        columns = [set(column) for column in zip(*self.rows.values())]
        same = [i for i, cells in enumerate(columns) if i > 1 and len(cells) == 1 and number(min(cells))]
        if not same:
            raise LabkitError(
                f"{path} has no participants with a maximum grade. Use the file that Moodle's "
                '"Download grading worksheet" gives, for an assignment graded in points.'
            )
        self.grade, self.most = same[-1] - 1, min(columns[same[-1]])
        # Feedback comments, if they are switched on, follow the two "Last modified (...)" columns.
        dated = [i for i, title in enumerate(self.sheet.header) if re.search("[(（]", title)]
        self.comment = dated[-1] + 1 if dated and "".join(self.sheet.header[dated[-1] + 1 :]).strip() else None

    def fill(self, book: Gradebook) -> tuple[str, list[str]]:
        """The worksheet with totals scaled to its maximum, and the graded students that it does not list."""
        rows, absent = {key.strip(): row for key, row in self.rows.items()}, []
        for row in book.rows:
            student = row.submission.student
            if student.system != "moodle" or student.id not in rows:
                absent.append(student.name)
            elif row.total is not None:
                grade = f"{row.total / book.max * (number(self.most) or 0):.2f}"
                rows[student.id][self.grade] = grade.replace(".", ",") if "," in self.most else grade
                if self.comment and "" in row.marks.comments:
                    rows[student.id][self.comment] = f"<p>{html.escape(row.marks.comments[''])}</p>"
        lines = [[cell if cell == "-" else as_text(cell) for cell in row] for row in self.rows.values()]
        return table([self.sheet.header, *lines]), absent
