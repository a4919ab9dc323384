"""`labkit release`: the students' handout, which is also a package that pip can install."""

import json
from pathlib import Path

from labkit import __version__
from labkit.errors import LabkitError
from labkit.files import PACKAGE
from labkit.notebook import text_hash
from labkit_teach.authoring.packages import constraints, lab_requirements, student_requirements
from labkit_teach.authoring.packing import package_files, public_files, write_zip
from labkit_teach.course import LabFiles

TEMPLATES = Path(__file__).parent / "templates/handout"


def write_handout(labs: list[LabFiles], out: Path) -> None:
    """The labs lie inside the package, and students work on copies, so unpacking a later zip harms nothing."""
    if not labs:
        raise LabkitError("This course has no lab to release.")
    contents, needed = package_files(PACKAGE), student_requirements()
    for lab in labs:
        contents |= {f"labkit/bundled/{name}": content for name, content in public_files(lab).items()}
        # A later zip replaces pyproject.toml, so start.py reads here what the earlier labs need.
        own = lab_requirements(lab)
        contents[f"labkit/bundled/requirements/{lab.name}.txt"] = "\n".join(sorted(own)).encode()
        needed |= own
    for name in "start.py", "README.md", "environment.yml":
        contents[name] = (TEMPLATES / name).read_bytes()
    # pip removes the files of an installed package of the same name, so each set of labs has a name of its own.
    name = f"labkit-labs-{text_hash(sorted(lab.name for lab in labs))[:8]}"
    project = (TEMPLATES / "pyproject.in").read_text()
    project = project.format(name=name, version=__version__, dependencies=json.dumps(sorted(needed)))
    contents |= {"pyproject.toml": project.encode(), "constraints.txt": constraints(needed).encode()}
    write_zip(out, {f"labs/{name}": content for name, content in contents.items()})
