"""Finding a student's written answers by the handout's own text, since ids and metadata do not survive."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple, Self

import msgspec

from labkit_teach.course import LabFiles
from labkit_teach.grading.saved import SavedCell, read_saved
from labkit_teach.handout_text import HandoutText, word_pairs, words
from labkit_teach.questions import HEADING, PLACEHOLDER, questions

ELSEWHERE = ""  # the key of text that stands under no question
MAX_ANSWER = 100_000  # characters, pictures aside
LEAD_UP = 8  # code cells, of which some will have no results
CUT = "\n\n*[This is cut short. The rest is in the notebook.]*"
LABEL = re.compile(r"\*\*Answer (\d{1,4})\.\*\* *(.*)")
RETYPED_LABEL = re.compile(r"[#*_ ]*(?:Answer|Question) +(\d{1,4})(?:[.:*_]+|$) *(.*)", re.I)
STUB = re.compile(r'# YOUR CODE HERE|raise labkit\.NotAttempted\("[\w ]*"\)')
COLAB_BADGE = re.compile(r'<a href="[^"]*" target="_parent"><img src="[^"]*/colab-badge\.svg"[^<>]*></a>')
LAB_CALL = re.compile(r"^lab\.(?:check|ask|progress)\(", re.M)


class Part(msgspec.Struct, frozen=True):
    """What the student typed in one cell."""

    kind: Literal["text", "code"]
    source: str
    cell: int = 0  # counted from 1; it leads to the cell's pictures and outputs
    raw: bool = False  # text that Jupyter shows as it was typed


class Answer(msgspec.Struct, frozen=True):
    parts: tuple[Part, ...] = ()
    lead_up: tuple[int, ...] = ()  # the code cells above the question, whose results it asks about

    @classmethod
    def from_text(cls, text: str) -> Self:
        return cls((Part("text", text),) if text else ())

    @property
    def text(self) -> str:
        """All that the student typed. A picture stands in it as a hash, so a new picture is a change."""
        return "\n\n".join(part.source for part in self.parts)


class Marker(NamedTuple):
    """A line that names a question: the handout's heading, the handout's label, or a label in the student's words."""

    kind: Literal["heading", "label", "retyped"]
    number: str
    rest: str


def marker_in(line: str) -> Marker | None:
    if heading := HEADING.match(line):
        return Marker("heading", heading[1], heading[3])
    if label := LABEL.match(line):
        return Marker("label", label[1], label[2])
    if retyped := RETYPED_LABEL.match(line):
        return Marker("retyped", retyped[1], retyped[2])
    return None


def marked_lines(source: str) -> Iterator[tuple[str, Marker | None]]:
    fenced = False
    for line in source.strip("\n").split("\n"):
        fenced ^= line.lstrip().startswith(("```", "~~~")) and line.count("```") < 2
        yield line, None if fenced else marker_in(line.strip())


def is_text(cell: SavedCell) -> bool:
    """A question or an answer that was turned into a code cell is still text."""
    start = cell.source.lstrip()
    return cell.kind != "code" or bool(HEADING.match(start) or LABEL.match(start))


class AnswerFinder:
    """An answer runs from its question's heading to the handout's next piece of text."""

    def __init__(self, lab: LabFiles) -> None:
        self.questions = questions(lab.cells)
        self.handout = HandoutText(lab)
        checked = re.findall(r"""lab\.check\(\s*["'](\w+)""", "\n".join(cell.source for cell in lab.cells))
        self.definition = re.compile(rf"^(?:def|class) (?:{'|'.join(checked)})\b[(:]", re.M)
        asked = [(question.name, question.title, question.text) for question in self.questions.values()]
        self.context = hashlib.sha256(repr([asked, checked, sorted(self.handout.hashes)]).encode()).hexdigest()[:16]

    def find(self, notebook: bytes) -> dict[str, Answer]:
        """An answer, perhaps blank, for each question as the lab numbers them today, and one for ELSEWHERE."""
        return Reading(self, read_saved(notebook)).answers()

    def identify(self, title: str, text: str) -> str | None:
        """The question that a heading asks, by its title or else by its text, since it may have been renumbered."""
        titled = [name for name, question in self.questions.items() if words(question.title) == words(title)]
        if len(titled) == 1:
            return titled[0]
        pairs = word_pairs(text)
        overlaps = {}
        for name, question in self.questions.items():
            asked = word_pairs(question.text)
            overlaps[name] = len(pairs & asked) / max(1, len(asked))
        best = sorted(overlaps, key=overlaps.__getitem__, reverse=True)
        clear = best and overlaps[best[0]] > 0.5 and all(overlaps[name] < overlaps[best[0]] for name in best[1:])
        return best[0] if clear else None


