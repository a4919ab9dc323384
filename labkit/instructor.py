"""The instructor's subcommands."""

import os
import signal
from pathlib import Path
from typing import Any

import click

from labkit.errors import LabkitError
from labkit.running.limits import SECONDS

course_option = click.option(
    "--course",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The course's folder, if you are not in it.",
)
zip_argument = click.argument("out", metavar="OUT.zip", type=click.Path(dir_okay=False, path_type=Path))


@click.command()
@click.argument("labs", nargs=-1)
@click.option("--check", is_flag=True, help="Only report what is stale.")
@course_option
def build(labs: tuple[str, ...], check: bool, course: Path | None) -> None:
    """Run the solutions; write the student notebooks and recorded values."""
    from concurrent.futures import ThreadPoolExecutor

    from labkit.authoring import build as builder
    from labkit.course import Course

    chosen, stale = Course.find(course).labs(labs), False
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for lab, paths in zip(chosen, pool.map(builder.stale if check else builder.build, chosen)):
            names = ", ".join(path.relative_to(lab.root).as_posix() for path in paths)
            click.echo(f"{lab.name}: " + (f"{'stale' if check else 'wrote'} {names}" if paths else "up to date"))
            stale |= check and bool(paths)
    if stale:
        raise LabkitError("Generated files are stale. Run: labkit build")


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
    default=SECONDS,
    show_default=True,
    help="Seconds of CPU time for one statement of a notebook.",
)
@click.option("--isolation/--no-isolation", "isolate", default=True, help="Without it, students' code has your rights.")
@course_option
def grade(submissions: tuple[Path, ...], course: Path | None, **options: Any) -> None:
    """Grade notebooks, folders, or zips from Canvas, Moodle or Blackboard."""
    from labkit.course import Course
    from labkit.grading.grade import Options, grade

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        click.echo(grade(Course.find(course), submissions, Options(**options)))
    except KeyboardInterrupt as interruption:
        raise LabkitError("Interrupted. Run the same command again to resume.") from interruption


@click.command()
@click.argument("lab")
@zip_argument
@course_option
def gradescope(lab: str, out: Path, course: Path | None) -> None:
    """Make an autograder for Gradescope."""
    from labkit.course import Course
    from labkit.grading.gradescope import package

    package(Course.find(course).labs((lab,))[0], out)
    click.echo(f"Wrote {out}. It holds the expected values: upload it to Gradescope, and keep it from students.")


@click.command()
@zip_argument
@click.argument("labs", nargs=-1)
@course_option
def release(out: Path, labs: tuple[str, ...], course: Path | None) -> None:
    """Make the students' handout, of all labs or of those named."""
    from labkit.authoring.release import release
    from labkit.course import Course

    chosen = Course.find(course).labs(labs)
    release(chosen, out)
    click.echo(f"Wrote {out}, with {', '.join(lab.name for lab in chosen)}.")


@click.command()
@click.argument("name")
@click.option("--course", type=click.Path(file_okay=False, path_type=Path), help="The course's folder; may be new.")
def new(name: str, course: Path | None) -> None:
    """Start a lab of your own from a small working one."""
    from labkit.authoring.new import scaffold
    from labkit.course import Course

    for path in scaffold(course or Course.find(None).root, name):
        click.echo(f"Wrote {path}")
    click.echo(f"Edit these, then run: labkit build {name}" + (f' --course "{course}"' if course else ""))


COMMANDS = [build, grade, gradescope, new, release]
