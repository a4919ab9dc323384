"""The grader runs only what the grade needs, and the grade is that of a full run.

benchmarks/same_grades.py makes the comparison for every known mistake and variant.
"""

import random

import pytest
from helpers import ROOT

from benchmarks.classes import Students
from benchmarks.same_grades import differences, known, notebooks_with, packed
from examples.made_up import cell
from labkit.notebook import cell_id_prefix, read_cells
from labkit.running.messages import Step
from labkit.running.scoring import code_cells
from labkit_teach.course import Course
from labkit_teach.grading.program import Program
from labkit_teach.grading.selection import Selector

# Supplied cells, of which those that start with + must run and the others must not. The last cell is the student's.
NOTEBOOKS = {
    "unrelated": ["+a = 1", "b = len(range(a))", "print(len(range(a)))"],
    "through functions": ["+def f(): return g()", "+def g(): return a", "+a = 1", "b = 2", "f()"],
    "a parameter hides a name": ["a = 1", "+def f(a): return a", "f(2)"],
    "a loop's own names": ["a = 1", "b = 2", "[a + b for a, b in []]"],
    "item": ["+a = [0]", "+a[0] = 1", "a"],
    "method": ["+a = []", "+a.append(1)", "+b = a.pop()", "a"],
    "a look at a table": ["+a = table()", "a.head()", "a"],
    "in place": ["+a = table()", "+a.round(inplace=True)", "a"],
    "view": ["+a = zeros()", "+b = a[1:]", "+b += 1", "a"],
    "view of a view": ["+a = zeros()", "+b = a.T", "+c = b[0]", "b = 0", "+c[0] = 1", "a"],
    "a name that has moved on": ["+a = zeros()", "b = a", "b = zeros()", "b[0] = 1", "a"],
    "loop over items": ["+a = [[]]", "+b = [1]", "+for p, q in zip(a, b): p.append(q)", "a"],
    "comprehension": ["+a = [[]]", "+b = [row.append(1) for row in a]", "a"],
    "swap": ["+a, b = [], []", "+c, d = b, a", "+d.append(1)", "a"],
    "changed by a function": ["+a = []", "+def f(x): x.append(1)", "+f(a)", "a"],
    "global": ["+a = 0", "+def f():\n global a\n a += 1", "+f()", "a"],
    "instance": ["+class C:\n def f(self): self.n = k", "+c = C()", "+k = 1", "+b = c.f()", "c"],
    "table of functions": ["+def f(): return a", "+t = {1: f}", "+a = 1", "t[1]()"],
    "generator": ["+import numpy as np", "+rng = np.random.default_rng(0)", "+b = rng.normal()", "rng.normal()"],
    "global generator": ["+import numpy as np", "+np.random.seed(1)", "+b = np.random.rand()", "np.random.rand()"],
    "plot settings": ["+import matplotlib.pyplot as plt", "+plt.style.use('bmh')", "plt.plot([1])", "plt.plot([2])"],
    "drawn on": [
        "+import matplotlib.pyplot as plt",
        "+def draw(ax, v): ax.plot(v)",
        "+fig, left = plt.subplots()",
        "+draw(left, [1])",
        "left",
    ],
    "a library's setting": ["+import numpy as np", "+np.set_printoptions(2)", "print(1)"],
    "a file": ["+table().to_csv('a.csv')", "open('a.csv')"],
    "query": ["+a = 1", "b = 2", "table().query('x > @a')"],
    "eval": ["+a = 1", "+b = 2", "eval('a')"],
    "magic": ["+a = 1", "b = 2", "%time print(a)"],
}


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_which_supplied_cells_are_needed(name):
    sources = dict(enumerate(NOTEBOOKS[name], 1))
    program = Program({number: source.removeprefix("+") for number, source in sources.items()})
    needed = {step.cell for step in program.needed({Step(len(sources), 0)}).steps}
    assert needed - {len(sources)} == {number for number, source in sources.items() if source.startswith("+")}


@pytest.mark.parametrize("lab", Course(ROOT).labs(), ids=lambda lab: lab.name)
def test_all_own_cells_run_and_no_supplied_figure_is_drawn(lab):
    students = Students(lab, outputs=False)
    content, selector = students.submission(0), Selector(lab, students.checks)
    program = Program(code_cells(read_cells(content)))
    plan = selector.plan(program, selector.own_cells(content, program))
    whole = plan.cells.keys() - {step.cell for step in plan.omitted}
    assert {number for number, source in program.cells.items() if "# student 0" in source} <= whole
    drawing = [plan.cells[n] for n in whole if "\nplots.s" in plan.cells[n].replace("plots.style", "")]
    assert [source for source in drawing if "# student 0" not in source] == []


def test_a_practice_plot_is_not_drawn_again_if_its_picture_was_handed_in():
    [lab] = Course(ROOT).labs(("lab06",))
    students = Students(lab)
    program = Program(code_cells(read_cells(content := students.submission(0))))
    own = Selector(lab, students.checks).own_cells(content, program)
    assert program.definition("logit_plot").cell not in own and program.definition("working_doses").cell in own


def test_mistakes_and_code_that_reads_supplied_variables_get_the_results_of_a_full_run():
    [lab] = Course(ROOT).labs(("lab06",))
    students = Students(lab)
    notebooks = notebooks_with(students, random.Random(0).sample(packed(known(lab)), 1))
    reading = students.cells(
        {
            "empirical_logit": "def empirical_logit(r, m):\n    return np.log((r + 0.5) / (len(trials) - r + 0.5))",
            "wald_test": "plain = wald_test\nwald_test = lambda *a: np.add(plain(*a), 0 * len(groups))",
        }
    )
    notebooks["reads"] = students.notebook([*reading, cell("plt.plot(interaction.p, np.random.rand(len(mice)));")])
    # Only the run can show that this one needs a supplied cell.
    cells, hidden = students.cells(), cell("calls = []\ncalls.append(lambda: len(late))")
    late = cell("late = [1, 2]") | {"id": cell_id_prefix("late = [1, 2]")}
    notebooks["hidden"] = students.notebook([hidden, *cells, late, cell("calls[0]()")])
    assert differences(lab, notebooks) == []
