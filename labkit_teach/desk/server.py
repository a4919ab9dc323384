"""Starting and stopping the desk."""

import errno
import getpass
import logging
import os
import signal
import socket
import threading
import webbrowser
from pathlib import Path

import click
import waitress

from labkit.errors import LabkitError
from labkit_teach.desk.app import create_app
from labkit_teach.desk.exporter import Exporter
from labkit_teach.desk.guard import Guard
from labkit_teach.desk.state import Desk
from labkit_teach.records.folder import open_record
from labkit_teach.records.gradebook import Gradebook

HOST, USUAL_PORT = "127.0.0.1", 8642
STOP_SIGNALS = "SIGTERM", "SIGHUP", "SIGBREAK"  # each system has some of them


def listen(port: int | None) -> socket.socket:
    """The usual port where it is free, so that a tab left open finds the desk again after a restart."""
    try:
        return socket.create_server((HOST, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return listen(0)
        reason = os.strerror(error.errno or errno.EINVAL)
        raise LabkitError(f"Port {port} cannot be used: {reason}. Choose another, or leave out --port.") from error


def login_name() -> str:
    try:
        return getpass.getuser()
    except OSError:
        return "marker"


def serve(folder: Path, port: int | None, launch: bool, marker: str | None) -> None:
    with open_record(folder) as record, listen(port) as listener:
        desk, guard = Desk(Gradebook(record), marker or login_name(), Exporter(folder)), Guard()
        server = waitress.create_server(create_app(desk, guard), sockets=[listener], max_request_body_size=2**20)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        for name in STOP_SIGNALS:
            if hasattr(signal, name):
                signal.signal(getattr(signal, name), signal.default_int_handler)
        address = f"http://{HOST}:{listener.getsockname()[1]}/?token="
        with desk.exporter:
            click.echo(f"Marking {desk.book.lab.name} as {desk.marker}. Each mark is saved at once; Ctrl-C stops.")
            click.echo(f"    {address}{guard.token}")
            if launch:
                threading.Thread(target=webbrowser.open, args=[address + guard.single_use_token()], daemon=True).start()
            server.run()
    if desk.exporter.problem:
        raise LabkitError(f"Every mark is saved, but not every export is up to date. {desk.exporter.problem}")
    click.echo(f"The exports in {folder} are up to date.")
