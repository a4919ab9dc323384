"""What the feedback and the gradebook say about a notebook, besides its points."""

import codecs
import difflib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.util import find_spec

from labkit.analysis import defines
from labkit.checking.verdict import Verdict
from labkit.notebook import Cell
from labkit.probes import Checks
from labkit.running.messages import FAULT, Step
from labkit.running.scoring import Score, accidents, sentence
from labkit_teach.grading.program import Program, read_cell

LIBRARIES = {"sklearn": "scikit-learn", "statsmodels": "statsmodels"}
FOREIGN_ERROR = re.compile(
    r"(ModuleNotFound|Import|FileNotFound|Permission|OS|URL|EOF|Usage|Memory|BlockingIO|StdinNotImplemented)Error.*"
)


def oddities(content: bytes) -> list[str]:
    """What has happened to a readable file on its way. None of it costs anything."""
    notebook = json.loads(content)
    ids = [str(cell.get("id")) for cell in notebook["cells"]]
    found = {
        "starts with a byte-order mark": content.startswith(codecs.BOM_UTF8),
        "has Windows line endings": b"\r\n" in content,
        "has lost its metadata or names another kernel": "'python3'" not in str(notebook.get("metadata")),
        "has duplicate or missing cell ids": notebook.get("nbformat_minor") == 5 and len(set(ids)) < len(ids),
    }
    return [f"The file {oddity}, which does no harm" for oddity, present in found.items() if present]


def libraries_behind(program: Program, steps: set[Step]) -> set[str]:
    """Those that these statements import, or that a helper file among them mentions."""
    packages = {module.partition(".")[0] for module in program.imports(steps)}
    return LIBRARIES.keys() & (packages | (program.helper_words if packages & program.helper_modules else set()))


