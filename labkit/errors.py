"""The exceptions that labkit raises on purpose."""


class LabkitError(Exception):
    """Something that the user can put right. The message names the cause."""


class Unreadable(LabkitError):
    """A file that cannot be read as a notebook. `status` says in a word or two what it is."""

    def __init__(self, status: str, detail: str = "") -> None:
        super().__init__(f"the file is {detail or status}")
        self.status = status


class NotAttempted(NotImplementedError):
    """Raised by a stub, with the name of its exercise."""
