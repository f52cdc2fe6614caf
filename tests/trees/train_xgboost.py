# SPDX-License-Identifier: BSD-3-Clause
"""XGBoost's models over its objectives and options, with its own predictions."""

import json

import flows
import numpy as np
import pandas as pd
import xgboost
from suite import Case

TYPES = ["c" if i == flows.CATEGORY else "q" for i in range(flows.NB_FEATURES)]
CATEGORICAL = {"enable_categorical": True, "feature_types": TYPES}
VECTOR_LEAVES = {"multi_strategy": "multi_output_tree"}
EARLY = {"early_stopping_rounds": 2, "learning_rate": 1.5}
REAL = "squarederror", "absoluteerror", "pseudohubererror"
POSITIVE = "count:poisson", "reg:gamma", "reg:tweedie", "reg:squaredlogerror", "survival:cox"
MODELS = {
    "binary": ("binary", CATEGORICAL),
    "one_hot": ("binary", CATEGORICAL | {"max_cat_to_onehot": 100}),
    "base_score": ("binary", {"base_score": 0.2}),
    "hinge": ("binary", {"objective": "binary:hinge"}),
    "multiclass": ("classes", CATEGORICAL),
    "softmax": ("classes", {"objective": "multi:softmax"}),
    "vector_classes": ("classes", VECTOR_LEAVES),
    "dart": ("binary", {"booster": "dart", "rate_drop": 0.4}),
    "forest": ("classes", {"num_parallel_tree": 3, "subsample": 0.6}),
    "early": ("classes", EARLY | {"num_parallel_tree": 2}),
    "pruned": ("real", {"tree_method": "exact", "gamma": 3, "max_depth": 9}),
    "pair": ("pair", {}),
    "vector_pair": ("pair", VECTOR_LEAVES),
    "tags": ("tags", {"objective": "binary:logistic"}),
    "logistic": ("share", {"objective": "reg:logistic"}),
    "raw": ("share", {"objective": "binary:logitraw"}),
    "quantiles": ("real", {"objective": "reg:quantileerror", "quantile_alpha": [0.1, 0.9]}),
    **{name: ("real", {"objective": f"reg:{name}"}) for name in REAL},
    **{name.replace(":", "_"): ("positive", {"objective": name}) for name in POSITIVE},
    **{name: ("binary", {"objective": f"rank:{name}"}) for name in ("ndcg", "map", "pairwise")},
}


def splits(booster):
    table = booster.trees_to_dataframe().dropna(subset="Split")
    return [(int(name[1:]), value) for name, value in zip(table.Feature, table.Split, strict=True)]


def case(rng, kind, parameters, suffix):
    x = flows.features(rng)
    y = flows.targets(rng, x, kind)
    is_ranker = "rank" in parameters.get("objective", "")
    is_classifier = kind in ("binary", "classes") and not is_ranker
    make = xgboost.XGBClassifier if is_classifier else xgboost.XGBRegressor
    options = {"eval_set": [(x[400:], y[400:])], "verbose": False}
    if is_ranker:
        make, options = xgboost.XGBRanker, {"qid": np.arange(400) // 20}
    estimator = make(n_estimators=10, n_jobs=1, **parameters).fit(x[:400], y[:400], **options)
    booster = estimator.get_booster()
    if "early_stopping_rounds" in parameters:
        assert booster.best_iteration + 1 < booster.num_boosted_rounds()
    model = flows.saved(estimator.save_model, suffix)
    rows = flows.probes(rng, x, [] if "multi_strategy" in parameters else splits(booster))
    if is_classifier:
        return flows.expect(model, rows, estimator.predict_proba(rows), estimator.predict(rows))
    # XGBoost adds in float32, so its error follows the size of the terms.
    return flows.expect(
        model, rows, estimator.predict(rows), tolerance=3e-7 * np.abs(y).max() + 1e-6
    )


def check_metadata(rng):
    x = flows.features(rng)
    frame = pd.DataFrame({"bytes": x[:, 3], "größe": x[:, 5]})
    frame["port"] = pd.Categorical(rng.choice([22, 443, 8080], len(x)))
    frame["protocol"] = pd.Categorical(rng.choice(["tcp", "udp"], len(x)))
    estimator = xgboost.XGBRegressor(n_estimators=2, enable_categorical=True).fit(frame, x[:, 5])
    for suffix in "json", "ubj":
        found = flows.metadata(flows.saved(estimator.save_model, suffix))
        assert json.loads(found["features"]) == list(frame)
        categories = json.loads(found["categories"])
        assert categories == {"port": [22, 443, 8080], "protocol": ["tcp", "udp"]}
        assert (found["producer"], found["version"]) == ("XGBoost", xgboost.__version__)
        assert found["output 0"] == "prediction"


def refusals(rng, text, binary):
    x = flows.features(rng, has_nan=False)
    linear = xgboost.XGBRegressor(n_estimators=2, booster="gblinear").fit(x, x[:, 3])

    def changed(key, value, message):
        model = json.loads(text)
        model["learner"]["gradient_booster"]["model"]["trees"][2][key][0] = value
        return Case(json.dumps(model).encode(), [f"invalid tree 2: {message}"])

    def replaced(old, new, message):
        return Case(text.replace(old, new), [message])

    return {
        "linear": Case(flows.saved(linear.save_model, "ubj"), ["unsupported booster 'gblinear'"]),
        "newer": replaced(b'"version":[3', b'"version":[4', "unsupported newer than version 3"),
        "objective": replaced(b"binary:logistic", b"novel", "unsupported objective 'novel'"),
        "lost_key": replaced(b"tree_param", b"other", "invalid tree 0: the key 'tree_param'"),
        "cut_text": Case(text[:3000], ["invalid line 1, column 3000"]),
        "cut_binary": Case(binary[: binary.index(b"loss_changes") + 30], ["invalid loss_changes"]),
        "nested_text": Case(b'{"learner":' + b"[" * 100000, ["invalid nesting"]),
        "nested_binary": Case(b"{i\x07learner" + b"[" * 100000, ["invalid nesting"]),
        "cycle": changed("left_children", 0, "a tree has a cycle"),
        "child": changed("right_children", 5000, "a branch leads to a missing node"),
        "feature": changed("split_indices", 7, "a branch tests feature 7 of 7"),
        "word": changed("default_left", "x", "value 0 of 'default_left'"),
    }


def cases(rng):
    check_metadata(rng)
    made = {
        f"{name}_{suffix}": case(rng, *recipe, suffix)
        for index, (name, recipe) in enumerate(MODELS.items())
        for suffix in (["json", "ubj"] if index < 13 else ["ubj"])
    }
    text = made["binary_json"]
    indented = json.dumps(json.loads(text.model), indent=2).replace("\n", "\r\n")
    made["windows"] = Case(indented.encode("utf-8-sig"), text.expect, text.inputs, text.outputs)
    return made | refusals(rng, text.model, made["binary_ubj"].model)
