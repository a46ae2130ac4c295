"""Makes more examples of the pages that there are, so that the model also meets what the data set lacks."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from crawler.core.content.model.groups import BlockGroups
from crawler.tools.training.examples import Example, block_weights
from crawler.tools.training.thinning import misnamed, only, thinned_blocks

# A thinned page counts for this much of a real one. With more, the model takes menus for short lists.
_THINNED_SHARE = 0.3


def variants(examples: Iterable[Example]) -> Iterator[Example]:
    """Give each page thinned out, and with some wrong class names."""
    random = np.random.default_rng(0)
    for example in examples:
        if example.gold_words and (content := example.labels > 0.5).any():
            stays = thinned_blocks(example.groups, content, example.words, random)
            labels, words, counts = example.labels[stays], example.words[stays], example.weights[stays] > 0
            if gold_words := int(words * counts @ labels):
                groups = BlockGroups(misnamed(only(example.groups.page, stays), random))
                weights, share = block_weights(words, labels) * counts, example.share * _THINNED_SHARE
                yield replace(
                    example,
                    groups=groups,
                    labels=labels,
                    weights=weights,
                    words=words,
                    gold_words=gold_words,
                    share=share,
                    known=None,
                )
