"""Putting a diagnosis into a verdict's words."""

from typing import Any

from labkit.checking.diagnosis import Failure
from labkit.checking.evidence import RULES
from labkit.checking.figures import is_plot
from labkit.checking.keys import Trial
from labkit.checking.relations import Finding
from labkit.checking.values import form, same, show
from labkit.checking.verdict import Verdict
from labkit.probes import attempt


def add_findings(verdict: Verdict, findings: list[Finding]) -> None:
    lines = [finding.why or RULES["words"][finding.name].format(*finding.details) for finding in findings]
    if findings and findings[0].why and not findings[-1].why:
        lines[:1] = [
            f"Two slips together give exactly your values. The first, if it were alone: {lines[0]}",
            "On top of that:",
        ]
    verdict.message = "\n".join(dict.fromkeys([verdict.message, *lines])).strip()
    verdict.descriptions |= {finding.name: finding.why or finding.name for finding in findings}
    verdict.mistakes = list(verdict.descriptions)


def comparison(failure: Failure) -> tuple[str, str]:
    """The student's value in the first case that is missed, or else the error; and the expected value."""
    got, right = failure.got["values"][failure.case :], failure.right["values"][failure.case]
    if failure.misshapen:
        got, right = failure.misshapen[:1], failure.misshapen[1]
    if not got:
        return "yours:    None" if failure.got.get("returned", ...) is None else failure.got.get("error", "")[:600], ""
    text = str if failure.form_only and not failure.misshapen else form if failure.form_only else show
    return f"yours:    {text(got[0])}"[:600], f"expected: {text(right)}"[:600]


def explain(verdict: Verdict, failure: Failure, findings: list[Finding]) -> None:
    """With a diagnosis, the student's value would give the expected one away, so the two are then kept together."""
    if findings and findings[-1].name in failure.record["mistakes"] and not verdict.settled:
        verdict.blame = []
    else:
        heading = "Advice, which costs no points" if verdict.settled else "Not yet right"
        verdict.message = f"{heading}: {failure.part.title}."
        yours, expected = ("", "") if is_plot(failure.right["values"][0]) and failure.values else comparison(failure)
        example = f"{failure.record['given'][failure.failed[0]][failure.case]}\n{yours}".strip()
        verdict.example, verdict.expected = (
            ("", f"{example}\n{expected}") if findings and expected else (example, expected)
        )
    add_findings(verdict, findings)
    if verdict.blame:
        verdict.message += f"\nIf it uses `{verdict.blame[0]}`, which is not right yet, mend that first."
    elif verdict.undiagnosed:
        verdict.message += "\n" + RULES["words"]["what to try"].format(failure.exercise.name)


def try_example(verdict: Verdict, example: Trial, answer: Any) -> None:
    """Add advice to a correct verdict if the answer fails the example in its docstring."""
    seen = attempt(answer, example["inputs"])
    if not same(seen["values"], [example["value"]], 1e-3, 1e-4):
        verdict.message = f"{RULES['words']['fails its example']}\n{verdict.message}".strip()
        given = [f"{name} = {show(value)}" for name, value in example["inputs"].items()]
        yours = seen.get("error") or f"yours:    {show(seen.get('returned'))}"
        verdict.expected = "\n".join([*given, yours, f"expected: {show(example['value'])}"])
