#!/usr/bin/env python3
# SPDX-License-Identifier: BSD-3-Clause
"""Models made to hit what random ones miss: rounding, extremes, rare encodings and damage."""

import struct
import sys

import cases
import flatbuffers
import ml_dtypes
import numpy as np
from builder import Graph, Operator, Tensor, constant, ints, options, pack, schema, write_case

RNG = np.random.default_rng(1)
EVERY_BYTE = np.arange(256, dtype=np.uint8).reshape(1, 256)
CHANNELS = 32
LAYERS = ("FULLY_CONNECTED", "CONV_2D", "DEPTHWISE_CONV_2D")


def like(dtype, scale=None, zero_point=0):
    return Tensor(np.zeros(1, dtype), scale, zero_point)


def middle(dtype):
    return 128 if dtype == np.uint8 else 0


def layer(name, x, weights, bias, scales, zero_points):
    """A layer on one pixel. The weights are a matrix, or a vector for a depthwise layer."""
    g, steps = Graph(), {"strideW": 1, "strideH": 1}
    table, shape, axis = {
        "FULLY_CONNECTED": (options("FullyConnected"), weights.shape, 0),
        "CONV_2D": (options("Conv2D", **steps), (len(weights), 1, 1, -1), 0),
        "DEPTHWISE_CONV_2D": (options("DepthwiseConv2D", **steps), (1, 1, 1, -1), 3),
    }[name]
    inputs = [
        g.input(x.reshape(1, 1, 1, -1), scales[0], zero_points[0]),
        constant(weights.reshape(shape), None, scales[1], zero_points[1], axis),
        constant(bias, np.int32, scales[0] * scales[1]),
    ]
    g.outputs = [g.add(name, inputs, table, like(x.dtype, scales[2], zero_points[2]))]
    return g


def requantize(sums, multiplier):
    """TFLite's double rounding, for positive sums and a multiplier below a half."""
    fraction, exponent = np.frexp(multiplier)
    high = (sums * round(fraction * 2**31) + 2**30) >> 31
    return (high + (1 << (-int(exponent) - 1))) >> -int(exponent)


def telling_sums():
    """Scales, and sums whose result depends on whether s_in * s_w is rounded to float32."""
    while True:
        s_in, s_w, s_out = np.float32(RNG.uniform(1, 2, 3) * (1e-3, 1e-3, 10))
        rounded, exact = float(s_in * s_w) / float(s_out), float(s_in) * float(s_w) / float(s_out)
        ties = ((np.arange(120) + 0.5) / exact).astype(np.int64)
        sums = (ties[:, np.newaxis] + np.arange(-3, 4)).ravel()
        sums = sums[requantize(sums, rounded) != requantize(sums, exact)]
        if len(sums) >= CHANNELS:
            return (s_in, s_w, s_out), sums[-CHANNELS:]


def write_layers(folder):
    for name in LAYERS:
        for dtype, count in ((np.int8, 1), (np.int8, CHANNELS), (np.uint8, 1)):
            case, zero = f"{name.lower()}-{dtype.__name__}-{count}", middle(dtype)
            shape = CHANNELS if name == "DEPTHWISE_CONV_2D" else (CHANNELS, CHANNELS)
            (s_in, s_w, s_out), sums = telling_sums()
            x, scales = np.zeros(CHANNELS, dtype), (s_in, np.full(count, s_w), s_out)
            g = layer(name, x, np.full(shape, zero, dtype), sums, scales, [zero] * 3)
            write_case(folder / f"formula-{case}", g.file(), [[g.inputs[0].value]])

            # Pairs of products that saturate 16 bits, under multipliers from tiny to large.
            low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
            for power in (-40, -31, -14, -1, 0, 1, 9):
                weights = RNG.choice([low + 1, high, high, zero + 1], shape).astype(dtype)
                weights[:2] = high
                scales = np.float32(1), np.full(count, 2.0**power, np.float32), np.float32(1)
                bias = RNG.integers(-99, 99, CHANNELS)
                g = layer(name, x, weights, bias, scales, [low, zero, zero])
                pixels = [np.full(CHANNELS, high), *(low + (RNG.random((7, CHANNELS)) < 0.1))]
                samples = [[pixel.astype(dtype).reshape(1, 1, 1, -1)] for pixel in pixels]
                write_case(folder / f"extreme-{case}-{power}", g.file(), samples, ["precise off"])


