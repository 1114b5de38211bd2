"""Sentence embeddings from an ONNX model that runs in this process."""

import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from pgrecall.errors import ModelUnavailable

# Both libraries read these as they are imported, which is why they are imported late.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"
_POOLING_CONFIG = "1_Pooling/config.json"
_WINDOW_CONFIG = "sentence_bert_config.json"
# ONNX exports often leave their window out. Tokenizers state what fits, not what was trained on.
_DEFAULT_WINDOW = 256
_CHOOSE_ANOTHER = (
    "Set PGRECALL_EMBEDDING_MODEL to a Hugging Face model that this machine can download, "
    f"or to a folder holding {_TOKENIZER} and model.onnx."
)


class LocalEmbedder:
    """A model from the Hugging Face hub or a folder."""

    def __init__(self, name: str, *, threads: int = 1) -> None:
        try:
            folder, weights = _in_folder(name) or _in_cache(name) or _download(name)
        except Exception as error:  # The hub's errors share no narrower base class.
            raise _unavailable(name, error, _CHOOSE_ANOTHER) from error
        try:
            self._tokenizer = Tokenizer.from_file(str(folder / _TOKENIZER)).compile()
            self._session = _open_session(folder / weights, threads)
            self._input_names = [node.name for node in self._session.get_inputs()]
            self._pools_first_token = _read_config(folder / _POOLING_CONFIG).get("pooling_mode_cls_token")
            self._opening, self._closing = self._markers()
            window = _read_config(folder / _WINDOW_CONFIG).get("max_seq_length") or _DEFAULT_WINDOW
            self._window: int = window - len(self._opening) - len(self._closing)
            self.dimensions = len(self._embed_text(""))
        except Exception as error:  # Nor do those of the tokenizer and the runtime.
            raise _unavailable(name, error, _how_to_repair(name, folder)) from error

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One unit-length row per text. It blocks, and may be called from any thread."""
        # One text a run: a quantised model scales by its whole batch, so neighbours would shift a vector.
        vectors = [self._embed_text(text) for text in texts]
        return np.array(vectors, dtype=np.float32).reshape(len(texts), self.dimensions)

    def _embed_text(self, text: str) -> NDArray[np.float32]:
        ids = self._encode(text, markers=False)
        count = -(-len(ids) // self._window) or 1
        windows = [ids[len(ids) * i // count : len(ids) * (i + 1) // count] for i in range(count)]
        vector: NDArray[np.float32] = np.mean([self._embed_window(window) for window in windows], axis=0)
        return vector / np.linalg.norm(vector)

    def _embed_window(self, window: list[int]) -> NDArray[np.float32]:
        ids = np.array([self._opening + window + self._closing], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        outputs = self._session.run(None, {name: inputs[name] for name in self._input_names})
        states = np.atleast_2d(outputs[0][0])  # A row per token, or just one if the model pools by itself.
        vector: NDArray[np.float32] = states[0] if self._pools_first_token else states.mean(axis=0)
        return vector

    def _encode(self, text: str, *, markers: bool) -> list[int]:
        encoding = self._tokenizer.encode(
            text, add_special_tokens=markers, encode_special_tokens=True, padding=None, truncation=None
        )
        return list(encoding.ids)

    def _markers(self) -> tuple[list[int], list[int]]:
        """The tokens that the model expects before and after a text, such as [CLS] and [SEP]."""
        bare, marked = self._encode("a", markers=False), self._encode("a", markers=True)
        start = marked.index(bare[0])
        return marked[:start], marked[start + len(bare) :]


def _unavailable(name: str, error: Exception, advice: str) -> ModelUnavailable:
    return ModelUnavailable(f"The embedding model {name!r} could not be loaded: {str(error).rstrip('.')}. {advice}")


def _how_to_repair(name: str, folder: Path) -> str:
    if Path(name).expanduser().is_dir():
        return f"A file in {folder} is damaged, or is not an embedding model's. Copy the model there again."
    # The cache keeps a model's files in <repository>/snapshots/<revision>.
    return (
        f"Its cached copy may be damaged or cut short. Delete the folder {folder.parents[1]} and start again, "
        "and it will be downloaded afresh."
    )


def _in_folder(name: str) -> tuple[Path, str] | None:
    folder = Path(name).expanduser()
    if not folder.is_dir():
        if folder.is_absolute() or name.startswith("."):
            raise FileNotFoundError("there is no such folder")
        return None
    return folder, _choose_weights([file for file in (*_WEIGHTS, _TOKENIZER) if (folder / file).is_file()])


def _in_cache(name: str) -> tuple[Path, str] | None:
    from huggingface_hub import try_to_load_from_cache

    tokenizer = try_to_load_from_cache(name, _TOKENIZER)
    if not isinstance(tokenizer, str):
        return None
    folder = Path(tokenizer).parent
    return next(((folder, weights) for weights in _WEIGHTS if (folder / weights).is_file()), None)


def _download(name: str) -> tuple[Path, str]:
    from huggingface_hub import hf_hub_download, list_repo_files

    print(f"Downloading the embedding model {name} (first use only)...", file=sys.stderr)
    files = list_repo_files(name)
    weights = _choose_weights(files)
    for file in (_POOLING_CONFIG, _WINDOW_CONFIG, f"{weights}_data", weights):
        if file in files:
            hf_hub_download(name, file)
    # The tokenizer comes last, so that finding it in the cache means the download finished.
    return Path(str(hf_hub_download(name, _TOKENIZER))).parent, weights


def _choose_weights(files: list[str]) -> str:
    if _TOKENIZER not in files:
        raise FileNotFoundError(f"it has no {_TOKENIZER}")
    for weights in _WEIGHTS:
        if weights in files:
            return weights
    raise FileNotFoundError(f"it has no ONNX weights (looked for {', '.join(_WEIGHTS)})")


def _open_session(weights: Path, threads: int) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.enable_cpu_mem_arena = False  # An arena never gives back what its busiest moment took.
    return onnxruntime.InferenceSession(str(weights), options, providers=["CPUExecutionProvider"])


def _read_config(file: Path) -> dict[str, Any]:
    return json.loads(file.read_bytes()) if file.is_file() else {}
