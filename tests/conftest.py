import os
import sys
import tempfile
from functools import partialmethod

import pytest
from jupyter_client import KernelManager

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
pytest.register_assert_rewrite("classroom", "lab_standard", "flow_conclusions")
# nbformat loads jsonschema, which spends a second on this optional grammar for addresses. Notebooks hold none.
sys.modules.setdefault("rfc3987_syntax", None)

# A kernel's TCP ports are chosen a second before it takes them, and a test that runs beside it may get there first.
if os.name == "posix":
    sockets = f"{tempfile.gettempdir()}/kernel-{os.getpid()}"
    KernelManager.__init__ = partialmethod(KernelManager.__init__, transport="ipc", ip=sockets)