def write_tables(folder):
    """Every input of each int8 function, under many scales. Each model has an output for each."""
    fixed = {"LOGISTIC": (1 / 256, -128), "TANH": (1 / 128, 0)}
    tables = {"LEAKY_RELU": options("LeakyRelu", alpha=0.3), "GELU": options("Gelu")}
    for name in (*fixed, *tables, "HARD_SWISH", "RELU6", "ABS", "EXP", "LOG", "RSQRT", "QUANTIZE"):
        g = Graph()
        for _ in range(16):
            scale = np.float32(10 ** RNG.uniform(-2.5, -1))
            zero_point = -128 if name in ("LOG", "RSQRT") else int(RNG.integers(-128, 128))
            x = g.input(EVERY_BYTE.view(np.int8), scale, zero_point)
            result = fixed.get(name, (scale * RNG.uniform(0.3, 3), int(RNG.integers(-128, 128))))
            g.outputs.append(g.add(name, [x], tables.get(name), like(np.int8, *result)))
        samples = [[x.value for x in g.inputs]]
        write_case(folder / f"table-{name.lower()}", g.file(), samples, ["precise off"])


def dense_graph(weights=None):
    g = Graph()
    x = g.input(RNG.normal(size=(1, 6)).astype(np.float32))
    weights = weights or constant(RNG.normal(size=(3, 6)), np.float32)
    result = Tensor(np.zeros((1, 3), np.float32))
    g.operators = [Operator("FULLY_CONNECTED", [x, weights], [result], options("FullyConnected"))]
    g.outputs = [result]
    return g


def write_encodings(folder):
    """Files that say the same as a plain one in another way."""
    values = RNG.integers(-7, 8, (3, 6))
    plain = dense_graph(constant(values * 0.25, np.float32))
    samples = [[plain.inputs[0].value]]

    def same(name, file):
        write_case(folder / name, file, samples, reference=plain.file())

    same("weights-uint8", dense_graph(constant(values.astype(np.uint8), None, 0.25)).file())

    model = dense_graph(constant(values, np.int8, 0.25)).model()
    nibbles = values.astype(np.uint8).ravel() & 15
    model.buffers[1].data = nibbles[::2] | nibbles[1::2] << 4
    model.subgraphs[0].tensors[1].type = schema.TensorType.INT4
    same("weights-int4", pack(model))

    for dtype in (np.float16, ml_dtypes.bfloat16):
        g = dense_graph(Tensor(np.zeros(values.shape, np.float32)))
        narrow, wide = constant(values * 0.25, dtype), g.operators[0].inputs[1]
        g.operators.insert(0, Operator("DEQUANTIZE", [narrow], [wide]))
        same(f"weights-{dtype.__name__}", g.file())

    model = plain.model()
    buffer = model.buffers[1]
    data, buffer.data = buffer.data.tobytes(), None
    buffer.offset, buffer.size = 1001, len(data)
    same("weights-by-offset", pack(model).ljust(buffer.offset, b"\0") + data)

    model = plain.model()
    model.subgraphs[0].tensors[2].shape = [1, 1]
    model.subgraphs[0].tensors[2].shapeSignature = [-1, -1]
    same("output-of-unknown-shape", pack(model))

    # With a free batch, the converter declares 1 for a first dimension that is a multiple of it.
    g = Graph()
    g.outputs = [g.add("RESHAPE", [g.input(samples[0][0]), ints([-1, 3])])]
    model = g.model()
    model.subgraphs[0].tensors[2].shape = [1, 3]
    model.subgraphs[0].tensors[2].shapeSignature = [-1, 3]
    write_case(folder / "output-of-two-rows", pack(model), samples, reference=g.file())

    for activation, bias in ((0, []), (1, []), (3, [constant([1, -2, 3], np.float32)])):
        g = Graph()
        x, weights = g.input(samples[0][0]), g.input(np.float32(values))
        table = options("FullyConnected", fusedActivationFunction=activation)
        g.outputs = [g.add("FULLY_CONNECTED", [x, weights, *bias], table)]
        write_case(folder / f"weights-computed-{activation}", g.file(), [[x.value, weights.value]])


class LaterDenseOptions(schema.FullyConnectedOptionsT):
    """With quant_spec, which came after this release of the schema."""

    def Pack(self, builder):
        spec = builder.CreateByteVector(b"spec")
        builder.StartObject(6)
        builder.PrependUOffsetTRelativeSlot(5, spec, 0)
        return builder.EndObject()


