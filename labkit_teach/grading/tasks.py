"""What the grader asks of the processes that it starts."""

from msgspec import Struct

from labkit.running.messages import Job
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


class FirstPass(Job, tag=True, kw_only=True):
    pass


class SecondPass(Job, tag=True, kw_only=True):
    helpers: list[str]  # modules


class Serve(Job, tag=True, kw_only=True):
    offered: list[str]


type Task = FirstPass | SecondPass | Serve
