"""What a lab notebook imports: `lab` for the self-checks and `data_path` for the data."""

from labkit.data import data_path
from labkit.errors import NotAttempted
from labkit.session import Lab, lab

__version__ = "0.2.0"
__all__ = ["Lab", "NotAttempted", "data_path", "lab"]
