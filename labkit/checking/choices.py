"""Concept questions: how a key holds one, and the verdict on a choice."""

import base64
import json
import math
from typing import Any, TypedDict

from labkit.checking.verdict import Verdict


class Concept(TypedDict):
    points: float
    options: list[str]  # none where the answer is a number
    veiled: str  # the answer and the explanations, in base64 against a glance; empty in an assessed lab's public key


def judge_choice(concept: Concept, choice: Any) -> Verdict:
    """A wrong choice is explained, and the right one is never named."""
    options, text = concept["options"], str(choice).strip().casefold()
    wanted = f"one of {', '.join(map(json.dumps, options))}" if options else "a number"
    if choice in (..., None):
        return Verdict("not attempted", 0, f"Replace `...` with {wanted}, and run the cell again.")
    try:
        chosen = next(option for option in options if option in (text, text.strip("(). "))) if options else float(text)
    except (StopIteration, ValueError):
        return Verdict("wrong", 0, f"The answer must be {wanted}.")
    if not concept["veiled"]:
        return Verdict("well formed", 0, "It is marked after you hand in.")
    answer = json.loads(base64.b64decode(concept["veiled"]))
    for option, why in answer["why"]:  # the right one comes first
        if option == chosen or (isinstance(chosen, float) and math.isclose(option, chosen, abs_tol=answer["within"])):
            if option == answer["right"]:
                return Verdict("correct", concept["points"], why)
            return Verdict("wrong", 0, why, mistakes=[f"chose {option}"], descriptions={f"chose {option}": why})
    return Verdict("wrong", 0, answer["other"])
