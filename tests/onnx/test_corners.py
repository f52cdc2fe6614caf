# SPDX-License-Identifier: BSD-3-Clause
"""Rare operands and attributes that the specification allows, against its formulas in NumPy."""

import numpy as np
from builder import Builder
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


def main():
    exponents = [[0], [2], [-3], [0.5], [2.5], [-1.3]]
    cases = {
        **{f"celu_{alpha}": celu(alpha) for alpha in (-0.5, -3.0, 2.0)},
        **{f"pow_{exponent}": power(exponent) for exponent in (0, 2.5, 0.3)},
        "pow_list": power(exponents),
        "pow_computed": power(exponents, is_computed=True),
        **scale_cases(),
    }
    check("corners", cases)


if __name__ == "__main__":
    main()
