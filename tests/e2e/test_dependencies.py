"""What is imported is declared, and what is declared is imported."""

import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]
PACKAGES = ("gemento_tui", "core", "tools", "tasksets")
# pyproject.toml says what needs each of these.
NOT_IMPORTED = re.compile(r"cryptography|pip|tree-sitter.*")


def plain(name):
    return re.match(r"[\w-]+", name)[0].lower().replace("_", "-")


def imported(*folders):
    files = (path for one in folders for path in (CHECKOUT / one).rglob("*.py"))
    # Benchmarks run other projects' programs in environments of their own.
    text = "\n".join(path.read_text("utf-8") for path in files if "benchmarks" not in path.parts)
    found = re.findall(r"(?m)^ *(?:import (\w+)[\w.]*(?: as \w+)?(?:$|  #)|from (\w+)[\w.]* import )", text)
    modules = {one or other for one, other in found} - {*PACKAGES, "tests", *sys.stdlib_module_names}
    owners = packages_distributions() | {"pydantic_core": ["pydantic"], "pydantic_monty": ["pydantic-monty"]}
    return {plain(owners.get(module, [module])[0]) for module in modules}


def test_the_dependencies_are_what_the_code_imports():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    declared = {plain(line) for line in project["dependencies"] + extras["ifeval"]}
    assert imported(*PACKAGES) == {name for name in declared if not NOT_IMPORTED.fullmatch(name)}
    assert imported("tests") <= declared | set(map(plain, extras["dev"]))
