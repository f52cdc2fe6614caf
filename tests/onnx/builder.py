# SPDX-License-Identifier: BSD-3-Clause
"""Builds ONNX graphs node by node, knowing each tensor's shape as it goes."""

from dataclasses import dataclass

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

IR_VERSION = 10
ML = "ai.onnx.ml"
MICROSOFT = "com.microsoft"

onnxruntime.set_default_logger_severity(4)


def session(model):
    """ONNX Runtime with no rewriting, so that each operator runs as the file states it."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model.SerializeToString(), options)


def run(model, samples):
    """ONNX Runtime's outputs for each sample, a list of arrays in the order of the inputs."""
    runtime = session(model)
    names = [port.name for port in runtime.get_inputs()]
    return [runtime.run(None, dict(zip(names, sample, strict=True))) for sample in samples]


def data_type(dtype):
    return helper.np_dtype_to_tensor_dtype(np.dtype(dtype))


@dataclass(frozen=True)
class Tensor:
    name: str
    shape: tuple = ()

    @property
    def rank(self):
        return len(self.shape)


class Builder:
    """A NumPy operand becomes an initializer, and None an input that is left out."""

    def __init__(self, rng=None, opset=17, nb_samples=5):
        self.rng = rng
        self.opset = opset
        self.ml_opset = 3
        self.frees_batch = False  # Whether some inputs get a free first axis.
        self.nodes = []
        self.inputs = []
        self.initializers = []
        self.samples = [[] for _ in range(nb_samples)]
        self.quantization = {}  # The scale and zero point that a port of this name must report.
        self.count = 0

    def name(self):
        self.count += 1
        return f"t{self.count}"

    def pick(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def between(self, low, high):
        return int(self.rng.integers(low, high + 1))

    def chance(self, probability=0.5):
        return self.rng.random() < probability

    def normal(self, shape, scale=1.0):
        return np.asarray(self.rng.normal(0, scale, shape), np.float32)

    def input(self, values, free_batch=False):
        """An input with the given value in each sample."""
        first = values[0]
        declared = ["N", *first.shape[1:]] if free_batch else first.shape
        tensor = Tensor(self.name(), first.shape)
        self.inputs.append(
            helper.make_tensor_value_info(tensor.name, data_type(first.dtype), declared)
        )
        for sample, value in zip(self.samples, values, strict=True):
            sample.append(np.asarray(value))
        return tensor

    def float_input(self, shape):
        free_batch = len(shape) > 0 and shape[0] == 1 and self.chance() and self.frees_batch
        return self.input([self.normal(shape) for _ in self.samples], free_batch)

    def operand(self, value):
        if value is None:
            return ""
        if isinstance(value, Tensor):
            return value.name
        self.initializers.append(numpy_helper.from_array(np.asarray(value), self.name()))
        return self.initializers[-1].name

    def node(self, op, operands, nb_outputs=1, **attributes):
        """Adds a node, and returns its outputs with unknown shapes."""
        names = [self.operand(operand) for operand in operands]
        while names and not names[-1]:
            names.pop()
        outputs = [self.name() for _ in range(nb_outputs)]
        self.nodes.append(helper.make_node(op, names, outputs, **attributes))
        return [Tensor(name) for name in outputs]

    def add(self, op, *operands, **attributes):
        return self.node(op, operands, **attributes)[0]

    def add_listed(self, op, x, since, lists, **attributes):
        """A node whose lists were attributes before the given operator set, and inputs since."""
        if self.opset < since:
            return self.add(op, x, **lists, **attributes)
        operands = [None if v is None else np.array(v, np.int64) for v in lists.values()]
        return self.add(op, x, *operands, **attributes)

    def measure(self, tensor):
        """The tensor with its shape, which ONNX Runtime works out."""
        [[value]] = run(self.model(tensor), self.samples[:1])
        return Tensor(tensor.name, value.shape)

    def model(self, *outputs):
        ports = [onnx.ValueInfoProto(name=output.name) for output in outputs]
        graph = helper.make_graph(self.nodes, "test", self.inputs, ports, self.initializers)
        opsets = [("", self.opset), (ML, self.ml_opset), (MICROSOFT, 1)]
        return helper.make_model(
            graph,
            ir_version=IR_VERSION,
            opset_imports=[helper.make_opsetid(*opset) for opset in opsets],
        )
