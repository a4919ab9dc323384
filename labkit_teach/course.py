"""An instructor's course: the files of each lab, and whether the generated ones are up to date."""

import hashlib
import json
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from labkit.checking.keys import load_key
from labkit.data import sources
from labkit.errors import LabkitError
from labkit.notebook import Cell, code, read_cells

# Format 1 kept only the type of a date or a plot, as in "<Axes>", and only the start of a long text.
LOST_IN_FORMAT_1 = re.compile(r'"<\w+>"|(?<=[\[ ])"[^",\]}][^"]{199}"')


@dataclass
class LabFiles:
    root: Path
    name: str

    def __post_init__(self) -> None:
        self.solution = self.root / f"solutions/{self.name}.ipynb"
        self.mistakes = self.root / f"solutions/mistakes/{self.name}.py"
        self.secret_key = self.root / f"solutions/keys/{self.name}.json"
        self.handout = self.root / f"notebooks/{self.name}.ipynb"
        self.checks = self.root / f"notebooks/checks/{self.name}.py"
        self.public_key = self.checks.with_suffix(".json")

    @cached_property
    def cells(self) -> list[Cell]:
        """The solution's cells."""
        try:
            return read_cells(self.solution.read_bytes())
        except LabkitError as error:
            raise LabkitError(f"{self.solution}: {error}.") from error

    @cached_property
    def programs(self) -> list[str]:
        """All the code that the recorded values depend on."""
        if not self.checks.is_file():
            raise LabkitError(f"{self.solution} has no checks: {self.checks} is missing.")
        return [
            code(self.cells),
            *(p.read_text() for p in (self.checks, self.mistakes) if p.is_file()),
        ]

    def data(self, real: bool = False) -> list[Path]:
        """The data files that the lab names; with `real`, also those that have been fetched."""
        folder = self.root / "data"
        quoted = set(re.findall(r"""(?=["']([^"'\n]+)["'])""", "\n".join(self.programs)))
        names = quoted | {f"{word}.csv" for word in quoted}
        for name, source in sources(folder).items():
            names.discard(source["file"])
            if name in quoted:
                names |= {source["stand_in"], source["file"]} if real else {source["stand_in"]}
        return [path for path in sorted(folder.rglob("*.*")) if path.relative_to(folder).as_posix() in names]

    @cached_property
    def sources_hash(self) -> str:
        contents = [hashlib.sha256(path.read_bytes()).hexdigest() for path in self.data()]
        return hashlib.sha256(json.dumps([self.programs, contents]).encode()).hexdigest()[:16]

    @property
    def secret_seed(self) -> int:
        """Known only to those who hold the solution's code, and the same each time they grade."""
        return int.from_bytes(hashlib.sha256(self.programs[0].encode()).digest()[:4])

    def stale_keys(self) -> list[Path]:
        return [path for path in (self.public_key, self.secret_key) if recorded_from(path) != self.sources_hash]


def recorded_from(path: Path) -> str | None:
    """The hash of the sources that a key was made from, if the key is fit for use."""
    try:
        key = load_key(path)
    except FileNotFoundError, ValueError:  # a merge conflict, say
        return None
    if key["format"] == 1 and LOST_IN_FORMAT_1.search(
        json.dumps([entry["right"] for entry in key["records"].values()])
    ):
        return None
    return key["sources_hash"]


@dataclass
class Course:
    root: Path

    @classmethod
    def find(cls, start: Path | None) -> Course:
        """The course at `start`, or the one that holds the current folder."""
        for folder in [start.resolve()] if start else [Path.cwd(), *Path.cwd().parents]:
            if (folder / "solutions").is_dir() and (folder / "notebooks/checks").is_dir():
                return cls(folder)
        raise LabkitError(
            f"{start or Path.cwd()} is not in a course, which has solutions/ and notebooks/checks/. "
            "Name one with --course."
        )

    def labs(self, wanted: tuple[str, ...] = ()) -> list[LabFiles]:
        """All labs, or the wanted ones. The start of a name will do, as in `lab02`."""
        names = sorted(path.stem for path in self.root.glob("solutions/*.ipynb"))
        chosen = []
        for word in (Path(word).stem for word in wanted):
            matches = [word] if word in names else [name for name in names if name.startswith(word)]
            if len(matches) != 1:
                raise LabkitError(f"{word!r} does not name one lab. There are: {', '.join(names)}.")
            chosen += matches
        return [LabFiles(self.root, name) for name in dict.fromkeys(chosen or names)]
