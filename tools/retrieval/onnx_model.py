"""A sentence-embedding model in ONNX form, run in this process."""

import json
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from core.basics.errors import RunError
from core.text.strings import shorten

POOLING = "1_Pooling/config.json"
_READ_TOKENS = 256
_THREADS = min(4, os.cpu_count() or 1)


class OnnxModel:
    def __init__(self, folder: Path, weights: Path) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        self._folder, pooling = folder, folder / POOLING
        try:
            tokenizer = Tokenizer.from_file(folder / "tokenizer.json")
            tokenizer.padding, tokenizer.truncation = None, Truncation(_READ_TOKENS)
            self._tokenizer = tokenizer.compile()
            self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
            self._first = pooling.exists() and json.loads(pooling.read_bytes()).get("pooling_mode_cls_token")
        except Exception as error:  # Each of the runtime's errors derives from Exception itself.
            raise self._fault(error) from error

    def __call__(self, texts: Sequence[str]) -> list[Sequence[float]]:
        # One text a run: a quantised model scales by the whole batch, so a vector would hang on its company.
        with ThreadPoolExecutor(_THREADS) as pool:
            return list(pool.map(self._vector, texts))

    def _vector(self, text: str) -> Sequence[float]:
        import numpy as np

        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        offered = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        names = [output.name for output in self._session.get_outputs()]
        try:
            ((output,),) = self._session.run(
                ["sentence_embedding" if "sentence_embedding" in names else names[0]],
                {wanted.name: offered[wanted.name] for wanted in self._session.get_inputs()},
            )
        except Exception as error:
            raise self._fault(error) from error
        vector: Sequence[float] = output if output.ndim == 1 else output[0] if self._first else output.mean(0)
        return vector

    def _fault(self, error: Exception) -> RunError:
        return RunError(
            f"The embedding model in {self._folder} does not work: {shorten(str(error), 200).rstrip('.')}.",
            "Delete that folder and run `gemento setup --embeddings`, or change the setting embeddings.",
        )
