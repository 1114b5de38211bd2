"""The base model in torch, frozen, with a trainable low-rank change (LoRA) to each linear layer."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from pgrecall.models.architecture import Architecture

_RANK = 16
_LINEAR_LAYERS = (
    "attention.self.query",
    "attention.self.key",
    "attention.self.value",
    "attention.output.dense",
    "intermediate.dense",
    "output.dense",
)


class Network:
    """It computes what pgrecall.models.onnx_graph does. transformers needs an older tokenizers than pgrecall does."""

    def __init__(self, architecture: Architecture, base: dict[str, Tensor], device: str) -> None:
        self.device = device
        self._architecture = architecture
        self._base = {key.removeprefix("roberta."): value.to(device) for key, value in base.items()}
        names = [f"encoder.layer.{layer}.{part}" for layer in range(architecture.layers) for part in _LINEAR_LAYERS]
        self.adapter: dict[str, Tensor] = {}
        for name in [*names, "classifier.dense", "classifier.out_proj"]:
            outputs, inputs = self._base[f"{name}.weight"].shape
            down = torch.randn(_RANK, inputs) / inputs**0.5
            self.adapter[f"{name}.weight.down"] = down.to(device).requires_grad_()
            self.adapter[f"{name}.weight.up"] = torch.zeros(outputs, _RANK, device=device, requires_grad=True)

    def __call__(self, sequences: Sequence[list[int]]) -> Tensor:
        """A row of logits for each sequence of token ids."""
        ids = pad_sequence(list(map(torch.tensor, sequences)), batch_first=True, padding_value=-1).to(self.device)
        is_token = (ids >= 0)[:, None, None, :]
        states = self._embed(ids)
        for layer in range(self._architecture.layers):
            states = self._layer(f"encoder.layer.{layer}", states, is_token)
        return self._linear("classifier.out_proj", self._linear("classifier.dense", states[:, 0]).tanh())

    def _embed(self, ids: Tensor) -> Tensor:
        first = self._architecture.first_position
        states = (
            self._base["embeddings.word_embeddings.weight"][ids]
            + self._base["embeddings.position_embeddings.weight"][first : first + ids.shape[1]]
            + self._base["embeddings.token_type_embeddings.weight"][0]
        )
        return self._normalise("embeddings.LayerNorm", states)

    def _layer(self, name: str, states: Tensor, is_token: Tensor) -> Tensor:
        heads = (self._heads(f"{name}.attention.self.{part}", states) for part in ("query", "key", "value"))
        attended = functional.scaled_dot_product_attention(*heads, is_token).transpose(1, 2).flatten(2)
        attended = self._linear(f"{name}.attention.output.dense", attended)
        states = self._normalise(f"{name}.attention.output.LayerNorm", states + attended)
        widened = functional.gelu(self._linear(f"{name}.intermediate.dense", states))
        narrowed = self._linear(f"{name}.output.dense", widened)
        return self._normalise(f"{name}.output.LayerNorm", states + narrowed)

    def _heads(self, name: str, states: Tensor) -> Tensor:
        """Sequences × heads × tokens × width."""
        return self._linear(name, states).unflatten(2, (self._architecture.attention_heads, -1)).transpose(1, 2)

    def _linear(self, name: str, value: Tensor) -> Tensor:
        frozen = functional.linear(value, self._base[f"{name}.weight"], self._base[f"{name}.bias"])
        return frozen + value @ self.adapter[f"{name}.weight.down"].T @ self.adapter[f"{name}.weight.up"].T

    def _normalise(self, name: str, value: Tensor) -> Tensor:
        weight, bias = self._base[f"{name}.weight"], self._base[f"{name}.bias"]
        return functional.layer_norm(value, weight.shape, weight, bias, self._architecture.epsilon)
