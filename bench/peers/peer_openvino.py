# SPDX-License-Identifier: BSD-3-Clause
"""OpenVINO through its C API, with static shapes. Its Python package would send telemetry."""

import ctypes
import functools
from ctypes import byref, c_char_p, c_int64, c_size_t, c_void_p
from typing import Any

import numpy as np
from model import Model, Refused, Tensors
from native import address
from peer import Peer, open_library
from timing import Contender, Loop

_PROPERTIES = {
    b"PERFORMANCE_HINT": b"LATENCY",
    b"INFERENCE_NUM_THREADS": b"1",
    b"ENABLE_CPU_PINNING": b"NO",
    # Where the CPU has bfloat16 the default is to compute in it, with three digits.
    b"INFERENCE_PRECISION_HINT": b"f32",
}


class _PartialShape(ctypes.Structure):
    """ov_partial_shape_t: the least and the most rank, and the same pair for each dimension."""

    _fields_ = (("rank", c_int64 * 2), ("dims", ctypes.POINTER(c_int64)))

    @classmethod
    def exactly(cls, shape: list[int]) -> "_PartialShape":
        bounds = (c_int64 * (2 * len(shape)))(*np.repeat(shape, 2))
        return cls((len(shape), len(shape)), bounds)


@functools.cache
def _library() -> ctypes.CDLL:
    library = open_library(OpenVino.package, "openvino/libs/libopenvino_c.so*")
    library.ov_get_last_err_msg.restype = c_char_p
    return library


def _call(name: str, *arguments: Any) -> None:
    if getattr(_library(), f"ov_{name}")(*arguments) != 0:
        raise Refused((_library().ov_get_last_err_msg() or b"").decode(errors="replace"))


def _get(name: str, *arguments: Any, kind: Any = c_void_p) -> Any:
    """Calls a function that returns its result through its last argument."""
    result = kind()
    _call(name, *arguments, byref(result))
    return result


@functools.cache
def _core() -> c_void_p:
    return _get("core_create")


class OpenVino(Peer):
    label = "OpenVINO"
    package = "openvino"

    @classmethod
    def reads(cls, model: Model) -> bool:
        return model.format in ("tflite", "onnx")

    def _own(self, kind: str, handle: c_void_p) -> c_void_p:
        self.callback(getattr(_library(), f"ov_{kind}_free"), handle)
        return handle

    def _read(self) -> c_void_p:
        # Only its ONNX reader takes a model from memory.
        graph = self._own("model", _get("core_read_model", _core(), bytes(self.model.file), None))
        count = len(self.model.inputs)
        shapes = [_PartialShape.exactly(p.batched_shape(self.batch)) for p in self.model.inputs]
        _call(
            "model_reshape_by_port_indexes",
            graph,
            (c_size_t * count)(*range(count)),
            (_PartialShape * count)(*shapes),
            c_size_t(count),
        )
        return graph

    def load(self) -> None:
        compiled = c_void_p()
        words = [word for pair in _PROPERTIES.items() for word in pair]
        _call(
            "core_compile_model",
            _core(),
            self._read(),
            b"CPU",
            c_size_t(len(words)),
            byref(compiled),
            *words,
        )
        self._own("compiled_model", compiled)
        request = _get("compiled_model_create_infer_request", compiled)
        self._request = self._own("infer_request", request)

    def _tensor(self, side: str, index: int) -> np.ndarray:
        """The bytes of one of the request's own tensors."""
        tensor = _get(f"infer_request_get_{side}_tensor_by_index", self._request, c_size_t(index))
        self._own("tensor", tensor)
        size = _get("tensor_get_byte_size", tensor, kind=c_size_t).value
        data = _get("tensor_data", tensor, kind=ctypes.POINTER(ctypes.c_uint8))
        return np.ctypeslib.as_array(data, (size,))

    def infer(self, inputs: Tensors) -> list[np.ndarray | None]:
        for index, tensor in enumerate(inputs):
            self._tensor("input", index)[:] = tensor.view(np.uint8).ravel()
        _call("infer_request_infer", self._request)
        ports = enumerate(self.model.outputs)
        return [self._tensor("output", index).copy().view(port.type) for index, port in ports]

    def contender(self, pool: Tensors) -> Contender:
        copies = self.copies(pool, [self._tensor("input", i).ctypes.data for i in range(len(pool))])
        infer = (address(_library().ov_infer_request_infer), address(self._request))
        return Contender(Loop([[*copy, infer] for copy in copies]), self.batch, Loop(copies))
