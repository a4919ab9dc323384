"""Made-up submissions for the demo, the tests and the benchmarks. No real student's work is used."""

import json
import re
from collections.abc import Mapping
from typing import Any

from labkit_teach.course import LabFiles
from labkit_teach.questions import REGION, asking, concept_calls

ANSWER = "A made-up answer."

# Ways in which students get lab 2 wrong: the text that is replaced, and what replaces it.
SLIPS = {
    "flipped sigmoid": ("np.where(z >= 0, 1, small)", "np.where(z < 0, 1, small)"),
    "textbook sigmoid": ("np.where(z >= 0, 1, small) / (1 + small)", "1 / (1 + np.exp(-z))"),
    "0/1 gradient": ("-y * sigmoid(-y * (X @ w + b))", "sigmoid(X @ w + b) - y"),
    "infinite loss": ("np.logaddexp(0, -margins)", "np.log(1 + np.exp(-margins))"),
    "sign of zero": ("np.where(X @ self.w + self.b >= 0, 1, -1)", "np.sign(X @ self.w + self.b)"),
    "unknown sigmoid": ("/ (1 + small)", "/ (2 + small)"),
}


def cell(source: str, kind: str = "code") -> dict[str, Any]:
    extra: dict[str, Any] = {"outputs": [], "execution_count": None} if kind == "code" else {}
    return {"cell_type": kind, "metadata": {}, "source": source, **extra}


def filled_in(lab: LabFiles, *slips: tuple[str, str], answers: Mapping[int, str] = {}) -> list[dict[str, Any]]:
    """The cells of a student who did the whole lab, with these slips."""
    cells = []
    for kind, source, *_ in lab.cells:
        if kind == "code":
            source = asking(concept_calls(source)) or REGION.sub(lambda region: region[1].rstrip(), source)
            for right, wrong in slips:
                source = source.replace(right, wrong)
        elif label := re.match(r"\*\*Answer (\d+)\.\*\*", source):
            source = f"{label[0]}\n\n{answers.get(int(label[1]), ANSWER)}"
        cells.append(cell(source, kind))
    return cells


def notebook(cells: list[dict[str, Any]]) -> bytes:
    metadata = {"kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"}}
    content = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(content, indent=1, ensure_ascii=False).encode()
