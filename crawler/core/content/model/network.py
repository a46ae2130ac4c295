"""A small neural network that judges all of a page's blocks together.

A first layer reads each block's features. In each round after that, every block writes a short message, and reads the
mean message of each of its pools: its containers, its neighbours, the blocks in like places, and the whole page.
"""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

from crawler.core.arrays import Floats, running
from crawler.core.content.model.groups import BlockGroups

# Up to so many blocks, the running sums are exact enough in single precision, which is faster.
_SINGLE_PRECISION = 2000


def one_thread() -> AbstractContextManager[object]:
    """Keep BLAS from spreading such small matrices over all cores, whose threads then spin between the pages."""
    # In a forked worker, setting the limit again would start all those threads.
    if all(library.num_threads == 1 for library in _blas().lib_controllers):
        return nullcontext()
    limit: AbstractContextManager[object] = _blas().limit(limits=1)
    return limit


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


class Pools:
    """Averages messages over each block's pools. A long block has more say, but not in proportion."""

    def __init__(self, groups: BlockGroups) -> None:
        self.order = groups.order
        self.starts = np.vstack([groups.starts, np.zeros(groups.count, np.intp)]).T.copy()
        self.ends = np.vstack([groups.ends, np.full(groups.count, groups.count)]).T.copy()
        say = np.sqrt(groups.size)
        self.say = say.astype(np.float32 if groups.count <= _SINGLE_PRECISION else np.float64)[:, None]
        before = running(say[self.order])
        self.scale = (1 / (before.take(self.ends) - before.take(self.starts) + 1e-3)).astype(np.float32)[:, :, None]

    def means(self, messages: Floats) -> Floats:
        said = messages * self.say
        before = np.zeros((len(self.order) + 1, said.shape[1]), said.dtype)
        said.take(self.order, 0).cumsum(0, out=before[1:])
        sums = before.take(self.ends, 0)
        sums -= before.take(self.starts, 0)
        sums *= self.scale
        return sums.reshape(len(messages), -1).astype(messages.dtype, copy=False)


@dataclass(frozen=True, slots=True)
class Network:
    entry: Floats
    entry_bias: Floats
    #: These four have a first axis for the round.
    write: Floats
    read: Floats
    recall: Floats
    bias: Floats
    exit: Floats

    def logits(self, inputs: Floats, pools: Pools) -> Floats:
        """Give the log odds that each block is content. ``inputs`` has a row for each block."""
        state = np.maximum(inputs @ self.entry + self.entry_bias, 0)
        for write, read, recall, bias in zip(self.write, self.read, self.recall, self.bias, strict=True):
            state += np.maximum(pools.means(np.tanh(state @ write)) @ read + state @ recall + bias, 0)
        logits: Floats = state @ self.exit
        return logits
