# SPDX-License-Identifier: BSD-3-Clause
"""Random float layers. Each takes a builder and a tensor, and gives None if they do not suit."""

import math

import numpy as np
from builder import ML, data_type
from onnx import TensorProto, helper

INT64_MAX = np.iinfo(np.int64).max


def any_axis(b, x):
    return b.between(-x.rank if b.opset >= 11 else 0, x.rank - 1)


def some_axes(b, rank):
    axes = b.rng.permutation(rank)[: b.between(1, rank)]
    return [int(axis) - rank * (b.opset >= 11 and b.chance()) for axis in axes]


def broadcastable(b, shape):
    return tuple(size if b.chance(0.6) else 1 for size in shape[b.between(0, len(shape)) :])


def constant_or_input(b, shape):
    return b.float_input(shape) if b.chance(0.3) else b.normal(shape)


def ints(*values):
    return np.array(values, np.int64)


def clip(b, x, low, high):
    if b.opset < 11:
        return b.add("Clip", x, min=low, max=high)
    return b.add("Clip", x, *[None if v is None else np.float32(v) for v in (low, high)])


def activation(b, x):
    op, since, attributes = b.pick(
        ("Relu", 7, {}),
        ("Relu", 7, {}),
        ("Sigmoid", 7, {}),
        ("Tanh", 7, {}),
        ("LeakyRelu", 7, {"alpha": b.pick(None, 0.3)}),
        ("Elu", 7, {"alpha": b.pick(None, 0.7)}),
        ("Selu", 7, {}),
        ("Celu", 12, {"alpha": 1.5}),
        ("HardSigmoid", 7, {"alpha": b.pick(None, 1 / 6)}),
        ("HardSwish", 14, {}),
        ("Softplus", 7, {}),
        ("Softsign", 7, {}),
        ("Mish", 18, {}),
        ("Gelu", 20, {"approximate": b.pick("none", "tanh")}),
        ("Erf", 9, {}),
        ("Abs", 7, {}),
        ("Neg", 7, {}),
    )
    return b.add(op, x, **attributes) if b.opset >= since else None


def bounded(b, x):
    return clip(b, x, *b.pick((0.0, 6.0), (-0.5, 0.25), (None, 0.5), (-1.0, None)))


def prelu(b, x):
    return b.add("PRelu", x, b.normal(broadcastable(b, x.shape)))


def positive_function(b, x):
    x = b.add("Add", b.add("Abs", x), np.float32(0.5))
    if b.chance():
        return b.add("Pow", x, np.float32(b.pick(2, 3, -1, -2, 0.5, -0.5, 1.3)))
    return b.add(b.pick("Sqrt", "Log", "Reciprocal"), x)


def binary(b, x):
    op = b.pick("Add", "Add", "Sub", "Mul", *(["Max", "Min", "Sum", "Mean"] * (b.opset >= 8)))
    other = constant_or_input(b, broadcastable(b, x.shape))
    return b.add(op, x, other) if b.chance() else b.add(op, other, x)


def residual(b, x):
    return b.add(b.pick("Add", "Sub", "Mul"), x, b.add("Tanh", x))


def scale(b, x):
    """Mul then Add along a run of axes."""
    first = b.between(0, x.rank - 1)
    end = b.between(first + 1, x.rank)
    shape = x.shape[first:end] + (1,) * (x.rank - end)
    y = b.add("Mul", x, constant_or_input(b, shape))
    if b.chance(0.8):
        y = b.add("Add", y, constant_or_input(b, shape))
    return b.pick(lambda: y, lambda: b.add("Relu", y), lambda: clip(b, y, 0.0, 6.0))()


def batch_norm(b, x):
    if x.rank < 2:
        return None
    gain, bias, mean = (b.normal(x.shape[1]) for _ in range(3))
    variance = np.abs(b.normal(x.shape[1])) + np.float32(0.3)
    return b.add("BatchNormalization", x, gain, bias, mean, variance, epsilon=b.pick(None, 0.01))


