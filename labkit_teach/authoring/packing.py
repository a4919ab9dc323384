"""What the students' handout and the Gradescope autograder both need to pack."""

import io
import re
import time
import zipfile
from collections.abc import Mapping
from pathlib import Path

from labkit import files
from labkit.errors import LabkitError
from labkit_teach.authoring.build import stale
from labkit_teach.course import LabFiles

LEFT_OUT = re.compile(r"bundled|__pycache__|\..*")


def package_files(package: Path) -> dict[str, bytes]:
    """The whole of one package, apart from a wheel's own labs and what tools leave behind."""
    paths = [path.relative_to(package) for path in sorted(package.rglob("*")) if path.is_file()]
    kept = [path for path in paths if not any(LEFT_OUT.fullmatch(part) for part in path.parts)]
    return {f"{package.name}/{path.as_posix()}": (package / path).read_bytes() for path in kept}


def public_files(lab: LabFiles, real_data: bool = False) -> dict[str, bytes]:
    """A lab's handout, checks and data, by their place in the course."""
    if outdated := stale(lab):
        raise LabkitError(f"{outdated[0]} is stale, or someone has typed in it. Run: labkit build {lab.name}")
    notes = [lab.root / "data/README.md", lab.root / "data/sources.toml"]
    paths = [lab.handout, lab.checks, lab.public_key, *lab.data(real_data), *filter(Path.is_file, notes)]
    return {path.relative_to(lab.root).as_posix(): path.read_bytes() for path in paths}


def write_zip(out: Path, contents: Mapping[str, bytes]) -> None:
    if out.suffix.lower() != ".zip":
        raise LabkitError(f"The name of the zip to write must end in .zip, unlike {str(out)!r}.")
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in contents.items():
            member = zipfile.ZipInfo(name, time.localtime()[:6])
            member.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    files.write(out, buffer.getvalue())
