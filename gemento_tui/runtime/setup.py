"""Carrying out a set-up plan. Every stage can be cancelled, and run again. Slow to import."""

import shutil
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

import anyio
import httpx
import ollama
from filelock import AsyncFileLock

from core.model.transport import client_options, quote
from gemento_tui.runtime import local, weights
from gemento_tui.runtime.plan import Import, Pull, SetupPlan
from gemento_tui.runtime.progress import Report, SetupError, SetupProgress
from gemento_tui.runtime.runtime import Runtime

_INSTALLER = "py-rattler>=0.30,<0.31"
# ChatML, with the system line that SmolLM2's own template adds when a chat has none.
_TEMPLATE = (
    '{{- range $i, $m := .Messages }}{{ if and (eq $i 0) (ne .Role "system") }}<|im_start|>system\n'
    "You are a helpful AI assistant named SmolLM, trained by Hugging Face<|im_end|>\n"
    "{{ end }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n"
)


async def run_setup(runtime: Runtime, plan: SetupPlan, progress: Report) -> None:
    """Download what the plan names, and nothing else."""
    if not plan:
        return
    try:
        local.folder().mkdir(parents=True, exist_ok=True)
        progress(SetupProgress("Preparing"))
        async with AsyncFileLock(local.folder() / "setup.lock", run_in_executor=False):
            if plan.install_ollama and not local.find_program():
                await _install_ollama(progress)
            await _get_model(runtime, plan, progress)
    except OSError as error:
        raise SetupError(f"write to {local.folder()}", error.strerror or error) from error


async def _get_model(runtime: Runtime, plan: SetupPlan, progress: Report) -> None:
    host, installed = await runtime.host(), await runtime.installed()
    # Another process may have done it while this one waited for the lock.
    if any(model and model.name in installed for model in (plan.pull, plan.import_)):
        return
    if plan.pull:
        try:
            await _pull(host, plan.pull, progress)
            return
        except SetupError as error:
            if not plan.import_:
                raise
            progress(SetupProgress(error.cause))
    if plan.import_:
        await _import(host, plan.import_, progress)


async def _install_ollama(progress: Report) -> None:
    progress(SetupProgress("Installing Ollama"))
    cache = local.folder() / "packages"
    shutil.rmtree(local.private_prefix(), ignore_errors=True)
    try:
        rattler = await _installer(cache / "installer")
        records = await rattler.solve(
            ["conda-forge"],
            # The CUDA builds would bring gigabytes of libraries.
            ["ollama[build=cpu*]"],
            gateway=rattler.Gateway(cache_dir=cache / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, local.private_prefix(), cache_dir=cache, show_progress=False)
    except Exception as error:  # rattler's errors share no base class.
        hint = "Run `gemento setup` again, or install Ollama yourself from ollama.com/download."
        raise SetupError("install Ollama from conda-forge", error, hint) from error
    local.install_marker().touch()
    shutil.rmtree(cache, ignore_errors=True)


async def _installer(folder: Path) -> ModuleType:
    """conda's installer is large and needed once, so it is fetched for the occasion."""
    if not find_spec("rattler"):
        options = ["--quiet", "--upgrade", "--only-binary", ":all:", "--target", str(folder), _INSTALLER]
        pip = await anyio.run_process([sys.executable, "-I", "-m", "pip", "install", *options], check=False)
        if pip.returncode:
            raise OSError(pip.stderr.decode(errors="replace").strip().rpartition("\n")[2])
        sys.path.append(str(folder))
    return import_module("rattler")


async def _pull(host: str, model: Pull, progress: Report) -> None:
    stage = f"Pulling {model.name}"
    progress(SetupProgress(stage, 0, model.size))
    async with _ollama(host, f"pull {model.name}") as client:
        await _follow(await client.pull(model.name, stream=True), stage, progress)


async def _import(host: str, model: Import, progress: Report) -> None:
    folder = local.folder() / "downloads" / model.repository.replace("/", "--")
    paths = await weights.download(model, folder, progress)
    progress(SetupProgress(stage := f"Importing {model.name}"))
    async with _ollama(host, f"import {model.name}") as client:
        updates = await client.create(
            model.name,
            quantize=model.quantisation,
            files={path.name: await client.create_blob(path) for path in paths},
            template=_TEMPLATE,
            parameters={"stop": ["<|im_end|>"]},
            stream=True,
        )
        await _follow(updates, stage, progress)
    shutil.rmtree(folder, ignore_errors=True)


async def _follow(updates: AsyncIterator[ollama.ProgressResponse], stage: str, progress: Report) -> None:
    status, layers = None, {}
    async for update in updates:
        status = update.status
        if update.digest and update.total:
            layers[update.digest] = (update.completed or 0, update.total)
            progress(SetupProgress(stage, *map(sum, zip(*layers.values(), strict=True))))
    if status != "success":
        raise ConnectionError("the server stopped before it was done")


@asynccontextmanager
async def _ollama(host: str, action: str) -> AsyncIterator[ollama.AsyncClient]:
    client = ollama.AsyncClient(host, **client_options(host))
    try:
        yield client
    except (ollama.ResponseError, httpx.HTTPError, ConnectionError, ValueError) as error:
        reason = quote(getattr(error, "error", error)) or "the connection was cut"
        raise SetupError(action, reason) from None
    finally:
        await client.close()  # type: ignore[no-untyped-call]
