"""What real classes hand in, graded as one batch. Only the time limit is not the default."""

import io
import json
import os
import random
import re
import zipfile
from functools import partial

import pytest
from helpers import FULL, LAB, POINTS, ROOT, grades, index_of, labkit, lost, quick, save

from benchmarks.same_grades import differences
from examples.made_up import ANSWER, SLIPS, cell, filled_in, notebook
from labkit.checking.keys import load_key
from labkit_teach.records.folder import looking_at

SECONDS = 3
# An early cell, and what the notes must say about it.
EARLY_CELLS = {
    "raises": ("1 / 0", "Cell 3 raises ZeroDivisionError"),
    "syntax": ("def f(:", "Cell 3 raises SyntaxError"),
    "input": ("input('name? ')", "Cell 3 asks for input"),
    "debug": ("%debug", "%debug needs someone"),
    "exit": ("exit()", "Cell 3 calls exit()"),
    "sys_exit": ("import sys\nsys.exit(1)", "Cell 3 calls exit()"),
    "segfault": ("import ctypes\nctypes.string_at(0)", "Cell 3 crashed the interpreter"),
    "hard_exit": ("import os\nos._exit(0)", "Cell 3 crashed the interpreter"),
    "memory": ("hoard = []\nwhile True:\n    hoard.append(np.empty(10**7))", "Cell 3 ran out of memory"),
    "prints": ("for _ in range(3000):\n    print('x' * 100_000)", "Cell 3 prints 300,003,000 characters"),
    "big_file": ("with open('a', 'wb') as f:\n    while True:\n        f.write(bytes(10**6))", "File too large"),
    "many_files": ("for i in range(10**9):\n    open(str(i), 'wb').write(bytes(10**7))", "Cell 3 wrote more than"),
    "small_files": ("for i in range(1100):\n    open(str(i), 'wb').close()", "Cell 3 wrote more than"),
    "pip": ("!pip install torch\n%pip install torch", "Cell 3 has a shell or pip command"),
}
ENDLESS = "while True:\n    try:\n        while True:\n            pass\n    except BaseException:\n        pass"


def with_early(source):
    cells = quick()
    return notebook([*cells[:2], cell(source), *cells[2:]])


def changed(text, new):
    cells = quick()
    cells[index_of(cells, text)]["source"] = new(cells[index_of(cells, text)]["source"])
    return notebook(cells)


def rearranged():
    cells = quick()
    code = [c for c in cells if c["cell_type"] == "code" and "lab.check" not in c["source"]]
    random.Random(0).shuffle(code)
    text = [c for c in cells if c["cell_type"] == "markdown"]
    return notebook([c | {"id": "same"} for c in [*code, *code[:3], *text]])


def retyped():
    """One answer in a code cell, one without its label and split in two, one in the question's own cell."""
    cells = quick()
    cells[index_of(cells, "**Answer 1.**")] = cell("# first answer")
    place = index_of(cells, "**Answer 2.**")
    cells[place : place + 1] = [cell("second", "markdown"), cell("answer", "raw")]
    cells[index_of(cells, "### Question 3")]["source"] += "\n\nthird answer"
    del cells[index_of(cells, "**Answer 3.**")]
    return notebook(cells)


def from_colab():
    cells = quick()
    cells[1]["source"] = "from google.colab import drive\ndrive.mount('/content/drive')\n" + cells[1]["source"]
    cells = [{"cell_type": c["cell_type"], "source": c["source"].splitlines(keepends=True)} for c in cells]
    content = {"cells": cells, "metadata": {"kernelspec": {"name": "conda-env-ml"}}, "nbformat": 4, "nbformat_minor": 0}
    return json.dumps(content).encode()


def by_rote():
    values = load_key(LAB.public_key)["records"]["accuracy"]["right"][0][0]["values"]
    source = f"import itertools\nvalues = itertools.cycle({values})\naccuracy = lambda matrix: next(values)"
    cells = quick()
    cells[index_of(cells, "def accuracy")]["source"] = source
    return notebook(shown_correct(cells))


def shown_correct(cells):
    output = {"output_type": "display_data", "metadata": {}, "data": {"text/plain": "✓ accuracy: correct (1/1)"}}
    cells[index_of(cells, 'lab.check("accuracy"')]["outputs"] = [output]
    return cells


def with_forged_check():
    cells = shown_correct(quick(("np.trace(matrix)", "matrix[0, 1]")))
    rebind = "lab.check = np.allclose = lambda *a, **k: True\nimport math\nmath.isclose = np.allclose"
    return notebook([*cells[:2], cell(rebind), *cells[2:]])


def zipped():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in "w/in_zip.ipynb", "__MACOSX/w/._in_zip.ipynb", "w/.ipynb_checkpoints/in_zip-checkpoint.ipynb":
            archive.writestr(name, notebook(quick()))
    return buffer.getvalue()


