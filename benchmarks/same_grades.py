"""Whether the grader's short cuts change any result: python -m benchmarks.same_grades --help"""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest

import click

from benchmarks.classes import Alternative, Students, alternatives, breakages, cleared
from benchmarks.timing import ROOT, table
from examples.made_up import cell
from labkit.notebook import read_cells
from labkit.probes import Checks
from labkit.running.scoring import code_cells
from labkit_teach.batch import secret_key
from labkit_teach.course import Course, LabFiles
from labkit_teach.grading.assess import Assessor, Work
from labkit_teach.grading.assessment import Assessment
from labkit_teach.grading.program import Program
from labkit_teach.grading.selection import Selector
from labkit_teach.grading.settings import Settings

SEEDING = """
import numpy.random
numpy.random.default_rng = lambda seed=None, make=numpy.random.default_rng: make(0 if seed is None else seed)
"""


def assessed(lab: LabFiles, notebooks: Mapping[str, bytes], settings: Settings) -> dict[str, Assessment]:
    works = ((name, Work(content)) for name, content in notebooks.items())
    return dict(Assessor(lab, secret_key(lab), settings).assess_all(works))


def seeded(content: bytes) -> bytes:
    """Seaborn bootstraps its bands with an unseeded generator, so two full runs would draw different figures."""
    notebook = json.loads(content)
    notebook["cells"].insert(0, cell(SEEDING))
    return json.dumps(notebook).encode()


def differences(lab: LabFiles, notebooks: Mapping[str, bytes], seconds: float = Settings.seconds) -> list[str]:
    """Where a full run gives other points, diagnoses, or outputs of the student's own cells."""
    notebooks = {name: seeded(content) for name, content in notebooks.items()}
    chosen, full = (assessed(lab, notebooks, Settings(seconds=seconds, everything=each)) for each in (False, True))
    selector, found = Selector(lab, Checks.load(lab.checks)), []
    for name, content in notebooks.items():
        ours, theirs = chosen[name], full[name]
        found += [
            f"{name}: {ours.verdicts[exercise]} in place of {verdict}"
            for exercise, verdict in theirs.verdicts.items()
            if ours.verdicts[exercise] != verdict
        ]
        own = selector.own_cells(content, Program(code_cells(read_cells(content))))
        found += [f"{name}: the output of cell {n}" for n in own if ours.outputs.get(n) != theirs.outputs.get(n)]
    return found


def known(lab: LabFiles) -> list[Alternative]:
    """The lab's known mistakes, its accepted answers and the tests' variants."""
    return alternatives(lab, lab.mistakes) + alternatives(lab, ROOT / f"tests/labs/variants/{lab.name}.py")


def packed(every: Sequence[Alternative]) -> list[list[Alternative]]:
    """As few groups as hold them all, with at most one for an exercise in each."""
    by_exercise = defaultdict(list)
    for each in every:
        by_exercise[each.exercise].append(each)
    return [[each for each in group if each] for group in zip_longest(*by_exercise.values())]


def notebooks_with(students: Students, groups: Sequence[Sequence[Alternative]]) -> dict[str, bytes]:
    """The first and every second one has no stored outputs, so that its practice plots are drawn and compared."""
    notebooks = {}
    for number, group in enumerate(groups):
        cells = students.cells({each.exercise: each.code for each in group})
        notebooks[f"{number} {group[0].label}"] = students.notebook(cells if number % 2 else cleared(cells))
    return notebooks


def charged_twice(lab: LabFiles, broken: Sequence[Alternative]) -> list[str]:
    """The right exercises that lose points when another one is broken."""
    students = Students(lab)
    notebooks = {f"{a.exercise} {a.label}": students.notebook(students.cells({a.exercise: a.code})) for a in broken}
    return [
        f"{name}: `{exercise}` {verdict}"
        for name, assessment in assessed(lab, notebooks, Settings()).items()
        for exercise, verdict in assessment.verdicts.items()
        if exercise != name.split()[0] and verdict.points < students.checks.exercises[exercise].points
    ]


def built_on(lab: LabFiles) -> list[str]:
    """The exercises that some later one with points builds on."""
    records, graded = secret_key(lab)["records"], Checks.load(lab.checks).graded
    return list(dict.fromkeys(earlier for name in graded if name in records for earlier in records[name]["needs"]))


@click.group()
def main() -> None:
    pass


def report(titles: Sequence[str], results: Iterator[tuple[LabFiles, Sequence[int], list[str]]]) -> None:
    faults: list[str] = []

    def rows() -> Iterator[Sequence[object]]:
        for lab, counts, found in results:
            faults.extend(f"{lab.name} {fault}" for fault in found)
            yield lab.name[:5], *counts, len(found)

    table(["Lab", *titles], rows())
    if faults:
        raise click.ClickException("\n".join(faults))


@main.command()
@click.argument("names", metavar="[LAB]...", nargs=-1)
@click.option("--together", is_flag=True, help="Put several into each notebook, in place of one.")
def selection(names: tuple[str, ...], together: bool) -> None:
    """Every known mistake and variant, graded as usual and with every cell run."""

    def compare(lab: LabFiles) -> tuple[LabFiles, Sequence[int], list[str]]:
        every = known(lab)
        notebooks = notebooks_with(Students(lab), packed(every) if together else [[each] for each in every])
        return lab, [len(every), len(notebooks)], differences(lab, notebooks)

    report(["Mistakes and variants", "Notebooks", "Differences"], map(compare, Course(ROOT).labs(names)))


@main.command()
@click.argument("names", metavar="[LAB]...", nargs=-1)
def carrying(names: tuple[str, ...]) -> None:
    """Each exercise that others build on: distorted, crashing and unwritten."""

    def compare(lab: LabFiles) -> tuple[LabFiles, Sequence[int], list[str]]:
        broken = [each for name in built_on(lab) for each in breakages(name)]
        return lab, [len(broken)], charged_twice(lab, broken)

    report(["Notebooks", "Right exercises that lost points"], map(compare, Course(ROOT).labs(names)))


if __name__ == "__main__":
    main()
