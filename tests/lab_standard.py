"""What every lab must meet. A lab's test class inherits these tests, and the `solution` fixture."""

import base64
import io
import json
import os
import re
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import matplotlib.pyplot as plt
import nbformat
import pytest
from nbclient import NotebookClient
from PIL import Image

from labkit.checking.figures import is_plot, offstage
from labkit.checking.judging import judge
from labkit.checking.keys import load_key
from labkit.checking.verdict import Verdict
from labkit.checking.wording import try_example
from labkit.notebook import code, read_cells
from labkit.probes import Checks
from labkit_teach.authoring.build import stale
from labkit_teach.authoring.mistakes import load_known
from labkit_teach.authoring.recorder import record, unfairness
from labkit_teach.course import Course, LabFiles
from labkit_teach.questions import REGION, questions

ROOT = Path(__file__).resolve().parents[1]
plt.switch_backend("agg")


def r_values(name):
    """Values computed by R's own routines; tests/labs/reference/README.md gives their origin."""
    return json.loads((ROOT / "tests/labs/reference/reference_values.json").read_text())[name]


def run_code(lab, data="shipped"):
    """The names that the solution's cells define."""
    namespace = {"__name__": "__main__"}
    with patch.dict(os.environ, LABKIT_DATA=data), patch.object(plt, "show", lambda: plt.close("all")):
        exec(code(lab.cells), namespace)
    plt.close("all")
    return namespace


def stored_outputs(lab):
    return [output for cell in nbformat.read(lab.solution, 4).cells for output in cell.get("outputs", [])]


