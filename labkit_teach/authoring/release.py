"""`labkit release`: the students' handout, which is also a package that pip can install."""

import json
from importlib import metadata
from pathlib import Path

from labkit.errors import LabkitError
from labkit.files import BUNDLED, PACKAGE
from labkit_teach.authoring.packing import package_files, public_files, requirements, write_zip
from labkit_teach.course import LabFiles

TEMPLATES = Path(__file__).parent / "templates/handout"


def write_handout(labs: list[LabFiles], out: Path) -> None:
    """The labs lie inside the package, and students work on copies, so unpacking a later zip harms nothing."""
    if not labs:
        raise LabkitError("This course has no lab to release.")
    contents = package_files(PACKAGE)
    for lab in labs:
        contents |= {f"labkit/bundled/{name}": content for name, content in public_files(lab).items()}
    for name in "start.py", "README.md", "environment.yml":
        contents[name] = (TEMPLATES / name).read_bytes()
    project = (TEMPLATES / "pyproject.in").read_text()
    project = project.format(version=metadata.version("labkit"), dependencies=json.dumps(requirements()))
    contents |= {"pyproject.toml": project.encode(), "constraints.txt": (BUNDLED / "constraints.txt").read_bytes()}
    write_zip(out, {f"labs/{name}": content for name, content in contents.items()})
