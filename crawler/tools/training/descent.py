"""Trains a network with PyTorch, a few pages at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from crawler.core.arrays import Floats
from crawler.core.content.model.network import Network, Pools
from crawler.tools.training.examples import Example

# Cross-validation gains nothing from larger networks, and every page would pay for them.
_WIDTH, _MESSAGE, _ROUNDS = 64, 8, 2
_EPOCHS = 6
# Each page is seen with this share of its features blanked, so that the network leans on no single one.
_DROPOUT = 0.2
# A small corpus is gone through more often, until the network has taken this many steps.
_LEAST_STEPS = 300
_BATCH = 8
# The settings of AdamW. The rate rises over the first steps, and then falls to nothing.
_RATE, _WARM_UP, _DECAY, _BETAS = 5e-3, 50, 0.3, (0.9, 0.99)
# One odd page must not throw the weights far.
_MAX_GRADIENT = 0.7 * _BATCH
# Keeps a feature that hardly varies in training from being magnified.
_LEAST_SPREAD = 0.05

_Tensor = Any


@dataclass(frozen=True, slots=True)
class NetworkInput:
    """An example as a network sees it."""

    example: Example
    inputs: Floats
    pools: Pools

    @classmethod
    def of(cls, example: Example, inputs: Floats) -> "NetworkInput":
        """Half precision is enough for features, and they are most of the memory that training takes."""
        return cls(example, np.ascontiguousarray(inputs, np.float16), Pools(example.groups))

    def logits(self, network: Network) -> Floats:
        return network.logits(self.inputs.astype(np.float32), self.pools)


def train_network(pages: Sequence[NetworkInput], seed: int = 0) -> Network:
    torch.set_num_threads(1)
    random = np.random.default_rng(seed)
    some = np.concatenate([page.inputs[:: len(page.inputs) // 30 + 1] for page in pages], dtype=np.float32)
    mean, spread = some.mean(0), some.std(0) + _LEAST_SPREAD
    weights = _random_weights(len(mean), pages[0].pools.starts.shape[1], random)
    batches = _batches(np.array([page.example.share for page in pages]), random)
    optimizer = torch.optim.AdamW(weights.values(), _RATE, _BETAS, weight_decay=_DECAY, fused=True)
    for step, numbers in enumerate(batches, 1):
        batch = [pages[number] for number in numbers]
        scales = (random.random((len(batch), len(mean)), np.float32) > _DROPOUT) / (spread * (1 - _DROPOUT))
        inputs = torch.from_numpy(np.concatenate([page.inputs for page in batch])).float().sub_(torch.from_numpy(mean))
        for rows, scale in zip(inputs.split([len(page.inputs) for page in batch]), scales, strict=True):
            rows *= torch.from_numpy(scale)
        optimizer.param_groups[0]["lr"] = _RATE * min(step / _WARM_UP, 1) * (1 - step / len(batches))
        optimizer.zero_grad()
        _loss(logits_of(weights, inputs, [page.pools for page in batch]), [page.example for page in batch]).backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), _MAX_GRADIENT)
        optimizer.step()
    # The trained network takes features as they come: their standardisation is folded into its first layer.
    arrays = {name: weight.detach().numpy() for name, weight in weights.items()}
    entry = arrays["entry"] / spread[:, None]
    return Network(**arrays | {"entry": entry, "entry_bias": arrays["entry_bias"] - mean @ entry})


def logits_of(weights: dict[str, _Tensor], inputs: _Tensor, pools: Sequence[Pools]) -> _Tensor:
    """Do for several pages at once what ``Network.logits`` does for one."""
    blocks = np.cumsum([0, *(len(one.say) for one in pools)])
    places = np.cumsum([0, *(len(one.order) for one in pools)])

    def joined(name: str, shifts: Any = None) -> _Tensor:
        parts = [getattr(one, name) + (0 if shifts is None else shifts[at]) for at, one in enumerate(pools)]
        return torch.from_numpy(np.concatenate(parts))

    order, say, scale = joined("order", blocks), joined("say").float(), joined("scale")
    starts, ends = joined("starts", places), joined("ends", places)
    state = functional.linear(inputs, weights["entry"].T, weights["entry_bias"]).relu()
    for write, read, recall, bias in zip(*(weights[name] for name in ("write", "read", "recall", "bias")), strict=True):
        said = (torch.tanh(state @ write) * say).T.contiguous()
        before = functional.pad(said.gather(1, order.expand(len(said), -1)).cumsum(1), (1, 0))
        late, early = (before.gather(1, at.T.reshape(1, -1).expand(len(said), -1)) for at in (ends, starts))
        heard = (late - early).view(len(said), -1, len(state)) * scale[:, :, 0].T
        by_message = read.view(-1, len(said), read.shape[1]).transpose(0, 1).flatten(0, 1)
        state = state + torch.addmm(torch.addmm(bias, state, recall), heard.flatten(0, 1).T, by_message).relu()
    return state @ weights["exit"]


def _loss(logits: _Tensor, examples: Sequence[Example]) -> _Tensor:
    """The weighted cross entropy, less each page's F1."""
    rows = [(e.labels, e.weights, e.words * (e.weights > 0) * bool(e.gold_words)) for e in examples]
    labels, weights, words = torch.from_numpy(np.hstack(rows)).float()
    pages = torch.arange(len(examples)).repeat_interleave(torch.tensor([len(e.labels) for e in examples]))
    kept, gold = logits.sigmoid() * words, torch.tensor([float(max(e.gold_words, 1)) for e in examples])
    scores = 2 * torch.zeros_like(gold).index_add(0, pages, kept * labels) / gold.index_add(0, pages, kept)
    return functional.binary_cross_entropy_with_logits(logits, labels, weights, reduction="sum") - scores.sum()


def _batches(shares: Floats, random: np.random.Generator) -> list[list[int]]:
    order: list[int] = []
    while len(order) < max(_EPOCHS * shares.sum(), _LEAST_STEPS * _BATCH):
        order += random.permutation(np.flatnonzero(random.random(len(shares)) < shares)).tolist()
    return [order[start : start + _BATCH] for start in range(0, len(order), _BATCH)]


def _random_weights(features: int, pools: int, random: np.random.Generator) -> dict[str, _Tensor]:
    def layer(gain: float, *shape: int) -> Floats:
        return random.normal(0, gain / shape[-2] ** 0.5, shape)

    arrays = {
        "entry": layer(1, features, _WIDTH),
        "entry_bias": np.zeros(_WIDTH),
        "write": layer(1, _ROUNDS, _WIDTH, _MESSAGE),
        "read": layer(0.5, _ROUNDS, pools * _MESSAGE, _WIDTH),
        "recall": layer(0.5, _ROUNDS, _WIDTH, _WIDTH),
        "bias": np.zeros((_ROUNDS, _WIDTH)),
        "exit": layer(0.3, _WIDTH, 1)[:, 0],
    }
    return {name: torch.tensor(array, dtype=torch.float32, requires_grad=True) for name, array in arrays.items()}
