"""CSV files as spreadsheets save them."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from labkit.errors import LabkitError


@dataclass
class Sheet:
    header: list[str]
    rows: list[list[str]]
    separator: str = ","
    preamble: str = ""  # whatever stands above the header

    def text(self) -> str:
        """With a byte-order mark, without which Excel garbles names."""
        return "\ufeff" + self.preamble + table([self.header, *self.rows], self.separator)


def table(rows: Iterable[Iterable[str]], separator: str = ",") -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


def read_sheet(path: Path, is_header: Callable[[list[str]], bool], expected: str) -> Sheet:
    """The header is the first line that looks like one under any usual separator."""
    try:
        lines = io.StringIO(path.read_bytes().decode("utf-8-sig"), newline="").readlines()
    except UnicodeDecodeError as error:
        raise LabkitError(f'{path} is not in UTF-8. Save it again as "CSV UTF-8".') from error
    for start, line in enumerate(lines[:50]):
        for separator in ",;\t|":
            reader = csv.reader(lines[start:], delimiter=separator, strict=True)
            try:
                if is_header(next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])):
                    header, *rows = reader
                    rows = [row + [""] * (len(header) - len(row)) for row in rows]
                    return Sheet(header, rows, separator, "".join(lines[:start]))
            except csv.Error as error:
                raise LabkitError(
                    f"{path}, line {start + reader.line_num}: {error}. Look for a stray quote."
                ) from error
    raise LabkitError(f"{path} has no header with {expected}, each in a column of its own.")


def as_text(text: str) -> str:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def number(text: str) -> float | None:
    """A number from 0 up, with a decimal point or comma."""
    text = unicodedata.normalize("NFKC", text).strip().replace(",", ".")
    return float(text) if re.fullmatch(r"\+?(\d+\.?\d*|\.\d+)([eE][-+]?\d\d?)?", text) else None