def layer_norm(b, x):
    if b.opset < 17:
        return None
    axis = any_axis(b, x)
    bias = b.pick(None, b.normal(x.shape[axis:]))
    return b.add("LayerNormalization", x, b.normal(x.shape[axis:]), bias, axis=axis, epsilon=0.1)


def channel_norm(b, x):
    if x.rank < 3:
        return None
    channels = x.shape[1]
    operands = x, b.normal(channels), b.normal(channels)
    if b.opset < 21:
        return b.add("InstanceNormalization", *operands, epsilon=0.1)
    groups = b.pick(*[n for n in range(1, channels + 1) if channels % n == 0])
    return b.add("GroupNormalization", *operands, num_groups=groups, epsilon=0.1)


def normalize(b, x):
    positive = b.add("Sigmoid", x)
    if x.rank == 2 and b.chance():
        return b.add("Normalizer", positive, domain=ML, norm=b.pick("MAX", "L1", "L2"))
    return b.add("LpNormalization", positive, axis=any_axis(b, x), p=b.pick(1, 2))


def scaler(b, x):
    if x.rank != 2:
        return None
    count = b.pick(1, x.shape[1])
    return b.add("Scaler", x, domain=ML, offset=b.normal(count), scale=b.normal(count))


def gemm(b, x):
    if x.rank != 2:
        return None
    trans_a, trans_b = b.chance(0.2), b.chance()
    rows, depth = x.shape[:: -1 if trans_a else 1]
    width = b.pick(depth, b.between(1, 37))
    shape = (width, depth) if trans_b else (depth, width)
    weights = b.float_input(shape) if b.chance(0.1) else b.normal(shape, depth**-0.5)
    bias = b.normal(b.pick((width,), (width,), (1, width), (), (rows, 1), (rows, width)))
    return b.add(
        "Gemm",
        x,
        weights,
        None if b.opset >= 11 and b.chance(0.2) else bias,
        transA=int(trans_a),
        transB=int(trans_b),
        alpha=b.pick(None, None, 0.5),
        beta=b.pick(None, None, -2.0),
    )


def matmul(b, x):
    depth, width = x.shape[-1], b.between(1, 19)
    if x.rank >= 2 and b.chance(0.15):
        return b.add("MatMul", b.normal(b.pick((width, x.shape[-2]), (x.shape[-2],))), x)
    if x.rank >= 2 and b.chance(0.3):
        shape = b.pick((depth,), (*broadcastable(b, x.shape[:-2]), depth, width))
        return b.add("MatMul", x, constant_or_input(b, shape))
    y = b.add("MatMul", x, b.normal((depth, width), depth**-0.5))
    return b.add("Add", y, b.normal(width)) if b.chance() else y


