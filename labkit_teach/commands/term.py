"""`labkit term`."""

from pathlib import Path

import click

from labkit import files
from labkit.errors import LabkitError
from labkit_teach.commands.options import FOLDER, is_written_by_labkit
from labkit_teach.sheets import number
lazy from labkit_teach.intake.names import Vocabulary
lazy from labkit_teach.records.folder import looking_at
lazy from labkit_teach.records.term import Scheme, Score, scores_in, term_sheet


def lab_named(word: str, folders: dict[str, Path]) -> str:
    """By its folder, or by the start of its name."""
    found = [lab for lab, folder in folders.items() if word == lab or Path(word).resolve() == folder.resolve()]
    found = found or [lab for lab, folder in folders.items() if lab.startswith(word) or word == folder.name]
    if len(found) != 1:
        raise LabkitError(f"{word!r} does not name one of these labs: {', '.join(folders)}.")
    return found[0]


@click.command()
@click.argument("folders", metavar="DIR...", nargs=-1, required=True, type=FOLDER)
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The CSV file to write.")
@click.option("--weight", "weights", multiple=True, metavar="LAB=N", help="A lab's weight.  [default: 1 each]")
@click.option("--drop-lowest", "drop", type=click.IntRange(0), default=0, metavar="N", help="Drop the N lowest labs.")
@click.option("--keep", multiple=True, metavar="LAB", help="Never drop this lab.")
def term(folders: tuple[Path, ...], out: Path, weights: tuple[str, ...], drop: int, keep: tuple[str, ...]) -> None:
    """Write one gradebook for several labs."""
    if out.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise LabkitError(f"The gradebook is written as CSV. Name it {out.with_suffix('.csv')}.")
    where: dict[str, Path] = {}
    scores: dict[str, list[Score]] = {}
    maxima = {}
    for folder in folders:
        if is_written_by_labkit(out, folder):
            raise LabkitError(f"{out} is one of a lab's own files. Choose another --out.")
        with looking_at(folder) as book:
            if (lab := book.lab.name) in where:
                raise LabkitError(f"{where[lab]} and {folder} both hold {lab}. Join them with `labkit merge`.")
            where[lab], scores[lab], maxima[lab] = folder, scores_in(book, Vocabulary([lab])), book.lab.max
    weight_of = dict.fromkeys(where, 1.0)
    for given in weights:
        word, _, text = given.rpartition("=")
        if not word or (weight := number(text)) is None:
            raise LabkitError(f"{given!r} is not a weight. Write it as lab10=2.")
        weight_of[lab_named(word, where)] = weight
    result = term_sheet(scores, maxima, Scheme(weight_of, drop, [lab_named(word, where) for word in keep]))
    files.write(out, result.sheet.text())
    click.echo(f"{out}: {result.summary}")