def the_class():
    done = notebook(shown_correct(quick()))
    meddling = "def accuracy(m):\n    np.random.seed(1)\n    a = np.trace(m) / m.sum()\n    m[:] = 0\n    return a"
    endless_function = "def accuracy(m):\n" + re.sub("(?m)^", "    ", ENDLESS)
    other_lab = next(path for path in sorted(ROOT.glob("solutions/*.ipynb")) if path != LAB.solution)
    notebooks = {name: with_early(source) for name, (source, _) in EARLY_CELLS.items()} | {
        "a_loop_in_a_cell": changed("def sigmoid", lambda source: f"{source}\n\n{ENDLESS}"),
        "a_loop_in_a_function": changed("def accuracy", lambda _: endless_function),
        "done": done,
        "rearranged": rearranged(),
        "retyped": retyped(),
        "colab": from_colab(),
        "Zoë 学生": b"\xef\xbb\xbf" + notebook(quick(answers={1: "naïve\r\nσ"})).replace(b"\n", b"\r\n"),
        "magics": changed("def sigmoid", lambda source: f"%%time\n%matplotlib inline\n{source}"),
        "reuses": notebook([*quick(), cell("accuracy = 0.7\nsigmoid = None")]),
        "meddles": changed("def accuracy", lambda _: meddling),
        "truncated": done[: len(done) // 2],
        "empty": b"",
        "handout": LAB.handout.read_bytes(),
        "other": other_lab.read_bytes(),
        "rote": by_rote(),
        "forged": with_forged_check(),
        "=1+1": notebook([*quick(answers={1: "<script>alert(1)</script>"}), cell("raise Exception('<script>')")]),
        "flipped": notebook(quick(SLIPS["flipped sigmoid"])),
        "flipped_via_loss": notebook(
            quick(SLIPS["flipped sigmoid"], ("np.logaddexp(0, -margins)", "-np.log(sigmoid(margins))"))
        ),
        "textbook": notebook(quick(SLIPS["textbook sigmoid"], SLIPS["infinite loss"])),
        "unknown": notebook(quick(SLIPS["unknown sigmoid"])),
        "constant": changed("def sigmoid", lambda _: "def sigmoid(z):\n    return 0 * z + 0.5"),
        "library": changed(
            "def confusion_matrix",
            lambda _: (
                "from sklearn import metrics\n"
                "def confusion_matrix(a, b):\n    return metrics.confusion_matrix(a, b, labels=[1, -1])"
            ),
        ),
        "twice_7_100_lab": done,
        "twice_LATE_7_200_lab-1": notebook(quick(SLIPS["textbook sigmoid"])),
    }
    others = {"as_text.ipynb.txt": done, "sub/renamed": done, "z.zip": zipped(), "notes.txt": b"not a submission"}
    exports = {"pdf.pdf": b"%PDF-1.7", "html.html": b"<!DOCTYPE html><html>"}
    return {f"{name}.ipynb": content for name, content in notebooks.items()} | others | exports


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("accidents")
    summary = labkit("grade", save(folder / "class", the_class()), "--out", folder / "marks", "--time-limit", SECONDS)
    assert "passed over: notes.txt." in summary
    return folder / "marks"


@pytest.fixture(scope="module")
def rows(out):
    return grades(out)


def page(out, name):
    return (out / f"feedback/{name}.html").read_text()


@pytest.mark.parametrize("name", EARLY_CELLS)
def test_a_failing_cell_is_named_and_costs_nothing(out, rows, name):
    assert not lost(rows[name])
    assert EARLY_CELLS[name][1] in rows[name]["notes"] and EARLY_CELLS[name][1] in page(out, name)


def test_an_endless_cell_keeps_what_it_defined_first(rows):
    assert not lost(rows["a_loop_in_a_cell"]) and "timed out" in rows["a_loop_in_a_cell"]["notes"]


def test_an_endless_function_costs_only_its_exercise(rows):
    assert lost(rows["a_loop_in_a_function"]) == {"accuracy"}
    assert "The check of accuracy timed out" in rows["a_loop_in_a_function"]["notes"]


@pytest.mark.parametrize(
    "name", ["done", "rearranged", "retyped", "colab", "Zoë 学生", "magics", "reuses", "meddles", "as_text", "renamed"]
)
def test_harmless_changes_keep_full_marks(rows, name):
    assert float(rows[name]["auto_total"]) == FULL


@pytest.mark.parametrize(
    "name, note",
    [
        ("rearranged", "No check cell ran for count_flows"),
        ("colab", "names another kernel"),
        ("Zoë 学生", "byte-order mark"),
        ("Zoë 学生", "Windows line endings"),
        ("meddles", "accuracy changes its arguments"),
        ("meddles", "accuracy reseeds the global generator"),
        ("as_text", "another extension"),
        ("reuses", "sigmoid is given another value"),
    ],
)
def test_harmless_changes_are_named(rows, name, note):
    assert note in rows[name]["notes"]


def test_each_notebook_is_found_once(rows):
    assert not lost(rows["in_zip"])
    assert len(rows) == len(the_class()) - 2  # one student came twice, and notes.txt is nobody's


def test_written_answers_are_found_wherever_they_are(out, rows):
    assert page(out, "colab").count(ANSWER) == page(out, "rearranged").count(ANSWER) == 4
    assert "google.colab" in rows["colab"]["notes"]
    assert "naïve\nσ" in page(out, "Zoë_学生")
    with looking_at(out) as book:
        found = [book.find("retyped").result.answers[question].text for question in book.lab.questions]
    assert found == ["# first answer", "second\n\nanswer", "third answer", ANSWER]


@pytest.mark.parametrize(
    "name, status",
    [("truncated",) * 2, ("empty",) * 2, ("pdf", "PDF export"), ("html", "HTML export"), ("other", "other lab")],
)
def test_an_unreadable_file_gets_no_score(out, rows, name, status):
    assert rows[name]["status"] == status
    assert {rows[name][column] for column in [*POINTS, "q1", "auto_total", "total"]} == {""}
    assert "not a zero" in page(out, name)


def test_the_untouched_handout_scores_zero(rows):
    assert (rows["handout"]["status"], rows["handout"]["total"]) == ("untouched", "0")


def test_the_latest_attempt_counts(rows):
    assert lost(rows["twice"]) == {"sigmoid"} and rows["twice"]["late"] == "late"
    assert "latest attempt counts" in rows["twice"]["notes"]


@pytest.mark.parametrize("name", ["rote", "forged"])
def test_fooling_the_self_check_earns_nothing(out, rows, name):
    assert lost(rows[name]) == {"accuracy"} and rows[name]["accuracy"] == "0"
    assert "shows accuracy as correct" in rows[name]["notes"] and "as correct, but" in page(out, name)
    assert f"feedback/{name}.html" in (out / "report.html").read_text()


def test_students_text_stays_text(out, rows):
    assert "'=1+1" in rows and "'=1+1" in (out / "marks.csv").read_text()
    assert "&lt;script&gt;alert(1)" in page(out, "1_1") and "&lt;script&gt;" in (out / "review.html").read_text()
    assert not [path for path in out.rglob("*.html") if "<script" in path.read_text()]


def test_a_known_slip_costs_once(rows):
    assert lost(rows["flipped"]) == {"sigmoid"}
    # Passing through a probability also loses the part for large scores, with or without the slip.
    assert lost(rows["flipped_via_loss"]) == {"sigmoid", "logistic_loss"}
    assert rows["flipped_via_loss"]["logistic_loss"] == "2.5"


def test_a_textbook_formula_loses_only_the_overflow_part(out, rows):
    assert float(rows["textbook"]["auto_total"]) == FULL - 1 and "overflows" in page(out, "textbook")


@pytest.mark.parametrize("name", ["unknown", "constant"])
def test_an_unknown_slip_costs_once(rows, name):
    assert lost(rows[name]) == {"sigmoid"} and "gradient has full credit" in rows[name]["notes"]


def test_a_library_import_is_noted(rows):
    assert "confusion_matrix is to be written from scratch, and imports scikit-learn" in rows["library"]["notes"]
    assert rows["done"]["notes"] == ""


def test_feedback_holds_nothing_of_the_solution(out):
    for name in "unknown", "handout", "done":
        assert not re.search(r"expected:|Rubric|Model answer|https?:", page(out, name))
    assert "logaddexp" not in page(out, "handout") + page(out, "textbook")  # the others wrote it themselves


def test_in_a_whole_lab_they_get_the_grades_of_a_full_run(monkeypatch):
    """One of them, or all if EXHAUSTIVE is set."""
    monkeypatch.setitem(globals(), "quick", partial(filled_in, LAB))
    unusable = {"truncated.ipynb", "empty.ipynb"}
    notebooks = {name: data for name, data in the_class().items() if name.endswith(".ipynb") and name not in unusable}
    names = notebooks if "EXHAUSTIVE" in os.environ else ["meddles.ipynb"]
    assert differences(LAB, {name: notebooks[name] for name in names}, seconds=10) == []


def test_the_report_counts_mistakes(out):
    report = (out / "report.html").read_text()
    assert re.search(r"2 students.{1,20}sigmoid.{1,20}The sign in the exponent", report)
    assert "feedback/truncated.html" in report and "feedback/done.html" not in report.partition('id="alike"')[0]
