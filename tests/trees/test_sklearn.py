# SPDX-License-Identifier: BSD-3-Clause
"""scikit-learn's models as skl2onnx exports them, against its own predictions."""

import json
import logging
import warnings

import flows
import numpy as np
import pandas as pd
import skl2onnx
from sklearn import ensemble, linear_model, neighbors, preprocessing, svm
from sklearn.base import is_classifier, is_outlier_detector
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from suite import Case, check

NB_ROWS, NB_PROBES, NB_FEATURES = 200, 70, 5
# skl2onnx cannot write an isolation forest without this.
OPSETS = {"": 17, "ai.onnx.ml": 3}


def scaled(estimator):
    return make_pipeline(preprocessing.StandardScaler(), estimator)


def targets(x, kind):
    score = x[:, 0] - x[:, 1] * x[:, 2] + x[:, 3] / 2
    return {
        "binary": (score > 0).astype(np.int64),
        "numbers": np.array([7, -2, 40, 3])[np.digitize(score, [-0.7, 0, 0.7])],
        "strings": np.array(["scan", "benign", "flood"])[np.digitize(score, [-0.5, 0.5])],
        "real": score,
        "none": None,
    }[kind]


def predictions(estimator, rows):
    """The outputs for all rows, as the exporter orders them."""
    if not hasattr(estimator, "predict"):
        return [estimator.transform(rows).astype(np.float32)]
    labels = estimator.predict(rows)
    if is_outlier_detector(estimator):
        return [labels.astype(np.int64), estimator.decision_function(rows).astype(np.float32)]
    if not is_classifier(estimator):
        return [labels.astype(np.float32)]
    if labels.dtype.kind not in "iu":
        labels = np.searchsorted(estimator.classes_, labels)
    scores = (getattr(estimator, "predict_proba", None) or estimator.decision_function)(rows)
    if scores.ndim == 1:
        # A machine with two classes gives LIBSVM's score second, which favours the first class.
        scores = np.column_stack([scores, -scores])
    return [labels.astype(np.int64), scores.astype(np.float32)]


def case(estimator, x, y, tolerance=3e-5):
    seeds = [name for name in estimator.get_params() if name.endswith("random_state")]
    estimator.set_params(**dict.fromkeys(seeds, 0))
    estimator.fit(x[:NB_ROWS], None if y is None else y[:NB_ROWS])
    model = skl2onnx.to_onnx(estimator, x[:1], target_opset=OPSETS).SerializeToString()
    rows = x[NB_ROWS:]
    columns = [rows[name].to_numpy() for name in rows] if isinstance(x, pd.DataFrame) else [rows]
    columns = [each.astype(np.float32) if each.dtype.kind == "f" else each for each in columns]
    if is_classifier(estimator) and estimator.classes_.dtype.kind == "U":
        assert json.loads(flows.metadata(model)["classes"]) == list(estimator.classes_)
    lines = ["scaled 0", f"absolute {tolerance}", "relative 1e-5"]
    inputs, outputs = (
        list(zip(*each, strict=True)) for each in (columns, predictions(estimator, rows))
    )
    return Case(model, lines, inputs, outputs)


def predictors():
    classes = ["binary", "numbers"]
    return [
        (ensemble.IsolationForest(n_estimators=12), ["none"]),
        (ensemble.IsolationForest(n_estimators=6, max_samples=20, contamination=0.2), ["none"]),
        (ensemble.IsolationForest(n_estimators=2), ["none"]),
        (ensemble.AdaBoostClassifier(n_estimators=12), [*classes, "strings"]),
        (ensemble.AdaBoostRegressor(n_estimators=9), ["real"]),
        (ensemble.BaggingRegressor(max_features=0.8), ["real"]),
        (ensemble.BaggingClassifier(), ["strings"]),
        (scaled(svm.SVC()), classes),
        (svm.SVC(probability=True), [*classes, "strings"]),
        (svm.NuSVC(kernel="poly", coef0=0.5, probability=True), ["binary"]),
        (svm.SVC(kernel="linear"), classes),
        (svm.SVC(kernel="sigmoid", gamma=0.05), ["binary"]),
        *[(svm.SVR(kernel=kernel), ["real"]) for kernel in ("rbf", "linear", "poly")],
        (scaled(svm.OneClassSVM(nu=0.2)), ["none"]),
        (scaled(neighbors.KNeighborsClassifier()), classes),
        (neighbors.KNeighborsClassifier(p=1), ["numbers"]),
        (neighbors.KNeighborsRegressor(3), ["real"]),
        (neighbors.KNeighborsRegressor(p=3), ["real"]),
        (neighbors.RadiusNeighborsRegressor(radius=3.5), ["real"]),
        (neighbors.LocalOutlierFactor(novelty=True), ["none"]),
    ]


