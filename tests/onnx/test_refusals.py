# SPDX-License-Identifier: BSD-3-Clause
"""Damaged and unsupported files are refused, with a message that names the place and the cause."""

import numpy as np
from builder import ML
from handmade import ROW, comb, ensemble, field, parse
from onnx import TensorProto, external_data_helper, numpy_helper
from suite import Case, check

BYTES = "(uint8[N,4] x) => (float[] y)"
LABELS = 'l = Constant<value = string[2] {"a", "b"}>()'


def constant(name, values, kind="int64"):
    return f"{name} = Constant<value = {kind}[{len(values)}] {{{str(values)[1:-1]}}}>() "


def listed(op, *lists, attributes=""):
    """An operator on x and constant lists of integers."""
    names = [f"c{i}" for i in range(len(lists))]
    constants = "".join(map(constant, names, lists))
    return parse(f"{constants} y = {op}{attributes}(x, {', '.join(names)})")


def with_weights(body, **fields):
    model = parse(body)
    model.graph.initializer.append(TensorProto(name="w", **fields))
    return model


def conv(attributes, dims=(1, 2, 3)):
    values = [1.0] * int(np.prod(dims))
    return with_weights(f"y = Conv{attributes}(x, w)", data_type=1, dims=dims, float_data=values)


def weights(**fields):
    return with_weights("y = Add(x, w)", **fields)


def external_weights():
    model = weights(data_type=1, dims=[4], raw_data=bytes(16))
    external_data_helper.set_external_data(model.graph.initializer[0], "model.onnx.data")
    model.graph.initializer[0].ClearField("raw_data")
    return model


def edited(edit, body="y = Relu(x)"):
    model = parse(body)
    edit(model)
    return model


