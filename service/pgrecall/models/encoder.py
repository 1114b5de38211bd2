"""A local model's tokenizer and network, running on onnxruntime in this process."""

import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pgrecall.models.architecture import require_one_of
from pgrecall.models.conversion import GRAPH, converted
from pgrecall.models.model_files import SAFETENSORS, SENTENCEPIECE, TOKENIZER, ModelFiles, Unsupported
from pgrecall.models.tokenizer import JsonTokenizer, SentencePieceTokenizer, Tokenizer

# onnxruntime reads this as it is imported, which is why it is imported late.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

_INPUTS = ("input_ids", "attention_mask", "token_type_ids")
_INPUT_TYPES = {"tensor(int64)": np.int64, "tensor(int32)": np.int32, "tensor(float)": np.float32}


class Encoder:
    def __init__(self, files: ModelFiles) -> None:
        lighter = None
        if files.weights == SAFETENSORS:
            with converted(files) as folder:
                self._session = _open_session(folder / GRAPH)
                if (folder / SENTENCEPIECE).is_file():
                    lighter = SentencePieceTokenizer(folder / SENTENCEPIECE)
        else:
            self._session = _open_session(files.folder / files.weights)
        self.tokenizer: Tokenizer = lighter or JsonTokenizer(files.folder / TOKENIZER)
        self.outputs: list[str] = [node.name for node in self._session.get_outputs()]
        self._input_types = {node.name: _input_type(node) for node in self._session.get_inputs()}

    def run(self, first: list[int], second: list[int] | None = None, *, output: int = 0) -> NDArray[np.float32]:
        """The output for one text or pair. Never a batch: a quantised export would let neighbours shift a result."""
        markers = self.tokenizer.markers
        head = markers.opening + first + (markers.closing if second is None else markers.between)
        tail = [] if second is None else second + markers.closing
        ids = np.array([head + tail], dtype=np.int64)
        types = np.array([[0] * len(head) + [markers.second_type] * len(tail)], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": types}
        taken = {name: inputs[name].astype(kind, copy=False) for name, kind in self._input_types.items()}
        result: NDArray[np.float32] = self._session.run([self.outputs[output]], taken)[0][0]
        return result


def _input_type(node: Any) -> Any:
    if node.name not in _INPUTS:
        raise Unsupported(f"its export needs the input {node.name}, and only {', '.join(_INPUTS)} are given")
    if node.shape and isinstance(length := node.shape[-1], int):
        raise Unsupported(f"its export takes only texts of exactly {length} tokens")
    return _INPUT_TYPES[require_one_of(f"type of {node.name}", node.type, _INPUT_TYPES)]


def _open_session(graph: Path) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # Several texts run at once instead, each in a thread of ours.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.enable_cpu_mem_arena = False  # An arena never gives back what its busiest moment took.
    return onnxruntime.InferenceSession(str(graph), options, providers=["CPUExecutionProvider"])
