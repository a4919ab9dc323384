"""Foreseeing slips without the author's help: make one small change to the solution, and record what it then gives.

A slip's words go into the public key, so they name arguments and kinds of operation and never quote the solution.
"""

import ast
import contextlib
import copy
import functools
import itertools
import json
import sys
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from labkit.analysis import statements
from labkit.checking.evidence import witness
from labkit.checking.keys import Key, Record, Slip
from labkit.checking.relations import exact, relate, weight
from labkit.checking.scoring import first_miss, measured
from labkit.checking.tables import bare
from labkit.checking.values import leaves, same
from labkit.probes import Checks, Exercise, undisturbed
from labkit_teach.course import LabFiles

type Definition = ast.FunctionDef | ast.ClassDef

MAX_NUMBERS = 200  # in one slip's values, to keep keys small
MAX_LINES = 2_000  # that a solution may run in one part; beyond it, trying every slip would slow the build
CALLS = {  # a function or a method, and others that are written in its place
    "mean": ["sum", "median"],
    "sum": ["mean"],
    "median": ["mean"],
    "max": ["min"],
    "min": ["max"],
    "argmax": ["argmin", "max"],
    "argmin": ["argmax", "min"],
    "maximum": ["minimum"],
    "minimum": ["maximum"],
    "std": ["var"],
    "var": ["std"],
    "log": ["log10", "log2"],
    "floor": ["ceil", "round"],
    "ceil": ["floor", "round"],
    "cdf": ["sf", "pdf"],
    "sf": ["cdf", "pdf"],
    "ppf": ["cdf", "pdf"],
    "zeros": ["ones"],
    "ones": ["zeros"],
    "trace": ["sum"],
    "diag": ["trace"],
    "square": ["abs"],
    "abs": ["square"],
}
STEPS = {  # what is left out along with a call
    "sqrt": "a square root",
    "abs": "an absolute value",
    "exp": "an exponential",
    "log": "a logarithm",
    "inv": "a matrix inverse",
    "sort": "sorting",
    "expit": "the sigmoid",
    "unique": "removing repeated values",
}
OPERATORS: dict[type, list[tuple[type, str]]] = {
    ast.Add: [(ast.Sub, "a minus where a plus belongs"), (ast.Mult, "a product where a sum belongs")],
    ast.Sub: [(ast.Add, "a plus where a minus belongs")],
    ast.Mult: [(ast.Div, "a division where a product belongs")],
    ast.Div: [(ast.Mult, "a product where a division belongs"), (ast.FloorDiv, "`//` where `/` belongs")],
    ast.Pow: [(ast.Mult, "`*` where `**` belongs")],
    ast.MatMult: [(ast.Mult, "`*` where `@` belongs")],
    ast.BitAnd: [(ast.BitOr, "“or” where “and” belongs")],
    ast.Lt: [(ast.LtE, "equality counted in a strict comparison"), (ast.Gt, "a comparison the wrong way round")],
    ast.Gt: [(ast.GtE, "equality counted in a strict comparison"), (ast.Lt, "a comparison the wrong way round")],
    ast.LtE: [(ast.Lt, "equality left out of a comparison"), (ast.GtE, "a comparison the wrong way round")],
    ast.GtE: [(ast.Gt, "equality left out of a comparison"), (ast.LtE, "a comparison the wrong way round")],
    ast.Eq: [(ast.NotEq, "a test for equality the wrong way round")],
}
PIECES = {ast.Add: "a term", ast.Sub: "a term", ast.Mult: "a factor", ast.Div: "a divisor", ast.Pow: "a power"}
NUMBERS = [
    "1",
    "0.5",
    "2",
    "{} + 1",
    "{} - 1",
    "2 * {}",
    "{} / 2",
    "{} ** 2",
    "{} ** 0.5",
    "1 / {}",
    "-{}",
    "1 - {}",
]
ARRAYS = {
    "{}.T": "{} transposed",
    "{}[::-1]": "{} in reverse order",
    "{}[1:]": "the first entry of {} skipped",
    "{}[:-1]": "the last entry of {} skipped",
    "{}[:, None]": "a column (n, 1) combined with a flat array (n,), which NumPy broadcasts to an n × n table",
    "{} - 1": "1 subtracted from {}",
    "{} + 1": "1 added to {}",
    "({} + 1) // 2": "{} recoded from -1 and +1 to 0 and 1",
    "2 * {} - 1": "{} recoded from 0 and 1 to -1 and +1",
}


