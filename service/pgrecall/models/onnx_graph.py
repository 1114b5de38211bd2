"""Writes a BERT, RoBERTa or XLM-R model's safetensors as a graph for onnxruntime, with 8-bit weights."""

import hashlib
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper
from safetensors import safe_open
from safetensors.numpy import load_file

from pgrecall.models.architecture import Architecture
from pgrecall.models.model_files import Unsupported

_MICROSOFT = "com.microsoft"
_WORDS = "embeddings.word_embeddings.weight"
# Weights and activations are scaled in blocks of this many, so that one outlier costs only its block's precision.
_BLOCK = 128
# _RotatedGraph mixes this many neighbouring dimensions. A power of two.
_ROTATED = 32
_ROWS_AT_ONCE = 8192
# onnxruntime maps a tensor that starts on such a boundary, so only the words in use take memory.
_ALIGNMENT = 65536


def write_graph(architecture: Architecture, safetensors: Path, destination: Path, adapter: Path | None = None) -> None:
    """The graph takes one unpadded sequence, and gives its tokens' states or, from a classifier, its logits."""
    with destination.with_suffix(".data").open("wb") as data:
        graph = (_RotatedGraph if adapter else _Graph)(architecture, _Weights(safetensors, adapter), data)
        states = graph.embeddings()
        for layer in range(architecture.layers):
            # A classifier reads only the first token of the last layer.
            first_token_only = architecture.classifies and layer == architecture.layers - 1
            states = graph.layer(states, f"encoder.layer.{layer}", first_token_only)
        output = "logits" if architecture.classifies else "last_hidden_state"
        graph.nodes.append(
            helper.make_node("Identity", [graph.classifier(states) if architecture.classifies else states], [output])
        )
    inputs = [helper.make_tensor_value_info(n, TensorProto.INT64, [1, "n"]) for n in ("input_ids", "token_type_ids")]
    outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "encoder", inputs, outputs, graph.tensors),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_MICROSOFT, 1)],
        ir_version=8,
    )
    destination.write_bytes(model.SerializeToString())


class _Weights:
    """It opens the file for each read, because whatever was read counts as this process's memory until it is closed."""

    def __init__(self, file: Path, adapter: Path | None) -> None:
        self._file = file
        self._adapter = _read_adapter(adapter, file) if adapter else {}
        with safe_open(file, "numpy") as opened:
            keys = opened.keys()
            self._tensors = {_plain_name(key): (key, opened.get_slice(key).get_shape()) for key in keys}
            if any(opened.get_slice(key).get_dtype() == "BF16" for key in keys):
                import ml_dtypes  # noqa: F401  Teaches numpy bfloat16, which takes a second.

    def shape(self, name: str) -> list[int]:
        return self._find(name)[1]

    def read(self, name: str, rows: slice = slice(None)) -> NDArray[np.float32]:
        with safe_open(self._file, "numpy") as opened:
            weight = np.asarray(opened.get_slice(self._find(name)[0])[rows], dtype=np.float32)
        if f"{name}.up" in self._adapter:
            return weight + self._adapter[f"{name}.up"][rows] @ self._adapter[f"{name}.down"]
        return weight

    def _find(self, name: str) -> tuple[str, list[int]]:
        if name not in self._tensors:
            raise Unsupported(f"its weights have no {name}")
        return self._tensors[name]


