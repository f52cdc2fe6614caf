# SPDX-License-Identifier: BSD-3-Clause
"""Unusual spellings of ordinary models, corner values, and signatures."""

import cases
import numpy as np
from builder import MICROSOFT, ML, data_type, run
from handmade import ROW, comb, ensemble, field, parse
from onnx import helper, numpy_helper
from suite import Case, check, compared

X = np.float32([[1, -2, 3, -4]])


def exact(model, x, y, *expect):
    return compared(model, [[x]], [[y]], 0, *expect)


def as_runtime_does(model, *samples):
    samples = [[sample] for sample in samples]
    return compared(model, samples, run(model, samples), 1e-5)


def typed_list(dtype):
    """Weights in one of the typed lists instead of raw bytes."""
    values = np.array([1, 2, 100, 7 if np.dtype(dtype).kind == "u" else -7], dtype)
    model = parse("f = Cast<to = 1>(w) y = Add(x, f)", ROW)
    model.graph.initializer.append(helper.make_tensor("w", data_type(dtype), [4], values))
    return exact(model, X, X + values.astype(np.float32))


def spellings():
    relu = parse("y = Relu(x)", ROW)
    later = relu.SerializeToString() + field(99, b"new") + b"\xa5\x06abcd\xa9\x06abcdefgh"
    named = parse("y = Relu(x)", ROW)
    named.graph.name = named.graph.node[0].name = '"\n%n' * 100
    named.graph.node[0].domain = named.opset_import[0].domain = "ai.onnx"
    default = parse("y = Add(x, w)", "(float[4] w, float[N,4] x) => (float[] y)")
    default.graph.initializer.append(numpy_helper.from_array(X[0], "w"))
    negative = parse("y = Relu(x)", ROW)
    negative.graph.input[0].type.tensor_type.shape.dim[0].dim_value = -1
    constants = """a = Constant<value_float = 2.0>() b = Constant<value_floats = [1., 2., 3., 4.]>()
        i = Constant<value_int = 0>() s = Constant<value_ints = [2, 2]>()
        m = Mul(x, a) n = Add(m, b) r = Reshape(n, s) y = Gather(r, i)"""
    types = np.int8, np.uint8, np.int16, np.int32, np.uint32, np.uint64, np.float16, np.float64
    return {
        "later_fields": exact(later, X, np.maximum(X, 0)),
        "odd_names": exact(named, X, np.maximum(X, 0)),
        "input_with_default": exact(default, X, 2 * X),
        "batch_of_minus_one": exact(negative, X, np.maximum(X, 0)),
        "constant_attributes": exact(parse(constants, ROW), X, np.float32([3, -2])),
        **{f"list_of_{np.dtype(dtype).name}": typed_list(dtype) for dtype in types},
    }


def branches():
    """As PyTorch writes squeeze(1). Both Ifs use the same inner name."""

    def squeeze(x, y):
        return f"""s{y} = Shape({x}) d{y} = Gather(s{y}, one) c{y} = Equal(d{y}, one)
            {y} = If(c{y}) <then_branch = a () => (float[] t) {{ t = Squeeze({x}, one) }},
                            else_branch = b () => (float[] t) {{ t = Identity({x}) }}>"""

    ports = "(float[N,1,4] x) => (float[] y) <int64[1] one = {1}>"
    return as_runtime_does(parse(squeeze("x", "m") + squeeze("m", "y"), ports), X[None])


def rare_forms():
    """Forms that neither the seeded graphs nor ONNX's tests are sure to reach."""
    bodies = {
        "rounded_constants": """c = Constant<value_floats = [-1.5, 2.5, 0.7, -0.2]>() f = Floor(c)
            g = Ceil(c) r = Round(c) m = Mul(x, f) n = Mul(m, g) y = Sum(m, n, r)""",
        "constant_base": "c = Constant<value_floats = [0.5, 2., 3., 1.]>() y = Pow(c, x)",
        "integers": "i = Cast<to = 6>(x) a = Abs(i) r = Relu(i) s = Add(a, r) y = Cast<to = 1>(s)",
        "imputed_value": f"""y = {ML}.Imputer<replaced_value_float = 3.,
            imputed_value_floats = [9.]>(x)""",
        "gather_nd": """t = Transpose(x) i = Constant<value = int64[3,1] {3, 0, -2}>()
            y = GatherND(t, i)""",
        "overhang": """z = Constant<value_ints = [0]>() u = Unsqueeze(x, z)
            y = AveragePool<kernel_shape = [3], strides = [2], pads = [1, 1], ceil_mode = 1,
                            count_include_pad = 1>(u)""",
    }
    old = parse("y = Add<broadcast = 1, axis = 0>(x, w)", "(float[2,2] x) => (float[] y)", opset=6)
    old.graph.initializer.append(numpy_helper.from_array(np.float32([10, 20]), "w"))
    return {
        "old_broadcast": exact(old, X.reshape(2, 2), np.float32([[11, 8], [23, 16]])),
        **{name: as_runtime_does(parse(body, ROW, 22), X) for name, body in bodies.items()},
    }


