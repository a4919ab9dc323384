"""What the record knows of its lab, so that marking needs no course."""

from difflib import SequenceMatcher

import msgspec

from labkit_teach.hashing import value_hash
from labkit_teach.questions import Question

SAME_QUESTION = 0.6  # the likeness from which a question counts as an edited form of an earlier one


class Lab(msgspec.Struct, kw_only=True):
    name: str
    exercises: dict[str, float]
    questions: dict[str, Question]
    mistakes: dict[str, dict[str, str]] = {}  # by exercise and name: what the student is told
    assessed: bool = False
    # Marks are filed under a question's id, which stays when the questions are renumbered.
    ids: dict[str, str] = {}
    ever_asked: dict[str, Question] = {}  # by id, so that a question that is put back gets its marks back

    @property
    def auto_max(self) -> float:
        return sum(self.exercises.values())

    @property
    def max(self) -> float:
        return self.auto_max + sum(question.points for question in self.questions.values())

    @property
    def maxima(self) -> dict[str, float]:
        return self.exercises | {name: question.points for name, question in self.questions.items()}

    @property
    def names(self) -> dict[str, str]:
        """The questions' present names, by id."""
        return {question_id: name for name, question_id in self.ids.items()}

    @property
    def stamp(self) -> str:
        return value_hash(self)

    def following(self, earlier: Lab | None) -> Lab:
        """This lab, with each question under the id that it had in the earlier one."""
        asked = earlier.ever_asked if earlier else {}
        ids = counterparts(self.questions, asked)
        for name, question in self.questions.items():
            ids.setdefault(name, "#" + value_hash(name, question.title, question.text, len(asked)))
        ever_asked = asked | {ids[name]: question for name, question in self.questions.items()}
        return msgspec.structs.replace(self, ids={name: ids[name] for name in self.questions}, ever_asked=ever_asked)


def likeness(one: Question, other: Question) -> float:
    """From 0 to 1. The title or the text may have been rewritten, and the number only breaks ties."""

    def ratio(a: str, b: str) -> float:
        return SequenceMatcher(None, a.casefold().split(), b.casefold().split(), autojunk=False).ratio()

    if not (one.title or one.text) or not (other.title or other.text):
        return float(one.name == other.name)
    title = ratio(one.title, other.title) if one.title else 0
    text = ratio(one.text, other.text) if one.text.strip() else 0
    return 0.79 * max(title, text) + 0.2 * min(title, text) + 0.01 * (one.name == other.name)


def counterparts(these: dict[str, Question], those: dict[str, Question]) -> dict[str, str]:
    """For each key of these questions, the key of the same question among those, where there is one."""
    pairs = sorted(((likeness(these[a], those[b]), a, b) for a in these for b in those), reverse=True)
    found: dict[str, str] = {}
    for score, this, that in pairs:
        if score >= SAME_QUESTION and this not in found and that not in found.values():
            found[this] = that
    return found
