"""Verdicts as the student reads them: plain text, and HTML that suits light and dark themes."""

import html
import io
import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from labkit.checking.keys import Trial
from labkit.checking.values import in_words, same
from labkit.checking.verdict import Verdict
from labkit.probes import Exercise, attempt

GREEN, AMBER, RED, GREY, BLUE = "#009e73", "#e69f00", "#d55e00", "#888888", "#0072b2"
PRE = "margin:.5em 0 0;background:none;white-space:pre-wrap;word-break:normal;overflow-wrap:normal;overflow-x:auto"
LOOKS = {
    "correct": ("✓", GREEN),
    "well formed": ("✓", BLUE),
    "carried": ("→", AMBER),
    "partly right": ("◐", AMBER),
    "wrong": ("✗", RED),
    "crashed": ("✗", RED),
}


def inline_html(text: str) -> str:
    """Escape the text, and set what stands in backticks as code."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(text)).replace("\n", "<br>")


def publish(bundle: dict[str, Any], **options: Any) -> None:
    from IPython.display import display

    display(bundle, raw=True, **options)


def box(colour: str, title: str, message: str = "", verbatim: str = "") -> None:
    body = f"<b>{inline_html(title)}</b>"
    if message:
        body += f"<br>{inline_html(message)}"
    if verbatim:
        # A browser would break the line after the minus in 1e-05.
        unbroken = re.sub(r"\de-\d+", r'<span style="white-space:nowrap">\g<0></span>', html.escape(verbatim))
        body += f'<pre style="{PRE}">{unbroken}</pre>'
    style = f"border-left:4px solid {colour};background:{colour}18;padding:.5em .8em;line-height:1.5"
    text = "\n".join(filter(None, [title, message, verbatim]))
    page = f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{body}</div>'
    publish({"text/plain": text, "text/html": page})


def show_verdict(exercise: Exercise, verdict: Verdict, form_only: bool) -> None:
    sign, colour = LOOKS.get(verdict.state, ("○", GREY))
    score = "" if form_only or not exercise.points else f" ({verdict.points:g}/{exercise.points:g})"
    title = f"{sign} {exercise.name}: {verdict.state}{score}"
    printed = f"\n\nIt printed:\n{verdict.printed}" if verdict.printed.strip() else ""
    box(colour, title, verdict.message, (f"{verdict.example}\n{verdict.expected}".strip() + printed).strip())


def show_curves(name: str, curve: Trial, answer: Any) -> None:
    """The answer's curve beside the expected one, if it gives a number for each point."""
    from matplotlib.figure import Figure

    (variable, points), *fixed = curve["inputs"].items()
    yours, expected = attempt(answer, curve["inputs"])["values"], curve["value"]
    if in_words(yours) != in_words([points]) or same(yours, [expected], 1e-3, 1e-3):
        return
    figure, image = Figure(figsize=(4.8, 2.8), dpi=100), io.BytesIO()
    figure.set_layout_engine("none")  # fitting the labels would double the time
    ax = figure.add_axes((0.14, 0.19, 0.83, 0.69))
    ax.plot(points, expected, "--", color=BLUE, label="expected", zorder=3)
    ax.plot(points, yours[0], color=RED, label="yours")
    ax.set(xlabel=variable, title=", ".join([name, *(f"{key} = {value:g}" for key, value in fixed)]))
    room = 3 * np.ptp(expected)  # a curve that explodes must not flatten the expected one
    ax.set_ylim(*np.clip(ax.get_ylim(), min(expected) - room, max(expected) + room))
    ax.legend()
    figure.savefig(image, format="png")
    alt = f"Your {name} and the expected one, as curves over {variable}."
    publish({"image/png": image.getvalue(), "text/plain": alt}, metadata={"image/png": {"alt": alt}})


def show_hints(exercise: Exercise, count: int) -> None:
    lines = [f"{number}. {hint}" for number, hint in enumerate(exercise.hints[:count], 1)]
    box(BLUE, f"Hints for {exercise.name} ({len(lines)} of {len(exercise.hints)})", "\n".join(lines))


def summary(exercises: Iterable[Exercise], verdicts: Mapping[str, Verdict], form_only: bool) -> tuple[str, str]:
    """The total, and a table with a line for each exercise."""
    exercises = list(exercises)
    width = max(len(exercise.name) for exercise in exercises)
    lines = []
    for exercise in exercises:
        verdict = verdicts.get(exercise.name)
        state = verdict.state if verdict else "not checked"
        score = "" if form_only else f"{verdict.points if verdict else 0:>4g}/{exercise.points:<4g}"
        if not exercise.points:
            score = "practice "
        lines.append(f"{LOOKS.get(state, '○')[0]} {exercise.name:<{width}} {score} {state}")
    if form_only:
        graded = [exercise.name for exercise in exercises if exercise.points]
        settled = sum(verdicts[name].settled for name in graded if name in verdicts)
        total = f"{settled} of {len(graded)} answers are well formed"
    else:
        points = sum(verdict.points for verdict in verdicts.values())
        total = f"{points:g} of {sum(exercise.points for exercise in exercises):g} points from the self-checks"
    return total, "\n".join(lines)
