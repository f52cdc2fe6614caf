# SPDX-License-Identifier: BSD-3-Clause
"""Random operators. A recipe adds one to a graph, after a 4-D tensor x, and returns its results."""

from dataclasses import dataclass

import numpy as np
from builder import Graph, Operator, Tensor, constant, ints, options

FLOAT, INT8, UINT8 = (np.dtype(name) for name in ("float32", "int8", "uint8"))
RECIPES = {}


@dataclass
class Recipe:
    build: object
    dtypes: tuple
    # A step function turns rounding noise into any error, and some kernels need a narrow domain.
    # Those take only a model's input, and end the model.
    stands_alone: bool
    int8_lsb: int  # By which a result may differ, where no sound reference kernel exists.


def recipe(names, dtypes=(FLOAT, INT8, UINT8), stands_alone=False, int8_lsb=0):
    def register(function):
        for name in names.split():
            RECIPES[name] = Recipe(function, dtypes, stands_alone, int8_lsb)
        return function

    return register


class RandomGraph(Graph):
    def __init__(self, seed, dtype):
        super().__init__()
        self.rng = np.random.default_rng(seed)
        self.dtype = dtype
        self.sources = []  # For each input, a function that draws a value.

    def int(self, low, high):
        return int(self.rng.integers(low, high + 1))

    def pick(self, *choices):
        return choices[self.int(0, len(choices) - 1)]

    def values(self, shape, dtype=None):
        dtype = dtype or self.dtype
        if dtype == FLOAT:
            return self.rng.normal(size=shape).astype(FLOAT)
        limits = np.iinfo(dtype)
        return self.rng.integers(limits.min, limits.max + 1, shape).astype(dtype)

    def format(self, scale, zero_point=None, exact=False):
        """A tensor to be like. The zero point is given as for int8."""
        if self.dtype == FLOAT:
            return Tensor(np.zeros(1, FLOAT))
        if zero_point is None:
            zero_point = self.pick(self.int(-128, 127), self.int(-20, 20), self.int(-20, 20), -128)
        scale = np.float32(scale if exact else scale * self.rng.uniform(0.6, 1.6))
        return Tensor(np.zeros(1, self.dtype), scale, zero_point + 128 * (self.dtype == UINT8))

    def fed(self, source, scale=None, zero_point=0):
        self.sources.append(source)
        return self.input(source(), scale, zero_point)

    def new_input(self, shape, like=None):
        like = like or self.format(self.pick(0.01, 0.03, 0.08))
        return self.fed(lambda: self.values(shape, like.dtype), like.scale, like.zero_point)

    def operand(self, shape, like=None):
        """A constant or another input."""
        if self.int(0, 1):
            return self.new_input(shape, like)
        like = like or self.format(0.02)
        return constant(self.values(shape), None, like.scale, like.zero_point)

    def reshape(self, x, shape):
        return self.add("RESHAPE", [x, ints(shape)])

    def activation(self):
        return self.pick(0, 0, 1, 2, 3)

    def weights(self, x, shape, axis):
        """Weights and bias for a layer, and the format of its result."""
        channels = shape[axis]
        depth = np.prod(shape) / channels
        if self.dtype == FLOAT:
            weights = constant(self.values(shape) / np.sqrt(depth), FLOAT)
            return weights, constant(self.values(channels)), x
        per_channel = self.dtype == INT8 and self.int(0, 2) > 0
        scale = np.float32(self.rng.uniform(0.5, 2, channels if per_channel else 1) / 100)
        zero_point = self.int(100, 156) if self.dtype == UINT8 else 0
        weights = constant(self.values(shape).clip(-127, None), None, scale, zero_point, axis)
        bias = constant(self.rng.integers(-9000, 9000, channels), np.int32, x.scale * scale)
        return weights, bias, self.format(x.scale * 1.5 * np.sqrt(depth))


def scale_of(x):
    return x.scale or 1


