"""`labkit gradescope` packs an autograder; `python -m labkit_teach.export.gradescope ROOT` is what it runs."""

import json
import sys
from pathlib import Path
from typing import Any

from labkit import files
from labkit.checking.keys import load_key
from labkit.errors import LabkitError
from labkit_teach.authoring.packages import constraints, lab_requirements, labkit_requirements
from labkit_teach.authoring.packing import package_files, public_files, write_zip
from labkit_teach.course import LabFiles
from labkit_teach.grading.assess import Assessor, Work
from labkit_teach.grading.settings import Settings
from labkit_teach.intake.students import Student
from labkit_teach.intake.submissions import choose, find_files

TEMPLATES = Path(__file__).parent / "templates/gradescope"
SECONDS, PATIENCE = 40, 500  # Gradescope's default is half a processor for ten minutes


def package(lab: LabFiles, out: Path) -> None:
    public = package_files(files.PACKAGE) | package_files(Path(__file__).parents[1]) | public_files(lab, real_data=True)
    contents = {f"public/{name}": content for name, content in public.items()}
    for template in filter(Path.is_file, TEMPLATES.iterdir()):
        contents[template.name] = template.read_bytes()
    needed = (labkit_requirements() | lab_requirements(lab) | {"tqdm"}) - {"jupyterlab"}
    contents["requirements.txt"] = "\n".join(sorted(needed)).encode()
    contents["constraints.txt"] = constraints(needed).encode()
    write_zip(out, contents | {"key.json": lab.secret_key.read_bytes()})


def results(root: Path) -> dict[str, Any]:
    lab = LabFiles(root / "public", next(root.glob("public/notebooks/*.ipynb")).stem)
    lab.secret_key = root / "source/key.json"
    try:
        submission = choose(Student("", ""), find_files([root / "submission"], [lab], None)[0], lab.name)
    except LabkitError as error:
        return {"score": 0, "output": f"{error} Please hand in your .ipynb file."}
    if submission.file.problem:
        return {"score": 0, "output": f"{submission.notes[0]}. Please hand in your .ipynb file."}
    lab.cells = []
    assessor = Assessor(lab, load_key(lab.secret_key), Settings("user", SECONDS, PATIENCE))
    [(_, assessment)] = assessor.assess_all([(None, Work(submission.file.upload.read()))])
    checks, verdicts, notes, flags = assessor.checks, assessment.verdicts, assessment.notes, assessment.flags
    tests: list[dict[str, Any]] = [
        {
            "name": name,
            "score": verdict.points,
            "max_score": checks.exercises[name].points,
            "status": "passed" if verdict.points == checks.exercises[name].points else "failed",
            "output": "\n".join(filter(None, [verdict.state, verdict.message, verdict.example])),
            "visibility": "after_published" if checks.assessed else "visible",
        }
        for name, verdict in verdicts.items()
        if name in checks.graded
    ]
    if flags:
        look = {"name": "For the instructor", "score": 0, "max_score": 0, "status": "failed", "visibility": "hidden"}
        tests.append(look | {"output": "\n".join(flags)})
    notes = assessment.accidents if checks.assessed else notes  # the other notes speak of credit
    return {"output": "\n".join(submission.notes + notes), "tests": tests}


if __name__ == "__main__":
    files.write(Path(sys.argv[1], "results/results.json"), json.dumps(results(Path(sys.argv[1])), indent=1))