def float64_predictors():
    return [
        (ensemble.RandomForestClassifier(10), ["numbers"]),
        (scaled(ensemble.GradientBoostingRegressor(n_estimators=10)), ["real"]),
        (scaled(linear_model.LogisticRegression()), ["binary"]),
        (scaled(svm.SVC(probability=True)), ["binary"]),
        (neighbors.KNeighborsRegressor(), ["real"]),
    ]


def transformer_cases(rng, x):
    codes = rng.choice([1, 6, 17, 443, 8080], (len(x), 2))
    unseen = codes.copy()
    unseen[NB_ROWS::3] = 22
    huge = codes + 2**40
    gaps = np.where(codes == 6, np.nan, codes).astype(np.float32)
    one_hot, ordinal = preprocessing.OneHotEncoder, preprocessing.OrdinalEncoder
    bins = preprocessing.KBinsDiscretizer
    made = {
        "one_hot": (one_hot(sparse_output=False, drop="first"), codes),
        "one_hot_unseen": (one_hot(sparse_output=False, handle_unknown="ignore"), unseen),
        "ordinal": (ordinal(), codes),
        "ordinal_huge": (ordinal(), huge),
        # The exporter gives NaN the next code, whatever the option says.
        "ordinal_missing": (ordinal(encoded_missing_value=4), gaps),
        "ordinal_unseen": (ordinal(handle_unknown="use_encoded_value", unknown_value=-1), unseen),
        "bins": (bins(4, encode="ordinal"), x),
        "bins_one_hot": (bins(3, encode="onehot-dense", strategy="uniform"), x),
        "yeo_johnson": (preprocessing.PowerTransformer(), x),
        "box_cox": (preprocessing.PowerTransformer("box-cox"), np.abs(x) + 0.1),
    }
    cases = {name: case(estimator, data, None) for name, (estimator, data) in made.items()}
    strict = cases["one_hot"]
    strict.inputs[5] = [np.int64([1, 22])]
    strict.expect.append("fails 5")
    return cases


def frame_case(rng, x):
    """256 columns of several types, each an input."""
    frame = pd.DataFrame(rng.normal(size=(len(x), 253)), columns=[f"f{i}" for i in range(253)])
    frame = frame.astype(np.float32).assign(protocol=rng.choice([1, 6, 17], len(x)))
    frame = frame.assign(port=rng.choice([22, 80, 443], len(x)), size=np.exp(x[:, 0]))
    columns = make_column_transformer(
        (preprocessing.OneHotEncoder(), ["protocol"]),
        (preprocessing.OrdinalEncoder(), ["port"]),
        (preprocessing.PowerTransformer(), ["size"]),
        remainder=preprocessing.StandardScaler(),
    )
    pipeline = make_pipeline(columns, linear_model.LogisticRegression())
    return case(pipeline, frame, targets(x, "binary"))


def main():
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    rng = np.random.default_rng(0)
    x = rng.normal(size=(NB_ROWS + NB_PROBES, NB_FEATURES)).astype(np.float32)
    cases = {
        f"{dtype.__name__}_{index}_{kind}": case(estimator, x.astype(dtype), targets(x, kind))
        for dtype, estimators in ((np.float32, predictors()), (np.float64, float64_predictors()))
        for index, (estimator, kinds) in enumerate(estimators)
        for kind in kinds
    }
    # Large features that lie close together, whose distances a matrix product would lose.
    cases["far_from_zero"] = case(svm.SVR(), x + 4096, targets(x, "real"))
    check("sklearn", cases | transformer_cases(rng, x) | {"frame": frame_case(rng, x)})


if __name__ == "__main__":
    main()
