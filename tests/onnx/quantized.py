# SPDX-License-Identifier: BSD-3-Clause
"""Random quantized layers, spelled with QuantizeLinear and DequantizeLinear or as QLinear*."""

from dataclasses import dataclass

import layers
import numpy as np
from builder import MICROSOFT, Tensor, run


@dataclass(frozen=True)
class Quantized:
    """A tensor or an array with its parameters."""

    value: object
    scale: np.ndarray
    zero_point: np.ndarray | None
    axis: int | None = None

    @property
    def operands(self):
        return self.value, self.scale, self.zero_point

    def real(self, b):
        return b.add("DequantizeLinear", *self.operands, axis=self.axis)


def any_values(b, dtype, shape):
    limits = np.iinfo(dtype)
    return np.asarray(b.rng.integers(limits.min, limits.max + 1, shape), dtype)


def reported(b, tensor, scale, zero_point):
    b.quantization[tensor.name] = scale, int(zero_point)
    return Quantized(tensor, scale, zero_point)


def activations(b, shape, dtype):
    """An input, which is sometimes float and quantized by the model."""
    scale, zero_point = np.float32(b.rng.uniform(0.01, 0.05)), any_values(b, dtype, ())
    values = [any_values(b, dtype, shape) for _ in b.samples]
    values[0][...] = np.iinfo(dtype).max
    if b.chance(0.7):
        return reported(b, b.input(values), scale, zero_point)
    x = b.input([(value.astype(np.float32) - zero_point) * scale for value in values])
    x = b.add("QuantizeLinear", x, scale, zero_point)
    return Quantized(Tensor(x.name, shape), scale, zero_point)


def weights(b, shape, axis, x, is_qlinear):
    dtype = b.pick(np.int8, x.zero_point.dtype)
    values = any_values(b, dtype, shape)
    if is_qlinear and dtype == np.int8:
        # Without VNNI, ONNX Runtime's own sums of two products saturate at 16 bits.
        values //= 2
    elif b.chance(0.3):
        values[..., ::2] = np.iinfo(dtype).max
    count = (shape[axis],) if b.chance() else ()
    scale = np.asarray(b.rng.uniform(0.002, 0.01, count), np.float32)
    zero_point = any_values(b, dtype, () if is_qlinear else count)
    if dtype == np.int8 and (is_qlinear or b.chance(0.7)):
        zero_point = np.zeros((), dtype)
    return Quantized(values, scale, np.broadcast_to(zero_point, count), axis if count else None)


def bias(b, count, x, w):
    values = b.rng.integers(-9000, 9000, count).astype(np.int32)
    return Quantized(values, x.scale * w.scale, None, 0 if w.scale.ndim else None)


def finish(b, y, dtype, qlinear):
    """Quantizes y over its range. A function that spells the layer as QLinear* replaces it."""
    results = np.array([outputs[0] for outputs in run(b.model(y), b.samples)])
    # Slightly narrow, so that some results saturate.
    low, high = min(results.min(), 0) * 0.9, max(results.max(), 0.1) * 0.9
    scale = np.float32((high - low) / 255)
    zero_point = np.asarray(np.iinfo(dtype).min - round(low / scale), dtype)
    q = qlinear(scale, zero_point) if qlinear else b.add("QuantizeLinear", y, scale, zero_point)
    return reported(b, q, scale, zero_point)


def fused_range(b, y, is_qlinear):
    if is_qlinear or b.chance():
        return y
    return b.add("Relu", y) if b.chance() else layers.clip(b, y, 0.0, 6.0)


def matmul(b, dtype, is_qlinear):
    depth = b.between(2, 70)
    x = activations(b, (*b.pick((1,), (3,), (1, 2)), depth), dtype)
    w = weights(b, (depth, b.pick(depth, b.between(1, 37))), 1, x, is_qlinear)
    y = fused_range(b, b.add("MatMul", x.real(b), w.real(b)), is_qlinear)
    return y, lambda *out: b.add("QLinearMatMul", *x.operands, *w.operands, *out)


