# SPDX-License-Identifier: BSD-3-Clause
"""Writes TFLite models through TensorFlow's schema, and runs them on its reference kernels."""

import warnings
from dataclasses import dataclass, field

import cases
import flatbuffers
import numpy as np
import tensorflow as tf
from tensorflow.lite.python import schema_py_generated as schema

warnings.filterwarnings("ignore", module="tensorflow.lite.python.interpreter")


@dataclass(eq=False)
class Tensor:
    """The value is a constant's data, and otherwise an example that gives type and shape."""

    value: np.ndarray
    scale: object = None
    zero_point: object = 0
    axis: int = 0
    is_constant: bool = False

    @property
    def shape(self):
        return self.value.shape

    @property
    def dtype(self):
        return self.value.dtype


@dataclass
class Operator:
    name: str
    inputs: list
    outputs: list
    options: object = None


def constant(value, dtype=None, scale=None, zero_point=0, axis=0):
    return Tensor(np.array(value, dtype), scale, zero_point, axis, is_constant=True)


def ints(value):
    return constant(value, np.int32)


def options(kind, **fields):
    table = getattr(schema, f"{kind}OptionsT")()
    for name, value in fields.items():
        assert hasattr(table, name), name
        setattr(table, name, value)
    return table


def tensor_table(tensor, index, buffers):
    table = schema.TensorT()
    table.name = f"t{index}"
    table.shape = list(tensor.shape)
    table.hasRank = True
    table.type = getattr(schema.TensorType, tensor.dtype.name.upper())
    if tensor.is_constant:
        table.buffer = len(buffers)
        buffers.append(schema.BufferT())
        buffers[-1].data = np.frombuffer(tensor.value.tobytes(), np.uint8)
    if tensor.scale is not None:
        quant = table.quantization = schema.QuantizationParametersT()
        quant.scale = np.atleast_1d(np.float32(tensor.scale))
        quant.zeroPoint = np.full(quant.scale.shape, tensor.zero_point, np.int64)
        quant.quantizedDimension = tensor.axis
    return table


def oldest_version(code):
    return 2 if code == schema.BuiltinOperator.BROADCAST_TO else 1


def pack(model):
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def suits_reference(file):
    """The reference resolver lacks some operators, and its int8 SUM misreads negative values."""
    model, builtin = schema.Model.GetRootAs(file), schema.BuiltinOperator
    codes = {model.OperatorCodes(i).BuiltinCode() for i in range(model.OperatorCodesLength())}
    is_int8 = model.Subgraphs(0).Tensors(0).Type() == schema.TensorType.INT8
    lacking = {builtin.CEIL, builtin.CUMSUM, builtin.ELU, builtin.ROUND}
    return not codes & lacking and not (builtin.SUM in codes and is_int8)


def interpreter_for(file):
    resolver = tf.lite.experimental.OpResolverType.BUILTIN_REF
    if not suits_reference(file):
        resolver = tf.lite.experimental.OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    interpreter = tf.lite.Interpreter(model_content=file, experimental_op_resolver_type=resolver)
    interpreter.allocate_tensors()
    return interpreter


def run(interpreter, sample):
    for port, value in zip(interpreter.get_input_details(), sample, strict=True):
        interpreter.set_tensor(port["index"], value)
    interpreter.invoke()
    return [np.array(interpreter.get_tensor(p["index"])) for p in interpreter.get_output_details()]


def write_case(folder, file, samples, expect=(), reference=None):
    """A case whose results and ports are TensorFlow's, for the file or an equivalent of it."""
    interpreter = interpreter_for(reference or file)
    results = [run(interpreter, sample) for sample in samples]
    ports = [
        cases.port(kind, port["dtype"].__name__.replace("bool", "uint8"), port["shape"], *quant)
        for kind in ("input", "output")
        for port in getattr(interpreter, f"get_{kind}_details")()
        for quant in [port["quantization"] if port["quantization"][0] else ()]
    ]
    cases.write(folder, file, samples, results, [*expect, *ports])


@dataclass
class Graph:
    inputs: list = field(default_factory=list)
    operators: list = field(default_factory=list)
    outputs: list = field(default_factory=list)

    def input(self, value, scale=None, zero_point=0):
        self.inputs.append(Tensor(value, scale, zero_point))
        return self.inputs[-1]

    def add(self, name, inputs, options=None, like=None, count=1):
        """Adds an operator with results typed as `like`, whose shapes TensorFlow works out."""
        like = like or inputs[0]
        results = [
            Tensor(np.zeros((), like.dtype), like.scale, like.zero_point) for _ in range(count)
        ]
        operator = Operator(name, inputs, results, options)
        fed = list(dict.fromkeys(x for x in inputs if x and not x.is_constant))
        values = run(
            interpreter_for(Graph(fed, [operator], results).file()), [x.value for x in fed]
        )
        for result, value in zip(results, values, strict=True):
            result.value = value
        self.operators.append(operator)
        return results[0] if count == 1 else results

    def model(self):
        """The schema's object form, for a test to alter."""
        model, graph, indices = schema.ModelT(), schema.SubGraphT(), {None: -1}
        model.version, model.subgraphs, model.buffers = 3, [graph], [schema.BufferT()]
        model.operatorCodes, graph.tensors, graph.operators = [], [], []

        def index_of(tensors):
            for tensor in tensors:
                if tensor not in indices:
                    indices[tensor] = len(graph.tensors)
                    graph.tensors.append(tensor_table(tensor, indices[tensor], model.buffers))
            return [indices[tensor] for tensor in tensors]

        graph.inputs = index_of(self.inputs)
        names = list(dict.fromkeys(operator.name for operator in self.operators))
        for name in names:
            code = schema.OperatorCodeT()
            code.builtinCode = getattr(schema.BuiltinOperator, name)
            code.deprecatedBuiltinCode = min(code.builtinCode, 127)
            code.version = oldest_version(code.builtinCode)
            model.operatorCodes.append(code)
        for operator in self.operators:
            table = schema.OperatorT()
            table.opcodeIndex = names.index(operator.name)
            table.inputs, table.outputs = index_of(operator.inputs), index_of(operator.outputs)
            if operator.options:
                kind = type(operator.options).__name__.removesuffix("T")
                table.builtinOptionsType = getattr(schema.BuiltinOptions, kind)
                table.builtinOptions = operator.options
            graph.operators.append(table)
        graph.outputs = index_of(self.outputs)
        return model

    def file(self):
        return pack(self.model())
