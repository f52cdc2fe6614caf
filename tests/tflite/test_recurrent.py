#!/usr/bin/env python3
# SPDX-License-Identifier: BSD-3-Clause
"""Seeded recurrent models from Keras, loops from TensorFlow, and TFLite's fused LSTM."""

import argparse
import contextlib
import io
import sys

import cases
import keras
import numpy as np
import tensorflow as tf
import tf_keras
from builder import Graph, Operator, Tensor, constant, options, pack, run, schema
from keras import layers
from test_keras import reference_for

VOCABULARY = 23
NB_SAMPLES = 6
TOLERANCE = ["scaled 1e-5", "absolute 2e-6"]
# How a model is exported. With a free batch, its lists stay operators of TensorFlow itself.
FORMS = ["float", "free-batch", "dynamic-range", "free-length", "update-slice"]


def convert(converter):
    with contextlib.redirect_stdout(io.StringIO()):
        return converter.convert()


def random_layer(rng, kind, returns_sequences):
    size = int(rng.integers(1, 37))
    settings = {"return_sequences": returns_sequences, "bias_initializer": "random_normal"}
    if kind is layers.GRU:
        settings["reset_after"] = bool(rng.integers(2))
    if rng.random() < 0.3:
        return layers.Bidirectional(kind(size, **settings))
    return kind(size, go_backwards=rng.random() < 0.2, return_state=rng.random() < 0.4, **settings)


def random_layers(rng, number):
    """Takes the kinds of cell in turn, and masks every other model."""
    kinds = [layers.LSTM, layers.GRU, layers.SimpleRNN]
    stack = [layers.Embedding(VOCABULARY, 35, "random_normal", mask_zero=number % 2 == 1)]
    if rng.random() < 0.4:
        stack.append(kinds[rng.integers(3)](int(rng.integers(1, 9)), return_sequences=True))
    return [*stack, random_layer(rng, kinds[number % 3], rng.random() < 0.6)]


def model_of(stack, batch, length):
    x = y = keras.Input((length,), batch, "int32")
    for layer in stack:
        y = layer(y)
    return keras.Model(x, y)


def export(stack, form, length):
    batch, length = None if form == "free-batch" else 1, None if form == "free-length" else length
    converter = tf.lite.TFLiteConverter.from_keras_model(model_of(stack, batch, length))
    if form == "dynamic-range":
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
    if form == "free-batch":
        converter.target_spec.supported_ops.add(tf.lite.OpsSet.SELECT_TF_OPS)
        converter._experimental_lower_tensor_list_ops = False
    converter._experimental_enable_dynamic_update_slice = form == "update-slice"
    return convert(converter)


