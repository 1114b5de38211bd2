"""Tiny encoders with random weights, saved as publishers save them, and their forward pass in plain numpy."""

import json
import math

import ml_dtypes
import numpy as np
from onnx import numpy_helper, parser, save
from safetensors.numpy import save_file

WORDS = ["<s>", "<pad>", "</s>", "<unk>", "a", "boat", "kayak", "garage", "ask", "tell", "Boat"]
_WIDTH, _INNER, _HEADS, _LAYERS, _POSITIONS = 48, 400, 4, 2, 18
_FAMILIES = {"bert": "Bert", "roberta": "Roberta", "xlm-roberta": "XLMRoberta"}
_ACTIVATIONS = {
    "gelu": lambda x: x * (1 + np.vectorize(math.erf)(x / 2**0.5)) / 2,
    "gelu_new": lambda x: x * (1 + np.tanh((2 / np.pi) ** 0.5 * (x + 0.044715 * x**3))) / 2,
    "relu": lambda x: np.maximum(x, 0),
}
TABLE = np.random.default_rng(0).normal(size=(len(WORDS), _WIDTH)).astype(np.float32)
_EXPORT = """
<ir_version: 8, opset_import: ["" : 17]>
export (%s) => (%s) {
    token_embeddings = Gather(table, input_ids)
    sentence_embedding = ReduceMax<axes = [1], keepdims = 0>(token_embeddings)
    pooler_output = Neg(sentence_embedding)
    logits = ReduceMax<axes = [1]>(sentence_embedding)
}
"""
_OUTPUTS = {
    "token_embeddings": "float[1, n, width] ",
    "sentence_embedding": "float[1, width] ",
    "pooler_output": "float[1, width] ",
    "logits": "float[1, 1] ",
}


def write_json(folder, name, content):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(json.dumps(content))


class TinyModel:
    def __init__(self, folder, model_type="bert", *, labels=0, dtype="float32", activation="gelu", seed=0):
        self.folder, self.name, self._bert, self._activation = folder, str(folder), model_type == "bert", activation
        self._head = ("pooler.dense", "classifier") if self._bert else ("classifier.dense", "classifier.out_proj")
        self.config = {
            "model_type": model_type,
            "architectures": [_FAMILIES[model_type] + ("ForSequenceClassification" if labels else "Model")],
            "num_hidden_layers": _LAYERS,
            "num_attention_heads": _HEADS,
            "max_position_embeddings": _POSITIONS,
            "hidden_act": activation,
            "layer_norm_eps": 1e-5,
            "pad_token_id": 1,
        }
        write_json(folder, "config.json", self.config)
        write_json(folder, "tokenizer.json", self._tokenizer())
        kind = ml_dtypes.bfloat16 if dtype == "bfloat16" else dtype
        saved = {name: value.astype(kind) for name, value in self._random_weights(labels, seed).items()}
        self._weights = {name: value.astype(float) for name, value in saved.items()}
        prefix = ("bert." if self._bert else "roberta.") if labels else ""
        named = {("" if name.startswith("classifier") else prefix) + name: value for name, value in saved.items()}
        save_file(named, folder / "model.safetensors")

    def states(self, first, second=None):
        head, tail = f"<s> {first} </s>".split(), []
        if second is not None:
            tail = f"{'' if self._bert else '</s>'} {second} </s>".split()
        ids = [WORDS.index(word) for word in head + tail]
        x = (
            self._weights["embeddings.word_embeddings.weight"][ids]
            + self._weights["embeddings.position_embeddings.weight"][np.arange(len(ids)) + (0 if self._bert else 2)]
            + self._weights["embeddings.token_type_embeddings.weight"][[0] * len(head) + [int(self._bert)] * len(tail)]
        )
        x = self._normalise(x, "embeddings")
        for layer in (f"encoder.layer.{number}" for number in range(_LAYERS)):
            q, k, v = (
                self._linear(x, f"{layer}.attention.self.{part}").reshape(len(ids), _HEADS, -1).swapaxes(0, 1)
                for part in ("query", "key", "value")
            )
            attention = np.exp(q @ k.swapaxes(1, 2) / (_WIDTH / _HEADS) ** 0.5)
            mixed = (attention / attention.sum(-1, keepdims=True) @ v).swapaxes(0, 1).reshape(x.shape)
            x = self._normalise(x + self._linear(mixed, f"{layer}.attention.output.dense"), f"{layer}.attention.output")
            inner = _ACTIVATIONS[self._activation](self._linear(x, f"{layer}.intermediate.dense"))
            x = self._normalise(x + self._linear(inner, f"{layer}.output.dense"), f"{layer}.output")
        return x

    def logit(self, query, passage):
        hidden, last = self._head
        return self._linear(np.tanh(self._linear(self.states(query, passage)[0], hidden)), last).item()

    def export(self, outputs, inputs="int64[1, n] input_ids"):
        """Adds an ONNX export, which is no copy of the network: a token's state is its row of TABLE."""
        graph = parser.parse_model(_EXPORT % (inputs, ", ".join(_OUTPUTS[name] + name for name in outputs)))
        graph.graph.initializer.append(numpy_helper.from_array(TABLE, "table"))
        save(graph, self.folder / "model.onnx")

    def _linear(self, x, name):
        return x @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _normalise(self, x, name):
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)
        return x * self._weights[f"{name}.LayerNorm.weight"] + self._weights[f"{name}.LayerNorm.bias"]

    def _random_weights(self, labels, seed):
        normal = np.random.default_rng(seed).normal
        # So many words that the table is converted in parts, and kept outside the graph.
        tables = {"word": 9000, "position": _POSITIONS, "token_type": 2}
        weights = {f"embeddings.{name}_embeddings.weight": normal(size=(n, _WIDTH)) for name, n in tables.items()}
        linears = dict(zip(self._head, [(_WIDTH, _WIDTH), (labels, _WIDTH)], strict=True)) if labels else {}
        norms = ["embeddings"]
        for layer in (f"encoder.layer.{number}" for number in range(_LAYERS)):
            for part in ("self.query", "self.key", "self.value", "output.dense"):
                linears[f"{layer}.attention.{part}"] = (_WIDTH, _WIDTH)
            linears |= {f"{layer}.intermediate.dense": (_INNER, _WIDTH), f"{layer}.output.dense": (_WIDTH, _INNER)}
            norms += [f"{layer}.attention.output", f"{layer}.output"]
        for name, shape in linears.items():
            weights[f"{name}.weight"] = normal(0, shape[1] ** -0.5, shape)
            weights[f"{name}.bias"] = normal(0, 0.2, shape[0])
        for name in norms:
            weights[f"{name}.LayerNorm.weight"] = normal(1, 0.2, _WIDTH)
            weights[f"{name}.LayerNorm.bias"] = normal(0, 0.2, _WIDTH)
        return weights

    def _tokenizer(self):
        markers = {"cls": ["<s>", 0], "sep": ["</s>", 2]}
        roberta = {"type": "RobertaProcessing", "trim_offsets": True, "add_prefix_space": False}
        return {
            "version": "1.0",
            "added_tokens": [],
            "normalizer": None,
            "pre_tokenizer": {"type": "BertPreTokenizer"},
            "post_processor": markers | ({"type": "BertProcessing"} if self._bert else roberta),
            "model": {
                "type": "WordPiece",
                "vocab": {word: number for number, word in enumerate(WORDS)},
                "unk_token": "<unk>",
                "continuing_subword_prefix": "##",
                "max_input_chars_per_word": 100,
            },
        }
