"""Whether every dependency has a wheel on each system and Python that we claim. It needs `uv` on PATH."""

import os
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

PROJECT = Path(__file__).parents[2] / "pyproject.toml"
SYSTEMS = [
    f"{processor}-{system}"
    for system in ("manylinux_2_28", "apple-darwin", "pc-windows-msvc")
    for processor in ("x86_64", "aarch64")
]
UNCLAIMED = {("aarch64-pc-windows-msvc", "3.11")}  # PyYAML has no wheel there.


def claimed_pythons():
    classifiers = tomllib.loads(PROJECT.read_text())["project"]["classifiers"]
    return [line.split()[-1] for line in classifiers if " :: 3." in line]


def problem(system, python):
    """Why the dependencies cannot be installed without a compiler, or an empty text."""
    command = ["uv", "pip", "compile", "--quiet", "--python-platform", system, "--python-version", python]
    # pip takes the newest version even if that has no wheel, so versions are chosen first.
    done = subprocess.run([*command, PROJECT], capture_output=True, text=True, check=False)
    if not done.returncode:
        wheels = [*command, "--only-binary", ":all:", "-"]
        done = subprocess.run(wheels, input=done.stdout, capture_output=True, text=True, check=False)
    return done.stderr.strip() if done.returncode else ""


if __name__ == "__main__":
    os.environ.setdefault("MACOSX_DEPLOYMENT_TARGET", "14.0")  # For onnxruntime on Python 3.14.
    targets = [target for target in product(SYSTEMS, claimed_pythons()) if target not in UNCLAIMED]
    with ThreadPoolExecutor(4) as pool:
        reasons = list(pool.map(lambda target: problem(*target), targets))
    for (system, python), reason in zip(targets, reasons, strict=True):
        print(f"{system:24} {python}  {reason or 'ok'}")
    sys.exit(any(reasons))
