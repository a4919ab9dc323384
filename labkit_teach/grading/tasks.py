"""What the grader asks of the processes that it starts, and what only they say."""

from msgspec import Struct

from labkit.running.messages import Job, Step
from labkit_teach.grading.settings import Isolation


class Setup(Struct):
    """The same for every process of a batch."""

    checks: str
    data: str
    isolation: Isolation
    memory: int


class Fork(Struct):
    folder: str
    imports: list[str]  # for the server to load first


class Task(Job, kw_only=True):
    omitted: set[Step] = set()  # statements that are not needed


class FirstPass(Task, tag=True, kw_only=True):
    pass


class SecondPass(Task, tag=True, kw_only=True):
    helpers: list[str]  # modules
    renamed: dict[str, str]  # the student's own names for earlier exercises


class Serve(Task, tag=True, kw_only=True):
    offered: list[str]


class Shown(Struct, tag=True):
    cell: int
    text: str = ""
    cut: bool = False
    figure: bytes = b""


class Relayed(Struct, tag=True):
    """A message between a second pass and the solution's process, which the grader passes on unread."""

    content: bytes
