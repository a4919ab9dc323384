"""What the runner and a notebook's process say to each other. That process is the student's, so all is validated."""

from typing import Any, Literal

from msgspec import Struct, msgpack

from labkit.checking.keys import Outcome

MESSAGE_SIZE = 64 * 2**20  # as large as a notebook may be
FAULT = "This is a fault in labkit, not in the notebook"


class Step(Struct, frozen=True, order=True, array_like=True):
    """A top-level statement, or an exercise's probes. It is what gets timed and, if need be, stopped."""

    cell: int = 0  # the place in the notebook, from 1; 0 is after the last cell
    statement: int = -1  # from 0; -1 is reading the cell
    exercise: str = ""


class Job(Struct, kw_only=True):
    cells: dict[int, str]
    exercises: list[str]  # those to probe
    seed: int
    stopped: dict[Step, str] = {}  # the steps that ended an earlier try, with the reason


class Began(Struct, tag=True):
    step: Step


class Probed(Struct, tag=True):
    step: Step
    outcomes: list[Outcome]


class Trouble(Struct, tag=True):
    step: Step
    # "foreign" may work on the student's computer, a "fault" is labkit's own, and "fatal" ends this try.
    kind: Literal["error", "foreign", "remark", "fault", "fatal"]
    text: str


type Message = Began | Probed | Trouble | Literal["ready", "end", "done"]


class Channel:
    def __init__(self, reader: Any, writer: Any) -> None:
        self.reader, self.writer = reader, writer

    def send(self, message: object) -> None:
        content = msgpack.encode(message)
        self.writer.write(len(content).to_bytes(4) + content)
        self.writer.flush()

    def receive(self, kind: Any = Message) -> Any:
        """Raises EOFError if the other side has ended, or talks nonsense."""
        try:
            return msgpack.decode(self.reader.read(min(int.from_bytes(self.reader.read(4)), MESSAGE_SIZE)), type=kind)
        except (OSError, ValueError, TypeError, RecursionError) as error:
            raise EOFError from error
