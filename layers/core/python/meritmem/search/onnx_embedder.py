"""The default embedder: MiniLM with 8-bit weights, run in this process."""

import os
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from meritmem.domain.memory import Embedding
from meritmem.meanwhile import about_to_wait
from meritmem.search.embedder import DEFAULT_MODEL, EmbedderUnavailableError, quantized, warms_up
from meritmem.search.english import CAMEL_JOINT
from meritmem.search.model_files import NETWORK, TOKENIZER, download_model, fetch

__all__ = ["OnnxEmbedder", "download_model"]

_MAX_TOKENS = 256
_MAX_CHARACTERS = 4000
_MAX_WORKERS = 8
_RETRY_SECONDS = 300


class OnnxEmbedder:
    """Loads the model at first use, from `folder` or else from the hub's cache. Threads may share it."""

    name = DEFAULT_MODEL

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder
        self._lock = threading.Lock()
        self._model: _Model | None = None
        self._failure = ""
        self._retry_at = float("-inf")

    def load(self) -> bool:
        return warms_up(self)

    def embed(self, texts: Sequence[str]) -> list[Embedding]:
        # The network scales its activations by the largest in a batch, so a text's vector would depend on
        # its companions. Each text runs alone, which also spares padding, and the cores share the texts.
        if len(texts) < 4:
            return [self._loaded().embed(text) for text in texts]
        about_to_wait()
        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_WORKERS)) as pool:
            return list(pool.map(self._loaded().embed, texts))

    def _loaded(self) -> _Model:
        with self._lock:
            if self._model is None and time.monotonic() >= self._retry_at:
                try:
                    self._model = _Model(self._file(TOKENIZER), self._file(NETWORK))
                except Exception as error:  # The hub, the tokenizer and the runtime share no narrower class.
                    self._failure = f"The embedding model {self.name} could not be loaded: {error}"
                    self._retry_at = time.monotonic() + _RETRY_SECONDS
            if self._model is None:
                raise EmbedderUnavailableError(self._failure)
            return self._model

    def _file(self, name: str) -> Path:
        return self._folder / name if self._folder else fetch(name)


class _Model:
    def __init__(self, tokenizer_file: Path, network_file: Path) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        tokenizer = Tokenizer.from_file(str(tokenizer_file))
        tokenizer.padding = None
        tokenizer.truncation = Truncation(max_length=_MAX_TOKENS)
        self._tokenizer = tokenizer.compile()

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # No pool of spinning threads to take a core from other requests, or Lambda's share of one.
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(network_file, options, ["CPUExecutionProvider"])

    def embed(self, text: str) -> Embedding:
        import numpy as np

        # The tokenizer drops letter case, and would cut an identifier at the wrong places.
        words = CAMEL_JOINT.sub(" ", text[:_MAX_CHARACTERS]).replace("_", " ")
        ids = np.array([self._tokenizer.encode(words).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        about_to_wait()
        return quantized(DEFAULT_MODEL, self._session.run(None, inputs)[0][0].sum(axis=0))