class LabStandard:
    name = ""

    @pytest.fixture(scope="class")
    @classmethod
    def lab(cls):
        return LabFiles(ROOT, cls.name)

    @pytest.fixture(scope="class")
    @classmethod
    def checks(cls, lab):
        return Checks.load(lab.checks)

    @pytest.fixture(scope="class")
    @classmethod
    def namespace(cls, lab):
        return run_code(lab)

    @pytest.fixture(scope="class")
    @classmethod
    def known(cls, lab, namespace):
        with offstage():
            return load_known(lab.mistakes, namespace)

    @pytest.fixture
    def verdict_on(self, lab, checks):
        """The self-check's verdict on an answer to the named exercise."""
        key = load_key(lab.public_key)

        def verdict(name, answer):
            return judge(checks.exercises[name], key, checks.exercises[name].observe(answer, key["seed"]), {})

        return verdict

    @pytest.fixture
    def solution(self, namespace):
        return SimpleNamespace(**namespace)

    def test_generated_files_are_fresh(self, lab):
        assert stale(lab) == []

    def test_has_the_four_parts_with_hints_and_rubrics(self, lab, checks):
        text = "\n".join(cell.source for cell in lab.cells if cell.kind == "markdown")
        assert re.findall(r"(?m)^## (\d)\. ", text) == ["1", "2", "3", "4"]
        assert 8 <= len(checks.graded) <= 12
        assert all(len(exercise.hints) >= 2 for exercise in checks.exercises.values())
        written = questions(lab.cells).values()
        assert 3 <= len(written) <= 5
        for question in written:
            assert question.model_answer.strip()
            shares = re.findall(r"(?m)^- ([\d.]+) (?:point|mark)", question.rubric)
            assert sum(map(float, shares)) == question.points

    def test_names_and_points_are_those_that_stored_marks_rely_on(self, lab, checks):
        released = json.loads((ROOT / "tests/labs/reference/points.json").read_text())[lab.name]
        assert {name: item.points for name, item in (checks.graded | questions(lab.cells)).items()} == released

    def test_stored_outputs_hold_no_warning_and_every_check_passes(self, lab, checks):
        outputs = stored_outputs(lab)
        assert not [output for output in outputs if output.get("name") == "stderr"]
        texts = [output.get("data", {}).get("text/plain", "") for output in outputs]
        assert [name for name in checks.exercises if not any(t.startswith(f"✓ {name}:") for t in texts)] == []

    def test_students_draw_predict_explore_and_compare(self, lab, checks):
        if checks.assessed:
            pytest.skip("an assessed lab has no practice")
        text, program = "\n".join(cell.source for cell in lab.cells), code(lab.cells)
        key = load_key(lab.public_key)
        practice = [key["records"][name] for name in checks.exercises if name not in checks.graded]
        plots = [entry for entry in practice if is_plot(entry["right"][0][0]["values"][0])]
        assert 2 <= len(plots) < len(practice)
        assert sum("sns." in region for region in REGION.findall(program)) >= 2
        assert len(key["concepts"]) >= 3 and "plots.slider(" in program
        for heading in "Practice: ", "Predict: ", "Explore: ", "Compare with ":
            assert f"#### {heading}" in text

    def test_every_figure_has_alt_text_and_fits_a_narrow_window(self, lab):
        figures = [output for output in stored_outputs(lab) if "image/png" in output.get("data", {})]
        assert all(figure.metadata.get("image/png", {}).get("alt") for figure in figures)
        widths = [Image.open(io.BytesIO(base64.b64decode(figure.data["image/png"]))).width for figure in figures]
        assert max(widths, default=0) <= 800
        assert not any(cell.get("attachments") for cell in nbformat.read(lab.handout, 4).cells)

    def test_supplied_code_is_worth_copying(self, lab):
        supplied = code(read_cells(lab.handout.read_bytes()))
        assert re.findall(r"np\.ravel|plt\.show\(|plt\.subplots\(.*\)\[1\]", supplied) == []

    def test_recorded_values_hold_on_this_machine(self, lab, checks, namespace, known):
        for path in lab.public_key, lab.secret_key:
            assert unfairness(checks, load_key(path), namespace, known) == []

    def test_every_function_has_two_known_mistakes(self, lab, checks, namespace):
        records = load_key(lab.secret_key)["records"]
        functions = [name for name in checks.graded if callable(namespace.get(name))]
        assert [name for name in functions if len(records[name]["mistakes"]) < 2] == []

    def test_mistakes_are_told_apart_on_other_seeds(self, lab, checks, namespace, known):
        graded = replace(checks, exercises=checks.graded)
        theirs = {label: item for label, item in known.items() if item.exercise in checks.graded}
        for seed in 1, 2:
            assert unfairness(graded, record(lab, graded, namespace, theirs, seed, False), namespace, theirs) == []

    def test_differently_written_answers_pass_on_many_seeds(self, lab, checks, namespace, known):
        accepted = {label: item for label, item in known.items() if not item.why and not item.through}
        with offstage():
            variants = load_known(ROOT / f"tests/labs/variants/{lab.name}.py", namespace)
        assert {variant.exercise for variant in variants.values()} == set(checks.exercises)
        for seed in range(12):
            tried = (
                replace(checks, exercises=checks.graded) if seed else checks
            )  # plots are slow, so practice runs once
            key = record(lab, tried, namespace, accepted, seed, False)
            for label, variant in variants.items():
                if exercise := tried.exercises.get(variant.exercise):
                    verdict = judge(exercise, key, exercise.observe(variant.answer, seed), {})
                    assert verdict.state == "correct", (label, seed, verdict)
        records = load_key(lab.public_key)["records"]
        for label, variant in variants.items():
            if example := records[variant.exercise].get("example"):
                try_example(verdict := Verdict("correct"), example, variant.answer)
                assert not verdict.message, (label, verdict)

    def test_untouched_handout_runs_in_a_kernel_and_earns_nothing(self, lab):
        notebook = nbformat.read(lab.handout, 4)
        NotebookClient(notebook, shutdown_kernel="immediate").execute(cwd=lab.handout.parent)
        outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
        assert not [output for output in outputs if output.output_type == "error" or output.get("name") == "stderr"]
        assert outputs[-1].data["text/plain"].startswith("0 of ")

    def test_students_files_reveal_no_solution_of_any_lab(self, lab):
        handout = "\n".join(cell.source for cell in read_cells(lab.handout.read_bytes()))
        public = handout + lab.checks.read_text() + lab.public_key.read_text()
        regions = [r for other in Course(ROOT).labs() for cell in other.cells for r in REGION.findall(cell.source)]
        lines = {line.strip() for region in regions for line in region.splitlines() if len(line.strip()) >= 45}
        assert [line for line in lines if line in public] == []
        assert "SOLUTION" not in public
