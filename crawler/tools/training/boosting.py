"""Trains a forest with LightGBM."""

from typing import Any

import lightgbm
import numpy as np

from crawler.core.arrays import Floats
from crawler.core.forest import MAX_LEAVES, Forest

_FIXED = {"num_leaves": MAX_LEAVES, "use_missing": False, "deterministic": True, "force_col_wise": True, "verbose": -1}


def train_forest(rows: Floats, labels: Floats, weights: Floats, trees: int, **settings: Any) -> Forest:
    """``labels`` are chances, and the forest gives their log odds. ``settings`` are LightGBM's own."""
    settings = {"objective": "cross_entropy", "num_threads": 1, **_FIXED, **settings}
    booster = lightgbm.train(settings, lightgbm.Dataset(rows, labels, weight=weights / weights.mean()), trees)
    return _forest([tree["tree_structure"] for tree in booster.dump_model()["tree_info"]])


def _forest(trees: list[dict[str, Any]]) -> Forest:
    shape = MAX_LEAVES - 1, len(trees)
    values = np.zeros((len(trees), MAX_LEAVES), np.float32)
    forest = Forest(np.zeros(shape, np.int16), np.zeros(shape, np.float32), np.zeros(shape, np.uint16), values)

    def add(tree: int, node: dict[str, Any], first: int) -> int:
        """Number a node's leaves from ``first``, and give the next number."""
        if "leaf_value" in node:
            values[tree, first] = node["leaf_value"]
            return first + 1
        middle, at = add(tree, node["left_child"], first), (node["split_index"], tree)
        forest.features[at], forest.thresholds[at] = node["split_feature"], node["threshold"]
        forest.ruled_out[at] = (1 << middle) - (1 << first)
        return add(tree, node["right_child"], middle)

    for number, root in enumerate(trees):
        add(number, root, 0)
    return forest
