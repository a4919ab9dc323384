"""The general rules: on a small lab that has no mistakes file, and on wrong answers to the course's labs."""

import ast
import functools
import itertools
import json
import linecache
import math
import re
import tomllib
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from helpers import ROOT
from scipy.special import expit

from labkit.authoring.known import Known
from labkit.checking.evidence import RULES, habits
from labkit.checking.judging import judge
from labkit.checking.keys import load_key
from labkit.checking.relations import Finding, exact, loose, relate
from labkit.errors import LabkitError
from labkit.notebook import Cell
from labkit.probes import Case, Checks, Exercise, call
from labkit_teach.authoring.recorder import record
from labkit_teach.authoring.slips import add_slips
from labkit_teach.course import Course
from labkit_teach.syntax import statements

CELLS = itertools.count()
EACH_TERM = "each term raised to a power by itself, where the whole sum or difference should be"
SOLUTION = """
def loss(w, X, y):
    return np.mean((X @ w - y) ** 2)
def pull(w, X, y):
    return X.T @ (X @ w - y) / len(y), np.mean(X @ w - y)
def shares(w, X, y):
    e = np.exp(X)
    return e / e.sum(axis=1, keepdims=True)
"""


def run(source, names):
    """Run the source as IPython does a cell."""
    filename = f"<ipython-input-{next(CELLS)}>"
    linecache.cache[filename] = len(source), None, source.splitlines(True), filename
    exec(compile(source, filename, "exec"), names)
    return names


def verdict_on(exercise, key, answer):
    """The outcomes go through JSON, as they do between the grader's processes."""
    return judge(exercise, key, json.loads(json.dumps(exercise.observe(answer, key["seed"]))), {})


def data(f, rng):
    for n, d in (4, 3), (7, 2):
        yield call(f, w=rng.normal(size=d), X=rng.normal(size=(n, d)), y=rng.normal(size=n))


@functools.cache
def small_lab(form_only=False, with_mistake=False):
    names = run(SOLUTION, {"__name__": "__main__", "np": np, "math": math})
    checks = Checks({name: Exercise(name, ["A hint."]) for name in ("loss", "pull", "shares")}, form_only)
    checks.exercises["loss"].part("values", 1)(data)
    checks.exercises["shares"].part("values", 1)(data)
    for k in 0, 1:
        checks.exercises["pull"].part(f"item {k}", 1)(lambda f, rng, k=k: data(lambda *given: f(*given)[k], rng))
    mistake = Known("loss", lambda w, X, y: np.mean(abs(X @ w - y)), "You take absolute values.")
    lab = SimpleNamespace(sources_hash="", cells=[Cell("code", SOLUTION)])
    key = record(lab, checks, names, {"absolute": mistake} if with_mistake else {}, 1, form_only)
    add_slips([key], lab, checks, names, [])
    return checks, key, names


def tried(name, body, before="", **options):
    checks, key, names = small_lab(**options)
    names = run(before, dict(names))
    source = f"def answer(w, X, y):\n    r = X @ w - y\n    {body.replace('\n', '\n    ')}\n"
    return verdict_on(checks.exercises[name], key, run(source, names)["answer"])


