"""What runs on Gradescope: `python -m labkit_teach.export.autograder ROOT` writes ROOT/results/results.json."""

import json
import sys
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from labkit import files
from labkit.checking.keys import load_key
from labkit.errors import LabkitError
from labkit.probes import Checks
from labkit_teach.course import Course, LabFiles
from labkit_teach.grading.assess import Assessor, Work
from labkit_teach.grading.assessment import Assessment
from labkit_teach.grading.settings import MB, Settings
from labkit_teach.intake.submissions import Handed, one_students

# Gradescope's default is half a processor for ten minutes, and 768 MB, of which the grader's own processes take half.
SETTINGS = Settings("user", seconds=40, patience=500, memory=384 * MB)
# Gradescope shows `output` as HTML unless told otherwise. What this program prints, only the staff see.
AS_TEXT = {"output_format": "text", "test_output_format": "text", "stdout_visibility": "hidden"}


def best_of(notebooks: list[Handed], lab: LabFiles) -> tuple[Handed, Assessment]:
    """They share the time that one notebook has."""
    end, key = time.monotonic() + SETTINGS.patience, load_key(lab.secret_key)
    tried: list[tuple[Handed, Assessment]] = []
    for handed in notebooks:
        if handed.content and (left := end - time.monotonic()) > SETTINGS.seconds:
            assessor = Assessor(lab, key, replace(SETTINGS, patience=left))
            tried += assessor.assess_all([(handed, Work(handed.content, handed.helpers))])
    handed, assessment = max(tried, key=lambda pair: sum(verdict.points for verdict in pair[1].verdicts.values()))
    if len(notebooks) > 1:
        assessment.flags.append(f"One attempt holds {len(notebooks)} notebooks, and there was time for {len(tried)}")
    return handed, assessment


def results(root: Path) -> dict[str, Any]:
    [lab] = Course(root / "source/course").labs()
    try:
        submission, *others = one_students(root / "submission", lab)
    except LabkitError as error:
        return {"score": 0, "output": f"{error} Please hand in your .ipynb file."}
    if submission.content is None:
        return {"score": 0, "output": f"{submission.notes[0]}. Please hand in your .ipynb file."}
    submission, assessment = best_of([submission, *others], lab)
    checks = Checks.load(lab.checks)
    tests = [
        {
            "name": name,
            "score": verdict.points,
            "max_score": checks.graded[name].points,
            "status": "passed" if verdict.points == checks.graded[name].points else "failed",
            "output": "\n".join(filter(None, [verdict.state, verdict.message, verdict.example])),
            "visibility": "after_published" if checks.assessed else "visible",
        }
        for name, verdict in assessment.verdicts.items()
    ]
    for flag in assessment.flags:  # not as a hidden test, which would hide the student's total
        print(f"Needs a look: {flag}")
    notes = assessment.accidents if checks.assessed else assessment.notes  # the other notes speak of credit
    return {"output": "\n".join(submission.notes + notes), "tests": tests, "extra_data": {"flags": assessment.flags}}


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    files.write(folder / "results/results.json", json.dumps(results(folder) | AS_TEXT, indent=1))