class _Graph:
    """Each method adds nodes, and returns the name of their result."""

    def __init__(self, architecture: Architecture, weights: _Weights, data: BinaryIO) -> None:
        self.nodes: list[NodeProto] = []
        self.tensors: list[TensorProto] = []
        self._architecture = architecture
        self._weights = weights
        self._data = data

    def embeddings(self) -> str:
        levels, scales = (self._node("Gather", self._stored(part), "input_ids") for part in self._word_table())
        words = self._node("Mul", self._node("Cast", levels, to=TensorProto.FLOAT), scales)
        types = self._node("Gather", self._weight("embeddings.token_type_embeddings.weight"), "token_type_ids")
        table = self._weights.read("embeddings.position_embeddings.weight")[self._architecture.first_position :]
        length = self._node("Shape", "input_ids", start=1)
        positions = self._node("Slice", self._stored(table), self._constant([0]), length)
        return self._add_and_normalise(self._node("Add", words, positions), types, "embeddings.LayerNorm")

    def layer(self, states: str, name: str, first_token_only: bool) -> str:
        key, value = (self._linear(states, f"{name}.attention.self.{part}") for part in ("key", "value"))
        if first_token_only:
            states = self._node("Gather", states, self._constant([0]), axis=1)
        query = self._linear(states, f"{name}.attention.self.query")
        heads = self._architecture.attention_heads
        attended = self._node("MultiHeadAttention", query, key, value, domain=_MICROSOFT, num_heads=heads)
        attended = self._linear(attended, f"{name}.attention.output.dense")
        states = self._add_and_normalise(attended, states, f"{name}.attention.output.LayerNorm")
        domain, activation = self._architecture.activation
        widened = self._node(activation, self._linear(states, f"{name}.intermediate.dense"), domain=domain)
        narrowed = self._linear(widened, f"{name}.output.dense")
        return self._add_and_normalise(narrowed, states, f"{name}.output.LayerNorm")

    def classifier(self, states: str) -> str:
        bert = self._architecture.is_bert
        hidden, last = ("pooler.dense", "classifier") if bert else ("classifier.dense", "classifier.out_proj")
        first_token = self._node("Gather", states, self._constant(0), axis=1)
        return self._exact_linear(self._node("Tanh", self._exact_linear(first_token, hidden)), last)

    def _word_table(self) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
        words, width = self._weights.shape(_WORDS)
        levels, scales = np.empty((words, width), np.int8), np.empty((words, 1), np.float32)
        for first in range(0, words, _ROWS_AT_ONCE):
            rows = slice(first, min(first + _ROWS_AT_ONCE, words))
            levels[rows], scales[rows] = _quantise(self._weights.read(_WORDS, rows))
        return levels, scales

    def _linear(self, value: str, name: str) -> str:
        weight = self._weights.read(f"{name}.weight")
        outputs, inputs = weight.shape
        levels, scales = _quantise(np.pad(weight, ((0, 0), (0, -inputs % _BLOCK))).reshape(outputs, -1, _BLOCK))
        unsigned = (levels.astype(np.int16) + 128).astype(np.uint8)
        operands = value, self._stored(unsigned), self._stored(scales.reshape(outputs, -1))
        shape = {"K": inputs, "N": outputs, "bits": 8, "block_size": _BLOCK}
        # Level 4 multiplies in 8 bits too.
        product = self._node("MatMulNBits", *operands, domain=_MICROSOFT, accuracy_level=4, **shape)
        return self._node("Add", product, self._weight(f"{name}.bias"))

    def _exact_linear(self, value: str, name: str) -> str:
        return self._node("Gemm", value, self._weight(f"{name}.weight"), self._weight(f"{name}.bias"), transB=1)

    def _add_and_normalise(self, value: str, residual: str, name: str) -> str:
        operands = value, residual, self._weight(f"{name}.weight"), self._weight(f"{name}.bias")
        return self._node("SkipLayerNormalization", *operands, domain=_MICROSOFT, epsilon=self._architecture.epsilon)

    def _node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def _weight(self, name: str) -> str:
        return self._stored(self._weights.read(name))

    def _constant(self, value: int | list[int]) -> str:
        return self._tensor(numpy_helper.from_array(np.array(value, dtype=np.int64)))

    def _stored(self, array: NDArray[Any]) -> str:
        if array.nbytes < _ALIGNMENT:
            return self._tensor(numpy_helper.from_array(array))
        offset = self._data.seek(self._data.tell() + -self._data.tell() % _ALIGNMENT)
        self._data.write(np.ascontiguousarray(array).data)
        kind = helper.np_dtype_to_tensor_dtype(array.dtype)
        tensor = TensorProto(dims=array.shape, data_type=kind, data_location=TensorProto.EXTERNAL)
        for key, value in (("location", Path(self._data.name).name), ("offset", offset), ("length", array.nbytes)):
            tensor.external_data.add(key=key, value=str(value))
        return self._tensor(tensor)

    def _tensor(self, tensor: TensorProto) -> str:
        tensor.name = f"tensor{len(self.tensors)}"
        self.tensors.append(tensor)
        return tensor.name


class _RotatedGraph(_Graph):
    """Twice as fast on AVX2, for the pair model, which a write waits for. Its accuracy was measured on no other model.

    DynamicQuantizeMatMul has one scale for its whole input, which moved logits by 0.34 on average. So each token is
    scaled by its own largest value (0.10), after a rotation that spreads outliers over their neighbours (0.05).
    """

    def _linear(self, value: str, name: str) -> str:
        weight = self._weights.read(f"{name}.weight")
        outputs, inputs = weight.shape
        rotation = _hadamard(_ROTATED)
        # Without VNNI, a sum of two products overflows 16 bits unless the weights keep to 7.
        levels, scales = _quantise((weight.reshape(-1, _ROTATED) @ rotation).reshape(outputs, inputs), top_level=63)
        runs = self._node("Reshape", value, self._constant([-1, _ROTATED]))
        runs = self._node("MatMul", runs, self._stored(rotation))
        rotated = self._node("Reshape", runs, self._constant([1, -1, inputs]))
        largest = self._node("ReduceMax", self._node("Abs", rotated), axes=[-1])
        operands = self._node("Div", rotated, largest), self._stored(levels.T), self._stored(scales.ravel())
        product = self._node("DynamicQuantizeMatMul", *operands, domain=_MICROSOFT)
        return self._node("Add", self._node("Mul", product, largest), self._weight(f"{name}.bias"))


def _hadamard(size: int) -> NDArray[np.float32]:
    """Orthonormal, so that rotating both a weight and its input leaves their product as it was."""
    matrix = np.ones((1, 1))
    while len(matrix) < size:
        matrix = np.block([[matrix, matrix], [matrix, -matrix]]) / np.sqrt(2)
    return matrix.astype(np.float32)


def _read_adapter(adapter: Path, base: Path) -> dict[str, NDArray[np.float32]]:
    """A LoRA adapter holds NAME.up and NAME.down for each weight that it changes, and the digest of its base model."""
    with safe_open(adapter, "numpy") as opened, base.open("rb") as file:
        trained_for = opened.metadata()
        if hashlib.file_digest(file, "sha256").hexdigest() != trained_for["base_sha256"]:
            raise Unsupported(f"it is not {trained_for['base']}, the model that pgrecall's weights were trained for")
    return {name: tensor.astype(np.float32) for name, tensor in load_file(adapter).items()}


def _plain_name(key: str) -> str:
    """A model with a head puts its encoder under a prefix, and early checkpoints name LayerNorm's weights otherwise."""
    return key.removeprefix("bert.").removeprefix("roberta.").replace(".gamma", ".weight").replace(".beta", ".bias")


def _quantise(values: NDArray[np.float32], top_level: int = 127) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Levels, and a scale for each run along the last axis."""
    scales = np.maximum(np.abs(values).max(axis=-1, keepdims=True), 1e-12) / top_level
    return np.rint(values / scales).astype(np.int8), scales
