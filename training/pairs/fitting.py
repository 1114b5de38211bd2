"""Fits the network's adapter to labelled pairs."""

import random
from collections.abc import Iterator, Sequence

import torch
from torch.nn import functional

from training.pairs.network import Network

_BATCH = 32
_WARM_UP_SHARE = 0.05
_WEIGHT_DECAY = 0.01
# This many batches are sorted by length together, so that each needs little padding.
_BATCHES_SORTED = 50

# A pair's token ids, and its label.
Encoded = tuple[list[int], int]


def fit(
    network: Network, rounds: Sequence[Sequence[Encoded]], chance: random.Random, *, rate: float, bfloat16: bool
) -> None:
    batched = [list(_batches(pairs, chance)) for pairs in rounds]
    optimiser = torch.optim.AdamW(network.adapter.values(), weight_decay=_WEIGHT_DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser,
        rate,
        total_steps=sum(map(len, batched)),
        pct_start=_WARM_UP_SHARE,
        anneal_strategy="linear",
        cycle_momentum=False,
    )
    for number, batches in enumerate(batched, 1):
        losses = []
        for batch in batches:
            sequences, labels = zip(*batch, strict=True)
            with torch.autocast(network.device, torch.bfloat16, enabled=bfloat16):
                logits = network(sequences).float()
            loss = functional.cross_entropy(logits, logits.new_tensor(labels).long())
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.adapter.values(), 1)
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
            losses.append(loss.detach())
        print(f"Round {number} of {len(rounds)}: mean loss {torch.stack(losses).mean():.3f}", flush=True)


def _batches(pairs: Sequence[Encoded], chance: random.Random) -> Iterator[list[Encoded]]:
    for start in range(0, len(pairs), _BATCH * _BATCHES_SORTED):
        by_length = sorted(pairs[start : start + _BATCH * _BATCHES_SORTED], key=lambda pair: len(pair[0]))
        batches = [by_length[first : first + _BATCH] for first in range(0, len(by_length), _BATCH)]
        yield from chance.sample(batches, len(batches))
