# SPDX-License-Identifier: BSD-3-Clause
"""Models as their exporters write them by default, against each library's own predictions."""

import logging
import tempfile
import warnings
from pathlib import Path

import lightgbm
import numpy as np
import onnx
import onnxmltools
import skl2onnx
import xgboost
from builder import Builder, run
from onnxmltools.convert.common.data_types import FloatTensorType
from onnxruntime import quantization
from sklearn import ensemble, linear_model, neural_network, preprocessing, svm, tree
from sklearn.base import is_classifier
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from suite import check, compared

NB_FEATURES = 6
NB_SAMPLES = 150
ROUTES_NAN = (
    tree.DecisionTreeClassifier,
    tree.DecisionTreeRegressor,
    ensemble.RandomForestClassifier,
    ensemble.RandomForestRegressor,
)
TARGETS = {
    "binary": lambda score: (score > 0).astype(np.int64),
    "numbers": lambda score: np.array([7, -2, 40])[np.digitize(score, [-0.7, 0.7])],
    "strings": lambda score: np.array(["scan", "benign", "flood"])[np.digitize(score, [-1, 1])],
    "indices": lambda score: np.digitize(score, [-0.7, 0.7]),
    "real": lambda score: score,
}


def training_data(rng, target, has_nan):
    """On a grid, so that float32 holds the thresholds that some libraries keep as doubles."""
    x = (np.round(rng.normal(size=(400, NB_FEATURES)) * 8) / 8).astype(np.float32)
    x[:, 5] = rng.integers(8, size=len(x))
    score = x[:, 0] - x[:, 1] * x[:, 2] + np.isin(x[:, 5], [1, 4, 6]) - 0.4
    score += rng.normal(0, 0.3, len(x))
    if has_nan:
        # Features 3 to 5 have none, so NaN is new to their branches.
        x[:, :3][rng.random((len(x), 3)) < 0.1] = np.nan
    return x, TARGETS[target](score)


