# SPDX-License-Identifier: BSD-3-Clause
"""A case for each TFLite operator that computes something, and the file that holds it."""

from collections.abc import Iterator
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from case import Case, Fed, Shape, Size

_SCALE = 0.05
# The kernels of these operators take only one quantization of their result.
_RESULT_FORMS = {
    "LOGISTIC": (1 / 256, -128),
    "SOFTMAX": (1 / 256, -128),
    "TANH": (1 / 128, 0),
    "L2_NORMALIZATION": (1 / 128, 0),
    "LOG_SOFTMAX": (1 / 16, 127),
    "FULLY_CONNECTED": (4, 0),
    "CONV_2D": (4, 0),
    "DEPTHWISE_CONV_2D": (1, 0),
    "BATCH_MATMUL": (4, 0),
    "SUM": (1, 0),
}
_BIASED = ("FULLY_CONNECTED", "CONV_2D", "DEPTHWISE_CONV_2D")
_UNARY = """ABS ELU EXP GELU HARD_SWISH L2_NORMALIZATION LOGISTIC LOG_SOFTMAX RELU RELU6 RELU_0_TO_1
    RELU_N1_TO_1 TANH"""
_COMPARISONS = "EQUAL GREATER GREATER_EQUAL LESS LESS_EQUAL NOT_EQUAL"


def _tensor(dtype: str, shape: Shape, form: tuple[float, int] | None) -> Any:
    tensor = schema.TensorT(shape=list(shape), type=getattr(schema.TensorType, dtype.upper()))
    tensor.hasRank = True
    if form:
        tensor.quantization = schema.QuantizationParametersT(scale=[form[0]], zeroPoint=[form[1]])
    return tensor


def _operator(case: Case, nb_results: int) -> Any:
    first = len(case.operands)
    operator = schema.OperatorT(inputs=[*range(first)], outputs=[*range(first, first + nb_results)])
    if case.attributes:
        fields = dict(case.attributes)
        kind = fields.pop("options") + "Options"
        operator.builtinOptionsType = getattr(schema.BuiltinOptions, kind)
        operator.builtinOptions = getattr(schema, kind + "T")(**fields)
    return operator


def _pack(case: Case, shapes: list[Shape]) -> bytes:
    tensors, buffers = [], [schema.BufferT()]
    is_quantized = case.inputs[0].dtype == np.int8
    for index, operand in enumerate(case.operands):
        value = operand.value if isinstance(operand, Fed) else operand
        form = (_SCALE, 0) if value.dtype == np.int8 else None
        if is_quantized and case.operator in _BIASED and index == 2:
            form = (_SCALE * _SCALE, 0)
        tensors.append(_tensor(value.dtype.name, value.shape, form))
        if not isinstance(operand, Fed):
            tensors[-1].buffer = len(buffers)
            buffers.append(schema.BufferT(data=np.frombuffer(value.tobytes(), np.uint8)))
    for dtype, shape in zip(case.results, shapes, strict=True):
        form = _RESULT_FORMS.get(case.operator, (_SCALE, 0)) if dtype == "int8" else None
        tensors.append(_tensor(dtype, shape, form))
    operator = _operator(case, len(shapes))
    fed = [index for index, operand in enumerate(case.operands) if isinstance(operand, Fed)]
    graph = schema.SubGraphT(tensors, fed, operator.outputs, [operator])
    number = getattr(schema.BuiltinOperator, case.operator)
    code = schema.OperatorCodeT(deprecatedBuiltinCode=min(number, 127), builtinCode=number)
    code.version = 2 if case.operator == "BROADCAST_TO" else 1
    model = schema.ModelT(version=3, operatorCodes=[code], subgraphs=[graph], buffers=buffers)
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def file_of(case: Case) -> bytes:
    """The interpreter works out the shapes of the results, which a file has to state."""
    interpreter = Interpreter(
        model_content=_pack(case, [()] * len(case.results)),
        experimental_op_resolver_type=OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
    )
    interpreter.allocate_tensors()
    for port, value in zip(interpreter.get_input_details(), case.inputs, strict=True):
        interpreter.set_tensor(port["index"], value)
    interpreter.invoke()
    return _pack(case, [tuple(port["shape"]) for port in interpreter.get_output_details()])


