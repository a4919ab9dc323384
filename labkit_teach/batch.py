"""`labkit grade`, from the submissions to the closing summary."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import batched
from pathlib import Path

import click

from labkit.checking.keys import Key, load_key
from labkit.errors import LabkitError
from labkit_teach.course import Course, LabFiles
from labkit_teach.export.refresh import listing, refresh
from labkit_teach.grading.answers import AnswerFinder
from labkit_teach.grading.assess import Assessor, Work
from labkit_teach.grading.settings import Settings
from labkit_teach.grading.trial import require_isolation
from labkit_teach.hashing import value_hash
from labkit_teach.intake.attempts import GRADED, Attempt, version_of
from labkit_teach.intake.files import File, Recogniser
from labkit_teach.intake.roster import Roster, read_roster
from labkit_teach.intake.submissions import Entry, arrivals, main_lab, whose
from labkit_teach.intake.uploads import collect
from labkit_teach.questions import questions
from labkit_teach.records.decisions import Decisions
from labkit_teach.records.folder import exports_lock, has_record, open_record
from labkit_teach.records.gradebook import Gradebook
from labkit_teach.records.lab import Lab
from labkit_teach.records.marks_file import MarksFile
from labkit_teach.records.store import Record, Result, encode
from labkit_teach.sheets import some
lazy from labkit_teach.authoring.solution import run_solution

AT_ONCE = 25  # uploads stored in one write, which keeps a desk that is open waiting for about 0.1 s


@dataclass
class Options:
    out: Path
    lab: str | None
    jobs: int | None
    settings: Settings
    roster: Path | None
    column: str | None
    decisions: Decisions


def secret_key(lab: LabFiles) -> Key:
    if lab.secret_key not in lab.stale_keys():
        return load_key(lab.secret_key)
    click.echo(
        f"{lab.name} has changed since it was built. Running its solution; `labkit build` saves this wait.", err=True
    )
    return run_solution(lab).secret_key


def description(assessor: Assessor) -> Lab:
    exercises = {name: exercise.points for name, exercise in assessor.checks.graded.items()}
    records = assessor.key["records"]
    return Lab(
        name=assessor.lab.name,
        exercises=exercises,
        questions=questions(assessor.lab.cells),
        mistakes={
            name: {mistake: known["why"] for mistake, known in records[name]["mistakes"].items()}
            for name in exercises
            if name in records
        },
        assessed=assessor.checks.assessed,
    )


class Batch:
    def __init__(self, course: Course, options: Options, cleanup: ExitStack) -> None:
        self.course, self.options, self.cleanup = course, options, cleanup
        self.assessors: dict[str, Assessor] = {}
        self.named = course.labs((options.lab,))[0].name if options.lab else None
        self.earlier: Gradebook | None = None
        record = cleanup.enter_context(open_record(options.out)) if has_record(options.out) else None
        if record and record.setting("lab", Lab):
            self.earlier = Gradebook(record)
            # Before anything is added: these marks are for the answers and the numbering that were shown.
            with exports_lock(options.out):
                MarksFile(self.earlier).take_in()

    def assessor(self, lab_name: str) -> Assessor:
        if lab_name not in self.assessors:
            [lab] = self.course.labs((lab_name,))
            assessor = Assessor(lab, secret_key(lab), self.options.settings)
            self.assessors[lab_name] = self.cleanup.enter_context(closing(assessor))
        return self.assessors[lab_name]

    def look_at(self, inputs: Sequence[Path]) -> Iterator[File]:
        """The libraries start to load at the first new notebook, while the others are read."""
        recogniser = Recogniser(self.course.labs(), self.earlier.attempts.values() if self.earlier else ())
        expected = self.earlier.lab.name if self.earlier else self.named
        for file in map(recogniser.look_at, collect(inputs, skip=self.options.out)):
            if not self.assessors and file.status == GRADED and file.lab and file.version not in recogniser.seen:
                self.assessor(expected or file.lab).warm_up()
            yield file

    def lab_of(self, entries: list[Entry]) -> str:
        """One lab's marks must never be taken for another's."""
        owner = self.earlier.lab.name if self.earlier else None
        name = self.named or main_lab(entries, owner)
        if owner and name != owner:
            raise LabkitError(
                f"{self.options.out} holds the marks of {owner}, not {name}. "
                "Choose another --out, or name the lab with --lab."
            )
        return name

    def run(self, inputs: Sequence[Path]) -> str:
        options, labs = self.options, self.course.labs()
        files = list(self.look_at(inputs))
        entries, passed_over = whose(files, labs)
        if inputs and not entries:
            raise LabkitError(f"There is no notebook in {', '.join(map(str, inputs))}.")
        if not inputs and not self.earlier:
            raise LabkitError(f"{options.out} holds no marks yet. Name the submissions to grade.")
        lab_name = self.lab_of(entries)
        roster = self.earlier.roster if self.earlier else None
        roster = read_roster(options.roster, lab_name, options.column) if options.roster else roster
        if roster and roster.system == "canvas":
            entries = whose(files, labs, {person.id for person in roster.people}).entries

        assessor = self.assessor(lab_name)
        record = self.earlier.record if self.earlier else self.cleanup.enter_context(open_record(options.out, True))
        record.describe(description(assessor))
        if roster:
            record.set("roster", roster)
        store(record, entries, lab_name)
        book = Gradebook(record)
        options.decisions.apply(book)
        ran, unchanged = assess(book, assessor, options.jobs)
        return "\n".join([headline(book, ran, unchanged), *listing(book, refresh(book)), *remarks(book, passed_over)])


def store(record: Record, entries: list[Entry], lab_name: str) -> None:
    with exports_lock(record.folder):  # two commands must not both name the same new student
        earlier = record.attempts()
        new = arrivals(entries, lab_name, record.students(), earlier)
        with record.transaction():
            for student in new.students:
                record.add_student(student)
        for some_attempts in batched(new.attempts, AT_ONCE, strict=False):
            with record.transaction():
                for attempt, entry in some_attempts:
                    store_files(record, attempt, entry)
        migrated = {(attempt.student, attempt.version): attempt for attempt in earlier.values() if not attempt.arrival}
        with record.transaction():
            for attempt, _ in new.attempts:
                if placeholder := migrated.get((attempt.student, attempt.version)):
                    record.remove_attempt(placeholder)
                record.add_attempt(attempt)


def store_files(record: Record, attempt: Attempt, entry: Entry) -> None:
    uploads = {attempt.helpers[name]: upload for name, upload in entry.helpers.items()}
    for version, upload in (
        uploads.items() if attempt.problem else [*uploads.items(), (attempt.version, entry.file.upload)]
    ):
        if not record.has_blob(version):
            if version_of(content := upload.read()) != version:
                raise LabkitError(f"{upload.name} changed while it was being read. Run the command again.")
            record.add_blob(content, version)


def assess(book: Gradebook, assessor: Assessor, jobs: int | None) -> tuple[int, int]:
    """Run what has no result for the lab as it is today. Returns how many were run, and how many were not.

    Each result is stored as it arrives, so an interrupted run loses only those under way.
    """
    record, finder = book.record, AnswerFinder(assessor.lab)
    context, done = value_hash(assessor.context, finder.context), record.contexts()
    wanted = book.to_run
    todo = [a for work, a in wanted.items() if done.get(work) != context and record.has_blob(a.version)]

    def works() -> Iterator[tuple[tuple[str, bytes], Work]]:
        for attempt in todo:
            notebook = record.stored_blob(attempt.version)
            yield (attempt.work, notebook), Work(notebook, record.helpers(attempt))

    if todo:
        with click.progressbar(assessor.assess_all(works(), jobs), len(todo), "Running", show_pos=True) as finished:
            for (work, notebook), found in finished:
                result = Result(verdicts=found.verdicts, code=found.code, notes=found.notes, flags=found.flags)
                result.answers = finder.find(notebook)
                with record.transaction():
                    result.assessment = record.add_blob(encode(found))
                    record.add_result(work, context, result, book.lab)
        record.announce()
        book.update()
    return len(todo), len(wanted) - len(todo)


def headline(book: Gradebook, ran: int, unchanged: int) -> str:
    statuses = Counter(row.status for row in book.rows for _ in range(len(row.people) or 1))
    counts = ", ".join(f"{count} {status}" for status, count in statuses.most_common())
    students = f"{statuses.total()} student{'' if statuses.total() == 1 else 's'}"
    return f"{book.lab.name}: {students} ({counts or 'none left'}). Ran {ran}; {unchanged} unchanged."


def remarks(book: Gradebook, passed_over: list[str]) -> Iterator[str]:
    if passed_over:
        yield f"These files are not notebooks, and were passed over: {some(passed_over)}."
    if book.roster and not book.roster.target:
        yield f"The roster has no assignment's column to fill in. {import_advice(book.roster)}"
    if old := [row.name for row in book.rows if row.status == GRADED and not book.record.has_blob(row.version)]:
        yield f"These keep their results from labkit 0.1.0 until you give their files again: {some(old)}."
    untimed = [row for row in book.rows if row.attempt and not row.time and row.students[0].system != "canvas"]
    if book.policy.due and untimed:
        names = some(row.name for row in untimed)
        yield f"These count as in time, since nothing says when they came (see `handed in` in marks.csv): {names}."
    if book.policy.penalty.amount and not book.policy.due and any(row.time for row in book.rows):
        yield "There is a late penalty but no due time. Give one with --due."
    yield f"To mark, run: labkit mark {book.record.folder}"


def import_advice(roster: Roster) -> str:
    if roster.system:
        return "Create the assignment, and export the gradebook again."
    return "For an import file, give your LMS's gradebook export, or Moodle's grading worksheet."


def grade_batch(course: Course, inputs: Sequence[Path], options: Options) -> str:
    """Adds the submissions to the record, writes the exports, and returns the summary."""
    if options.settings.isolation != "none":
        require_isolation([course.root / "solutions", options.out, *inputs], course.root / "data")
    with ExitStack() as cleanup:
        return Batch(course, options, cleanup).run(inputs)
