"""Trains the pair classifier and writes its weights into the package. Run it with `make train`."""

import argparse
import hashlib
import random
from pathlib import Path

import torch
from huggingface_hub import snapshot_download
from safetensors.torch import load_file, save_file

from pgrecall.models.architecture import Architecture
from pgrecall.models.local import LocalEmbedder
from pgrecall.models.model_files import SAFETENSORS, TOKENIZER, ModelFiles
from pgrecall.models.pair_model import ADAPTER, opening_tokens
from pgrecall.models.spec import DEFAULT_MODELS
from pgrecall.models.tokenizer import JsonTokenizer, Tokenizer
from pgrecall.settings import PAIR_MODEL
from training.pairs.examples import Example, draw
from training.pairs.fitting import Encoded, fit
from training.pairs.network import Network


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=ADAPTER)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rounds", type=int, default=4)
    parser.add_argument("--rate", type=float, default=4e-4, help="the highest learning rate")
    parser.add_argument("--resume", action="store_true", help="go on from the weights in the package")
    parser.add_argument("--bfloat16", action="store_true", help="faster on a GPU, or on a CPU that has it")
    parser.add_argument("--pairs", type=int, help="at most this many in a round, for a quick trial")
    options = parser.parse_args()
    torch.manual_seed(options.seed)
    torch.set_flush_denormal(True)
    chance = random.Random(options.seed)

    folder = Path(snapshot_download(PAIR_MODEL, allow_patterns=["config.json", SAFETENSORS, TOKENIZER]))
    architecture = Architecture.of(ModelFiles(folder, SAFETENSORS).config())
    network = Network(architecture, load_file(folder / SAFETENSORS), "cuda" if torch.cuda.is_available() else "cpu")
    if options.resume:
        network.adapter = {
            name: each.float().requires_grad_() for name, each in load_file(ADAPTER, network.device).items()
        }
    embedder, tokenizer = LocalEmbedder(DEFAULT_MODELS["local"]), JsonTokenizer(folder / TOKENIZER)
    rounds = (draw(embedder, chance)[: options.pairs] for _ in range(options.rounds))
    encoded = [[_encoded(example, tokenizer) for example in examples] for examples in rounds]
    fit(network, encoded, chance, rate=options.rate, bfloat16=options.bfloat16)

    metadata = {"base": PAIR_MODEL, "base_sha256": hashlib.sha256((folder / SAFETENSORS).read_bytes()).hexdigest()}
    save_file(
        {name: matrix.detach().half().cpu() for name, matrix in network.adapter.items()}, options.output, metadata
    )
    options.output.chmod(0o644)
    print(f"Wrote {options.output}")


def _encoded(example: Example, tokenizer: Tokenizer) -> Encoded:
    """As PairModel.score lays it out: the newer memory is the premise, and the older one the hypothesis."""
    opening, closing, between, _ = tokenizer.markers
    newer, older = opening_tokens(example.newer, tokenizer), opening_tokens(example.older, tokenizer)
    return opening + newer + between + older + closing, example.label


if __name__ == "__main__":
    main()
