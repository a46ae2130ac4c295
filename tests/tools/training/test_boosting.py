import lightgbm
import numpy as np
import pytest

from crawler.tools.training.boosting import train_forest


def test_a_forest_scores_as_the_library_that_trained_it(monkeypatch):
    boosters, train = [], lightgbm.train
    monkeypatch.setattr(lightgbm, "train", lambda *arguments: boosters.append(train(*arguments)) or boosters[0])
    rows = np.random.default_rng(0).normal(size=(700, 6)).astype(np.float32)
    labels = (rows[:, 0] * rows[:, 1] > rows[:, 2]) * 1.0
    forest = train_forest(rows, labels, np.ones(700), 20, min_data_in_leaf=5)
    assert forest.scores(rows.T) == pytest.approx(boosters[0].predict(rows, raw_score=True, num_threads=1), abs=1e-4)
