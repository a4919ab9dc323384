"""`labkit grade`."""

import signal
from pathlib import Path

import click

from labkit.commands import EXISTING_FILE
from labkit.errors import LabkitError
from labkit_teach.commands.options import course_option, is_written_by_labkit
from labkit_teach.grading.settings import Settings
lazy from labkit_teach.batch import Options, grade_batch
lazy from labkit_teach.course import Course
lazy from labkit_teach.records.decisions import Decisions, time_given
lazy from labkit_teach.records.lateness import Penalty


@click.command()
@click.argument("submissions", metavar="SUBMISSION...", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="The lab's folder of marks."
)
@click.option("--lab", help="The lab, if the notebooks' content should not decide.")
@click.option(
    "--roster",
    "--moodle-worksheet",
    type=EXISTING_FILE,
    help="Your LMS's gradebook export, Moodle's grading worksheet, or a class list.",
)
@click.option("--column", metavar="TITLE", help="The roster's assignment to fill in, if that is not clear.")
@click.option("--match", nargs=2, multiple=True, metavar="STUDENT PERSON", help="Say who on the roster a student is.")
@click.option("--due", metavar="TIME", help='The due time, as "2027-01-31 23:59".')
@click.option("--late-penalty", metavar="AMOUNT", help="As 2, 10%, 2/day or 10%/day.  [default: none]")
@click.option("--extend", nargs=2, multiple=True, metavar="STUDENT TIME", help="One student's own due time.")
@click.option("--withdraw", multiple=True, metavar="UPLOAD", help="Stop counting a file, or a student's only one.")
@click.option("--restore", multiple=True, metavar="UPLOAD", help="Count a withdrawn file again.")
@click.option("--jobs", type=click.IntRange(1), help="Notebooks at a time.  [default: one for each processor]")
@click.option(
    "--time-limit",
    type=click.FloatRange(0, min_open=True),
    default=Settings.seconds,
    show_default=True,
    help="Seconds of CPU time for one statement of a notebook.",
)
@click.option("--isolation/--no-isolation", default=True, help="Without it, students' code has your rights.")
@course_option
def grade(
    submissions: tuple[Path, ...],
    out: Path,
    lab: str | None,
    roster: Path | None,
    column: str | None,
    match: tuple[tuple[str, str], ...],
    due: str | None,
    late_penalty: str | None,
    extend: tuple[tuple[str, str], ...],
    withdraw: tuple[str, ...],
    restore: tuple[str, ...],
    jobs: int | None,
    time_limit: float,
    isolation: bool,
    course: Path | None,
) -> None:
    """Add notebooks, folders or an LMS's download to a lab's marks, and grade them.

    The folder remembers submissions, roster and lateness, so name only what is new.
    """
    if column and not roster:
        raise click.UsageError("--column names a column of the --roster, so give that too.")
    if roster and is_written_by_labkit(roster, out):
        raise LabkitError(f"Grading writes {roster}. Keep your roster under another name, or outside {out}.")
    decisions = Decisions(
        due=None if due is None else time_given(due),
        penalty=None if late_penalty is None else Penalty.parse(late_penalty),
        extensions=[(student, time_given(time)) for student, time in extend],
        withdraw=withdraw,
        restore=restore,
        matches=match,
    )
    settings = Settings("sandbox" if isolation else "none", time_limit)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        options = Options(out, lab, jobs, settings, roster, column, decisions)
        click.echo(grade_batch(Course.find(course), submissions, options))
    except KeyboardInterrupt as interruption:
        raise LabkitError("Interrupted. Run the same command again to resume.") from interruption
