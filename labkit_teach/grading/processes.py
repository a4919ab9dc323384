"""Confined processes for a batch, each in a scratch folder of its own beside one copy of the course's data."""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path, PurePosixPath

import msgspec

from labkit.errors import LabkitError
from labkit.running.messages import Channel
from labkit.running.runner import SETTINGS, spawn
from labkit_teach.course import LabFiles
from labkit_teach.dataflow import words
from labkit_teach.grading import sandbox
from labkit_teach.grading.confined import Allowance, Confined
from labkit_teach.grading.settings import MB, Settings
from labkit_teach.grading.tasks import Fork, Setup

SERVER = "labkit_teach.grading.server"
INHERITED = "HOME", "LD_LIBRARY_PATH", "PYTHONPATH"
ENVIRONMENT = SETTINGS | {
    "PATH": os.defpath,
    "LANG": "C.UTF-8",
    "TQDM_DISABLE": "1",
    "MALLOC_MMAP_THRESHOLD_": str(32 * MB),  # NumPy's temporary arrays reuse their pages
    "MALLOC_TRIM_THRESHOLD_": str(64 * MB),
}
# The server is not confined, so it imports only these and what the solution imports, never what a student names.
COMMON = words(
    "pandas matplotlib.pyplot seaborn scipy scipy.stats scipy.special scipy.linalg scipy.optimize statsmodels.api "
    "sklearn.linear_model sklearn.metrics sklearn.model_selection sklearn.preprocessing tqdm tqdm.auto tqdm.notebook"
)


def remove(folder: Path) -> None:
    try:
        shutil.rmtree(folder)
    except OSError, RecursionError:  # folders nested more deeply than Python can follow, or without rights
        if sys.platform == "linux":
            subprocess.run(["chmod", "-Rf", "u+rwx", folder], check=False)
            subprocess.run(["rm", "-rf", folder], check=False)


def put(path: Path, content: bytes, top: Path) -> None:
    """Write a file that any user may read, whatever the umask."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    path.chmod(0o644)
    for folder in path.relative_to(top).parents[:-1]:
        (top / folder).chmod(0o755)


class Processes:
    """Starts the server at once, without waiting for it. Call `close` when done."""

    def __init__(self, lab: LabFiles, settings: Settings) -> None:
        self.root, self.lock = Path(tempfile.mkdtemp(prefix="labkit-")).resolve(), threading.Lock()
        self.trusted = set(COMMON)
        self.cleanup = contextlib.ExitStack()
        self.cleanup.callback(remove, self.root)
        setup = Setup(str(lab.checks.resolve()), str(self.root / "data"), settings.isolation, settings.memory)
        self.setup = msgspec.json.encode(setup).decode()
        self.root.chmod(0o711)
        put(self.root / "notebooks/checks/.keep", b"", self.root)  # by this, `labkit.data_path` knows a course
        for path in filter(Path.is_file, (lab.root / "data").rglob("*", recurse_symlinks=True)):
            put(self.root / path.relative_to(lab.root), path.read_bytes(), self.root)
        if sys.platform == "linux":
            self.hold_open([*sandbox.installation(), self.root / "data"])
            self.start_server()

    def hold_open(self, paths: list[Path]) -> None:
        """On 9p, as under WSL's /mnt/c, Landlock forgets its rule for a folder unless someone has the folder open."""
        for path in paths:
            with contextlib.suppress(OSError):
                self.cleanup.callback(os.close, os.open(path, os.O_RDONLY))

    def start_server(self) -> None:
        self.control, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self.log = self.cleanup.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        environment = {name: os.environ[name] for name in INHERITED if name in os.environ} | ENVIRONMENT
        program = f"import gc; gc.disable(); import {SERVER} as server; server.main()"
        with theirs:
            server = subprocess.Popen(
                [sys.executable, "-P", "-c", program, self.setup],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=self.log,
                cwd=self.root,
                env=environment,
                start_new_session=True,
            )
        self.cleanup.enter_context(self.control)
        self.cleanup.callback(server.wait)
        self.cleanup.callback(server.kill)  # its children die with it

    def close(self) -> None:
        self.cleanup.close()

    @contextlib.contextmanager
    def forked(self, folder: Path, imports: Collection[str]) -> Iterator[tuple[int, Channel]]:
        ours, theirs = socket.socketpair()
        request = msgspec.json.encode(Fork(str(folder), sorted(self.trusted.intersection(imports))))
        with ours, ours.makefile("rb") as reader, ours.makefile("wb") as writer:
            pid = b""
            with theirs, self.lock, contextlib.suppress(OSError):
                socket.send_fds(self.control, [request], [theirs.fileno()])
                pid = self.control.recv(4)
            if not pid:
                self.log.seek(0)
                said = self.log.read().decode(errors="replace").strip().rpartition("\n")[2]
                raise LabkitError(f"The process that runs notebooks has ended: {said or 'it was killed'}")
            yield int.from_bytes(pid), Channel(reader, writer)

    def runner(self, allowance: Allowance, imports: Collection[str], helpers: Mapping[str, bytes] = {}) -> Confined:
        """Each of its tries gets a new process, in a new folder that holds only the helper files."""
        folder = self.root / os.urandom(8).hex()

        @contextlib.contextmanager
        def launch() -> Iterator[tuple[int, Channel]]:
            folder.mkdir(0o700)
            try:
                for name, content in helpers.items():
                    if not ({"..", "/"} & set(PurePosixPath(name).parts) or {"\\", ":"} & set(name)):
                        with contextlib.suppress(OSError, ValueError):  # a name that no file can have
                            put(folder / name, content, folder)
                forks = sys.platform == "linux"
                with self.forked(folder, imports) if forks else spawn(SERVER, self.setup, folder) as process:
                    yield process
            finally:
                remove(folder)

        return Confined(launch, allowance, folder)
