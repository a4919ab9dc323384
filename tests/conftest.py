import os
import sys

import pytest

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
pytest.register_assert_rewrite("classroom", "lab_standard", "flow_conclusions")
# nbformat loads jsonschema, which spends a second on this optional grammar for addresses. Notebooks hold none.
sys.modules.setdefault("rfc3987_syntax", None)
