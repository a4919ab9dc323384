"""`labkit build`."""

import os
from pathlib import Path
lazy from concurrent.futures import ThreadPoolExecutor

import click

from labkit.errors import LabkitError
from labkit_teach.commands.options import course_option
lazy from labkit_teach.authoring import build as builder
lazy from labkit_teach.course import Course


@click.command()
@click.argument("labs", nargs=-1)
@click.option("--check", is_flag=True, help="Only report what is stale.")
@course_option
def build(labs: tuple[str, ...], check: bool, course: Path | None) -> None:
    """Run the solutions; write the student notebooks and recorded values."""
    chosen, stale = Course.find(course).labs(labs), False
    with ThreadPoolExecutor(os.process_cpu_count()) as pool:
        for lab, paths in zip(chosen, pool.map(builder.stale if check else builder.build, chosen)):
            names = ", ".join(path.relative_to(lab.root).as_posix() for path in paths)
            click.echo(f"{lab.name}: " + (f"{'stale' if check else 'wrote'} {names}" if paths else "up to date"))
            stale |= check and bool(paths)
    if stale:
        raise LabkitError("Generated files are stale. Run: labkit build")
