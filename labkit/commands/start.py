"""`labkit start`: a student's own copy of the labs."""

import os
import shlex
import sys
from pathlib import Path

from labkit import files
from labkit.notebook import hash_at_handout, untouched


def copy_labs(folder: Path) -> list[str]:
    """Copy what is new, and never over work. Returns a line for each file that was written."""
    course = files.courses()[0]
    news = []
    for handout in sorted(course.glob("notebooks/*.ipynb")):
        content, target = handout.read_bytes(), folder / handout.name
        if not target.exists():
            news.append(f"Copied {target}")
        elif hash_at_handout(theirs := target.read_bytes()) in (None, hash_at_handout(content)):
            continue
        elif untouched(theirs):
            news.append(f"Updated {target}, in which you had not typed")
        else:
            target = folder / f"{handout.stem}.corrected-{str(hash_at_handout(content))[:4]}.ipynb"
            if target.exists():
                continue
            news.append(f"{handout.stem} was corrected. Your work is untouched, and the new text is in {target}")
        files.write(target, content)
    return news


def launch(folder: Path) -> None:
    """Open JupyterLab. Its terminals start beside the notebooks, with this environment's commands on their path."""
    from jupyterlab.labapp import LabApp

    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    os.chdir(folder)
    # Jupyter refuses to run as root unless told to, and in a container everyone is root.
    options = [f"--ServerApp.root_dir={Path.cwd()}", "--allow-root"]
    if os.name == "posix":  # Jupyter might start a login shell, which resets the path
        options.append(f"--ServerApp.terminado_settings=shell_command={shlex.quote(os.environ.get('SHELL') or 'sh')}")
    LabApp.launch_instance(options)
