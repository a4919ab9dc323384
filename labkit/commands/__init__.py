"""The `labkit` command. Each subcommand imports its own code, so that `--help` is quick."""

import io
import sys
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

import click

from labkit import __version__
from labkit.errors import LabkitError

EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
MY_LABS = Path("my-labs")


class Commands(click.Group):
    """The students' subcommands, and the instructor's where the installation has them."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted({*self.commands, *entry_points(group="labkit.commands").names})

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        added = (entry.load() for entry in entry_points(group="labkit.commands", name=cmd_name))
        return self.commands.get(cmd_name) or next(added, None)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (LabkitError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=Commands)
@click.version_option(__version__)
def main() -> None:
    """Labs on regression and classification, with checks that name the mistake."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a Windows pipe has no tick marks


@main.command("start")
@click.argument("folder", metavar="[DIR]", type=click.Path(file_okay=False, path_type=Path), default=MY_LABS)
@click.option("--no-launch", is_flag=True, help="Only copy.")
def start_command(folder: Path, no_launch: bool) -> None:
    """Copy the labs to DIR, never over your work, and open JupyterLab."""
    from labkit.commands.start import copy_labs, launch

    click.echo("\n".join(copy_labs(folder)) or f"{folder} is up to date.")
    if not no_launch:
        launch(folder)


@main.command("check")
@click.argument("notebook", type=click.Path(dir_okay=False, path_type=Path))
def check_command(notebook: Path) -> None:
    """Run a notebook afresh and show what the self-checks award."""
    from labkit.commands.check import self_check

    places = [notebook, MY_LABS / notebook]
    if notebook.parts[:1] == (Path.cwd().name,):  # my-labs/NAME, typed inside my-labs
        places.append(".." / notebook)
    if not (found := next(filter(Path.is_file, places), None)):
        nearby = ", ".join(sorted(str(path) for folder in (Path(), MY_LABS) for path in folder.glob("*.ipynb")))
        raise LabkitError(f"There is no file {notebook} in {Path.cwd()}. Notebooks here: {nearby or 'none'}.")
    click.echo(self_check(found))


@main.group()
def data() -> None:
    """Manage the data sets."""


@data.command("fetch")
@click.option("--from", "copy", type=EXISTING_FILE, help="Install this copy, without downloading.")
def fetch_command(copy: Path | None) -> None:
    """Install real data beside its synthetic stand-in, verified by SHA-256."""
    from labkit.commands.fetch import fetch

    for path in fetch(copy):
        click.echo(f"Installed {path}. Labs and grading use it from now on.")
