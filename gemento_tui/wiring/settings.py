"""Settings, from flags, then the environment, then the config file."""

import os
from pathlib import Path
from typing import Any

import platformdirs
from pydantic import Field, ValidationError, field_validator

from core.basics.errors import InputError
from core.basics.files import at_home, read_toml
from core.basics.frozen import Frozen, explain
from core.store.database import files_of
from core.store.private import keep_private
from core.text.numbers import check_locale
from tools.mcp.config import McpServer, ServerName, with_servers

_PYTHON_FILES = ("plugins", "tool_files")
_ENVIRONMENT = {
    "model": "GEMENTO_MODEL",
    "host": "OLLAMA_HOST",
    "db": "GEMENTO_DB",
    "locale": "GEMENTO_LOCALE",
    "embeddings": "GEMENTO_EMBEDDINGS",
}


def data_folder() -> Path:
    return Path(os.environ.get("GEMENTO_HOME") or platformdirs.user_data_path("gemento"))


def config_path() -> Path:
    return Path(os.environ.get("GEMENTO_CONFIG") or platformdirs.user_config_path("gemento") / "config.toml")


class Settings(Frozen):
    model: str | None = None
    host: str | None = None
    """None: use the Ollama that is running, or start one."""
    db: Path = Field(default_factory=lambda: data_folder() / "gemento.db")
    context: int | None = Field(default=None, ge=128, le=10_000_000)
    """`num_ctx` for new sessions. None: the recipe's."""
    locale: str = ""
    """How numbers are written in typed prompts and task files, and in the replies to them."""
    embeddings: str = ""
    """The embedding model: one of Hugging Face, a folder, `server:NAME` or `none`. Empty: the default."""
    plugins: tuple[Path, ...] = ()
    tool_files: tuple[Path, ...] = ()
    mcp_servers: dict[ServerName, McpServer] = Field(default_factory=dict)
    search_interval: float = Field(default=3, ge=0)
    """Seconds between web searches, over every process on the database."""
    search_url: str | None = None
    """Where DuckDuckGo's HTML page is, for a proxy or a test server."""

    @property
    def files(self) -> list[Path]:
        """What every command reads, SQLite's files beside the database included."""
        return [*files_of(self.db), config_path(), *map(at_home, (*self.plugins, *self.tool_files))]

    @field_validator("locale")
    @classmethod
    def _known_locale(cls, name: str) -> str:
        check_locale(name)
        return name

    @field_validator("db")
    @classmethod
    def _expand_home(cls, path: Path) -> Path:
        return at_home(path)


def load_settings(**flags: Any) -> Settings:
    """Flags that are None or empty fall through to the environment and the config file."""
    values = _read_config(config_path())
    values |= {key: os.environ[name] for key, name in _ENVIRONMENT.items() if os.environ.get(name)}
    files = {key: (*values.get(key, ()), *(flags.pop(key, None) or ())) for key in _PYTHON_FILES}
    values["mcp_servers"] = with_servers(values.get("mcp_servers", {}), flags.pop("mcp", None) or ())
    values |= {key: value for key, value in flags.items() if value not in (None, "")}
    try:
        return Settings.model_validate(values | files)
    except ValidationError as error:
        raise InputError(f"Bad setting: {explain(error)}.") from error


def _read_config(path: Path) -> dict[str, Any]:
    if not path.exists():
        return {}
    try:
        config = Settings.model_validate(read_toml(path))
    except ValidationError as error:
        raise InputError(
            f"{path}: {explain(error)}.", f"Its keys are {', '.join(Settings.model_fields)}."
        ) from error
    keep_private(path)  # It may hold the tokens of MCP servers.
    # Paths in the file are relative to it, so that they hold in any working folder.
    if config.embeddings and (folder := path.parent / config.embeddings).is_dir():
        config = config.replace(embeddings=str(folder))
    config = config.replace(
        db=path.parent / config.db,
        **{key: tuple(path.parent / at_home(p) for p in getattr(config, key)) for key in _PYTHON_FILES},
        mcp_servers={name: server.in_folder(path.parent) for name, server in config.mcp_servers.items()},
    )
    return {key: getattr(config, key) for key in config.model_fields_set}
