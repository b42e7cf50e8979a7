"""Sentence embeddings on ONNX Runtime, from a folder or the Hugging Face hub."""

import asyncio
import json
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from ..domain.errors import SetupError
from .shared.extras import needs_extra

with needs_extra("embeddings"):
    import huggingface_hub
    import numpy as np
    import onnxruntime  # pyright: ignore[reportMissingTypeStubs]
    import tokenizers

__all__ = ["OnnxEmbedder"]

_MODEL_FILES = ("onnx/model.onnx", "model.onnx")
_POOLING_FILE = "1_Pooling/config.json"
_MOST_TOKENS = 256
_BATCH = 32


class OnnxEmbedder:
    """A model with `tokenizer.json` and `model.onnx` (or `onnx/model.onnx`). A name is downloaded once."""

    def __init__(self, model: str | PathLike[str]) -> None:
        folder = _folder(model)
        weights = next((folder / name for name in _MODEL_FILES if (folder / name).is_file()), None)
        if weights is None or not (folder / "tokenizer.json").is_file():
            needed = f"tokenizer.json and {' or '.join(_MODEL_FILES)}"
            raise SetupError(f"{model} is no ONNX model: it needs {needed}.")
        try:
            self._tokenizer: Any = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
            self._session: Any = _session(weights)
        except Exception as error:  # Neither library has an error class of its own to catch.
            raise SetupError(f"The embedding model {model} could not be loaded: {error}") from error
        self._tokenizer.enable_truncation(_MOST_TOKENS)
        self._tokenizer.enable_padding()
        pooling = folder / _POOLING_FILE
        how_to_pool: Any = json.loads(pooling.read_bytes()) if pooling.is_file() else {}
        self._first_token = how_to_pool.get("pooling_mode_cls_token")

    async def embed(self, texts: Sequence[str]) -> Sequence[Sequence[float]]:
        vectors: list[list[float]] = []
        for start in range(0, len(texts), _BATCH):
            vectors += await asyncio.to_thread(self._embed, texts[start : start + _BATCH])
        return vectors

    def _embed(self, texts: Sequence[str]) -> list[list[float]]:
        encodings = self._tokenizer.encode_batch([text.encode(errors="replace").decode() for text in texts])
        ids = np.array([encoding.ids for encoding in encodings], dtype=np.int64)
        mask = np.array([encoding.attention_mask for encoding in encodings], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        taken = {each.name: inputs[each.name] for each in self._session.get_inputs()}
        output = self._session.run(None, taken)[0]
        if output.ndim == 2:  # The model pools by itself.
            return output.tolist()
        if self._first_token:
            return output[:, 0].tolist()
        return ((output * mask[..., None]).sum(axis=1) / mask.sum(axis=1, keepdims=True)).tolist()


def _session(weights: Path) -> Any:
    runtime: Any = onnxruntime
    options = runtime.SessionOptions()
    # Its threads would spin between messages, on cores that the event loop and other workers need.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return runtime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])


def _folder(model: str | PathLike[str]) -> Path:
    if Path(model).is_dir():
        return Path(model)
    hub: Any = huggingface_hub
    files = [*_MODEL_FILES, _POOLING_FILE, "tokenizer.json"]
    try:
        return Path(hub.snapshot_download(str(model), allow_patterns=files))
    except Exception as error:  # The hub's errors, its HTTP client's and a bad name have no common class.
        raise SetupError(
            f"The embedding model {str(model)!r} is no folder, and could not be downloaded "
            f"({type(error).__name__}). Check the name, or give the path of a copy."
        ) from error