def broadcast_shape(g, shape):
    if g.int(0, 2) == 0:
        return shape
    return tuple(g.pick(1, dim) if dim > 1 else g.pick(1, 1, 3) for dim in shape)[g.int(0, 4) :]


@recipe("FULLY_CONNECTED")
def dense(g, name, x):
    keep = g.pick(False, True)
    depth = x.shape[-1] if keep else g.pick(x.shape[-1], x.value.size)
    weights, bias, like = g.weights(x, (g.pick(1, 2, 7, 17, 33), depth), 0)
    table = options("FullyConnected", fusedActivationFunction=g.activation(), keepNumDims=keep)
    return g.add(name, [x, weights, g.pick(bias, bias, None)], table, like)


def window(g, x, dilates):
    """Options that fit x, and the size of the window."""
    fields, size = {"padding": g.int(0, 1), "fusedActivationFunction": g.activation()}, []
    for axis, length in zip("HW", x.shape[1:3], strict=True):
        fields[f"stride{axis}"] = g.pick(1, 1, 2, 3)
        dilation = g.pick(1, 1, 2, 3) if dilates else 1
        if dilates:
            fields[f"dilation{axis}Factor"] = dilation
        size.append(g.int(1, min(4, (length - 1) // dilation + 1) if fields["padding"] else 4))
    return fields, size


@recipe("CONV_2D")
def convolution(g, name, x):
    fields, size = window(g, x, True)
    channels = x.shape[3]
    groups = g.pick(1, g.pick(*(n for n in range(1, 6) if channels % n == 0)))
    shape = (groups * g.pick(1, 3, 5, 8, 18), *size, channels // groups)
    weights, bias, like = g.weights(x, shape, 0)
    return g.add(name, [x, weights, bias], options("Conv2D", **fields), like)


@recipe("DEPTHWISE_CONV_2D")
def depthwise(g, name, x):
    fields, size = window(g, x, True)
    multiplier = g.pick(1, 1, 2, 3)
    weights, bias, like = g.weights(x, (1, *size, x.shape[3] * multiplier), 3)
    table = options("DepthwiseConv2D", depthMultiplier=multiplier, **fields)
    return g.add(name, [x, weights, bias], table, like)


@recipe("MAX_POOL_2D AVERAGE_POOL_2D")
def pool(g, name, x):
    fields, (height, width) = window(g, x, False)
    return g.add(name, [x], options("Pool2D", filterHeight=height, filterWidth=width, **fields))


@recipe("BATCH_MATMUL", (FLOAT, INT8))
def matmul(g, name, x):
    flip_x, flip_y = g.pick(False, True), g.pick(False, True)
    depth = x.shape[2 if flip_x else 3]
    shape = (depth, g.pick(1, 4, depth))[:: -1 if flip_y else 1]
    # The reference misreads transposed matrices that share one other operand, as NumPy shows.
    batch = x.shape[:2] if flip_x else g.pick((), (), (x.shape[1],), (1, 1))
    y = g.operand(batch + shape)
    like = g.format(scale_of(x) * scale_of(y) * 150 * np.sqrt(depth))
    return g.add(name, [x, y], options("BatchMatMul", adjX=flip_x, adjY=flip_y), like)


@recipe("ADD SUB MUL")
def arithmetic(g, name, x):
    y = g.operand(broadcast_shape(g, x.shape))
    scale = scale_of(x) * scale_of(y) * 100 if name == "MUL" else scale_of(x) + scale_of(y)
    table = options(name.title(), fusedActivationFunction=g.activation())
    return g.add(name, g.pick([x, y], [y, x]), table, g.format(scale))


@recipe("DIV", (FLOAT,))
def divide(g, name, x):
    y = constant(g.rng.uniform(0.5, 2, broadcast_shape(g, x.shape)), FLOAT)
    return g.add(name, [x, y], options("Div", fusedActivationFunction=g.activation()))


@recipe("MAXIMUM MINIMUM")
def extreme(g, name, x):
    return g.add(name, [x, g.operand(broadcast_shape(g, x.shape), x)])


@recipe("SQUARED_DIFFERENCE", (FLOAT, INT8))
def squared_difference(g, name, x):
    y = g.operand(broadcast_shape(g, x.shape))
    return g.add(name, [x, y], like=g.format((scale_of(x) + scale_of(y)) ** 2 * 60, -128))


@recipe("ADD_N", (FLOAT,))
def add_n(g, name, x):
    return g.add(name, [x, g.new_input(x.shape), x])


@recipe("RELU RELU6 RELU_N1_TO_1 RELU_0_TO_1 HARD_SWISH GELU LEAKY_RELU")
@recipe("ABS", (FLOAT, INT8))
@recipe("ELU", (FLOAT, INT8), stands_alone=True)
@recipe("NEG SQUARE", (FLOAT,))
def activation(g, name, x):
    table = {
        "LEAKY_RELU": options("LeakyRelu", alpha=g.pick(0.01, 0.2, 0.3, 1.5)),
        "GELU": options("Gelu", approximate=g.pick(False, True)),
    }
    return g.add(name, [x], table.get(name), g.pick(x, g.format(scale_of(x) * 0.7)))


@recipe("PRELU")
def prelu(g, name, x):
    like = g.format(0.004)
    alpha = constant(g.values(g.pick(x.shape[1:], x.shape[3:])), None, like.scale, like.zero_point)
    return g.add(name, [x, alpha], like=g.format(scale_of(x)))


@recipe("LOGISTIC TANH SOFTMAX")
def squash(g, name, x):
    like = g.format(1 / 128, 0, True) if name == "TANH" else g.format(1 / 256, -128, True)
    table = options("Softmax", beta=g.pick(1, 1, 0.5, 2.5)) if name == "SOFTMAX" else None
    return g.add(name, [x], table, like)


@recipe("LOG_SOFTMAX L2_NORMALIZATION", (FLOAT, INT8))
def normalize(g, name, x):
    if name == "LOG_SOFTMAX":
        return g.add(name, [x], like=g.format(1 / 16, 127, True))
    return g.add(name, [x], options("L2Norm"), g.format(1 / 128, 0, True))


@recipe("EXP LOG RSQRT", (FLOAT, INT8), stands_alone=True)
@recipe("SQRT POW", (FLOAT,), stands_alone=True)
def of_positive(g, name, x):
    if g.dtype == FLOAT:
        x = g.add("ADD", [g.add("ABS", [x]), constant(0.1, FLOAT)])
    else:
        x.zero_point = -128
    exponent = [constant(g.pick(2, 3, 0.5, 1.5, -1, -2), FLOAT)] if name == "POW" else []
    return g.add(name, [x, *exponent], like=g.format(0.03))


@recipe("MEAN REDUCE_MAX REDUCE_MIN")
@recipe("SUM", stands_alone=True, int8_lsb=1)
def reduce(g, name, x):
    axes = g.pick([1, 2], [1], [-1], [2, 1, 1], [1, 3], [0, 1, 2, 3], [2])
    like = x
    # At its input's scale, the reference's SUM wraps around where qdev saturates.
    if name == "SUM" or (name == "MEAN" and g.int(0, 3)):
        like = g.format(scale_of(x) * (0.6 if name == "MEAN" else 4))
    return g.add(name, [x, ints(axes)], options("Reducer", keepDims=g.pick(False, True)), like)


@recipe("ARG_MAX ARG_MIN", stands_alone=True)
def arg_extreme(g, name, x):
    dtype, code = g.pick((np.int32, 2), (np.int64, 4))
    table = options(name.title().replace("_", ""), outputType=code)
    return g.add(name, [x, ints(g.int(-4, 3))], table, Tensor(np.zeros(1, dtype)))


@recipe("FLOOR CEIL ROUND SIGN", (FLOAT,), stands_alone=True)
def whole(g, name, x):
    return g.add(name, [g.add("MUL", [x, constant(4, FLOAT)])])


@recipe("FLOOR_DIV FLOOR_MOD", (FLOAT,), stands_alone=True)
def floored(g, name, x):
    dtype, shape = g.pick(FLOAT, np.dtype(np.int32)), broadcast_shape(g, x.shape)
    x = g.add("CAST", [g.add("MUL", [x, constant(32, FLOAT)])], like=Tensor(np.zeros(1, dtype)))
    return g.add(name, [x, constant(g.rng.choice([-7.5, -2, 1, 3.25], shape), dtype)])


@recipe("CUMSUM", (FLOAT,), stands_alone=True)
def running_sum(g, name, x):
    table = options("Cumsum", exclusive=g.pick(False, True), reverse=g.pick(False, True))
    return g.add(name, [x, ints(g.int(-4, 3))], table)


@recipe("TOPK_V2", stands_alone=True)
def top_k(g, name, x):
    k = ints(g.int(1, x.shape[3]))
    results = [Tensor(np.zeros((), x.dtype), x.scale, x.zero_point), Tensor(np.zeros((), np.int32))]
    for result in results:
        result.value = np.zeros((*x.shape[:3], k.value), result.dtype)
    g.operators.append(Operator(name, [x, k], results))
    return results[::-1]


@recipe("QUANTIZE", (INT8, UINT8))
def requantize(g, name, x):
    g.dtype = g.pick(INT8, UINT8)
    if g.int(0, 1):
        x = g.add("DEQUANTIZE", [x], like=Tensor(np.zeros(1, FLOAT)))
    return g.add(name, [x], like=g.format(x.scale or 0.03, exact=g.pick(False, True)))


@recipe("CAST", (FLOAT,), stands_alone=True)
def cast(g, name, x):
    x = g.add("MUL", [x, constant(g.pick(1, 20), FLOAT)])
    x = g.add(name, [x], like=Tensor(np.zeros(1, g.pick(np.int32, np.int64, np.int16))))
    return g.add(name, [x], like=Tensor(np.zeros(1, g.pick(FLOAT, bool, np.uint8, np.int32))))


@recipe("EQUAL NOT_EQUAL LESS LESS_EQUAL GREATER GREATER_EQUAL", (FLOAT, INT8), stands_alone=True)
def compare(g, name, x):
    truth = Tensor(np.zeros(1, bool))
    y = g.pick(g.operand(broadcast_shape(g, x.shape), x), g.add("REVERSE_V2", [x, ints([3])]))
    return g.add(name, [x, y], like=truth)


@recipe("LOGICAL_AND LOGICAL_OR LOGICAL_NOT REDUCE_ANY REDUCE_ALL", (FLOAT,), stands_alone=True)
def logical(g, name, x):
    a = g.fed(lambda: g.values(x.shape) > 0)
    if name.startswith("REDUCE"):
        return g.add(name, [a, ints([1])], options("Reducer"))
    return g.add(name, [a] if name == "LOGICAL_NOT" else [a, compare(g, "LESS", x)])


@recipe("SELECT SELECT_V2", (FLOAT, INT8))
def select(g, name, x):
    shapes = g.pick(x.shape, x.shape[:1]), x.shape
    if name == "SELECT_V2":
        shapes = x.shape[g.int(0, 3) :], broadcast_shape(g, x.shape)
    condition = g.fed(lambda: g.rng.random(shapes[0]) < 0.5)
    result = g.add(name, [condition, x, g.operand(shapes[1], x)], like=x)
    # For a single element, the kernel keeps whatever shape the file declares.
    if result.value.size == 1:
        result.value = result.value.reshape(x.shape)
    return result


@recipe("ONE_HOT", (FLOAT,), stands_alone=True)
def one_hot(g, name, x):
    indices = g.fed(lambda: g.rng.integers(-1, 6, x.shape[1:3], np.int32))
    inputs = [indices, ints(5), constant(2.5, FLOAT), constant(-1, FLOAT)]
    return g.add(name, inputs, options("OneHot", axis=g.int(-1, 2)), x)


@recipe("TRANSPOSE")
def transpose(g, name, x):
    return g.add(name, [x, ints(g.rng.permutation(4))])


@recipe("SQUEEZE")
def squeeze(g, name, x):
    axis = g.int(-5, 4)
    x = g.add("EXPAND_DIMS", [x, ints(axis)])
    return g.add(name, [x], options("Squeeze", squeezeDims=g.pick([axis], None)))


@recipe("RESHAPE")
def reshape(g, name, x):
    if g.int(0, 1):
        return g.add(name, [x], options("Reshape", newShape=[-1, x.shape[1]]))
    shape = g.add("SHAPE", [x], options("Shape", outType=2), ints(0))
    half = g.add("FLOOR_DIV", [g.add("RANK", [x], like=shape), ints(2)])
    axes = g.add("RANGE", [g.add("FLOOR_MOD", [ints(-7), half]), ints(4), ints(2)])
    dims = g.add("GATHER", [shape, axes], options("Gather"))
    size = g.add("REDUCE_PROD", [dims, ints([0])], options("Reducer"))
    dims = g.add("PACK", [ints(-1), size], options("Pack", valuesCount=2))
    return g.add(name, [x, dims])


@recipe("CONCATENATION")
def concatenate(g, name, x):
    axis, parts = g.int(-4, 3), [x]
    for _ in range(g.int(1, 3)):
        shape = list(x.shape)
        shape[axis] = g.int(1, 5)
        # Only the uint8 kernel takes parts with other scales.
        parts.append(g.operand(tuple(shape), g.pick(x, None) if g.dtype == UINT8 else x))
    return g.add(name, parts[:: g.pick(1, -1)], options("Concatenation", axis=axis), x)


@recipe("PACK")
def stack(g, name, x):
    table = options("Pack", valuesCount=3, axis=g.int(-5, 4))
    return g.add(name, [x, g.operand(x.shape, x), x], table)


@recipe("SPLIT SPLIT_V UNPACK")
def split(g, name, x):
    axis = g.pick(1, 2, -2, -3)
    length = x.shape[axis]
    if name == "UNPACK" and length <= 8:
        return g.add(name, [x], options("Unpack", num=length, axis=axis), count=length)
    if name == "SPLIT_V" and length > 1:
        sizes = ints([-1, g.int(1, length - 1)][:: g.pick(1, -1)])
        return g.add(name, [x, sizes, ints(axis)], options("SplitV", numSplits=2), count=2)
    count = max(n for n in range(1, 5) if length % n == 0)
    return g.add("SPLIT", [ints(axis), x], options("Split", numSplits=count), x, count)


@recipe("SLICE")
def plain_slice(g, name, x):
    begin = [g.int(0, dim // 2) for dim in x.shape]
    size = [g.pick(-1, g.int(1, dim - at)) for dim, at in zip(x.shape, begin, strict=True)]
    return g.add(name, [x, ints(begin), ints(size)])


@recipe("STRIDED_SLICE")
def strided_slice(g, name, x):
    entries = []
    for dim in x.shape:
        low = g.int(0, dim // 2)
        high, step = g.int(low, dim - 1), g.pick(1, 1, 2, 3, -1, -2)
        begin, end = (low, g.pick(high + 1, 99)) if step > 0 else (high, low - 1 - dim)
        mask = g.pick("", "", "beginMask", "endMask", "shrinkAxisMask")
        step = 1 if mask == "shrinkAxisMask" else step
        entries.append((g.pick(begin, begin - dim), end, step, mask))
    at = g.int(0, 2)
    form = g.pick("", "ellipsisMask", "newAxisMask")
    if form:
        entries[at : at + 2 * (form == "ellipsisMask")] = [(0, 0, 1, form)]
    masks = {}
    for place, (*_, mask) in enumerate(entries):
        if mask:
            masks[mask] = masks.get(mask, 0) | 1 << place
    bounds = [ints([entry[i] for entry in entries]) for i in range(3)]
    return g.add(name, [x, *bounds], options("StridedSlice", **masks))


@recipe("PAD PADV2 MIRROR_PAD")
def pad(g, name, x):
    mirrors = name == "MIRROR_PAD"
    amounts = [[g.int(0, min(2, dim - mirrors)) for _ in range(2)] for dim in x.shape]
    fill = [constant(g.values(1), None, x.scale, x.zero_point)] if name == "PADV2" else []
    table = options("MirrorPad", mode=g.int(0, 1)) if mirrors else None
    return g.add(name, [x, ints(amounts), *fill], table)


@recipe("GATHER")
def gather(g, name, x):
    axis, shape, dtype = g.int(-3, 3), g.pick((), (3,), (2, 2)), g.pick(np.int32, np.int64)

    def source():
        return np.array(g.rng.integers(0, x.shape[axis], shape), dtype)

    indices = g.fed(source) if g.int(0, 1) else constant(source())
    return g.add(name, [x, indices], options("Gather", axis=axis))


@recipe("EMBEDDING_LOOKUP", (FLOAT,), stands_alone=True)
def embedding(g, name, x):
    shape = (11, x.shape[3])
    rows = g.rng.uniform(0.01, 0.02, g.pick(1, 11))
    table = g.pick(
        constant(g.values(shape)), constant(g.rng.integers(-127, 128, shape), INT8, rows)
    )
    return g.add(name, [g.fed(lambda: g.rng.integers(0, 11, 5, np.int32)), table], like=x)


@recipe("TILE")
def tile(g, name, x):
    return g.add(name, [x, ints([g.pick(1, 1, 2, 3) for _ in range(4)])])


@recipe("BROADCAST_TO FILL ZEROS_LIKE", (FLOAT,))
def broadcast(g, name, x):
    shape = g.add("BROADCAST_ARGS", [ints(x.shape), ints([2, 1, 1, 1, 1])])
    inputs = {"BROADCAST_TO": [x, shape], "FILL": [shape, g.operand(())], "ZEROS_LIKE": [x]}
    return g.add("ADD", [x, g.add(name, inputs[name], like=x)])


@recipe("RESIZE_NEAREST_NEIGHBOR")
def resize(g, name, x):
    mode = g.pick({}, {"alignCorners": True}, {"halfPixelCenters": True})
    return g.add(
        name, [x, ints([g.int(1, 9), g.int(1, 9)])], options("ResizeNearestNeighbor", **mode)
    )


@recipe("SPACE_TO_BATCH_ND")
def space_to_batch(g, name, x):
    if g.int(0, 1):
        x = g.reshape(x, (x.shape[0], -1, x.shape[3]))
    block = [g.int(1, 3) for _ in x.shape[1:-1]]
    amounts = [[1, -(dim + 1) % n] for dim, n in zip(x.shape[1:-1], block, strict=True)]
    x = g.add(name, [x, ints(block), ints(amounts)])
    return [x, g.add("BATCH_TO_SPACE_ND", [x, ints(block), ints([a[::-1] for a in amounts])])]


@recipe("DEPTH_TO_SPACE")
def depth_to_space(g, name, x):
    x = g.add("CONCATENATION", [x, x, x, g.operand(x.shape, x)], options("Concatenation", axis=3))
    x = g.add(name, [x], options("DepthToSpace", blockSize=2))
    flipped = g.add("TRANSPOSE", [x, ints([0, 2, 1, 3])])
    return [x, g.add("SPACE_TO_DEPTH", [flipped], options("SpaceToDepth", blockSize=2))]
