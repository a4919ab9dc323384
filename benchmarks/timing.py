"""Timing whole commands. Run these on a machine that is otherwise idle."""

import contextlib
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import psutil

ROOT = Path(__file__).resolve().parents[1]
LABKIT = Path(sys.executable).with_name("labkit")
JOBS = os.process_cpu_count() or 1


class Timing(NamedTuple):
    seconds: float
    megabytes: float  # of the first command and all its descendants at their peak, counting shared pages once


def memory(process: psutil.Process) -> int:
    total = 0
    with contextlib.suppress(psutil.Error):
        for member in [process, *process.children(recursive=True)]:
            with contextlib.suppress(psutil.Error):
                total += member.memory_full_info().pss
    return total


def timed(*commands: Sequence[object], cwd: Path, tools: Path = LABKIT.parent) -> Timing:
    """Run the commands at the same time. Each gets one thread for linear algebra, which suits every tool best."""
    env = os.environ | {"OMP_NUM_THREADS": "1", "PATH": f"{tools}{os.pathsep}{os.environ['PATH']}"}
    start, peak = time.perf_counter(), 0
    with (cwd / "log.txt").open("w") as log:
        processes = [psutil.Popen(list(map(str, c)), cwd=cwd, env=env, stdout=log, stderr=log) for c in commands]
        running = processes
        while running := psutil.wait_procs(running, timeout=1)[1]:
            peak = max(peak, memory(processes[0]))
    seconds = time.perf_counter() - start
    if any(process.returncode for process in processes):
        raise subprocess.SubprocessError((cwd / "log.txt").read_text()[-3000:])
    return Timing(seconds, peak / 2**20)


def median_seconds(command: Sequence[object], cwd: Path, runs: int = 3) -> float:
    return statistics.median(timed(command, cwd=cwd).seconds for _ in range(runs))


def table(titles: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is measured."""
    print(f"\n| {' | '.join(titles)} |\n|{' --- |' * len(titles)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
