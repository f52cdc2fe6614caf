#!/usr/bin/env python3
# SPDX-License-Identifier: BSD-3-Clause
"""Write the tiny ONNX files in models/, which let the driver's tests run without Python.

Their weights are small integers, so the tests work out exact results with a plain loop.
The mlp.* files beside them are a seeded int8 network, with eight samples and the outputs of
TensorFlow Lite's reference kernels. retrained.v1.qdwb is the update buffer that release 0.1.0
(commit ca1cee7) packed from retrained.onnx; it must never be written anew.
"""

from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

MODELS = Path(__file__).parent / "models"
FLOAT = TensorProto.FLOAT
HOSTILE = '%n%s"\\\n\x1b[2J</b>\u00e9'
ALL_TYPES = "INT8 UINT8 INT16 UINT16 INT32 UINT32 INT64 UINT64 FLOAT8E4M3FN FLOAT16 FLOAT BFLOAT16"

node = helper.make_node


def tensor(name, kind, *shape):
    return helper.make_tensor_value_info(name, kind, ["N", *shape])


def save(file, nodes, inputs, outputs, weights=None, name=None, opset=13, metadata=None):
    constants = [numpy_helper.from_array(np.float32(v), k) for k, v in (weights or {}).items()]
    graph = helper.make_graph(nodes, name or file, inputs, outputs, constants)
    opsets = [helper.make_opsetid("", opset), helper.make_opsetid("ai.onnx.ml", 1)]
    model = helper.make_model(graph, opset_imports=opsets, ir_version=9)
    helper.set_model_props(model, metadata or {})
    (MODELS / f"{file}.onnx").write_bytes(model.SerializeToString())


def affine(file, gain, columns=3, metadata=None):
    """y[j] = gain * sum(x[i] * (i + 1) * (j + 1)) + j"""
    weights = {"w": gain * np.outer(range(1, 5), range(1, columns + 1)), "b": range(columns)}
    gemm = node("Gemm", ["x", "w", "b"], ["y"])
    ports = [tensor("x", FLOAT, 4)], [tensor("y", FLOAT, columns)]
    save(file, [gemm], *ports, weights, metadata=metadata)


def unary(file, operator, kind, shape, result=None, names=("x", "y"), name=None):
    inputs = [tensor(names[0], kind, *shape)]
    outputs = [tensor(names[1], kind, *(shape if result is None else result))]
    save(file, [node(operator, names[:1], names[1:])], inputs, outputs, name=name)


def mixed():
    """Two inputs and two outputs, whose floats are misaligned when packed."""
    save(
        "mixed",
        [node("Identity", ["a"], ["same"]), node("Add", ["b", "one"], ["next"])],
        [tensor("a", TensorProto.INT8, 3), tensor("b", FLOAT, 2)],
        [tensor("same", TensorProto.INT8, 3), tensor("next", FLOAT, 2)],
        {"one": [1, 1]},
    )


def all_types():
    kinds = {name: getattr(TensorProto, name) for name in ALL_TYPES.split()}
    save(
        "types",
        [node("Identity", [name], [name + "_out"]) for name in kinds],
        [tensor(name, kind, 3) for name, kind in kinds.items()],
        [tensor(name + "_out", kind, 3) for name, kind in kinds.items()],
        opset=19,
    )


def gather():
    inputs, outputs = [tensor("i", TensorProto.INT32)], [tensor("y", FLOAT)]
    save("gather", [node("Gather", ["t", "i"], ["y"])], inputs, outputs, {"t": range(0, 50, 10)})


def long_sum():
    """Sums that ONNX Runtime orders differently for one sample and for several."""
    total = node("ReduceSum", ["x"], ["y"], axes=[1], keepdims=0)
    save("sum", [total], [tensor("x", FLOAT, 4096, 2)], [tensor("y", FLOAT, 2)], opset=11)


def classifier(file="classifier", labels=("bad", "good", "odd")):
    """As scikit-learn exports one. Its scores are its inputs."""
    is_text = isinstance(labels[0], str)
    kind = TensorProto.STRING if is_text else TensorProto.INT64
    lists = ("strings", "strings") if is_text else ("ints", "int64s")
    linear, zipped = ({"domain": "ai.onnx.ml", f"classlabels_{name}": labels} for name in lists)
    weights = {"coefficients": np.eye(3).ravel().tolist(), "intercepts": [0.0] * 3}
    scores = helper.make_map_type_proto(kind, helper.make_tensor_type_proto(FLOAT, []))
    save(
        file,
        [
            node("LinearClassifier", ["x"], ["label", "scores"], **weights, **linear),
            node("ZipMap", ["scores"], ["map"], **zipped),
        ],
        [tensor("x", FLOAT, 3)],
        [
            tensor("label", kind),
            helper.make_value_info("map", helper.make_sequence_type_proto(scores)),
        ],
    )