def write_later_option(folder):
    model = dense_graph().model()
    model.subgraphs[0].operators[0].builtinOptions = LaterDenseOptions()
    cases.write(folder / "later-option", pack(model), expect=["unsupported it sets option 5"])


def write_free_axes(folder):
    x = RNG.normal(size=(1, 6, 2)).astype(np.float32)
    g = Graph()
    g.outputs = [g.add("MEAN", [g.input(x), ints([1])], options("Reducer"))]
    for name, signature, expect in (
        ("batch", [-1, 6, 2], []),
        ("fixed", [-1, -1, 2], ["dim 1:6"]),
        ("time", [1, -1, 2], ["unsupported dimension 1 is free"]),
        ("remedy", [-1, -1, 2], ["unsupported the devarg dim=1:N"]),
    ):
        model = g.model()
        port = model.subgraphs[0].tensors[0]
        port.shape, port.shapeSignature = [abs(dim) for dim in signature], signature
        if name in ("batch", "fixed"):
            write_case(folder / f"free-{name}", pack(model), [[x]], expect, g.file())
        else:
            cases.write(folder / f"free-{name}", pack(model), expect=expect)


def author_metadata(**fields):
    """The table ModelMetadata of TFLite's support library."""
    builder = flatbuffers.Builder()
    texts = [builder.CreateString(fields.get(key, "")) for key in ("name", "about", "version")]
    builder.StartObject(len(texts))
    for number, text in enumerate(texts):
        builder.PrependUOffsetTRelativeSlot(number, text, 0)
    builder.Finish(builder.EndObject(), b"M001")
    return bytes(builder.Output())


def write_metadata(folder):
    g = dense_graph()
    model = g.model()
    model.description, model.metadata = "By hand", []
    for name, data in {
        "TFLITE_METADATA": author_metadata(name="Scans", version="v3"),
        "CONVERSION_METADATA": b"damaged",
        "min_runtime_version": b"1.5.0\0\0\0",
        "binary": b"\1\2\3",
    }.items():
        model.metadata.append(schema.MetadataT())
        model.metadata[-1].name, model.metadata[-1].buffer = name, len(model.buffers)
        model.buffers.append(schema.BufferT())
        model.buffers[-1].data = np.frombuffer(data, np.uint8)
    pairs = ["name Scans", "version v3", "producer By hand", "min_runtime_version 1.5.0", "binary"]
    expect = [f"metadata {pair}" for pair in pairs]
    write_case(folder / "metadata", pack(model), [[g.inputs[0].value]], expect, g.file())


def write_picks(folder):
    x = RNG.normal(size=(2, 4, 3)).astype(np.float32)
    for name, indices, table in (
        ("GATHER", [[3, 0], [1, 1]], options("Gather", axis=1, batchDims=1)),
        ("GATHER_ND", [[1, 3], [0, 2], [1, 0]], None),
        ("REVERSE_SEQUENCE", [3, 4], options("ReverseSequence", seqDim=1)),
    ):
        g = Graph()
        g.outputs = [g.add(name, [g.input(x), g.input(np.int32(indices))], table)]
        write_case(folder / f"pick-{name.lower()}", g.file(), [[x, np.int32(indices)]])


def write_wide_pools(folder):
    """Windows that reach far outside the image, up to one that could not be walked."""
    for name in ("MAX_POOL_2D", "AVERAGE_POOL_2D"):
        for height, width in ((12, 11), (2**20, 16), (9, 2**30)):
            g = Graph()
            x = g.input(RNG.integers(-128, 128, (1, 5, 7, 3), np.int8), 0.1)
            # The reference keeps its padding in 16 bits, and 99 covers as much of the image.
            table = options("Pool2D", strideH=2, strideW=1)
            table.filterHeight, table.filterWidth = min(height, 99), min(width, 99)
            g.outputs = [g.add(name, [x], table)]
            reference, case = g.file(), folder / f"wide-{name.lower()}-{height}"
            table.filterHeight, table.filterWidth = height, width
            write_case(case, g.file(), [[x.value]], reference=reference)


