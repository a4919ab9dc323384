"""`labkit grade`."""

import signal
from pathlib import Path
from typing import Any

import click

from labkit.errors import LabkitError
from labkit_teach.commands.options import course_option
from labkit_teach.grading.settings import Settings
lazy from labkit_teach.batch import Options, grade_batch
lazy from labkit_teach.course import Course


@click.command()
@click.argument(
    "submissions", metavar="SUBMISSION...", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path)
)
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="The folder for results.")
@click.option("--lab", help="The lab, if the notebooks' content should not decide.")
@click.option(
    "--moodle-worksheet",
    "worksheet",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Moodle's grading worksheet, to be filled in.",
)
@click.option("--jobs", type=click.IntRange(1), help="Notebooks at a time.  [default: one for each processor]")
@click.option(
    "--time-limit",
    "seconds",
    type=click.FloatRange(0, min_open=True),
    default=Settings.seconds,
    show_default=True,
    help="Seconds of CPU time for one statement of a notebook.",
)
@click.option("--isolation/--no-isolation", "isolate", default=True, help="Without it, students' code has your rights.")
@course_option
def grade(submissions: tuple[Path, ...], course: Path | None, **options: Any) -> None:
    """Grade notebooks, folders, or zips from Canvas, Moodle or Blackboard."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        click.echo(grade_batch(Course.find(course), submissions, Options(**options)))
    except KeyboardInterrupt as interruption:
        raise LabkitError("Interrupted. Run the same command again to resume.") from interruption