@pytest.mark.parametrize(
    "name, body, rules",
    [
        ("loss", "return -np.sum(r**2)", ["negated", "too large by a count"]),
        ("loss", "return r @ r / (2 * len(y))", ["a factor of 2"]),
        ("loss", "return r @ r / (len(y) - 1)", ["too large by a ratio of counts"]),
        ("loss", "return np.sqrt(np.mean(r**2))", ["a root too many"]),
        ("loss", "return round(np.mean(r**2), 3) * 100", ["rounded", "a percentage"]),
        ("loss", "return np.mean(r**2) / np.log(2)", ["another logarithm"]),
        ("loss", "return 1 - np.mean(r**2)", ["one minus"]),
        ("loss", "return 1 / np.mean(r**2)", ["the reciprocal"]),
        ("loss", "return np.mean(r**2) + 0.3", ["an offset"]),
        ("loss", "return np.mean(r**2) * 1.7", ["a constant factor"]),
        ("loss", "return np.mean((r + 1e-4) ** 2)", ["a near miss"]),
        ("loss", "return r**2", ["not averaged"]),
        ("loss", "return np.log(-r @ r)", ["not finite"]),
        ("loss", "return 'small'", ["the wrong shape"]),
        ("loss", "return np.mean((X @ w + y) ** 2)", ["a plus where a minus belongs"]),
        ("loss", "print(np.mean(r**2))", ["prints in place of returning"]),
        ("loss", "for e in r:\n    total = e * e\n    return total", ["returns inside its loop"]),
        ("loss", "for e in r:\n    total = e * e\nreturn total / len(y)", ["keeps only the last round"]),
        ("loss", "return np.mean(r ^ 2)", ["^ for a power"]),
        ("loss", "return np.mean((X * w - y) ** 2)", ["* for @", "shapes that do not broadcast"]),
        ("loss", "return np.mean(math.exp(r))", ["math on an array"]),
        ("loss", "return np.mean(r > 0 and r < 1)", ["and, or, not on an array"]),
        ("loss", "return 1 if r > 0 else 0", ["if on an array"]),
        ("loss", "return np.mean(rr**2)", ["an undefined name"]),
        ("loss", "return r[len(r)]", ["an index out of range"]),
        ("loss", "return np.zeros(len(X), 2)", ["two arguments where one belongs"]),
        ("loss", "return np.median(r**3) + 0.1 * r[0]", []),
        ("loss", "s = 0\nfor e in r:\n    q = e * e\n    s = q\nreturn s / len(y)", ["overwrites its total"]),
        ("loss", "for e in r:\n    s = 0\n    s += e * e\nreturn s / len(y)", ["resets its total in every round"]),
        ("loss", "s = 1.0\nfor e in r:\n    s =+ e\ns = abs(s)\nreturn s", ["=+ or =- for += or -="]),
        ("loss", "s = r @ r\nreturn s / s + r[0]", ["divides a number by itself"]),
        ("loss", "far = (r > 0).astype(int)\nreturn r @ ~far", ["~ on integers"]),
        ("loss", "v = r\nv[0] = 0.3\nreturn np.sin(r).sum()", ["changes an array through a second name"]),
        ("loss", "return np.sum(r**2) / np.sqrt(len(y))", ["too large by the root of a count"]),
        ("loss", "return np.mean((X @ w - abs(y)) ** 2)", ["the absolute value of y in its place"]),
        ("loss", "return str(np.mean(r**2))", ["the wrong shape"]),
        ("loss", "return np.trapz(r)", ["a name that the library lacks"]),
        ("loss", "return np.mean(r, squared=True)", ["an unknown keyword"]),
        ("loss", "return answer(w, X, y)", ["calls itself without end"]),
        ("loss", "return r[w > 0].mean()", ["a mask of another length"]),
        ("loss", "return r[r > 99].max()", ["nothing left to reduce"]),
        ("loss", "return (r > 0) - (y > 0)", ["arithmetic on True and False"]),
        ("loss", "return np.mean((X @ w) ** 2 - y**2)", [EACH_TERM]),
        ("loss", "return np.mean(r) ** 2", ["a power applied after the mean, and not to each term"]),
        ("shares", "return np.exp(X) / np.exp(X)", ["always the same"]),
        ("shares", "return X", ["gives an input back"]),
        ("shares", "return np.exp(X) / X.sum(axis=1, keepdims=True) ** 4", ["a factor that varies"]),
        ("shares", "P = shares(w, X, y)\nP[-1] = 0\nreturn P", ["an end is never filled"]),
        ("pull", "pass", ["returns nothing"]),
        ("pull", "return X.T @ r / len(y)", ["only one of the results"]),
        ("pull", "return r.mean(), X.T @ r / len(y)", ["reversed"]),
        ("pull", "return X.T @ r / len(y), r.sum()", ["too large by a count"]),
        ("shares", "return shares(w, X, y).T", ["transposed"]),
        ("shares", "return shares(w, X, y).ravel()", ["in another shape"]),
        ("shares", "return shares(w, X, y)[:-1]", ["the last entry is missing"]),
        ("shares", "return np.exp(X) / np.exp(X).sum(axis=1)", ["keepdims is missing"]),
        ("shares", "return np.exp(X) / np.exp(X).sum(axis=0)", ["the wrong axis"]),
    ],
)
def test_rules_need_no_mistakes_file(name, body, rules):
    verdict = tried(name, body)
    assert verdict.mistakes == rules == list(verdict.descriptions) and not verdict.settled
    assert verdict.undiagnosed == (not rules) == ("lab.hint" in verdict.message)


