# SPDX-License-Identifier: BSD-3-Clause
"""Usage: odd_trees.py SEED FOLDER

Trains ensembles of random sizes in LightGBM, XGBoost and CatBoost, and keeps their own predictions.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import catboost
import lightgbm
import numpy as np
import xgboost
from folders import Export, write_draw
from numpy.random import Generator

_MODELS_EACH = 5
_TREES, _FEATURES = (10, 2000), (8, 2000)
_NB_ROWS, _NB_SAMPLES = 3000, 256
# A tree picks among about so many of the features, which bounds the time to train.
_FEATURES_PER_TREE = 24


def _spread(random: Generator, bounds: tuple[int, int]) -> list[int]:
    """One size from each equal part of the range, on a logarithmic scale, in random order."""
    places = (random.permutation(_MODELS_EACH) + random.random(_MODELS_EACH)) / _MODELS_EACH
    return [round(bounds[0] * (bounds[1] / bounds[0]) ** place) for place in places]


def _estimator(name: str, random: Generator, is_classifier: bool, rounds: int, share: float) -> Any:
    kind = "Classifier" if is_classifier else "Regressor"
    # A long run learns slowly, so that its last trees still grow.
    common = {"n_estimators": rounds, "learning_rate": min(0.3, 10 / rounds)}
    if name == "lightgbm":
        leaves = int(random.choice([15, 31, 31, 63, 127]))
        return getattr(lightgbm, f"LGBM{kind}")(
            **common, num_leaves=leaves, colsample_bytree=share, n_jobs=1, verbose=-1
        )
    depth = int(random.choice([4, 6, 6, 7, 8]))
    if name == "xgboost":
        return getattr(xgboost, f"XGB{kind}")(
            **common, max_depth=depth, colsample_bytree=share, n_jobs=1
        )
    return getattr(catboost, f"CatBoost{kind}")(
        **common, depth=depth, rsm=share, thread_count=1, verbose=False, allow_writing_files=False
    )


def _train(name: str, random: Generator, nb_trees: int, nb_features: int) -> Export:
    x = random.normal(size=(_NB_ROWS + _NB_SAMPLES, nb_features)).astype(np.float32)
    nb_classes = int(random.choice([1, 2, 2, 5]))
    scores = np.sin(x) @ (random.normal(size=(nb_features, nb_classes)) / np.sqrt(nb_features))
    scores += random.normal(0, 0.3, scores.shape)
    y = scores.argmax(axis=1) if nb_classes > 1 else scores[:, 0]
    if random.random() < 0.3:
        x[random.random(x.shape) < 0.03] = np.nan
    # With several classes, LightGBM and XGBoost grow a tree for each in every round.
    rounds = nb_trees // nb_classes if nb_classes > 2 and name != "catboost" else nb_trees
    share = min(1, _FEATURES_PER_TREE / nb_features)
    estimator = _estimator(name, random, nb_classes > 1, rounds, share)
    estimator.fit(x[:_NB_ROWS], y[:_NB_ROWS])

    samples = x[_NB_ROWS:]
    outputs = [estimator.predict(samples).astype(np.int64 if nb_classes > 1 else np.float32)]
    if nb_classes > 1:
        outputs.append(estimator.predict_proba(samples).astype(np.float32))
    file_name = "model." + {"lightgbm": "txt", "xgboost": "ubj", "catboost": "cbm"}[name]
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, file_name)
        getattr(estimator, "booster_", estimator).save_model(str(file))
        return Export(file_name, file.read_bytes(), samples, outputs)


def _draw(random: Generator) -> Iterator[tuple[str, Export]]:
    for name in "lightgbm", "xgboost", "catboost":
        sizes = zip(_spread(random, _TREES), _spread(random, _FEATURES), strict=True)
        for nb_trees, nb_features in sizes:
            yield f"{name}_{nb_trees}x{nb_features}", _train(name, random, nb_trees, nb_features)


if __name__ == "__main__":
    write_draw(_draw)
