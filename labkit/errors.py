"""The two exceptions that labkit raises on purpose."""


class LabkitError(Exception):
    """Something that the user can put right. The message names the cause."""


class NotAttempted(NotImplementedError):
    """Raised by a stub, with the name of its exercise."""
