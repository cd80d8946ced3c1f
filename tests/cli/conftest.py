import json

import pytest

from core.model import faults
from gemento_tui.cli.main import invoke


@pytest.fixture
def gemento(capsys, monkeypatch):
    """Run a command line in this process. The result has `code`, `out`, `err` and `json`."""
    monkeypatch.setattr(faults, "RETRY_DELAYS", (0, 0, 0))

    class Result:
        def __init__(self, *arguments):
            self.code = invoke([str(argument) for argument in arguments])
            self.out, self.err = capsys.readouterr()

        @property
        def json(self):
            return json.loads(self.out)

    return Result
