"""What a lab notebook imports: `lab` for the self-checks and `data_path` for the data."""

from typing import Any

from labkit.data import data_path
from labkit.errors import NotAttempted

__version__ = "0.2.0"
__all__ = ["NotAttempted", "data_path", "lab"]


def lab(name: str) -> Any:
    """Open a lab's self-checks. NumPy loads only now, so that `import labkit` is quick."""
    from labkit.session import open_lab

    return open_lab(name)
