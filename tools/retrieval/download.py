"""Fetching an embedding model from the Hugging Face hub. The caller asks for consent first."""

import os
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from core.basics.errors import GementoError
from core.text.strings import shorten
from tools.retrieval.embeddings import DEFAULT, WEIGHTS, Embeddings
from tools.retrieval.onnx_model import POOLING

_TOKENIZER = "tokenizer.json"


@dataclass(frozen=True)
class Download:
    repository: str
    revision: str | None
    files: tuple[str, ...]
    size: int
    folder: Path

    def describe(self) -> str:
        size = f"{self.size / 1e6:.0f} MB"
        return f"Download the embedding model {self.repository} from Hugging Face ({size}) to {self.folder}."

    def fetch(self) -> None:
        """The folder appears whole or not at all."""
        from huggingface_hub import hf_hub_download

        try:
            self.folder.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self.folder.parent) as scratch:
                draft = Path(scratch, "model")
                for name in self.files:
                    hf_hub_download(self.repository, name, revision=self.revision, local_dir=draft)
                shutil.rmtree(self.folder, ignore_errors=True)
                draft.rename(self.folder)
        except Exception as error:  # The hub raises its own errors, its HTTP library's and the system's.
            raise _fault(self.repository, error) from error


def plan_download(model: Embeddings) -> Download | None:
    """What is missing, if anything. For the default model, no host is contacted to find that out."""
    if not model.to_fetch:
        return None
    for name, value in (("DISABLE_XET", "1"), ("VERBOSITY", "error"), ("DISABLE_PROGRESS_BARS", "1")):
        os.environ.setdefault(f"HF_HUB_{name}", value)
    if model.name == DEFAULT:
        revision = "751bff37182d3f1213fa05d7196b954e230abad9"
        return Download(DEFAULT, revision, (_TOKENIZER, WEIGHTS[0]), 23_684_031, model.folder)
    from huggingface_hub import get_hf_file_metadata, hf_hub_url, model_info

    try:
        info = model_info(model.name)
        offered = [file.rfilename for file in info.siblings or ()]
        weights = next((name for name in WEIGHTS if name in offered), None)
        files = [name for name in (_TOKENIZER, POOLING, f"{weights}_data", weights) if name in offered]
        size = sum(get_hf_file_metadata(hf_hub_url(model.name, name)).size or 0 for name in files)
    except Exception as error:
        raise _fault(model.name, error) from error
    if not weights or _TOKENIZER not in files:
        raise GementoError(
            f"{model.name} has no model.onnx with a {_TOKENIZER}.", "Set embeddings to a model that has."
        )
    return Download(model.name, info.sha, tuple(files), size, model.folder)


def _fault(repository: str, error: Exception) -> GementoError:
    return GementoError(
        f"Could not download {repository} from Hugging Face: {shorten(str(error), 200).rstrip('.')}.",
        "Check its name, the network and the free disk space, then run `gemento setup --embeddings`.",
    )
