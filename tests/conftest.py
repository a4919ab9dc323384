import os

import pytest

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
pytest.register_assert_rewrite("lab_standard")
