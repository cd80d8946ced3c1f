"""How a user names an MCP server. Nothing else may: not a recipe, a task file or a session."""

import itertools
import json
import os
import re
import shlex
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationError, model_validator

from core.basics import limits
from core.basics.errors import InputError
from core.basics.files import at_home, read_bytes
from core.basics.frozen import Frozen, explain

ServerName = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,32}$")]
_SCHEMES = ("http://", "https://")
_OTHER_NAMES = {"transport": "type", "transportType": "type", "serverUrl": "url", "httpUrl": "url"}
_PLACEHOLDER = re.compile(
    r"\$\{(?:env:)?(?P<name>[^{}]+?)(?::-(?P<default>[^{}]*))?\}|\{scratch(?::(?P<seed>[^{}]+))?\}"
)


class McpServer(Frozen):
    """A program to start, or the URL of a running server. The keys are those that other MCP clients use."""

    type: Literal["", "stdio", "http", "sse"] = ""
    command: str = ""
    args: tuple[str, ...] = ()
    env: dict[str, str] = Field(default_factory=dict, repr=False)
    cwd: Path = Path()
    url: str = ""
    headers: dict[str, str] = Field(default_factory=dict, repr=False)
    seconds: float = Field(default=60, gt=0)
    """How long one call may take."""
    disabled: bool = False
    offered: bool = False
    """Its tools are on offer though no recipe names them."""

    @model_validator(mode="before")
    @classmethod
    def _other_spellings(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        given = {_OTHER_NAMES.get(key, key): value for key, value in given.items()}
        if isinstance(env := given.get("env"), dict):
            given["env"] = {key: one if isinstance(one, str) else json.dumps(one) for key, one in env.items()}
        return given | {"type": "http"} if str(given.get("type")).lower().startswith("streamable") else given

    @model_validator(mode="after")
    def _one_way_in(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("give either a command or a url")
        if self.url and not self.url.startswith((*_SCHEMES, "${")):
            raise ValueError("the url must start with http:// or https://")
        if (self.args or self.env) if self.url else self.headers:
            raise ValueError("args and env go with a command, and headers with a url")
        if self.type and (self.type == "stdio") == bool(self.url):
            raise ValueError("the type stdio goes with a command, and the others with a url")
        return self

    @property
    def speaks_sse(self) -> bool:
        return self.type == "sse" if self.type else self.url.partition("?")[0].rstrip("/").endswith("/sse")

    def in_folder(self, folder: Path) -> Self:
        """The server as a config file in that folder means it."""
        return self if _PLACEHOLDER.match(str(self.cwd)) else self.replace(cwd=folder / at_home(self.cwd))

    def filled(self, scratch: Path) -> Self:
        """With each `${VARIABLE}` and `{scratch}` filled in. That waits until it is started."""

        def value(match: re.Match[str]) -> str:
            if not (name := match["name"]):
                return str(_made(scratch, match["seed"]))
            known = {"workspaceFolder": str(Path.cwd()), "userHome": str(Path.home()), **os.environ}
            if (found := known.get(name) or match["default"]) is None and name not in known:
                raise InputError(f"An MCP server's entry uses {match[0]}, which is not set.", "Set it.")
            return found or ""

        def fill(text: object) -> str:
            return _PLACEHOLDER.sub(value, str(text))

        return self.replace(
            command=fill(self.command),
            args=tuple(map(fill, self.args)),
            env={key: fill(text) for key, text in self.env.items()},
            cwd=Path(fill(self.cwd)),
            url=fill(self.url),
            headers={key: fill(text) for key, text in self.headers.items()},
        )


def _made(scratch: Path, seed: str | None) -> Path:
    """The folder, which starts empty or as a copy of `seed`. A trial that is resumed finds it as it was."""
    if not scratch.exists():
        draft = scratch.with_suffix(".part")
        try:
            scratch.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            draft.mkdir(exist_ok=True)
            if seed:
                shutil.copytree(at_home(seed), draft, dirs_exist_ok=True)
            draft.rename(scratch)
        except OSError as error:
            raise InputError(f"Cannot make a scratch folder: {error}.") from error
    return scratch


def with_servers(known: Mapping[str, Any], flags: Iterable[str]) -> dict[str, Any]:
    """The known servers, and on offer those that `--mcp` names. Without a name they are mcp1, mcp2, ..."""
    servers = dict(known)
    names = (name for n in itertools.count(1) if (name := f"mcp{n}") not in servers)
    for flag in dict.fromkeys(flags):
        if flag in known:
            found = {flag: known[flag].replace(disabled=False)}
        elif flag.lstrip().startswith("{") or _is_json_file(flag):
            found = _from_json(flag)
        else:
            found = {"": _from_line(flag)}
        servers |= {name or next(names): server.replace(offered=True) for name, server in found.items()}
    return {name: server for name, server in servers.items() if not server.disabled}


def _is_json_file(flag: str) -> bool:
    """As against a command whose last argument is one."""
    named = flag.lower().endswith(".json") and not flag.startswith(_SCHEMES)
    return named and (" " not in flag or os.path.isfile(at_home(Path(flag))))  # noqa: PTH113  Never raises.


def _from_json(flag: str) -> dict[str, McpServer]:
    """What other clients keep their servers in, or one entry of it. Their own keys are passed over."""
    inline = flag.lstrip().startswith("{")
    where = "The JSON after --mcp" if inline else flag
    hint = 'It looks like {"mcpServers": {"NAME": {"command": "...", "args": ["..."]}}}.'
    ours = {*McpServer.model_fields, *_OTHER_NAMES}
    try:
        data = json.loads(flag if inline else read_bytes(at_home(Path(flag)), limits.RECIPE_BYTES))
        for key in ("mcp", "mcpServers", "servers"):
            data = data.get(key, data)
        if any(isinstance(data.get(key), str) for key in ours):
            data = {"": data}
        entries = {re.sub(r"[^A-Za-z0-9_-]", "_", name)[:32]: entry for name, entry in data.items()}
        servers = {name: McpServer(**{k: one[k] for k in ours & one.keys()}) for name, one in entries.items()}
    except ValidationError as error:
        raise InputError(f"{where} has a bad server: {explain(error)}.", hint) from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{where} is not valid JSON: {error}.", hint) from error
    except AttributeError:
        servers = {}
    if not servers:
        raise InputError(f"{where} lists no servers.", hint)
    return servers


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
