# SPDX-License-Identifier: BSD-3-Clause
"""Seeded random graphs of odd shapes, against ONNX Runtime. Usage: test_random.py [ROUNDS]"""

import math
import sys

import forests
import layers
import ml_dtypes
import numpy as np
import onnx
import quantized
from builder import Builder, data_type, run
from onnx import helper, numpy_helper
from suite import check, compared

MAX_ELEMENTS = 3000
# Of the largest result.
FLOAT_TOLERANCE = 2e-5


def largest(outputs):
    return max(float(np.abs(o).max()) for sample in outputs for o in sample if o.dtype.kind == "f")


def float_case(b, outputs):
    model = b.model(*outputs)
    expected = run(model, b.samples)
    return compared(model, b.samples, expected, FLOAT_TOLERANCE * max(largest(expected), 1))


def odd_shape(b):
    rest = b.pick([(1, 40)], [(1, 7), (2, 19)], [(1, 6), (2, 9), (2, 9)])
    return (b.pick(1, 1, 1, 2), *[b.between(*sizes) for sizes in rest])


def chain(b, choices, length):
    """The input, and the result of each layer."""
    tensors = [b.float_input(odd_shape(b))]
    while len(tensors) <= length and math.prod(tensors[-1].shape) <= MAX_ELEMENTS:
        if (y := b.pick(*choices)(b, tensors[-1])) is not None:
            tensors.append(b.measure(y))
    return tensors


def float_graph(rng):
    b = Builder(rng, opset=int(rng.choice([7, 9, 10, 11, 12, 13, 15, 17, 18, 19, 20, 21, 22])))
    tensors = chain(b, layers.LAYERS, b.between(1, 6))
    # A second output from the middle must survive fusion.
    outputs = {tensors[-1]: None, b.pick(*tensors[1:], *tensors[-1:] * 4): None}
    if b.chance(0.2):
        b.nodes.reverse()
    return float_case(b, outputs)


def labelled_graph(rng):
    """An embedding table in, and a label out."""
    b = Builder(rng, opset=int(rng.choice([12, 17])))
    size, shape = b.between(2, 30), (1, b.between(1, 9))
    dtype = b.pick(np.int32, np.int64)
    tokens = b.input([b.rng.integers(-size, size, shape).astype(dtype) for _ in b.samples])
    # Whole numbers make ties, and no rounding can break them.
    x = b.add("Gather", np.round(b.normal((size, b.between(1, 21)), 2)), tokens)
    attributes = {"keepdims": b.pick(0, 1), "select_last_index": b.pick(0, 1)}
    label = b.add(b.pick("ArgMax", "ArgMin"), x, axis=b.pick(1, -1), **attributes)
    return float_case(b, [b.add("Cast", label, to=data_type(dtype)), x])


def narrowed(model, dtype, computes_narrow):
    """The model with its float inputs, weights and output in a 16-bit type."""
    model = onnx.ModelProto.FromString(model.SerializeToString())
    graph, to = model.graph, data_type(dtype)
    for port in graph.input:
        port.type.tensor_type.elem_type = to
    for tensor in graph.initializer:
        tensor.CopyFrom(
            numpy_helper.from_array(numpy_helper.to_array(tensor).astype(dtype), tensor.name)
        )
    if not computes_narrow:
        for source in [*graph.input, *graph.initializer]:
            name, source.name = source.name, source.name + "_narrow"
            graph.node.insert(0, helper.make_node("Cast", [source.name], [name], to=1))
        graph.node.append(helper.make_node("Cast", [graph.output[0].name], ["narrow"], to=to))
        graph.output[0].name = "narrow"
    return model


def half_graph(rng):
    """The reference is the float32 model on values that the 16-bit type holds exactly."""
    b = Builder(rng, opset=22)
    dtype = b.pick(np.float16, ml_dtypes.bfloat16)
    choices = [layers.gemm, layers.conv, layers.scale, layers.scale, layers.binary]
    choices += [layers.batch_norm, layers.layer_norm, layers.activation, layers.pool]
    computes_narrow = b.chance()
    model = b.model(chain(b, choices, 1 if computes_narrow else 3)[-1])
    for tensor in model.graph.initializer:
        values = numpy_helper.to_array(tensor).astype(dtype).astype(np.float32)
        tensor.CopyFrom(numpy_helper.from_array(values, tensor.name))
    samples = [[value.astype(dtype) for value in sample] for sample in b.samples]
    expected = run(model, [[value.astype(np.float32) for value in sample] for sample in samples])
    # One rounding at the end; or one after each of a layer's nodes.
    tolerance = float(ml_dtypes.finfo(dtype).eps) * max(largest(expected), 1)
    return compared(
        narrowed(model, dtype, computes_narrow),
        samples,
        [[value.astype(dtype) for value in sample] for sample in expected],
        tolerance * (2 if computes_narrow else 1),
    )


def quantized_graph(rng):
    """ONNX Runtime rounds once from float32 where an integer kernel may be one step off."""
    b = Builder(rng, opset=int(rng.choice([13, 17, 21])))
    q = quantized.layer(b)
    model = b.model(q.value if b.chance(0.7) else q.real(b))
    names = [port.name for port in [*model.graph.input, *model.graph.output]]
    quantization = {i: b.quantization[n] for i, n in enumerate(names) if n in b.quantization}
    step = float(q.scale) * 1.001
    expect = "lsb 1", "precise 0"
    return compared(
        model, b.samples, run(model, b.samples), step, *expect, quantization=quantization
    )


def classical_graph(rng):
    b = Builder(rng, nb_samples=40)
    make = b.pick(*[forests.regressor, forests.classifier] * 2, forests.ensemble, forests.linear)
    return float_case(b, make(b))


def main():
    rounds = int(sys.argv[1]) if len(sys.argv) > 1 else 1
    counts = {
        float_graph: 300,
        labelled_graph: 15,
        half_graph: 50,
        quantized_graph: 150,
        classical_graph: 90,
    }
    check(
        "random",
        {
            f"{make.__name__}_{seed}": make(np.random.default_rng([kind, seed]))
            for kind, (make, count) in enumerate(counts.items())
            for seed in range(count * rounds)
        },
    )


if __name__ == "__main__":
    main()
