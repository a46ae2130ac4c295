"""Trains the network that reviews the first one's verdicts by what a page's siblings say."""

from collections import Counter
from dataclasses import replace

import numpy as np

from crawler.core.arrays import Floats, sigmoid
from crawler.core.content.model.network import Network
from crawler.core.content.model.review import describe_again
from crawler.tools.training.descent import REVIEW, NetworkInput, train_network
from crawler.tools.training.examples import Example

#: An example, and the first network's log odds for it.
Judged = tuple[Example, Floats]

# A host with this many pages is a whole site, and counts for so many. A few pages of a host show little of its layouts.
_SITE_PAGES = 20
_FEW_PAGES_SHARE = 0.2
# On a strange site the first network is wrong about whole places. Its log odds are shifted by up to about this much for
# each class name, so that the review learns to go by the site.
_SHIFT = 3.0


def train_review(judged: list[Judged]) -> Network | None:
    """Give ``None`` if no page has siblings."""
    random, pages = np.random.default_rng(0), []
    for example, first in judged:
        if example.places and not example.site:
            beliefs = example.places.values[-1]
            beliefs[:] = sigmoid(first[: len(beliefs)])
    sizes = Counter(example.sample.host for example, _ in judged if example.site)
    for example, first in judged:
        if example.site:
            size = sizes[example.sample.host]
            share = _SITE_PAGES / size if size >= _SITE_PAGES else _FEW_PAGES_SHARE
            shifted = first + _shifts(example, random) * (example.site.layout.marked < 1)
            pages.append(
                NetworkInput(replace(example, share=share), describe_again(example.groups, shifted, example.site))
            )
    return train_network(pages, REVIEW) if pages else None


def _shifts(example: Example, random: np.random.Generator) -> Floats:
    page = example.groups.page
    names = page.box_labels[[page.boxes, page.parents[page.boxes]]]
    shifts = _SHIFT * random.random((2, 1)) * random.normal(size=(2, len(page.labels)))
    total: Floats = np.take_along_axis(shifts, names, 1).sum(0)
    return total
