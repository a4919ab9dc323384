"""Written answers are found whole, under their own question, and without the handout's text."""

import base64
import json
import shutil
import zipfile

import pytest
from helpers import LAB, ROOT, index_of

from examples.made_up import cell, filled_in, notebook
from labkit_teach.course import Course, LabFiles
from labkit_teach.grading.answers import CUT, AnswerFinder
from labkit_teach.handout_text import earlier_file, remember_dropped_lines

FINDER = AnswerFinder(LAB)
ANSWERS = {1: "First.", 2: "Second.", 3: "Third.", 4: "Fourth."}
EXPECTED = {f"q{number}": text for number, text in ANSWERS.items()} | {"": ""}


def texts(cells, finder=FINDER):
    return {name: answer.text for name, answer in finder.find(notebook(cells)).items()}


def text_cell(source):
    return cell(source, "markdown")


@pytest.fixture
def cells():
    return filled_in(LAB, answers=ANSWERS)


@pytest.mark.parametrize("lab", Course(ROOT).labs(), ids=lambda lab: lab.name[:5])
def test_the_first_releases_text_is_not_the_students_with_or_without_ids(lab):
    finder = AnswerFinder(lab)
    with zipfile.ZipFile(ROOT / "tests/fixtures/format1/notebooks.zip") as archive:
        old = json.loads(archive.read(f"{lab.name}.ipynb"))["cells"]
    for version in old, [{**one, "id": None} for one in old]:
        found = finder.find(notebook(version))
        written = {name: [part.source for part in found[name].parts if part.kind == "text"] for name in found}
        assert written == {name: [f"Made-up answer {name[1:]}."] for name in finder.questions} | {"": []}
        code = [part for answer in found.values() for part in answer.parts if part.kind == "code"]
        assert len(code) == (5 if lab.name.startswith("lab10") else 0)
    handout = [{**one, "id": None} for one in json.loads(lab.handout.read_bytes())["cells"]]
    assert not any(texts(handout, finder).values())


@pytest.mark.parametrize(
    "answer",
    [
        "As seen,\nAnswer 2: already showed that it overshoots.\nSo it does.",
        "Start.\n\n### Question 3 revisited\n\nMore.",
        "Start.\n\n## Question 4\n\n**Answer 2.** said so.\nQuestion 1: see there.",
        "$$\nx^2\n$$\n\n---\n\n| a | b |\n| --- | --- |\n| 1 | 2 |\n\n    indented code",
        "```\n### Question 1 (2 points): quoted\n```\nAfter.",
        FINDER.questions["q3"].text.strip() + "\n\nQuoted above, answered here.",
    ],
)
@pytest.mark.parametrize("number", [1, 3])
def test_an_answer_stays_whole(number, answer):
    assert texts(filled_in(LAB, answers=ANSWERS | {number: answer})) == EXPECTED | {f"q{number}": answer}


def test_added_cells_belong_to_the_answer(cells):
    place = index_of(cells, "**Answer 2.**") + 1
    added = ["### Question 3 revisited", "Answer 1: as I said."]
    code = "# raise labkit.NotAttempted('Question 2')\nprint(max(raw_losses))"
    cells[place:place] = [*map(text_cell, added), cell(code)]
    assert texts(cells) == EXPECTED | {"q2": "\n\n".join(["Second.", *added, code])}


def test_labels_and_headings_may_be_lost_or_retyped(cells):
    cells[index_of(cells, "**Answer 1.**")] = text_cell("First.")
    cells[index_of(cells, "**Answer 2.**")] = cell("**Answer 2.** Second.")
    del cells[index_of(cells, "### Question 3")]
    cells[index_of(cells, "**Answer 3.**")] = text_cell("answer 3: Third.")
    cells[index_of(cells, "### Question 4")]["source"] += "\n\nFourth."
    del cells[index_of(cells, "**Answer 4.**")]
    assert texts(cells) == EXPECTED


def test_all_answers_may_stand_in_one_cell_at_the_end():
    cells = json.loads(LAB.handout.read_bytes())["cells"]
    together = "\n".join(f"Answer {number}: {text}" for number, text in ANSWERS.items())
    assert texts([*cells, text_cell(f"I wrote them here.\n{together}")]) == EXPECTED | {"": "I wrote them here."}


def test_merged_cells_are_taken_apart(cells):
    first = index_of(cells, "### Question 2")
    cells[first : first + 3] = [text_cell("\n\n".join(one["source"] for one in cells[first : first + 3]))]
    assert texts(cells) == EXPECTED


def test_answers_follow_their_question_when_the_lab_is_renumbered(cells):
    for one in cells:
        for word in "### Question ", "**Answer ":
            one["source"] = one["source"].replace(f"{word}1", "\t").replace(f"{word}2", f"{word}1")
            one["source"] = one["source"].replace("\t", f"{word}2")
    assert texts(cells) == EXPECTED


def test_a_picture_stands_as_a_hash_however_it_was_pasted(cells):
    def pasted(content, attach):
        encoded = base64.b64encode(content).decode()
        address = "attachment:my%20photo.png" if attach else f"data:image/png;base64,{encoded}"
        answer = text_cell(f"**Answer 1.** ![photo]({address}) After it.")
        cells[index_of(cells, "**Answer 1.**")] = answer | {"attachments": {"my photo.png": {"image/png": encoded}}}
        return texts(cells)["q1"]

    first = pasted(b"a" * 300_000, attach=True)
    assert first == pasted(b"a" * 300_000, attach=False) != pasted(b"b", attach=True)
    assert len(first) < 80 and first.endswith("After it.")


def test_colabs_badge_is_not_the_students_text(cells):
    badge = '<img src="https://example.invalid/assets/colab-badge.svg" alt="Open In Colab"/>'
    cells.insert(0, text_cell(f'<a href="https://example.invalid/lab.ipynb" target="_parent">{badge}</a>'))
    assert texts(cells) == EXPECTED


def test_an_answer_in_a_raw_cell_is_kept_as_typed(cells):
    cells[index_of(cells, "**Answer 1.**")]["cell_type"] = "raw"
    found = FINDER.find(notebook(cells))
    assert [(part.source, part.raw) for part in found["q1"].parts + found["q2"].parts] == [
        ("First.", True),
        ("Second.", False),
    ]


def test_the_lead_up_reaches_past_checks_but_not_past_an_earlier_question(cells):
    found = FINDER.find(notebook(cells))
    above = [cells[number - 1]["source"] for number in found["q1"].lead_up]
    assert any("raw_matrix =" in source for source in above) and not any("lab.check" in source for source in above)
    assert min(found["q2"].lead_up) > found["q1"].parts[0].cell


def test_an_endless_answer_says_that_it_is_cut():
    assert texts(filled_in(LAB, answers={1: "word " * 100_000}))["q1"].endswith(CUT)


def test_a_build_remembers_the_text_that_it_drops(tmp_path, cells):
    lab = LabFiles(tmp_path, LAB.name)
    lab.handout.parent.mkdir()
    lab.solution.parent.mkdir()
    shutil.copy(LAB.solution, lab.solution)
    dropped = text_cell("### A section of old\n\nNothing like it is left today.")
    cells.insert(index_of(cells, "**Answer 1.**") + 1, dropped)
    assert "of old" in texts(cells, AnswerFinder(lab))["q1"]
    lab.handout.write_bytes(notebook([dropped]))
    remember_dropped_lines(lab, LAB.handout.read_bytes())
    assert earlier_file(lab).is_file() and texts(cells, AnswerFinder(lab)) == EXPECTED
