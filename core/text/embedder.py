"""Comparing texts by meaning. `tools.retrieval.embeddings` has the models; this one is the lack of any."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Vectors: TypeAlias = "NDArray[np.float32]"


class Embedder:
    @property
    def lack(self) -> str:
        """Why texts can be compared by their words alone, as a sentence for the user. Empty with a model."""
        return "Embeddings are off, so texts are compared by their words alone (BM25)."

    def vectors(self, texts: Sequence[str]) -> "Vectors | None":
        """A row of length 1 for each text, so that a dot product is a cosine. None without a model.

        It blocks, may be called from any thread, and raises `RunError` if the model fails.
        """
        return None