def write_exported(folder, rng, number):
    form, length = FORMS[number % len(FORMS)], int(rng.integers(2, 20))
    stack = random_layers(rng, number)
    file = export(stack, form, length)
    samples = [[rng.integers(1, VOCABULARY, (1, length), np.int32)] for _ in range(NB_SAMPLES)]
    for turn, [tokens] in enumerate(samples):
        tokens[0, : turn // 2] = 0
        tokens[0, length - turn % 2 * 2 :] = 0
    reference = reference_for(file, "dynamic") if form == "dynamic-range" else file
    # The interpreter in TensorFlow's package lacks the operators of TensorFlow itself.
    reference = export(stack, "float", length) if form == "free-batch" else reference
    interpreter = tf.lite.Interpreter(model_content=reference)
    interpreter.resize_tensor_input(interpreter.get_input_details()[0]["index"], (1, length))
    interpreter.allocate_tensors()
    results = [run(interpreter, sample) for sample in samples]
    cases.write(
        folder / f"{form}-{number}", file, samples, results, [*TOLERANCE, f"dim 1:{length}"]
    )
    if form == "free-length":
        cases.write(folder / f"unfixed-{number}", file, expect=["unsupported dim=1:N"])


def stops_early(x):
    def step(i, total, shown):
        first = i // 3
        return i + 1, total + x[i] * tf.reduce_max(x[:, first : first + 2]), shown.write(i, total)

    def goes_on(i, total, _):
        return (i < 5) & (tf.reduce_max(total) < 1)

    shown = tf.TensorArray(tf.float32, 5, element_shape=[3])
    count, total, shown = tf.while_loop(goes_on, step, (0, tf.zeros(3), shown))
    return count, total, shown.stack()


def fills_backwards(x):
    """The list keeps its last row, and the body also reads what it wrote."""

    def step(i, rows):
        return i - 1, rows.write(i, tf.tanh(rows.read(i + 1)) + tf.gather(x, i))

    rows = tf.TensorArray(tf.float32, 5, element_shape=[3], clear_after_read=False).unstack(x)
    return tf.while_loop(lambda i, _: i >= 0, step, (3, rows))[1].stack()


def skips_rows(x):
    def step(i, rows):
        return i + 2, rows.write(i, -tf.gather(x, i))

    rows = tf.TensorArray(tf.float32, 5, element_shape=[3]).unstack(x)
    return tf.while_loop(lambda i, _: i < 5, step, (0, rows))[1].stack()


def nests(x):
    def outer(i, total):
        def inner(j, part):
            return j + 1, tf.tanh(part) + tf.gather(x, i) * tf.gather(x, j)

        return i + 1, tf.while_loop(lambda j, _: j < 3, inner, (0, total))[1]

    return tf.while_loop(lambda i, _: i < 5, outer, (0, tf.ones(3)))


def never_surely_ends(x):
    return tf.while_loop(lambda y: tf.reduce_max(y) < 9, lambda y: [y + 1], [x])


def from_function(function):
    traced = tf.function(function, autograph=False).get_concrete_function(tf.TensorSpec((5, 3)))
    return convert(tf.lite.TFLiteConverter.from_concrete_functions([traced], tf.Module()))


def write_loops(folder, rng):
    samples = [[np.float32(rng.normal(size=(5, 3)))] for _ in range(NB_SAMPLES)]
    for function in (stops_early, fills_backwards, skips_rows, nests):
        file = from_function(function)
        interpreter = tf.lite.Interpreter(model_content=file)
        interpreter.allocate_tensors()
        results = [run(interpreter, sample) for sample in samples]
        cases.write(folder / function.__name__, file, samples, results, TOLERANCE)
    file = from_function(never_surely_ends)
    cases.write(folder / "unbounded", file, expect=["unsupported has no bound at load"])
    model = schema.ModelT.InitFromPackedBuf(file, 0)
    [loop] = model.subgraphs[0].operators
    loop.builtinOptions.bodySubgraphIndex = 0
    cases.write(folder / "calls-itself", pack(model), expect=["unsupported nested deeper"])


def write_stateless(folder, file, samples, expect):
    """TFLite keeps the states between runs, so each sample gets an interpreter of its own."""
    results = []
    for sample in samples:
        resolver = tf.lite.experimental.OpResolverType.BUILTIN_REF
        interpreter = tf.lite.Interpreter(
            model_content=file, experimental_op_resolver_type=resolver
        )
        interpreter.allocate_tensors()
        results.append(run(interpreter, sample))
    cases.write(folder, file, samples, results, expect)


def fused_file(x, weights, states, y, table, hidden=None):
    """The weights are the inputs from 1 to 17."""
    operator = Operator(
        "UNIDIRECTIONAL_SEQUENCE_LSTM", [x, *weights, *states, *[None] * 4], [y], table
    )
    model = Graph([x], [operator], [y, *([hidden] if hidden else [])]).model()
    graph = model.subgraphs[0]
    for index in graph.operators[0].inputs[18:20]:
        graph.tensors[index].isVariable = True
    if hidden:
        graph.operators[0].intermediates = [graph.outputs.pop()] * 5
    return pack(model)


def fused_shapes(rng, widest):
    steps, batch = int(rng.integers(1, 30)), int(rng.integers(1, 3))
    is_time_major = rng.random() < 0.3
    lead = (steps, batch) if is_time_major else (batch, steps)
    return lead, batch, int(rng.integers(1, widest)), int(rng.integers(1, 20)), is_time_major


def write_fused_float(folder, rng):
    lead, batch, width, size, is_time_major = fused_shapes(rng, 12)
    has_input_gate, has_peepholes, projects = rng.random(3) < (0.7, 0.3, 0.3)
    shown = int(rng.integers(1, 9)) if projects else size

    def gates(count, *shape):
        tensors = [constant(rng.normal(0, 0.4, shape), np.float32) for _ in range(count)]
        return [tensors[0] if has_input_gate else None, *tensors[1:]]

    weights = [*gates(4, size, width), *gates(4, size, shown)]
    weights += [*(gates(3, size) if has_peepholes else [None] * 3), *gates(4, size)]
    weights += [gates(2, *shape)[1] if projects else None for shape in ((shown, size), (shown,))]
    table = options("UnidirectionalSequenceLSTM", timeMajor=is_time_major, projClip=0.6)
    table.fusedActivationFunction, table.cellClip = rng.choice([4, 4, 2]), rng.choice([0, 0.7, 10])
    shapes = (*lead, width), (batch, shown), (batch, size), (*lead, shown)
    x, output, memory, y = (Tensor(np.zeros(shape, np.float32)) for shape in shapes)
    samples = [[np.float32(rng.normal(size=x.shape))] for _ in range(NB_SAMPLES)]
    write_stateless(folder, fused_file(x, weights, [output, memory], y, table), samples, TOLERANCE)


def write_fused_int8(folder, rng):
    lead, batch, width, size, is_time_major = fused_shapes(rng, rng.choice([40, 40, 1200]))
    x = Tensor(np.zeros((*lead, width), np.int8), rng.uniform(0.01, 0.05), rng.integers(-128, 128))
    quant = rng.uniform(0.003, 0.008), rng.integers(-30, 30)
    output, y = (Tensor(np.zeros(s, np.int8), *quant) for s in ((batch, size), (*lead, size)))
    memory = Tensor(np.zeros((batch, size), np.int16), 2.0 ** rng.integers(-15, -8))

    def matrix(depth):
        values = rng.integers(-127, 128, (size, depth))
        return constant(values, np.int8, rng.uniform(0.003, 0.03) / depth**0.5)

    weights = [matrix(depth) for depth in [width] * 4 + [size] * 4] + [None] * 3
    weights += [constant(rng.integers(-9000, 9000, size), np.int32, 1e-4) for _ in range(4)]
    table = options("UnidirectionalSequenceLSTM", timeMajor=is_time_major)
    table.fusedActivationFunction, table.cellClip = 4, rng.choice([0, 0.7, 10])
    hidden = Tensor(np.zeros(0, np.int8), *quant)
    file = fused_file(x, [*weights, None, None], [output, memory], y, table, hidden)
    samples = [[rng.integers(-128, 128, x.shape, np.int8)] for _ in range(NB_SAMPLES)]
    write_stateless(folder, file, samples, ["precise 0"])


def write_keras2(folder, rng):
    """Only the converter knows which scales it gives the fused layer's hidden tensors."""
    x = tf_keras.Input((12, 5), batch_size=1)
    model = tf_keras.Model(x, tf_keras.layers.Dense(3)(tf_keras.layers.LSTM(11)(x)))
    converter = tf.lite.TFLiteConverter.from_keras_model(model)
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    samples = [[np.float32(rng.normal(size=x.shape))] for _ in range(20)]
    converter.representative_dataset = lambda: samples
    file = reference_for(convert(converter), "int8")
    write_stateless(folder / "keras2-int8", file, samples, ["scaled 0", "precise off"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("qnn_check")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--models", type=int, default=len(FORMS), help="to export from Keras 3")
    args = parser.parse_args()

    folder = cases.fresh_folder("tflite-recurrent")
    keras.utils.set_random_seed(args.seed)
    tf_keras.utils.set_random_seed(args.seed)
    rng = np.random.default_rng(args.seed)
    for number in range(args.models):
        write_exported(folder, rng, number)
    write_loops(folder, rng)
    for number in range(15):
        write_fused_float(folder / f"fused-float-{number}", rng)
        write_fused_int8(folder / f"fused-int8-{number}", rng)
    write_keras2(folder, rng)
    return cases.check(args.qnn_check, folder)


if __name__ == "__main__":
    sys.exit(main())
