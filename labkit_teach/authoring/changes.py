"""The small changes to a right answer that learners make by mistake, each with its words.

The words go into the public key, so they name arguments and kinds of operation, and never quote the solution.
"""

import ast
import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

type Definition = ast.FunctionDef | ast.ClassDef
type Replacements = Iterator[tuple[str, ast.AST]]  # for one piece of code, each with its words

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
    "cumsum": ["sum"],
    "argsort": ["sort"],
    "sort": ["argsort"],
    "any": ["all"],
    "all": ["any"],
    "outer": ["dot", "multiply"],
    "dot": ["multiply"],
    "eye": ["ones"],
}
STEPS = {  # what is left out along with a call
    "sqrt": "a square root",
    "abs": "an absolute value",
    "exp": "an exponential",
    "log": "a logarithm",
    "inv": "a matrix inverse",
    "sort": "sorting",
    "expit": "the sigmoid",
    "sigmoid": "the sigmoid",
    "softmax": "the softmax",
    "unique": "removing repeated values",
    "clip": "a limit",
    "maximum": "a lower limit",
    "minimum": "an upper limit",
}
EXTRA_STEPS = {  # what is done to an intermediate result, although it should not be
    "np.abs({})": "an absolute value too many",
    "({}) ** 2": "a square too many",
    "np.sqrt({})": "a square root too many",
    "np.log({})": "a logarithm too many",
    "np.exp({})": "an exponential too many",
    "1 / (1 + np.exp(-({})))": "a sigmoid too many, such as a probability where the score belongs",
    "np.sort({})": "values sorted that must keep their order",
    "np.unique({})": "repeated values removed",
    "np.trunc({})": "an intermediate result cut to whole numbers",
    "np.mean({})": "one overall mean where the separate values belong",
    "np.sum({})": "one overall sum where the separate values belong",
    "2 * ({})": "a factor of 2 too many, or a half missing, on the way",
    "({}) / 2": "a factor of 2 missing, or a half too many, on the way",
}
OPERATORS: dict[type, list[tuple[type, str]]] = {
    ast.Add: [(ast.Sub, "a minus where a plus belongs")],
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
REDUCTIONS = {"sum": "the sum", "mean": "the mean", "median": "the median"}
REVERSIBLE = {ast.Sub: "subtraction", ast.Div: "division", ast.Pow: "power", ast.MatMult: "matrix product"}
NUMBERS = ["1", "0.5", "2", "{} + 1", "{} - 1", "1 - {}"]
RARER_NUMBERS = ["2 * {}", "{} / 2", "{} ** 2", "{} ** 0.5", "1 / {}", "-{}"]
ARRAYS = {
    "{}.T": "{} transposed",
    "{}[::-1]": "{} in reverse order",
    "{}[1:]": "the first entry of {} skipped",
    "{}[:-1]": "the last entry of {} skipped",
    "{}[:, None]": "a column (n, 1) combined with a flat array (n,), which NumPy broadcasts to an n × n table",
    "{} - 1": "1 subtracted from {}",
    "-{}": "{} negated",
    "2 * {}": "{} doubled",
    "{} / 2": "{} halved",
    "abs({})": "the absolute value of {} in its place",
    "np.sort({})": "{} sorted",
    "({} + 1) // 2": "{} recoded from -1 and +1 to 0 and 1",
    "2 * {} - 1": "{} recoded from 0 and 1 to -1 and +1",
    "1 - {}": "1 minus {} in its place",
    "{}[:, 1:]": "the first column of {} skipped",
    "{}[:, :2]": "only the first two columns of {} used",
    "np.column_stack([np.ones(len({0})), {0}])": "a column of ones added to {}",
    "{0} - {0}.mean(axis=0)": "{} centred on its mean",
}
LIKELY_ARRAYS = ["{}[:, None]", "{} - 1", "abs({})"]
LONGHAND = {  # by a function's name and its number of arguments
    ("logaddexp", 2): "np.log(np.exp({0}) + np.exp({1}))",
    ("log1p", 1): "np.log(1 + {0})",
    ("expit", 1): "1 / (1 + np.exp(-{0}))",
    ("sigmoid", 1): "1 / (1 + np.exp(-{0}))",
    ("sf", 1): "1 - {owner}.cdf({0})",
    ("sf", 2): "1 - {owner}.cdf({0}, {1})",
    ("solve", 2): "np.linalg.inv({0}) @ {1}",
    ("lstsq", 2): "[np.linalg.inv({0}.T @ {0}) @ {0}.T @ {1}]",
    ("trace", 1): "np.sum(np.diag({0}))",
    ("square", 1): "{0} ** 2",
    ("norm", 1): "np.sqrt(np.sum({0} ** 2))",
    ("mean", 1): "np.sum({0}) / np.size({0})",
    ("trapezoid", 2): "np.sum(({1}[1:] - {1}[:-1]) * ({0}[1:] + {0}[:-1]) / 2)",
    ("xlogy", 2): "{0} * np.log(np.where({0} == 0, 1, {1}))",
}


class Change(NamedTuple):
    words: str  # they complete "... what a right answer gives with"
    source: str
    vague: bool = False  # it needs unround values to be believed, and gives way to other words for the same values


def expression(source: str) -> ast.expr:
    return ast.parse(source, mode="eval").body


def called(node: ast.Call) -> str:
    """The name of the function or the method."""
    return str(getattr(node.func, "attr", getattr(node.func, "id", "")))


def argument_changes(definition: Definition) -> Iterator[Change]:
    """The right code on other arguments: one of them changed, or two exchanged."""
    methods = (node for node in definition.body if isinstance(node, ast.FunctionDef) and node.name == "__init__")
    if not (first := definition if isinstance(definition, ast.FunctionDef) else next(methods, None)):
        return
    names = [argument.arg for argument in first.args.args if argument.arg != "self"]
    lengths = [f"len({name})" for name in names if name in ("x", "X", "y")][:1] or [f"len({n})" for n in names[:1]]
    rebindings = [
        Change(f"`{a}` and `{b}` exchanged", f"{a}, {b} = {b}, {a}") for a, b in itertools.combinations(names, 2)
    ]
    for name in names:
        rebindings.append(Change(f"`{name}` left out, or 0", f"{name} = 0 * {name}"))
        for form in [*NUMBERS, *RARER_NUMBERS, *(f"{{}} {sign} {length}" for length in lengths for sign in "/*")]:
            new = form.format(name)
            source = f"assert np.isscalar({name}); {name} = {new}"
            rebindings.append(Change(f"`{new}` in place of `{name}`", source, vague=form not in NUMBERS))
        for form, words in ARRAYS.items():
            source = f"{name} = {form.format(name)}"
            rebindings.append(Change(words.format(f"`{name}`"), source, vague=form not in LIKELY_ARRAYS))
    first.body.insert(0, ast.Expr(ast.Name("REBINDING")))
    source = ast.unparse(definition)
    del first.body[0]
    for rebinding in rebindings:
        yield rebinding._replace(source=source.replace("REBINDING", rebinding.source))


def call_changes(node: ast.Call) -> Replacements:
    name = called(node)
    if len(node.args) < 2 or name not in ("min", "max"):  # NumPy's would take the second for an axis
        owner = node.func.value if isinstance(node.func, ast.Attribute) else expression("np")
        for other in CALLS.get(name, []):
            yield f"`{other}` where `{name}` belongs", ast.Call(ast.Attribute(owner, other), node.args, node.keywords)
    if name == "where" and len(node.args) == 3:
        condition, then, otherwise = node.args
        yield "the two branches of a choice exchanged", ast.Call(node.func, [condition, otherwise, then])
        yield "one formula for two different cases", then
        yield "one formula for two different cases", otherwise
    elif name not in ("zip", "range", "clip"):
        for a, b in itertools.combinations(range(len(node.args)), 2):
            exchanged = list(node.args)
            exchanged[a], exchanged[b] = exchanged[b], exchanged[a]
            yield "two arguments of a function exchanged", ast.Call(node.func, exchanged, node.keywords)
    if node.args:
        yield from step_changes(name, node.args[0])
    if name in REDUCTIONS and len(node.args) == 1:
        yield from order_changes(node, REDUCTIONS[name])
    if name in ("range", "arange") and 0 < len(node.args) < 3:
        *start, stop = map(ast.unparse, node.args)
        first, function = start[0] if start else "0", ast.unparse(node.func)
        yield "a loop or a range that stops one too early", expression(f"{function}({first}, {stop} - 1)")
        yield "a loop or a range that goes one too far", expression(f"{function}({first}, {stop} + 1)")
        yield "a loop or a range that starts one too late", expression(f"{function}({first} + 1, {stop})")
    yield from keyword_changes(node)


def order_changes(node: ast.Call, reduction: str) -> Replacements:
    """A sum or the like, taken before the last step that belongs to each of its terms."""

    def reduced(terms: ast.expr) -> ast.Call:
        return ast.Call(node.func, [terms], node.keywords)

    match node.args[0]:
        case ast.Call(function, [terms]) as step if called(step) in STEPS:
            words = f"{STEPS[called(step)]} applied after {reduction}, and not to each term"
            yield words, ast.Call(function, [reduced(terms)])
        case ast.BinOp(terms, ast.Pow(), power):
            yield (
                f"a power applied after {reduction}, and not to each term",
                ast.BinOp(reduced(terms), ast.Pow(), power),
            )
        case ast.BinOp(left, ast.Mult() | ast.Div() as operator, right):
            words = f"{reduction} taken of each side of a product or a ratio, and not of the whole"
            yield words, ast.BinOp(reduced(left), operator, reduced(right))


def step_changes(name: str, inner: ast.expr) -> Replacements:
    """What may be written in place of a function of this name, applied to `inner`."""
    text = ast.unparse(inner)
    if name in STEPS:
        yield f"{STEPS[name]} left out", inner
    if isinstance(inner, ast.Starred):
        return
    if name == "sqrt":
        yield "a half where a square root belongs", expression(f"({text}) / 2")
    if name in ("exp", "expit", "sigmoid"):
        yield "the wrong sign in an exponent", expression(f"{'np.exp' if name == 'exp' else name}(-({text}))")
    if name == "exp":
        yield "a power of 10 where one of e belongs", expression(f"10.0 ** ({text})")
    if name == "inv":
        yield "each entry's reciprocal in place of the matrix inverse", expression(f"1 / ({text})")
    if name in ("sqrt", "exp", "log") and isinstance(inner, ast.BinOp):
        words = f"a bracket closed too early, so that {STEPS[name]} covers only the first part of its formula"
        yield words, ast.BinOp(ast.Call(expression(f"np.{name}"), [inner.left]), inner.op, inner.right)


def keyword_changes(node: ast.Call) -> Replacements:
    options = {keyword.arg: ast.unparse(keyword.value) for keyword in node.keywords if keyword.arg}
    edits: list[tuple[str, dict[str, str | None]]] = []
    if "axis" in options:
        edits.append(("the wrong `axis`", {"axis": "1" if options["axis"] == "0" else "0"}))
        edits.append(("no `axis` in a sum, a mean or the like, so that it covers the whole array", {"axis": None}))
    if "keepdims" in options:
        edits.append(("`keepdims=True` missing", {"keepdims": None}))
    if called(node) in ("std", "var"):
        edits.append(("n and n - 1 mixed up as the divisor (`ddof`)", {"ddof": None if "ddof" in options else "1"}))
    for words, edit in edits:
        keywords = [ast.keyword(key, expression(value)) for key, value in (options | edit).items() if value]
        yield words, ast.Call(node.func, node.args, keywords)


def mention(node: ast.expr, arguments: list[str]) -> str:
    """Enough of a piece of code to say which is meant: its number, or the arguments in it."""
    if isinstance(node, ast.Constant):
        return f" ({ast.unparse(node)})"
    names = sorted(
        {f"`{inner.id}`" for inner in ast.walk(node) if isinstance(inner, ast.Name) and inner.id in arguments}
    )
    return f" that depends on {' and '.join(names)}" if names else ""


def arithmetic_changes(node: ast.BinOp, arguments: list[str]) -> Replacements:
    left, operator, right = node.left, node.op, node.right
    if isinstance(operator, ast.Add | ast.Sub) and ast.unparse(right) == "1":
        yield "a count or a position that is off by one: a `+ 1` or a `- 1` is missing", left
        return
    for other, words in OPERATORS.get(type(operator), []):
        yield words, ast.BinOp(left, other(), right)
    if isinstance(operator, ast.Sub) and ast.unparse(left) == "1":
        yield "a `1 -` left out", right
    if kind := REVERSIBLE.get(type(operator)):
        yield f"a {kind} the wrong way round", ast.BinOp(right, operator, left)
    if piece := PIECES.get(type(operator)):
        yield f"{piece}{mention(right, arguments)} left out", left
        if isinstance(operator, ast.Add | ast.Mult):
            yield f"{piece}{mention(left, arguments)} left out", right
    if isinstance(operator, ast.Pow) and isinstance(left, ast.BinOp) and isinstance(left.op, ast.Add | ast.Sub):
        terms = ast.BinOp(ast.BinOp(left.left, operator, right), left.op, ast.BinOp(left.right, operator, right))
        yield "each term raised to a power by itself, where the whole sum or difference should be", terms
    yield from bracket_changes(node)


def bracket_changes(node: ast.BinOp) -> Replacements:
    left, operator, right = node.left, node.op, node.right
    if isinstance(left, ast.BinOp):
        without = ast.BinOp(left.left, left.op, ast.BinOp(left.right, operator, right))
        if isinstance(operator, ast.Pow):
            yield "no brackets around what is raised to a power", without
        elif isinstance(operator, ast.Mult | ast.Div) and isinstance(left.op, ast.Add | ast.Sub):
            yield "no brackets around a sum or a difference", without
    if isinstance(right, ast.BinOp):
        without = ast.BinOp(ast.BinOp(left, operator, right.left), right.op, right.right)
        is_sum = isinstance(right.op, ast.Add | ast.Sub)
        if isinstance(operator, ast.Sub) and is_sum:
            yield "no brackets around what is subtracted", without
        elif isinstance(operator, ast.Mult) and is_sum:
            yield "no brackets around a sum or a difference", without
        elif isinstance(operator, ast.Div) and (is_sum or isinstance(right.op, ast.Mult)):
            yield "no brackets around a denominator", without


def node_changes(node: ast.AST, arguments: list[str]) -> Replacements:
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
            yield "`=` where a running total needs `+=`", ast.parse(f"{name} = {ast.unparse(value)}").body[0]
            for other, words in OPERATORS.get(type(operator), [])[:1]:
                yield words, ast.AugAssign(node.target, other(), value)
        case ast.Subscript(value, ast.Constant(0 | 1 as place), ast.Load()) if ast.unparse(value).endswith(".shape"):
            yield "the numbers of rows and of columns mixed up", ast.Subscript(value, ast.Constant(1 - place))
        case ast.Tuple(names, ast.Store()):
            for order in itertools.permutations(names) if len(names) <= 4 else ():
                yield (
                    "two quantities in each other's place, as after unpacking in the wrong order",
                    ast.Tuple(list(order), ast.Store()),
                )


def vague_changes(node: ast.AST, arguments: list[str]) -> Replacements:
    """Changes whose words say less about a learner's own code, or that often coincide with others."""
    match node:
        case ast.Constant(int(number)) if not isinstance(number, bool):
            for other in (number - 1, number + 1) if number else (1,):
                yield f"{other} where {number} belongs, as a position, a count or a constant", ast.Constant(other)
        case ast.Constant(float(number)):
            for constant in dict.fromkeys([float(round(number)), 1.0, 2 * number]):
                yield f"the constant {constant:g} where another belongs", ast.Constant(constant)
        case ast.Name(name, ast.Load()) if name in arguments:
            yield f"`{name}` left out in one place", ast.Constant(1)
            for argument in arguments:
                yield f"`{argument}` in a place where `{name}` belongs", ast.Name(argument)
        case ast.Assign(targets=[ast.Name(name)], value=value):
            for form, words in EXTRA_STEPS.items():
                yield words, ast.parse(f"{name} = {form.format(ast.unparse(value))}").body[0]
            words = "a value that is computed once, where each round of a loop needs it afresh"
            yield words, ast.parse(f"{name} = {name} if {name!r} in locals() else ({ast.unparse(value)})").body[0]
        case ast.BinOp(op=ast.Sub()):
            yield EXTRA_STEPS["np.abs({})"], ast.Call(expression("np.abs"), [node])


def spliced(source: str, replacements: dict[Any, ast.AST]) -> str:
    """The source with some of its one-line nodes replaced. Of two that overlap, the inner one is."""
    lines, done = source.encode().split(b"\n"), (len(source), 0)
    for node in sorted(replacements, key=lambda node: (node.lineno, node.col_offset), reverse=True):
        if (node.end_lineno, node.end_col_offset) <= done:
            new, line = ast.unparse(replacements[node]), lines[node.lineno - 1]
            text = f"({new})" if isinstance(node, ast.expr) else new
            lines[node.lineno - 1] = line[: node.col_offset] + text.encode() + line[node.end_col_offset :]
            done = node.lineno, node.col_offset
    return b"\n".join(lines).decode()


def code_changes(source: str, arguments: list[str], namespace: dict[str, Any]) -> Iterator[Change]:
    """The code with each piece changed in turn, and then with one habit in every place at once."""
    habits: dict[tuple[str, bool], dict[Any, ast.AST]] = {}
    for node in ast.walk(ast.parse(source)):
        piece = node
        if isinstance(node, ast.Name) and node.id.isupper() and isinstance(namespace.get(node.id), float):
            piece = ast.Constant(float(namespace[node.id]))
        for changes, vague in (node_changes, False), (vague_changes, True):
            for words, new in changes(piece, arguments):
                yield Change(words, spliced(source, {node: new}), vague)
                if not isinstance(node, ast.Assign):
                    habits.setdefault((words, vague), {})[node] = new
    for (words, vague), places in habits.items():
        if len(places) > 1:
            yield Change(words, spliced(source, places), vague)


class Spelling(ast.NodeTransformer):
    """Writes library shorthands out, as a learner would."""

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        template = LONGHAND.get((called(node), len(node.args)))
        if not template or node.keywords:
            return node
        owner = ast.unparse(getattr(node.func, "value", node.func))
        return expression(template.format(*(f"({ast.unparse(argument)})" for argument in node.args), owner=owner))
