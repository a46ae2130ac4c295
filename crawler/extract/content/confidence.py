"""Predicts how well a page was extracted, from how sure the model was and from the look of what it kept."""

import numpy as np

from crawler.extract.content.arrays import Floats, Mask, sigmoid
from crawler.extract.content.frame import Frame


def signs(frame: Frame, beliefs: Floats, kept: Mask) -> Floats:
    size = frame.size * kept
    total = size.sum() + 1
    expected = 2 * size @ beliefs / (total + frame.size @ beliefs)
    doubt = frame.size @ np.sqrt(beliefs * (1 - beliefs)) / total
    return np.array(
        [
            1,
            expected,
            np.log(1.01 - expected),
            np.log(doubt + 0.01),
            np.log(total),
            total / frame.total,
            size @ frame.link_share / total,
            size @ np.log(frame.size) / total,
        ]
    )


def confidence(frame: Frame, beliefs: Floats, kept: Mask, calibration: Floats) -> float:
    """Give the expected word F1 of the kept blocks."""
    return round(float(sigmoid(signs(frame, beliefs, kept) @ calibration)), 3) if kept.any() else 0.0
