"""A student's work as pages show it: cells with their results, and where each result comes from."""

from functools import cached_property
from itertools import islice
from typing import NamedTuple

from markupsafe import Markup

from labkit_teach.export import markup
from labkit_teach.export.outputs import Results, figure, results
from labkit_teach.grading.answers import MAX_ANSWER, Answer, Part
from labkit_teach.grading.assessment import Output
from labkit_teach.grading.saved import Picture, SavedCell, read_saved
from labkit_teach.records.gradebook import Row
from labkit_teach.records.store import Record

LEAD_UP = 4  # cells with results


class ShownCell(NamedTuple):
    number: int
    is_code: bool
    body: Markup
    results: Results = Results()


class Work:
    """The notebook and the grader's outputs are loaded only if an answer needs them, and most need neither."""

    def __init__(self, record: Record, row: Row) -> None:
        self.record, self.row = record, row
        self.address: markup.Address = markup.embedded

    @cached_property
    def cells(self) -> dict[int, SavedCell]:
        readable = self.row.status in ("graded", "untouched", "other lab")
        notebook = self.record.notebook(self.row.attempt) if self.row.attempt and readable else None
        return dict(enumerate(read_saved(notebook), 1)) if notebook else {}

    @cached_property
    def outputs(self) -> dict[int, Output]:
        assessment = self.record.assessment(self.row.attempt) if self.row.attempt else None
        return assessment.outputs if assessment else {}

    def text(self, question: str) -> str:
        return self.row.result.answers.get(question, Answer()).text

    def answer(self, question: str) -> list[ShownCell]:
        return [self.part(part) for part in self.row.result.answers.get(question, Answer()).parts]

    def lead_up(self, question: str) -> list[Results]:
        """The results that the question asks about, the nearest first. They are no part of the answer."""
        above = map(self.results, reversed(self.row.result.answers.get(question, Answer()).lead_up))
        return list(islice((shown for shown in above if shown.rerun or shown.submitted), LEAD_UP))

    def loose_figures(self, question: str) -> list[Markup]:
        """A folder of format 1 kept figures without their notebooks, so it is not known which cells drew them."""
        blobs = map(self.record.blob, self.row.result.figures.get(question, []))
        return [figure(Picture.from_bytes(blob), self.address) for blob in blobs if blob]

    def notebook(self) -> list[ShownCell]:
        shown = []
        for number, cell in self.cells.items():
            source = cell.source[:MAX_ANSWER]
            whole = self.part(Part("code" if cell.kind == "code" else "text", source, number, raw=cell.kind == "raw"))
            notice = markup.missing("Cut: the rest of this cell is not shown.") if source != cell.source else ""
            shown.append(whole._replace(body=whole.body + notice))
        return shown

    def part(self, part: Part) -> ShownCell:
        if part.kind == "code":
            return ShownCell(part.cell, True, markup.highlight(part.source), self.results(part.cell))
        if part.raw:
            return ShownCell(part.cell, False, Markup('<p class="lines">{}</p>').format(part.source))
        cell = self.cells.get(part.cell) if "attachment:" in part.source else None
        return ShownCell(part.cell, False, markup.markdown(part.source, cell.pictures if cell else {}, self.address))

    def results(self, number: int) -> Results:
        stored = self.cells[number].outputs if number in self.cells else []
        return results(self.outputs.get(number), stored, self.address)