def probes(rng, model, x, has_nan):
    """Training rows, with many features moved onto a threshold or replaced by NaN."""
    rows = x[:NB_SAMPLES].copy()
    for node in model.graph.node:
        attributes = {attribute.name: attribute for attribute in node.attribute}
        if "nodes_values" not in attributes:
            continue
        is_branch = np.array(attributes["nodes_modes"].strings) != b"LEAF"
        features = np.array(attributes["nodes_featureids"].ints)[is_branch]
        thresholds = np.array(attributes["nodes_values"].floats, np.float32)[is_branch]
        # LightGBM splits at 0 with thresholds of +-1e-35, and reads such features as 0.
        thresholds[np.abs(thresholds) < 1e-30] = 0
        usable = np.flatnonzero(np.abs(thresholds) < 1e9)
        for row in rows[NB_SAMPLES // 3 :]:
            picked = rng.choice(usable, 4)
            row[features[picked]] = thresholds[picked]
    if has_nan:
        rows[rng.random(rows.shape) < 0.1] = np.nan
    return rows


def predictions(estimator, rows):
    """The rows whose label rounding cannot change, and the outputs for them."""
    if not is_classifier(estimator):
        return rows, [[np.float32(value).reshape(1, -1)] for value in estimator.predict(rows)]
    scores = getattr(estimator, "predict_proba", None) or estimator.decision_function
    ranked = np.sort(scores(rows))
    rows = rows[ranked[:, -1] - ranked[:, -2] > 1e-4]
    labels = estimator.predict(rows)
    if labels.dtype.kind not in "iu":
        labels = np.searchsorted(estimator.classes_, labels)
    pairs = zip(labels.astype(np.int64), scores(rows).astype(np.float32), strict=True)
    return rows, [[label.reshape(1), row.reshape(1, -1)] for label, row in pairs]


def add_nan_routes(estimator, model):
    """skl2onnx leaves out where NaN goes in these trees. doc/exporting.rst shows this remedy."""
    trees = [each.tree_ for each in getattr(estimator, "estimators_", [estimator])]
    for attribute in model.graph.node[0].attribute:
        if attribute.name == "nodes_missing_value_tracks_true":
            attribute.ints[:] = np.concatenate([each.missing_go_to_left for each in trees])


def export(estimator, x):
    types = [("input", FloatTensorType([None, NB_FEATURES]))]
    if isinstance(estimator, lightgbm.LGBMModel):
        return onnxmltools.convert_lightgbm(estimator, initial_types=types)
    if isinstance(estimator, xgboost.XGBModel):
        return onnxmltools.convert_xgboost(estimator, initial_types=types)
    model = skl2onnx.to_onnx(estimator, x[:1])
    if np.isnan(x).any() and isinstance(estimator, ROUTES_NAN):
        add_nan_routes(estimator, model)
    return model


def library_case(estimator, target, has_nan, **fit_options):
    rng = np.random.default_rng(0)
    x, y = training_data(rng, target, has_nan)
    seeds = [name for name in estimator.get_params() if name.endswith("random_state")]
    estimator.set_params(**dict.fromkeys(seeds, 0)).fit(x, y, **fit_options)
    model = export(estimator, x)
    rows, expected = predictions(estimator, probes(rng, model, x, has_nan))
    assert len(rows) > NB_SAMPLES * 0.8
    return compared(model, [[row[None]] for row in rows], expected, 2e-5)


def estimators():
    """Each with the kinds of target to fit it to, and whether it takes NaN."""
    classes, real = ["binary", "numbers", "strings"], ["real"]
    quiet = {"n_jobs": 1, "verbose": -1}
    logistic = linear_model.LogisticRegression
    columns = make_column_transformer(
        (preprocessing.MinMaxScaler(), [0, 2]), (preprocessing.Binarizer(), [1, 5])
    )
    return [
        (tree.DecisionTreeClassifier(), classes, False),
        (tree.DecisionTreeClassifier(), ["numbers"], True),
        (tree.DecisionTreeRegressor(), real, False),
        (tree.DecisionTreeRegressor(), real, True),
        (ensemble.RandomForestClassifier(), classes, False),
        (ensemble.RandomForestClassifier(), ["binary"], True),
        (ensemble.RandomForestRegressor(), real, False),
        (ensemble.RandomForestRegressor(), real, True),
        (ensemble.ExtraTreesClassifier(20), ["indices"], False),
        (ensemble.GradientBoostingClassifier(), ["binary", "strings"], False),
        (ensemble.GradientBoostingRegressor(), real, False),
        (ensemble.HistGradientBoostingClassifier(), ["binary", "numbers"], True),
        (ensemble.HistGradientBoostingRegressor(), real, True),
        (ensemble.AdaBoostClassifier(n_estimators=8), ["strings"], False),
        (lightgbm.LGBMClassifier(**quiet), classes, True),
        (lightgbm.LGBMRegressor(**quiet), real, True),
        (xgboost.XGBClassifier(n_jobs=1), ["binary", "indices"], True),
        (xgboost.XGBRegressor(n_jobs=1), real, True),
        (logistic(), classes, False),
        (linear_model.LinearRegression(), real, False),
        (svm.LinearSVC(), ["strings"], False),
        (neural_network.MLPClassifier(max_iter=20), classes, False),
        (neural_network.MLPRegressor(max_iter=20), real, False),
        (make_pipeline(SimpleImputer(), preprocessing.StandardScaler(), logistic()), classes, True),
        (make_pipeline(preprocessing.Normalizer(), PCA(4), linear_model.Ridge()), real, False),
        (make_pipeline(columns, logistic()), ["binary"], False),
    ]


def library_cases():
    cases = {
        f"{index}_{type(estimator).__name__}_{target}": library_case(estimator, target, has_nan)
        for index, (estimator, targets, has_nan) in enumerate(estimators())
        for target in targets
    }
    categorical = lightgbm.LGBMRegressor(n_jobs=1, verbose=-1, min_data_per_group=10)
    cases["LGBMRegressor_categories"] = library_case(
        categorical, "real", False, categorical_feature=[5]
    )
    return cases


def small_network(b):
    x = b.float_input((1, 3, 9, 8))
    y = b.add("Relu", b.add("Conv", x, b.normal((6, 3, 3, 3), 0.2), b.normal(6), pads=[1] * 4))
    y = b.add("Add", y, b.add("Conv", y, b.normal((6, 1, 1, 1), 0.5), group=6))
    y = b.add("Flatten", b.add("MaxPool", y, kernel_shape=[2, 2], strides=[2, 2]))
    y = b.add("Relu", b.add("Gemm", y, b.normal((17, 96), 0.1), b.normal(17), transB=1))
    y = b.add("Add", b.add("MatMul", y, b.normal((17, 5), 0.1)), b.normal(5, 0.2))
    model = b.model(b.add("Softmax", y))
    del model.opset_import[1:]
    return onnx.shape_inference.infer_shapes(model)


class Calibration(quantization.CalibrationDataReader):
    def __init__(self, name, samples):
        self.feeds = iter({name: sample[0]} for sample in samples)

    def get_next(self):
        return next(self.feeds, None)


def quantizer_cases(folder):
    """Probabilities, in which each layer's last bit shows: ONNX Runtime's own paths differ so."""
    b = Builder(np.random.default_rng(0), nb_samples=20)
    source, target = folder / "float.onnx", folder / "quantized.onnx"
    onnx.save(small_network(b), source)
    int8, uint8 = quantization.QuantType.QInt8, quantization.QuantType.QUInt8
    qdq, qlinear = quantization.QuantFormat.QDQ, quantization.QuantFormat.QOperator
    cases = {}
    for name, options in {
        "default": {},
        "per_channel": {"quant_format": qdq, "per_channel": True, "activation_type": uint8},
        "qlinear": {"quant_format": qlinear, "activation_type": uint8, "weight_type": uint8},
        "int16": {"activation_type": quantization.QuantType.QInt16, "weight_type": int8},
        "dynamic": None,
    }.items():
        if options is None:
            quantization.quantize_dynamic(source, target, weight_type=uint8)
        else:
            reader = Calibration(b.inputs[0].name, b.samples)
            quantization.quantize_static(source, target, reader, **options)
        model = onnx.load(target)
        cases["quantizer_" + name] = compared(
            model, b.samples, run(model, b.samples), 4.01 / 255, "precise 0.02"
        )
    return cases


def main():
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as folder:
        check("exporters", library_cases() | quantizer_cases(Path(folder)))


if __name__ == "__main__":
    main()
