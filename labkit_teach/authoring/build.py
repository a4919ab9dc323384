"""`labkit build`: run a solution, and write all that follows from it."""

from pathlib import Path

from labkit import files
from labkit.checking.keys import Key, load_key
from labkit.errors import LabkitError
from labkit.notebook import hash_at_handout, untouched
from labkit_teach.authoring.handout import handout, student_sources
from labkit_teach.authoring.solution import run_solution
from labkit_teach.authoring.stored import key_file, solution_file
from labkit_teach.course import LabFiles, recorded_from
from labkit_teach.handout_text import remember_dropped_lines


def exercises_of(key: Key) -> set[str]:
    return set(key["records"]) - set(key.get("concepts", {}))


def stale(lab: LabFiles) -> list[Path]:
    """The generated files that no longer follow from the lab's sources."""
    keys = lab.stale_keys()
    if lab.public_key in keys:
        return [*keys, lab.handout]
    stored = lab.handout.read_bytes() if lab.handout.is_file() else b""
    current = handout(lab, exercises_of(load_key(lab.public_key))).encode()
    return keys + ([] if untouched(stored) and hash_at_handout(stored) == hash_at_handout(current) else [lab.handout])


def build(lab: LabFiles) -> list[Path]:
    """Returns the files that changed. Nothing is written unless all is well."""
    source = lab.solution.read_bytes()
    student_sources(lab, None)  # a slip in the markers is reported before the wait
    if lab.handout.exists() and not untouched(lab.handout.read_bytes()):
        raise LabkitError(f"Someone has typed in {lab.handout}. Move it elsewhere or delete it, and build again.")
    if not recorded_from(lab.public_key):
        lab.public_key.unlink(missing_ok=True)  # the checks could not be loaded beside a damaged key
    run = run_solution(lab)
    if lab.solution.read_bytes() != source:
        raise LabkitError(f"{lab.solution} was saved while it ran. Build again.")
    contents = {
        lab.solution: solution_file(lab, run.outputs),
        lab.handout: handout(lab, exercises_of(run.public_key)),
        lab.public_key: key_file(lab, lab.public_key, run.public_key),
        lab.secret_key: key_file(lab, lab.secret_key, run.secret_key),
    }
    remember_dropped_lines(lab, contents[lab.handout].encode())
    return [path for path, content in contents.items() if files.write(path, content)]
