"""What works and what to fix."""

import os
import platform
import re
import sqlite3
from collections.abc import Iterator
from contextlib import aclosing, closing, contextmanager
from pathlib import Path
from typing import Any

from core.basics.errors import GementoError, ServerError, StoreError
from core.model.base import ModelInfo
from core.model.connect import connect
from core.model.hosts import is_openai
from core.store.schema import APPLICATION_ID, FORMAT_VERSION
from core.text.strings import suggest
from gemento_tui.runtime import local
from gemento_tui.runtime.probes import Finding, Probes
from gemento_tui.runtime.runtime import Runtime
from gemento_tui.wiring.settings import Settings, config_path, load_settings

_TESTED_OLLAMA = (0, 24)


class _Findings(list[Finding]):
    def good(self, name: str, detail: str) -> None:
        self.append(Finding(name, True, detail))

    @contextmanager
    def checking(self, name: str) -> Iterator[None]:
        """An error ends the block, and with it the checks that depend on this one."""
        try:
            yield
        except GementoError as error:
            self.append(Finding(name, False, error.cause, error.hint))


async def examine(**flags: Any) -> list[Finding]:
    """Nothing is downloaded or repaired. An installed Ollama that is not running is started for the look."""
    found = _Findings()
    found.good("python", f"{platform.python_version()}, SQLite {sqlite3.sqlite_version}")
    with found.checking("config"):
        settings = load_settings(**flags)
        found.good("config", f"{config_path()}{'' if config_path().exists() else ' (none; defaults apply)'}")
        with found.checking("database"):
            found.good("database", _database(settings.db))
        with found.checking("server"), closing(Runtime(settings)) as runtime:
            await _server(runtime, settings, found)
    return found


def _database(path: Path) -> str:
    elsewhere = "Name another file with --db."
    nearest = next(place for place in (path, *path.absolute().parents) if os.path.lexists(place))
    if not os.access(nearest, os.W_OK) or (nearest != path and not nearest.is_dir()):
        raise StoreError(f"Cannot write to {nearest}.", f"Allow writing. {elsewhere}")
    if nearest != path:
        return f"{path} (made at the first run)"
    # Even a read-only connection leaves WAL files behind, unless it is told that there is no log to read.
    mode = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?{mode}", uri=True)) as connection:
            owner, version, tables, health = connection.execute(
                "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master), quick_check"
                " FROM pragma_application_id, pragma_user_version, pragma_quick_check"
            ).fetchone()
    except sqlite3.Error as error:
        raise StoreError(f"Cannot read {path}: {error}.", elsewhere) from error
    if owner != APPLICATION_ID and (owner or version or tables):
        raise StoreError(f"{path} belongs to another program.", elsewhere)
    if version > FORMAT_VERSION:
        raise StoreError(f"{path} has a newer format ({version}).", "Upgrade Gemento lab.")
    if health != "ok":
        raise StoreError(f"{path} is damaged.", f"Restore a backup. {elsewhere}")
    return str(path)


async def _server(runtime: Runtime, settings: Settings, found: _Findings) -> None:
    host, installed = await runtime.host(), await runtime.installed()
    ours = not settings.host and host != local.default_host()
    found.good("server", f"{local.find_program()}, started when needed" if ours else host)
    if not is_openai(host):
        found.append(_version(await local.version(host)))
    found.good("installed", ", ".join(installed) or "none listed")
    with found.checking("model"):
        model = await runtime.model()
        if not await runtime.has(model):
            get = "" if is_openai(host) else f" Or get it: `gemento setup --model {model}`."
            raise ServerError(f"The server does not list {model}.", suggest(model, installed) + get)
        async with aclosing(connect(host)) as client:
            info = await client.describe(model)
            found.good("model", model)
            found.good("capabilities", _capabilities(info))
            async for finding in Probes(client, info, settings.context).run():
                found.append(finding)


def _version(version: str | None) -> Finding:
    if version is None:
        fix = "Check --host; an OpenAI-compatible host ends in /v1."
        return Finding("version", False, "The server does not say that it is Ollama.", fix)
    number = tuple(map(int, re.findall(r"\d{1,6}", version)[:2]))
    # Builds from source call themselves 0.0.0.
    advice = "Upgrade if calls fail: {}.{} is tested.".format(*_TESTED_OLLAMA)
    return Finding("version", True, f"Ollama {version}", advice if (0, 0) < number < _TESTED_OLLAMA else "")


def _capabilities(info: ModelInfo) -> str:
    tools = "native tool calls" if info.tools else "tools through constrained replies"
    context = f"context up to {info.context:,} tokens" if info.context else "context length unknown"
    return ", ".join((tools, "thinking" if info.thinking else "no thinking", context))
