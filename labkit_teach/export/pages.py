"""The HTML pages: feedback for each student, the review of written answers, and the class report."""

import base64
import statistics
from collections import Counter
from functools import lru_cache
from pathlib import Path
from typing import Any

import jinja2
import mistune
from latex2mathml.converter import convert
from markupsafe import Markup

from labkit import files
from labkit.checking.keys import Key
from labkit.display import inline_html
from labkit_teach.records.gradebook import Gradebook


class Renderer(mistune.HTMLRenderer):
    """For the instructor's own text only. MathML needs no script, so the pages work offline."""

    def inline_math(self, text: str) -> str:
        return str(convert(text))

    def block_math(self, text: str) -> str:
        return str(convert(text, display="block"))


def class_figures(book: Gradebook, key: Key) -> dict[str, Any]:
    graded = [row for row in book.rows if row.submission.status == "graded"]
    final = bool(graded) and all(row.total is not None for row in graded)
    scores = [(row.total if final else row.auto) or 0 for row in graded]
    most = book.max if final else book.auto_max
    verdicts = [(name, verdict) for row in graded for name, verdict in row.assessment.verdicts.items()]
    mistakes = Counter((name, mistake) for name, verdict in verdicts for mistake in verdict.mistakes)
    return {
        "graded": len(graded),
        "final": final,
        "most": most,
        "median": statistics.median(scores or [0]),
        "bands": Counter(min(int(10 * score / most), 9) for score in scores),
        "passed": {name: sum(row.points(name) == full for row in graded) for name, full in book.exercises.items()},
        "means": {name: statistics.fmean([row.points(name) or 0 for row in graded] or [0]) for name in book.exercises},
        "mistakes": [
            (count, name, key["records"][name]["mistakes"][mistake]["why"])
            for (name, mistake), count in mistakes.most_common()
        ],
    }


def write_pages(book: Gradebook, key: Key, out: Path) -> None:
    @lru_cache(maxsize=64)
    def embedded(name: str) -> str:
        content = base64.b64encode((out / "figures" / name).read_bytes()).decode()
        return f"data:image/{name.rpartition('.')[2]};base64,{content}"

    markdown = mistune.create_markdown(renderer=Renderer(), plugins=["math", "table"])
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("labkit_teach.export"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.filters.update(
        code=lambda text: Markup(inline_html(text)),
        markdown=lambda text: Markup(markdown(text)),
        embedded=embedded,
        pieces=lambda answer: [answer] if answer else [],
        g=lambda value: f"{round(value, 2):g}",
    )
    feedback = templates.get_template("feedback.html")
    for row in book.rows:
        files.write(out / "feedback" / row.page, feedback.render(book=book, row=row))
    files.write(out / "review.html", templates.get_template("review.html").render(book=book))
    files.write(
        out / "report.html", templates.get_template("report.html").render(book=book, **class_figures(book, key))
    )