def saturating_sums():
    """Two products of 255 and 127 overflow 16 bits."""
    ports = """(uint8[N,2] x) => (uint8[] y) <float s = {1}, uint8 z = {0}, int8 wz = {0},
        int8[2,2] w = {127, -128, 127, -128}, float ys = {510}, uint8 yz = {128}>"""
    model = parse("y = QLinearMatMul(x, s, z, w, s, wz, ys, yz)", ports)
    expected = np.uint8([[128 + 127, 128 - 128]])
    return compared(
        model, [[np.uint8([[255, 255]])]], [[expected]], 0, quantization={1: (510, 128)}
    )


def quantized_softmax():
    ports = """(uint8[N,2,3] x) => (uint8[] y)
        <float s = {0.05}, uint8 z = {9}, float ys = {0.00390625}, uint8 yz = {0}>"""
    model = parse(f"y = {MICROSOFT}.QLinearSoftmax<axis = 1, opset = 13>(x, s, z, ys, yz)", ports)
    samples = [[np.uint8([[[1, 20, 90], [30, 21, 50]]])]]
    scales = {0: (0.05, 9), 1: (1 / 256, 0)}
    return compared(model, samples, run(model, samples), 0, "lsb 1", quantization=scales)


def large_offsets():
    """Features such as timestamps, whose spread is small beside their mean."""
    body = f"""s = {ML}.Scaler<offset = [1.6e7, 8e6, 0., -4e6], scale = [0.3, 0.7, 1., 0.11]>(x)
        y = {ML}.LinearRegressor<coefficients = [0.9, -0.7, 0.3, 1.3], intercepts = [0.1]>(s)"""
    return as_runtime_does(parse(body, ROW), X + np.float32([1.6e7, 8e6, 0, -4e6]))


def bad_index():
    ports = "(int64[N,1] x) => (float[] y) <float[3] w = {5, 6, 7}>"
    indices, values = [2, 3, -3, -4, 1 << 32], [7, 0, 5, 0, 0]
    return compared(
        parse("y = Gather(w, x)", ports),
        [[np.int64([[index]])] for index in indices],
        [[np.float32([[value]])] for value in values],
        0,
        *[f"fails {sample}" for sample in (1, 3, 4)],
    )


def stump(mode, threshold, compare):
    """A threshold that is a double, which no float32 may equal."""
    model = comb(
        1,
        nodes_modes=[mode, "LEAF", "LEAF"],
        nodes_values=None,
        nodes_missing_value_tracks_true=[int(mode == "BRANCH_NEQ"), 0, 0],
        nodes_values_as_tensor=numpy_helper.from_array(np.float64([threshold, 0, 0])),
    )
    near = np.float32(0.1)
    values = [np.nextafter(near, 0), near, np.nextafter(near, 1), np.inf, -np.inf, np.nan]
    samples = [[np.float32([[value]])] for value in values]
    return compared(
        model,
        samples,
        [[(~compare(x.astype(float), threshold)).astype(x.dtype)] for [x] in samples],
        0,
    )


def stumps():
    modes = {"LEQ": np.less_equal, "LT": np.less, "GTE": np.greater_equal, "GT": np.greater}
    modes |= {"EQ": np.equal, "NEQ": np.not_equal}
    return {
        f"stump_{mode}_{threshold}": stump("BRANCH_" + mode, threshold, compare)
        for mode, compare in modes.items()
        for threshold in (0.1, 1e300, -1e300, np.nan)
    }


def numbered_transforms():
    scores = np.exp(np.float32([[2, 0]]))
    return {
        f"ensemble_{name}": compared(
            ensemble(n_targets=2, post_transform=number), [[X]], [[expected]], 1e-6
        )
        for name, number, expected in (
            ("softmax", 1, scores / scores.sum()),
            ("logistic", 2, scores / (1 + scores)),
        )
    }


def signatures():
    """The declared ports of models that the engine refuses."""
    quantized = parse(
        """t = Constant<value = float {0.25}>() a = DequantizeLinear(x, s, z) b = Sin(a)
        y = QuantizeLinear(b, t) c = Abs(s) v = QuantizeLinear(b, c)""",
        "(int8[N,4] x) => (uint8[N,4] y, uint8[1,4] v) <float s = {0.5}, int8 z = {-3}>",
    )
    labelled = parse(
        f"""label, p = {ML}.NextClassifier(x)
        y = {ML}.ZipMap<classlabels_strings = ["a", "b", "c"]>(p)""",
        "(float[N,4] x) => (string[N] label, seq(map(string, float)) y)",
    )
    return {
        "signature_quantized": Case(
            quantized,
            [
                "unsupported Sin",
                cases.port("input", "int8", [1, 4], 0.5, -3),
                cases.port("output", "uint8", [1, 4], 0.25, 0),
                cases.port("output", "uint8", [1, 4]),
            ],
        ),
        "signature_labelled": Case(
            labelled,
            [
                "unsupported ai.onnx.ml.NextClassifier",
                cases.port("input", "float32", [1, 4]),
                cases.port("output", "int64", [1]),
                cases.port("output", "float32", [1, 3]),
            ],
        ),
    }


def main():
    singles = [branches, saturating_sums, quantized_softmax, large_offsets, bad_index]
    named = {make.__name__: make() for make in singles}
    for group in spellings, rare_forms, stumps, numbered_transforms, signatures:
        named |= group()
    check("files", named)


if __name__ == "__main__":
    main()
