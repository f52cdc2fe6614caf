# SPDX-License-Identifier: BSD-3-Clause
"""LightGBM's models over its objectives and options, with its own predictions."""

import json
import re

import flows
import lightgbm
import numpy as np
import pandas as pd
from suite import Case

QUIET = {"verbose": -1, "num_threads": 1, "min_data_in_leaf": 5, "min_data_per_group": 5}
MULTICLASS = {"objective": "multiclass", "num_class": 4}
BAGGED = {"boosting": "rf", "bagging_fraction": 0.6, "bagging_freq": 1}
MODELS = {
    "binary": ("binary", {"objective": "binary", "sigmoid": 0.7}),
    "multiclass": ("classes", MULTICLASS),
    "one_versus_all": ("classes", {"objective": "multiclassova", "num_class": 4, "sigmoid": 2}),
    "regression": ("real", {"num_leaves": 90, "min_data_in_leaf": 1}),
    "square_root": ("real", {"reg_sqrt": True}),
    "zeros_missing": ("real", {"zero_as_missing": True}),
    "nothing_missing": ("real", {"use_missing": False}),
    "dart": ("binary", {"objective": "binary", "boosting": "dart", "drop_rate": 0.5}),
    "forest": ("classes", MULTICLASS | BAGGED),
    "heavy_forest": ("heavy", BAGGED),
    "no_split": ("real", {"min_data_in_leaf": 400}),
    "custom": ("real", {"objective": lambda y, data: (y - data.get_label(), np.ones_like(y))}),
    "early": ("real", {"early_stopping_round": 2, "learning_rate": 0.9}),
    **{name: ("positive", {"objective": name}) for name in ("poisson", "gamma", "tweedie", "mape")},
    **{name: ("real", {"objective": name}) for name in ("l1", "huber", "fair", "quantile")},
    **{name: ("share", {"objective": name}) for name in ("xentropy", "xentlambda")},
    **{name: ("classes", {"objective": name}) for name in ("lambdarank", "rank_xendcg")},
}


def splits(model):
    features, thresholds = (
        " ".join(re.findall(f"\n{key}=(.*)", model.decode())).split()
        for key in ("split_feature", "threshold")
    )
    return list(zip(map(int, features), map(float, thresholds), strict=True))


def case(rng, kind, parameters):
    x = flows.features(rng)
    y = flows.targets(rng, x, kind)
    groups = [20] * 20 if "rank" in str(parameters.get("objective")) else None
    data = lightgbm.Dataset(x[:400], y[:400], group=groups, categorical_feature=[flows.CATEGORY])
    checks = [data.create_valid(x[400:], y[400:])] if "early_stopping_round" in parameters else []
    booster = lightgbm.train(QUIET | parameters, data, 12, checks, keep_training_booster=True)
    assert not checks or booster.best_iteration < booster.current_iteration()
    model = flows.saved(booster.save_model, "txt")
    rows = flows.probes(rng, x, splits(model), [*flows.ODD_VALUES, np.inf, -np.inf])
    outputs = booster.predict(rows)
    if kind == "binary":
        outputs = np.column_stack([1 - outputs, outputs])
    is_classifier = kind == "binary" or "num_class" in parameters
    return flows.expect(model, rows, outputs, outputs.argmax(1) if is_classifier else None)


def check_metadata(rng):
    x = flows.features(rng)
    frame = pd.DataFrame({"bytes": x[:, 3], "größe": x[:, 5]})
    frame["port"] = pd.Categorical(rng.choice([22, 443, 8080], len(x)))
    frame["protocol"] = pd.Categorical(rng.choice(["tcp", "udp"], len(x)))
    estimator = lightgbm.LGBMClassifier(n_estimators=2, **QUIET).fit(frame, x[:, 5] > 0)
    found = flows.metadata(flows.saved(estimator.booster_.save_model, "txt"))
    assert json.loads(found["features"]) == list(frame)
    assert json.loads(found["categories"]) == {"port": [22, 443, 8080], "protocol": ["tcp", "udp"]}
    assert (found["producer"], found["version"]) == ("LightGBM", "v4")
    names = found["input 0"], found["output 0"], found["output 1"]
    assert names == ("input", "label", "probabilities")


def refusals(rng, model):
    x = flows.features(rng, has_nan=False)
    linear = lightgbm.train(QUIET | {"linear_tree": True}, lightgbm.Dataset(x, x[:, 3]), 2)

    def changed(pattern, text, message):
        return Case(re.sub(pattern, text, model, count=1), [message])

    return {
        "linear": Case(flows.saved(linear.save_model, "txt"), ["unsupported tree 0: linear trees"]),
        "dump": Case(json.dumps(linear.dump_model()).encode(), ["unsupported save_model()"]),
        "newer": changed(b"version=v4", b"version=v5", "unsupported newer than version 4"),
        "objective": changed(b"=binary", b"=novel", "unsupported objective 'novel'"),
        "cut": Case(model[: model.index(b"Tree=3") + 200], ["invalid tree 3: line"]),
        "cut_trailer": Case(model[:-200], ["invalid cut short"]),
        "lost_tree": changed(b"(?s)Tree=1\n.*?\n\n", b"", "invalid trees are missing"),
        "word": changed(rb"\nthreshold=\S+", b"\nthreshold=x", "invalid line 17: 'x' is not"),
        "short_list": changed(rb"leaf_value=\S+ ", b"leaf_value=", "invalid 'leaf_value' has"),
        "cycle": changed(rb"left_child=\S+", b"left_child=0", "invalid tree 0: a tree has a cycle"),
        "feature": changed(rb"split_feature=\d", b"split_feature=7", "invalid 'split_feature'"),
    }


def cases(rng):
    check_metadata(rng)
    made = {name: case(rng, *recipe) for name, recipe in MODELS.items()}
    binary = made["binary"]
    windows = b"\xef\xbb\xbf" + binary.model.replace(b"\n", b"\r\n")
    made["windows"] = Case(windows, binary.expect, binary.inputs, binary.outputs)
    return made | refusals(rng, binary.model)
