"""What the names of a solution rest on, for its keys."""

import ast
from collections.abc import Iterable

from labkit.analysis import bound
from labkit.notebook import Cell
from labkit_teach.syntax import statements


def dependencies(cells: Iterable[Cell]) -> dict[str, set[str]]:
    """For each name that the notebook defines, the names it rests on, however indirectly."""
    uses: dict[str, set[str]] = {}
    for statement in (s for cell in cells if cell.kind == "code" for s in statements(cell.source)):
        nodes = list(ast.walk(statement))
        read = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            read -= {node.arg for node in nodes if isinstance(node, ast.arg)}
            read -= {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
        for name in bound(statement):
            uses.setdefault(name, set()).update(read)
    for middle in uses:
        for names in uses.values():
            if middle in names:
                names |= uses[middle]
    return uses
