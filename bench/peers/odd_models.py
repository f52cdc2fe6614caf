# SPDX-License-Identifier: BSD-3-Clause
"""Usage: odd_models.py SEED FOLDER

Exports networks of random shapes, each with reference outputs from its format's own runtime.
This runs as a program of its own, since TensorFlow and LiteRT cannot share a process.
"""

import contextlib
import io
import os
from collections.abc import Callable, Iterator

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import keras
import numpy as np
import onnxruntime
import skl2onnx
import tensorflow as tf
from folders import Export, write_draw
from numpy.random import Generator
from sklearn import neural_network

_NB_SAMPLES = 8


def _size(random: Generator, low: int, high: int) -> int:
    """As often small as large, and never a multiple of 8."""
    size = round(np.exp(random.uniform(np.log(low), np.log(high))))
    return size + (size % 8 == 0)


def _reals(random: Generator, *shape: int) -> np.ndarray:
    return random.standard_normal(shape, np.float32)


def _hidden_sizes(random: Generator, low: int = 7, high: int = 200) -> list[int]:
    return [_size(random, low, high) for _ in range(random.integers(1, 4))]


def _head(random: Generator) -> keras.Layer:
    activation = str(random.choice(["softmax", "sigmoid", "linear"]))
    return keras.layers.Dense(_size(random, 2, 14), activation, bias_initializer="random_normal")


def _dense_network(random: Generator, *sizes: int) -> keras.Model:
    hidden = [
        keras.layers.Dense(size, "relu", bias_initializer="random_normal")
        for size in _hidden_sizes(random, *sizes)
    ]
    return keras.Sequential([keras.Input((_size(random, 5, 150),)), *hidden, _head(random)])


def _conv_network(random: Generator) -> keras.Model:
    layers = [keras.Input((_size(random, 60, 400), _size(random, 1, 6)))]
    for _ in range(random.integers(1, 4)):
        layers.append(
            keras.layers.Conv1D(
                filters=_size(random, 5, 45),
                kernel_size=_size(random, 2, 7),
                strides=_size(random, 1, 2),
                padding=str(random.choice(["same", "valid"])),
                activation="relu",
                bias_initializer="random_normal",
            )
        )
    if random.random() < 0.5:
        layers.append(keras.layers.MaxPooling1D(_size(random, 2, 3), padding="same"))
    collapse = keras.layers.Flatten if random.random() < 0.6 else keras.layers.GlobalAvgPool1D
    return keras.Sequential([*layers, collapse(), _head(random)])


def _image_network(random: Generator, is_separable: bool) -> keras.Model:
    """Convolutions of 3 x 3, plain or as a depthwise and a pointwise one."""
    options = {"padding": "same", "activation": "relu", "bias_initializer": "random_normal"}
    shape = _size(random, 12, 50), _size(random, 10, 50), _size(random, 1, 4)
    layers = [keras.Input(shape), keras.layers.Conv2D(_size(random, 7, 30), 3, 2, **options)]
    for _ in range(random.integers(1, 4)):
        filters, stride = _size(random, 10, 70), int(random.choice([1, 1, 2]))
        if is_separable:
            layers.append(keras.layers.DepthwiseConv2D(3, stride, **options))
        size, stride = (1, 1) if is_separable else (3, stride)
        layers.append(keras.layers.Conv2D(filters, size, stride, **options))
    return keras.Sequential([*layers, keras.layers.GlobalAvgPool2D(), _head(random)])


def _prune(network: keras.Model, random: Generator) -> keras.Model:
    """Zeroes most weights of the hidden layers: whole channels, or the smallest anywhere."""
    share, by_channel = random.uniform(0.5, 0.9), random.random() < 0.5
    for layer in network.layers[:-1]:
        if not layer.weights:
            continue
        kernel, bias = layer.get_weights()
        sizes = np.abs(kernel).reshape(-1, len(bias)).sum(axis=0) if by_channel else np.abs(kernel)
        layer.set_weights([kernel * (sizes >= np.quantile(sizes, share)), bias])
    return network


