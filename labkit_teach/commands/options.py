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
