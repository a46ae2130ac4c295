"""Describes each block for the model's second look: the first verdict, the content's container, and the site."""

import numpy as np

from crawler.core.extract.content.arrays import Floats, running, sigmoid, stack
from crawler.core.extract.content.groups import FAR, MIDDLE, NEAR, BlockGroups
from crawler.core.extract.content.site import SiteEvidence, site_features

# Beyond these log odds, one verdict is as sure as another.
_SURE = 8


def describe_again(groups: BlockGroups, logits: Floats, site: SiteEvidence | None) -> Floats:
    """Give a row of features for each block. The container is the box that fits the believed text best."""
    page, size, beliefs = groups.page, groups.size, sigmoid(logits)
    before = running(size * beliefs)
    held, content = before[page.end] - before[page.first], before[-1] + 1e-3
    fits = 2 * held / (groups.box_size + content)
    container, around = fits.argmax(), groups.containers[[NEAR, MIDDLE, FAR]]
    features = {
        "log odds": logits.clip(-_SURE, _SURE) / 2,
        "belief": 2 * beliefs,
        "best belief": beliefs.max(),
        "size": np.log(size),
        "link share": 2 * groups.link_share,
        "heading": page.headings,
        "reply": page.replies,
        "is article": page.is_article,
        "is headline": groups.positions == page.headline,
        "in container": (page.first[container] <= groups.positions) & (groups.positions < page.end[container]),
        "fit of container": fits[container],
        "content": np.log(content + 1) / 2,
        "content share": content / groups.total,
        "content before": before[:-1] / content,
        "belief around": 2 * (held / (groups.box_size + 1e-3))[around],
        "content around": 2 * (held / content)[around],
        **site_features(groups, site, beliefs),
    }
    return stack(features, groups.count).T
