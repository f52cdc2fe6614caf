# SPDX-License-Identifier: BSD-3-Clause
"""Adds case folders here for the installed release of a framework. Usage: make.py FRAMEWORK

The folders beside this script were made under Python 3.8 and NumPy 1.19, with one old release after
another. Each holds a tiny model as that release saved it, and its own predictions.
"""

import importlib
import sys
from pathlib import Path

import numpy as np

RNG = np.random.default_rng(0)
X = RNG.normal(size=(340, 4)).astype(np.float32)
X[:, 0] = RNG.integers(6, size=len(X))
SCORE = X[:, 1] + X[:, 2] + 2 * (X[:, 0] % 3 == 1) - 0.7 + RNG.normal(0, 0.5, len(X))
X[RNG.random(len(X)) < 0.15, 2] = np.nan
TRAIN, PROBE = slice(0, 300), slice(300, None)
TARGETS = {
    "binary": (SCORE > 0).astype(int),
    "classes": np.digitize(SCORE, [-1, 1]),
    "counts": np.round(np.exp(SCORE / 2)),
}


def lightgbm(module, kind):
    objective = {"binary": "binary", "classes": "multiclass", "counts": "poisson"}[kind]
    parameters = {"objective": objective, "num_class": 3 if kind == "classes" else 1}
    parameters.update(num_leaves=4, min_data_per_group=5, verbose=-1)
    data = module.Dataset(X[TRAIN], TARGETS[kind][TRAIN], categorical_feature=[0])
    booster = module.train(parameters, data, 2, categorical_feature=[0])
    return "txt", booster.save_model, booster.predict(X[PROBE])


def xgboost(module, kind):
    """The classes stop early, with two trees at a time. A later release also gets categories."""
    release = tuple(int(part) for part in module.__version__.split(".")[:2])
    objective = {"binary": "binary:logistic", "classes": "multi:softprob"}.get(
        kind, "count:poisson"
    )
    parameters = {"objective": objective, "max_depth": 2, "base_score": 0.3, "tree_method": "hist"}
    options = (
        {"feature_types": list("cqqq"), "enable_categorical": True} if release > (1, 5) else {}
    )
    data = module.DMatrix(X[TRAIN], TARGETS[kind][TRAIN], **options)
    probes = module.DMatrix(X[PROBE], **options)
    suffix = "ubj" if release > (1, 5) and kind != "binary" else "json"
    if kind != "classes":
        parameters["booster"] = "dart" if kind == "counts" else "gbtree"
        booster = module.train(parameters, data, 2)
        return suffix, booster.save_model, booster.predict(probes)
    parameters.update(num_class=3, num_parallel_tree=2, max_depth=1)
    checks = [(module.DMatrix(X[TRAIN], 2 - TARGETS[kind][TRAIN], **options), "worse")]
    booster = module.train(parameters, data, 2, evals=checks, early_stopping_rounds=5)
    end = booster.best_iteration + 1
    best = {"iteration_range": (0, end)} if release > (1, 3) else {"ntree_limit": 2 * end}
    return suffix, booster.save_model, booster.predict(probes, **best)


def catboost(module, kind):
    loss = {"binary": "Logloss", "classes": "MultiClass", "counts": "RMSE"}[kind]
    parameters = {"loss_function": loss, "iterations": 3, "depth": 2, "one_hot_max_size": 9}
    parameters.update(verbose=False, allow_writing_files=False)
    if kind == "counts":
        parameters["grow_policy"] = "Depthwise"
    rows = [[int(row[0]), *row[1:]] for row in X]
    model = module.CatBoost(parameters).fit(rows[TRAIN], TARGETS[kind][TRAIN], cat_features=[0])
    form = "RawFormulaVal" if kind == "counts" else "Probability"
    return "cbm", model.save_model, model.predict(rows[PROBE], prediction_type=form)


def main():
    name = sys.argv[1]
    module = importlib.import_module(name)
    for kind in TARGETS:
        suffix, save, outputs = globals()[name](module, kind)
        folder = Path(__file__).parent / f"{name}-{module.__version__}-{kind}"
        folder.mkdir(exist_ok=True)
        save(str(folder / f"model.{suffix}"))
        if kind == "binary" and outputs.ndim == 1:
            outputs = np.column_stack([1 - outputs, outputs])
        results = [
            (b"" if kind == "counts" else np.int64(row.argmax()).tobytes()) + row.tobytes()
            for row in outputs.astype(np.float32)
        ]
        (folder / "input.q.bin").write_bytes(X[PROBE].tobytes())
        (folder / "output.q.bin").write_bytes(b"".join(results))


if __name__ == "__main__":
    main()
