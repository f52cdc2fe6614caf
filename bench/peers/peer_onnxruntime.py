# SPDX-License-Identifier: BSD-3-Clause
"""ONNX Runtime through its C API, with every optimisation on and all tensors made in advance."""

import ctypes
import functools
import os
from ctypes import byref, c_char_p, c_int, c_int64, c_size_t, c_void_p
from typing import Any

import numpy as np
import onnx
from model import Model, Refused, Tensors
from native import address
from peer import Peer, open_library
from timing import Contender, Loop

# Places in struct OrtApi, which only ever grows at its end.
_API_VERSION = 16
_SLOTS = {
    "GetErrorMessage": 2,
    "CreateEnv": 3,
    "CreateSessionFromArray": 8,
    "Run": 9,
    "CreateSessionOptions": 10,
    "SetIntraOpNumThreads": 24,
    "SessionGetInputName": 36,
    "SessionGetOutputName": 37,
    "CreateTensorWithDataAsOrtValue": 49,
    "IsTensor": 50,
    "GetTensorMutableData": 51,
    "GetTensorElementType": 60,
    "GetTensorShapeElementCount": 64,
    "GetTensorTypeAndShape": 65,
    "CreateCpuMemoryInfo": 69,
    "GetAllocatorWithDefaultOptions": 78,
    "GetValue": 80,
    "GetValueCount": 81,
    "ReleaseStatus": 93,
    "ReleaseSession": 95,
    "ReleaseValue": 96,
    "ReleaseTensorTypeAndShapeInfo": 99,
}
_TYPES = {
    "float32": 1,
    "uint8": 2,
    "int8": 3,
    "uint16": 4,
    "int16": 5,
    "int32": 6,
    "int64": 7,
    "bool": 9,
    "float16": 10,
    "float64": 11,
    "uint32": 12,
    "uint64": 13,
}
_LOG_ONLY_FATAL = 4
_MAP_VALUES = 1


class _Api:
    def __init__(self) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        library = open_library(OnnxRuntime.package, "onnxruntime/capi/libonnxruntime.so*")
        library.OrtGetApiBase.restype = ctypes.POINTER(
            ctypes.CFUNCTYPE(ctypes.POINTER(c_void_p), c_int)
        )
        table = library.OrtGetApiBase()[0](_API_VERSION)
        self.functions = {name: ctypes.CFUNCTYPE(c_void_p)(table[i]) for name, i in _SLOTS.items()}
        self.environment = self.get("CreateEnv", _LOG_ONLY_FATAL, b"qdev-bench")
        self.allocator = self.get("GetAllocatorWithDefaultOptions")
        self.memory = self.get("CreateCpuMemoryInfo", 0, 0)
        self.options = self.get("CreateSessionOptions")
        self.call("SetIntraOpNumThreads", self.options, 1)

    def call(self, name: str, *arguments: Any) -> None:
        status = c_void_p(self.functions[name](*arguments))
        if status:
            message = ctypes.string_at(self.functions["GetErrorMessage"](status))
            self.functions["ReleaseStatus"](status)
            raise Refused(message.decode(errors="replace"))

    def get(self, name: str, *arguments: Any, kind: Any = c_void_p) -> Any:
        """Calls a function that returns its result through its last argument."""
        result = kind()
        self.call(name, *arguments, byref(result))
        return result


_api = functools.cache(_Api)


def _without_output_shapes(content: bytes) -> bytes:
    """LightGBM's exporter declares one label for any batch, so no larger tensor can be bound."""
    proto = onnx.load_from_string(content)
    for output in proto.graph.output:
        if output.type.HasField("tensor_type"):
            output.type.tensor_type.ClearField("shape")
    return proto.SerializeToString()


