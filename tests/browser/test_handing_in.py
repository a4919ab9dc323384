"""Handing in as the handout's README says: `python start.py`, JupyterLab's terminal, and Ctrl-C."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import sys

import pytest
from helpers import FULL, LAB, labkit, quick, save
from pexpect import EOF
from pexpect.fdpexpect import fdspawn
from playwright.sync_api import expect

from examples.made_up import notebook
from labkit_teach.questions import PLACEHOLDER


@pytest.fixture
def home(tmp_path):
    """An unpacked handout whose environment is ready: the tests' own Python stands in for the one it installs."""
    labkit("release", tmp_path / "handout.zip", "lab02")
    shutil.unpack_archive(tmp_path / "handout.zip", tmp_path)
    home = tmp_path / "labs"
    lists = [home / "pyproject.toml", home / "constraints.txt", *home.glob("labkit/bundled/requirements/*")]
    wanted = f"{home}\n".encode() + b"".join(path.read_bytes() for path in lists)
    save(home, {".venv/installed": wanted, ".venv/bin/python": f'#!/bin/sh\nexec "{sys.executable}" "$@"'.encode()})
    (home / ".venv/bin/python").chmod(0o755)
    return save(home, {f"my-labs/{LAB.name}.ipynb": notebook(quick(answers={2: PLACEHOLDER, 4: PLACEHOLDER}))})


@pytest.fixture
def server(home):
    """start.py with a keyboard. Its output goes down a pipe, which is what makes Jupyter choose a login shell."""
    keyboard, terminal = os.openpty()
    variables = {"HOME": str(home.parent), "PATH": os.defpath, "SHELL": "/bin/bash", "BROWSER": "true"}
    streams = {"stdin": terminal, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen([sys.executable, "start.py"], cwd=home, env=variables, process_group=0, **streams) as process:
        process.keyboard, process.output = keyboard, fdspawn(process.stdout, encoding="utf-8", timeout=120)
        yield process
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    os.close(keyboard)
    os.close(terminal)


def test_the_terminal_checks_a_notebook_and_one_interrupt_only_asks(server, page, open_jupyter):
    server.output.expect(r"http://127\.0\.0\.1:\d+/lab\?token=\w+\s")
    address, frames = server.output.after.strip(), []

    def wait_for(pattern):
        for _ in range(1200):
            if re.search(pattern, shown := "".join(frames)):
                return shown
            page.wait_for_timeout(100)
        pytest.fail(f"The terminal shows: {shown}")

    page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: frames.append(str(frame))))
    open_jupyter(address)
    page.locator(".jp-LauncherCard").first.wait_for()
    page.get_by_role("menuitem", name="File").click()
    page.locator(".lm-Menu").get_by_text("New", exact=True).click()
    page.locator(".lm-Menu").get_by_text("Terminal", exact=True).click()
    expect(page.locator(".xterm-helper-textarea")).to_be_focused(timeout=120_000)
    wait_for(r"my-labs[^\"]*[$#] ")
    page.keyboard.type(f"labkit check {LAB.name}.ipynb; echo finished-$?\n")
    shown = wait_for(r"finished-\d")
    assert "finished-0" in shown and f"{FULL:g} of {FULL:g} points" in shown

    os.killpg(server.pid, signal.SIGINT)
    server.output.expect("Shut down this Jupyter server")
    page.wait_for_timeout(600)  # longer than Python waits before it kills an interrupted child
    assert server.poll() is None and page.request.get(address).ok
    os.write(server.keyboard, b"y\n")
    server.output.expect(EOF)
    assert server.wait() == 0
    assert re.search(r"(?i)blank[^\"]*\b2\b[^\"]*\b4\b", shown), shown
