"""Downloading a model's files from Hugging Face, with progress, in a way that can be cancelled."""

import asyncio
import os
import shutil
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

from core.basics.threads import in_background
from gemento_tui.runtime.plan import Import, readable
from gemento_tui.runtime.progress import Report, SetupError, SetupProgress

_WEIGHTS = "model.safetensors"
_FILES = (
    "config.json",
    "generation_config.json",
    "special_tokens_map.json",
    "tokenizer.json",
    "tokenizer_config.json",
    _WEIGHTS,
)
# The download, Ollama's copy of it, its 16-bit conversion and the quantised model all exist at once.
_DISK_FACTOR = 3.6


async def download(model: Import, folder: Path, progress: Report) -> list[Path]:
    """Files that an earlier run finished are kept."""
    folder.mkdir(parents=True, exist_ok=True)
    _check_space(model, folder)
    loop, stop = asyncio.get_running_loop(), threading.Event()
    stage, done = f"Downloading {model.repository}", 0

    def advance(size: int) -> None:
        nonlocal done
        if stop.is_set():
            raise asyncio.CancelledError
        done += size
        loop.call_soon_threadsafe(progress, SetupProgress(stage, min(done, model.size), model.size))

    progress(SetupProgress(stage, 0, model.size))
    try:
        return await in_background(lambda: _fetch(model, folder, advance))
    except Exception as error:  # The hub raises its own errors, its HTTP library's and the system's.
        raise SetupError(f"download {model.repository} from Hugging Face", error) from error
    finally:
        stop.set()


def _check_space(model: Import, folder: Path) -> None:
    needed = int(model.size * (_DISK_FACTOR - (folder / _WEIGHTS).exists()))
    if (free := shutil.disk_usage(folder).free) < needed:
        raise SetupError(
            f"import {model.name}",
            f"it needs {readable(needed)} of disk for a while, and {readable(free)} is free",
            "Free some space, or set GEMENTO_HOME to a folder on another disk.",
        )


def _fetch(model: Import, folder: Path, advance: Callable[[int], None]) -> list[Path]:
    # The Xet downloader runs outside Python, where it cannot be cancelled.
    os.environ.setdefault("HF_HUB_DISABLE_XET", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    from huggingface_hub import hf_hub_download

    class Bar:
        """As much of tqdm as the hub uses."""

        def __init__(self, **_: Any) -> None: ...

        def __enter__(self) -> Self:
            return self

        def __exit__(self, *_: object) -> None: ...

        def update(self, size: int) -> None:
            advance(size)

    bar: Any = Bar
    return [
        Path(hf_hub_download(model.repository, name, local_dir=folder, tqdm_class=bar)) for name in _FILES
    ]
