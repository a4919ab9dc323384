"""The `labkit` command. Each subcommand imports its own code, so that `--help` is quick."""

from pathlib import Path
from typing import Any

import click

from labkit.errors import LabkitError
from labkit.files import PACKAGE

EXISTING = click.Path(exists=True, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (LabkitError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=Commands)
@click.version_option(package_name="labkit")
def main() -> None:
    """Labs on regression and classification, with checks that name the mistake."""


if (PACKAGE / "instructor.py").is_file():  # the students' handout comes without it
    from labkit.instructor import COMMANDS

    for command in COMMANDS:
        main.add_command(command)