def _case(operator: str, *operands: Any, note: str = "", gives: str = "", **options: Any) -> Case:
    """A list or a number is an int32 constant."""
    arrays = [np.array(x, np.int32) if isinstance(x, list | int) else x for x in operands]
    last_input = next(x for x in reversed(arrays) if isinstance(x, Fed))
    return Case(operator, arrays, options, note, (*(gives or last_input.value.dtype.name).split(),))


def _elementwise(s: Size, t: str) -> Iterator[Case]:
    for name in _UNARY.split():
        yield _case(name, s.fed(t), **({"options": "L2Norm"} if "L2" in name else {}))
    for name in "LOG", "RSQRT":
        yield _case(name, s.positive(t))
    yield _case("LEAKY_RELU", s.fed(t), options="LeakyRelu", alpha=0.1)
    yield _case("PRELU", s.fed(t), s.values(t, (s.columns,)))
    for name in "Add", "Sub", "Mul":
        yield _case(name.upper(), s.fed(t), s.fed(t), options=name)
    for name in "MAXIMUM", "MINIMUM", "SQUARED_DIFFERENCE":
        yield _case(name, s.fed(t), s.fed(t))
    for name in _COMPARISONS.split():
        yield _case(name, s.fed(t), s.fed(t), gives="bool")
    for name in "SELECT", "SELECT_V2":
        yield _case(name, s.fed("bool"), s.fed(t), s.fed(t))


def _along_axes(s: Size, t: str) -> Iterator[Case]:
    yield _case("SOFTMAX", s.fed(t), options="Softmax", beta=1.0)
    for axis, note in (2, "rows"), (1, "columns"):
        for name in "MEAN", "SUM", "REDUCE_MAX", "REDUCE_MIN":
            yield _case(name, s.fed(t), [axis], note=note, options="Reducer")
    for name in "Max", "Min":
        options = {"options": f"Arg{name}", "outputType": schema.TensorType.INT32}
        yield _case(f"ARG_{name.upper()}", s.fed(t), 2, gives="int32", **options)
    yield _case("TOPK_V2", s.fed(t), 5, gives=f"{t} int32")


def _layers(s: Size, t: str) -> Iterator[Case]:
    def bias(count: int) -> np.ndarray:
        return s.values("int32" if t == "int8" else t, (count,))

    image, depth = s.fed(t, (1, s.side, s.side, s.channels)), s.channels
    for name in "MAX_POOL_2D", "AVERAGE_POOL_2D":
        for side, stride in (3, 1), (2, 2):
            window: dict[str, Any] = {"filterWidth": side, "filterHeight": side}
            window |= {"strideW": stride, "strideH": stride}
            yield _case(name, image, note=f"{side} x {side}", options="Pool2D", **window)
    weights = s.values(t, (depth, 3, 3, depth))
    yield _case("CONV_2D", image, weights, bias(depth), options="Conv2D", strideW=1, strideH=1)
    fields: dict[str, Any] = {"strideW": 1, "strideH": 1, "depthMultiplier": 1}
    yield _case(
        "DEPTHWISE_CONV_2D", image, weights[:1], bias(depth), options="DepthwiseConv2D", **fields
    )
    square = s.values(t, (s.columns, s.columns))
    yield _case("FULLY_CONNECTED", s.fed(t), square, bias(s.columns), options="FullyConnected")
    yield _case("BATCH_MATMUL", s.fed(t), s.fed(t, (1, s.columns, s.rows)), options="BatchMatMul")


