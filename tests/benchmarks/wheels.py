"""Whether every dependency has a wheel on each system and Python that we claim. It needs `uv` on PATH."""

import subprocess
import sys
import tomllib
from pathlib import Path

PROJECT = Path(__file__).parents[2] / "pyproject.toml"
SYSTEMS = [
    f"{processor}-{system}"
    for system in ("manylinux_2_28", "apple-darwin", "pc-windows-msvc")
    for processor in ("x86_64", "aarch64")
]


def claimed_pythons():
    classifiers = tomllib.loads(PROJECT.read_text())["project"]["classifiers"]
    return [line.split()[-1] for line in classifiers if " :: 3." in line]


def problem(system, python):
    """Why the dependencies cannot be installed without a compiler, or an empty text."""
    command = ["uv", "pip", "compile", PROJECT, "--quiet", "--only-binary", ":all:"]
    target = ["--python-platform", system, "--python-version", python]
    done = subprocess.run([*command, *target], capture_output=True, text=True, check=False)
    return done.stderr.strip() if done.returncode else ""


if __name__ == "__main__":
    found = {(system, python): problem(system, python) for system in SYSTEMS for python in claimed_pythons()}
    for (system, python), reason in found.items():
        print(f"{system:24} {python}  {reason or 'ok'}")
    sys.exit(any(found.values()))
