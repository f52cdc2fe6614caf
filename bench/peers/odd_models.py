# SPDX-License-Identifier: BSD-3-Clause
"""Usage: odd_models.py SEED FOLDER

Exports 30 models of random shapes, each with reference outputs from its format's own runtime.
This runs as a program of its own, since TensorFlow and LiteRT cannot share a process.
"""

import contextlib
import io
import os
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import keras
import lightgbm
import numpy as np
import onnxmltools
import onnxruntime
import skl2onnx
import tensorflow as tf
from numpy.random import Generator
from onnxmltools.convert.common.data_types import FloatTensorType
from sklearn import ensemble, neural_network

_NB_SAMPLES = 8


@dataclass
class Export:
    file_name: str
    content: bytes
    inputs: np.ndarray
    outputs: list[np.ndarray]


def _size(random: Generator, low: int, high: int) -> int:
    """As often small as large, and never a multiple of 8."""
    size = round(np.exp(random.uniform(np.log(low), np.log(high))))
    return size + (size % 8 == 0)


def _reals(random: Generator, *shape: int) -> np.ndarray:
    return random.standard_normal(shape, np.float32)


def _hidden_sizes(random: Generator) -> list[int]:
    return [_size(random, 7, 200) for _ in range(random.integers(1, 4))]


def _head(random: Generator) -> keras.Layer:
    activation = str(random.choice(["softmax", "sigmoid", "linear"]))
    return keras.layers.Dense(_size(random, 2, 14), activation, bias_initializer="random_normal")


def _dense_network(random: Generator) -> keras.Model:
    hidden = [
        keras.layers.Dense(size, "relu", bias_initializer="random_normal")
        for size in _hidden_sizes(random)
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


def _run_onnx(content: bytes, inputs: np.ndarray) -> Export:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(content, options)
    runs = [session.run(None, {session.get_inputs()[0].name: sample[None]}) for sample in inputs]
    return Export("model.onnx", content, inputs, [*map(np.concatenate, zip(*runs, strict=True))])


def _fit_to_onnx(estimator: Any, random: Generator) -> Export:
    """Trains a classifier on noisy classes that depend on all features."""
    features = _reals(random, 1000, _size(random, 5, 150))
    scores = features @ _reals(random, features.shape[1], _size(random, 2, 7))
    estimator.fit(features, (scores + _reals(random, *scores.shape)).argmax(axis=1))
    if isinstance(estimator, lightgbm.LGBMClassifier):
        types = [("input", FloatTensorType([None, features.shape[1]]))]
        proto = onnxmltools.convert_lightgbm(estimator, initial_types=types, zipmap=False)
    else:
        proto = skl2onnx.to_onnx(estimator, features[:1], options={"zipmap": False})
    return _run_onnx(proto.SerializeToString(), _reals(random, _NB_SAMPLES, features.shape[1]))


def _perceptron(random: Generator) -> Export:
    estimator = neural_network.MLPClassifier(_hidden_sizes(random), max_iter=3)
    return _fit_to_onnx(estimator, random)


def _trees(kind: Callable[..., Any], random: Generator, **options: int) -> Export:
    estimator = kind(n_estimators=_size(random, 7, 120), max_depth=_size(random, 3, 12), **options)
    return _fit_to_onnx(estimator, random)


# Name: how many, and how to make one.
_FAMILIES: dict[str, tuple[int, Callable[[Generator], Export]]] = {
    "dense_f32": (3, lambda random: _to_tflite(_dense_network(random), random, is_int8=False)),
    "dense_onnx": (3, _perceptron),
    "dense_int8": (6, lambda random: _to_tflite(_dense_network(random), random, is_int8=True)),
    "conv_f32": (6, lambda random: _to_tflite(_conv_network(random), random, is_int8=False)),
    "conv_int8": (6, lambda random: _to_tflite(_conv_network(random), random, is_int8=True)),
    "forest": (3, lambda random: _trees(ensemble.RandomForestClassifier, random)),
    "boosted": (3, lambda random: _trees(lightgbm.LGBMClassifier, random, verbose=-1, n_jobs=1)),
}


def _write(export: Export, folder: Path) -> None:
    folder.mkdir(parents=True)
    (folder / export.file_name).write_bytes(export.content)
    (folder / "input.q.bin").write_bytes(export.inputs.tobytes())
    samples = zip(*export.outputs, strict=True)
    (folder / "output.q.bin").write_bytes(b"".join(t.tobytes() for row in samples for t in row))


def main(seed: int, folder: Path) -> None:
    # Keras and scikit-learn draw from the global generators, which this seeds.
    keras.utils.set_random_seed(seed)
    random = np.random.default_rng(seed)
    # The folder appears only when it is complete.
    with tempfile.TemporaryDirectory(dir=folder.parent) as temporary:
        models = Path(temporary, "models")
        for family, (count, export) in _FAMILIES.items():
            for index in range(count):
                _write(export(random), models / f"{family}_{index + 1}")
        models.rename(folder)


if __name__ == "__main__":
    main(int(sys.argv[1]), Path(sys.argv[2]))
