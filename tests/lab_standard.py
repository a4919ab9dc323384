"""What every lab must meet. A lab's test class inherits these tests, and the `solution` fixture."""

import json
import os
import re
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import matplotlib.pyplot as plt
import nbformat
import pytest
from nbclient import NotebookClient

from labkit.checking.judging import judge
from labkit.checking.keys import load_key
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

    @pytest.fixture
    def solution(self, namespace):
        return SimpleNamespace(**namespace)

    def test_generated_files_are_fresh(self, lab):
        assert stale(lab) == []

    def test_has_the_four_parts_with_hints_and_rubrics(self, lab, checks):
        text = "\n".join(cell.source for cell in lab.cells if cell.kind == "markdown")
        assert re.findall(r"(?m)^## (\d)\. ", text) == ["1", "2", "3", "4"]
        assert 8 <= len(checks.exercises) <= 12
        assert all(len(exercise.hints) >= 2 for exercise in checks.exercises.values())
        written = questions(lab.cells).values()
        assert 3 <= len(written) <= 5
        for question in written:
            assert question.model_answer.strip()
            shares = re.findall(r"(?m)^- ([\d.]+) (?:point|mark)", question.rubric)
            assert sum(map(float, shares)) == question.points

    def test_stored_outputs_hold_no_warning_and_every_check_passes(self, lab, checks):
        outputs = [output for cell in nbformat.read(lab.solution, 4).cells for output in cell.get("outputs", [])]
        assert not [output for output in outputs if output.get("name") == "stderr"]
        texts = [output.get("data", {}).get("text/plain", "") for output in outputs]
        assert [name for name in checks.exercises if not any(t.startswith(f"✓ {name}:") for t in texts)] == []

    def test_recorded_values_hold_on_this_machine(self, lab, checks, namespace):
        known = load_known(lab.mistakes, namespace)
        for path in lab.public_key, lab.secret_key:
            assert unfairness(checks, load_key(path), namespace, known) == []

    def test_every_function_has_two_known_mistakes(self, lab, namespace):
        records = load_key(lab.secret_key)["records"]
        assert [name for name in records if callable(namespace[name]) and len(records[name]["mistakes"]) < 2] == []

    def test_mistakes_are_told_apart_on_other_seeds(self, lab, checks, namespace):
        known = load_known(lab.mistakes, namespace)
        for seed in 1, 2:
            assert unfairness(checks, record(lab, checks, namespace, known, seed, False), namespace, known) == []

    def test_differently_written_answers_pass_on_many_seeds(self, lab, checks, namespace):
        accepted = {k: v for k, v in load_known(lab.mistakes, namespace).items() if not v.why and not v.through}
        variants = load_known(ROOT / f"tests/labs/variants/{lab.name}.py", namespace)
        assert {variant.exercise for variant in variants.values()} == set(checks.exercises)
        for seed in range(20):
            key = record(lab, checks, namespace, accepted, seed, False)
            for label, variant in variants.items():
                exercise = checks.exercises[variant.exercise]
                verdict = judge(exercise, key, exercise.observe(variant.answer, seed), {})
                assert verdict.state == "correct", (label, seed, verdict)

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
