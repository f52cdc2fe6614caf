# SPDX-License-Identifier: BSD-3-Clause
"""CatBoost's models over its losses and options, with its own predictions."""

import json

import catboost
import flows
import numpy as np
import pandas as pd
from suite import Case

QUIET = {
    "iterations": 8,
    "verbose": False,
    "thread_count": 1,
    "allow_writing_files": False,
    "border_count": 32,
}
ONE_HOT = {"cat_features": [flows.CATEGORY], "one_hot_max_size": 255}
# Of every length of text that the hash treats in its own way.
CODES = np.array([*range(-2, 30), 443, 999, 1000, 8080, 65535, -4000, 123456, 1234567])
MODELS = {
    "binary": ("binary", {}),
    "nan_above": ("binary", {"nan_mode": "Max"}),
    "one_hot": ("real", ONE_HOT | {"iterations": 40, "learning_rate": 0.5}),
    "deep": ("binary", {"depth": 10, "iterations": 3}),
    "numbers": ("numbers", {}),
    "strings": ("strings", {}),
    "one_versus_all": ("classes", {"loss_function": "MultiClassOneVsAll"}),
    "cross_entropy": ("binary", {"loss_function": "CrossEntropy"}),
    "depthwise": ("classes", {"grow_policy": "Depthwise"}),
    "lossguide": ("real", ONE_HOT | {"grow_policy": "Lossguide"}),
    "early": ("real", {"early_stopping_rounds": 2, "learning_rate": 1, "iterations": 30}),
    "quantile": ("real", {"loss_function": "Quantile:alpha=0.8"}),
    "poisson": ("positive", {"loss_function": "Poisson"}),
    "tweedie": ("positive", {"loss_function": "Tweedie:variance_power=1.4"}),
    "uncertainty": ("real", {"loss_function": "RMSEWithUncertainty"}),
    "pair": ("pair", {"loss_function": "MultiRMSE"}),
    "tags": ("tags", {"loss_function": "MultiLogloss"}),
    "ranking": ("share", {"loss_function": "YetiRank"}),
    "scaled": ("real", {}),
    "threshold": ("binary", {}),
}


def table(x, parameters):
    """CatBoost takes categories as integers, never as floats."""
    frame = pd.DataFrame(x)
    return frame.astype({flows.CATEGORY: np.int64}) if "cat_features" in parameters else frame


def case(rng, name, kind, parameters):
    x = flows.features(rng)
    y = flows.targets(rng, x, kind)
    x[:, flows.CATEGORY] = CODES[x[:, flows.CATEGORY].astype(int)]
    is_classifier = kind in ("binary", "classes", "numbers", "strings", "tags")
    make = catboost.CatBoostClassifier if is_classifier else catboost.CatBoostRegressor
    options = {"eval_set": (x[400:], y[400:])} if name == "early" else {}
    if name == "ranking":
        make, options = catboost.CatBoostRanker, {"group_id": np.arange(400) // 20}
    estimator = make(**QUIET | parameters).fit(table(x[:400], parameters), y[:400], **options)
    if name == "scaled":
        estimator.set_scale_and_bias(-2.5, [7])
    if name == "threshold":
        estimator.set_probability_threshold(0.6)
    borders = [(f, border) for f, values in estimator.get_borders().items() for border in values]
    rows = flows.probes(rng, x, borders, [*flows.ODD_VALUES, np.inf, -np.inf])
    if "cat_features" in parameters:
        rows[:, flows.CATEGORY] = rng.choice([*CODES, 77], len(rows))
    model, probes = flows.saved(estimator.save_model, "cbm"), table(rows, parameters)
    if not is_classifier:
        tolerance = 1e-7 * np.abs(y).max() + 1e-6
        return flows.expect(model, rows, estimator.predict(probes), tolerance=tolerance)
    labels = None if kind == "tags" else estimator.predict(probes)
    if kind == "strings":
        assert json.loads(flows.metadata(model)["classes"]) == list(estimator.classes_)
        labels = [list(estimator.classes_).index(label) for label in labels.ravel()]
    return flows.expect(model, rows, estimator.predict_proba(probes), labels)


def frame_cases(rng):
    x = flows.features(rng)
    frame = pd.DataFrame({"bytes": x[:, 3], "port": rng.integers(5, size=len(x))})
    y = frame.port % 2 == 0

    def trained(data, **options):
        estimator = catboost.CatBoostClassifier(**QUIET, **options).fit(data, y)
        return flows.saved(estimator.save_model, "cbm")

    found = flows.metadata(trained(frame))
    assert json.loads(found["features"]) == list(frame)
    assert (found["producer"], found["version"]) == ("CatBoost", catboost.__version__)
    words = frame.assign(port=frame.port.map(lambda code: f"port{code} open"))
    return {
        "counters": Case(trained(frame, cat_features=["port"]), ["unsupported counters"]),
        "text": Case(trained(words, text_features=["port"]), ["unsupported text features"]),
        "words": Case(
            trained(words, cat_features=["port"], one_hot_max_size=9),
            ["unsupported the categories of feature 1 are text"],
        ),
    }


def cases(rng):
    made = {name: case(rng, name, *recipe) for name, recipe in MODELS.items()}
    made["cut"] = Case(made["binary"].model[:-100], ["invalid cut short"])
    return made | frame_cases(rng)
