"""A made-up class on lab 2 whose answers differ as a real one's do. No real student's work is used."""

import base64
import io
import json
import random
from typing import Any

from PIL import Image

from examples.made_up import SLIPS, cell, filled_in, notebook
from labkit_teach.course import LabFiles

# For each question, ways of making each point: right, muddled and wrong.
SENTENCES = {
    1: [
        [
            "Google has the higher recall ({a}) but youtube has the higher precision ({b}).",
            "They do **not** fare alike: recall is {a} for one class and {b} for the other.",
            "Both are about {a}, so the classes fare alike.",
            "| class | precision | recall |\n| --- | --- | --- |\n| youtube | {a} | {b} |\n| google | {c} | {d} |\n\n",
        ],
        [
            "The model says google too often: {n} youtube flows end up in that column.",
            "With $\\text{{recall}} = \\frac{{TP}}{{TP + FN}}$, the {n} false negatives pull it down.",
            "I think there are just {n} more of them in the data.",
        ],
    ],
    2: [
        [
            "The loss jumps from $\\log 2$ to about {n} and then swings up and down.",
            "It never converges, and ends near {n}.",
            "After {n} steps the model overfits.",
        ],
        [
            "Some features are {n} times larger, so the step\n\n$$w \\leftarrow w - \\eta \\nabla L(w)$$\n\n"
            "overshoots the minimum.",
            "A rate of 0.1 is far too big for byte counts above {n}000.",
            "My `gradient` may be off by {a}.",
        ],
        ["So an accuracy of {a} was luck; one step later it is {b}.", "Still, {a} is a good accuracy.", ""],
    ],
    3: [
        ["(a) Scaling steadies the descent, and logs lift it to {a}.", "(a) Both add about {a} of accuracy."],
        ["\n\n(b) Around {n} repeated rows land on both sides of the split.", "\n\n(b) Shuffling {n} rows is random."],
        ["\n\n(c) I would report the grouped mean, {a} ± 0.0{n}.", "\n\n(c) The best of the ten, {b}."],
    ],
    4: [
        ["- Rate 0.001 crawls, only reaching {a}.\n", "- Small rates are slow ({a}).\n"],
        ["- Rate 10 oscillates between {b} and {c}.\n", "- Big rates get to {b} fastest.\n"],
        ["- Past {n} iterations little changes, so I choose rate 1.", "- I would run {n} iterations."],
    ],
}
BORROWED = (
    "Gradient descent assumes that the slope stays roughly constant over one step, and with raw byte counts in the "
    "millions that assumption fails badly, so each update flies past the valley and lands higher on the opposite wall."
)


def answer(number: int, rng: random.Random) -> str:
    sentences = [rng.choice(ways) for ways in SENTENCES[number]]
    figures = {name: f"{rng.uniform(0.55, 0.99):.2f}" for name in "abcd"}
    text = " ".join(sentence.format(n=rng.randrange(20, 900), **figures) for sentence in sentences)
    return text.replace("\n ", "\n").replace(" \n", "\n").strip()


def picture(kind: str, width: int = 320) -> str:
    """Noise, which no format can compress, in base64."""
    size = width, width * 3 // 4
    Image.frombytes("RGB", size, random.Random(width).randbytes(3 * size[0] * size[1])).save(file := io.BytesIO(), kind)
    return base64.b64encode(file.getvalue()).decode()


def student(lab: LabFiles, seed: int, answers: dict[int, str] | None = None) -> list[dict[str, Any]]:
    """The cells of one student. Every third has a slip; the others saved the outputs that right answers give."""
    rng = random.Random(seed)
    slips = [rng.choice(list(SLIPS.values()))] if seed % 3 == 0 else []
    cells = filled_in(lab, *slips, answers={number: answer(number, rng) for number in SENTENCES} | (answers or {}))
    for one, solved in zip(cells, json.loads(lab.solution.read_bytes())["cells"]):
        if not slips and "outputs" in one and not one["source"].startswith("lab."):
            one["outputs"] = solved["outputs"]
    return cells


def varied_class(lab: LabFiles, size: int = 30) -> dict[str, bytes]:
    """Files named as Canvas names them. The first twelve students each do something unusual."""
    unusual = [
        {1: ""},
        {1: "", 3: ""},
        {2: BORROWED},
        {2: "Well. " + BORROWED.replace("badly", "completely").replace("flies", "jumps")},
        {2: f"I drew it on paper:\n\n![sketch](data:image/jpeg;base64,{picture('jpeg', 1600)})\n\nIt overshoots."},
        {2: "Here it is moving: ![steps](attachment:steps.gif)"},
        {3: "Answer 2: already showed that scale matters.\n\n### Question 3 revisited\n\nI would report the mean."},
        {4: "<script>alert(1)</script> See ![my plot](C:/labs/plot.png) for <b>rate 1</b>."},
    ]
    students = [student(lab, seed, unusual[seed] if seed < len(unusual) else None) for seed in range(max(size, 12))]
    for one in students[5]:
        if "attachment:steps.gif" in one["source"]:
            one["attachments"] = {"steps.gif": {"image/gif": picture("gif")}}
    place = next(index for index, one in enumerate(students[8]) if one["source"].startswith("**Answer 2.**")) + 1
    students[8][place:place] = [cell("plt.plot([0.7, 40, 9, 55, 12])\nprint('largest:', X.max())"), cell("X.maximum()")]
    students[10] = students[9]
    files = [notebook(cells) for cells in students]
    files[11] = files[11][:5000]
    return {f"madeup{n}_{100 + n}_{9000 + n}_lab02.ipynb": file for n, file in enumerate(files[:size], 1)}