def window(b, lengths, may_dilate):
    """Attributes of a window that fits, with padding of any mode."""
    mode = b.pick("NOTSET", "NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER")
    kernel = [b.between(1, min(length, 5)) for length in lengths]
    attributes = {"kernel_shape": kernel, "strides": [b.between(1, 3) for _ in lengths]}
    if mode == "NOTSET":
        attributes["pads"] = [b.between(0, size - 1) for size in kernel * 2]
    else:
        attributes["auto_pad"] = mode
    if mode.startswith("SAME"):
        # With a longer stride, the padding would be negative and ONNX leaves that open.
        attributes["strides"] = [b.between(1, size) for size in kernel]
    elif may_dilate:
        attributes["dilations"] = [
            b.between(1, min(3, max(1, (length - 1) // max(size - 1, 1))))
            for length, size in zip(lengths, kernel, strict=True)
        ]
    return attributes


def conv_form(b, shape):
    """The shape of the weights, and the attributes."""
    channels = shape[1]
    groups = b.pick(1, 1, channels, *[n for n in range(2, channels) if channels % n == 0])
    attributes = {"group": groups, **window(b, shape[2:], may_dilate=True)}
    kernel = attributes.pop("kernel_shape") if b.chance() else attributes["kernel_shape"]
    return (groups * b.between(1, 9 if groups == 1 else 2), channels // groups, *kernel), attributes


def conv(b, x):
    if x.rank not in (3, 4):
        return None
    shape, attributes = conv_form(b, x.shape)
    weights = b.normal(shape, math.prod(shape[1:]) ** -0.5)
    return b.add("Conv", x, weights, b.pick(None, b.normal(shape[0])), **attributes)


def pool(b, x):
    if x.rank not in (3, 4):
        return None
    op = b.pick("MaxPool", "AveragePool")
    attributes = window(b, x.shape[2:], may_dilate=b.opset >= (10 if op == "MaxPool" else 19))
    if op == "AveragePool":
        attributes["count_include_pad"] = b.pick(0, 1)
    # Before set 19, ONNX Runtime counts ceil_mode's overhang as padding. PyTorch and ONNX do not.
    counts_overhang = attributes.get("count_include_pad") and b.opset < 19
    # Before set 22, ONNX's shape inference keeps a window that starts in the padding.
    ends = attributes.get("pads", [])[x.rank - 2 :]
    sizes = zip(ends, attributes["strides"], attributes["kernel_shape"], strict=False)
    is_settled = b.opset >= 22 or all(end + stride <= size for end, stride, size in sizes)
    if b.opset >= 10 and ends and is_settled and not counts_overhang:
        attributes["ceil_mode"] = b.pick(0, 1)
    return b.add(op, x, **attributes)


def global_pool(b, x):
    return b.add(b.pick("GlobalAveragePool", "GlobalMaxPool"), x) if x.rank >= 3 else None


def reduce(b, x):
    kind = b.pick("Sum", "Sum", "Mean", "Mean", "Max", "Min", "L1", "L2", "LogSumExp", "Prod")
    axes = some_axes(b, x.rank) if b.chance(0.9) else None
    keeps = axes is None or len(axes) == x.rank or b.chance()
    source = b.add("Tanh", x) if kind == "Prod" else x
    since = 13 if kind == "Sum" else 18
    return b.add_listed("Reduce" + kind, source, since, {"axes": axes}, keepdims=int(keeps))


def softmax(b, x):
    axis = None if x.rank > 1 and b.chance(0.3) else any_axis(b, x)
    return b.add(b.pick("Softmax", "Softmax", "LogSoftmax"), x, axis=axis)


def flatten(b, x):
    return b.add("Flatten", x, axis=b.pick(1, 1, b.between(0, x.rank)))


def reshape(b, x):
    """As exporters do it: with a fixed batch, a copied one, or one from shape arithmetic."""
    rest = math.prod(x.shape[1:])
    part = b.pick(*[n for n in range(1, rest + 1) if rest % n == 0])
    if b.chance():
        return b.add("Reshape", x, ints(b.pick(0, x.shape[0]), *b.pick([-1], [part, -1])))
    batch = b.add("Gather", b.add("Shape", x), np.int64(0))
    batch = b.add_listed("Unsqueeze", batch, 13, {"axes": [0]})
    tail = b.add("Constant", value=helper.make_tensor("", TensorProto.INT64, [2], [-1, part]))
    return b.add("Reshape", x, b.add("Concat", batch, tail, axis=0))


def squeeze(b, x):
    units = [axis for axis, size in enumerate(x.shape) if size == 1]
    if 0 < len(units) < x.rank and b.chance():
        return b.add_listed("Squeeze", x, 13, {"axes": b.pick(None, units[-1:])})
    if x.rank > 4:
        return None
    return b.add_listed("Unsqueeze", x, 13, {"axes": some_axes(b, x.rank + 1)[:1]})


def transpose(b, x):
    return b.add("Transpose", x, perm=b.pick(None, b.rng.permutation(x.rank).tolist()))


def concat(b, x):
    axis = any_axis(b, x)
    shape = list(x.shape)
    shape[axis] = b.between(1, 4)
    parts = [x, constant_or_input(b, tuple(shape)), b.add("Relu", x)][: b.between(2, 3)]
    return b.add("Concat", *parts, axis=axis)


def split(b, x):
    axis = any_axis(b, x)
    length = x.shape[axis]
    if length < 2:
        return None
    first = b.between(1, length - 1)
    if b.opset >= 18 and b.chance():
        parts = b.node("Split", [x], 2, axis=axis, num_outputs=2)
    elif b.opset >= 13:
        parts = b.node("Split", [x, ints(first, length - first)], 2, axis=axis)
    else:
        parts = b.node("Split", [x], 2, axis=axis, split=[first, length - first])
    return b.pick(*parts)


def slice_(b, x):
    lists = {"starts": [], "ends": [], "axes": some_axes(b, x.rank), "steps": []}
    for axis in lists["axes"]:
        length = x.shape[axis]
        step = b.pick(1, 1, 2, -1, -3) if b.opset >= 10 else 1
        start = b.between(0, length - 1)
        end = b.between(start + 1, length + 2) if step > 0 else b.between(-1, start - 1)
        lists["starts"].append(start - length * b.chance())
        lists["ends"].append(-INT64_MAX if end < 0 else INT64_MAX if end > length else end)
        lists["steps"].append(step)
    if b.opset < 10:
        del lists["steps"]
    return b.add_listed("Slice", x, 10, lists)


def pad(b, x):
    mode = b.pick("constant", "constant", "edge", "reflect", *["wrap"] * (b.opset >= 19))
    pads = [b.between(0, min(2, size - 1)) for size in x.shape * 2]
    if mode == "constant" and x.shape[-1] > 1 and b.chance(0.3):
        pads[-1] = -1
    value = b.pick(None, 1.5) if mode == "constant" else None
    if b.opset < 11:
        return b.add("Pad", x, pads=pads, mode=mode, value=value)
    return b.add("Pad", x, ints(*pads), value and np.float32(value), mode=mode)


def gather(b, x):
    axis = any_axis(b, x)
    length = x.shape[axis]
    shape = b.pick((3,), (2, 2), *[()] * (x.rank > 1))
    dtype = b.pick(np.int32, np.int64)
    low = -length if b.opset >= 11 else 0
    values = [np.asarray(b.rng.integers(low, length, shape), dtype) for _ in b.samples]
    return b.add("Gather", x, b.input(values) if b.chance() else values[0], axis=axis)


def repeat(b, x):
    if b.opset >= 8 and b.chance():
        return b.add("Expand", x, ints(*[b.between(1, 3) if n == 1 else 1 for n in x.shape]))
    return b.add("Tile", x, ints(*[b.pick(1, 1, 2) for _ in x.shape]))


def where(b, x):
    """The condition comes from an input, since rounding could flip one from a computed value."""
    if b.opset < 12:
        return None
    probe = b.float_input(broadcastable(b, x.shape))
    compare = b.pick("Less", "Greater", "LessOrEqual", "GreaterOrEqual")
    condition = b.add(compare, probe, np.float32(0.2))
    if b.chance():
        mask = b.add("Cast", b.add("Relu", probe), to=data_type(bool))
        condition = b.add(b.pick("And", "Or", "Xor"), b.add("Not", condition), mask)
    return b.add("Where", condition, x, constant_or_input(b, broadcastable(b, x.shape)))


def no_op(b, x):
    return b.add(b.pick("Identity", "Dropout"), x)


LAYERS = [
    *[activation, conv, gemm] * 4,
    *[binary, scale, pool, matmul, softmax, reduce] * 2,
    *[bounded, prelu, positive_function, residual, batch_norm, layer_norm, channel_norm],
    *[normalize, scaler, global_pool, flatten, reshape, squeeze, transpose, concat, split],
    *[slice_, pad, gather, repeat, where, no_op],
]
