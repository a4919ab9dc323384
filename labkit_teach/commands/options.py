"""The options that several subcommands share."""

from pathlib import Path

import click

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
course_option = click.option(
    "--course",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The course's folder, if you are not in it.",
)
zip_argument = click.argument("out", metavar="OUT.zip", type=click.Path(dir_okay=False, path_type=Path))


def is_written_by_labkit(path: Path, folder: Path) -> bool:
    """Whether this is the record or one of the tables in a lab's folder of marks."""
    tables = [f"{name}.csv" for name in ("marks", "grades", "canvas", "moodle", "blackboard", "brightspace")]
    return path.resolve() in [(folder / name).resolve() for name in ("record.sqlite", *tables)]
