"""A local model's tokenizer and network, running on onnxruntime in this process."""

import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pgrecall.models.conversion import GRAPH, converted
from pgrecall.models.model_files import SAFETENSORS, SENTENCEPIECE, TOKENIZER, ModelFiles
from pgrecall.models.tokenizer import JsonTokenizer, SentencePieceTokenizer, Tokenizer

# onnxruntime reads this as it is imported, which is why it is imported late.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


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
        self.gives_logits = self._session.get_outputs()[0].name == "logits"
        self._input_names = [node.name for node in self._session.get_inputs()]

    def run(self, first: list[int], second: list[int] | None = None) -> NDArray[np.float32]:
        """The output for one text or pair. Never a batch: a quantised export would let neighbours shift a result."""
        markers = self.tokenizer.markers
        head = markers.opening + first + (markers.closing if second is None else markers.between)
        tail = [] if second is None else second + markers.closing
        ids = np.array([head + tail], dtype=np.int64)
        types = np.array([[0] * len(head) + [markers.second_type] * len(tail)], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": types}
        output: NDArray[np.float32] = self._session.run(None, {name: inputs[name] for name in self._input_names})[0][0]
        return output


def _open_session(graph: Path) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # Several texts run at once instead, each in a thread of ours.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.enable_cpu_mem_arena = False  # An arena never gives back what its busiest moment took.
    return onnxruntime.InferenceSession(str(graph), options, providers=["CPUExecutionProvider"])