@dataclass
class Findings:
    content: bytes
    cells: list[Cell]
    program: Program
    own: set[int]  # the student's own cells
    first: Score
    verdicts: dict[str, Verdict]  # after carrying
    checks: Checks
    solution: Program

    @property
    def lost(self) -> list[str]:
        return [name for name, verdict in self.verdicts.items() if verdict.points < self.checks.exercises[name].points]

    def notes(self) -> list[str]:
        """For the student and the instructor."""
        run, verdicts = self.first.run, self.verdicts
        notes = [*accidents(run), *self.habits()]
        if unchecked := [f"`{name}`" for name in verdicts if name in run.at_end and name not in run.at_check]:
            notes.append(f"No check cell ran for {', '.join(unchecked)}, so what the notebook defines was graded")
        carried = [name for name, verdict in verdicts.items() if verdict.state == "carried"]
        notes += [f"`{name}` has full credit: it is right but for an earlier exercise" for name in carried]
        return [*notes, *self.disagreements(), *oddities(self.content)]

    def flags(self) -> list[str]:
        """Reasons for the instructor to look."""
        run, flags = self.first.run, []
        if run.stopped or not run.finished:
            flags.append("Part of the notebook had to be stopped")
        if any(trouble.kind == "fault" for trouble in run.troubles):
            flags.append(f"A check failed. {FAULT}")
        flags += self.borrowed()
        for name in self.lost:
            if cause := self.foreign_cause(name):
                flags.append(f"`{name}` may have lost points to the grader's environment: {cause}")
            flags += self.misplaced(name)
        if any(self.disagreements()):
            flags.append("The student saw more points than the grader gave")
        return flags

    def habits(self) -> list[str]:
        """What the checks are proof against, but a notebook's own cells are not."""
        seen = self.first.run.at_check | self.first.run.at_end
        found = [
            f"`{name}` changes its arguments"
            for name in seen
            if any("changes its input" in o.get("habits", ()) for o in seen[name].outcomes)
        ]
        for step, statement in self.program.statements.items():
            if statement.defines and "seed" in statement.flow.methods and step.cell in self.own:
                found += [f"`{name}` reseeds the global generator" for name in statement.flow.binds]
        return [
            f"{habit}, which does not affect other checks but can affect later cells" for habit in dict.fromkeys(found)
        ]

    def borrowed(self) -> Iterator[str]:
        """Exercises that rest on a library which the solution does without. A comparison beside one is fine."""
        program = self.program
        if not libraries_behind(program, set(program.statements)):
            return
        for name, probed in self.first.counted.items():
            check = Step(probed.step.cell, probed.step.statement)
            steps = program.needed([check], () if check.cell else [name]).steps
            own = [program.statements[step] for step in steps if step.cell in self.own]
            used = set().union({name}, *(each.flow.reads | each.flow.reads_later for each in own))
            imports = {
                step
                for step in steps
                if program.statements[step].flow.binds & used
                or (step.cell in self.own and program.from_helper(program.statements[step]))
            }
            allowed = libraries_behind(self.solution, self.solution.behind(name).steps)
            for library in sorted(libraries_behind(program, imports) - allowed):
                yield f"`{name}` is to be written from scratch, and imports {LIBRARIES[library]}"

    def foreign_cause(self, name: str) -> str:
        """What may have worked on the student's computer, failed here, and has a bearing on the exercise."""
        probed = self.first.counted.get(name)
        errors = [outcome["error"] for outcome in probed.outcomes if "error" in outcome] if probed else []
        for error in errors:
            if foreign := FOREIGN_ERROR.match(error):
                return f"it raises {foreign[0]}"
        troubles = [trouble for trouble in self.first.run.troubles if trouble.kind == "foreign"]
        behind = self.program.behind(name).steps if troubles or errors else set()
        for trouble in troubles:
            # A failed setting, such as the working folder, is behind every exercise, but can explain only an error.
            rests_on_it = trouble.step in behind and (errors or self.program.statements[trouble.step].flow.binds)
            if rests_on_it or (not probed and defines(self.program.cells.get(trouble.step.cell, ""), name)):
                return sentence(trouble).partition("\n")[0]
        if not errors:
            return ""
        # The notebook may have caught the ImportError itself.
        packages = {module.partition(".")[0] for module in self.program.imports(behind)} - self.program.helper_modules
        missing = sorted(package for package in packages - {"", "__main__"} if not find_spec(package))
        return f"it rests on `{missing[0]}`, which is not installed" if missing else ""

    def misplaced(self, name: str) -> Iterator[str]:
        """Code for an exercise that the grader could not find, or found only as its stub."""
        if self.verdicts[name].state != "not attempted":
            return
        last = (self.program.definition(name) or Step()).cell
        for number, cell in enumerate(self.cells, 1):
            stub = cell.handed_out or f'NotAttempted("{name}")' in cell.source
            if cell.kind != "code" and not stub and defines(cell.source, name):
                yield f"Cell {number} holds code for `{name}`, but is a text cell and so was not run"
            elif number in self.own and not stub and defines(cell.source, name) and number < last:
                yield f"Cell {number} holds code for `{name}`, but the stub in cell {last} replaces it"
        written = {
            bound for number in self.own for each in read_cell(self.program.cells[number]) for bound in each.flow.binds
        }
        supplied = set().union(*(each.flow.binds for each in self.solution.statements.values()))
        others = {other.casefold(): other for other in written - supplied}
        for near in difflib.get_close_matches(name.casefold(), others, n=1, cutoff=0.7):
            yield f"`{name}` is not attempted, but the notebook defines `{others[near]}`"

    def disagreements(self) -> Iterator[str]:
        """Rote answers, edited outputs, other libraries and cells changed since their last run all show in this way."""
        for name in self.lost:
            if f" {name}: correct".encode() in self.content:
                yield f"The saved notebook shows `{name}` as correct, but it fails when run afresh on other inputs"
            elif f" {name}: well formed".encode() in self.content and not self.gave_values(name):
                yield f"The saved notebook shows `{name}` as well formed, but it gives no result when run afresh"

    def gave_values(self, name: str) -> bool:
        probed = self.first.counted.get(name)
        return bool(probed and not any("error" in outcome or "waits" in outcome for outcome in probed.outcomes))
