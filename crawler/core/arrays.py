"""The array types that the model's parts hand to each other."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

#: Named features. Each has a value for every block, one value for the page, or several rows of values.
Features = dict[str, Any]


def height(feature: object) -> int:
    return len(feature) if isinstance(feature, np.ndarray) and feature.ndim == 2 else 1


def stack(features: Features, blocks: int) -> Floats:
    """Make one row of each feature."""
    heights = list(map(height, features.values()))
    matrix, row = np.empty((sum(heights), blocks), np.float32), 0
    for value, rows in zip(features.values(), heights, strict=True):
        matrix[row : row + rows] = value
        row += rows
    return matrix


def running(values: Floats) -> Floats:
    """Give the sum before each position of the last axis, and then the total."""
    sums = np.zeros((*values.shape[:-1], values.shape[-1] + 1))
    values.cumsum(-1, out=sums[..., 1:])
    return sums


def sigmoid(logits: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(logits / 2)
