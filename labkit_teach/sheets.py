"""CSV files as spreadsheets and LMSs save them."""

import codecs
import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from labkit.errors import LabkitError

SEPARATORS, TOP = ",;\t|", 50  # the header is looked for in the TOP lines


@dataclass
class Sheet:
    header: list[str]
    rows: list[list[str]]
    separator: str = ","
    preamble: str = ""  # whatever stands above the header

    @property
    def first_row(self) -> int:
        """The number that a spreadsheet gives the first row under the header."""
        return len(self.preamble.splitlines()) + 2

    def text(self, quote_all: bool = False) -> str:
        """With a byte-order mark, without which Excel garbles names."""
        text = io.StringIO()
        writer = csv.writer(text, delimiter=self.separator, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL)
        writer.writerows([self.header, *self.rows])
        return "\ufeff" + self.preamble + text.getvalue()


def read_sheet(path: Path, fit: Callable[[list[str]], int], expected: str) -> Sheet:
    """The header is the line near the top that fits best, under any usual separator. A fit of 0 is no header."""
    content = path.read_bytes()
    try:  # Blackboard's tab-separated export is UTF-16
        text = content.decode("utf-16" if content.startswith(codecs.BOM_UTF16_LE) else "utf-8-sig")
    except UnicodeDecodeError as error:
        raise LabkitError(f'{path} is not CSV in UTF-8. Save it again as "CSV UTF-8".') from error
    lines = io.StringIO(text, newline="").readlines()

    def fit_at(place: tuple[int, str]) -> int:
        line = lines[place[0]][: csv.field_size_limit()]
        return fit(next(csv.reader([line], delimiter=place[1], skipinitialspace=True), []))

    places = [(start, separator) for start in range(min(len(lines), TOP)) for separator in SEPARATORS]
    if not places or not fit_at(best := max(places, key=fit_at)):
        raise LabkitError(f"{path} has no header with {expected}.")
    start, separator = best
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True, strict=True)
    try:
        header, *rows = reader
    except csv.Error as error:
        raise LabkitError(f"{path}, line {start + reader.line_num}: {error}. Look for a stray quote.") from error
    return Sheet(header, [row + [""] * (len(header) - len(row)) for row in rows], separator, "".join(lines[:start]))


def as_text(text: str) -> str:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def from_text(cell: str) -> str:
    """Undoes `as_text`, which a spreadsheet may or may not have done."""
    cell = cell.replace("\r\n", "\n").strip()
    return cell[1:].strip() if as_text(cell[1:]) == cell else cell


def number(text: str) -> float | None:
    """A number from 0 up, with a decimal point or comma."""
    text = unicodedata.normalize("NFKC", text).strip().replace(",", ".")
    return float(text) if re.fullmatch(r"\+?(\d+\.?\d*|\.\d+)([eE][-+]?\d\d?)?", text) else None


def some(names: Iterable[str], most: int = 5) -> str:
    names = list(names)
    separator = "; " if any(", " in name for name in names) else ", "
    return separator.join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
