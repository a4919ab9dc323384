"""The solution's process. It prints lines of JSON: each cell's outputs and then the keys, or an error's text.

IPython's shell starts a second sooner than a Jupyter kernel does. nbval confirms that a kernel gives the same outputs.
"""

import contextlib
import faulthandler
import gc
import io
import json
import os
import sys
import traceback
from base64 import b64encode
from collections.abc import Iterator
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher

from labkit import files, session
from labkit.checking.evidence import describe
from labkit.checking.keys import Key
from labkit.checking.scoring import failing
from labkit.errors import LabkitError
from labkit.running.shell import Shell
from labkit_teach.authoring.concepts import ConceptRecorder
from labkit_teach.authoring.recorder import outcomes, record_keys, rehearsal
from labkit_teach.course import LabFiles

SECONDS = 600  # for one cell, and for recording the keys
outputs: list[dict[str, Any]] = []  # of the cell that is running


class Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, name: str) -> None:
        self.name = name

    def write(self, text: str) -> int:
        if outputs and outputs[-1].get("name") == self.name:
            outputs[-1]["text"] += text
        elif text:
            outputs.append({"output_type": "stream", "name": self.name, "text": text})
        return len(text)


class Displays(DisplayPublisher):
    def publish(self, data: Any, metadata: Any = None, *args: Any, **kwargs: Any) -> None:
        outputs.append({"output_type": "display_data", "data": data, "metadata": metadata or {}})

    def clear_output(self, wait: bool = False) -> None:
        outputs.clear()


class Results(DisplayHook):
    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        outputs.append({"output_type": "execute_result", "data": format_dict, "metadata": md_dict or {}})


def refuse_unshipped_data(lab: LabFiles) -> None:
    """From now on, opening a file of the data folder fails unless a release would include it."""
    folder, shipped = str(lab.root / "data") + os.sep, {*map(str, lab.data()), str(lab.root / "data/sources.toml")}

    def on_event(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and (path := str(arguments[0])).startswith(folder) and path not in shipped:
            raise LabkitError(
                f"students would not get {path}. A release holds the files of data/ whose names stand in quotes "
                f'in the code, so write this one out: "{Path(path).name.removesuffix(".csv")}".'
            )

    sys.addaudithook(on_event)


def refuse_unsteady_variables(lab: LabFiles, shell: Any, rehearsed: session.Lab, key: Key) -> None:
    """A key holds a variable as one run left it, and a student's is checked in another run, further up."""
    exercises = rehearsed.checks.exercises
    unseen = {name for name in exercises if not callable(shell.user_ns[name])}

    def compare(name: str, answer: Any) -> None:
        if name in unseen:
            unseen.remove(name)
            if failing(exercises[name], outcomes(exercises[name], answer, key["seed"]), key["records"][name]["right"]):
                raise LabkitError(
                    f"`{name}` had another value at its check in a second run, so a right answer would fail. Seed "
                    "whatever is random, make a list of an iterator, and let no later cell change it."
                )

    rehearsed.on_check, rehearsed.on_ask, rehearsed.quiet = compare, None, True
    with contextlib.chdir(mkdtemp(dir=".")):
        for cell in lab.cells:
            if unseen and cell.kind == "code":
                shell.run_cell(cell.source).raise_error()


def reports(lab: LabFiles) -> Iterator[Any]:
    shell = Shell.start(display_pub_class=Displays, displayhook_class=Results)
    files.BUNDLED = lab.root  # a release holds only this course's data
    try:
        refuse_unshipped_data(lab)
        with shell.builtin_trap:  # pandas, which the checks may import, lays out tables by the shell that it finds
            session.prepared = rehearsed = rehearsal(lab.checks)
        concepts = ConceptRecorder(rehearsed)
        for cell in lab.cells:
            outputs.clear()
            faulthandler.dump_traceback_later(SECONDS, exit=True, file=2)
            if cell.kind == "code":
                shell.run_cell(cell.source, store_history=True).raise_error()
            concepts.text_above = cell.source if cell.kind == "markdown" else ""
            yield {"outputs": outputs}
        faulthandler.dump_traceback_later(SECONDS, exit=True, file=2)
        concepts.withdraw(shell.user_ns)
        public, secret = map(concepts.added_to, record_keys(lab, rehearsed, shell.user_ns))
        refuse_unsteady_variables(lab, shell, rehearsed, secret)
        yield {"public": public, "secret": secret}
    except LabkitError as error:
        yield {"error": str(error)}
    except BaseException as error:
        steps = traceback.extract_tb(error.__traceback__)
        own = [step for step in steps if Path(step.filename) in (lab.checks, lab.mistakes)]
        by_way_of = f"\nby way of {own[-1].filename}, line {own[-1].lineno}" if own else ""
        yield {"error": describe(error) + by_way_of}


if __name__ == "__main__":
    gc.set_threshold(100_000)  # eager collection slows the libraries' imports
    course_lab, parent = LabFiles(Path(sys.argv[1]), sys.argv[2]), os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    sys.stdout, sys.stderr = Stream("stdout"), Stream("stderr")
    for report in reports(course_lab):
        print(json.dumps(report, default=lambda image: b64encode(image).decode()), file=parent, flush=True)
