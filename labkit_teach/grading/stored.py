"""All that can be learned from one notebook without a person, kept so that it need not be run again."""

import base64
import binascii
import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NamedTuple

from labkit import files
from labkit.checking.verdict import Verdict
from labkit.notebook import read_cells
from labkit_teach.grading import assess, assessment
from labkit_teach.grading.answers import AnswerFinder
from labkit_teach.grading.limits import FIGURE_SIZE, FIGURES
from labkit_teach.intake.submissions import File


class Figure(NamedTuple):
    file: str
    question: str
    submitted: bool  # taken from the notebook as handed in, because the rerun did not draw it


@dataclass
class Assessment:
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    answers: dict[str, str] = field(default_factory=dict)
    figures: list[Figure] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)

    @classmethod
    def load(cls, path: Path) -> Assessment:
        stored = json.loads(path.read_bytes())
        stored["verdicts"] = {name: Verdict(**verdict) for name, verdict in stored["verdicts"].items()}
        stored["figures"] = [Figure(*figure) for figure in stored["figures"]]
        return cls(**stored)


class Assessor:
    def __init__(self, inner: assess.Assessor, out: Path) -> None:
        self.inner, self.out, self.finder = inner, out, AnswerFinder(inner.lab)
        self.folder = out / ".labkit" / inner.context

    def path(self, file: File) -> Path:
        return self.folder / f"{file.version}.json"

    def stored(self, file: File) -> Assessment | None:
        try:
            assessment = Assessment.load(self.path(file))
        except OSError, ValueError:
            return None
        return assessment if all((self.out / "figures" / f.file).is_file() for f in assessment.figures) else None

    def keep_image(self, image: str) -> str | None:
        """Stored by content, so a figure that the whole class shares is stored once."""
        try:
            content = base64.b64decode(image.encode())
        except binascii.Error, UnicodeError:
            return None
        kind = {b"\x89PN": "png", b"\xff\xd8\xff": "jpeg"}.get(content[:3])
        if not kind or len(content) > FIGURE_SIZE:
            return None
        name = f"{hashlib.sha256(content).hexdigest()[:20]}.{kind}"
        files.write(self.out / "figures" / name, content)
        return name

    def keep(self, file: File, result: assessment.Assessment) -> Assessment:
        cells = read_cells(content := file.upload.read())
        found = self.finder.find(content)
        answers = {name: answer.text for name, answer in found.items()}
        under = {part.cell: name for name, answer in found.items() for part in answer.parts}
        figures: list[Figure] = []
        for number, cell in enumerate(cells, 1):
            drawn = [base64.b64encode(i).decode() for i in result.outputs.get(number, assessment.Output()).figures]
            for image in drawn or (cell.images if number in under else []):
                if len(figures) < FIGURES and (name := self.keep_image(image)):
                    figures.append(Figure(name, under.get(number, ""), submitted=not drawn))
        kept = Assessment(result.verdicts, answers, figures, result.notes, result.flags)
        if file.lab is None:
            kept.flags.append("The notebook does not look like this lab")
        files.write(self.path(file), json.dumps(asdict(kept)))
        return kept
