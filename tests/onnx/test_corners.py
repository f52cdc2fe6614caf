# SPDX-License-Identifier: BSD-3-Clause
"""Rare operands and attributes that the specification allows, against its formulas in NumPy."""

import math

import numpy as np
from builder import Builder
from onnx import TensorProto
from suite import check, compared

X = np.float32([-7, -2, -1, -1e-4, 0, 1e-4, 0.5, 1, 3])


def case(op, inputs, constants, expected, **attributes):
    b = Builder(opset=21, nb_samples=1)
    model = b.model(b.add(op, *[b.input([x]) for x in inputs], *constants, **attributes))
    if expected.dtype == np.float64:
        expected = expected.astype(np.float32)
    return compared(model, b.samples, [[expected]], 0, "relative 1e-5", "precise 0")


def celu(alpha):
    x = X.astype(np.float64)
    expected = np.maximum(x, 0) + np.minimum(alpha * np.expm1(x / alpha), 0)
    return case("Celu", [X], [], expected, alpha=alpha)


def power(exponent, is_computed=False):
    exponent = np.float32(exponent)
    with np.errstate(all="ignore"):
        expected = np.power(X, exponent)
    operands = ([X, exponent], []) if is_computed else ([X], [exponent])
    return case("Pow", *operands, expected)


def scale_cases():
    levels, zero = np.int8([[-128, -3], [0, 127]]), np.int8([2, -5])
    scale = np.float32([-0.5, 0.25])
    real = ((levels.astype(np.int32) - zero) * scale).astype(np.float32)
    return {
        "dequantize_negative": case("DequantizeLinear", [levels], [scale, zero], real),
        "dequantize_computed": case("DequantizeLinear", [levels, scale], [zero], real),
        "quantize_negative": case("QuantizeLinear", [real], [scale, zero], levels),
        "quantize_computed": case("QuantizeLinear", [real, scale], [zero], levels),
    }


def extreme_cases():
    """Tails and huge or tiny operands, for which the result is still an ordinary float32."""
    tail = np.float32([-80, -40, -17, -9, -1e-20, 1e-20, 9, 40, 1e30, 3e38])
    x = tail.astype(np.float64)
    softplus = np.logaddexp(0, x)
    functions = {
        "Softplus": softplus,
        "Mish": x * np.tanh(softplus),
        "Softsign": x / (1 + np.abs(x)),
        "Sigmoid": np.exp(-np.logaddexp(0, -x)),
        "Elu": np.where(x < 0, np.expm1(np.minimum(x, 0)), x),
        "HardSwish": x * np.clip(x / 6 + 0.5, 0, 1),
        "Gelu": x * np.array([math.erfc(-value / math.sqrt(2)) / 2 for value in x]),
    }
    cases = {f"tail_{op}": case(op, [tail], [], y) for op, y in functions.items()}
    celu = np.where(x < 0, np.expm1(np.minimum(x, 0) * 4) / 4, x)
    cases["tail_Celu"] = case("Celu", [tail], [], celu, alpha=0.25)

    # The largest element's result is all tail, in a short row and in a long one.
    for count in (3, 41):
        row = np.float32([0] + [-25] * (count - 1))
        tiny = np.log1p([(count - 1) * math.exp(-25)])
        cases[f"tail_LogSumExp_{count}"] = case("ReduceLogSumExp", [row], [], tiny)
        cases[f"tail_LogSoftmax_{count}"] = case("LogSoftmax", [row], [], row - tiny)

    rows = np.float32([[3, -4, 1, 7, 2] * 4]) * np.float32([[1e30], [1e-30], [4e37], [1]])
    x, ones = rows.astype(np.float64), np.ones(20, np.float32)
    length = np.linalg.norm(x, axis=1, keepdims=True)
    centred = x - x.mean(axis=1, keepdims=True)
    standard = centred / centred.std(axis=1, keepdims=True)
    return cases | {
        "size_L1": case("LpNormalization", [rows], [], x / np.abs(x).sum(1, keepdims=True), p=1),
        "size_L2": case("LpNormalization", [rows], [], x / length),
        "size_ReduceL2": case("ReduceL2", [rows[:2]], [[1]], length[:2]),
        "size_ReduceL2_down": case("ReduceL2", [rows[:2].T.copy()], [[0]], length[:2].T),
        "size_ReduceMean": case("ReduceMean", [rows], [[1]], x.mean(axis=1, keepdims=True)),
        "size_ReduceProd": case("ReduceProd", [np.float32([1e30, 1e-30] * 8)], [], np.ones(1)),
        "size_LayerNorm": case("LayerNormalization", [rows], [ones], standard, epsilon=0.0),
        "size_Pow": case("Pow", [np.float32([1e20])], [np.float32(-1.5)], np.array([1e-30])),
    }


def double_cases():
    """Times in seconds, whose last digits only a double holds."""
    start = np.float64(1700000000)
    times = np.int64([[1700000049, 1700000050, 1700000054]])
    steps = {
        "Identity": ([], times),
        "Clip": ([start + 50, start + 51], times.clip(1700000050, 1700000051)),
        "ReduceMax": ([], times.max(keepdims=True)),
        "ReduceMean": ([], times.mean(keepdims=True)),
        "MatMul": ([np.array([[2.0], [-2], [1]])], times @ [[2], [-2], [1]]),
        "Floor": ([], times),
    }
    cases = {}
    for op, (operands, result) in steps.items():
        b = Builder(opset=21, nb_samples=1)
        y = b.add(op, b.add("Cast", b.input([times]), to=TensorProto.DOUBLE), *operands)
        y = b.add("Cast", b.add("Sub", y, start), to=TensorProto.FLOAT)
        expected = (result - start).astype(np.float32)
        cases[f"double_{op}"] = compared(b.model(y), b.samples, [[expected]], 0)
    return cases


def integer_product_cases():
    """Sums of about 2^27, whose last digits float32 would round."""
    rng = np.random.default_rng(1)
    x, w = rng.integers(200, 256, (2, 3, 2501), np.uint8)
    zero = np.uint8(3)
    sums = ((x.astype(np.int64) - zero) @ w.T).astype(np.int32)
    assert np.any(sums.astype(np.float32).astype(np.int32) != sums)
    pixels, filters = x[..., None, None], w[..., None, None]
    products = {
        "matmul_integer": ("MatMulInteger", [x], [w.T.copy(), zero], sums),
        "matmul_integer_computed": ("MatMulInteger", [x, w.T.copy()], [zero], sums),
        "conv_integer": ("ConvInteger", [pixels], [filters, zero], sums[..., None, None]),
    }
    cases = {}
    for name, (op, inputs, constants, expected) in products.items():
        b = Builder(opset=21, nb_samples=1)
        y = b.add(op, *[b.input([each]) for each in inputs], *constants)
        cases[name] = compared(b.model(y), b.samples, [[expected]], 0)
    return cases


def main():
    exponents = [[0], [2], [-3], [0.5], [2.5], [-1.3]]
    cases = {
        **{f"celu_{alpha}": celu(alpha) for alpha in (-0.5, -3.0, 2.0)},
        **{f"pow_{exponent}": power(exponent) for exponent in (0, 2.5, 0.3)},
        "pow_list": power(exponents),
        "pow_computed": power(exponents, is_computed=True),
        **scale_cases(),
        **extreme_cases(),
        **double_cases(),
        **integer_product_cases(),
    }
    check("corners", cases)


if __name__ == "__main__":
    main()
