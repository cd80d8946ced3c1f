"""Which server and which model a command uses."""

import asyncio
import re
from contextlib import aclosing, suppress

from core.basics.errors import GementoError, ServerError
from core.model.connect import connect, normalise_host
from core.model.hosts import is_openai
from gemento_tui.runtime import local
from gemento_tui.wiring.settings import Settings

# The studies' models first, then other small ones. Any other model comes after these.
_STUDIED = ("gemma4:e4b", "gemma4:e2b", "qwen3.5:2b", "llama3.2:3b")
_PREFERRED = (*_STUDIED, "gemma", "qwen", "llama", "smollm2:1.7b")
_SIZE = re.compile(r"(\d{1,4}(?:\.\d{1,2})?)([bm])\b")


class SetupNeededError(GementoError):
    """There is no server, or no model, and `gemento setup` can get one."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause, "Run `gemento setup`, or name a server with --host.")


class Runtime:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._server: local.Lease | None = None
        self._host: str | None = None
        self._finding = asyncio.Lock()

    async def host(self) -> str:
        """The named host, up or not; else the Ollama that is running; else one that we start."""
        if self.settings.host:
            return normalise_host(self.settings.host)
        async with self._finding:
            self._host = self._host or await self._find()
            return self._host

    async def installed(self) -> list[str]:
        """The chat models on the host."""
        async with aclosing(connect(await self.host())) as client:
            return await client.installed()

    async def has(self, model: str) -> bool:
        """Ollama is asked, as its cloud models are not listed. A server with no list is taken on trust."""
        from core.model.ollama import same_model

        async with aclosing(connect(await self.host())) as client:
            listed = await client.installed()
            if any(same_model(name, model) for name in listed):
                return True
            if is_openai(await self.host()):
                return not listed
            with suppress(ServerError):
                return bool(await client.describe(model))
        return False

    async def model(self) -> str:
        """The named model, or else the most suitable one on the host."""
        if self.settings.model:
            return self.settings.model
        if model := choose_model(await self.installed()):
            return model
        host = await self.host()
        if is_openai(host):
            raise ServerError(f"The server at {host} lists no model.", "Name one with --model.")
        raise SetupNeededError(f"The Ollama at {host} has no chat model.")

    def close(self) -> None:
        """Let go of a server that we started. It stops once no other gemento process uses it."""
        if self._server:
            self._server.release()
        self._server = self._host = None

    async def _find(self) -> str:
        if await local.version(local.default_host()) is not None:
            return local.default_host()
        program = local.find_program()
        if program is None:
            raise SetupNeededError("No Ollama is running or installed.")
        self._server = await local.lease(program)
        return self._server.url


def choose_model(installed: list[str]) -> str | None:
    """A small local model that can reason, if there is one. Cloud models must be asked for by name."""
    return min((name for name in installed if not name.endswith("cloud")), key=_rank, default=None)


def _rank(name: str) -> tuple[bool, int, float]:
    name = name.lower()
    size = _SIZE.search(name)
    billions = float(size[1]) / (1000 if size[2] == "m" else 1) if size else 4
    family = next(
        (place for place, start in enumerate(_PREFERRED) if name.startswith(start)), len(_PREFERRED)
    )
    return not 1 <= billions <= 14, family, abs(billions - 4)
