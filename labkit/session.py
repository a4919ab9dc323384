"""The `lab` object of a notebook. NumPy and IPython load on first use, so that `import labkit` is quick."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from labkit.errors import LabkitError
from labkit.files import courses

if TYPE_CHECKING:
    from labkit.checking.keys import Key
    from labkit.checking.verdict import Verdict
    from labkit.probes import Exercise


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
        from labkit.probes import Checks

        self.path, self.on_check, self.quiet = path, on_check, quiet
        self.checks = Checks.load(path)
        self.on_ask: Callable[..., None] | None = None
        self.key: Key | None = None
        self.verdicts: dict[str, Verdict] = {}
        self.hints_given: Counter[str] = Counter()

    def exercise(self, name: Any) -> "Exercise":
        """The exercise of this name. The student's function or class stands for its name."""
        name, names = getattr(name, "__name__", name), ", ".join(self.checks.exercises)
        if not isinstance(name, str):
            raise LabkitError(f"Give a name in quotes: {names}.")
        if name not in self.checks.exercises:
            raise LabkitError(f"There is no exercise {name!r}. Choose from: {names}.")
        return self.checks.exercises[name]

    def check(self, name: str, answer: Any) -> None:
        """Try the answer, and say whether it is right and, if not, why."""
        from labkit import display
        from labkit.checking.judging import judge
        from labkit.checking.keys import load_key

        exercise = self.exercise(name)
        if self.on_check:
            self.on_check(exercise.name, answer)
        if self.quiet:
            return
        self.key = self.key or load_key(self.path.with_suffix(".json"))
        seen = exercise.observe(answer, self.key["seed"])
        self.verdicts[exercise.name] = verdict = judge(exercise, self.key, seen, self.verdicts)
        display.show_verdict(exercise, verdict, self.checks.assessed)

    def ask(self, name: str, choice: Any = ..., **answer: Any) -> None:
        """Answer a concept question with an option, such as "b", or a number. Only a solution gives keywords."""
        from labkit import display
        from labkit.checking.choices import judge_choice
        from labkit.checking.keys import load_key
        from labkit.probes import Exercise

        if self.on_ask:
            self.on_ask(name, choice, **answer)
        if name in self.checks.exercises:
            self.check(name, choice)
        elif not self.quiet:
            self.key = self.key or load_key(self.path.with_suffix(".json"))
            if name not in (concepts := self.key.get("concepts", {})):
                raise LabkitError(f"There is no question {name!r}. Choose from: {', '.join(concepts)}.")
            verdict = judge_choice(concepts[name], choice if choice is ... else str(choice))
            display.show_verdict(Exercise(name), verdict, self.checks.assessed)

    def hint(self, name: str) -> None:
        """Show one more hint than last time. Hints cost no points."""
        from labkit import display

        exercise = self.exercise(name)
        self.hints_given[exercise.name] += 1
        if not self.quiet:
            display.show_hints(exercise, self.hints_given[exercise.name])

    def progress(self) -> None:
        """Show the latest verdict on every exercise."""
        from labkit import display

        if not self.quiet:
            total, table = display.summary(self.checks.exercises.values(), self.verdicts, self.checks.assessed)
            display.box(display.BLUE, total, verbatim=table)


# Building and grading put their own Lab here before they run a notebook.
prepared: Lab | None = None


def lab(name: str) -> Lab:
    """Open a lab's self-checks."""
    from labkit import waiting

    waiting.install()
    return prepared or Lab(checks_path(name))
