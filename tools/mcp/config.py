"""How a user names an MCP server. Nothing else may: not a recipe, a task file or a session."""

import itertools
import os
import shlex
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from core.basics.errors import InputError
from core.basics.files import at_home
from core.basics.frozen import Frozen

ServerName = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,32}$")]
_SCHEMES = ("http://", "https://")


class McpServer(Frozen):
    """A program to start, or the URL of a running server. The keys are those that other MCP clients use."""

    command: str = ""
    args: tuple[str, ...] = ()
    env: dict[str, str] = Field(default_factory=dict, repr=False)
    cwd: Path = Path()
    url: str = ""
    headers: dict[str, str] = Field(default_factory=dict, repr=False)
    seconds: float = Field(default=60, gt=0)
    """How long one call may take."""

    @model_validator(mode="after")
    def _one_way_in(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("give either a command or a url")
        if self.url and not self.url.startswith(_SCHEMES):
            raise ValueError("the url must start with http:// or https://")
        if (self.args or self.env) if self.url else self.headers:
            raise ValueError("args and env go with a command, and headers with a url")
        return self

    def in_folder(self, folder: Path) -> Self:
        """The server as a config file in that folder means it."""
        return self.replace(cwd=folder / at_home(self.cwd))


def with_servers(known: Mapping[str, Any], lines: Iterable[str]) -> dict[str, Any]:
    """The known servers, and one for each command line or URL, named mcp1, mcp2 and so on."""
    names = (name for n in itertools.count(1) if (name := f"mcp{n}") not in known)
    return {**known, **{next(names): _from_line(line) for line in dict.fromkeys(lines)}}


def _from_line(line: str) -> McpServer:
    if line.startswith(_SCHEMES):
        return McpServer(url=line)
    try:
        # A backslash is part of a path on Windows.
        command, *args = shlex.split(line.replace("\\", "\\\\") if os.name == "nt" else line)
        return McpServer(command=command, args=tuple(args))
    except ValueError as error:
        raise InputError(
            f"'{line}' is not an MCP server's command line or URL.", 'For example: "python server.py"'
        ) from error
