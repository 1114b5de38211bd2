"""Trains the pair classifier and writes its weights into the package. Run it with `make train`."""

import argparse
import hashlib
import random
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from huggingface_hub import snapshot_download
from safetensors.torch import save_file
from torch import Tensor
from torch.nn import functional

from pgrecall.models.architecture import Architecture
from pgrecall.models.local import LocalEmbedder
from pgrecall.models.model_files import SAFETENSORS, TOKENIZER, ModelFiles
from pgrecall.models.pair_model import ADAPTER, opening_tokens
from pgrecall.models.spec import DEFAULT_MODELS
from pgrecall.models.tokenizer import JsonTokenizer, Tokenizer
from pgrecall.settings import PAIR_MODEL
from training.pairs.examples import Example, draw
from training.pairs.network import Network
from training.pairs.optimiser import Optimiser

_ROUNDS = 4
_BATCH = 16
_FIRST_RATE = 5e-4
_WARM_UP_STEPS = 20
_WHITENING_SAMPLE = 192
# A pair whose loss was below this is easy, and only a share of those come up again.
_EASY_LOSS = 0.05
_EASY_SHARE = 0.3
# The weights that are saved are a moving average over about this many steps.
_AVERAGED_STEPS = 100


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=ADAPTER)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--pairs", type=int, help="at most this many in a round, for a quick trial")
    options = parser.parse_args()
    torch.manual_seed(options.seed)
    torch.set_flush_denormal(True)
    chance = random.Random(options.seed)

    folder = Path(snapshot_download(PAIR_MODEL, allow_patterns=["config.json", SAFETENSORS, TOKENIZER]))
    architecture = Architecture.of(ModelFiles(folder, SAFETENSORS).config())
    network = Network(architecture, folder / SAFETENSORS, "cuda" if torch.cuda.is_available() else "cpu")
    embedder = LocalEmbedder(DEFAULT_MODELS["local"])
    adapter = _train(
        network, JsonTokenizer(folder / TOKENIZER), lambda: draw(embedder, chance)[: options.pairs], chance
    )

    metadata = {"base": PAIR_MODEL, "base_sha256": hashlib.sha256((folder / SAFETENSORS).read_bytes()).hexdigest()}
    save_file({name: matrix.half().cpu() for name, matrix in adapter.items()}, options.output, metadata)
    options.output.chmod(0o644)
    print(f"Wrote {options.output}")


def _train(
    network: Network, tokenizer: Tokenizer, draw_round: Callable[[], list[Example]], chance: random.Random
) -> dict[str, Tensor]:
    sample = _sequences(draw_round()[:_WHITENING_SAMPLE], tokenizer)
    optimiser = Optimiser(network.adapter, network.input_moments(sample))
    average = {name: matrix.detach().clone() for name, matrix in network.adapter.items()}
    last_loss: dict[Example, float] = {}
    steps = 0
    for round_ in range(_ROUNDS):
        examples = [one for one in draw_round() if last_loss.get(one, 1) > _EASY_LOSS or chance.random() < _EASY_SHARE]
        for start in range(0, len(examples), _BATCH):
            batch = examples[start : start + _BATCH]
            logits = network(_sequences(batch, tokenizer))
            labels = torch.tensor([example.label for example in batch], device=logits.device)
            losses = functional.cross_entropy(logits, labels, reduction="none")
            losses.mean().backward()
            steps += 1
            progress = (round_ + start / len(examples)) / _ROUNDS
            optimiser.step(_FIRST_RATE * min(steps / _WARM_UP_STEPS, 1 - progress))
            for name, matrix in network.adapter.items():
                average[name].lerp_(matrix.detach(), 1 / min(steps, _AVERAGED_STEPS))
            last_loss.update(zip(batch, losses.tolist(), strict=True))
        mean_loss = sum(last_loss[example] for example in examples) / len(examples)
        print(f"Round {round_ + 1} of {_ROUNDS}: {len(examples):,} pairs, mean loss {mean_loss:.3f}", flush=True)
    return average


def _sequences(examples: Sequence[Example], tokenizer: Tokenizer) -> list[list[int]]:
    """As PairModel.score lays them out: the newer memory is the premise, and the older one the hypothesis."""
    opening, closing, between, _ = tokenizer.markers
    return [
        opening + opening_tokens(newer, tokenizer) + between + opening_tokens(older, tokenizer) + closing
        for older, newer, _ in examples
    ]


if __name__ == "__main__":
    main()
