#!/usr/bin/env bash
# Gradescope runs this once, as root, from /autograder/source. Its own Python is too old, so this installs another.
set -euo pipefail
umask 022
cd "$(dirname "$0")/.."

if ! python3 -m pip --version >/dev/null || ! /sbin/ldconfig -p | grep libseccomp >/dev/null; then
    apt-get update && apt-get install -y python3-pip libseccomp2
fi
python3 -m pip install --quiet --target installer py-rattler==0.30.2
PYTHONPATH=installer python3 - <<'END'
import asyncio, os, rattler

async def install():
    system = rattler.VirtualPackage.detect()
    packages = await rattler.solve(["conda-forge"], ["python=3.15", "pip"], virtual_packages=system)
    await rattler.install(packages, os.path.abspath("python"), show_progress=False)

asyncio.run(install())
os._exit(0)
END
rm -r installer
python/bin/python -m pip install --quiet --constraint source/constraints.txt --requirement source/requirements.txt

# Students' code runs as `nobody`, who may read public/ and nothing in source/, which holds the solution.
cp -r source/public .
chmod -R a+rX,go-w public python
chmod 700 source
python/bin/python -m compileall -q public
python/bin/python -c "import matplotlib.pyplot"  # builds the font cache
