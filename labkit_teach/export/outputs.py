"""A code cell's results: what the grader's run gave, and what the saved notebook holds besides."""

import re
from typing import NamedTuple

from markupsafe import Markup

from labkit_teach.export import markup
from labkit_teach.grading.answers import MAX_ANSWER
from labkit_teach.grading.assessment import Output
from labkit_teach.grading.saved import Picture, SavedOutput

LONGEST_OUTPUT = 20_000  # characters
MOST_OUTPUTS = 50  # of one cell
TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
OVERWRITTEN = re.compile(r"^.*\r(?=[^\r\n])", re.M)  # as by a progress bar
INCIDENTAL = re.compile(r"\s+|\bat 0x[0-9a-fA-F]+")
CUT = Markup('<p class="missing">[Cut: the rest of this output is not shown.]</p>')


class Results(NamedTuple):
    was_run: bool = False
    rerun: Markup = Markup()
    submitted: Markup = Markup()
    only_reprinted: bool = False  # `submitted` is just another run's version of the text in `rerun`


def as_displayed(text: str) -> str:
    return OVERWRITTEN.sub("", TERMINAL_COLOUR.sub("", text))


def verbatim(text: str, style: str = "printed") -> Markup:
    text = as_displayed(text)
    shown = text[:LONGEST_OUTPUT].strip("\n")
    block = Markup('<pre class="{}">{}</pre>').format(style, shown) if shown.strip() else Markup()
    return block + CUT if len(text) > LONGEST_OUTPUT else block


def figure(picture: Picture, address: markup.Address) -> Markup:
    if not markup.can_show(picture):
        return markup.missing(f"A picture of a type that browsers do not show: {picture.media_type}")
    return Markup('<img src="{}" alt="A figure that this cell drew" loading="lazy">').format(address(picture))


def rendered(output: SavedOutput, address: markup.Address) -> Markup:
    if output.picture:
        return figure(output.picture, address)
    if output.kind == "text":
        return verbatim(output.text)
    if output.kind == "error":
        return verbatim(output.text, "printed error")
    text = output.text[:MAX_ANSWER]
    shown = markup.sanitised(text) if output.kind == "html" else markup.markdown(text)
    if not shown.striptags():
        return markup.missing("An interactive output, which only Jupyter can show.")
    return Markup('<div class="prose">{}</div>').format(shown + CUT if text != output.text else shown)


def same_words(shown: Markup, printed: str) -> re.Match[str] | None:
    """Where the run printed just what this table says. The run itself keeps a table only as plain text."""
    if len(shown) > LONGEST_OUTPUT:
        return None
    words = map(re.escape, shown.striptags().split())
    return re.search(rf"^ *{r'\s+'.join(words)} *$", printed, re.M)


def gist(text: str) -> str:
    return INCIDENTAL.sub("", as_displayed(text))


def results(run: Output | None, stored: list[SavedOutput], address: markup.Address) -> Results:
    """A student can edit a saved output, so it passes for the run's only where the run said the same."""
    output = run or Output()
    rest, printed, figures_left = output.text, gist(output.text), len(output.figures)
    rerun: list[Markup] = []
    besides: list[SavedOutput] = []
    for saved in stored[:MOST_OUTPUTS]:
        if saved.kind == "picture" and figures_left:
            figures_left -= 1
        elif saved.kind == "html" and rest and (place := same_words(table := rendered(saved, address), rest)):
            rerun += [verbatim(rest[: place.start()]), table]
            rest = rest[place.end() :]
        elif not ((saved.kind == "error" and output.error) or (saved.kind == "text" and gist(saved.text) in printed)):
            besides.append(saved)
    rerun += [verbatim(rest), CUT if output.cut and len(rest) <= LONGEST_OUTPUT else Markup()]
    rerun += [figure(Picture.from_bytes(png), address) for png in output.figures]
    rerun.append(verbatim(output.error, "printed error"))
    submitted = [*(rendered(saved, address) for saved in besides), CUT if stored[MOST_OUTPUTS:] else ""]
    only_reprinted = bool(printed) and not output.error and all(saved.kind == "text" for saved in besides)
    return Results(run is not None, Markup().join(rerun), Markup().join(submitted), only_reprinted)
