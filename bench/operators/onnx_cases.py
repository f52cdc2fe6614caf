# SPDX-License-Identifier: BSD-3-Clause
"""A case for each ONNX operator that computes something, and the file that holds it."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import onnx
from case import Case, Fed, Size
from onnx import helper, numpy_helper

_DOMAINS = {"": 24, "ai.onnx.ml": 3, "com.microsoft": 1}
_UNARY = """Abs Ceil Celu Elu Erf Exp Floor Gelu HardSigmoid HardSwish Hardmax IsInf IsNaN LeakyRelu
    LogSoftmax LpNormalization Mish Neg Reciprocal Relu Round Selu Shrink Sigmoid Sign Softmax
    Softplus Softsign Swish Tanh ThresholdedRelu"""
_REDUCTIONS = "L1 L2 LogSum LogSumExp Max Mean Min Prod Sum SumSquare"
_SCALE, _ZERO = np.array(0.05, np.float32), np.array(128, np.uint8)
_WEIGHT_SCALE, _WEIGHT_ZERO = np.array(0.001, np.float32), np.array(0, np.int8)


def file_of(case: Case) -> bytes:
    names, inputs, constants = [], [], []
    for index, operand in enumerate(case.operands):
        names.append("" if operand is None else f"x{index}")
        if isinstance(operand, Fed):
            kind = helper.np_dtype_to_tensor_dtype(operand.value.dtype)
            inputs.append(helper.make_tensor_value_info(names[-1], kind, operand.value.shape))
        elif operand is not None:
            constants.append(numpy_helper.from_array(np.asarray(operand), names[-1]))
    results = [f"y{index}" for index in range(max(len(case.results), 1))]
    domain, _, operator = case.operator.rpartition(".")
    node = helper.make_node(operator, names, results, domain=domain, **case.attributes)
    outputs = [onnx.ValueInfoProto(name=name) for name in results]
    graph = helper.make_graph([node], "case", inputs, outputs, constants)
    opsets = [helper.make_opsetid(*pair) for pair in _DOMAINS.items()]
    return helper.make_model(graph, ir_version=10, opset_imports=opsets).SerializeToString()


def _case(operator: str, *operands: Any, note: str = "", count: int = 1, **attributes: Any) -> Case:
    return Case(operator, list(operands), attributes, note, ("",) * count)


def _elementwise(s: Size) -> Iterator[Case]:
    for name in _UNARY.split():
        yield _case(name, s.fed())
    for name in "Log", "Sqrt":
        yield _case(name, s.positive())
    yield _case("Gelu", s.fed(), note="tanh", approximate="tanh")
    yield _case("com.microsoft.Gelu", s.fed())
    yield _case("Exp", s.fed("float64"))
    yield _case("Clip", s.fed(), np.float32(-1), np.float32(1))
    yield _case("PRelu", s.fed(), s.values(shape=(s.columns,)))
    for dtype in "float32", "float64", "int32", "int64":
        for name in "Add", "Mul", "Div", "Max", "Less":
            yield _case(name, s.fed(dtype), s.positive(dtype))
        yield _case("Where", s.fed("bool"), s.fed(dtype), s.fed(dtype))
    for name in "Sub", "Min", "Sum", "Mean", "Equal", "Greater", "GreaterOrEqual", "LessOrEqual":
        yield _case(name, s.fed(), s.fed())
    yield _case("Add", s.fed(), s.values(shape=(s.columns,)), note="of a row")
    yield _case("Div", s.fed(), s.fed(shape=(1, s.rows, 1)), note="by a column")
    yield _case("Pow", s.positive(), s.fed())
    yield _case("Pow", s.fed(), np.float32(3), note="cube")
    yield _case("Mod", s.fed(), s.positive(), fmod=1)
    yield _case("Mod", s.fed("int64"), s.positive("int64"))


def _logic(s: Size) -> Iterator[Case]:
    for name in "And", "Or", "Xor":
        yield _case(name, s.fed("bool"), s.fed("bool"))
    yield _case("Not", s.fed("bool"))
    casts = "float32:int32 float32:int64 float32:bool float32:float16 int64:float32 int64:int32"
    for pair in [*casts.split(), "bool:float32", "uint8:int64"]:
        source, target = pair.split(":")
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(target))
        yield _case("Cast", s.fed(source), note=f"to {target}", to=kind)
    yield _case("CastLike", s.fed("int32"), np.float32(0))
    indices = s.indices("int64", s.columns, (1, s.rows))
    yield _case("OneHot", indices, np.int64(s.columns), np.array([0, 1], np.float32))


def _along_axes(s: Size) -> Iterator[Case]:
    for axis, note in (2, "rows"), (1, "columns"):
        for kind in _REDUCTIONS.split():
            x = Fed(1 + s.positive().value / 100) if kind in ("LogSum", "Prod") else s.fed()
            yield _case(f"Reduce{kind}", x, [axis], note=note)
        yield _case("ReduceSum", s.fed("int64"), [axis], note=note)
        yield _case("ArgMax", s.fed(), note=note, axis=axis)
        yield _case("CumSum", s.fed(), np.int64(axis), note=note)
    yield _case("ArgMin", s.fed(), axis=2)
    yield _case("TopK", s.fed(), [5], count=2)
    yield _case("TopK", s.fed(shape=(1, s.rows * s.columns)), [10], note="one row", count=2)
    yield _case("Softmax", s.fed(shape=(1, s.rows * s.columns // 4, 4)), note="rows of 4")
    yield _case("Softmax", s.fed(), note="columns", axis=1)
    row = s.values(shape=(s.columns,))
    yield _case("LayerNormalization", s.fed(), row, row)
    yield _case("RMSNormalization", s.fed(), row)


def _layers(s: Size) -> Iterator[Case]:
    image = s.fed(shape=(1, s.channels, s.side, s.side))
    each = np.abs(s.values(shape=(s.channels,)))
    square = s.values(shape=(s.columns, s.columns))
    transposed = s.fed(shape=(1, s.columns, s.rows))
    yield _case("BatchNormalization", image, each, each, each, each)
    yield _case("InstanceNormalization", image, each, each)
    yield _case("GroupNormalization", image, each, each, num_groups=2)
    for name in "MaxPool", "AveragePool":
        yield _case(name, image, note="3 x 3", kernel_shape=[3, 3], pads=[1] * 4)
        yield _case(name, image, note="2 x 2", kernel_shape=[2, 2], strides=[2, 2])
        yield _case(f"Global{name}", image)
    yield _case("Conv", image, s.values(shape=(s.channels, s.channels, 3, 3)), pads=[1] * 4)
    yield _case("Gemm", s.fed(shape=s.matrix[1:]), square, square[0])
    yield _case("MatMul", s.fed(), square)
    yield _case("MatMul", s.fed(), transposed, note="computed")
    yield _case("MatMul", s.values(shape=(s.rows, s.rows)), s.fed(), note="constant left")
    yield _case("Einsum", s.fed(), transposed, equation="bij,bjk->bik")
    yield _case("Attention", s.fed(), s.fed(), s.fed(), q_num_heads=2, kv_num_heads=2)
    steps = s.fed(shape=(s.rows, 1, s.columns))
    for name, nb_gates in ("RNN", 1), ("GRU", 3), ("LSTM", 4):
        shapes = [(1, nb_gates * s.channels, depth) for depth in (s.columns, s.channels)]
        weights = [s.values(shape=shape) / 10 for shape in shapes]
        yield _case(name, steps, *weights, hidden_size=s.channels)


def _moves(s: Size) -> Iterator[Case]:
    for name in "Dropout", "Flatten", "Identity", "Squeeze", "Trilu":
        yield _case(name, s.fed())
    yield _case("Concat", s.fed(), s.fed(), axis=2)
    yield _case("Expand", s.fed(shape=(1, s.rows, 1)), s.matrix)
    rows = s.indices("int64", s.rows, (1, s.rows))
    columns = s.indices("int64", s.columns, s.matrix)
    yield _case("Gather", s.values(shape=s.matrix[1:]), rows)
    yield _case("GatherElements", s.fed(), columns, axis=2)
    yield _case("GatherND", s.fed(shape=s.matrix[1:]), Fed(rows.value.reshape(-1, 1)))
    order = Fed(np.argsort(s.values(), axis=2))
    yield _case("ScatterElements", s.fed(), order, s.fed(), axis=2)
    yield _case("Pad", s.fed(), [0, 1, 1, 0, 1, 1])
    yield _case("Reshape", s.fed(), [1, -1])
    lengths = Fed(np.array([s.rows - 1]))
    yield _case("ReverseSequence", s.fed(), lengths, batch_axis=0, time_axis=1)
    yield _case("Slice", s.fed(), [1], [-1], [2])
    yield _case("Split", s.fed(), count=2, axis=2, num_outputs=2)
    yield _case("Tile", s.fed(), [1, 1, 2])
    yield _case("Transpose", s.fed(), perm=[0, 2, 1])
    yield _case("Unsqueeze", s.fed(), [1])


def _quantized(s: Size) -> Iterator[Case]:
    form = (_SCALE, _ZERO)
    x, image = s.fed("uint8"), s.fed("uint8", (1, s.channels, s.side, s.side))
    matrix = (s.values("int8", (s.columns, s.columns)), _WEIGHT_SCALE, _WEIGHT_ZERO)
    kernel = (s.values("int8", (s.channels, s.channels, 3, 3)), _WEIGHT_SCALE, _WEIGHT_ZERO)
    for domain in "", "com.microsoft.":
        yield _case(f"{domain}QuantizeLinear", s.fed(), *form)
        yield _case(f"{domain}DequantizeLinear", x, *form)
    yield _case("DynamicQuantizeLinear", s.fed(), count=3)
    # Small weights, since ONNX Runtime's products of bytes saturate on a CPU without VNNI.
    yield _case("MatMulInteger", x, matrix[0] // 2, _ZERO)
    yield _case("ConvInteger", image, kernel[0].astype(np.uint8), _ZERO, pads=[1] * 4)
    yield _case("QLinearMatMul", x, *form, *matrix, *form)
    yield _case("QLinearConv", image, *form, *kernel, *form, pads=[1] * 4)
    yield _case("com.microsoft.QGemm", Fed(x.value[0]), *form, *matrix, None, *form)
    for name in "Add", "Mul":
        yield _case(f"com.microsoft.QLinear{name}", x, *form, s.fed("uint8"), *form, *form)
    for name in "Sigmoid", "LeakyRelu":
        yield _case(f"com.microsoft.QLinear{name}", x, *form, *form)
    probability = (np.float32(1 / 256), np.uint8(0))
    yield _case("com.microsoft.QLinearSoftmax", x, *form, *probability, axis=-1, opset=13)
    yield _case("com.microsoft.QLinearConcat", *form, x, *form, s.fed("uint8"), *form, axis=2)
    yield _case("com.microsoft.QLinearGlobalAveragePool", image, *form, *form)
    yield _case("com.microsoft.QLinearAveragePool", image, *form, *form, kernel_shape=[2, 2])


def _preprocessing(s: Size) -> Iterator[Case]:
    count = s.rows * s.columns
    x, row = s.fed(shape=(1, count)), s.values(shape=(count,)).tolist()
    codes = list(range(s.columns))
    yield _case("ai.onnx.ml.ArrayFeatureExtractor", x, s.random.permutation(count)[: count // 2])
    yield _case("ai.onnx.ml.Binarizer", x)
    yield _case("ai.onnx.ml.Imputer", x, imputed_value_floats=row, replaced_value_float=np.nan)
    yield _case("ai.onnx.ml.Normalizer", x, norm="L2")
    yield _case("ai.onnx.ml.Scaler", x, offset=row, scale=row)
    yield _case("ai.onnx.ml.LinearRegressor", x, coefficients=row, intercepts=[1.0])
    labels = s.indices("int64", s.columns, (1, count))
    yield _case("ai.onnx.ml.LabelEncoder", labels, keys_int64s=codes, values_int64s=codes[::-1])
    yield _case("ai.onnx.ml.OneHotEncoder", Fed(labels.value[:, : s.rows]), cats_int64s=codes)


def cases(size: Size) -> Iterator[Case]:
    for family in _elementwise, _logic, _along_axes, _layers, _moves, _quantized, _preprocessing:
        yield from family(size)
