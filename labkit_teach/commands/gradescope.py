"""`labkit gradescope`."""

from pathlib import Path

import click

from labkit_teach.commands.options import course_option, zip_argument
lazy from labkit_teach.course import Course
lazy from labkit_teach.export.gradescope import package


@click.command()
@click.argument("lab")
@zip_argument
@course_option
def gradescope(lab: str, out: Path, course: Path | None) -> None:
    """Make an autograder for Gradescope."""
    package(Course.find(course).labs((lab,))[0], out)
    click.echo(f"Wrote {out}. It holds the solution's code: upload it to Gradescope, and keep it from students.")
