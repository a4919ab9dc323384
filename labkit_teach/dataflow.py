"""What one top-level statement reads, defines and changes, from its syntax alone. In doubt, it does."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

# State that has no name in the notebook. ANYTHING stands for every name.
ANYTHING, RANDOM, PLOTS = "<anything>", "<the global generator>", "<the plots' settings>"


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


REFLECTION = words("eval exec globals locals vars dir Out In __main__ __import__")
QUIET_MAGICS = words("matplotlib load_ext reload_ext autoreload pip conda config")
MUTATORS = words(
    "append extend insert pop popitem popleft remove clear update setdefault add discard sort reverse fill resize "
    "put fit fit_transform partial_fit send read readline"
)
LOOKS = words("head tail describe info round value_counts agg corr mean sum sort_values rename_axis")
CHANGES_FIRST_ARGUMENT = words("shuffle fill_diagonal copyto put putmask place at setattr delattr next heappush")
VIEWS = words("asarray asanyarray ravel reshape squeeze transpose atleast_1d atleast_2d to_numpy zip enumerate items")
GENERATORS = words("RandomState default_rng Generator Random iter open cycle count")
SETTINGS = words(
    "set_printoptions set_option seterr filterwarnings simplefilter chdir setrecursionlimit makedirs mkdir "
    "to_csv to_json to_pickle save savez savetxt write write_text write_bytes dump"
)
PLOT_SETTINGS = words("style use rc set_theme set_style set_context set_palette")
DRAWING = words("plot hist boxplot plotting graphics")
PLOT_LIBRARIES = ("matplotlib", "seaborn", "labkit.plots", "pylab")


@dataclass
class Flow:
    binds: set[str] = field(default_factory=set)
    reads: set[str] = field(default_factory=set)
    changes: set[str] = field(default_factory=set)  # in place
    stores: set[str] = field(default_factory=set)  # changed for certain, even if the name is a module's
    receivers: set[str] = field(default_factory=set)  # the names whose methods it calls
    methods: set[str] = field(default_factory=set)  # the methods that it, or a function of it, calls
    aliases: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))  # names that may share an object
    sources: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))  # what each value is made from
    generators: set[str] = field(default_factory=set)  # names of objects that change with every use
    imports: set[str] = field(default_factory=set)
    setting: bool = False  # it has an effect outside the notebook's names
    # What the functions that it defines do when they are called:
    reads_later: set[str] = field(default_factory=set)
    changes_later: set[str] = field(default_factory=set)
    meddles: bool = False  # they change their arguments
    paints: bool = False  # they draw on an argument `ax`


def identifiers(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d]\w*", text))


def last_name(node: ast.expr) -> str:
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""


def shared(node: ast.AST | None) -> set[str]:
    """The names whose objects an expression's value may be, hold or be a view of."""
    match node:
        case ast.Name(name):
            return {name}
        case ast.Attribute(value) | ast.Subscript(value) | ast.Starred(value):
            return shared(value)
        case ast.Tuple(items) | ast.List(items) | ast.Dict(_, items) | ast.BoolOp(_, items):
            return set().union(*map(shared, items))
        case ast.IfExp(_, body, orelse):
            return shared(body) | shared(orelse)
        case ast.Call(function, arguments) if last_name(function) in VIEWS:
            return shared(function).union(*map(shared, arguments))
    return set()


def paired(target: ast.expr, value: ast.expr, looping: bool) -> list[tuple[ast.expr, ast.expr]]:
    """Each part of an assignment's target with the expression that it comes from, where the syntax tells."""
    match target, value:
        case ast.Tuple(parts), ast.Tuple(sources) | ast.Call(ast.Name("zip"), sources) if looping == isinstance(
            value, ast.Call
        ):
            if len(parts) == len(sources) and not any(isinstance(each, ast.Starred) for each in [*parts, *sources]):
                return list(zip(parts, sources))
    return [(target, value)]


def reachable(names: Iterable[str], edges: dict[str, set[str]], stop: Iterable[str] = ()) -> set[str]:
    """The names, and all that the edges lead to. No edge is followed from a name in `stop`."""
    found, unread, ends = set(names), list(names), set(stop)
    while unread:
        if (name := unread.pop()) not in ends and (new := edges.get(name, set()) - found):
            found |= new
            unread += new
    return found


