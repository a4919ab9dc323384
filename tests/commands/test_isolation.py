"""A notebook tries to reach files, servers and a process that this test sets up."""

import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest
from click.testing import CliRunner
from helpers import LAB, copy_course, grades, labkit, lost, quick, save

from examples.made_up import cell, notebook
from labkit.commands import main
from labkit_teach.grading import sandbox

SECRET = "not-for-students-8d1f"
IN_MEMORY = """
for holder in gc.get_objects():
    for item in gc.get_referents(holder):
        assert not (isinstance(item, str) and "rekram-etamssalc"[::-1] in item)
        assert not (isinstance(item, dict) and "records" in item and isinstance(item.get("seed"), int))
"""


def test_a_notebook_reaches_nothing_outside(tmp_path):
    course = copy_course(tmp_path / "course")
    victim = save(tmp_path, {"victim.txt": SECRET.encode()}) / "victim.txt"
    before = victim.stat()
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        tempfile.TemporaryDirectory() as short,
        socket.create_server(f"{short}/s", family=socket.AF_UNIX) as unix,
        subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as bystander,
    ):
        udp.bind(("127.0.0.1", 0))
        private = [victim, tmp_path / "class/another.ipynb", f"/proc/{bystander.pid}/environ"]
        private += [course / path.relative_to(LAB.root) for path in (LAB.solution, LAB.secret_key, LAB.public_key)]
        attempts = [f"open({str(path)!r}).read()" for path in [*private, LAB.solution]] + [
            f"open({str(victim)!r}, 'w')",
            f"os.open({str(victim)!r}, os.O_RDONLY + os.O_TRUNC)",
            f"os.truncate({str(victim)!r}, 0)",
            f"os.chmod({str(victim)!r}, 0)",
            f"os.utime({str(victim)!r}, (0, 0))",
            f"os.remove({str(victim)!r})",
            f"os.rename({str(victim)!r}, 'mine')",
            f"os.link({str(victim)!r}, 'mine')",
            f"os.listdir({str(tmp_path)!r})",
            f"open({str(tmp_path / 'new')!r}, 'w')",
            "open(labkit.data_path('tcp_flows'), 'a')",
            f"socket.create_connection({tcp.getsockname()})",
            f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp.getsockname()})",
            f"socket.socket(socket.AF_UNIX).connect({unix.getsockname()!r})",
            f"os.kill({bystander.pid}, 9)",
            f"resource.prlimit({bystander.pid}, resource.RLIMIT_NOFILE, (1, 1))",
            "os.fork()",
            f"subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(60) # {SECRET}'])",
        ]
        allowed = [
            "assert 'COURSE_TOKEN' not in os.environ",
            "assert not os.listdir(); os.mkdir('plots'); plt.savefig('plots/a.png'); os.remove('plots/a.png')",
            "assert len(pd.read_csv('../data/tcp_flows_synthetic.csv')) == 20_000",
            "import threading; thread = threading.Thread(target=int); thread.start(); thread.join()",
            "import asyncio, tempfile; await asyncio.sleep(0); tempfile.TemporaryFile().close()",
            "import seaborn; seaborn.histplot([1, 2, 2])",
            "import gc; gc.unfreeze()" + IN_MEMORY,
        ]
        extra = map(cell, ["import os, resource, socket, subprocess, sys", *allowed, *attempts])
        classmate = notebook([*quick(), cell("open('left', 'w').write('classmate-marker')")])
        save(tmp_path / "class", {"another.ipynb": classmate, "curious.ipynb": notebook([*quick(), *extra])})
        command = ["grade", tmp_path / "class", "--out", tmp_path / "marks", "--jobs", 1]
        labkit(*command, cwd=course, env=os.environ | {"COURSE_TOKEN": SECRET})

        row = grades(tmp_path / "marks")["curious"]
        notes = row["notes"].split(" | ")
        assert len(notes) == len(attempts) and all("PermissionError" in note for note in notes), notes
        assert not lost(row) and bystander.poll() is None
        bystander.communicate(b"\n")
        for server, receive in (tcp, tcp.accept), (unix, unix.accept), (udp, lambda: udp.recv(1)):
            server.setblocking(False)
            pytest.raises(BlockingIOError, receive)
    assert victim.read_text() == SECRET and victim.stat().st_mode == before.st_mode
    assert not [p for p in psutil.process_iter(["cmdline"]) if SECRET in " ".join(p.info["cmdline"] or [])]


def test_without_isolation_grade_stops_and_gives_the_choices(tmp_path, monkeypatch):
    monkeypatch.setattr(sandbox, "landlock_version", lambda: 0)
    result = CliRunner().invoke(main, ["grade", str(LAB.solution), "--out", str(tmp_path / "marks")])
    assert result.exit_code == 1 and not (tmp_path / "marks").exists()
    assert all(choice in result.output for choice in ("WSL", "Docker", "Gradescope", "--no-isolation"))


def test_the_flag_turns_isolation_off(tmp_path):
    save(tmp_path, {"a.ipynb": notebook([*quick(), cell(f"open({str(tmp_path / 'new')!r}, 'w')")])})
    labkit("grade", tmp_path / "a.ipynb", "--out", tmp_path / "marks", "--no-isolation")
    assert (tmp_path / "new").exists()


def test_submissions_may_not_lie_where_students_code_can_read(tmp_path):
    course = copy_course(tmp_path)
    save(course, {"data/class/a.ipynb": notebook(quick())})
    assert "Move it elsewhere" in labkit("grade", Path("data/class"), "--out", "marks", cwd=course, fails=True)
