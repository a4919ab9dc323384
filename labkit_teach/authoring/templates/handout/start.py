"""Open the labs: python start.py

The first run installs all that they need into .venv, beside this file. Your work is kept in my-labs.
"""

import os
import shutil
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


def install() -> None:
    shutil.rmtree(ENVIRONMENT, ignore_errors=True)
    if sys.version_info >= (3, 15):  # noqa: UP036
        run(sys.executable, "-m", "venv", ENVIRONMENT)
        run(python(), "-m", "pip", "install", "--quiet", "--constraint", "constraints.txt", "--editable", ".")
    elif conda := os.environ.get("CONDA_EXE") or shutil.which("conda"):
        run(conda, "env", "create", "--prefix", ENVIRONMENT, "--file", "environment.yml")
    else:
        sys.exit("The labs need Python 3.15 or newer, or conda. Install either, and run start.py again.")


if __name__ == "__main__":
    wanted = str(HERE).encode() + (HERE / "pyproject.toml").read_bytes() + (HERE / "constraints.txt").read_bytes()
    installed = ENVIRONMENT / "installed"
    if not installed.exists() or installed.read_bytes() != wanted:
        print("Installing what the labs need. This takes a few minutes, once.", flush=True)
        install()
        installed.write_bytes(wanted)
    try:
        run(python(), "-m", "labkit", "start", *sys.argv[1:])
    except KeyboardInterrupt:
        print("JupyterLab has stopped.")
