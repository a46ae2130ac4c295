"""The model's second look at a page: its first verdicts are weighed against the content's container, and the site."""

import numpy as np

from crawler.core.arrays import Floats, Mask, running, sigmoid, stack
from crawler.core.content.model.groups import FAR, MIDDLE, NEAR, BlockGroups
from crawler.core.content.model.network import Network, Pools
from crawler.core.content.model.site import SiteEvidence, site_features

# Added to the log odds of all that is in the container. Captions, notes and listings are lost most at its ends.
_INSIDE = 1.0
# The review's say in the verdict. It has seen far fewer hosts than the first network, which keeps the rest.
_SAY = 0.7
# Beyond these log odds, one verdict is as sure as another.
_SURE = 8


class _Container:
    """The box that fits the believed text best."""

    def __init__(self, groups: BlockGroups, beliefs: Floats) -> None:
        page = groups.page
        #: The believed text before each block, in each box, and in all.
        self.before = before = running(groups.size * beliefs)
        self.held, self.content = before[page.end] - before[page.first], before[-1] + 1e-3
        box = (fits := 2 * self.held / (groups.box_size + self.content)).argmax()
        self.fit = fits[box]
        self.holds: Mask = (page.first[box] <= groups.positions) & (groups.positions < page.end[box])


def second_look(
    groups: BlockGroups, pools: Pools, first: Floats, site: SiteEvidence | None, review: Network | None
) -> Floats:
    """Give the final log odds. A model with no review has only its first."""
    if review is None:
        return first
    logits: Floats = first + _INSIDE * _Container(groups, sigmoid(first)).holds
    if site is None:
        return logits
    return (1 - _SAY) * logits + _SAY * review.logits(describe_again(groups, first, site), pools)


def describe_again(groups: BlockGroups, logits: Floats, site: SiteEvidence) -> Floats:
    """Give a row of features for each block."""
    page, beliefs = groups.page, sigmoid(logits)
    container, around = _Container(groups, beliefs), groups.containers[[NEAR, MIDDLE, FAR]]
    features = {
        "log odds": logits.clip(-_SURE, _SURE) / 2,
        "belief": 2 * beliefs,
        "best belief": beliefs.max(),
        "size": np.log(groups.size),
        "link share": 2 * groups.link_share,
        "heading": page.headings,
        "reply": page.replies,
        "is article": page.is_article,
        "is headline": groups.positions == page.headline,
        "in container": container.holds,
        "fit of container": container.fit,
        "content": np.log(container.content + 1) / 2,
        "content share": container.content / groups.total,
        "content before": container.before[:-1] / container.content,
        "belief around": 2 * (container.held / (groups.box_size + 1e-3))[around],
        "content around": 2 * (container.held / container.content)[around],
        **site_features(groups, site, beliefs),
    }
    return stack(features, groups.count).T
