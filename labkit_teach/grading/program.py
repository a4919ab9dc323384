"""A notebook's code as statements, and which of them some result rests on."""

import ast
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from labkit.analysis import parse_cell
from labkit.running.messages import Step
from labkit_teach.dataflow import ANYTHING, PLOTS, RANDOM, Flow, flow_of, identifiers, reachable


class Statement(NamedTuple):
    flow: Flow
    kind: type[ast.stmt]
    checks: str = ""  # the exercise or question, if this is a call of `lab.check` or `lab.ask`
    to_lab: bool = False  # it is any call of a method of `lab`
    answer: str = ""  # the name that such a check is given

    @property
    def defines(self) -> bool:
        return self.kind in (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)

    @property
    def imports(self) -> bool:
        return self.kind in (ast.Import, ast.ImportFrom)


class Slice(NamedTuple):
    steps: set[Step]
    names: set[str]  # all that they read


class Sharing:
    """The groups of names that may share an object, at one place in a notebook."""

    def __init__(self) -> None:
        self.groups: dict[str, set[str]] = {}

    def around(self, names: set[str]) -> set[str]:
        return names.union(*(self.groups.get(name, ()) for name in names))

    def join(self, names: set[str]) -> None:
        group = self.around(names)
        self.groups |= dict.fromkeys(group, group)

    def forget(self, names: set[str]) -> None:
        for name in names:
            self.groups.pop(name, set()).discard(name)


def read_statement(node: ast.stmt) -> Statement:
    match node:
        case ast.Expr(
            ast.Call(ast.Attribute(ast.Name("lab"), "check" | "ask"), [ast.Constant(name) | ast.Name(name), *rest])
        ):
            answer = rest[0].id if rest and isinstance(rest[0], ast.Name) else ""
            return Statement(flow_of(node), ast.Expr, str(name), to_lab=True, answer=answer)
        case ast.Expr(ast.Call(ast.Attribute(ast.Name("lab"), "hint" | "progress"))):
            return Statement(flow_of(node), ast.Expr, to_lab=True)
    return Statement(flow_of(node), type(node))


@lru_cache(maxsize=2000)
def read_cell(source: str) -> list[Statement]:
    """Most cells are the same for the whole class. One that is not Python has no statements."""
    try:
        return list(map(read_statement, parse_cell(source)[1]))
    except Exception:
        return []


