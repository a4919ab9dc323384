"""`labkit release`."""

from pathlib import Path

import click

from labkit_teach.commands.options import course_option, zip_argument
lazy from labkit_teach.authoring.release import write_handout
lazy from labkit_teach.course import Course


@click.command()
@zip_argument
@click.argument("labs", nargs=-1)
@course_option
def release(out: Path, labs: tuple[str, ...], course: Path | None) -> None:
    """Make the students' handout, of all labs or of those named."""
    chosen = Course.find(course).labs(labs)
    write_handout(chosen, out)
    click.echo(f"Wrote {out}, with {', '.join(lab.name for lab in chosen)}.")
