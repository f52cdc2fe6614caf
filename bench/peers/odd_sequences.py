# SPDX-License-Identifier: BSD-3-Clause
"""Usage: odd_sequences.py SEED FOLDER

Exports sequence models whose sizes are no multiple of 8, each with reference outputs from its
format's own runtime. The TFLite files come from Keras. The ONNX files are written directly, with
the LSTM and GRU operators and the free batch that PyTorch's exporter gives them.
"""

import contextlib
import io
import os
from collections.abc import Iterator

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import keras
import numpy as np
import onnxruntime
import tensorflow as tf
from folders import Export, write_draw
from keras import layers
from numpy.random import Generator
from onnx import TensorProto, helper, numpy_helper

_NB_SAMPLES = 64


def _size(random: Generator, low: int, high: int) -> int:
    return int(random.choice([size for size in range(low, high + 1) if size % 8 != 0]))


class _Sequences:
    """Samples of symbols, padded with zeros on the right, or else of packets' features."""

    def __init__(self, random: Generator, has_symbols: bool) -> None:
        self.length = _size(random, 10, 100)
        self.nb_symbols = _size(random, 30, 300) if has_symbols else 0
        self.width = _size(random, 9, 45) if has_symbols else _size(random, 3, 20)
        shape = _NB_SAMPLES, self.length
        if has_symbols:
            ends = random.integers(self.length // 2, self.length + 1, (_NB_SAMPLES, 1))
            symbols = random.integers(1, self.nb_symbols, shape) * (np.arange(self.length) < ends)
            self.samples = symbols.astype(np.int32)
        else:
            self.samples = random.normal(size=(*shape, self.width)).astype(np.float32)


def _keras_body(kind: str, x: keras.KerasTensor, random: Generator) -> keras.KerasTensor:
    units = _size(random, 10, 70)
    if kind == "conv":
        x = layers.Conv1D(units, int(random.integers(2, 6)), activation="relu")(x)
        return layers.GlobalMaxPooling1D()(x)
    if kind == "attention":
        x = layers.Dense(units)(x)
        attention = layers.MultiHeadAttention(int(random.integers(1, 4)), _size(random, 5, 20))
        x = layers.LayerNormalization()(x + attention(x, x))
        hidden = layers.Dense(_size(random, 30, 100), activation="relu")(x)
        x = layers.LayerNormalization()(x + layers.Dense(units)(hidden))
        return layers.GlobalAveragePooling1D()(x)
    cell = (layers.LSTM if kind.endswith("lstm") else layers.GRU)(units)
    return (layers.Bidirectional(cell) if kind.startswith("bi") else cell)(x)


def _from_keras(kind: str, random: Generator, has_symbols: bool) -> Export:
    data = _Sequences(random, has_symbols)
    # The converter takes a recurrent layer only with a fixed batch.
    batch = None if kind in ("conv", "attention") else 1
    x = source = keras.Input(data.samples.shape[1:], batch, data.samples.dtype.name)
    if has_symbols:
        x = layers.Embedding(data.nb_symbols, data.width, mask_zero=kind == "masked_lstm")(x)
    y = layers.Dense(_size(random, 2, 6), activation="softmax")(_keras_body(kind, x, random))
    with contextlib.redirect_stdout(io.StringIO()):
        content = tf.lite.TFLiteConverter.from_keras_model(keras.Model(source, y)).convert()
    interpreter = tf.lite.Interpreter(
        model_content=content,
        experimental_op_resolver_type=tf.lite.experimental.OpResolverType.BUILTIN_REF,
    )
    interpreter.allocate_tensors()
    outputs = []
    for sample in data.samples:
        interpreter.set_tensor(interpreter.get_input_details()[0]["index"], sample[None])
        interpreter.invoke()
        outputs.append(interpreter.get_tensor(interpreter.get_output_details()[0]["index"]))
    return Export("model.tflite", content, data.samples, [np.array(outputs)])


class _OnnxGraph:
    def __init__(self, random: Generator) -> None:
        self.nodes: list = []
        self.constants: list = []
        self._random = random

    def constant(self, array: np.ndarray) -> str:
        self.constants.append(numpy_helper.from_array(array, f"c{len(self.constants)}"))
        return self.constants[-1].name

    def weights(self, *shape: int) -> str:
        values = self._random.uniform(-1, 1, shape) / np.sqrt(shape[-1])
        return self.constant(values.astype(np.float32))

    def add(self, operator: str, *inputs: str, output: int = 0, **attributes: object) -> str:
        names = [""] * output + [f"n{len(self.nodes)}"]
        self.nodes.append(helper.make_node(operator, inputs, names, **attributes))  # type: ignore[arg-type]
        return names[-1]


def _from_onnx(kind: str, random: Generator, has_symbols: bool) -> Export:
    data, graph = _Sequences(random, has_symbols), _OnnxGraph(random)
    units, width = _size(random, 10, 70), data.width
    ways, gates = 2 if kind.startswith("bi") else 1, 4 if "lstm" in kind else 3
    options: dict = {"hidden_size": units, "direction": "bidirectional" if ways == 2 else "forward"}
    if gates == 3:
        options["linear_before_reset"] = 1
    x = graph.add("Gather", graph.weights(data.nb_symbols, width), "x") if has_symbols else "x"
    x = graph.add("Transpose", x, perm=[1, 0, 2])
    for is_last in [False, True] if kind.endswith("2") else [True]:
        shapes = (gates * units, width), (gates * units, units), (2 * gates * units,)
        weights = [graph.weights(ways, *shape) for shape in shapes]
        x = graph.add("LSTM" if gates == 4 else "GRU", x, *weights, output=is_last, **options)
        x = graph.add("Transpose", x, perm=[1, 0, 2] if is_last else [0, 2, 1, 3])
        x = graph.add("Reshape", x, graph.constant(np.array([0, -1] if is_last else [0, 0, -1])))
        width = ways * units
    nb_classes = _size(random, 2, 6)
    x = graph.add("Gemm", x, graph.weights(nb_classes, width), graph.weights(nb_classes), transB=1)
    y = graph.add("Softmax", x)

    kind_of_x = helper.np_dtype_to_tensor_dtype(data.samples.dtype)
    inputs = [helper.make_tensor_value_info("x", kind_of_x, ["batch", *data.samples.shape[1:]])]
    outputs = [helper.make_tensor_value_info(y, TensorProto.FLOAT, ["batch", nb_classes])]
    content = helper.make_model(
        helper.make_graph(graph.nodes, kind, inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 17)],
        ir_version=8,
    ).SerializeToString()
    results = onnxruntime.InferenceSession(content).run(None, {"x": data.samples})
    return Export("model.onnx", content, data.samples, results)


def _draw(random: Generator) -> Iterator[tuple[str, Export]]:
    keras.utils.set_random_seed(int(random.integers(2**31)))
    for kind in "lstm", "masked_lstm", "gru", "bigru", "conv", "attention":
        has_symbols = kind in ("masked_lstm", "conv") or random.random() < 0.5
        yield f"{kind}_tflite", _from_keras(kind, random, has_symbols)
    for kind in "lstm", "lstm2", "bilstm", "gru", "gru2", "bigru":
        yield f"{kind}_onnx", _from_onnx(kind, random, random.random() < 0.5)


if __name__ == "__main__":
    write_draw(_draw)
