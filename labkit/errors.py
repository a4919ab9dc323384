"""The exceptions that labkit raises on purpose."""


class LabkitError(Exception):
    """Something that the user can put right. The message names the cause."""

    def _render_traceback_(self) -> list[str]:
        """A notebook shows this in place of a traceback through labkit."""
        return [f"LabkitError: {self}"]


class Unreadable(LabkitError):
    """A file that cannot be read as a notebook. `status` says in a word or two what it is."""

    def __init__(self, status: str, detail: str = "") -> None:
        super().__init__(f"the file is {detail or status}")
        self.status = status


class NotAttempted(NotImplementedError):
    """Raised by a stub, with the name of its exercise."""
