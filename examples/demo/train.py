#!/usr/bin/env python3
# SPDX-License-Identifier: BSD-3-Clause
"""Trains the demo's flow classifier on seeded synthetic flows, and exports it as int8 TFLite.

A sample is the log2 size and the log2 gap of each of a flow's first eight packets. The result is
the probability of each class: bulk transfer, interactive, voice and scan. The flows are made up,
so the model shows the device at work and says nothing about real traffic.

Beside model.tflite go eight samples and what TFLite's reference kernels give for them: input.q.bin
and output.q.bin as int8, and input.bin and output.bin as float32.
"""

import argparse
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf

PACKETS = 8
SAMPLES = 8
# For each class, the mean and spread of log2 bytes and then of log2 microseconds.
CLASSES = np.array(
    [
        (9.8, 1.6, 8.0, 3.5),
        (7.2, 1.6, 14.0, 3.5),
        (7.6, 0.7, 13.0, 2.0),
        (6.4, 0.7, 9.0, 3.5),
    ]
)


def make_flows(rng: np.random.Generator, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Features and labels, with the classes in turn."""
    labels = np.arange(count) % len(CLASSES)
    size, size_spread, gap, gap_spread = CLASSES[labels].T[..., np.newaxis]
    sizes = rng.normal(size, size_spread, (count, PACKETS)).clip(np.log2(60), np.log2(1514))
    gaps = rng.normal(gap, gap_spread, (count, PACKETS)).clip(0, 20)
    return np.hstack([sizes, gaps]).astype(np.float32), labels


def train(flows: np.ndarray, labels: np.ndarray) -> keras.Model:
    model = keras.Sequential(
        [
            keras.Input((2 * PACKETS,), name="flow"),
            keras.layers.Dense(32, "relu"),
            keras.layers.Dense(16, "relu"),
            keras.layers.Dense(len(CLASSES), "softmax"),
        ]
    )
    model.compile(keras.optimizers.Adam(3e-3), "sparse_categorical_crossentropy")
    model.fit(flows, labels, batch_size=128, epochs=20, verbose=0)
    return model


def export(model: keras.Model, calibration: np.ndarray) -> bytes:
    converter = tf.lite.TFLiteConverter.from_keras_model(model)
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.representative_dataset = lambda: ([flow[np.newaxis]] for flow in calibration)
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
    converter.inference_input_type = converter.inference_output_type = tf.int8
    return bytes(converter.convert())


def run_reference(model: bytes, flows: np.ndarray) -> dict[str, np.ndarray]:
    """The content of each sample file, by its name."""
    interpreter = tf.lite.Interpreter(
        model_content=model,
        experimental_op_resolver_type=tf.lite.experimental.OpResolverType.BUILTIN_REF,
    )
    source, result = interpreter.get_input_details()[0], interpreter.get_output_details()[0]
    interpreter.resize_tensor_input(source["index"], flows.shape)
    interpreter.allocate_tensors()
    scale, zero_point = source["quantization"]
    inputs = (np.round(flows / scale) + zero_point).clip(-128, 127).astype(np.int8)
    interpreter.set_tensor(source["index"], inputs)
    interpreter.invoke()
    files = {"input.q.bin": inputs, "output.q.bin": interpreter.get_tensor(result["index"])}
    for name, port in (("input", source), ("output", result)):
        scale, zero_point = port["quantization"]
        steps = files[f"{name}.q.bin"].astype(np.float32) - zero_point
        files[f"{name}.bin"] = np.float32(scale) * steps
    return files


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=Path(__file__).parent)
    folder = parser.parse_args().folder

    keras.utils.set_random_seed(1)
    rng = np.random.default_rng(1)
    flows, labels = make_flows(rng, 8192)
    model = export(train(flows, labels), flows[:512])
    (folder / "model.tflite").write_bytes(model)

    flows, labels = make_flows(rng, 2048)
    files = run_reference(model, flows)
    for name, samples in files.items():
        samples[:SAMPLES].tofile(folder / name)
    accuracy = np.mean(files["output.q.bin"].argmax(axis=1) == labels)
    print(f"{len(model)} bytes, {accuracy:.1%} right on {len(labels)} new synthetic flows")


if __name__ == "__main__":
    main()
