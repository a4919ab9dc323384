"""Open the labs: python start.py

The first run installs all that they need into .venv, beside this file. Your work is kept in my-labs.
To test a notebook before you hand it in: python start.py check NOTEBOOK.ipynb
"""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ENVIRONMENT = HERE / ".venv"


def run(*command: object) -> None:
    if subprocess.call([str(word) for word in command], cwd=HERE):
        sys.exit("That step failed, for the reason above. Put it right, and run start.py again.")


def python() -> Path:
    """A virtual environment and a conda one keep it in different places on Windows."""
    places = [ENVIRONMENT / name for name in ("Scripts/python.exe", "python.exe", "bin/python")]
    return next((place for place in places if place.exists()), places[-1])


def create_environment() -> None:
    recent_python = sys.executable if sys.version_info >= (3, 15) else shutil.which("python3.15")
    conda = os.environ.get("CONDA_EXE") or shutil.which("conda")
    if not recent_python and not conda:
        sys.exit("The labs need Python 3.15 or newer, or conda. Install either, and run start.py again.")
    print("Installing what the labs need. This takes a few minutes, once.", flush=True)
    shutil.rmtree(ENVIRONMENT, ignore_errors=True)
    if recent_python:
        run(recent_python, "-m", "venv", ENVIRONMENT)
    else:
        run(conda, "env", "create", "--prefix", ENVIRONMENT, "--file", "environment.yml")


def install() -> None:
    """Install whatever is new. Each lab lists its own packages, since it may have come in an earlier zip."""
    lists = sorted(HERE.glob("labkit/bundled/requirements/*.txt"))
    texts = [path.read_bytes() for path in [HERE / "pyproject.toml", HERE / "constraints.txt", *lists]]
    place, installed = f"{HERE}\n".encode(), ENVIRONMENT / "installed"
    before = installed.read_bytes() if installed.exists() else b""
    if not before.startswith(place):
        create_environment()
    if before != place + b"".join(texts):
        options = ["--quiet", "--constraint=constraints.txt", *(f"--requirement={path}" for path in lists)]
        run(python(), "-m", "pip", "install", *options, "--editable", ".")
        installed.write_bytes(place + b"".join(texts))


def main(words: "list[str]") -> int:  # quoted, so that an old Python gets as far as the advice above
    install()
    # Ctrl-C reaches JupyterLab too, which asks whether to shut down. Only its answer may end this script.
    signal.signal(signal.SIGINT, lambda number, frame: None)
    labkit = [str(python()), "-m", "labkit"]
    if words[:1] in (["check"], ["data"]):
        return subprocess.call([*labkit, *words])
    return subprocess.call([*labkit, "start", *words], cwd=HERE)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
