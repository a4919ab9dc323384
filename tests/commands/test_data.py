"""Finding data, and fetching it from a loopback server."""

import hashlib
import socket
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from helpers import save

import labkit
from labkit.commands.fetch import fetch
from labkit.errors import LabkitError

REAL = b"x\n1\n"


@pytest.fixture
def server(tmp_path_factory):
    folder = save(tmp_path_factory.mktemp("served"), {"good": REAL, "bad": b"x\n2\n"})
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def course(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("LABKIT_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def make(url):
        digest = hashlib.sha256(REAL).hexdigest()
        listing = f'[d]\nstand_in="fake.csv"\nfile="real.csv"\nurl="{url}"\nbytes=4\nsha256="{digest}"'
        return save(
            tmp_path, {"notebooks/checks/a.py": b"", "data/fake.csv": b"x\n", "data/sources.toml": listing.encode()}
        )

    return make


def test_the_real_file_takes_over_once_fetched(course, server, capsys, monkeypatch):
    course(f"{server}/good")
    assert labkit.data_path("d").name == "fake.csv"
    assert capsys.readouterr().out == "This copy of d is synthetic. To get the real file, run: labkit data fetch\n"
    fetch(None)
    assert labkit.data_path("d").read_bytes() == REAL and capsys.readouterr().out == ""
    monkeypatch.setenv("LABKIT_DATA", "shipped")
    assert labkit.data_path("d").name == "fake.csv"


@pytest.mark.parametrize("path, message", [("bad", "SHA-256 differs"), ("gone", "404"), (None, "refused")])
def test_a_failed_fetch_changes_nothing(course, server, path, message):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        folder = course(f"{server}/{path}" if path else f"http://127.0.0.1:{deaf.getsockname()[1]}")
        with pytest.raises(LabkitError, match=f"{message}.*Nothing was changed"):
            fetch(None)
    assert sorted(path.name for path in (folder / "data").iterdir()) == ["fake.csv", "sources.toml"]


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(LabkitError, match="There are: .*iris.*tcp_flows"):
        labkit.data_path("irises")
