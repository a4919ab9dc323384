"""The one set-up for grading, which `labkit grade` and Gradescope share. It stores nothing."""

import ast
import base64
import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from labkit import files
from labkit.analysis import bound, imported, statements
from labkit.checking.keys import Key
from labkit.notebook import code, read_cells
from labkit.probes import Checks
from labkit.running.job import Job
from labkit.running.runner import Runner
from labkit.running.scoring import code_cells, score
from labkit_teach.course import LabFiles
from labkit_teach.grading.assessment import Assessment, Output
from labkit_teach.grading.notes import disagreements, oddities, remarks
from labkit_teach.grading.settings import Settings


class Work(NamedTuple):
    notebook: bytes
    helpers: Mapping[str, bytes] = {}


class Assessor:
    def __init__(self, lab: LabFiles, key: Key, settings: Settings) -> None:
        self.lab, self.key, self.settings, self.checks = lab, key, settings, Checks.load(lab.checks)
        inputs = [*lab.data(real=True), *sorted(files.PACKAGE.rglob("*.py"))]
        described = repr([lab.sources_hash, settings]).encode()
        self.context = hashlib.sha256(b"".join([described, *(path.read_bytes() for path in inputs)])).hexdigest()[:16]

    def assess_all[T](self, works: Iterable[tuple[T, Work]], jobs: int | None = None) -> Iterator[tuple[T, Assessment]]:
        runner = Runner(sorted(imported(ast.Module(statements(code(self.lab.cells)), []))))
        with ThreadPoolExecutor(jobs or os.process_cpu_count()) as pool:
            try:
                yield from pool.map(lambda item: (item[0], self.assess(item[1], runner)), works, buffersize=8)
            finally:
                runner.stop.set()

    def assess(self, work: Work, runner: Runner) -> Assessment:
        cells, settings = read_cells(work.notebook), self.settings
        data = self.lab.root / "data"
        job = Job(code_cells(cells), self.lab.checks, self.key["seed"], settings.isolation, data, None, settings.seconds)
        run, verdicts = score(runner, job, self.checks, self.key)
        verdicts = {name: verdicts[name] for name in self.checks.graded}
        notes, flags = remarks(cells, run, verdicts)
        if surprises := disagreements(work.notebook, verdicts):
            flags.append("The student saw more points than the grader gave")
        sources = {n: text for text in job.cells.values() for s in statements(text) for n in bound(s) if n in verdicts}
        outputs = {number: Output(run.text.get(number, "")) for number in job.cells}
        for number, image in run.figures:
            outputs[number].figures.append(base64.b64decode(image))
        return Assessment(verdicts, notes + surprises + oddities(work.notebook), flags, sources, outputs)