class Change(NamedTuple):
    words: str  # they complete "... what a right answer gives with"
    source: str


class Endless(Exception):
    """A changed solution ran many more lines than the solution does."""


def rounded(value: Any, digits: int) -> Any:
    return json.loads(json.dumps(value), parse_float=lambda number: float(f"{float(number):.{digits}g}"))


def expression(source: str) -> ast.expr:
    return ast.parse(source, mode="eval").body


def argument_changes(definition: Definition, record: Record) -> Iterator[Change]:
    """The right code on other arguments: one of them changed, or two exchanged."""
    first = definition if isinstance(definition, ast.FunctionDef) else definition.body[0]
    first = next((node for node in ast.walk(definition) if getattr(node, "name", "") == "__init__"), first)
    if not isinstance(first, ast.FunctionDef):
        return
    names = [argument.arg for argument in first.args.args if argument.arg != "self"]
    labels = {factor["label"] for part in record["factors"].values() for factor in part}
    lengths = [f"len({name})" for name in names if f"`len({name})`" in labels]
    rebindings = {}
    for name in names:
        rebindings[f"{name} = 0 * {name}"] = f"`{name}` left out, or 0"
        for form in [*NUMBERS, *(f"{{}} {sign} {length}" for length in lengths for sign in "/*")]:
            new = form.format(name)
            rebindings[f"assert np.isscalar({name}); {name} = {new}"] = f"`{new}` in place of `{name}`"
        for form, words in ARRAYS.items():
            rebindings[f"assert isinstance({name}, np.ndarray); {name} = {form.format(name)}"] = words.format(
                f"`{name}`"
            )
    for a, b in itertools.combinations(names, 2):
        rebindings[f"{a}, {b} = {b}, {a}"] = f"`{a}` and `{b}` exchanged"
    for rebinding, words in rebindings.items():
        body = first.body
        first.body = ast.parse(rebinding).body + body
        yield Change(words, ast.unparse(definition))
        first.body = body


def call_changes(node: ast.Call) -> Iterator[tuple[str, ast.AST]]:
    name = getattr(node.func, "attr", getattr(node.func, "id", ""))
    for other in CALLS.get(name, []):
        owner = node.func.value if isinstance(node.func, ast.Attribute) else expression("np")
        yield f"`{other}` where `{name}` belongs", ast.Call(ast.Attribute(owner, other), node.args, node.keywords)
    if isinstance(node.func, ast.Name) and name not in ("zip", "range"):
        for a, b in itertools.combinations(range(len(node.args)), 2):
            exchanged = list(node.args)
            exchanged[a], exchanged[b] = exchanged[b], exchanged[a]
            yield "two arguments of a call exchanged", ast.Call(node.func, exchanged, node.keywords)
    if name in STEPS and node.args:
        yield f"{STEPS[name]} left out", node.args[0]
    if name == "exp" and node.args:
        yield "a power of 10 where one of e belongs", ast.BinOp(ast.Constant(10.0), ast.Pow(), node.args[0])
    if name == "inv" and node.args:
        yield (
            "each entry's reciprocal in place of the matrix inverse",
            ast.BinOp(ast.Constant(1), ast.Div(), node.args[0]),
        )
    options = {keyword.arg: ast.unparse(keyword.value) for keyword in node.keywords if keyword.arg}
    edits: list[tuple[str, dict[str, str | None]]] = []
    if "axis" in options:
        edits.append(("the wrong `axis`", {"axis": "1" if options["axis"] == "0" else "0"}))
        edits.append(("no `axis`, so over the whole array", {"axis": None}))
    if "keepdims" in options:
        edits.append(("`keepdims=True` missing", {"keepdims": None}))
    if name in ("std", "var"):
        edits.append(("n and n - 1 mixed up as the divisor (`ddof`)", {"ddof": None if "ddof" in options else "1"}))
    for words, edit in edits:
        keywords = [ast.keyword(key, expression(value)) for key, value in (options | edit).items() if value]
        yield words, ast.Call(node.func, node.args, keywords)


def mention(node: ast.expr, arguments: list[str]) -> str:
    """Enough of a piece of code to say which is meant: its number, or the arguments in it."""
    if isinstance(node, ast.Constant):
        return f" ({node.value})"
    names = sorted(
        {f"`{inner.id}`" for inner in ast.walk(node) if isinstance(inner, ast.Name) and inner.id in arguments}
    )
    return f" that depends on {' and '.join(names)}" if names else ""