def damaged_files():
    good = parse("y = Relu(x)").SerializeToString()
    graph = parse("y = Relu(x)").graph.SerializeToString()
    return [
        (good[: len(good) // 3], "damaged or cut short"),
        (good + b"\x0f", "damaged or cut short"),
        (good + b"\x08" + b"\xff" * 11, "damaged or cut short"),
        (good + b"\x09\0\0\0", "damaged or cut short"),
        (good + b"\x12\xff", "damaged or cut short"),
        (good + b"\xff\xff\xff\xff\x7f\0", "damaged or cut short"),
        (good + field(7, graph), "a second 'graph'"),
        (good + field(1, b"text"), "wrong form"),
        (good[:2], "no graph"),
        (good[:2] + field(7, graph), "no operator set"),
        (edited(lambda m: m.graph.ClearField("output")), "no output"),
        (edited(lambda m: m.graph.input[0].ClearField("type")), "input 'x': it has no type"),
        (weights(dims=[4]), "initializer 'w': the element type is missing"),
        (weights(data_type=1, dims=[-4]), "dimension 0 is -4"),
        (weights(data_type=1, dims=[4], raw_data=bytes(15)), "15 bytes, but its shape needs 16"),
        (weights(data_type=1, dims=[4], float_data=[1]), "1 values, but its shape needs 4"),
        (weights(data_type=8, dims=[4]), "0 strings"),
    ]


def damaged_graphs():
    return [
        (parse("a = Relu(y) y = Add(x, a)"), "cycle"),
        (parse("y = Relu(y)"), "cycle"),
        (parse("y = Relu(z)"), "Relu 'y': nothing defines tensor 'z'"),
        (parse("z = Relu(x)"), "nothing defines tensor 'y'"),
        (parse("y = Relu(x) y = Tanh(x)"), "'y' is defined twice"),
        (parse("y = Add(x)"), "input 1 is missing"),
        (parse("y = Softmax<axis = 3>(x)"), "Softmax 'y'"),
        (parse("y = Softmax<axis = 1.0>(x)"), "'axis' has the wrong type"),
        (parse("y = Constant()"), "exactly one attribute"),
        (parse("y = Reshape(x)"), "'shape' is missing"),
        (listed("Reshape", [3, 3]), "Reshape 'y'"),
        (parse(constant("s", [8.0], "float") + "y = Reshape(x, s)"), "must hold integers"),
        (listed("Squeeze", [1]), "axis 1 has size 2"),
        (listed("ReduceSum", [1, -2]), "named twice"),
        (listed("Expand", [3]), "does not broadcast"),
        (listed("Tile", [3]), "'repeats' has 1 axes"),
        (listed("Split", [1, 1]), "2 sizes for 1 outputs"),
        (listed("Split", [2]), "do not add up"),
        (listed("Slice", [0], [1, 1]), "differ in length"),
        (listed("Slice", [0], [1], [0], [0]), "a step is 0"),
        (listed("Pad", [1, 1]), "2 values for 3 axes"),
        (listed("Gather", [1]), "index 1"),
        (parse(constant("z", [0]) + "y = Range(z, z, z)"), "no finite range"),
        (parse(constant("z", [1]) + "y = If(z)"), "branches"),
        (parse("y = Transpose<perm = [1, 0]>(x)"), "'perm' has 2 axes"),
        (parse("y = Transpose<perm = [1, 1, 0]>(x)"), "twice"),
        (parse("y = Gemm(x, x)"), "matrices"),
        (parse("y = MaxPool(x)"), "kernel has no size"),
        (parse("y = MaxPool<kernel_shape = [1]>(x)", ROW), "rank 2"),
        (parse("y = GlobalMaxPool(x)", "(float[4] x) => (float[] y)"), "no channels"),
        (parse("y = InstanceNormalization(x, x, x)", ROW), "too few axes"),
        (parse("y = GroupNormalization<num_groups = 3>(x, x, x)"), "3 groups"),
        (parse("y = LpNormalization<p = 3>(x)"), "'p' is 3"),
        (conv("", (2, 3)), "weights have rank 2"),
        (conv("", (1, 3, 3)), "channels"),
        (conv("<group = 0>"), "'group' is 0"),
        (conv("<strides = [0]>"), "'strides' holds 0"),
        (conv("<pads = [1]>"), "'pads' has 1 values"),
        (parse(constant("s", [], "float") + "y = QuantizeLinear(x, s)"), "scale is empty"),
        (
            parse(constant("s", [1.0, 2.0], "float") + "y = DequantizeLinear(x, s)", BYTES),
            "2 scales",
        ),
        (
            parse(constant("s", [1.0], "float") + "y = com.microsoft.QLinearAdd(x, s)", BYTES),
            "missing",
        ),
    ]


def damaged_models():
    linear = f"y = {ML}.LinearClassifier"
    return [
        (comb(2, nodes_falsenodeids=[2, 0, 0, 0, 0]), "a tree has a cycle"),
        (comb(1, nodes_truenodeids=[0, 0, 0]), "a tree has a cycle"),
        (comb(1, nodes_truenodeids=[7, 0, 0]), "tree 0 has no node 7"),
        (comb(1, nodes_nodeids=[0, 1, 1]), "node 1 twice"),
        (comb(1, nodes_featureids=[1, 0, 0]), "feature 1 is out of range"),
        (comb(1, nodes_values=[0.0]), "'nodes_values' has 1 values, not 3"),
        (comb(1, nodes_missing_value_tracks_true=[0]), "has 1 values, not 3"),
        (comb(1, nodes_modes=None), "no nodes"),
        (comb(1, target_ids=[0, 1]), "target 1 is out of range"),
        (comb(1, n_targets=0), "0 targets"),
        (comb(1, base_values=[1.0, 2.0]), "'base_values' has 2 values"),
        (ensemble(nodes_trueleafs=[0]), "a tree has a cycle"),
        (ensemble(nodes_falsenodeids=[2]), "leaf 2 is out of range"),
        (ensemble(tree_roots=[1]), "root 1 is out of range"),
        (ensemble(nodes_modes=None), "'nodes_modes'"),
        (ensemble(nodes_modes=numpy_helper.from_array(np.uint8([6]))), "membership value"),
        (parse(f"{linear}(x)", ROW), "no class labels"),
        (parse(f"{linear}<classlabels_ints = [1]>(x)", ROW), "no coefficients"),
        (parse(f"{linear}<classlabels_ints = [1]>(x)"), "rank 3"),
        (
            parse(
                f"{linear}<classlabels_ints = [1, 2, 3], coefficients = [1., 1., 1., 1.]>(x)", ROW
            ),
            "1 scores for 3 labels",
        ),
    ]


def unsupported():
    many = " ".join(f"y{i} = Operator{i}(x)" for i in range(200))
    control = edited(lambda m: setattr(m.graph.node[0], "op_type", "A\n%s\x1b\u00e9"))
    return [
        (
            parse("a = Sin(x) b = my.Own(a) c = Sin(b) d = Relu(c) y = Sinh(d)"),
            "unsupported operators: Sin, my.Own, Sinh",
        ),
        (parse(many), "Operator0, Operator1, "),
        (control, "unsupported operators: A?%s???"),
        (external_weights(), "tensor 'w': its data is in an external file; put the weights"),
        (parse("y = Relu(x)", "(float[N,T] x) => (float[] y)"), "input 'x': dimension 'T' is free"),
        (parse("y = Relu(x)", "(float[] x) => (float[] y)"), "no shape"),
        (parse("y = Identity(x)", "(string[1] x) => (string[1] y)"), "strings"),
        (parse("y = Identity(x)", "(seq(float[1]) x) => (float[1] y)"), "not a tensor"),
        (edited(lambda m: m.graph.sparse_initializer.add()), "sparse"),
        (weights(data_type=22, dims=[4], raw_data=bytes(2)), "int4"),
        (weights(data_type=99, dims=[4]), "element type 99"),
        (parse(f"{LABELS} y = Add(l, l)"), "only as class labels"),
        (parse(f"{LABELS} y = Cast<to = 1>(l)"), "strings"),
        (parse("y = Reshape(x, x)"), "'shape' must be a constant"),
        (parse("y = Conv(x, x)"), "must be constant"),
        (parse("y = If(x)"), "'cond' must be a constant"),
        (parse("v, y = MaxPool<kernel_shape = [2]>(x)"), "optional output 'y'"),
        (parse("y = BatchNormalization<training_mode = 1>(x, x, x, x, x)"), "training mode"),
        (conv('<auto_pad = "SAME">'), "auto_pad 'SAME'"),
        (parse(constant("t", [1], "bool") + 'y = Dropout(x, "", t)'), "training mode"),
        (parse("y = Cast<to = 17>(x)"), "float8"),
        (listed("Pad", [0, 0, -3, 0, 0, -3]), "crops"),
        (comb(1, post_transform="CUBE"), "post_transform 'CUBE'"),
    ]


def main():
    groups = {
        "file": ("invalid", damaged_files()),
        "graph": ("invalid", damaged_graphs()),
        "model": ("invalid", damaged_models()),
        "unsupported": ("unsupported", unsupported()),
    }
    check(
        "refusals",
        {
            f"{group}_{index}": Case(model, [f"{status} {text}"])
            for group, (status, rows) in groups.items()
            for index, (model, text) in enumerate(rows)
        },
    )


if __name__ == "__main__":
    main()