def write_nan_extremes(folder):
    """As in NumPy, a NaN at any place makes the result NaN. The last row has none."""
    rows = np.random.default_rng(2).normal(size=(38, 1, 1, 37, 1)).astype(np.float32)
    rows[range(37), 0, 0, range(37)] = np.nan
    pool = options("Pool2D", strideH=1, strideW=1, filterHeight=1, filterWidth=37, padding=1)
    keep, half = options("Reducer", keepDims=True), np.float32([0.5])
    for name, operands, table, expected in (
        ("REDUCE_MAX", [ints([2])], keep, rows.max(3, keepdims=True)),
        ("REDUCE_MIN", [ints([2])], keep, rows.min(3, keepdims=True)),
        ("MAX_POOL_2D", [], pool, rows.max(3, keepdims=True)),
        ("MAXIMUM", [constant(half)], None, np.maximum(rows, half)),
        ("MINIMUM", [constant(half)], None, np.minimum(rows, half)),
    ):
        g = Graph()
        g.outputs = [g.add(name, [g.input(rows[0]), *operands], table)]
        inputs, outputs = [[row] for row in rows], [[row] for row in expected]
        cases.write(folder / f"nan-{name.lower()}", g.file(), inputs, outputs, ["scaled 0"])


def write_constant_products(folder):
    """A square matrix has the same shape either way round, so only the results tell."""
    for flipped in (False, True):
        g = Graph()
        x = g.input(RNG.integers(-128, 128, (2, 3, 7), np.int8), 0.05, 9)
        inputs = [x, constant(RNG.integers(-127, 128, (7, 7)), np.int8, 0.01)]
        table = options("BatchMatMul", adjY=flipped)
        g.outputs = [g.add("BATCH_MATMUL", inputs, table, like(np.int8, 0.2, -5))]
        write_case(folder / f"matmul-constant-{flipped}", g.file(), [[x.value]], ["precise 0.3"])


def write_through_float(folder):
    """Quantized operators that qdev computes in float32, and so may be a step off."""
    g = Graph()
    x = g.input(RNG.integers(-32768, 32768, (4, 20), np.int16), 1e-4)
    weights = constant(RNG.integers(-127, 128, (9, 20)), np.int8, 0.01)
    bias = constant(RNG.integers(-(10**6), 10**6, 9), np.int64, 1e-6)
    table = options("FullyConnected", quantizedBiasType=schema.TensorType.INT64)
    g.outputs = [g.add("FULLY_CONNECTED", [x, weights, bias], table, like(np.int16, 5e-4))]
    write_case(folder / "dense-16x8", g.file(), [[x.value]], ["lsb 1"])

    g = Graph()
    # With a larger divisor, the reference returns its lowest value for -0.01.
    x, divisor = g.input(EVERY_BYTE, 0.05, 100), constant([[3], [50]], np.uint8, 0.02)
    g.outputs = [g.add("DIV", [x, divisor], like=like(np.uint8, 0.07, 120))]
    write_case(folder / "div-uint8", g.file(), [[x.value]], ["lsb 1"])


def write_powers(folder):
    x = np.float32([[0.25, 0.5, 1, 2, 3.5, 7]])
    exponents = {"fraction": 0.3, "zero": 0, "ninth": 9, "list": [2, -3, 0.5, 0, 1.7, 3]}
    for name, exponent in exponents.items():
        g = Graph()
        g.outputs = [g.add("POW", [g.input(x), constant(exponent, np.float32)])]
        write_case(folder / f"power-{name}", g.file(), [[x]], ["scaled 0", "relative 1e-5"])


def write_bad_indices(folder):
    g, table = Graph(), np.float32(RNG.normal(size=(5, 3)))
    g.outputs = [g.add("GATHER", [constant(table), g.input(np.int32([0]))], like=like(np.float32))]
    indices = [0, 5, 4, -1, 2**31 - 1, 2]
    inputs, outputs = [[np.int32([i])] for i in indices], [[table[i % 5]] for i in indices]
    cases.write(
        folder / "bad-indices", g.file(), inputs, outputs, ["fails 1", "fails 3", "fails 4"]
    )


def quantized_conv():
    scales = np.float32(0.5), np.full(3, 0.1, np.float32), np.float32(2)
    x, weights = np.zeros(4, np.int8), np.ones((3, 4), np.int8)
    return layer("CONV_2D", x, weights, [1, 2, 3], scales, [0, 0, 0]).model()


