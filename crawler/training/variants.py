"""Makes more examples of the pages that there are, so that the model also meets what the data set lacks."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from crawler.extract.content.features import Evidence
from crawler.extract.content.frame import Frame
from crawler.training.examples import Example, block_weights
from crawler.training.siblings import imagined_evidence
from crawler.training.thinning import misnamed, only, thinned_blocks

# A thinned page counts for this much of a real one. With more, the model takes menus for short lists.
_THINNED_SHARE = 0.3


def variants(examples: Iterable[Example]) -> Iterator[Example]:
    """Give each page thinned out and, unless its host has enough real siblings, whole with imagined ones."""
    random = np.random.default_rng(0)
    for example in examples:
        content = example.labels > 0.5
        if example.gold_words and content.any():
            imagines = example.evidence is None and example.share == 1
            if imagines and (evidence := imagined_evidence(example.frame, content, random)):
                yield replace(example, frame=Frame(misnamed(example.frame.page, random)), evidence=evidence)
            yield from _thinned(example, imagines and random.random() < 0.5, random)


def _thinned(example: Example, imagines: bool, random: np.random.Generator) -> Iterator[Example]:
    stays = thinned_blocks(example.frame, example.labels > 0.5, example.words, random)
    labels, words, counts = example.labels[stays], example.words[stays], example.weights[stays] > 0
    if gold_words := int(words * counts @ labels):
        frame, evidence = Frame(misnamed(only(example.frame.page, stays), random)), None
        if example.evidence:
            evidence = Evidence(example.evidence.shared[stays], example.evidence.marked[stays])
        elif imagines:
            evidence = imagined_evidence(frame, labels > 0.5, random)
        weights = block_weights(words, labels) * counts
        yield Example(
            example.sample, frame, evidence, labels, weights, words, gold_words, example.share * _THINNED_SHARE
        )
