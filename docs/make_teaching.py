"""Write docs/teaching.md from the labs themselves: python docs/make_teaching.py"""

import re
from pathlib import Path

from labkit.checking.keys import load_key
from labkit.probes import Checks
from labkit_teach.course import Course, LabFiles
from labkit_teach.questions import questions

PAGE = Path(__file__).resolve().with_name("teaching.md")
ACTIVITIES = ("Practice", "Predict", "Explore", "Compare with")
INTRODUCTION = """# Teaching

<!-- Generated from the labs by docs/make_teaching.py. -->

Every lab has four parts: dataset questions, implementing the model, evaluation, and hyperparameter questions. Labs 1
to 6 build on one another. Labs 7 to 9 need only lab 1, and lab 10 assesses them. The times are estimates that no class
has measured yet.

Labs 1 to 9 also have work without points. In *Practice*, students draw with seaborn or answer a question with pandas,
and the result is checked. *Predict* is a concept question that explains each wrong answer. *Explore* is a slider that
runs the student's own function, and *Compare with* runs a library's version beside it. No graded exercise depends on
these.

Under each lab stand the diagnoses of a known mistake in its three weightiest exercises. `solutions/mistakes/` holds
them all, and after grading, the class report counts those that your own students made.
"""


def activities(lab: LabFiles) -> list[str]:
    """A table of the work without points, by the notebook's headings; no lines if there is none."""
    text = "\n".join(cell.source for cell in lab.cells if cell.kind == "markdown")
    titles = {kind: re.findall(rf"(?m)^#### {kind}:? (.*)", text) for kind in ACTIVITIES}
    rows = [f"| {kind} | {' · '.join(found)} |" for kind, found in titles.items() if found]
    return ["| Without points | |", "| --- | --- |", *rows, ""] if rows else []


def section(lab: LabFiles) -> str:
    opening, records = lab.cells[0].source, load_key(lab.secret_key)["records"]
    exercises, written = Checks.load(lab.checks).graded.values(), questions(lab.cells).values()
    lines = [f"#{opening.splitlines()[0]}", "", " ".join(re.findall(r"(?:Allow|You need) .*?\.(?=\s|$)", opening))]
    lines += ["", "Students learn to", "", *re.findall(r"(?m)^- .*", opening), ""]
    lines += activities(lab)
    lines += [
        f"{len(exercises)} exercises carry {sum(exercise.points for exercise in exercises):g} points, and "
        f"{len(written)} written questions {sum(question.points for question in written):g}. "
        f"{sum(len(record['mistakes']) for record in records.values())} mistakes are diagnosed, such as:",
        "",
    ]
    for exercise in sorted(exercises, key=lambda exercise: -exercise.points)[:3]:
        lines += [f"- `{exercise.name}`: {m['why']}" for m in records[exercise.name]["mistakes"].values()][:1]
    return "\n".join(lines) + "\n"


def page() -> str:
    return "\n".join([INTRODUCTION, *map(section, Course(PAGE.parents[1]).labs())])


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
