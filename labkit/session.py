"""The `lab` object of a notebook."""

from collections import Counter
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from labkit import display, waiting
from labkit.checking.choices import judge_choice
from labkit.checking.judging import judge
from labkit.checking.keys import Key, Trial, load_key
from labkit.checking.verdict import Verdict
from labkit.checking.wording import try_example
from labkit.errors import LabkitError
from labkit.files import courses
from labkit.probes import Checks, Exercise


def checks_path(name: str, here: Path | None = None) -> Path:
    folders = [course / "notebooks/checks" for course in courses(here)]
    for folder in folders:
        if (path := folder / f"{name}.py").is_file():
            return path
    known = sorted({path.stem for folder in folders for path in folder.glob("*.py")})
    raise LabkitError(f"There is no lab {name!r}. There are: {', '.join(known)}.")


class Lab:
    """Checks, hints and progress for the lab whose checks file is at `path`.

    Building and grading listen in: `on_check` is told of each name and answer first. A `quiet` lab does no more.
    """

    def __init__(self, path: Path, on_check: Callable[[str, Any], None] | None = None, quiet: bool = False) -> None:
        self.path, self.on_check, self.quiet = path, on_check, quiet
        self.checks = Checks.load(path)
        self.on_ask: Callable[..., None] | None = None
        self.verdicts: dict[str, Verdict] = {}
        self.hints_given: Counter[str] = Counter()

    @cached_property
    def key(self) -> Key:
        return load_key(self.path.with_suffix(".json"))

    def exercise(self, name: Any) -> Exercise:
        """The exercise of this name. The student's function or class stands for its name."""
        name, names = getattr(name, "__name__", name), ", ".join(self.checks.exercises)
        if not isinstance(name, str):
            raise LabkitError(f"Give a name in quotes: {names}.")
        if name not in self.checks.exercises:
            raise LabkitError(f"There is no exercise {name!r}. Choose from: {names}.")
        return self.checks.exercises[name]

    def check(self, name: str, answer: Any) -> None:
        """Try the answer, and say whether it is right and, if not, why."""
        exercise = self.exercise(name)
        if self.on_check:
            self.on_check(exercise.name, answer)
        if self.quiet:
            return
        verdict = self.verdicts[exercise.name] = self.verdict_on(exercise, answer)
        display.show_verdict(exercise, verdict, self.checks.assessed)
        if verdict.state in ("wrong", "partly right") and (curve := self.trial(exercise, "curve")):
            display.show_curves(exercise.name, curve, answer)

    def verdict_on(self, exercise: Exercise, answer: Any) -> Verdict:
        if error := waiting.unparsed.get(exercise.name):
            return Verdict("crashed", 0, "Its cell has a syntax error, so none of that cell was run.", error)
        verdict = judge(exercise, self.key, exercise.observe(answer, self.key["seed"]), self.verdicts)
        shows_a_case = verdict.example or verdict.expected
        if verdict.state == "correct" and not shows_a_case and (example := self.trial(exercise, "example")):
            try_example(verdict, example, answer)
        return verdict

    def trial(self, exercise: Exercise, kind: Literal["example", "curve"]) -> Trial | None:
        record = self.key["records"].get(exercise.name)  # a concept question has none
        return record.get(kind) if record else None

    def ask(self, name: str, choice: Any = ..., **answer: Any) -> None:
        """Answer a concept question with an option, such as "b", or a number. Only a solution gives keywords."""
        if self.on_ask:
            self.on_ask(name, choice, **answer)
        if name in self.checks.exercises:
            self.check(name, choice)
        elif not self.quiet:
            if name not in (concepts := self.key.get("concepts", {})):
                raise LabkitError(f"There is no question {name!r}. Choose from: {', '.join(concepts)}.")
            verdict = judge_choice(concepts[name], choice if choice is ... else str(choice))
            display.show_verdict(Exercise(name), verdict, self.checks.assessed)

    def hint(self, name: str) -> None:
        """Show one more hint than last time. Hints cost no points."""
        exercise = self.exercise(name)
        self.hints_given[exercise.name] += 1
        if not self.quiet:
            display.show_hints(exercise, self.hints_given[exercise.name])

    def progress(self) -> None:
        """Show the latest verdict on every exercise."""
        if not self.quiet:
            total, table = display.summary(self.checks.exercises.values(), self.verdicts, self.checks.assessed)
            display.box(display.BLUE, total, verbatim=table)


# Building and grading put their own Lab here before they run a notebook.
prepared: Lab | None = None


def open_lab(name: str) -> Lab:
    opened = prepared or Lab(checks_path(name))
    waiting.install(opened.checks.exercises)
    return opened
