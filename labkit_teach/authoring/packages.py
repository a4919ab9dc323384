"""Which packages a handout needs: those that its code imports, and those that the course declares."""

import ast
import re
import sys
from collections.abc import Iterable
from functools import cache
from importlib import metadata
from pathlib import Path

from labkit.errors import LabkitError
from labkit.files import BUNDLED, PACKAGE
from labkit_teach.course import LabFiles
from labkit_teach.syntax import statements

DECLARED = "notebooks/requirements.txt"
PACKAGE_OF = {"sklearn": "scikit-learn", "PIL": "pillow", "mpl_toolkits": "matplotlib"}  # to save a slow search
# What pandas and seaborn import only when it is used.
IMPLIED = {
    r"\.style\.(?!use|context|available)|\.style$|\.to_latex\(": "jinja2",
    r"\.(read|to)_excel\(": "openpyxl",
    r"\.(read|to)_(parquet|feather)\(": "pyarrow",
    r"\.to_markdown\(": "tabulate",
    r"\b(lowess|logistic|robust)=True": "statsmodels",
    r"""\.(kde|density|clustermap)\(|["'](kde|spearman|kendall)["']""": "scipy",
}


def canonical(requirement: str) -> str:
    """The package's name, as pip compares them."""
    return re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", requirement, maxsplit=1)[0]).lower()


def imports(sources: Iterable[str]) -> dict[str, bool]:
    """The other people's modules that the code imports, and whether it can do without each (inside a `try`)."""
    found: dict[str, bool] = {}
    for statement in (statement for source in sources if "import" in source for statement in statements(source)):
        for node in (node for node in ast.walk(statement) if isinstance(node, ast.Import | ast.ImportFrom)):
            for name in [alias.name for alias in node.names] if isinstance(node, ast.Import) else [node.module or ""]:
                module = name.partition(".")[0]
                found[module] = found.get(module, True) and isinstance(statement, ast.Try)
    return {name: optional for name, optional in found.items() if name not in {*sys.stdlib_module_names, "labkit", ""}}


installed_modules = cache(metadata.packages_distributions)


def package_of(module: str) -> str | None:
    """The published package that provides the module here. pip could not fetch one that came from a folder."""
    found = list(metadata.distributions(name=PACKAGE_OF.get(module, module)))
    found = found or [metadata.distribution(name) for name in set(installed_modules().get(module, ()))]
    if len({package.name for package in found}) != 1:
        return None
    from_elsewhere = found[0].read_text("direct_url.json") and "conda" not in (found[0].read_text("INSTALLER") or "")
    return None if from_elsewhere else canonical(found[0].name)


def declared(root: Path) -> list[str]:
    path = root / DECLARED
    lines = (
        [re.sub(r"(^|\s)#.*", "", line).strip() for line in path.read_text("utf-8-sig").splitlines()]
        if path.is_file()
        else []
    )
    if odd := [line for line in lines if line and not re.match(r"\w[\w.-]*\s*($|[\[<>=!~;@])", line)]:
        raise LabkitError(f"{path}: {odd[0]!r} is not a requirement such as `name`, `name>=2` or `name @ URL`.")
    return list(filter(None, lines))


def lab_requirements(lab: LabFiles) -> set[str]:
    """The solution's imports count too: students may need them for their answers."""
    needed = set(declared(lab.root))
    names, imported = set(map(canonical, needed)), set()
    sources = [cell.source for cell in lab.cells if cell.kind == "code"] + [lab.checks.read_text()]
    for module, optional in imports(sources).items():
        if package := package_of(module):
            imported.add(package)
        elif not optional and not names & set(map(canonical, [module, *installed_modules().get(module, ())])):
            raise LabkitError(
                f"{lab.name} imports `{module}`, and labkit cannot tell where students can install it from. "
                f"Declare it in {lab.root / DECLARED}, as `{module}` or `{module} @ URL`."
            )
    code = "\n".join(sources)
    imported |= {package for use, package in IMPLIED.items() if re.search(use, code, re.MULTILINE)}
    bounded = {canonical(line): line for line in labkit_requirements()}
    return needed | {bounded.get(package, package) for package in imported - names}


def student_requirements() -> set[str]:
    """What labkit/ itself needs. The lines come from labkit's own requirements, with any bounds."""
    used = imports(
        path.read_text() for path in PACKAGE.rglob("*.py") if "bundled" not in path.relative_to(PACKAGE).parts
    )
    names = {"ipykernel", "pandas", *(canonical(PACKAGE_OF.get(module, module)) for module in used)}
    return {line for line in labkit_requirements() if canonical(line) in names}


def labkit_requirements() -> set[str]:
    return {line for line in metadata.requires("labkit") or [] if "extra ==" not in line}


def constraints(requirements: set[str]) -> str:
    """labkit's pinned versions, and for any other package the version that the labs were built with."""
    pinned = (BUNDLED / "constraints.txt").read_text().splitlines()
    own = requirements - labkit_requirements()
    stated = {canonical(line) for line in own if re.search("[<>=@]", line)}  # the course's own bounds win
    others = sorted(set(map(canonical, requirements)) - set(map(canonical, pinned)) - stated)
    found = [next(iter(metadata.distributions(name=name)), None) for name in others]
    pinned += [f"{package.name}=={package.version.partition('+')[0]}" for package in found if package]
    return "".join(f"{line}\n" for line in pinned if canonical(line) not in stated)
