"""Bringing every export up to date, from the record alone."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from labkit import files
from labkit.errors import LabkitError
from labkit_teach.export import pages
from labkit_teach.export.grades import grades_sheet
from labkit_teach.export.lms import import_files
from labkit_teach.export.returns import PARCELS, write_parcel
from labkit_teach.intake.formats import FORMATS
from labkit_teach.records.folder import exports_lock
from labkit_teach.records.gradebook import Gradebook
from labkit_teach.records.marks_file import MarksFile
from labkit_teach.sheets import some


class Written(NamedTuple):
    name: str
    about: str


def submissions(count: int, verb: str, plural_verb: str) -> str:
    return f"1 submission {verb}" if count == 1 else f"{count} submissions {plural_verb}"


def refresh(book: Gradebook) -> list[Written]:
    """What was typed into marks.csv is taken in first.

    A file that cannot be read or written, as when Excel has it open, is reported after the others are written.
    """
    out, failures = book.record.folder, []
    written: list[Written] = []
    with exports_lock(out):
        for draft in [*out.glob(".*.draft"), *out.glob("*/.*.draft")]:
            draft.unlink()
        book.update()
        for write in write_marks, write_grades, write_pages, write_import_files, write_feedback_zips:
            try:
                written += write(book)
            except (LabkitError, OSError) as failure:
                failures.append(str(failure))
    if failures:
        raise LabkitError("\n".join(failures))
    return written


def write_marks(book: Gradebook) -> Iterator[Written]:
    marks_file = MarksFile(book)
    marks_file.take_in()
    strangers = marks_file.strangers
    marks_file.write()
    kept = f"; these rows match no student, and are kept: {some(strangers)}" if strangers else ""
    if marks_file.outdated:
        kept += f"; these cells were from an older copy, and show the newer mark again: {some(marks_file.outdated)}"
    yield Written("marks.csv", f"the marks; you may type here, then run `labkit grade` again{kept}")


def write_grades(book: Gradebook) -> Iterator[Written]:
    files.write(book.record.folder / "grades.csv", grades_sheet(book).text())
    yield Written("grades.csv", "the gradebook")


def write_pages(book: Gradebook) -> Iterator[Written]:
    pages.write_pages(book.record, book, book.record.folder)
    yield Written("report.html", f"the class report; {submissions(len(book.to_look_at), 'needs', 'need')} a look")
    yield Written("review.html", f"written answers beside their rubrics; {book.pending} pending")
    yield Written("feedback", "one page for each student")


def write_import_files(book: Gradebook) -> Iterator[Written]:
    """One that no longer applies is removed. The record lists them, so that a file of the instructor's never is."""
    record, wanted = book.record, {filled.name: filled for filled in import_files(book)}
    for name in set(record.setting("import files", list[str]) or ()) - wanted.keys():
        (record.folder / Path(name).name).unlink(missing_ok=True)
    record.set("import files", list(wanted))
    for name, filled in wanted.items():
        files.write(record.folder / name, filled.text)
        yield Written(name, filled.about)


def write_feedback_zips(book: Gradebook) -> Iterator[Written]:
    for system, pack in PARCELS.items():
        path, parcel = book.record.folder / f"{system}-feedback.zip", pack(book)
        if parcel.members:
            write_parcel(path, parcel)
            left_out = f"; nothing can be sent to {some(parcel.left_out)}" if parcel.left_out else ""
            yield Written(path.name, f"feedback for {FORMATS[system].title}, in one upload{left_out}")
        else:
            path.unlink(missing_ok=True)


def listing(book: Gradebook, written: list[Written]) -> list[str]:
    """The files, and what still needs a person's decision, for a command's last words."""
    out = book.record.folder
    width = max(len(str(out / name)) for name, _ in written)
    lines = [f"  {out / name!s:{width}}  {about}" for name, about in written]
    if disputes := [f"  {row.name}: {text}" for row in book.rows for text in row.disagreements if text in row.flags]:
        lines += ["Settle these disagreements on the desk, or by typing in marks.csv:", *disputes]
    names = Counter(row.name for row in book.rows)
    unsure = [
        f"  {row.name}{f' (id {row.id})' if names[row.name] > 1 and row.id else ''}: {flag}"
        for row in book.rows
        for flag in row.roster_flags
        if flag in row.flags
    ]
    if unsure:
        lines += [f"{submissions(len(unsure), 'is', 'are')} not certainly anyone's on the roster:", *unsure[:20]]
    if changed := [row.name for row in book.rows if row.changed_items]:
        lines.append(f"Resubmitted after marking, and counted with their earlier marks: {some(changed)}.")
    return lines
