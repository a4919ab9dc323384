"""`labkit gradescope`: the autograder's zip. Students' code may read its public/, but not its course/."""

import json
from pathlib import Path

from labkit import files
from labkit_teach.authoring.packages import constraints, lab_requirements, labkit_requirements
from labkit_teach.authoring.packing import package_files, public_files, write_zip
from labkit_teach.course import LabFiles
from labkit_teach.handout_text import earlier_file

TEMPLATES = Path(__file__).parent / "templates/gradescope"
UNUSED = {"jupyterlab", "flask", "waitress"}
UNUSED_CODE = ("labkit_teach/desk/", "labkit_teach/commands/")  # which needs those


def solution_code(lab: LabFiles) -> bytes:
    """Carrying a slip forward needs the solution's code, but no model answer or rubric."""
    cells = [{"cell_type": "code", "source": cell.source} for cell in lab.cells if cell.kind == "code"]
    return json.dumps({"cells": cells}).encode()


def package(lab: LabFiles, out: Path) -> None:
    course = public_files(lab, real_data=True)
    course[lab.solution.relative_to(lab.root).as_posix()] = solution_code(lab)
    for path in filter(Path.is_file, [lab.secret_key, earlier_file(lab)]):
        course[path.relative_to(lab.root).as_posix()] = path.read_bytes()
    code = package_files(files.PACKAGE) | package_files(Path(__file__).parents[1])
    needed = (labkit_requirements() | lab_requirements(lab)) - UNUSED
    contents = {
        **{f"course/{name}": content for name, content in course.items()},
        **{f"public/{name}": content for name, content in code.items() if not name.startswith(UNUSED_CODE)},
        **{template.name: template.read_bytes() for template in TEMPLATES.iterdir() if template.is_file()},
        "requirements.txt": "\n".join(sorted(needed)).encode(),
        "constraints.txt": constraints(needed).encode(),
    }
    write_zip(out, contents)
