"""How many wrong answers get a named cause, and whether any right answer is rejected.

Each `[[answer]]` table in the TOML files has a `lab`, an `exercise`, its `code` and, unless the answer is right, its
true `cause`. The program counts the causes that are named. Whether they are true is for the reader to judge.
"""

import ast
import contextlib
import io
import itertools
import linecache
import signal
import statistics
import textwrap
import time
import tomllib
import warnings
from collections import Counter
from pathlib import Path
from typing import Any

import click
import matplotlib.pyplot as plt

from labkit import session
from labkit.checking.evidence import describe
from labkit.checking.keys import load_key
from labkit.checking.verdict import Verdict
from labkit_teach.course import Course, LabFiles
from labkit_teach.syntax import statements

CELLS = itertools.count()
SECONDS = 10  # of CPU, for one answer
IMPORTS = """
import math, matplotlib.pyplot as plt, numpy as np, pandas as pd
from scipy import special, stats
from scipy.special import expit, xlogy
"""
AS_HOPED = ("named", "accepted")


class Endless(BaseException):
    """An answer has used up its time."""


def stop(*signalled: object) -> None:
    raise Endless


def run_cell(source: str, names: dict[str, Any]) -> None:
    """As IPython does, keep the source where tracebacks and `inspect` look for it."""
    filename = f"<ipython-input-{next(CELLS)}>"
    linecache.cache[filename] = len(source), None, source.splitlines(True), filename
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        exec(compile(source, filename, "exec"), names)


def solved(lab: LabFiles) -> dict[str, Any]:
    """The names of a correctly solved notebook. Statements that only show something are left out."""
    session.prepared = session.Lab(lab.checks, quiet=True)
    code = [node for cell in lab.cells if cell.kind == "code" for node in statements(cell.source)]
    names = {"__name__": "__main__"}
    run_cell(IMPORTS + "\n".join(ast.unparse(node) for node in code if not isinstance(node, ast.Expr)), names)
    plt.close("all")
    return names


def verdict_on(answer: dict[str, str], lab: session.Lab, names: dict[str, Any]) -> Verdict:
    signal.setitimer(signal.ITIMER_PROF, SECONDS)
    try:
        run_cell(answer["code"], names)
        return lab.verdict_on(lab.exercise(answer["exercise"]), names[answer["exercise"]])
    except (Exception, Endless) as error:
        return Verdict("not judged", 0, describe(error))
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        plt.close("all")  # as the end of a cell does


def result_of(answer: dict[str, str], verdict: Verdict) -> str:
    if verdict.state == "not judged":
        return "did not run"
    if "cause" not in answer:
        return "accepted" if verdict.settled else "right but rejected"
    return "named" if verdict.mistakes else "unnoticed" if verdict.settled and not verdict.message else "not named"


def show(answer: dict[str, str], verdict: Verdict, result: str, in_full: bool) -> None:
    print(f"[{result}] {answer['lab']} {answer['exercise']}: {answer.get('cause', 'a right answer')}")
    lines = [f"{verdict.state} ({verdict.points:g}): {verdict.message}"]
    if in_full:
        lines += [verdict.example, verdict.expected, answer["code"]]
    print(textwrap.indent("\n".join(filter(None, lines)), "    "))


@click.command(help=__doc__)
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--lab", "wanted", multiple=True, help="Only this lab's answers.")
@click.option("--misses", is_flag=True, help="Show only what went amiss, with its code and the failing case.")
@click.option("--graded", is_flag=True, help="Use the grader's key. An assessed lab always does.")
def main(files: tuple[Path, ...], wanted: tuple[str, ...], misses: bool, graded: bool) -> None:
    plt.switch_backend("agg")
    signal.signal(signal.SIGPROF, stop)
    answers = [answer for path in files for answer in tomllib.loads(path.read_text("utf-8"))["answer"]]
    results: Counter[str] = Counter()
    seconds = []
    for lab_files in Course(Path(__file__).resolve().parents[1]).labs(wanted):
        if not (theirs := [answer for answer in answers if lab_files.name.startswith(answer["lab"])]):
            continue
        names, lab = solved(lab_files), session.Lab(lab_files.checks)
        lab.key = load_key(lab_files.secret_key if graded or lab.checks.assessed else lab_files.public_key)
        for answer in theirs:
            start = time.process_time()
            verdict = verdict_on(answer, lab, dict(names))
            seconds.append(time.process_time() - start)
            results[result := result_of(answer, verdict)] += 1
            if not (misses and result in AS_HOPED):
                show(answer, verdict, result, in_full=misses)
    if not results:
        raise click.ClickException("None of the answers is for these labs.")
    wrong = results["named"] + results["not named"] + results["unnoticed"]
    print("\n" + ", ".join(f"{count} {result}" for result, count in results.most_common()))
    print(f"Named: {results['named']} of {wrong} wrong answers ({results['named'] / max(wrong, 1):.0%})")
    print(f"CPU for one answer: median {1000 * statistics.median(seconds):.0f} ms, most {1000 * max(seconds):.0f} ms")


if __name__ == "__main__":
    main()