class Scope(ast.NodeVisitor):
    """Visits in the order of evaluation, so a name that the code has certainly set is not counted as read."""

    def __init__(self) -> None:
        self.flow = Flow()
        self.certain: set[str] = set()
        self.outer: set[str] = set()  # declared global or nonlocal

    def branch(self, nodes: Sequence[ast.AST]) -> None:
        before = set(self.certain)
        for node in nodes:
            self.visit(node)
        self.certain = before

    def bind(self, name: str) -> None:
        self.flow.binds.add(name)
        self.certain.add(name)

    def uses(self, state: str) -> None:
        self.flow.reads.add(state)
        self.flow.changes.add(state)

    def assign(self, targets: Sequence[ast.expr], value: ast.expr, looping: bool = False) -> None:
        for target in targets:
            self.visit(target)
            for part, source in paired(target, value, looping):
                for name in shared(part):
                    self.flow.aliases[name] |= shared(source)
                    self.flow.sources[name] |= {each.id for each in ast.walk(source) if isinstance(each, ast.Name)}
                    if isinstance(source, ast.Call) and last_name(source.func) in GENERATORS:
                        self.flow.generators.add(name)

    def generic_visit(self, node: ast.AST) -> None:
        for _, value in ast.iter_fields(node):
            if isinstance(value, ast.AST):
                self.visit(value)
            elif isinstance(value, list):
                self.branch([item for item in value if isinstance(item, ast.AST)])

    def visit_Name(self, node: ast.Name) -> None:
        if isinstance(node.ctx, ast.Store):
            self.bind(node.id)
        elif node.id in REFLECTION:
            self.uses(ANYTHING)
        elif node.id not in self.certain:
            self.flow.reads.add(node.id)
        if isinstance(node.ctx, ast.Del):
            self.flow.binds.add(node.id)

    def visit_Tuple(self, node: ast.Tuple) -> None:
        for item in node.elts:
            self.visit(item)

    def visit_Constant(self, node: ast.Constant) -> None:
        """`DataFrame.query` and model formulas look names up."""
        if isinstance(node.value, str) and re.search(r"@\w|\w *~", node.value):
            self.flow.reads |= identifiers(node.value)

    def visit_Global(self, node: ast.Global | ast.Nonlocal) -> None:
        self.outer.update(node.names)

    visit_Nonlocal = visit_Global

    def visit_Import(self, node: ast.Import | ast.ImportFrom) -> None:
        package = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
        for alias in node.names:
            self.flow.imports |= {package + alias.name, package[:-1] or alias.name}
            self.bind(ANYTHING if alias.name == "*" else alias.asname or alias.name.partition(".")[0])
        if any(module.startswith(PLOT_LIBRARIES) for module in self.flow.imports):
            self.flow.changes.add(PLOTS)
            self.flow.reads_later.add(PLOTS)
        if {"random", "numpy.random"} & self.flow.imports:
            self.flow.reads_later.add(RANDOM)
            self.flow.changes_later.add(RANDOM)

    visit_ImportFrom = visit_Import

    def visit_Assign(self, node: ast.Assign) -> None:
        self.visit(node.value)
        self.assign(node.targets, node.value)

    def visit_AnnAssign(self, node: ast.AnnAssign | ast.NamedExpr) -> None:
        if node.value:
            self.visit(node.value)
            self.assign([node.target], node.value)

    visit_NamedExpr = visit_AnnAssign

    def visit_AugAssign(self, node: ast.AugAssign) -> None:
        self.flow.reads |= shared(node.target) - self.certain
        self.flow.changes |= shared(node.target)
        self.generic_visit(node)

    def visit_For(self, node: ast.For) -> None:
        self.visit(node.iter)
        before = set(self.certain)
        self.assign([node.target], node.iter, looping=True)
        self.branch(node.body)
        self.certain = before
        self.branch(node.orelse)

    def visit_ListComp(self, node: ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp) -> None:
        certain, binds = set(self.certain), set(self.flow.binds)
        for loop in node.generators:
            self.visit(loop.iter)
            self.assign([loop.target], loop.iter, looping=True)
            for condition in loop.ifs:
                self.visit(condition)
        self.branch([part for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr)])
        own = set().union(*(shared(loop.target) for loop in node.generators)) - binds
        self.flow.changes |= reachable(self.flow.changes & own, self.flow.aliases)
        self.flow.binds -= own
        for name in own:
            self.flow.aliases.pop(name, None)
        self.certain = certain

    visit_SetComp = visit_DictComp = visit_GeneratorExp = visit_ListComp

    def visit_Subscript(self, node: ast.Subscript | ast.Attribute) -> None:
        if not isinstance(node.ctx, ast.Load):
            self.flow.stores |= shared(node)
            self.flow.changes |= shared(node)
        self.generic_visit(node)

    def visit_Attribute(self, node: ast.Attribute) -> None:
        if node.attr in ("sample", "rvs") or (last_name(node.value) == "random" and node.attr not in GENERATORS):
            self.uses(RANDOM)
        if node.attr in DRAWING:
            self.flow.reads.add(PLOTS)
        self.visit_Subscript(node)

    def visit_Expr(self, node: ast.Expr) -> None:
        """A method whose result is dropped is called for its effect, unless it is one that shows a table."""
        match node.value:
            case ast.Call(ast.Attribute(receiver, method)) if method not in LOOKS:
                self.flow.changes |= shared(receiver)
        if not isinstance(node.value, ast.Constant):
            self.visit(node.value)

    def visit_Call(self, node: ast.Call) -> None:
        name, flow = last_name(node.func), self.flow
        if isinstance(node.func, ast.Attribute):
            flow.receivers |= shared(node.func)
            flow.methods.add(name)
            if name in MUTATORS or any(keyword.arg == "inplace" for keyword in node.keywords):
                flow.changes |= shared(node.func)
                if not isinstance(node.func.value, ast.Name):  # `sys.path.append`, but not `np.append`
                    flow.stores |= shared(node.func)
        if name in CHANGES_FIRST_ARGUMENT and node.args:
            flow.changes |= shared(node.args[0])
        flow.changes.update(*(shared(keyword.value) for keyword in node.keywords if keyword.arg in ("out", "ax")))
        flow.setting |= name in SETTINGS
        if name in PLOT_SETTINGS:
            flow.changes.add(PLOTS)
        match node.args:
            case [ast.Constant(magic), *_] if name in ("run_line_magic", "run_cell_magic"):
                self.magic(str(magic), identifiers(" ".join(map(ast.unparse, node.args)).replace("\\n", " ")))
        self.generic_visit(node)

    def magic(self, name: str, mentioned: set[str]) -> None:
        if name in ("time", "timeit"):
            self.flow.reads |= mentioned
            self.flow.changes |= mentioned
        elif name not in QUIET_MAGICS:
            self.uses(ANYTHING)

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> None:
        arguments, scope = node.args, Scope()
        defaults = [default for default in [*arguments.defaults, *arguments.kw_defaults] if default]
        self.branch([*defaults, *getattr(node, "decorator_list", [])])
        for part in node.body if isinstance(node.body, list) else [node.body]:
            scope.visit(part)
        inner = scope.flow
        parameters = {part.arg for part in ast.iter_child_nodes(arguments) if isinstance(part, ast.arg)}
        local = (parameters | inner.binds) - scope.outer
        changed = reachable(inner.changes | inner.changes_later, inner.aliases)
        self.flow.reads_later |= (inner.reads | inner.reads_later) - local
        self.flow.changes_later |= (changed | inner.binds) - local
        self.flow.meddles |= inner.meddles or bool(changed & parameters - {"self", "ax"})
        self.flow.paints |= inner.paints or "ax" in parameters
        self.flow.imports |= inner.imports
        self.flow.methods |= inner.methods
        if not isinstance(node, ast.Lambda):
            self.bind(node.name)
            remembers = changed & parameters and any(not isinstance(value, ast.Constant) for value in defaults)
            self.flow.changes_later |= {node.name} if remembers else set()

    visit_AsyncFunctionDef = visit_Lambda = visit_FunctionDef

    def visit_ClassDef(self, node: ast.ClassDef) -> None:
        binds = set(self.flow.binds)
        self.generic_visit(node)
        self.flow.binds = binds
        self.bind(node.name)


def flow_of(statement: ast.stmt) -> Flow:
    scope = Scope()
    try:
        scope.visit(statement)
    except RecursionError:
        scope.uses(ANYTHING)
    return scope.flow
