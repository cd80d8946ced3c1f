"""The wheel holds every file of the product, and works away from the checkout."""

import json
import os
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]
PACKAGES = ("gemento_tui", "core", "tools", "tasksets")


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=120, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=CHECKOUT)
    return next(folder.glob("*.whl"))


def test_the_wheel_has_every_recipe_style_and_data_file(wheel):
    files = (path for name in PACKAGES for path in (CHECKOUT / name).rglob("*") if path.is_file())
    wanted = {path.relative_to(CHECKOUT).as_posix() for path in files if "__pycache__" not in path.parts}
    with zipfile.ZipFile(wheel) as archive:
        assert wanted - set(archive.namelist()) == set()


def test_the_installed_command_is_not_misled_by_a_users_tools_py(wheel, tmp_path):
    home, work = tmp_path / "venv", tmp_path / "work"
    venv.create(home, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", {"base": home, "platbase": home})
    scripts = Path(paths["scripts"])
    pip = (sys.executable, "-m", "pip", "--python", scripts / "python")
    run(*pip, "install", "--no-deps", "--no-index", "--no-compile", wheel, cwd=tmp_path)
    # This lends it our dependencies, but not our editable install: .pth files do not chain.
    Path(paths["purelib"], "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    (work / "core").mkdir(parents=True)
    for decoy in ("tools.py", "core/__init__.py"):
        (work / decoy).write_text("raise SystemExit('the decoy was imported')")

    recipes = json.loads(run(scripts / "gemento", "recipes", "--json", cwd=work))
    assert {"raw", "abc", "abc-tools"} <= {recipe["id"] for recipe in recipes}
    sum_ = run(scripts / "gemento", "tool", "calculator", '{"expression": "6*7"}', "--json", cwd=work)
    assert "42" in sum_