def test_every_rule_has_words():
    assert {*RULES["code"], *RULES["errors"]} <= set(RULES["words"])


def test_a_relation_is_found_in_one_column():
    right = [[[1.37, 2.91, 0.4141], [0.2, 7.7, 3.1415], [5.5, 0.13, 2.718]]]
    got = [[[a, b, math.log(c)] for a, b, c in right[0]]]
    assert relate(exact, got, right, []) == [Finding("the logarithm", ("Your result[:, 2]",))]


@pytest.mark.parametrize(
    "code",
    [
        "for e in r:\n    if e > 9:\n        return 0\nreturn 1",
        "s = 0\nfor e in r:\n    s = s + e\nreturn s",
        "s = 0\nfor row in X:\n    t = 0\n    for e in row:\n        t += e\n    s += t\nreturn s",
        "best = np.inf\nfor e in r:\n    if e < best:\n        best, at = e, 1\nreturn best",
        "best, at = np.inf, 0\nfor e in r:\n    if e < best:\n        at, best = 1, e\nreturn best",
        "b = np.zeros(2)\nfor e in r:\n    b = b - 0.1 * e\nreturn b",
        "return ((r > 0) & (y == 1)) ^ (y > 2), (y > 0) ^ 1, r / (r + 1), 2 * r / r + 1, r[0] / r[1] + 1",
    ],
)
def test_sound_code_has_no_fault(code):
    source = f"def answer(X, r, y):\n    {code.replace('\n', '\n    ')}\n"
    assert not habits(run(source, {"__name__": "__main__"})["answer"]).keys() & RULES["code"]


@pytest.mark.parametrize(
    "body, ignores",
    [
        ("return np.random.permutation(x)", True),
        ("rng = np.random.default_rng(0); return rng.permutation(x)", True),
        ("return rng.permutation(x) if len(x) else np.random.choice(x)", True),
        ("return rng.permutation(x)", False),
        ("rng = np.random.default_rng(rng); return rng.permutation(x)", False),
        ("return stats.permutation_test([x], max, rng=rng)", False),
        ("np.random.seed(rng.integers(99)); return np.random.permutation(x)", False),
    ],
)
def test_ignoring_the_generator(body, ignores):
    answer = run(f"def answer(x, rng):\n    {body}\n", {"__name__": "__main__"})["answer"]
    assert ("ignores rng" in habits(answer)) == ignores


def test_a_graded_value_with_no_inputs_is_not_given_away():
    checks = Checks({"total": Exercise("total")}, False)
    checks.exercises["total"].part("the total", 1)(lambda value, rng: [Case({}, value)])
    key = record(SimpleNamespace(sources_hash="", cells=[]), checks, {"total": 4.321}, {}, 1, False)
    verdict = verdict_on(checks.exercises["total"], key, -4.321)
    assert (verdict.state, verdict.mistakes, verdict.expected) == ("wrong", [], "")
    assert "Next:" in verdict.message and "lab.hint" not in verdict.message  # it has no hints


def test_a_relation_combines_with_a_known_mistake():
    assert tried("loss", "return np.sum(abs(r))", with_mistake=True).mistakes == ["absolute", "too large by a count"]


def test_a_notebook_variable_is_named_in_place_of_the_mistake_that_it_mimics():
    verdict = tried("loss", "return np.sum(r**2) / n", before="n = 1")
    assert verdict.mistakes == ["reads a notebook variable"] and "`n`" in verdict.message
    assert tried("loss", "return -TWO * np.mean(r**2) / 2", before="TWO = 2").mistakes == ["negated"]


def test_what_was_returned_is_shown_and_not_what_the_probe_made_of_it():
    assert "TypeError" not in str(tried("pull", "pass"))
    assert re.search(r"yours: +\[[^,]+,[^,]+,[^,]+\]\n", tried("pull", "return X.T @ r / len(y)").expected)