def _run_tflite(content: bytes, reals: np.ndarray) -> Export:
    interpreter = tf.lite.Interpreter(
        model_content=content,
        experimental_op_resolver_type=tf.lite.experimental.OpResolverType.BUILTIN_REF,
    )
    interpreter.allocate_tensors()
    (source,), (result,) = interpreter.get_input_details(), interpreter.get_output_details()
    scale, zero_point = source["quantization"]
    inputs = (np.rint(reals / scale) + zero_point).clip(-128, 127) if scale else reals
    inputs = inputs.astype(source["dtype"])
    outputs = []
    for sample in inputs:
        interpreter.set_tensor(source["index"], sample[None])
        interpreter.invoke()
        outputs.append(interpreter.get_tensor(result["index"]))
    return Export("model.tflite", content, inputs, [np.concatenate(outputs)])


def _to_tflite(network: keras.Model, random: Generator, is_int8: bool) -> Export:
    reals = _reals(random, 32, *network.input_shape[1:])
    converter = tf.lite.TFLiteConverter.from_keras_model(network)
    if is_int8:
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        converter.representative_dataset = lambda: ([sample[None]] for sample in reals)
        converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
        converter.inference_input_type = converter.inference_output_type = tf.int8
    with contextlib.redirect_stdout(io.StringIO()):
        content = converter.convert()
    return _run_tflite(content, reals[:_NB_SAMPLES])


def _weight_only(network: keras.Model, random: Generator) -> Export:
    """TFLite's kernels round the activations too, so the reference is the float32 network.

    Its weights are first put on the grid that the converter will choose for them.
    """
    for layer in network.layers:
        kernel, bias = layer.get_weights()
        step = np.abs(kernel).max(axis=0) / 127
        layer.set_weights([np.rint(kernel / step) * step, bias])
    export = _to_tflite(network, random, is_int8=False)
    converter = tf.lite.TFLiteConverter.from_keras_model(network)
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    with contextlib.redirect_stdout(io.StringIO()):
        export.content = converter.convert()
    return export


def _run_onnx(content: bytes, inputs: np.ndarray) -> Export:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(content, options)
    runs = [session.run(None, {session.get_inputs()[0].name: sample[None]}) for sample in inputs]
    return Export("model.onnx", content, inputs, [*map(np.concatenate, zip(*runs, strict=True))])


def _perceptron(random: Generator) -> Export:
    """Trains a classifier on noisy classes that depend on all features."""
    estimator = neural_network.MLPClassifier(_hidden_sizes(random), max_iter=3)
    features = _reals(random, 1000, _size(random, 5, 150))
    scores = features @ _reals(random, features.shape[1], _size(random, 2, 7))
    estimator.fit(features, (scores + _reals(random, *scores.shape)).argmax(axis=1))
    proto = skl2onnx.to_onnx(estimator, features[:1], options={"zipmap": False})
    return _run_onnx(proto.SerializeToString(), _reals(random, _NB_SAMPLES, features.shape[1]))


def _pruned_network(random: Generator) -> keras.Model:
    is_dense = random.random() < 0.5
    network = _dense_network(random, 40, 300) if is_dense else _image_network(random, False)
    return _prune(network, random)


# Name: how many in float32 and in int8, and how to make one.
_NETWORKS: dict[str, tuple[int, int, Callable[[Generator], keras.Model]]] = {
    "dense": (3, 5, _dense_network),
    "conv1d": (4, 4, _conv_network),
    "conv2d": (2, 2, lambda random: _image_network(random, is_separable=False)),
    "depthwise": (2, 2, lambda random: _image_network(random, is_separable=True)),
    "pruned": (2, 2, _pruned_network),
}


def _draw(random: Generator) -> Iterator[tuple[str, Export]]:
    # Keras and scikit-learn draw from the global generators, which this seeds.
    keras.utils.set_random_seed(int(random.integers(2**31)))
    for name, (nb_f32, nb_int8, make) in _NETWORKS.items():
        for kind, count in ("f32", nb_f32), ("int8", nb_int8):
            for number in range(1, count + 1):
                yield f"{name}_{kind}_{number}", _to_tflite(make(random), random, kind == "int8")
    for number in 1, 2:
        yield f"dense_onnx_{number}", _perceptron(random)
        yield f"weight_only_{number}", _weight_only(_dense_network(random, 100, 600), random)


if __name__ == "__main__":
    write_draw(_draw)
