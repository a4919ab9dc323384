"""What a notebook's code holds and defines, without running it."""

import ast
import contextlib
import re

# A cell magic that holds Python is dropped, so that the statements under it run one by one.
CELL_MAGIC = re.compile(r"\A\s*%%(?!writefile|file|timeit|bash|sh\b|script|html|HTML|markdown|latex|j|svg).*")
IMPORT = re.compile(r"(?m)^[ \t]*((?:import|from) (?:[^\n(#]*\([^()]*\)|.*))")  # its brackets may span lines


def parsed(source: str) -> tuple[str, list[ast.stmt]]:
    """The source without IPython's own syntax, and its statements; or a SyntaxError."""
    python = re.sub(r"\A\s*(pip|conda) install", r"%\1 install", CELL_MAGIC.sub("", source))
    try:
        return python, ast.parse(python).body
    except SyntaxError:
        from IPython.core.inputtransformer2 import TransformerManager

        python = TransformerManager().transform_cell(python)
        return python, ast.parse(python).body


def parse_cell(source: str) -> tuple[str, list[ast.stmt]]:
    """A cell as plain Python, and its statements. `import a, b` counts as two, so that one can fail alone.

    A cell with a syntax error raises it in its first statement. Only its imports follow, since other cells need them.
    """
    try:
        python, body = parsed(source)
    except SyntaxError as error:
        python = f"raise SyntaxError({error.msg!r}, ('', 0, 0, {error.text!r}))\n"
        for line in IMPORT.findall(source):
            with contextlib.suppress(SyntaxError):
                python += parsed(line)[0] + "\n"
        body = ast.parse(python).body
    split: list[ast.stmt] = []
    for node in body:
        split += (
            [ast.copy_location(ast.Import([a]), node) for a in node.names] if isinstance(node, ast.Import) else [node]
        )
    return python, split


def bound(statement: ast.stmt) -> set[str]:
    """The names that a top-level statement defines."""
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return {alias.asname or alias.name.partition(".")[0] for alias in statement.names}
    return {n.id for n in ast.walk(statement) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}


def defines(text: str, name: str) -> bool:
    """Whether text that may not be valid Python holds a definition of the name."""
    return bool(re.search(rf"(?m)^([ \t]*(def|class) +{re.escape(name)}\b|{re.escape(name)} *=(?!=))", text))