# A field of that model, where tensors 0 to 3 are input, weights, bias and result, and a bad value.
DAMAGE = [
    ("model.version", 4, "unsupported schema version is 4"),
    ("model.subgraphs", [], "invalid no subgraph"),
    ("graph.outputs", [], "invalid no output"),
    ("graph.outputs", [9], "invalid no tensor 9"),
    ("graph.inputs", [0, 0], "invalid 't0' is written twice"),
    ("code.builtinCode", -5, "invalid code is negative"),
    ("code.builtinCode", 9999, "unsupported builtin 9999"),
    ("code.version", 9, "unsupported its version 9 is newer than 8"),
    ("op.builtinOptions2Type", 1, "unsupported newer type"),
    ("op.opcodeIndex", 7, "invalid code entry 7"),
    ("op.inputs", [0], "invalid operator 0 (CONV_2D): it has 1 inputs"),
    ("op.inputs", [0, -1], "invalid no tensor -1"),
    ("op.inputs", [3, 1, 2], "invalid cyclic"),
    ("op.inputs", [0, 2], "invalid cannot have rank 1"),
    ("op.outputs", [0], "invalid written twice"),
    ("op.outputs", [3, 3], "invalid it has 2 outputs"),
    ("op.builtinOptionsType", 5, "invalid options are of type 5"),
    ("options.strideW", 0, "invalid the stride is 0"),
    ("options.dilationHFactor", -1, "invalid the dilation is -1"),
    ("options.padding", 2, "invalid padding 2"),
    ("options.fusedActivationFunction", 4, "unsupported TANH"),
    ("options.fusedActivationFunction", 9, "invalid activation 9"),
    ("x.shapeSignature", [-1, 1, -1, 4], "unsupported input 0 (t0): dimension 2 is free"),
    ("x.shape", [1, 1, -7, 4], "invalid dimension -7"),
    ("x.shape", [1] * 9, "unsupported rank 9"),
    ("x.shape", [1, 2**20, 2**20, 4], "unsupported input 0"),
    ("x.shape", [1, 1, 1, 3], "invalid CONV_2D"),
    ("x.type", 5, "unsupported type string"),
    ("x.type", 99, "invalid unknown type 99"),
    ("x.type", 17, "unsupported int4"),
    ("x.quantization.scale", [float("nan")], "invalid scale nan"),
    ("x.quantization.zeroPoint", [300], "invalid 300"),
    ("x.type", 14, "unsupported type variant"),
    ("w.buffer", 8, "invalid buffer 8"),
    ("w.shape", [3, 1, 1, 5], "invalid has 12 bytes, but its shape needs 15"),
    ("w.isVariable", True, "unsupported keeps state"),
    ("w.sparsity", schema.SparsityParametersT(), "unsupported sparse"),
    ("w.quantization", None, "invalid have no scale"),
    ("w.quantization.detailsType", 1, "unsupported custom quantization"),
    ("w.quantization.quantizedDimension", 3, "invalid 3 scales"),
    ("w.quantization.zeroPoint", [0, 0], "invalid 2 zero points"),
    ("bias.type", 0, "invalid bias of a quantized layer is float32"),
    ("y.quantization", None, "invalid has a scale"),
    ("buffer.offset", 2**63, "invalid cut short"),
]


def write_damaged(folder):
    for number, (path, value, expectation) in enumerate(DAMAGE):
        model = quantized_conv()
        graph = model.subgraphs[0]
        parts = dict(zip(("x", "w", "bias", "y"), graph.tensors, strict=True))
        parts |= {"model": model, "graph": graph, "op": graph.operators[0]}
        parts |= {"code": model.operatorCodes[0], "buffer": model.buffers[1]}
        parts["options"] = parts["op"].builtinOptions
        first, *between, last = path.split(".")
        owner = getattr(parts[first], between[0]) if between else parts[first]
        setattr(owner, last, value)
        cases.write(folder / f"damaged-{number}", pack(model), expect=[expectation])
    file = pack(quantized_conv())
    cases.write(folder / "no-root", struct.pack("I", 0) + file[4:], expect=["invalid no root"])


