"""The instructor's subcommands."""

from pathlib import Path

import click

from labkit.errors import LabkitError

course_option = click.option(
    "--course",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The course's folder, if you are not in it.",
)


@click.command()
@click.argument("labs", nargs=-1)
@click.option("--check", is_flag=True, help="Only report what is stale.")
@course_option
def build(labs: tuple[str, ...], check: bool, course: Path | None) -> None:
    """Run the solutions; write the student notebooks and recorded values."""
    from labkit.authoring import build as builder
    from labkit.course import Course

    found, stale = Course.find(course), False
    for lab in found.labs(labs):
        paths = builder.stale(lab) if check else builder.build(lab)
        names = ", ".join(path.relative_to(found.root).as_posix() for path in paths)
        click.echo(f"{lab.name}: " + (f"{'stale' if check else 'wrote'} {names}" if paths else "up to date"))
        stale |= check and bool(paths)
    if stale:
        raise LabkitError("Generated files are stale. Run: labkit build")


COMMANDS = [build]
