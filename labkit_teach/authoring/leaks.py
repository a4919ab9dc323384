"""The ways in which an answer could reach the handout. Each check raises an error that says what to do."""

import ast
import re
from typing import Any

from labkit.analysis import bound
from labkit.errors import LabkitError
from labkit_teach.questions import REGION, RUBRIC
from labkit_teach.syntax import statements

LOOKS_LIKE_MARKER = re.compile(
    r"(?im)^.*(?:#+|<!--|//) *(?:BEGIN|END)[ _-]*SOLUTION.*$|^[^\w\n]*(?:BEGIN|END) SOLUTION[^\w\n]*$"
)
ENCLOSE = "Put the answer between `### BEGIN SOLUTION` and `### END SOLUTION`"
MOVE_TESTS = "Write tests as probes in the checks file"
# What nbgrader and otter hide from students and labkit would not: a pattern, the kinds of cell, and the advice.
FOREIGN_MARKERS = [
    (r"(?i)^\W*(BEGIN|END)[ _-]*(HIDDEN[ _-]*)?TESTS?\W*$", "code markdown raw", MOVE_TESTS),
    (r"(?i)^\s*#+ *(HIDDEN|HIDDEN TESTS?|(HASHED )?AUTOTEST\b.*)[ #]*$", "code", MOVE_TESTS),
    (r"(?i)^.*#+ *SOLUTION( NO PROMPT)?[ :#]*$|^.*# *(BEGIN|END) PROMPT.*$", "code", ENCLOSE),
    (r"^.*# ?SOLUTION\b.*$", "code", ENCLOSE),
    (r"^.*\b(HIDDEN TESTS|TEST CONFIG)\b.*$", "code", MOVE_TESTS),
    (r"(?i)\A#+ *IGNORE[ #]*$|^\s*# *(BEGIN|END) *IGNORE.*$|^.*(?-i:# IGNORE) *$", "code markdown raw", "Remove that"),
    (r"(?i)^\s*(\*\*|<strong>|<b>)SOLUTION:?(\*\*|</strong>|</b>).*$", "markdown", ENCLOSE),
    (r"^.*(BEGIN|END) MARK SCHEME.*$", "code markdown raw", f"Write a {RUBRIC} inside the answer's markers"),
    (r"^\W*((BEGIN|END) (QUESTION|ASSIGNMENT)|ASSIGNMENT CONFIG)\W*$", "code markdown raw", "Use labkit's markers"),
]
HIDING_TAGS = {"solution", "answer", "teacher", "instructor", "hide", "remove-cell", "otter_assign_solution_cell"}
SUPPLIED = re.compile(r"(?i)# *supplied\b")


def check_markers(kind: str, source: str) -> None:
    """A marker that is misspelt, unpaired or another tool's would hand the solution out."""
    markers = [line.strip() for line in LOOKS_LIKE_MARKER.findall(source)]
    if kind == "raw" and markers and not REGION.search(source):
        raise LabkitError(
            f"`{markers[0]}` is otter's marker for whole cells, and students would get them. "
            f"{ENCLOSE} in each of those cells, and delete this one."
        )
    if markers != ["### BEGIN SOLUTION", "### END SOLUTION"] * len(REGION.findall(source)):
        raise LabkitError(
            f"unbalanced or misspelt solution markers ({', '.join(markers)}). Write exactly `### BEGIN SOLUTION`, "
            "and one `### END SOLUTION` after it, each on a line of its own."
        )
    handed_out = REGION.sub("", source)
    if RUBRIC in handed_out:
        raise LabkitError("the rubric stands outside the solution markers.")
    for pattern, kinds, advice in FOREIGN_MARKERS:
        if kind in kinds.split() and (line := re.search(pattern, handed_out, re.MULTILINE)):
            raise LabkitError(
                f"`{line[0].strip()}` is a marker of nbgrader or otter, and students would get what it marks. "
                f"{advice}, and delete this marker."
            )


def check_metadata(metadata: dict[str, Any], source: str) -> None:
    tags = [tag for tag in metadata.get("tags", []) if tag.lower() in HIDING_TAGS]
    nbgrader = ["nbgrader's `solution: true`"] if metadata.get("nbgrader", {}).get("solution") else []
    if (signs := nbgrader + [f"the tag `{tag}`" for tag in tags]) and not REGION.search(source):
        raise LabkitError(f"this cell has {signs[0]} and no markers, so students would get all of it. {ENCLOSE}.")


def only_stores(method: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    """Whether the method does no more than keep its arguments, as most constructors do."""
    keeping = ast.Assign | ast.AnnAssign | ast.Expr | ast.Pass | ast.expr_context
    kept = ast.Name | ast.Attribute | ast.Constant | ast.Tuple | ast.List | ast.Dict
    return all(isinstance(node, keeping | kept) for statement in method.body for node in ast.walk(statement))


def check_definitions(source: str, exercises: set[str]) -> None:
    """Each definition of an exercise's function, and each method of its class, hides something or says why not."""
    lines = source.splitlines()
    regions = [[source.count("\n", 0, end) + 1 for end in region.span()] for region in REGION.finditer(source)]
    for statement in (statement for statement in statements(source) if bound(statement) & exercises):
        members = statement.body if isinstance(statement, ast.ClassDef) else [statement]
        for function in (member for member in members if isinstance(member, ast.FunctionDef | ast.AsyncFunctionDef)):
            first, last = function.lineno, function.end_lineno or function.lineno
            hidden = any(start <= last and first <= end for start, end in regions)
            if not (hidden or only_stores(function) or SUPPLIED.search("\n".join(lines[first - 1 : last]))):
                raise LabkitError(
                    f"no solution markers enclose the body of `{function.name}`, so students would get it. "
                    f"{ENCLOSE}, or write `# Supplied` in it to hand it out."
                )
