# SPDX-License-Identifier: BSD-3-Clause
"""The forms of ONNX's trees on which its reference and ONNX Runtime differ, and large models."""

import itertools

import flows
import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper
from onnx.reference import ReferenceEvaluator
from suite import check, compared

ML = "ai.onnx.ml"
MODES = "LEQ", "LT", "GTE", "GT", "EQ", "NEQ"
X = np.float32([[-1], [0], [1]])


def model_of(operator, outputs, version=3, **attributes):
    node = helper.make_node(operator, ["x"], list(outputs), domain=ML, **attributes)
    ports = [helper.make_tensor_value_info(name, kind, None) for name, kind in outputs.items()]
    x = helper.make_tensor_value_info("x", TensorProto.FLOAT, [None, 1])
    opsets = [helper.make_opsetid(ML, version), helper.make_opsetid("", 17)]
    graph = helper.make_graph([node], "trees", [x], ports)
    return helper.make_model(graph, opset_imports=opsets, ir_version=9)


def stumps(count=1, mode="LEQ", **attributes):
    """Each tree has leaves 1 and 2, and tests its feature against 0."""
    return attributes | {
        "nodes_treeids": np.repeat(np.arange(count), 3),
        "nodes_nodeids": [0, 1, 2] * count,
        "nodes_modes": [f"BRANCH_{mode}", "LEAF", "LEAF"] * count,
        "nodes_featureids": [0] * 3 * count,
        "nodes_values": [0.0] * 3 * count,
        "nodes_truenodeids": [1, 0, 0] * count,
        "nodes_falsenodeids": [2, 0, 0] * count,
    }


def classifier(weights, targets=0, nb_classes=2, **attributes):
    """The weights are those of both leaves of each tree."""
    count = len(weights) // 2
    return model_of(
        "TreeEnsembleClassifier",
        {"label": TensorProto.INT64, "scores": TensorProto.FLOAT},
        **stumps(count, **attributes),
        class_treeids=np.repeat(np.arange(count), 2),
        class_nodeids=[1, 2] * count,
        class_ids=np.broadcast_to(targets, len(weights)),
        class_weights=weights,
        classlabels_int64s=np.arange(nb_classes),
    )


def reference(model, x):
    return ReferenceEvaluator(model).run(None, {"x": x})


def runtime(model, x):
    return onnxruntime.InferenceSession(model.SerializeToString()).run(None, {"x": x})


def case(model, x, outputs, tolerance=1e-6):
    rows = [[each[i : i + 1] for each in outputs] for i in range(len(x))]
    return compared(model, [[row[None]] for row in x], rows, tolerance)


def one_score(transform, is_signed, base):
    """doc/trees.rst has the table of which forms follow whom."""
    weights = [-0.4, 0.3] if is_signed else [0.2, 0.7]
    model = classifier(weights, post_transform=transform, base_values=base)
    by_reference, by_runtime = reference(model, X), runtime(model, X)
    if transform in ("LOGISTIC", "PROBIT") or (transform == "NONE" and not is_signed):
        expected = by_reference
    else:
        # With two base values, the runtime's scores are those of no reading of the model.
        expected = runtime(
            classifier(weights, post_transform=transform, base_values=base and base[:1]), X
        )
    if np.array_equal(by_reference[0], by_runtime[0]):
        assert np.array_equal(expected[0], by_runtime[0])
    return case(model, X, expected, 1e-4 if transform == "PROBIT" else 1e-6)


def one_score_cases():
    transforms = "NONE", "LOGISTIC", "SOFTMAX", "SOFTMAX_ZERO", "PROBIT"
    bases = None, [0.1], [0.1, 0.1], [0.05, 0.15]
    return {
        f"one_score_{transform}_{is_signed}_{bases.index(base)}": one_score(
            transform, is_signed, base
        )
        for transform, is_signed, base in itertools.product(transforms, (False, True), bases)
        # A negative number has no probit.
        if not (transform == "PROBIT" and is_signed)
    }


