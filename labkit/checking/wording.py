"""Putting a diagnosis into a verdict's words."""

from typing import Any

from labkit.checking.diagnosis import Failure
from labkit.checking.evidence import RULES
from labkit.checking.figures import is_plot
from labkit.checking.keys import Trial
from labkit.checking.relations import Finding
from labkit.checking.values import same, show
from labkit.checking.verdict import Verdict
from labkit.probes import attempt


def add_findings(verdict: Verdict, findings: list[Finding]) -> None:
    lines = [finding.why or RULES["words"][finding.name].format(*finding.details) for finding in findings]
    if findings and findings[0].why and not findings[-1].why:
        lines[0] = RULES["words"]["two slips"].format(lines[0])
    verdict.message = "\n".join(dict.fromkeys([verdict.message, *lines])).strip()
    verdict.descriptions |= {finding.name: finding.why or finding.name for finding in findings}
    verdict.mistakes = list(verdict.descriptions)


def explain(verdict: Verdict, failure: Failure, findings: list[Finding]) -> None:
    """With a diagnosis, the student's value would give the expected one away, so the two are then kept together."""
    if findings and findings[-1].name in failure.record["mistakes"] and not verdict.settled:
        verdict.blame = []
    else:
        heading = "Advice, which costs no points" if verdict.settled else "Not yet right"
        verdict.message = f"{heading}: {failure.part.title}."
        verdict.example = failure.record["given"][failure.failed[0]][failure.case]
        if failure.case >= len(failure.got):
            verdict.example = f"{verdict.example}\n{failure.error}".strip()
        elif not is_plot(failure.right[0]):
            yours, right = (failure.show(values[failure.case])[:600] for values in (failure.got, failure.right))
            verdict.example, verdict.expected = f"{verdict.example}\nyours:    {yours}".strip(), f"expected: {right}"
            if findings:
                verdict.example, verdict.expected = "", f"{verdict.example}\n{verdict.expected}"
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
