#!/usr/bin/env python3
# SPDX-License-Identifier: BSD-3-Clause
"""Exports Keras models with the converter's usual settings, and compares with its interpreter."""

import contextlib
import io
import sys
import tempfile

import cases
import keras
import numpy as np
import tensorflow as tf
from builder import interpreter_for, oldest_version, pack, schema, write_case
from keras import layers

VOCABULARY = 50


def chain(x, *stack):
    for layer in stack:
        x = layer(x)
    return x


def flow_classifier():
    x = keras.Input((40,))
    scaled = layers.Normalization(mean=np.linspace(-1, 1, 40), variance=np.linspace(1, 2, 40))(x)
    hidden = chain(scaled, layers.Dense(33), layers.BatchNormalization(), layers.LeakyReLU())
    hidden = chain(hidden, layers.Dense(40, "gelu"), layers.PReLU(), layers.Dropout(0.5))
    hidden = layers.Concatenate()([layers.Add()([hidden, scaled]), layers.Activation("swish")(x)])
    return keras.Model(x, [layers.Dense(5, "softmax")(hidden), layers.Dense(1, "sigmoid")(hidden)])


def sequence_model():
    x = keras.Input((37, 3))
    y = chain(
        x,
        layers.Conv1D(20, 3, strides=2, padding="same", activation="relu"),
        layers.Conv1D(18, 3, dilation_rate=2, padding="causal", activation="tanh"),
        layers.MaxPooling1D(),
        layers.SeparableConv1D(7, 3, activation="relu6"),
        layers.UpSampling1D(),
        layers.Cropping1D(),
        layers.AveragePooling1D(3, padding="same"),
        layers.Flatten(),
        layers.Dense(4),
    )
    return keras.Model(x, y)


def image_model():
    x = keras.Input((11, 9, 3))
    y = chain(
        x,
        layers.Rescaling(0.5, 0.1),
        layers.ZeroPadding2D(((0, 1), (2, 0))),
        layers.Conv2D(12, 3, strides=2),
        layers.BatchNormalization(),
        layers.Activation("hard_swish"),
        layers.DepthwiseConv2D(3, padding="same", dilation_rate=2, depth_multiplier=2),
        layers.Conv2D(8, 3, padding="same", dilation_rate=2, activation="relu"),
        layers.UpSampling2D(),
    )
    gate = chain(y, layers.GlobalAveragePooling2D(keepdims=True), layers.Dense(8, "hard_sigmoid"))
    return keras.Model(x, chain(y * gate, layers.GlobalMaxPooling2D(), layers.Dense(3, "softmax")))


def token_model():
    x = keras.Input((9,), dtype="int32")
    tokens = layers.Embedding(VOCABULARY, 24)(x)
    attended = layers.MultiHeadAttention(2, 5)(tokens, tokens)
    y = chain(tokens + attended, layers.LayerNormalization(), layers.Dense(6, "relu"))
    return keras.Model(x, chain(y, layers.GlobalAveragePooling1D(), layers.Dense(3)))


def activation_model():
    x = keras.Input((3, 7))
    names = ["selu", "softplus", "mish", "exponential", "log_softmax"]
    parts = [layers.Activation(name)(x) for name in names]
    parts += [layers.UnitNormalization()(x), layers.Softmax(axis=1)(x), x[:, ::-1]]
    y = chain(layers.Concatenate(1)(parts), layers.Permute((2, 1)), layers.Reshape((-1, 8)))
    return keras.Model(x, layers.Dot(1)([y, y]))


def randomize(model, rng):
    """Untrained biases and statistics are 0 or 1, which the converter would fold away."""
    for weight in model.weights:
        if weight.name in ("bias", "alpha", "beta", "gamma", "moving_mean", "embeddings"):
            weight.assign(weight + rng.normal(0, 0.3, weight.shape))


def draw(rng, dtype, shape):
    if dtype == np.float32:
        return rng.normal(size=shape).astype(dtype)
    limits = (
        (0, VOCABULARY - 1) if dtype == np.int32 else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    )
    return rng.integers(*limits, shape, dtype, endpoint=True)


