"""What grading learns from one notebook. This is pure data, and light to import."""

from msgspec import Struct

from labkit.checking.verdict import Verdict


class Output(Struct, omit_defaults=True):
    """What one cell gave when the grader ran it."""

    text: str = ""
    cut: bool = False  # the cell printed more than `text` holds
    error: str = ""
    figures: list[bytes] = []  # PNG


class Assessment(Struct, omit_defaults=True):
    verdicts: dict[str, Verdict] = {}  # on the exercises that carry points
    notes: list[str] = []  # for the student and the instructor
    flags: list[str] = []  # reasons for the instructor to look
    code: dict[str, str] = {}  # each exercise's source, as graded
    accidents: list[str] = []  # those of the notes that say nothing of credit
    outputs: dict[int, Output] = {}  # by the cell's place in the notebook, from 1; absent if the cell was not run
