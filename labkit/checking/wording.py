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


def lines(*texts: str) -> str:
    """Those that are not empty, each once."""
    return "\n".join(dict.fromkeys(filter(None, texts)))


def add_findings(verdict: Verdict, findings: list[Finding]) -> None:
    words = [finding.why or RULES["words"][finding.name].format(*finding.details) for finding in findings]
    if findings and findings[0].why and not findings[-1].why:
        words[0] = RULES["words"]["two slips"].format(words[0])
    verdict.message = lines(verdict.message, *words)
    verdict.descriptions |= {finding.name: finding.why or finding.name for finding in findings}
    verdict.mistakes = list(verdict.descriptions)


def explain(verdict: Verdict, failure: Failure, findings: list[Finding]) -> None:
    """A known mistake speaks for itself. Anything else comes with the part's title and the first missed case."""
    if findings and findings[-1].name in failure.record["mistakes"] and not verdict.settled:
        verdict.blame = []
    else:
        heading = "Advice, which costs no points" if verdict.settled else "Not yet right"
        verdict.message = f"{heading}: {failure.part.title}."
        verdict.example, verdict.expected = missed_case(failure, findings)
    add_findings(verdict, findings)
    if verdict.blame:
        verdict.message += f"\nIf it uses `{verdict.blame[0]}`, which is not right yet, mend that first."
    elif verdict.undiagnosed:
        verdict.message += "\n" + RULES["words"]["what to try"]
        if failure.exercise.hints:
            verdict.message += " " + RULES["words"]["has hints"].format(failure.exercise.name)


def missed_case(failure: Failure, findings: list[Finding]) -> tuple[str, str]:
    """What anyone may see, and what graded feedback leaves out. A diagnosis beside a value gives the answer away."""
    given = failure.given[failure.case]
    if failure.case >= len(failure.got):
        return lines(given, failure.error), ""
    if is_plot(failure.right[0]):
        return given, ""
    yours = lines(given, f"yours:    {failure.show(failure.got[failure.case])[:600]}")
    expected = "" if failure.secret else f"expected: {failure.show(failure.right[failure.case])[:600]}"
    return ("", lines(yours, expected, findings[-1].figure)) if findings else (yours, expected)


def try_example(verdict: Verdict, example: Trial, answer: Any) -> None:
    """Add advice to a correct verdict if the answer fails the example in its docstring."""
    seen = attempt(answer, example["inputs"])
    if not same(seen["values"], [example["value"]], 1e-3, 1e-4):
        verdict.message = lines(RULES["words"]["fails its example"], verdict.message)
        given = [f"{name} = {show(value)}" for name, value in example["inputs"].items()]
        yours = seen.get("error") or f"yours:    {show(seen.get('returned'))}"
        verdict.expected = lines(*given, yours, f"expected: {show(example['value'])}")