def ensemble(mode, **attributes):
    return model_of(
        "TreeEnsemble",
        {"y": TensorProto.FLOAT},
        5,
        nodes_modes=numpy_helper.from_array(np.uint8([mode])),
        nodes_splits=numpy_helper.from_array(np.float32([0])),
        leaf_weights=numpy_helper.from_array(np.float32([1, 2])),
        **{f"nodes_{name}": [0] for name in ("featureids", "truenodeids")},
        **{f"nodes_{name}": [1] for name in ("trueleafs", "falseleafs", "falsenodeids")},
        leaf_targetids=[0, 0],
        tree_roots=[0],
        n_targets=1,
        **attributes,
    )


def nan_cases():
    x, cases = np.float32([*X, [np.nan]]), {}
    for (number, mode), route in itertools.product(enumerate(MODES), (0, 1)):
        old = classifier([0.2, 0.7], mode=mode, nodes_missing_value_tracks_true=[route, 0, 0])
        new = ensemble(number, nodes_missing_value_tracks_true=[route])
        for name, model in ("classifier", old), ("ensemble", new):
            expected = reference(model, x)
            agree = np.allclose(expected[-1], runtime(model, x)[-1])
            assert agree != (model is old and (mode, route) == ("NEQ", 0))
            cases[f"nan_{name}_{mode}_{route}"] = case(model, x, expected)
    return cases


def tie_cases():
    """Half of the trees vote for each of two classes, so the first of those wins."""
    cases = {}
    for count in 6, 20, 100, 500, 1000:
        votes = np.float32([1 / count, 0, 0, 1 / count] * (count // 2))
        scores = np.float32([[0.5, 0.5]] * len(X))
        cases[f"tie_{count}"] = case(classifier(votes), X, [np.zeros(len(X), np.int64), scores])
        three = classifier([1 / count] * 2 * count, [1, 2, 2, 1] * (count // 2), 3)
        scores = np.float32([[0, 0.5, 0.5]] * len(X))
        cases[f"tie_of_three_{count}"] = case(three, X, [np.ones(len(X), np.int64), scores])
    return cases


def large_set_case():
    members = np.arange(0, 30000, 3, dtype=np.float32)
    model = ensemble(
        len(MODES), membership_values=numpy_helper.from_array(np.float32([*members, np.nan]))
    )
    x = np.float32([[-3], [0], [1], [3.5], [2997], [29997], [30000], [np.nan]])
    return case(model, x, [np.where(np.isin(x, members), 1, 2).astype(np.float32)])


def many_targets_case():
    """A value of each target in each leaf would take 200 times the file's size."""
    count, nb_targets = 20000, 8000
    targets = np.random.default_rng(0).integers(nb_targets, size=2 * count)
    model = classifier([1.0] * 2 * count, targets, nb_targets)
    data = model.SerializeToString()
    assert int(flows.metadata(data)["kept bytes"]) < 3 * len(data)
    votes = np.float32([np.bincount(targets[side::2], minlength=nb_targets) for side in (0, 0, 1)])
    return case(model, X, [votes.argmax(1), votes], 0)


def label_encoder_cases():
    """Keys that lie close together, far apart, and beyond what float32 holds."""
    cases = {}
    for step in 3, 5000, 2**40:
        keys, values = np.arange(-4, 9) * step, np.arange(13) ** 2
        node = helper.make_node(
            "LabelEncoder", ["x"], ["y"], domain=ML, keys_int64s=keys, values_int64s=values
        )
        x = np.int64([[*keys, *(keys + 1), *(keys - 1), -(2**63), 2**63 - 1]])
        ports = [[helper.make_tensor_value_info(name, TensorProto.INT64, x.shape)] for name in "xy"]
        model = helper.make_model(
            helper.make_graph([node], "labels", *ports),
            opset_imports=[helper.make_opsetid(ML, 3), helper.make_opsetid("", 17)],
            ir_version=9,
        )
        cases[f"label_encoder_{step}"] = case(model, x, runtime(model, x))
    return cases


def main():
    onnxruntime.set_default_logger_severity(4)
    large = {"large_set": large_set_case(), "many_targets": many_targets_case()}
    check("trees", one_score_cases() | nan_cases() | tie_cases() | large | label_encoder_cases())


if __name__ == "__main__":
    main()
