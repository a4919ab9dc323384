"""Finding a student's written answers by the handout's own text, since ids and metadata do not survive."""

import re
from collections import defaultdict

from labkit.notebook import Cell
from labkit_teach.questions import HEADING, PLACEHOLDER, REGION, questions

LABEL = re.compile(r"#+ *Question +(\d+)\b.*|[#*_ ]*Answer +(\d+)(?:[.:*_]+|$) *(?P<rest>.*)", re.I)
ELSEWHERE = ""  # the key of text that stands under no question
CODE = "\0"  # stands before and after each code cell of an answer
MAX_ANSWER = 20_000


def lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


class AnswerFinder:
    """An answer runs from its question's heading to the handout's next piece of text."""

    def __init__(self, solution: list[Cell]) -> None:
        self.questions = questions(solution)
        self.given: dict[str, set[str]] = defaultdict(lambda: {PLACEHOLDER})  # the handout's lines, by question
        self.landmarks: set[str] = set()
        self.given_images = {image for cell in solution if cell.kind != "code" for image in cell.images}
        self.given_code = {cell.source.strip() for cell in solution if cell.kind == "code"}
        self.given_code -= {source for source in self.given_code if REGION.search(source)}
        question = ELSEWHERE
        for cell in (cell for cell in solution if cell.kind != "code" and cell.source.strip()):
            text = lines(REGION.sub("", cell.source))
            if heading := HEADING.match(cell.source):
                question = f"q{heading[1]}"
            elif not REGION.search(cell.source):
                question = ELSEWHERE
                self.landmarks.update(text[:1])
            self.given[question].update(text)

    def find(self, cells: list[Cell], printed: dict[int, str]) -> tuple[dict[str, str], dict[int, str]]:
        """The answers by question; and for each cell, the question that it stands under or leads up to."""
        answers: dict[str, list[str]] = defaultdict(list)
        under: dict[int, str] = {}
        question = ELSEWHERE
        for number, cell in enumerate(cells, 1):
            retyped = any(
                line in self.landmarks or "**Answer " in line or HEADING.match(line) for line in lines(cell.source)
            )
            if cell.kind == "code" and not retyped:
                given = cell.handed_out or cell.source.strip() in self.given_code
                if question and not given and "NotAttempted(" not in cell.source:
                    output = f"\nOutput:\n{printed[number]}" if number in printed else ""
                    answers[question].append(f"{CODE}{cell.source}\n{output}{CODE}" if cell.source.strip() else "")
                under[number] = question
                continue
            if handed_out := cell.handed_out:
                question = ELSEWHERE
            for line in cell.source.splitlines():
                if (label := LABEL.fullmatch(line.strip())) and (name := f"q{label[1] or label[2]}") in self.questions:
                    question, line = name, label["rest"] or ""
                elif line.strip() in self.landmarks:
                    question = ELSEWHERE
                if not handed_out and line.strip() not in self.given[question]:
                    answers[question].append(line.replace(PLACEHOLDER, ""))
            answers[question].append("")
            under[number] = question
        following = ELSEWHERE
        for number in reversed(under):
            following = under[number] = under[number] or following
        texts = {name: re.sub(r"\n{3,}", "\n\n", "\n".join(text)).strip() for name, text in answers.items()}
        cut = "\n[The rest is in the notebook.]"
        return {name: text[:MAX_ANSWER] + cut * (len(text) > MAX_ANSWER) for name, text in texts.items()}, under