def gemm(b, dtype, is_qlinear):
    depth, transposed = b.between(2, 70), b.pick(0, 1)
    width = b.pick(depth, b.between(1, 37))
    x = activations(b, (b.pick(1, 3), depth), dtype)
    w = weights(b, (depth, width)[:: 1 - 2 * transposed], 1 - transposed, x, is_qlinear)
    c = bias(b, width, x, w)
    y = b.add("Gemm", x.real(b), w.real(b), c.real(b), transB=transposed)
    operands = *x.operands, *w.operands, c.value
    return fused_range(b, y, is_qlinear), lambda *out: b.add(
        "QGemm", *operands, *out, domain=MICROSOFT, transB=transposed
    )


def image_shape(b):
    return (1, b.between(1, 9), *[b.between(2, 11) for _ in range(b.pick(1, 2))])


def conv(b, dtype, is_qlinear):
    x = activations(b, image_shape(b), dtype)
    shape, attributes = layers.conv_form(b, x.value.shape)
    w = weights(b, shape, 0, x, is_qlinear)
    c = bias(b, shape[0], x, w) if b.chance(0.8) else None
    y = b.add("Conv", x.real(b), w.real(b), c and c.real(b), **attributes)
    return fused_range(b, y, is_qlinear), lambda *out: b.add(
        "QLinearConv", *x.operands, *w.operands, *out, c and c.value, **attributes
    )


def binary(b, dtype, is_qlinear):
    op = b.pick("Add", "Add", "Mul", *["Sub"] * (not is_qlinear))
    x = activations(b, image_shape(b), dtype)
    shape = layers.broadcastable(b, x.value.shape)
    other = (
        activations(b, shape, dtype)
        if b.chance()
        else Quantized(any_values(b, dtype, shape), np.float32(0.03), any_values(b, dtype, ()))
    )
    y = fused_range(b, b.add(op, x.real(b), other.real(b)), is_qlinear)
    operands = *x.operands, *other.operands
    return y, lambda *out: b.add("QLinear" + op, *operands, *out, domain=MICROSOFT)


def unary(b, dtype, is_qlinear):
    x = activations(b, image_shape(b), dtype)
    window = layers.window(b, x.value.shape[2:], may_dilate=False)
    op, attributes = b.pick(
        ("Sigmoid", {}),
        ("LeakyRelu", {"alpha": 0.2}),
        ("GlobalAveragePool", {}),
        ("AveragePool", {**window, "count_include_pad": b.pick(0, 1)}),
        *[("MaxPool", window), ("Tanh", {}), ("Softmax", {}), ("Flatten", {})] * (not is_qlinear),
    )
    return b.add(op, x.real(b), **attributes), lambda *out: b.add(
        "QLinear" + op, *x.operands, *out, domain=MICROSOFT, **attributes
    )


def padded(b, dtype, is_qlinear):
    """The padding is the real value 0, whatever the zero point."""
    x = activations(b, image_shape(b), dtype)
    other = activations(b, x.value.shape, dtype)
    if is_qlinear:
        y = b.add("Concat", x.real(b), other.real(b), axis=1)
    else:
        pads = [b.between(0, 2) for _ in x.value.shape * 2]
        y = b.add("Pad", b.add("Concat", x.real(b), other.real(b), axis=-1), layers.ints(*pads))
    operands = *x.operands, *other.operands
    return y, lambda *out: b.add("QLinearConcat", *out, *operands, domain=MICROSOFT, axis=1)


def layer(b):
    dtype, is_qlinear = b.pick(np.int8, np.uint8), b.chance(0.35)
    make = b.pick(matmul, gemm, gemm, conv, conv, conv, binary, binary, unary, unary, padded)
    y, qlinear = make(b, dtype, is_qlinear)
    return finish(b, y, dtype, qlinear if is_qlinear else None)