class Program:
    def __init__(self, cells: Mapping[int, str], helpers: Mapping[str, bytes] = {}) -> None:
        self.cells = cells
        self.statements = {
            Step(number, index): statement
            for number, source in cells.items()
            for index, statement in enumerate(read_cell(source))
        }
        self.helper_modules = {name.removesuffix(".py").partition("/")[0] for name in helpers}
        self.helper_words = identifiers(b" ".join(helpers.values()).decode(errors="replace"))
        everything = self.statements.values()
        self.modules = set().union(*(each.flow.binds for each in everything if each.imports))
        self.functions = set().union(*(each.flow.binds for each in everything if each.defines))
        self.classes = set().union(*(each.flow.binds for each in everything if each.kind is ast.ClassDef))
        self.generators = set().union(*(each.flow.generators for each in everything))
        self.later: dict[str, set[str]] = defaultdict(set)  # what using a name goes on to read
        self.later_changes: dict[str, set[str]] = defaultdict(set)
        self.meddlers: set[str] = set()
        self.painters: set[str] = set()
        for statement in everything:
            self.link(statement)
        self.variables = set().union(*(each.flow.binds for each in everything), *self.later_changes.values())
        self.variables -= self.modules | self.functions | {PLOTS, RANDOM, ANYTHING, "lab"}
        drawn = (each for each in everything if each.kind is ast.Assign and PLOTS in self.reads(each))
        self.canvases = set().union(*(each.flow.binds for each in drawn))
        self.writes: dict[Step, set[str]] = {}
        sharing = Sharing()
        for step, statement in self.statements.items():
            self.writes[step] = statement.flow.binds | self.follow(statement, sharing)

    def from_helper(self, statement: Statement) -> bool:
        return any(module.partition(".")[0] in self.helper_modules for module in statement.flow.imports)

    def link(self, statement: Statement) -> None:
        flow, helper = statement.flow, self.from_helper(statement)
        for name in flow.binds | (flow.stores - self.modules):
            # A value may hold a function that went into it: an instance, a table of functions, a decorator's result.
            sources = reachable([name], flow.sources) & flow.reads if name in flow.sources else flow.reads
            held = {source for source in sources if source in self.functions or self.later.get(source)}
            self.later[name] |= flow.reads_later | held | (self.helper_words | {PLOTS, RANDOM} if helper else set())
            self.later_changes[name] |= flow.changes_later | ({RANDOM} if helper else set())
            if flow.meddles or helper:
                self.meddlers.add(name)
            if flow.paints:
                self.painters.add(name)

    def reads(self, statement: Statement, given: Collection[str] = ()) -> set[str]:
        """The names that running it reads, through any function but those that are `given`."""
        flow = statement.flow
        direct = flow.reads if statement.defines or statement.imports else flow.reads | flow.reads_later
        if not direct:
            return direct
        names = reachable(direct | (self.later.get(ANYTHING) or set()), self.later, given)
        return names - {RANDOM} if statement.checks else names  # probes are seeded afresh

    def follow(self, statement: Statement, sharing: Sharing) -> set[str]:
        """Bring `sharing` past the statement, and return all the names under which its changes show."""
        flow = statement.flow
        if statement.kind in (ast.Assign, ast.For):
            sharing.forget(flow.binds - flow.reads)
        for name, others in flow.aliases.items():
            sharing.join({name} | others & self.variables)
        return sharing.around(self.changed_by(statement))

    def changed_by(self, statement: Statement) -> set[str]:
        """The names whose objects running it may change in place."""
        flow = statement.flow
        if statement.to_lab or (statement.defines and not flow.reads):
            return set()
        used = self.reads(statement)
        changed = (flow.changes | used & self.generators).union(*(self.later_changes.get(name, ()) for name in used))
        if not statement.defines and not statement.imports:
            changed |= flow.changes_later
        if used & self.meddlers or (flow.meddles and not statement.defines):
            changed |= used & self.variables
        if used & self.painters:
            changed |= used & self.variables & self.canvases
        if used & self.classes:
            changed |= flow.receivers
        if flow.setting or flow.stores & self.modules:
            changed.add(ANYTHING)
        return changed - self.modules

    def needed(self, roots: Collection[Step], at_end: Iterable[str] = (), given: Collection[str] = ()) -> Slice:
        """What must run for the root statements, and the names `at_end`, to be as after running everything.

        The names that are `given` get their values from elsewhere.
        """
        live = reachable(set(at_end), self.later, given) - {RANDOM}
        found, cell = Slice(set(), set(live)), 0
        live -= set(given)
        local: set[str] = set()  # names that the cell sets before it reads them
        for step, statement in reversed(self.statements.items()):
            if step.cell != cell:
                cell, local = step.cell, set()
            writes = self.writes[step]
            if step in roots or ANYTHING in writes or not writes.isdisjoint(live | local) or ANYTHING in live:
                reads = self.reads(statement, given)
                found.steps.add(step)
                found.names.update(reads)
                assigned = self.assigned_before(step) & reads
                live |= reads - assigned - set(given)
                local |= assigned - set(given)
        return found

    def assigned_before(self, step: Step) -> set[str]:
        earlier = read_cell(self.cells[step.cell])[: step.statement]
        return set().union(*(each.flow.binds for each in earlier if each.kind is ast.Assign))

    def checks_of(self, names: Collection[str]) -> set[Step]:
        return {step for step, statement in self.statements.items() if statement.checks in names}

    def behind(self, name: str, given: Collection[str] = ()) -> Slice:
        """What an exercise rests on, at its checks and at the end."""
        return self.needed(self.checks_of([name]), [name], given)

    def definition(self, name: str, before: int = 0) -> Step | None:
        """The last statement that defines the name, up to the cell `before` if that is given."""
        steps = [step for step, statement in self.statements.items() if name in statement.flow.binds]
        return max((step for step in steps if not before or step.cell <= before), default=None)

    def imports(self, steps: Iterable[Step]) -> set[str]:
        return set().union(*(self.statements[step].flow.imports for step in steps))