def pairs():
    """Two inputs of one shape, in both orders. Their names differ only in the 127th character."""
    a, b = "n" * 126 + "a", "n" * 126 + "b"
    for file, order in ("pair", (a, b)), ("pair_swapped", (b, a)):
        inputs = [tensor(name, FLOAT, 1) for name in order]
        save(file, [node("Sub", [a, b], ["y"])], inputs, [tensor("y", FLOAT, 1)])


def many_ports():
    """More than a board takes, and more than one batch of copies out of chained segments."""
    names = [f"{i:x}" for i in range(200)]
    nodes = [node("Neg", [name], [name + "_"]) for name in names]
    outputs = [tensor(name + "_", FLOAT, 1) for name in names]
    save("many", nodes, [tensor(name, FLOAT, 1) for name in names], outputs)


def stateful():
    """The new state is ready before the old one has been read for the last time."""
    nodes = [node("Add", ["state", "x"], ["next"]), node("Identity", ["state"], ["previous"])]
    inputs, outputs = (
        [tensor(name, FLOAT, 2) for name in names]
        for names in (("x", "state"), ("next", "previous"))
    )
    save("stateful", nodes, inputs, outputs)


def free_lengths():
    inputs, outputs = [tensor("x", FLOAT, "T", "a:b")], [tensor("y", FLOAT, "T", "a:b")]
    save("free", [node("Relu", ["x"], ["y"])], inputs, outputs)


def for_onnxruntime():
    """Det keeps most of these from the native engine, and so from its knowledge of shapes."""
    # As quantize_dynamic writes it: one scale for the whole batch.
    dynamic = [
        node("DynamicQuantizeLinear", ["x"], ["q", "scale", "zero"]),
        node("DequantizeLinear", ["q", "scale", "zero"], ["y"]),
    ]
    save("dynamic", dynamic, [tensor("x", FLOAT, 4)], [tensor("y", FLOAT, 4)])

    matrices, det = [tensor("x", FLOAT, 3, 2, 2)], node("Det", ["x"], ["d"])
    minus_one = node("Constant", [], ["flat"], value_ints=[-1])
    flatten = [det, minus_one, node("Reshape", ["d", "flat"], ["y"])]
    save("flat", flatten, matrices, [tensor("y", FLOAT)])
    save("shapeless", flatten, matrices, [helper.make_tensor_value_info("y", FLOAT, None)])
    nonzero = [det, node("NonZero", ["x"], ["y"])]
    save("nonzero", nonzero, matrices, [tensor("y", TensorProto.INT64, 1), tensor("d", FLOAT, 3)])

    # The free axis is time here, and the operator that works along it comes after Det.
    times = {
        "softmax": [node("Softmax", ["d"], ["y"], axis=0)],
        "centred": [node("ReduceMean", ["d"], ["m"], axes=[0]), node("Sub", ["d", "m"], ["y"])],
        "pooled": [node("ReduceMax", ["d"], ["y"], axes=[0])],
    }
    for name, nodes in times.items():
        save(f"time_{name}", [det, *nodes], matrices, [tensor("y", FLOAT, 3)])
    # These samples meet as well, but only in ways that suit a batch.
    dynamic[0].input[0] = "d"
    save("batch_dynamic", [det, *dynamic], matrices, [tensor("y", FLOAT, 3)])
    save("batch_loss", [det, node("ReduceMean", ["d"], ["y"])], matrices, [tensor("y", FLOAT, 1)])

    # Given a Gemm, one of ONNX Runtime's optimizers would fail before any file was looked for.
    ports = [tensor("x", FLOAT, 4)], [tensor("y", FLOAT, 3)]
    save("external", [node("MatMul", ["x", "w"], ["y"])], *ports, {"w": np.ones((4, 3))})
    model = onnx.load(MODELS / "external.onnx")
    (MODELS / "external.data").unlink(missing_ok=True)
    options = {"save_as_external_data": True, "location": "external.data", "size_threshold": 0}
    onnx.save(model, MODELS / "external.onnx", **options)


if __name__ == "__main__":
    affine("affine", 1)
    affine("retrained", 2)
    affine("reshaped", 1, columns=2)
    unary("wide", "Relu", FLOAT, [20000])
    unary("double", "Identity", TensorProto.DOUBLE, [4])
    unary("half", "Identity", TensorProto.FLOAT16, [4])
    unary("determinant", "Det", FLOAT, [2, 2], result=[])
    unary("hostile", "Relu", FLOAT, [4], names=(HOSTILE, HOSTILE * 40), name=HOSTILE * 40)
    unary("hostile_operator", HOSTILE, FLOAT, [4])
    mixed()
    all_types()
    gather()
    long_sum()
    classifier()
    classifier("relabelled", ("bad", "fine", "odd"))
    classifier("unsorted_names", ("scan", "attack", "normal"))
    classifier("unsorted_numbers", (443, 22, 80))
    affine("noted", 1, metadata={"site": "lab", "trained on": "Monday", HOSTILE: HOSTILE * 90})
    affine("renoted", 2, metadata={"site": "lab", "trained on": "Friday"})
    unary("renamed", "Relu", FLOAT, [4], names=("in", "out"))
    pairs()
    many_ports()
    stateful()
    free_lengths()
    for_onnxruntime()
