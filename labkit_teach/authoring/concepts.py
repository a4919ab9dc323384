"""Concept questions, from the solution's `lab.ask(...)` calls to the keys."""

import base64
import json
import math
import re
from collections.abc import Mapping
from numbers import Real
from typing import Any

from labkit.checking.choices import Concept
from labkit.checking.keys import Key, Record
from labkit.errors import LabkitError
from labkit.probes import Exercise, Part, chosen
from labkit.session import Lab
from labkit_teach.authoring.recorder import record_solution

LISTED_OPTION = re.compile(r"(?m)^[-*+ \t]*\(([a-zA-Z])\)")


def is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


def concept(right: Any, why: Mapping[Any, str], tolerance: float, points: float, text_above: str) -> Concept:
    """What a key holds of one question. `text_above` is the cell that lists its options."""
    if not (is_number(points) and is_number(tolerance) and min(points, tolerance) >= 0):
        raise LabkitError("`points` and `tolerance` must be numbers, 0 or more.")
    if not isinstance(why, Mapping) or not all(isinstance(text, str) for text in why.values()):
        raise LabkitError('`why` must give a text for each option, as in why={"a": "...", "b": "..."}.')
    explained: dict[Any, str]
    if isinstance(right, str | bool):
        right, explained = str(right).casefold(), {str(option).casefold(): text for option, text in why.items()}
        options = sorted({right, *explained, *LISTED_OPTION.findall(text_above.casefold())})
        if unexplained := [option for option in options if option not in explained]:
            raise LabkitError(f"`why` needs an explanation of the option {unexplained[0]!r}.")
        if len(options) < 2:
            raise LabkitError("`why` needs an explanation of each wrong option too.")
    elif is_number(right) and all(is_number(option) or option == "other" for option in why):
        options, explained = [], {float(option): text for option, text in why.items() if option != "other"}
        right = float(f"{float(right):.12g}")  # the same on every processor
        # The author may explain 0.33 where the solution computes one third.
        near = [option for option in explained if math.isclose(option, right, abs_tol=tolerance)]
        if len(near) > 1:
            raise LabkitError(f"{near[0]:g} and {near[1]:g} in `why` both lie within the tolerance of the answer.")
        explained[right] = explained.pop(near[0]) if near else ""
    else:
        raise LabkitError("the answer must be an option in quotes, True, False, or a number (`why` then has numbers).")
    answer = {
        "right": right,
        "within": tolerance,
        "why": sorted(explained.items(), key=lambda pair: pair[0] != right),
        "other": why.get("other", "That is not the value. Work it out again."),
    }
    return Concept(points=points, options=options, veiled=base64.b64encode(json.dumps(answer).encode()).decode())


class ConceptRecorder:
    """Listens to the questions that a solution asks while it is built."""

    def __init__(self, lab: Lab) -> None:
        self.lab, self.text_above = lab, ""
        self.concepts: dict[str, Concept] = {}
        self.records: dict[str, Record] = {}
        lab.on_ask = self.ask
        for name, exercise in list(lab.checks.exercises.items()):
            if any(part.probe is chosen for part in exercise.parts):  # from the key that this build replaces
                del lab.checks.exercises[name]

    def ask(self, name: str, right: Any, why: Mapping[Any, str] = {}, tolerance: float = 0, points: float = 0) -> None:
        if name in self.concepts or name in self.lab.checks.exercises or re.fullmatch(r"q\d+", name):
            raise LabkitError(f"the name `{name}` is taken by an exercise or another question. Choose a new one.")
        self.concepts[name] = concept(right, why, tolerance, points, self.text_above)
        if points:
            self.lab.checks.exercises[name] = exercise = Exercise(name, parts=[Part("the answer", points, chosen)])
            # Code that walks a key's records finds one for each exercise. This one holds no answer.
            self.records[name] = record_solution(exercise, "", seed=0, form_only=False)
        assert self.lab.key
        self.added_to(self.lab.key)

    def withdraw(self, namespace: Mapping[str, Any]) -> None:
        """Leave the lab with the exercises of its checks file alone, once the solution has run."""
        for name in self.records:
            if name in namespace:
                raise LabkitError(f"`{name}` names both a question with points and a variable. Rename one.")
            del self.lab.checks.exercises[name]

    def added_to(self, key: Key) -> Key:
        if self.concepts:
            key["concepts"] = {name: question.copy() for name, question in self.concepts.items()}
            key["records"] |= self.records
            for question in key["concepts"].values() if key["form_only"] else ():
                question["veiled"] = ""
        return key
