"""Predicts how well a page was extracted, from how sure the model was and from the look of what it kept."""

import numpy as np

from crawler.core.arrays import Floats, Mask, sigmoid


def signs(sizes: Floats, link_share: Floats, beliefs: Floats, kept: Mask) -> Floats:
    size = sizes * kept
    total = size.sum() + 1
    expected = 2 * size @ beliefs / (total + sizes @ beliefs)
    doubt = sizes @ np.sqrt(beliefs * (1 - beliefs)) / total
    return np.array(
        [
            1,
            expected,
            np.log(1.01 - expected),
            np.log(doubt + 0.01),
            np.log(total),
            total / sizes.sum(),
            size @ link_share / total,
            size @ np.log(sizes) / total,
        ]
    )


def confidence(sizes: Floats, link_share: Floats, beliefs: Floats, kept: Mask, calibration: Floats) -> float:
    """Give the expected word F1 of the kept blocks."""
    return round(float(sigmoid(signs(sizes, link_share, beliefs, kept) @ calibration)), 3) if kept.any() else 0.0
