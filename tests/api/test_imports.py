import subprocess
import sys

import pytest


def python(folder, *arguments):
    return subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True)


def test_the_package_loads_nothing_until_asked_and_never_textual(tmp_path):
    code = (
        "import sys, gemento_tui; print('core' in sys.modules);"
        "from gemento_tui import *; print(Lab.__name__, 'textual' in sys.modules)"
    )
    assert python(tmp_path, "-c", code).stdout.split() == ["False", "Lab", "False"]


@pytest.mark.parametrize("mine", ["tools.py", "core/__init__.py"])
def test_a_users_own_module_leaves_the_command_alone_and_is_named_by_the_api(tmp_path, mine):
    (tmp_path / mine).parent.mkdir(exist_ok=True)
    (tmp_path / mine).write_text("raise SystemExit('the wrong module')")
    command = python(tmp_path, "-m", "gemento_tui", "tool", "calculator", '{"expression": "6*7"}')
    assert command.stdout.strip() == "42", command.stderr
    error = python(tmp_path, "-c", "from gemento_tui import Lab").stderr
    assert f"{mine.split('/')[0]} hides Gemento's own package" in error