@pytest.mark.parametrize(
    "body", ["return -r @ r", "return np.mean(r**2) + 0.3", "return 1.7 * np.mean(r**2)", "return r**2"]
)
def test_graded_feedback_holds_no_value_from_which_to_work_the_expected_one_out(body):
    verdict = tried("loss", body)
    assert verdict.mistakes and not verdict.example and "yours" in verdict.expected
    assert not re.search(r"\d\.\d", verdict.message)


def test_an_assessed_lab_judges_and_diagnoses_form_alone():
    assert tried("loss", "return -np.mean(r**2)", form_only=True).state == "well formed"
    verdict = tried("pull", "return X.T @ r / len(y)", form_only=True)
    assert verdict.mistakes == ["the wrong shape"] and not re.search(r"expected:.*\d\.\d", verdict.expected)
    assert "slips" not in small_lab(form_only=True)[1]["records"]["loss"]


@pytest.mark.parametrize(
    "got, right",
    [
        ([2.0], [1.0]),  # twice, or one more?
        ([4.0, 4.0], [2.0, 2.0]),
        ([-1.5, 3.0], [1.5, 3.0]),  # negated in one case only
        ([[0.0, 1, 0, 0, 1, 1]], [[1.0, 0, 0, 0, 1, 1]]),
        ([math.inf, 0.3], [0.5, 0.7]),
    ],
)
def test_coincidences_say_nothing(got, right):
    assert relate(exact, got, right, []) + relate(loose, got, right, []) == []


def test_a_right_answer_is_told_of_harmful_habits_and_keeps_its_points():
    verdict = tried("loss", "y -= X @ w\nreturn np.mean(y**2)")
    assert (verdict.state, verdict.points, verdict.mistakes) == ("correct", 1, ["changes its input"])


@pytest.mark.parametrize("value", [{"<table>": 1}, {"<plot>": 3}, [[], [[1]]], {}, "x" * 9, [None, 1], math.nan])
def test_no_value_breaks_the_judge(value):
    checks, key, _ = small_lab()
    assert judge(checks.exercises["loss"], key, [{"values": [value] * 2, "returned": value}], {}).points == 0


def test_keys_of_format_1_are_read_and_newer_ones_refused(tmp_path):
    checks, key, names = small_lab()
    old = {field: key["records"]["loss"][field] for field in ("needs", "given", "right", "mistakes", "carried")}
    path = tmp_path / "key.json"
    path.write_text(json.dumps({"digest": "ab", "seed": 1, "form_only": False, "records": {"loss": old}}))
    assert load_key(path)["sources_hash"] == "ab"
    negated = verdict_on(checks.exercises["loss"], load_key(path), lambda *given: -names["loss"](*given))
    assert negated.mistakes == ["negated"]
    path.write_text(json.dumps(key | {"format": 3}))
    with pytest.raises(LabkitError, match="newer labkit"):
        load_key(path)


@functools.cache
def course_lab(name):
    """With the solution's definitions alone, which are quick to run."""
    (lab,) = Course(ROOT).labs((name,))
    code = [node for cell in lab.cells if cell.kind == "code" for node in statements(cell.source)]
    source = "\n".join(ast.unparse(node) for node in code if isinstance(node, ast.FunctionDef))
    return Checks.load(lab.checks), [load_key(lab.public_key), load_key(lab.secret_key)], source


ANSWERS = tomllib.loads(Path(__file__).with_name("wrong_answers.toml").read_text())["answer"]


@pytest.mark.parametrize("answer", ANSWERS, ids=lambda answer: f"{answer['lab']}-{answer['exercise']}")
def test_wrong_answers_are_named_in_the_self_check_and_in_grading(answer):
    checks, keys, source = course_lab(answer["lab"])
    names = run(answer["code"], run(source, {"__name__": "__main__", "np": np, "math": math, "expit": expit}))
    for key in keys:
        verdict = verdict_on(checks.exercises[answer["exercise"]], key, names[answer["exercise"]])
        assert verdict.mistakes and re.search(answer["says"], verdict.message), verdict.message