class OnnxRuntime(Peer):
    label = "ONNX Runtime"
    package = "onnxruntime"

    @classmethod
    def reads(cls, model: Model) -> bool:
        return model.format == "onnx"

    def _own(self, kind: str, handle: c_void_p) -> c_void_p:
        self.callback(_api().functions[f"Release{kind}"], handle)
        return handle

    def _names(self, side: str, count: int) -> ctypes.Array:
        api = _api()
        names = [
            api.get(f"SessionGet{side}Name", self._session, c_size_t(i), api.allocator).value
            for i in range(count)
        ]
        return (c_char_p * count)(*names)

    def load(self) -> None:
        api, content = _api(), self.model.content
        if self.batch > 1:
            content = _without_output_shapes(content)
        session = api.get(
            "CreateSessionFromArray", api.environment, content, c_size_t(len(content)), api.options
        )
        self._session = self._own("Session", session)
        self._tensors: Tensors = []  # The runtime's values only point to these.

    @functools.cached_property
    def _dtypes(self) -> list[np.dtype]:
        """The file's own types: qdev offers float64 as float32, and bool as uint8."""
        graph = onnx.load_from_string(self.model.content).graph
        constants = {tensor.name for tensor in graph.initializer}
        types = [port.type.tensor_type for port in graph.input if port.name not in constants]
        return [onnx.helper.tensor_dtype_to_np_dtype(each.elem_type) for each in types]

    def _wrap(self, inputs: Tensors) -> ctypes.Array:
        api, values = _api(), []
        for port, dtype, given in zip(self.model.inputs, self._dtypes, inputs, strict=True):
            tensor = given.astype(dtype, copy=False)
            self._tensors.append(tensor)
            shape = port.batched_shape(self.batch)
            value = api.get(
                "CreateTensorWithDataAsOrtValue",
                api.memory,
                c_void_p(tensor.ctypes.data),
                c_size_t(tensor.nbytes),
                (c_int64 * len(shape))(*shape),
                c_size_t(len(shape)),
                _TYPES[tensor.dtype.name],
            )
            values.append(self._own("Value", value))
        return (c_void_p * len(values))(*values)

    def _read_tensor(self, value: c_void_p) -> np.ndarray | None:
        api = _api()
        info = self._own("TensorTypeAndShapeInfo", api.get("GetTensorTypeAndShape", value))
        code = api.get("GetTensorElementType", info, kind=c_int).value
        dtype = next((np.dtype(name) for name in _TYPES if _TYPES[name] == code), None)
        if dtype is None:
            return None
        size = api.get("GetTensorShapeElementCount", info, kind=c_size_t).value * dtype.itemsize
        return np.frombuffer(ctypes.string_at(api.get("GetTensorMutableData", value), size), dtype)

    def _read(self, value: c_void_p) -> np.ndarray | None:
        """A tensor, or the probabilities in a classifier's sequence of maps."""
        api = _api()
        if api.get("IsTensor", value, kind=c_int).value:
            return self._read_tensor(value)

        def element(container: c_void_p, index: int) -> c_void_p:
            return self._own("Value", api.get("GetValue", container, index, api.allocator))

        count = api.get("GetValueCount", value, kind=c_size_t).value
        maps = [element(value, index) for index in range(count)]
        return np.array([self._read_tensor(element(each, _MAP_VALUES)) for each in maps])

    def _run_arguments(self, inputs: ctypes.Array) -> list[int]:
        """Run() makes the outputs when they are NULL, and from then on writes into them."""
        pointers = [self._session, None, self._input_names, inputs]
        return [
            *map(address, pointers),
            len(inputs),
            address(self._output_names),
            len(self._outputs),
            address(self._outputs),
        ]

    def infer(self, inputs: Tensors) -> list[np.ndarray | None]:
        self._input_names = self._names("Input", len(self.model.inputs))
        self._output_names = self._names("Output", len(self.model.outputs))
        self._outputs = (c_void_p * len(self.model.outputs))()
        values = self._wrap(inputs)
        # The second call is the one that will be timed, and it may fail where the first did not.
        for _ in range(2):
            _api().call("Run", *map(c_void_p, self._run_arguments(values)))
        return [self._read(self._own("Value", c_void_p(value))) for value in self._outputs]

    def contender(self, pool: Tensors) -> Contender:
        self._pool = [self._wrap(batch) for batch in self.batches(pool)]
        run = address(_api().functions["Run"])
        return Contender(Loop([[(run, *self._run_arguments(v))] for v in self._pool]), self.batch)
