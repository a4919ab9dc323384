"""The one set-up for grading, which `labkit grade` and Gradescope share. It stores nothing."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from labkit import files
from labkit.notebook import text_hash
from labkit_teach.course import LabFiles
from labkit_teach.grading.assessment import Assessment
from labkit_teach.grading.settings import Settings
lazy from labkit.checking.keys import Key
lazy from labkit.probes import Checks
lazy from labkit_teach.grading.examiner import Examiner
lazy from labkit_teach.grading.processes import Processes
lazy from labkit_teach.grading.trial import prove_isolation

HERE = Path(__file__).parent


class Work(NamedTuple):
    notebook: bytes
    helpers: Mapping[str, bytes] = {}  # by their paths from the notebook's folder


class Assessor:
    def __init__(self, lab: LabFiles, key: Key, settings: Settings) -> None:
        self.lab, self.key, self.settings = lab, key, settings
        self.processes: Processes | None = None

    @cached_property
    def checks(self) -> Checks:
        return Checks.load(self.lab.checks)

    @cached_property
    def context(self) -> str:
        """A hash of all that a result depends on, besides the submission."""
        programs = [*files.PACKAGE.rglob("*.py"), *HERE.glob("*.py"), HERE.parent / "dataflow.py"]
        described = [self.lab.sources_hash, text_hash(cell.source for cell in self.lab.cells), self.settings]
        contents = map(Path.read_bytes, [*self.lab.data(real=True), *sorted(programs)])
        return hashlib.sha256(b"".join([repr(described).encode(), *contents])).hexdigest()[:16]

    def warm_up(self) -> Processes:
        """Start loading the libraries, without waiting. `assess_all` or `close` must follow."""
        self.processes = self.processes or Processes(self.lab, self.settings)
        return self.processes

    def close(self) -> None:
        if self.processes:
            self.processes.close()
        self.processes = None

    def examiner(self) -> Examiner:
        examiner = Examiner(self.warm_up(), self.lab, self.checks, self.key, self.settings)
        if self.settings.isolation != "none":
            prove_isolation(self.warm_up(), self.lab)
        return examiner

    def assess_all[T](self, works: Iterable[tuple[T, Work]], jobs: int | None = None) -> Iterator[tuple[T, Assessment]]:
        """Yields each result as it is ready. `works` is read only a little ahead, and in the calling thread."""
        jobs, unread = jobs or os.process_cpu_count() or 1, iter(works)
        running: dict[Future[Assessment], T] = {}
        examiner, pool = None, ThreadPoolExecutor(jobs)
        try:
            while True:
                for token, work in islice(unread, 2 * jobs - len(running)):
                    examiner = examiner or self.examiner()
                    running[pool.submit(examiner.assess, *work)] = token
                if not running:
                    return
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    yield running.pop(future), future.result()
        finally:
            if examiner:
                examiner.stop()
            pool.shutdown(cancel_futures=True)
            self.close()
