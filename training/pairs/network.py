"""The base model in torch, frozen, with a trainable low-rank change (LoRA) to each linear layer of its encoder."""

from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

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


class Network(nn.Module):
    """It computes what pgrecall.models.onnx_graph does. A batch is its sequences end to end, so nothing is padded."""

    def __init__(self, architecture: Architecture, safetensors: Path, device: str) -> None:
        super().__init__()
        self._architecture = architecture
        self._base = {key.removeprefix("roberta."): value for key, value in load_file(safetensors, device).items()}
        names = [f"encoder.layer.{layer}.{part}" for layer in range(architecture.layers) for part in _LINEAR_LAYERS]
        self._moments: dict[str, Tensor] | None = None
        self.adapter: dict[str, Tensor] = {}
        for name in [*names, "classifier.dense", "classifier.out_proj"]:
            outputs, inputs = self._base[f"{name}.weight"].shape
            down = torch.randn(_RANK, inputs) / inputs**0.5
            self.adapter[f"{name}.weight.down"] = down.to(device).requires_grad_()
            self.adapter[f"{name}.weight.up"] = torch.zeros(outputs, _RANK, device=device, requires_grad=True)

    def forward(self, sequences: Sequence[list[int]]) -> Tensor:
        """A row of logits for each sequence of token ids."""
        lengths = [len(sequence) for sequence in sequences]
        states = self._embed(sequences)
        *earlier, last = (f"encoder.layer.{layer}" for layer in range(self._architecture.layers))
        for name in earlier:
            states = self._layer(name, states, lengths, states, lengths)
        # The head reads only each sequence's first token.
        first_tokens = states[[0, *accumulate(lengths[:-1])]]
        states = self._layer(last, first_tokens, [1] * len(lengths), states, lengths)
        return self._linear("classifier.out_proj", self._linear("classifier.dense", states).tanh())

    def input_moments(self, sequences: Sequence[list[int]]) -> dict[str, Tensor]:
        """For each `down` matrix, the sum of xxᵀ over the inputs that these sequences give it."""
        self._moments = moments = {}
        with torch.no_grad():
            self(sequences)
        self._moments = None
        return moments

    def _embed(self, sequences: Sequence[list[int]]) -> Tensor:
        first = self._architecture.first_position
        ids = [token for sequence in sequences for token in sequence]
        positions = [first + place for sequence in sequences for place in range(len(sequence))]
        states = (
            self._base["embeddings.word_embeddings.weight"][ids]
            + self._base["embeddings.position_embeddings.weight"][positions]
            + self._base["embeddings.token_type_embeddings.weight"][0]
        )
        return self._normalise("embeddings.LayerNorm", states)

    def _layer(self, name: str, states: Tensor, lengths: list[int], seen: Tensor, seen_lengths: list[int]) -> Tensor:
        """The next states of `states`, which attend to `seen`."""
        queries = self._heads(self._linear(f"{name}.attention.self.query", states), lengths)
        keys = self._heads(self._linear(f"{name}.attention.self.key", seen), seen_lengths)
        values = self._heads(self._linear(f"{name}.attention.self.value", seen), seen_lengths)
        each = map(functional.scaled_dot_product_attention, queries, keys, values)
        attended = torch.cat([heads[0].transpose(0, 1) for heads in each]).flatten(1)
        attended = self._linear(f"{name}.attention.output.dense", attended)
        states = self._normalise(f"{name}.attention.output.LayerNorm", states + attended)
        widened = functional.gelu(self._linear(f"{name}.intermediate.dense", states))
        return self._normalise(f"{name}.output.LayerNorm", states + self._linear(f"{name}.output.dense", widened))

    def _heads(self, states: Tensor, lengths: list[int]) -> list[Tensor]:
        """For each sequence, a tensor of 1 × heads × tokens × width."""
        by_head = states.unflatten(1, (self._architecture.attention_heads, -1))
        return [sequence.transpose(0, 1).unsqueeze(0) for sequence in by_head.split(lengths)]

    def _linear(self, name: str, value: Tensor) -> Tensor:
        if self._moments is not None:
            self._moments[f"{name}.weight.down"] = value.T @ value
        narrowed = value @ self.adapter[f"{name}.weight.down"].T
        frozen = torch.addmm(self._base[f"{name}.bias"], value, self._base[f"{name}.weight"].T)
        return frozen.addmm_(narrowed, self.adapter[f"{name}.weight.up"].T)

    def _normalise(self, name: str, value: Tensor) -> Tensor:
        weight, bias = self._base[f"{name}.weight"], self._base[f"{name}.bias"]
        return functional.layer_norm(value, weight.shape, weight, bias, self._architecture.epsilon)
