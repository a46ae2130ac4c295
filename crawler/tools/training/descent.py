"""Trains a network by gradient descent, a few pages at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np
from scipy import sparse

from crawler.core.arrays import Floats, sigmoid
from crawler.core.content.model.network import Network, Pools
from crawler.tools.training.examples import Example


@dataclass(frozen=True, slots=True)
class Plan:
    width: int
    message: int
    rounds: int
    epochs: int
    #: Each page is seen with this share of its features blanked, so that the network leans on no single one.
    dropout: float


# Cross-validation gains nothing from larger networks, and every page would pay for them.
FIRST, REVIEW = Plan(64, 8, 2, 4, 0.2), Plan(32, 4, 1, 6, 0.4)
# A small corpus is gone through more often, until the network has taken this many steps.
_LEAST_STEPS = 300
_BATCH = 8
# The settings of AdamW. The rate rises over the first steps, and then falls to nothing.
_RATE, _WARM_UP, _DECAY = 5e-3, 50, 0.3
_MOMENTUM, _MEMORY = 0.9, 0.99
# One odd page must not throw the weights far.
_MAX_GRADIENT = 0.7 * _BATCH
# Keeps a feature that hardly varies in training from being magnified.
_LEAST_SPREAD = 0.05


class NetworkInput:
    """An example as a network sees it."""

    def __init__(self, example: Example, inputs: Floats) -> None:
        # Half precision is enough for features, and they are most of the memory that training takes.
        self.example, self.inputs = example, np.ascontiguousarray(inputs, np.float16)
        self.pools = pools = Pools(example.groups)
        # `Pools.means` takes differences of running sums. This matrix sends errors back along the same way.
        values = np.concatenate([pools.scale, -pools.scale], 2).ravel()
        rows = np.stack([pools.ends, pools.starts], 2).ravel().astype(np.int32)
        columns = np.arange(0, len(rows) + 1, 2, dtype=np.int32)
        self._differences = sparse.csc_array((values, rows, columns), (len(pools.order) + 1, len(columns) - 1))
        self._copies = pools.order.argsort(kind="stable").reshape(len(inputs), -1).T

    def logits(self, network: Network) -> Floats:
        return network.logits(self.inputs, self.pools)

    def unpool(self, errors: Floats, width: int) -> Floats:
        later = (self._differences @ errors.reshape(-1, width))[:0:-1].cumsum(0)[::-1]
        return (later[self._copies].sum(0) * self.pools.say).astype(errors.dtype)  # type: ignore[no-any-return]


def train_network(pages: Sequence[NetworkInput], plan: Plan = FIRST, seed: int = 0) -> Network:
    random = np.random.default_rng(seed)
    some = np.concatenate(
        [page.inputs[:: len(page.inputs) // 30 + 1] for page in pages],
        dtype=np.float32,
    )
    mean, spread = some.mean(0), some.std(0) + _LEAST_SPREAD
    network = random_network(len(mean), pages[0].pools.starts.shape[1], random, plan)
    weights = [getattr(network, field.name) for field in fields(Network)]
    moments, squares = [np.zeros_like(w) for w in weights], [np.zeros_like(w) for w in weights]
    batches = _batches(np.array([page.example.share for page in pages]), plan.epochs, random)
    for step, batch in enumerate(batches, 1):
        sums = [np.zeros_like(weight) for weight in weights]
        for page in (pages[index] for index in batch):
            scale = (random.random(len(mean)) > plan.dropout) / (spread * (1 - plan.dropout))
            slopes = gradient(network, page, (page.inputs - mean) * scale)
            for total, field in zip(sums, fields(Network), strict=True):
                total += getattr(slopes, field.name)
        clip = _MAX_GRADIENT / max(_MAX_GRADIENT, sum(float(np.vdot(total, total)) for total in sums) ** 0.5)
        rate = _RATE * min(step / _WARM_UP, 1) * (1 - step / len(batches))
        for weight, total, moment, square in zip(weights, sums, moments, squares, strict=True):
            moment += (1 - _MOMENTUM) * (clip * total - moment)
            square += (1 - _MEMORY) * ((clip * total) ** 2 - square)
            weight -= rate * (moment / (np.sqrt(square / (1 - _MEMORY**step)) + 1e-6) + _DECAY * weight)
    # The trained network takes features as they come: their standardisation is folded into its first layer.
    entry = network.entry / spread[:, None]
    return replace(network, entry=entry, entry_bias=network.entry_bias - mean @ entry)


def _batches(shares: Floats, epochs: int, random: np.random.Generator) -> list[list[int]]:
    order: list[int] = []
    while len(order) < max(epochs * shares.sum(), _LEAST_STEPS * _BATCH):
        order += random.permutation(np.flatnonzero(random.random(len(shares)) < shares)).tolist()
    return [order[start : start + _BATCH] for start in range(0, len(order), _BATCH)]


def random_network(features: int, pools: int, random: np.random.Generator, plan: Plan = FIRST) -> Network:
    def layer(gain: float, *shape: int) -> Floats:
        return random.normal(0, gain / shape[-2] ** 0.5, shape).astype(np.float32)

    return Network(
        entry=layer(1, features, plan.width),
        entry_bias=np.zeros(plan.width, np.float32),
        write=layer(1, plan.rounds, plan.width, plan.message),
        read=layer(0.5, plan.rounds, pools * plan.message, plan.width),
        recall=layer(0.5, plan.rounds, plan.width, plan.width),
        bias=np.zeros((plan.rounds, plan.width), np.float32),
        exit=layer(0.3, plan.width, 1)[:, 0],
    )


def gradient(network: Network, page: NetworkInput, inputs: Floats) -> Network:
    """Give the slope of the loss for every weight. The loss is the weighted cross entropy less the page's F1."""
    example = page.example
    state, rounds = network.run(inputs, page.pools)
    beliefs = sigmoid(state @ network.exit)
    errors = example.weights * (beliefs - example.labels)
    if example.gold_words:
        words = example.words * (example.weights > 0)
        gain = words * (2 * example.labels - example.f1(beliefs)) / (words @ beliefs + example.gold_words)
        errors -= gain * beliefs * (1 - beliefs)
    errors = errors.astype(state.dtype)
    write, read, recall, bias = map(np.empty_like, (network.write, network.read, network.recall, network.bias))
    back = errors[:, None] * network.exit
    for number, (before, messages, heard, change) in reversed(list(enumerate(rounds))):
        changed = back * (change > 0)
        written = page.unpool(changed @ network.read[number].T, messages.shape[1]) * (1 - messages**2)
        write[number], read[number], recall[number] = before.T @ written, heard.T @ changed, before.T @ changed
        bias[number] = changed.sum(0)
        back = back + changed @ network.recall[number].T + written @ network.write[number].T
    back *= rounds[0].state > 0
    return Network(inputs.T @ back, back.sum(0), write, read, recall, bias, errors @ state)