class Reading:
    """One pass through one notebook."""

    def __init__(self, finder: AnswerFinder, cells: list[SavedCell]) -> None:
        self.finder, self.handout, self.cells = finder, finder.handout, cells
        self.lines = {number: list(marked_lines(c.source)) for number, c in enumerate(cells, 1) if is_text(c)}
        markers = [(number, marker) for number, lines in self.lines.items() for _, marker in lines if marker]
        self.names = self.numbering([(number, marker) for number, marker in markers if marker.kind == "heading"])
        labels = [marker for (_, marker), *_ in self.lines.values() if marker and marker.kind == "label"]
        self.anchored = {marker.number for marker in labels} | {m.number for _, m in markers if m.kind == "heading"}
        self.labels_ahead = {marker.number for _, marker in markers if marker.kind == "label"}
        self.opened_by: Marker | None = None
        self.parts: dict[str, list[Part]] = defaultdict(list)
        self.lead_up: dict[str, tuple[int, ...]] = {}
        self.recent_code: list[int] = []

    def numbering(self, headings: list[tuple[int, Marker]]) -> dict[str, str]:
        """From the numbers in this notebook to the questions' names today."""
        names: dict[str, str] = {}
        for cell, heading in headings:
            if name := self.finder.identify(heading.rest, self.cells[cell - 1].source):
                names.setdefault(heading.number, name)
        unclaimed = [name for name in self.finder.questions if name not in names.values()]
        return {name.removeprefix("q"): name for name in unclaimed} | names

    @property
    def question(self) -> str:
        return self.names.get(self.opened_by.number, ELSEWHERE) if self.opened_by else ELSEWHERE

    @property
    def label_is_ahead(self) -> bool:
        return self.opened_by is not None and self.opened_by.number in self.labels_ahead

    def answers(self) -> dict[str, Answer]:
        for number, cell in enumerate(self.cells, 1):
            if number in self.lines:
                self.read_text(number, cell)
            else:
                self.read_code(number, cell)
        names = [*self.finder.questions, ELSEWHERE]
        return {name: Answer(tuple(within_limit(self.parts[name])), self.lead_up.get(name, ())) for name in names}

    def read_code(self, number: int, cell: SavedCell) -> None:
        if not self.label_is_ahead and (LAB_CALL.search(cell.source) or self.finder.definition.search(cell.source)):
            self.opened_by = None
        if self.question == ELSEWHERE:
            if not LAB_CALL.search(cell.source):
                self.recent_code.append(number)
            return
        lines = [line for line in cell.source.splitlines() if not STUB.fullmatch(line.strip())]
        if not cell.handed_out and not all(map(self.handout.has, lines)):
            self.parts[self.question].append(Part("code", cell.source.strip("\n"), number))

    def read_text(self, number: int, cell: SavedCell) -> None:
        lines = self.lines[number]
        first, first_marker = lines[0]
        supplied = not first_marker and (cell.handed_out or self.is_supplied(first, cell.source))
        if supplied and not self.label_is_ahead:
            self.opened_by = None
        typed: list[str] = []
        asking = False
        for index, (line, marker) in enumerate(lines):
            if marker and self.opens(marker, index):
                self.keep(typed, number)
                self.open(marker)
                asking = marker.kind == "heading"
                supplied, line = asking, "" if asking else marker.rest
            elif index and not asking and self.question and self.resumes_handout(lines[index:]):
                self.keep(typed, number)
                self.opened_by, supplied = None, True
            mixed = supplied or self.question == ELSEWHERE
            if cell.handed_out or (mixed and (self.handout.resembles(line) if words(line) else not typed)):
                continue
            typed.append(COLAB_BADGE.sub("", line.replace(PLACEHOLDER, "")))
        # A question that shares no line with any known handout is an unknown version of it, and not the answer.
        unknown_version = asking and self.label_is_ahead and not self.handout.share(cell.source.partition("\n")[2])
        self.keep(typed, number, ELSEWHERE if unknown_version else None)

    def is_supplied(self, first_line: str, source: str) -> bool:
        if self.question:
            asked = word_pairs(self.finder.questions[self.question].text)
            if len(word_pairs(source) & asked) > len(word_pairs(source)) / 2:
                return False  # the student quotes the question
        known_heading = first_line.startswith("#") and len(words(first_line)) > 1 and self.handout.has(first_line)
        return known_heading or self.handout.share(source) > 0.6

    def resumes_handout(self, lines: list[tuple[str, Marker | None]]) -> bool:
        """Whether the handout's next section starts here, in a cell that was merged with the answer."""
        if not lines[0][0].startswith("#") or not self.handout.has(lines[0][0]):
            return False
        following = next((line for line, _ in lines[1:] if words(line)), None)
        return following is not None and self.handout.resembles(following)

    def opens(self, marker: Marker, index: int) -> bool:
        """Whether the line starts that question's answer, and does not just mention it."""
        current = self.opened_by
        if marker.kind == "heading":
            return True
        if marker.kind == "label" and (index == 0 or (current and current.number == marker.number)):
            return True
        if marker.number not in self.names:
            return False
        blank = not any(part.kind == "text" for part in self.parts[self.names[marker.number]])
        if current is None:
            return True
        if current.number == marker.number:
            return blank and index == 0
        return blank and (current.kind == "retyped" or marker.number not in self.anchored)

    def open(self, marker: Marker) -> None:
        self.opened_by = marker
        if marker.kind == "label":
            self.labels_ahead.discard(marker.number)
        self.lead_up.setdefault(self.question, tuple(self.recent_code[-LEAD_UP:]))
        self.recent_code = []

    def keep(self, typed: list[str], number: int, question: str | None = None) -> None:
        """Move the lines into the open answer, or into the given one."""
        if source := "\n".join(typed).strip("\n").rstrip():
            part = Part("text", source, number, raw=self.cells[number - 1].kind == "raw")
            self.parts[self.question if question is None else question].append(part)
        typed.clear()


def within_limit(parts: list[Part]) -> Iterator[Part]:
    room = MAX_ANSWER
    for part in parts:
        if len(part.source) > room:
            yield msgspec.structs.replace(part, source=part.source[:room])
            yield Part("text", CUT)
            return
        room -= len(part.source)
        yield part
