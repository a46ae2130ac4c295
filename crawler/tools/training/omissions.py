"""Finds where a gold text was cut short. Labellers tire of long threads and lists, and a model must not learn to."""

import numpy as np

from crawler.core.arrays import Floats, Mask
from crawler.core.content.model.groups import PLACE, BlockGroups

# A tail of fewer blocks, or with less than this share of the gold text's length, may be a real end, such as a plea.
_LEAST_BLOCKS = 5
_LEAST_SHARE = 0.15
# A place is one of content if the gold text has so many blocks from it.
_PLACE_BLOCKS = 3


def left_out(groups: BlockGroups, labels: Floats) -> Mask:
    """Mark the blocks that go on just as the gold text did, after its end or in the replies that it skips."""
    content = labels > 0.5
    is_alike = ~content & (groups.sums(content)[0, PLACE] >= _PLACE_BLOCKS)
    before = (groups.size * content).cumsum()
    # A stray match far below, such as a name or a date, is not the end.
    is_past_end = before > 0.98 * before[-1]
    omitted: Mask = is_alike & (is_past_end | groups.page.replies)
    is_cut = omitted.sum() >= _LEAST_BLOCKS and groups.size @ omitted >= _LEAST_SHARE * before[-1]
    return omitted if is_cut else np.zeros_like(omitted)
