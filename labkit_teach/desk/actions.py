"""The requests that change something. Each answers only once its marks are on disk."""

import msgspec
from flask import Blueprint, request

from labkit.errors import LabkitError
from labkit_teach.desk.changes import Change, mark_for
from labkit_teach.desk.queues import is_blank
from labkit_teach.desk.state import Desk
from labkit_teach.hashing import value_hash
from labkit_teach.records.marks import Mark

type Saved = dict[str, list[str]]


class FlagChange(msgspec.Struct):
    student: str
    version: str
    flags: list[str]  # their hashes, since a flag's text may name the student
    dealt_with: bool


class Choice(msgspec.Struct):
    """Of the marks that disagree, the one that is to stand."""

    mark: str


class Blanks(msgspec.Struct):
    question: str
    students: set[str]


class Undo(msgspec.Struct):
    ids: list[str]


def received[T](kind: type[T]) -> T:
    return msgspec.json.decode(request.get_data(), type=kind)


def actions(desk: Desk) -> Blueprint:
    routes, book = Blueprint("actions", __name__), desk.book

    def saved(marks: list[Mark]) -> Saved:
        desk.exporter.wanted.set()
        return {"ids": [mark.id for mark in marks]}

    def known(mark_id: str) -> Mark:
        if mark_id not in book.marks:
            raise LabkitError("The record has no such mark. Reload the page.")
        return book.marks[mark_id]

    @routes.post("/save")
    def save() -> Saved:
        change = received(Change)
        if change.item and change.question != book.lab.ids.get(change.item, ""):
            raise LabkitError("The questions have been renumbered since this page was shown. Reload it.")
        mark = mark_for(change, row := desk.row(change.student))
        seen = {mark.slot: change.seen}
        return saved(book.save(row.key, mark, marker=desk.marker, version=change.version, seen=seen))

    @routes.post("/flags")
    def flags() -> Saved:
        change = received(FlagChange)
        row, text = desk.row(change.student), "dealt with" if change.dealt_with else ""
        marks = [
            Mark("flag", flag, text=text) for flag in row.flags + row.dealt_flags if value_hash(flag) in change.flags
        ]
        return saved(book.save(row.key, *marks, marker=desk.marker, version=change.version))

    @routes.post("/settle")
    def settle() -> Saved:
        chosen = known(received(Choice).mark)
        return saved(book.save(chosen.student, chosen, marker=desk.marker, version=chosen.version))

    @routes.post("/blanks")
    def blanks() -> Saved:
        wanted = received(Blanks)
        if (question := wanted.question) not in book.lab.questions:
            raise LabkitError(f"The lab has no question {question!r}. Reload the page.")
        rows = [row for row in desk.queues[question].rows if desk.alias(row) in wanted.students]
        zero = Mark("points", question, 0)
        marks = [book.signed(zero, row.key, desk.marker) for row in rows if is_blank(row, question)]
        book.append(marks)
        return saved(marks)

    @routes.post("/undo")
    def undo() -> Saved:
        return saved(book.undo([known(mark_id).id for mark_id in received(Undo).ids], desk.marker))

    @routes.post("/names")
    def names() -> Saved:
        desk.shows_names = not desk.shows_names
        return {"ids": []}

    return routes
