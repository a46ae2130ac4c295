"""Makes more examples of the pages that there are, so that the model also meets what the data set lacks."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from crawler.core.content.model.features import Evidence
from crawler.core.content.model.groups import BlockGroups
from crawler.tools.training.examples import Example, block_weights
from crawler.tools.training.siblings import imagined_evidence
from crawler.tools.training.thinning import misnamed, only, thinned_blocks

# A thinned page counts for this much of a real one. With more, the model takes menus for short lists.
_THINNED_SHARE = 0.3


def variants(examples: Iterable[Example]) -> Iterator[Example]:
    """Give each page thinned out and, unless its host has enough real siblings, whole with imagined ones."""
    random = np.random.default_rng(0)
    for example in examples:
        content = example.labels > 0.5
        if example.gold_words and content.any():
            imagines = example.evidence is None and example.share == 1
            if imagines and (evidence := imagined_evidence(example.groups, content, random)):
                yield replace(example, groups=BlockGroups(misnamed(example.groups.page, random)), evidence=evidence)
            yield from _thinned(example, imagines and random.random() < 0.5, random)


def _thinned(example: Example, imagines: bool, random: np.random.Generator) -> Iterator[Example]:
    stays = thinned_blocks(example.groups, example.labels > 0.5, example.words, random)
    labels, words, counts = example.labels[stays], example.words[stays], example.weights[stays] > 0
    if gold_words := int(words * counts @ labels):
        groups, evidence = BlockGroups(misnamed(only(example.groups.page, stays), random)), None
        if example.evidence:
            evidence = Evidence(example.evidence.shared[stays], example.evidence.marked[stays])
        elif imagines:
            evidence = imagined_evidence(groups, labels > 0.5, random)
        weights = block_weights(words, labels) * counts
        yield Example(
            example.sample, groups, evidence, labels, weights, words, gold_words, example.share * _THINNED_SHARE
        )
