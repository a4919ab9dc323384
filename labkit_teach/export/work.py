"""A student's work as pages show it: cells with their results, and where each result comes from."""

import re
from functools import cached_property
from typing import NamedTuple

from markupsafe import Markup

from labkit_teach.export import markup
from labkit_teach.grading.answers import MAX_ANSWER, Answer, Part
from labkit_teach.grading.assessment import Output
from labkit_teach.grading.saved import Picture, SavedCell, SavedOutput, read_saved
from labkit_teach.records.gradebook import Row
from labkit_teach.records.store import Record

LONGEST_OUTPUT = 20_000  # characters
TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
CUT = Markup('<p class="missing">[Cut: the rest of this output is not shown.]</p>')


class ShownCell(NamedTuple):
    number: int
    is_code: bool
    body: Markup
    was_run: bool = False
    rerun: Markup = Markup()  # what the cell gave when the grader ran it
    submitted: Markup = Markup()  # what the notebook holds besides


def verbatim(text: str, style: str = "printed", cut: bool = False) -> Markup:
    shown = TERMINAL_COLOUR.sub("", text[:LONGEST_OUTPUT]).strip("\n")
    block = Markup('<pre class="{}">{}</pre>').format(style, shown) if shown.strip() else Markup()
    return block + CUT if cut or len(text) > LONGEST_OUTPUT else block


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

    def lead_up(self, question: str) -> list[ShownCell]:
        """The results that the question asks about, which are no part of the answer."""
        shown = [self.code(number, "") for number in self.row.result.answers.get(question, Answer()).lead_up]
        return [cell for cell in shown if cell.rerun or cell.submitted]

    def loose_figures(self, question: str) -> list[Markup]:
        """A folder of format 1 kept figures without their notebooks, so it is not known which cells drew them."""
        blobs = map(self.record.blob, self.row.result.figures.get(question, []))
        return [self.picture(Picture.from_bytes(blob)) for blob in blobs if blob]

    def notebook(self) -> list[ShownCell]:
        shown = []
        for number, cell in self.cells.items():
            source = cell.source[:MAX_ANSWER]
            whole = self.part(Part("code" if cell.kind == "code" else "text", source, number))
            notice = markup.missing("Cut: the rest of this cell is not shown.") if source != cell.source else ""
            shown.append(whole._replace(body=whole.body + notice))
        return shown

    def part(self, part: Part) -> ShownCell:
        if part.kind == "code":
            return self.code(part.cell, part.source)
        cell = self.cells.get(part.cell) if "attachment:" in part.source else None
        return ShownCell(part.cell, False, markup.markdown(part.source, cell.pictures if cell else {}, self.address))

    def code(self, number: int, source: str) -> ShownCell:
        output = self.outputs.get(number, Output())
        figures = [self.picture(Picture.from_bytes(png)) for png in output.figures]
        rerun = [verbatim(output.text, cut=output.cut), *figures, verbatim(output.error, "printed error")]
        repeated = {"text": output.text, "error": output.error, "picture": output.figures}
        stored = self.cells[number].outputs if number in self.cells else []
        besides = [saved for saved in stored if not repeated.get(saved.kind)]
        submitted = [*map(self.stored_output, besides[:50]), CUT if besides[50:] else ""]
        was_run = number in self.outputs
        return ShownCell(
            number, True, markup.highlight(source), was_run, Markup().join(rerun), Markup().join(submitted)
        )

    def stored_output(self, output: SavedOutput) -> Markup:
        if output.picture:
            return self.picture(output.picture)
        if output.kind == "text":
            return verbatim(output.text)
        if output.kind == "error":
            return verbatim(output.text, "printed error")
        text = output.text[:MAX_ANSWER]
        shown = markup.sanitised(text) if output.kind == "html" else markup.markdown(text)
        if not shown.striptags():
            return markup.missing("An interactive output, which only Jupyter can show.")
        return Markup('<div class="prose">{}</div>').format(shown + CUT if text != output.text else shown)

    def picture(self, picture: Picture) -> Markup:
        if not markup.can_show(picture):
            return markup.missing(f"A picture of a type that browsers do not show: {picture.media_type}")
        return Markup('<img src="{}" alt="A figure that this cell drew" loading="lazy">').format(self.address(picture))