def arithmetic_changes(node: ast.BinOp, arguments: list[str]) -> Iterator[tuple[str, ast.AST]]:
    left, operator, right = node.left, node.op, node.right
    for other, words in OPERATORS.get(type(operator), []):
        yield words, ast.BinOp(left, other(), right)
    if isinstance(operator, ast.Sub | ast.Div):
        kind = "subtraction" if isinstance(operator, ast.Sub) else "division"
        yield f"a {kind} the wrong way round", ast.BinOp(right, operator, left)
    for kept, dropped in [(left, right), (right, left)][: 2 if isinstance(operator, ast.Add | ast.Mult) else 1]:
        if piece := PIECES.get(type(operator)):
            yield f"{piece}{mention(dropped, arguments)} left out", kept
    if isinstance(operator, ast.Mult | ast.Div):
        if isinstance(right, ast.BinOp) and isinstance(right.op, ast.Add | ast.Sub | ast.Mult):
            place = "a denominator" if isinstance(operator, ast.Div) else "a sum"
            yield f"no brackets around {place}", ast.BinOp(ast.BinOp(left, operator, right.left), right.op, right.right)
        if isinstance(left, ast.BinOp) and isinstance(left.op, ast.Add | ast.Sub):
            words = "no brackets around a sum or a difference"
            yield words, ast.BinOp(left.left, left.op, ast.BinOp(left.right, operator, right))


def node_changes(node: ast.AST, arguments: list[str]) -> Iterator[tuple[str, ast.AST]]:
    """What may be written in place of this piece of code, with the words for it."""
    match node:
        case ast.Call():
            yield from call_changes(node)
            if ast.unparse(node.func) == "len" and (name := ast.unparse(node.args[0])) in arguments:
                for count in f"len({name}) - 1", f"len({name}) + 1", *(f"len({other})" for other in arguments):
                    yield f"`{count}` where `len({name})` belongs", expression(count)
        case ast.BinOp():
            yield from arithmetic_changes(node, arguments)
        case ast.Compare(left, [operator], [right]):
            for other, words in OPERATORS.get(type(operator), []):
                yield words, ast.Compare(left, [other()], [right])
        case ast.UnaryOp(ast.USub(), operand):
            yield "a minus sign left out", operand
        case ast.Attribute(value, "T"):
            yield "a transpose left out", value
        case ast.AugAssign(ast.Name(name), operator, value):
            yield "`=` where a running total needs `+=`", ast.Assign([ast.Name(name, ast.Store())], value)
            for other, words in OPERATORS.get(type(operator), [])[:1]:
                yield words, ast.AugAssign(node.target, other(), value)
        case ast.Constant(int(number)) if not isinstance(number, bool):
            for step in -1, 1:
                yield "a position, a count or a constant that is off by one", ast.Constant(number + step)
        case ast.Constant(float(number)):
            for new_number in dict.fromkeys([float(round(number)), 1.0, 2 * number]):
                yield f"the constant {new_number:g} where another belongs", ast.Constant(new_number)
        case ast.Tuple(names, ast.Store()):
            for order in itertools.permutations(names) if len(names) <= 4 else ():
                yield "values unpacked in another order than they are returned", ast.Tuple(list(order), ast.Store())
        case ast.Name(name, ast.Load()) if name in arguments:
            for other_name in arguments:
                yield f"`{other_name}` in one place where `{name}` belongs", ast.Name(other_name)


def code_changes(definition: Definition, namespace: dict[str, Any]) -> Iterator[Change]:
    """The solution with each piece of its code changed in turn, and then with one habit in every place at once."""
    arguments = [argument.arg for argument in definition.args.args] if isinstance(definition, ast.FunctionDef) else []
    habits: dict[tuple[str, str], dict[int, ast.AST]] = {}
    for node in ast.walk(definition):
        named = isinstance(node, ast.Name) and node.id.isupper() and isinstance(namespace.get(node.id), float)
        for words, new in node_changes(ast.Constant(float(namespace[ast.unparse(node)])) if named else node, arguments):
            # deepcopy takes a node that is in its memo to be copied already, which puts the new one in its place.
            yield Change(words, ast.unparse(copy.deepcopy(definition, {id(node): new})))
            habits.setdefault((words, ast.dump(new) if isinstance(new, ast.Constant) else ""), {})[id(node)] = new
    for (words, _), places in habits.items():
        if len(places) > 1:
            yield Change(words, ast.unparse(copy.deepcopy(definition, places)))


