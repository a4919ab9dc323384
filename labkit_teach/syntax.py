"""Reading an author's code."""

import ast
import re


def statements(source: str) -> list[ast.stmt]:
    """A cell's top-level statements, apart from magics; none if it is not valid Python."""
    try:
        return ast.parse(re.sub(r"(?m)^[%!]", "#", source)).body
    except SyntaxError, ValueError, RecursionError, MemoryError:
        return []
