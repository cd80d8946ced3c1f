"""The documents that a task file names."""

from collections.abc import Callable, Sequence
from pathlib import Path

from core.basics import limits
from core.basics.decoding import decode
from core.basics.files import read_bytes
from core.text.document import Document

LoadDocuments = Callable[[Sequence[Path]], Sequence[Document]]


class Shelf:
    """Loads each document once, and only from the task file's folder: a shared file must not read others."""

    def __init__(self, folder: Path, load: LoadDocuments | None, encoding: str | None) -> None:
        self._folder = folder.resolve()
        self._load = load or self._load_text
        self._encoding = encoding
        self._loaded: dict[Path, Sequence[Document]] = {}

    def get(self, name: str) -> Sequence[Document]:
        relative = Path(name.replace("\\", "/"))
        path = (self._folder / relative).resolve()
        if path not in self._loaded or relative.is_absolute():
            # A folder's links may lead out of it.
            reached = [path, *path.rglob("*")] if self._holds(path) and path.is_dir() else [path]
            if relative.is_absolute() or not all(map(self._holds, reached)):
                raise ValueError(f"the document {name} must be a relative path inside the task file's folder")
            self._loaded[path] = self._load([path])
        return self._loaded[path]

    def _load_text(self, paths: Sequence[Path]) -> list[Document]:
        texts = {p.name: decode(read_bytes(p, limits.DOCUMENT_BYTES), str(p), self._encoding) for p in paths}
        return [Document(name=name, text=text) for name, text in texts.items()]

    def _holds(self, path: Path) -> bool:
        return path.resolve().is_relative_to(self._folder)
