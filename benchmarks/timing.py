"""Timing whole commands. Run these on a machine that is otherwise idle."""

import contextlib
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import psutil

LABKIT = Path(sys.executable).with_name("labkit")


class Timing(NamedTuple):
    seconds: float
    cpu: float  # of the whole machine, so that every descendant counts
    megabytes: float  # the first command's own process, at its peak


def busy() -> float:
    times = psutil.cpu_times()
    return float(times.user + times.system)


def timed(*commands: Sequence[object], cwd: Path, tools: Path = LABKIT.parent) -> Timing:
    """Run the commands at the same time. Each gets one thread for linear algebra, which suits every tool best."""
    env = os.environ | {"OMP_NUM_THREADS": "1", "PATH": f"{tools}{os.pathsep}{os.environ['PATH']}"}
    start, cpu, peak = time.perf_counter(), busy(), 0
    with (cwd / "log.txt").open("w") as log:
        processes = [psutil.Popen(list(map(str, c)), cwd=cwd, env=env, stdout=log, stderr=log) for c in commands]
        while any(process.poll() is None for process in processes):
            with contextlib.suppress(psutil.Error):
                peak = max(peak, processes[0].memory_info().rss)
            time.sleep(0.005 if time.perf_counter() - start < 2 else 0.05)
    if any(process.returncode for process in processes):
        raise subprocess.SubprocessError((cwd / "log.txt").read_text()[-3000:])
    return Timing(time.perf_counter() - start, busy() - cpu, peak / 2**20)


def median_seconds(command: Sequence[object], cwd: Path, runs: int = 3) -> float:
    return statistics.median(timed(command, cwd=cwd).seconds for _ in range(runs))
