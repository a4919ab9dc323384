"""Made-up classes, and the instructor's commands run in this process."""

import csv
import io
import zipfile
from functools import cache

import pytest
from click.testing import CliRunner
from helpers import FULL, LAB, ROOT, quick

from examples.made_up import SLIPS, notebook
from labkit.commands import main
from labkit.notebook import code, read_cells
from labkit_teach.batch import secret_key
from labkit_teach.grading.assess import Assessor, Work
from labkit_teach.grading.settings import Settings
from labkit_teach.questions import questions
from labkit_teach.records.folder import open_record
from labkit_teach.records.gradebook import Gradebook

QUESTIONS = questions(LAB.cells)
WRITTEN = dict.fromkeys(QUESTIONS, "1")
MOST = FULL + sum(question.points for question in QUESTIONS.values())
TOTAL = FULL + len(WRITTEN)  # of the right notebook with these marks
SLIP = 0.5  # what the one slip costs


@cache
def work(slip=False, **answers):
    slips = [SLIPS["textbook sigmoid"]] if slip else []
    return notebook(quick(*slips, answers={int(name[1:]): text for name, text in answers.items()}))


@cache
def real_assessments():
    works = [(code(read_cells(content)), Work(content)) for content in (work(), work(slip=True))]
    return dict(Assessor(LAB, secret_key(LAB), Settings()).assess_all(works))


@pytest.fixture
def remembered_runs(monkeypatch):
    """These classes hand in the same two programs again and again. Each is really run, once for all the tests."""
    known = real_assessments()
    monkeypatch.setattr(Assessor, "warm_up", lambda self: None)
    monkeypatch.setattr(
        Assessor, "assess_all", lambda self, works, jobs: ((t, known[code(read_cells(w.notebook))]) for t, w in works)
    )


def run(*arguments, fails=False):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert (result.exit_code != 0) == fails, result.output
    return result.output


def grade(out, *arguments, course=ROOT, fails=False):
    return run("grade", *arguments, "--out", out, "--course", course, fails=fails)


def download(path, contents):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in contents.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return path


def write_csv(path, rows, encoding="utf-8-sig", **style):
    csv.writer(text := io.StringIO(), **style).writerows(rows)
    path.write_bytes(text.getvalue().encode(encoding))
    return path


def table(path):
    return list(csv.reader(io.StringIO(path.read_bytes().decode("utf-8-sig"), newline="")))


def column(out, title):
    header, *rows = table(out / "grades.csv")
    return {row[0]: row[header.index(title)] for row in rows}


def totals(out):
    return {name: float(total) for name, total in column(out, "total").items() if total not in ("pending", "")}


def on_desk(out, name, *marks, marker="desk"):
    with open_record(out) as record:
        book = Gradebook(record)
        return book.save(book.find(name).key, *marks, marker=marker)


def row_of(out, name):
    with open_record(out) as record:
        return Gradebook(record).find(name)