X = Tensor(np.zeros((1, 4, 4, 2), np.float32))
COUNT = Tensor(np.zeros(4, np.int32))
BAD_OPERATORS = [
    ("RESHAPE", [X, COUNT], None, "unsupported input 1 depends on the data"),
    ("RESHAPE", [X, constant([32], np.float32)], None, "invalid not int32"),
    ("RESHAPE", [X, ints([1] * 17)], None, "unsupported 17 entries"),
    ("TRANSPOSE", [X, ints([0, 1])], None, "invalid 2 entries, not 4"),
    ("ADD", [X, COUNT], None, "invalid float32 and the other int32"),
    ("QUANTIZE", [X], None, "invalid has no scale"),
    ("DEQUANTIZE", [COUNT], None, "invalid has no scale"),
    ("CONCATENATION", [X, COUNT], None, "invalid input 1 is int32"),
    ("PACK", [X, COUNT], None, "invalid input 1 has rank 1"),
    ("PAD", [X, ints([[0, -1]] * 4)], None, "invalid padding is -1"),
    ("PAD", [X, ints([[0, 2**31 - 1]] * 4)], None, "unsupported PAD"),
    ("TILE", [X, ints([1, 2**26, 1, 1])], None, "unsupported TILE"),
    ("MIRROR_PAD", [X, ints([[0, 4]] * 4)], None, "invalid cannot mirror"),
    ("SLICE", [X, ints([0, 3, 0, 0]), ints([1, 2, 1, 1])], None, "invalid outside axis 1"),
    ("STRIDED_SLICE", [X, ints([0]), ints([1]), ints([0])], None, "invalid stride of axis 0"),
    ("STRIDED_SLICE", [X, *[ints([1] * 5)] * 3], None, "invalid more than 4 axes"),
    ("SPLIT_V", [X, ints([3]), ints(1)], None, "invalid do not add up"),
    ("SPLIT_V", [X, ints([2, 2]), ints(1)], None, "invalid 2 sizes for 1 outputs"),
    ("GATHER", [X, COUNT], options("Gather", batchDims=1), "unsupported batch_dims 1"),
    ("BROADCAST_TO", [X, ints([1, 4, 4, 3])], None, "invalid broadcast"),
    ("FILL", [ints([-2]), constant(1, np.float32)], None, "invalid dimension is -2"),
    ("FILL", [ints([2**13] * 2), constant(1, np.float32)], None, "unsupported limit"),
    ("RANGE", [ints(0), ints(5), ints(0)], None, "invalid inf values"),
    ("SPACE_TO_BATCH_ND", [X, ints([0, 1]), ints([0] * 4)], None, "invalid block is 0 by 1"),
    ("BATCH_TO_SPACE_ND", [X, ints([1, 1]), ints([3] * 4)], None, "invalid cannot crop"),
    ("FULLY_CONNECTED", [X, X], options("FullyConnected", weightsFormat=1), "unsupported shuffled"),
]


def write_bad_operators(folder):
    for number, (name, inputs, table, expectation) in enumerate(BAD_OPERATORS):
        y = Tensor(X.value)
        file = Graph([X, COUNT], [Operator(name, inputs, [y], table)], [y]).file()
        cases.write(folder / f"bad-{number}-{name.lower()}", file, expect=[expectation])

    names, y = ("SIN", "RELU", "CUSTOM", "SIN", "UNIQUE"), Tensor(X.value)
    model = Graph([X], [Operator(name, [X], [y]) for name in names], [y]).model()
    model.operatorCodes[2].customCode = "Flex\n%s"
    expect = ["unsupported unsupported operators: SIN, custom 'Flex?%s', UNIQUE"]
    expect += [cases.port(kind, "float32", X.shape) for kind in ("input", "output")]
    cases.write(folder / "several-unsupported", pack(model), expect=expect)

    a, b = Tensor(X.value), Tensor(X.value)
    cycle = Graph([X], [Operator("ADD", [X, b], [a]), Operator("RELU", [a], [b])], [b])
    cases.write(folder / "cycle", cycle.file(), expect=["invalid cyclic"])


def main():
    folder = cases.fresh_folder("tflite-special")
    write_layers(folder)
    write_tables(folder)
    write_encodings(folder)
    write_later_option(folder)
    write_free_axes(folder)
    write_metadata(folder)
    write_picks(folder)
    write_wide_pools(folder)
    write_nan_extremes(folder)
    write_constant_products(folder)
    write_through_float(folder)
    write_powers(folder)
    write_bad_indices(folder)
    write_damaged(folder)
    write_bad_operators(folder)
    return cases.check(sys.argv[1], folder)


if __name__ == "__main__":
    sys.exit(main())
