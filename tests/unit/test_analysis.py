"""Reading a cell's code."""

import ast

import pytest

from labkit.analysis import parse_cell


@pytest.mark.parametrize(
    "source, kept",
    [
        ("from scipy import (\n    stats,\n    special)\nx = (", ["from scipy import stats, special"]),
        ("import numpy as np\n import pandas as pd\nx = 1", ["import numpy as np", "import pandas as pd"]),
        ("import numpy as np p\nimport math  # (a note\nx = (1)", ["import math"]),
    ],
)
def test_a_cell_with_a_syntax_error_keeps_only_its_imports(source, kept):
    error, *rest = parse_cell(source)[1]
    assert isinstance(error, ast.Raise) and list(map(ast.unparse, rest)) == kept
