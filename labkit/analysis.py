"""What a notebook's code defines, imports and rests on, without running it."""

import ast
import re
from collections.abc import Iterable

from labkit.notebook import Cell


def statements(source: str) -> list[ast.stmt]:
    """A cell's top-level statements, apart from magics; none if it is not valid Python."""
    try:
        return ast.parse(re.sub(r"(?m)^[%!]", "#", source)).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []


def bound(statement: ast.stmt) -> set[str]:
    """The names that a top-level statement defines."""
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return {alias.asname or alias.name.partition(".")[0] for alias in statement.names}
    return {n.id for n in ast.walk(statement) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}


def imported(tree: ast.AST) -> set[str]:
    """The modules that a piece of code imports."""
    nodes = list(ast.walk(tree))
    whole = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    return whole | {node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.module}


def dependencies(cells: Iterable[Cell]) -> dict[str, set[str]]:
    """For each name that the notebook defines, the names and packages it rests on, however indirectly."""
    uses: dict[str, set[str]] = {}
    for statement in (s for cell in cells if cell.kind == "code" for s in statements(cell.source)):
        nodes = list(ast.walk(statement))
        read = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            read -= {node.arg for node in nodes if isinstance(node, ast.arg)}
            read -= {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
        for name in bound(statement):
            uses.setdefault(name, set()).update(read, (m.partition(".")[0] for m in imported(statement)))
    for middle in uses:
        for names in uses.values():
            if middle in names:
                names |= uses[middle]
    return uses
