"""The desk as a web application: one request at a time, each on the record as it is now."""

import threading
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIEnvironment

import msgspec
from flask import Flask, request
from werkzeug.exceptions import HTTPException

from labkit.errors import LabkitError
from labkit_teach.desk.actions import actions
from labkit_teach.desk.guard import Guard, protect
from labkit_teach.desk.state import Desk
from labkit_teach.desk.views import views
from labkit_teach.export.templating import templates
from labkit_teach.records.gradebook import Conflict

type Refusal = tuple[str | dict[str, str], int]


def refusal(message: str, status: int) -> Refusal:
    if request.method == "POST" or "X-Desk" in request.headers:
        return {"error": message}, status
    return templates("labkit_teach.desk").get_template("refused.html").render(message=message), status


def conflict(error: Conflict) -> Refusal:
    return {"error": str(error), "standing": error.standing.id if error.standing else ""}, 409


class OneAtATime(Flask):
    lock = threading.Lock()

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        with self.lock:
            return super().__call__(environ, start_response)


def create_app(desk: Desk, guard: Guard) -> Flask:
    app = OneAtATime(__package__)
    app.before_request(guard.admit)
    app.before_request(desk.update)
    app.after_request(protect)
    app.register_blueprint(views(desk))
    app.register_blueprint(actions(desk))
    app.register_error_handler(Conflict, conflict)
    app.register_error_handler(LabkitError, lambda error: refusal(str(error), 400))
    app.register_error_handler(msgspec.DecodeError, lambda error: refusal(f"The request is malformed: {error}.", 400))
    app.register_error_handler(HTTPException, lambda error: refusal(error.description, error.code))
    return app
