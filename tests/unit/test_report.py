"""What the class report counts as a cause, and as identical work."""

from labkit.checking.verdict import Verdict
from labkit_teach.export.report import NOT_ATTEMPTED, UNDIAGNOSED, Report
from labkit_teach.grading.answers import Answer
from labkit_teach.intake.attempts import Attempt, Choice, Student
from labkit_teach.questions import Question
from labkit_teach.records.lab import Lab
from labkit_teach.records.lateness import Policy
from labkit_teach.records.rows import Row
from labkit_teach.records.store import Result

LAB = Lab(
    name="lab",
    exercises={"mean": 2},
    questions={"q1": Question("q1", 1, "Why?", "")},
    mistakes={"mean": {"summed": "It sums."}},
)
RIGHT = Verdict("correct", 2)


def row(name, verdict=RIGHT, answer=""):
    attempt = Attempt(student=name, path=name, file_name=name, version=name, status="graded")
    result = Result(verdicts={"mean": verdict}, code={"mean": "x.mean()"}, answers={"q1": Answer.from_text(answer)})
    student = Student(key=name, system="", name=name)
    return Row(LAB, Policy(), [student], [], [attempt], [], Choice(attempt, [], []), result, [])


def names(rows):
    return "".join(row.name for row in rows)


def test_every_lost_point_has_a_cause_and_a_carried_slip_is_not_counted_again():
    verdicts = {
        "a": Verdict("not attempted"),
        "b": Verdict("wrong", mistakes=["summed"]),
        "c": Verdict("wrong"),
        "d": Verdict("crashed"),
        "e": Verdict("carried", 2, mistakes=["summed"]),
        "f": RIGHT,
    }
    mistakes = Report(LAB, [row(*each) for each in verdicts.items()]).mistakes
    found = [(mistake.description, names(mistake.rows)) for mistake in mistakes]
    assert found == [(UNDIAGNOSED, "cd"), ("It sums.", "b"), (NOT_ATTEMPTED, "a")]


def test_the_same_short_work_is_not_a_copy():
    essay = " ".join(f"word{number}" for number in range(30))
    answers = {"a": "It is biased.", "b": "It is biased.", "c": essay, "d": essay, "e": "", "f": ""}
    report = Report(LAB, [row(name, answer=answer) for name, answer in answers.items()])
    assert list(map(names, report.identical)) == ["cd"]
    assert report.alike_answers({"q1": report.alike_keys("q1")}) == []
