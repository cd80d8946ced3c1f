"""The embedding model that the setting `embeddings` names, behind a cache of vectors."""

import functools
import hashlib
import re
import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

from core.basics.errors import InputError
from core.basics.files import at_home
from core.text.embedder import Embedder, Vectors
from core.text.strings import storable

DEFAULT = "Xenova/all-MiniLM-L6-v2"
OFF, SERVER = "none", "server:"
WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model_quint8_avx2.onnx", "onnx/model.onnx", "model.onnx")
"""Where a model's folder may hold its graph. The quantised ones are three times as fast, and as good."""

Encode = Callable[[Sequence[str]], Sequence[Sequence[float]]]
EncodeBy = Callable[[str, Sequence[str]], Sequence[Sequence[float]]]
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_READ_CHARS = 4_000
"""No model reads further into a text than this."""
_AT_ONCE = 64
_KEPT = 200_000


@functools.cache
def _has_runtime() -> bool:
    """It has no build for some systems, such as Python 3.14 on an Intel Mac."""
    return find_spec("onnxruntime") is not None


class Embeddings(Embedder):
    """Nothing is loaded until a vector is asked for."""

    def __init__(self, choice: str, downloads: Path, cache: Path, on_server: EncodeBy) -> None:
        """`choice` is a model of the hub, a folder, `server:NAME` or `none`."""
        self.name, self._cache, self._on_server = choice or DEFAULT, cache, on_server
        self.from_hub = bool(_HUB_NAME.fullmatch(self.name)) and not Path(self.name).is_dir()
        self.folder = downloads / self.name.replace("/", "--") if self.from_hub else at_home(self.name)
        self._loading = threading.Lock()
        self._model: tuple[str, Encode] | None = None

    @property
    def to_fetch(self) -> bool:
        return self.from_hub and not self._weights() and _has_runtime()

    @property
    def lack(self) -> str:
        if self.to_fetch:
            return (
                "There is no embedding model yet, so texts are compared by their words alone (BM25)."
                " `gemento setup --embeddings` fetches one."
            )
        if self.name == OFF:
            return super().lack
        if not self.name.startswith(SERVER) and not _has_runtime():
            return (
                "onnxruntime is not installed, so texts are compared by their words alone (BM25)."
                f" Use Python 3.13, or set embeddings to {SERVER}NAME."
            )
        return ""

    def vectors(self, texts: Sequence[str]) -> "Vectors | None":
        if self.lack:
            return None
        import numpy as np

        identity, encode = self._load()
        texts = [storable(text[:_READ_CHARS]) for text in texts]
        keys = [hashlib.blake2b(f"{identity}\0{text}".encode(), digest_size=16).digest() for text in texts]
        with self._open_cache() as db:
            known: dict[bytes, bytes] = {}
            for key in keys:
                known.update(db.execute("SELECT key, vector FROM vectors WHERE key = ?", (key,)))
            new = list({key: text for key, text in zip(keys, texts, strict=True) if key not in known}.items())
            for start in range(0, len(new), _AT_ONCE):
                part = dict(new[start : start + _AT_ONCE])
                raw = np.array(encode(list(part.values())), dtype=np.float32)
                unit = raw / np.maximum(np.linalg.norm(raw, axis=1, keepdims=True), 1e-9)
                made = {key: row.tobytes() for key, row in zip(part, unit.astype(np.float16), strict=True)}
                known |= made
                with suppress(sqlite3.Error), db:  # A full disk or a busy cache costs only time.
                    db.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", made.items())
                    db.execute(
                        f"DELETE FROM vectors WHERE rowid <= (SELECT max(rowid) FROM vectors) - {_KEPT}"
                    )
        flat = np.frombuffer(b"".join(known[key] for key in keys), dtype=np.float16)
        return flat.reshape(len(keys), len(flat) // max(len(keys), 1)).astype(np.float32)

    def _weights(self) -> Path | None:
        return next(filter(Path.is_file, (self.folder / name for name in WEIGHTS)), None)

    def _load(self) -> tuple[str, Encode]:
        """What tells this model's vectors from another's, and the model."""
        with self._loading:
            if self._model is None and self.name.startswith(SERVER):
                self._model = self.name, functools.partial(self._on_server, self.name.removeprefix(SERVER))
            elif self._model is None:
                if not (weights := self._weights()):
                    raise InputError(
                        f"The setting embeddings names {self.name}, which is no folder with a model.onnx.",
                        f"Give such a folder, a Hugging Face model such as {DEFAULT}, {SERVER}NAME or {OFF}.",
                    )
                from tools.retrieval.onnx_model import OnnxModel

                status = weights.stat()
                self._model = f"{status.st_size} {status.st_mtime_ns}", OnnxModel(self.folder, weights)
            return self._model

    @contextmanager
    def _open_cache(self) -> Iterator[sqlite3.Connection]:
        """Opened for each use, since the file may be deleted at any time, as when a text is forgotten."""
        table = "CREATE TABLE IF NOT EXISTS vectors (key BLOB UNIQUE, vector BLOB)"
        with ExitStack() as stack:
            try:
                self._cache.touch(0o600)
                db = stack.enter_context(closing(sqlite3.connect(self._cache, timeout=30)))
                db.execute(table)
            except (OSError, sqlite3.Error):
                db = stack.enter_context(closing(sqlite3.connect(":memory:")))
                db.execute(table)
            yield db