def export(model, form, rng):
    converter = tf.lite.TFLiteConverter.from_keras_model(model)
    dtype, shape = np.dtype(model.input.dtype), (1, *model.input.shape[1:])
    if form != "float":
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
    if form == "fp16":
        converter.target_spec.supported_types = [tf.float16]
    if "int" in form:
        converter.representative_dataset = lambda: ([draw(rng, dtype, shape)] for _ in range(30))
    if form in ("int8", "uint8"):
        converter.inference_output_type = tf.as_dtype(form)
        if dtype == np.float32:
            converter.inference_input_type = tf.as_dtype(form)
    with contextlib.redirect_stdout(io.StringIO()):
        return converter.convert()


def dequantize_weights(model):
    """The reference quantizes a dynamic-range layer's input as it runs, and qdev does not."""
    for tensor in [tensor for graph in model.subgraphs for tensor in graph.tensors]:
        if tensor.type == schema.TensorType.INT8:
            buffer, quant = model.buffers[tensor.buffer], tensor.quantization
            shape = [-1 if a == quant.quantizedDimension else 1 for a in range(len(tensor.shape))]
            real = buffer.data.view(np.int8).reshape(tensor.shape) * quant.scale.reshape(shape)
            buffer.data = real.ravel().view(np.uint8)
            tensor.type, tensor.quantization = schema.TensorType.FLOAT32, None


def reference_for(file, form):
    model = schema.ModelT.InitFromPackedBuf(file, 0)
    if form == "dynamic":
        dequantize_weights(model)
    # The reference resolver lists older versions than its kernels have.
    for code in model.operatorCodes:
        code.version = oldest_version(code.builtinCode)
    return pack(model)


EXPORTS = {
    flow_classifier: ["float", "dynamic", "int8", "uint8", "int8-inside"],
    sequence_model: ["float", "dynamic", "int8"],
    image_model: ["fp16", "int8"],
    token_model: ["float", "int8"],
    activation_model: ["float"],
}


def write_named_ports(folder, rng):
    """The converter puts the ports in an order of its own, under names that mean nothing."""
    inputs = {name: keras.Input((size,), name=name) for name, size in (("sizes", 3), ("gaps", 2))}
    joined = layers.Concatenate()(list(inputs.values()))
    outputs = {name: layers.Dense(2)(joined) for name in ("verdict", "family", "risk")}
    # The converter takes a model with named outputs only as a SavedModel.
    with tempfile.TemporaryDirectory() as saved:
        keras.Model(inputs, outputs).export(saved, verbose=False)
        file = tf.lite.TFLiteConverter.from_saved_model(saved).convert()
    interpreter = interpreter_for(file)
    runner = interpreter.get_signature_runner()
    named = runner.get_input_details() | runner.get_output_details()
    names = {port["index"]: name for name, port in named.items()}
    ports = interpreter.get_input_details()
    in_order = [names[port["index"]] for port in ports + interpreter.get_output_details()]
    assert sorted(in_order) == sorted(inputs | outputs)
    expect = ["names " + " ".join(in_order), f"metadata producer TensorFlow {tf.__version__}"]
    sample = [draw(rng, port["dtype"], port["shape"]) for port in ports]
    write_case(folder / "named-ports", file, [sample], expect)


def main():
    folder = cases.fresh_folder("tflite-keras")
    keras.utils.set_random_seed(1)
    rng = np.random.default_rng(1)
    for build, forms in EXPORTS.items():
        model = build()
        randomize(model, rng)
        for form in forms:
            file = export(model, form, rng)
            reference = reference_for(file, form)
            ports = interpreter_for(reference).get_input_details()
            samples = [[draw(rng, p["dtype"], p["shape"]) for p in ports] for _ in range(16)]
            expect = ["scaled 0", "precise off"] if "int" in form else ["scaled 1e-5"]
            write_case(folder / f"{build.__name__}-{form}", file, samples, expect, reference)
    write_named_ports(folder, rng)
    return cases.check(sys.argv[1], folder)


if __name__ == "__main__":
    sys.exit(main())
