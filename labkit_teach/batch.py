"""`labkit grade`, from the submissions to the closing summary."""

import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import click

from labkit import files
from labkit.checking.keys import Key, load_key
from labkit.errors import LabkitError
from labkit.probes import Checks
from labkit_teach.authoring.solution import run_solution
from labkit_teach.course import Course, LabFiles
from labkit_teach.export import lms
from labkit_teach.grading import assess
from labkit_teach.grading.settings import Settings
from labkit_teach.grading.stored import Assessment, Assessor
from labkit_teach.grading.trial import require_isolation
from labkit_teach.intake.submissions import File, find_files, main_lab, submissions
from labkit_teach.questions import questions
from labkit_teach.records.gradebook import Gradebook, Row
from labkit_teach.records.marks import MarksFile


@dataclass
class Options:
    out: Path
    lab: str | None
    jobs: int | None
    seconds: float
    isolate: bool
    worksheet: Path | None


def claim_folder(out: Path, lab: str) -> None:
    """One lab's marks must never be taken for another's."""
    label = out / ".labkit/lab"
    if label.is_file() and (owner := label.read_text()) != lab:
        raise LabkitError(
            f"{out} holds the marks of {owner}, not {lab}. Choose another --out, or name the lab with --lab."
        )
    files.write(label, lab)
    for folder in out, out / "feedback", out / "figures":
        for draft in folder.glob(".*.draft"):
            draft.unlink()


def secret_key(lab: LabFiles) -> Key:
    if lab.secret_key not in lab.stale_keys():
        return load_key(lab.secret_key)
    click.echo(
        f"{lab.name} has changed since it was built. Running its solution; `labkit build` saves this wait.", err=True
    )
    return run_solution(lab).secret_key


def assess_all(assessor: Assessor, lab: LabFiles, todo: dict[str, File], jobs: int | None) -> dict[str, Assessment]:
    """In parallel. Each result is stored as it arrives, so an interrupted run loses only those under way."""
    works = ((file, assess.Work(file.upload.read())) for file in todo.values())
    with click.progressbar(assessor.inner.assess_all(works, jobs), len(todo), "Running", show_pos=True) as finished:
        return {file.version: assessor.keep(file, result) for file, result in finished}


def some(names: list[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")


def grade_batch(course: Course, inputs: Sequence[Path], options: Options) -> str:
    """Writes everything into the output folder, and returns the summary."""
    out, data = options.out, course.root / "data"
    if options.isolate:
        require_isolation([course.root / "solutions", out, *inputs], data)
    named = course.labs((options.lab,))[0].name if options.lab else None
    worksheet = lms.Worksheet(options.worksheet) if options.worksheet else None
    found, passed_over = find_files(inputs, course.labs(), skip=out)
    lab = LabFiles(course.root, named or main_lab(found))
    handed_in = submissions(found, lab.name)

    key, checks, written = secret_key(lab), Checks.load(lab.checks), questions(lab.cells)
    exercises = {name: exercise.points for name, exercise in checks.graded.items()}
    claim_folder(out, lab.name)
    marks_file = MarksFile(out / "marks.csv", {name: question.points for name, question in written.items()}, exercises)
    marks_file.read()  # a slip in it should be reported now, not after the run

    settings = Settings("sandbox" if options.isolate else "none", options.seconds)
    assessor = Assessor(assess.Assessor(lab, key, settings), out)
    notebooks = {s.file.version: s.file for s in handed_in if s.status == "graded"}
    done = {version: stored for version, file in notebooks.items() if (stored := assessor.stored(file))}
    if todo := {version: file for version, file in notebooks.items() if version not in done}:
        done |= assess_all(assessor, lab, todo, options.jobs)
    for outdated in out.glob(".labkit/*/"):
        if outdated != assessor.folder:
            shutil.rmtree(outdated)

    marks, strays = marks_file.merge(handed_in)
    rows = [Row(s, done.get(s.file.version, Assessment()), marks[s.student.key], exercises, written) for s in handed_in]
    book = Gradebook(lab.name, exercises, written, rows)
    statuses = ", ".join(f"{count} {status}" for status, count in Counter(s.status for s in handed_in).most_common())
    summary = [
        f"{lab.name}: {len(rows)} student{'s' * (len(rows) != 1)} ({statuses}). "
        f"Ran {len(todo)}; {len(notebooks) - len(todo)} unchanged.",
        *write_results(book, key, out, worksheet),
    ]
    if passed_over:
        summary.append(f"These files are not notebooks, and were passed over: {some(passed_over)}.")
    if strays:
        summary.append(f"marks.csv also has marks that match no submission here. They are kept: {some(strays)}.")
    return "\n".join(summary)


def write_results(book: Gradebook, key: Key, out: Path, worksheet: lms.Worksheet | None) -> list[str]:
    from labkit_teach.export.pages import write_pages

    write_pages(book, key, out)
    files.write(out / "grades.csv", book.csv())
    written = {
        "grades.csv": "the gradebook",
        "report.html": f"the class report; {len(book.to_look_at)} submissions need a look",
        "review.html": f"written answers beside their rubrics; {book.pending} pending",
        "marks.csv": "type points and comments here, then run this command again",
        "feedback": "one page for each student",
    }
    unknown = sum(row.total is None for row in book.rows)
    if text := lms.canvas(book):
        files.write(out / "canvas.csv", text)
        written["canvas.csv"] = f"for Canvas; {unknown} totals left empty"
    if worksheet:
        text, absent = worksheet.fill(book)
        files.write(out / "moodle.csv", text)
        written["moodle.csv"] = f"for Moodle, scaled to {worksheet.most}; {unknown} totals left empty"
        written["moodle.csv"] += f"; not in the worksheet: {some(absent)}" if absent else ""
    return [f"  {out / name!s:{len(str(out)) + 13}} {about}" for name, about in written.items()]
