# SPDX-License-Identifier: BSD-3-Clause
"""qdev beside itself: unusual bursts and values, which should cost no more than usual ones."""

from dataclasses import dataclass

import numpy as np
import onnx
from device import Device
from model import Model
from onnx import numpy_helper
from speed import Setup
from table import Table, number, ratio
from timing import Contender, race

_USUAL = 32
_BURSTS = (1, 3, 7, _USUAL, 256)
_VARIANTS = {
    "mixed": ("Two", "models"),
    "converted": ("With", "conversions"),
    "subnormal inputs": ("Subnormal", "inputs"),
    "subnormal weights": ("Subnormal", "weights"),
}
_SUBNORMAL = np.float32(1e-39)


@dataclass
class Cliffs:
    model: str
    ns: dict[int, float]  # Per op, by burst size.
    slowdown: dict[str, float]  # Of each variant, over the usual burst.


def _with_subnormal_weights(model: Model) -> bytes | None:
    """The model with every second float weight subnormal, if it has such weights to change."""
    if model.format != "onnx":
        return None
    proto = onnx.load_from_string(model.content)
    floats = [t for t in proto.graph.initializer if t.data_type == onnx.TensorProto.FLOAT]
    matrices = [tensor for tensor in floats if len(tensor.dims) > 1]
    for tensor in matrices:
        weights = numpy_helper.to_array(tensor).copy()
        weights.reshape(-1)[::2] *= _SUBNORMAL
        tensor.CopyFrom(numpy_helper.from_array(weights, tensor.name))
    return proto.SerializeToString() if matrices else None


def _contenders(device: Device, model: Model) -> dict[int | str, Contender]:
    pool = model.pool(max(_BURSTS))
    reals = [port.dequantize(tensor) for port, tensor in zip(model.inputs, pool, strict=True)]
    model_id, _ = device.load_checked(model, _BURSTS)
    ops = device.create_ops(model, model_id, pool)
    contenders: dict[int | str, Contender] = {n: device.bursts(ops, n) for n in _BURSTS}

    # The device cannot know that the second model is a copy, and the work stays the same.
    others = device.create_ops(model, device.load(model.content), [t[1::2] for t in pool])
    mixed = [op for pair in zip(ops[::2], others, strict=True) for op in pair]
    contenders["mixed"] = device.bursts(mixed, _USUAL)

    convertible = device.create_ops(model, model_id, pool, reals)
    contenders["converted"] = device.bursts(convertible, _USUAL, with_conversions=True)
    if any(port.is_float for port in model.inputs):
        tiny = model.quantize([real * _SUBNORMAL for real in reals])
        tiny_ops = device.create_ops(model, model_id, tiny)
        contenders["subnormal inputs"] = device.bursts(tiny_ops, _USUAL)
    if content := _with_subnormal_weights(model):
        changed_ops = device.create_ops(model, device.load(content), pool)
        contenders["subnormal weights"] = device.bursts(changed_ops, _USUAL)
    return contenders


def measure(model: Model, setup: Setup) -> Cliffs:
    with Device() as device:
        times = race(_contenders(device, model), setup.rounds)
    return Cliffs(
        model.name,
        {burst: times[burst] for burst in _BURSTS},
        {name: times[name] / times[_USUAL] for name in _VARIANTS if name in times},
    )


def table(results: list[Cliffs], _: Setup) -> Table:
    headings = [("Model", ""), *(("ns per op", f"at {n}") for n in _BURSTS), *_VARIANTS.values()]
    return Table(
        f"Time by burst size, and relative to a plain burst of {_USUAL}",
        [list(line) for line in zip(*headings, strict=True)],
        [
            [
                result.model,
                *map(number, result.ns.values()),
                *(ratio(result.slowdown[v]) if v in result.slowdown else "" for v in _VARIANTS),
            ]
            for result in results
        ],
    )
