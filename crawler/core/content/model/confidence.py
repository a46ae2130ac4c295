"""Predicts how well a page was extracted, from how sure the model was and from the look of what it kept."""

import numpy as np

from crawler.core.arrays import Floats, Mask, sigmoid
from crawler.core.content.model.groups import BlockGroups


def signs(groups: BlockGroups, beliefs: Floats, kept: Mask) -> Floats:
    size = groups.size * kept
    total = size.sum() + 1
    expected = 2 * size @ beliefs / (total + groups.size @ beliefs)
    doubt = groups.size @ np.sqrt(beliefs * (1 - beliefs)) / total
    return np.array(
        [
            1,
            expected,
            np.log(1.01 - expected),
            np.log(doubt + 0.01),
            np.log(total),
            total / groups.total,
            size @ groups.link_share / total,
            size @ np.log(groups.size) / total,
        ]
    )


def confidence(groups: BlockGroups, beliefs: Floats, kept: Mask, calibration: Floats) -> float:
    """Give the expected word F1 of the kept blocks."""
    return round(float(sigmoid(signs(groups, beliefs, kept) @ calibration)), 3) if kept.any() else 0.0
