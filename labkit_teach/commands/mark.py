"""`labkit mark`."""

from pathlib import Path

import click

lazy from labkit_teach.desk.server import serve


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--port", type=click.IntRange(0, 65535), help="The port on 127.0.0.1.  [default: 8642, or a free one]")
@click.option("--no-launch", is_flag=True, help="Only print the address.")
@click.option("--marker", help="Your name, which is kept with each mark.  [default: your login name]")
def mark(folder: Path, port: int | None, no_launch: bool, marker: str | None) -> None:
    """Open the marking desk on a folder that `labkit grade` wrote."""
    serve(folder, port, not no_launch, marker)
