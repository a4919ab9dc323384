"""The `lab` object of a notebook."""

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
    """Checks, hints and progress for one lab. NumPy loads on first use, so that the command starts fast."""

    def __init__(self, name: str) -> None:
        from labkit.probes import Checks

        self.path = checks_path(name)
        self.checks = Checks.load(self.path)
        self.key: Key | None = None
        self.verdicts: dict[str, Verdict] = {}
        self.hints_given: Counter[str] = Counter()

    def exercise(self, name: str) -> "Exercise":
        names = ", ".join(self.checks.exercises)
        if not isinstance(name, str):
            raise LabkitError(f"Give a name in quotes: {names}.")
        if name not in self.checks.exercises:
            raise LabkitError(f"There is no exercise {name!r}. Choose from: {names}.")
        return self.checks.exercises[name]

    def check(self, name: str, answer: Any) -> None:
        """Try the answer, and say whether it is right and, where the mistake is a known one, why not."""
        from labkit import display
        from labkit.checking.judging import judge
        from labkit.checking.keys import load_key

        exercise = self.exercise(name)
        self.key = self.key or load_key(self.path.with_suffix(".json"))
        seen = exercise.observe(answer, self.key["seed"])
        self.verdicts[name] = judge(exercise, self.key, seen, self.verdicts)
        display.show_verdict(exercise, self.verdicts[name], self.checks.assessed)

    def hint(self, name: str) -> None:
        """Show one more hint than last time. Hints cost no points."""
        from labkit import display

        hints = self.exercise(name).hints
        self.hints_given[name] = shown = min(self.hints_given[name] + 1, len(hints))
        lines = [f"{number}. {hint}" for number, hint in enumerate(hints[:shown], 1)]
        display.box(display.BLUE, f"Hints for {name} ({shown} of {len(hints)})", "\n".join(lines))

    def progress(self) -> None:
        """Show the latest verdict on every exercise."""
        from labkit import display

        total, table = display.summary(self.checks.exercises.values(), self.verdicts, self.checks.assessed)
        display.box(display.BLUE, total, verbatim=table)


# Building and grading put their own kind of Lab here before they run a notebook.
open_lab: Callable[[str], Lab] = Lab


def lab(name: str) -> Lab:
    """Open a lab's self-checks."""
    from labkit import waiting

    waiting.install()
    return open_lab(name)
