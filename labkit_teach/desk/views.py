"""The desk's pages."""

from flask import Blueprint, abort, redirect, request
from markupsafe import Markup
from werkzeug import Response

from labkit_teach.desk.changes import typed_points
from labkit_teach.desk.differences import differences
from labkit_teach.desk.queues import Queue, is_blank, open_flags
from labkit_teach.desk.state import Desk
from labkit_teach.export.report import Report
from labkit_teach.export.rubric import Rubric
from labkit_teach.export.templating import macros, templates
from labkit_teach.export.work import Work
from labkit_teach.hashing import value_hash
from labkit_teach.records.gradebook import Row


def views(desk: Desk) -> Blueprint:
    routes, book = Blueprint("views", __name__), desk.book

    def link(row: Row, queue: str = "students") -> str:
        return f"/mark/{queue}/{desk.alias(row)}"

    def page(template: str, **context: object) -> str:
        shared = {"desk": desk, "book": book, "lab": book.lab, "queues": desk.queues, "here": ""}
        helpers = {"link": link, "label": desk.label, "differences": differences, "hashed": value_hash}
        helpers |= {"typed_points": typed_points, "is_blank": is_blank, "open_flags": open_flags}
        return templates("labkit_teach.desk").get_template(template).render(shared | helpers | context)

    def queue_named(name: str) -> Queue:
        return desk.queues.get(name) or abort(404, "The lab has no such question.")

    @routes.get("/")
    def overview() -> str:
        return page("overview.html", finished=None)

    @routes.get("/next/<name>")
    @routes.get("/next/<name>/<alias>")
    def next_waiting(name: str, alias: str = "") -> Response | str:
        queue = queue_named(name)
        row = queue.next_waiting(desk.by_alias.get(alias))
        return redirect(link(row, name)) if row else page("overview.html", finished=queue)

    @routes.get("/mark/<name>/<alias>")
    def mark(name: str, alias: str) -> str:
        queue, row = queue_named(name), desk.row(alias)
        context = {"queue": queue, "row": row, "work": Work(book.record, row), "here": name}
        if question := book.lab.questions.get(name):
            whole = request.headers.get("X-Desk") != "live"  # after a change, the answer is on the screen already
            return page("question.html", question=question, rubric=Rubric.read(question.rubric), whole=whole, **context)
        return page("student.html", **context)

    @routes.get("/exercises/<name>/<alias>")
    def exercises(name: str, alias: str) -> str:
        """A look at the student's page, from which marking goes on in the same queue."""
        row = desk.row(alias)
        return page("student.html", queue=queue_named(name), row=row, work=Work(book.record, row), here=name)

    @routes.get("/notebook/<name>/<alias>")
    def notebook(name: str, alias: str) -> str:
        row = desk.row(alias)
        helpers = book.record.helpers(row.attempt) if row.attempt else {}
        sources = {file: content.decode(errors="replace") for file, content in helpers.items()}
        work = Work(book.record, row)
        return page("notebook.html", queue=queue_named(name), row=row, work=work, helpers=sources, here=name)

    @routes.get("/students")
    def students() -> str:
        return page("students.html", rows=book.rows if desk.shows_names else desk.rows, here="students")

    @routes.get("/report")
    def class_report() -> str:
        def answer(row: Row, question: str) -> Markup:
            return Markup(macros().answer(Work(book.record, row), question))

        report = Report(book.lab, book.rows if desk.shows_names else desk.rows)
        alike = report.alike_answers({name: report.alike_keys(name) for name in book.lab.questions})
        return page("class.html", report=report, alike=alike, answer=answer, here="report")

    return routes