@contextlib.contextmanager
def counting(limit: int) -> Iterator[Callable[[], int]]:
    """Count the lines that a changed solution runs. Unlike a time limit, this gives the same key on every machine."""
    count = 0

    def on_line(frame: Any, event: str, argument: Any) -> Any:
        nonlocal count
        if (count := count + 1) > limit:
            raise Endless
        return on_line

    before = sys.gettrace()
    sys.settrace(lambda frame, event, argument: on_line if frame.f_code.co_filename == "<slip>" else None)
    try:
        yield lambda: count
    finally:
        sys.settrace(before)


def compiled(source: str, name: str, namespace: dict[str, Any]) -> Any:
    names = namespace | {"np": np}
    exec(compile(source, "<slip>", "exec"), names)
    return names[name]


def first_failure(exercise: Exercise, record: Record, answer: Any, seed: int, limits: dict[int, int]) -> Slip | None:
    """The values in the first part that the answer fails, unless it crashes or that part is too slow to try."""
    for index, limit in limits.items():
        part = exercise.parts[index]
        with counting(limit):
            seen = witness(functools.partial(exercise.cases, part, seed=seed), answer)
        (outcome,) = measured(Exercise(exercise.name, parts=[part]), [seen])
        if "error" in outcome:
            return None
        if all(first_miss(part, outcome, run[index]) is not None for run in record["right"]):
            return Slip(name="", why="", part=index, values=rounded(outcome["values"], 8))
    return None


def line_limits(exercise: Exercise, record: Record, answer: Any, seed: int) -> dict[int, int]:
    """How many lines a slip may run in each part, up to the first part that is too slow or has no telling values."""
    limits = {}
    for index, part in enumerate(exercise.parts):
        if part.measure or part.accept:
            continue
        with counting(MAX_LINES) as lines:
            if "error" in witness(functools.partial(exercise.cases, part, seed=seed), answer):
                break
        limits[index] = 3 * lines() + 100
    return limits


def telling(slip: Slip, exercise: Exercise, record: Record) -> bool:
    """Whether a match would be no coincidence, and would say more than the other rules do."""
    values, index = slip["values"], slip["part"]
    right = record["right"][0][index]["values"]
    wrong = [
        value for value, expected in zip(leaves(values), itertools.cycle(leaves(right))) if not same(value, expected)
    ]
    return (
        weight(wrong) >= 3
        and len(list(leaves(values))) <= MAX_NUMBERS
        and not any(same(values, mistake["outcomes"][index]["values"]) for mistake in record["mistakes"].values())
        and not relate(exact, bare(values), bare(right), record["factors"][exercise.parts[index].title])
    )


def slips(
    exercise: Exercise, record: Record, definition: Definition, namespace: dict[str, Any], seed: int
) -> list[Slip]:
    """Changes that give the same values cannot be told apart, so their words are joined."""
    limits = line_limits(exercise, record, compiled(ast.unparse(definition), exercise.name, namespace), seed)
    groups: list[tuple[Slip, list[str]]] = []
    for change in (
        itertools.chain(argument_changes(definition, record), code_changes(definition, namespace)) if limits else ()
    ):
        try:
            answer = compiled(change.source, exercise.name, namespace)
        except Exception:  # a default value or a decorator was changed
            continue
        if slip := first_failure(exercise, record, answer, seed, limits):
            twin = next(
                (g for g in groups if g[0]["part"] == slip["part"] and same(g[0]["values"], slip["values"])), None
            )
            if twin is None:
                groups.append(twin := (slip, []))
            twin[1].append(change.words)
    kept = []
    for slip, all_words in groups:
        if len(words := list(dict.fromkeys(all_words))) <= 3 and telling(slip, exercise, record):
            slip["name"] = words[0].replace("`", "")
            slip["why"] = f"Your values are those that a right answer gives with {', or with '.join(words)}."
            kept.append(slip)
    return kept


def add_slips(key: Key, lab: LabFiles, checks: Checks, namespace: dict[str, Any]) -> None:
    code = [statement for cell in lab.cells if cell.kind == "code" for statement in statements(cell.source)]
    definitions = {node.name: node for node in code if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    with undisturbed(key["seed"]):
        for name in definitions.keys() & key["records"].keys():
            record = key["records"][name]
            record["slips"] = slips(checks.exercises[name], record, definitions[name], namespace, key["seed"])
