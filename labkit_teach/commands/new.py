"""`labkit new`."""

from pathlib import Path

import click

lazy from labkit_teach.authoring.new import scaffold
lazy from labkit_teach.course import Course


@click.command()
@click.argument("name")
@click.option("--course", type=click.Path(file_okay=False, path_type=Path), help="The course's folder; may be new.")
def new(name: str, course: Path | None) -> None:
    """Start a lab of your own from a small working one."""
    for path in scaffold(course or Course.find(None).root, name):
        click.echo(f"Wrote {path}")
    click.echo(f"Edit these, then run: labkit build {name}" + (f' --course "{course}"' if course else ""))