def _moves(s: Size, t: str) -> Iterator[Case]:
    x, image = s.fed(t), s.fed(t, (1, s.side, s.side, s.channels))
    table, rows = s.values(t, s.matrix[1:]), s.indices("int32", s.rows, (s.rows,))
    border, none = [[0, 0], [1, 1], [1, 1]], [[0, 0], [0, 0]]
    yield _case("BATCH_TO_SPACE_ND", Fed(image.value.reshape(4, -1, 2, s.channels)), [2, 2], none)
    yield _case("SPACE_TO_BATCH_ND", image, [2, 2], none)
    yield _case("DEPTH_TO_SPACE", image, options="DepthToSpace", blockSize=2)
    yield _case("SPACE_TO_DEPTH", image, options="SpaceToDepth", blockSize=2)
    yield _case("RESIZE_NEAREST_NEIGHBOR", image, [2 * s.side] * 2, options="ResizeNearestNeighbor")
    yield _case("BROADCAST_TO", s.fed(t, (1, s.rows, 1)), [*s.matrix])
    yield _case("CONCATENATION", x, s.fed(t), options="Concatenation", axis=2)
    yield _case("EXPAND_DIMS", x, 1)
    yield _case("GATHER", table, rows, note=f"into {t}", gives=t, options="Gather")
    yield _case("GATHER_ND", table, Fed(rows.value[:, None]), note=f"into {t}", gives=t)
    yield _case("MIRROR_PAD", x, border, options="MirrorPad")
    yield _case("PACK", x, s.fed(t), options="Pack", valuesCount=2, axis=2)
    yield _case("PAD", x, border)
    yield _case("PADV2", x, border, s.values(t, ()))
    yield _case("RESHAPE", x, [1, -1])
    yield _case("REVERSE_V2", x, [2])
    yield _case("SLICE", x, [0, 0, 1], [1, s.rows, s.columns - 2])
    yield _case("SPLIT", 2, x, gives=f"{t} {t}", options="Split", numSplits=2)
    yield _case("SPLIT_V", x, [3, -1], 2, gives=f"{t} {t}", options="SplitV", numSplits=2)
    yield _case("SQUEEZE", x, options="Squeeze", squeezeDims=[0])
    yield _case("STRIDED_SLICE", x, [0, 0, 0], [*s.matrix], [1, 1, 2], options="StridedSlice")
    yield _case("TILE", x, [1, 1, 2])
    yield _case("TRANSPOSE", x, [0, 2, 1])
    halves = Fed(x.value.reshape(s.rows, 2, -1))
    yield _case("UNPACK", halves, gives=f"{t} {t}", options="Unpack", num=2, axis=1)


def _not_quantized(s: Size) -> Iterator[Case]:
    for name in "CEIL", "FLOOR", "NEG", "ROUND", "SIGN", "SQUARE":
        yield _case(name, s.fed())
    yield _case("SQRT", s.positive())
    yield _case("POW", s.positive(), s.fed())
    yield _case("ADD_N", s.fed(), s.fed(), s.fed())
    for t in "float32", "int32":
        yield _case("DIV", s.fed(t), s.positive(t), options="Div")
        for name in "FLOOR_DIV", "FLOOR_MOD":
            yield _case(name, s.fed(t), s.positive(t))
    yield _case("ADD", s.fed("int32"), s.fed("int32"), options="Add")
    yield _case("CUMSUM", s.fed(), 2, options="Cumsum")
    yield _case("REDUCE_PROD", Fed(1 + s.values() / 100), [2], options="Reducer")
    for name in "REDUCE_ALL", "REDUCE_ANY":
        yield _case(name, s.fed("bool"), [2], options="Reducer")
    for name in "LOGICAL_AND", "LOGICAL_OR":
        yield _case(name, s.fed("bool"), s.fed("bool"))
    yield _case("LOGICAL_NOT", s.fed("bool"))
    for source, target in ("float32", "int32"), ("int32", "float32"), ("bool", "float32"):
        yield _case("CAST", s.fed(source), note=f"to {target}", gives=target)
    yield _case("QUANTIZE", s.fed(), gives="int8")
    yield _case("DEQUANTIZE", s.fed("int8"), gives="float32")
    classes, rows = s.indices("int32", s.columns, (s.rows,)), s.indices("int32", s.rows, (s.rows,))
    on, off = np.array(1, np.float32), np.array(0, np.float32)
    yield _case("ONE_HOT", classes, s.columns, on, off, gives="float32", options="OneHot", axis=-1)
    yield _case("EMBEDDING_LOOKUP", rows, s.values()[0], gives="float32")
    lengths = Fed(np.array([s.rows - 1], np.int32))
    yield _case(
        "REVERSE_SEQUENCE", s.fed(), lengths, gives="float32", options="ReverseSequence", seqDim=1
    )


def cases(size: Size) -> Iterator[Case]:
    for dtype in "float32", "int8":
        for family in _elementwise, _along_axes, _layers, _moves:
            yield from family(size, dtype)
    yield from _not_quantized(size)
