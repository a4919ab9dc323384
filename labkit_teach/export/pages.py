"""The static pages: feedback for each student, the review of written answers, and the class report.

A class may have a thousand students and change by one mark, so what was rendered last time is kept and reused.
"""

from collections.abc import Callable
from functools import cache, cached_property, partial
from pathlib import Path
from urllib.parse import quote

import msgspec
from markupsafe import Markup

from labkit import files
from labkit_teach.export import markup
from labkit_teach.export.report import Report
from labkit_teach.export.rubric import Rubric
from labkit_teach.export.templating import macros, templates
from labkit_teach.export.work import Work
from labkit_teach.grading.saved import Picture
from labkit_teach.hashing import bytes_hash, value_hash
from labkit_teach.records.gradebook import Gradebook, Row
from labkit_teach.records.store import Record

CACHE = ".labkit/pages.cache"


class Rendered(msgspec.Struct):
    """One student's answers as review.html shows them."""

    answers: dict[str, str]
    figures: list[str]  # the files in figures/ that they refer to


class Cache(msgspec.Struct):
    """Each piece under a hash of what it was made from. The file may be deleted at any time."""

    design: str = ""  # of the lab and of the code that renders it
    pages: dict[str, str] = {}  # by path
    rendered: dict[str, Rendered] = {}
    alike_among: str = ""
    alike: dict[str, list[list[str]]] = {}


@cache
def renderer_hash() -> str:
    here = Path(__file__).parent
    return bytes_hash(b"".join(path.read_bytes() for path in sorted([*here.glob("*.py"), *here.glob("templates/*.*")])))


def load_cache(path: Path, design: str) -> Cache:
    try:
        kept = msgspec.msgpack.decode(path.read_bytes(), type=Cache)
    except FileNotFoundError, msgspec.DecodeError:
        return Cache()
    return kept if kept.design == design else Cache()


class Pages:
    def __init__(self, record: Record, book: Gradebook, out: Path) -> None:
        self.record, self.book, self.out = record, book, out
        design = value_hash(book.lab.stamp, renderer_hash())
        self.old, self.new = load_cache(out / CACHE, design), Cache(design)
        self.figures = {path.name for path in out.glob("figures/*")}

    def write_all(self) -> None:
        for row in self.book.rows:
            work = Work(self.record, row)
            self.write(f"feedback/{row.page}", row.stamp, "feedback.html", partial(dict, row=row, work=work))
            self.render_answers(row, work)
        self.new.alike_among, self.new.alike = self.old.alike_among, self.old.alike
        everything = value_hash([row.stamp for row in self.book.rows])
        self.write("report.html", everything, "report.html", self.report)
        shown = value_hash(everything, sorted(self.new.rendered))
        self.write("review.html", shown, "review.html", lambda: {"answer": self.answer})
        self.remove_leftovers()
        files.write(self.out / CACHE, msgspec.msgpack.encode(self.new))

    def write(self, name: str, stamp: str, template: str, context: Callable[[], dict[str, object]]) -> None:
        self.new.pages[name] = stamp
        if self.old.pages.get(name) != stamp or not (self.out / name).is_file():
            files.write(self.out / name, templates().get_template(template).render(self.shared | context()))

    @cached_property
    def shared(self) -> dict[str, object]:
        questions = self.book.lab.questions
        return {
            "book": self.book,
            "lab": self.book.lab,
            "asked": {name: markup.markdown(question.text) for name, question in questions.items()},
            "rubrics": {name: Rubric.read(question.rubric) for name, question in questions.items()},
            "link": lambda row: f"feedback/{quote(row.page)}",
            "label": lambda row: row.name,
        }

    def render_answers(self, row: Row, work: Work) -> None:
        kept = self.old.rendered.get(row.result.stamp)
        if kept is None or not self.figures.issuperset(kept.figures):
            figures: list[str] = []
            work.address = lambda picture: self.file_for(picture, figures)
            show = macros().answer
            kept = Rendered({name: str(show(work, name)) for name in self.book.lab.questions}, figures)
            if work.text(""):
                kept.answers[""] = str(show(work, ""))
        self.new.rendered[row.result.stamp] = kept

    def answer(self, row: Row, question: str) -> Markup:
        return Markup(self.new.rendered[row.result.stamp].answers.get(question, ""))

    def file_for(self, picture: Picture, figures: list[str]) -> str:
        """A picture's address in figures/. An SVG gets no file, since one that is opened can run scripts."""
        if picture.media_type not in markup.EXTENSIONS:
            return markup.embedded(picture)
        figures.append(name := f"{picture.name}.{markup.EXTENSIONS[picture.media_type]}")
        if name not in self.figures:
            files.write(self.out / "figures" / name, picture.decoded())
            self.figures.add(name)
        return f"figures/{name}"

    def report(self) -> dict[str, object]:
        report = Report(self.book.lab, self.book.rows)
        self.new.alike_among = value_hash([(row.key, row.result.stamp) for row in report.graded])
        if self.new.alike_among != self.old.alike_among:
            self.new.alike = {name: report.alike_keys(name) for name in self.book.lab.questions}
        return {"report": report, "alike": report.alike_answers(self.new.alike), "answer": self.answer}

    def remove_leftovers(self) -> None:
        for page in self.out.glob("feedback/*.html"):
            if f"feedback/{page.name}" not in self.new.pages:
                page.unlink()
        before, now = ({name for kept in c.rendered.values() for name in kept.figures} for c in (self.old, self.new))
        for name in self.figures & (before - now):
            (self.out / "figures" / name).unlink()


def write_pages(record: Record, book: Gradebook, out: Path) -> None:
    Pages(record, book, out).write_all()
