"""`labkit merge`."""

from contextlib import ExitStack
from pathlib import Path

import click

from labkit_teach.commands.options import FOLDER
lazy from labkit_teach.export.refresh import listing, refresh
lazy from labkit_teach.records import merging
lazy from labkit_teach.records.folder import exports_lock, looking_at, open_record
lazy from labkit_teach.records.gradebook import Gradebook
lazy from labkit_teach.records.marks_file import MarksFile


@click.command()
@click.argument("folder", metavar="DIR", type=FOLDER)
@click.argument("others", metavar="OTHER...", nargs=-1, required=True, type=FOLDER)
def merge(folder: Path, others: tuple[Path, ...]) -> None:
    """Bring in the marks that others made on copies of DIR."""
    with ExitStack() as stack:
        book = Gradebook(stack.enter_context(open_record(folder)))
        with exports_lock(folder):
            MarksFile(book).take_in()
        copies = [stack.enter_context(looking_at(other)) for other in others]
        merging.require_copies(book, copies)
        for copy in copies:
            merged = merging.merge(book, copy)
            uploads = f" and {merged.attempts} new uploads" if merged.attempts else ""
            click.echo(f"{copy.record.folder}: took {merged.marks} new marks{uploads}.")
        click.echo("\n".join(listing(book, refresh(book))))
