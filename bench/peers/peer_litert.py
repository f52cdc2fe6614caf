# SPDX-License-Identifier: BSD-3-Clause
"""LiteRT's interpreter with its default delegate, XNNPACK.

The wheel exports no C API for the interpreter. So the timed loop calls the binding's Invoke, and
what the same loop takes on a model without operators is subtracted.
"""

import ctypes
import functools

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter
from model import Model, Refused, Tensors
from native import address
from peer import Peer
from timing import Contender, Loop


@functools.cache
def _empty_interpreter() -> Interpreter:
    graph = schema.SubGraphT(
        tensors=[schema.TensorT(shape=[1])], inputs=[0], outputs=[0], operators=[]
    )
    model = schema.ModelT(
        version=3, operatorCodes=[], subgraphs=[graph], buffers=[schema.BufferT()]
    )
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    interpreter = Interpreter(model_content=bytes(builder.Output()), num_threads=1)
    interpreter.allocate_tensors()
    interpreter.invoke()
    return interpreter


class LiteRt(Peer):
    label = "LiteRT"
    package = "ai-edge-litert"

    @classmethod
    def reads(cls, model: Model) -> bool:
        return model.format == "tflite"

    def load(self) -> None:
        try:
            self._interpreter = Interpreter(model_content=self.model.content, num_threads=1)
            self._inputs = self._interpreter._interpreter.InputIndices()
            if self.batch > 1:
                for index, port in zip(self._inputs, self.model.inputs, strict=True):
                    self._interpreter.resize_tensor_input(index, port.batched_shape(self.batch))
            self._interpreter.allocate_tensors()
        except (RuntimeError, ValueError) as error:
            raise Refused(str(error)) from error

    def infer(self, inputs: Tensors) -> list[np.ndarray | None]:
        interpreter = self._interpreter
        try:
            for index, port, tensor in zip(self._inputs, self.model.inputs, inputs, strict=True):
                interpreter.set_tensor(index, tensor.reshape(port.batched_shape(self.batch)))
            interpreter.invoke()
        except (RuntimeError, ValueError) as error:
            raise Refused(str(error)) from error
        return [interpreter.get_tensor(out["index"]) for out in interpreter.get_output_details()]

    def contender(self, pool: Tensors) -> Contender:
        copies = self.copies(
            pool, [self._interpreter.tensor(i)().ctypes.data for i in self._inputs]
        )
        # The loops hold only the addresses of these objects.
        self._methods = [i._interpreter.Invoke for i in (self._interpreter, _empty_interpreter())]
        call = address(ctypes.pythonapi.PyObject_CallNoArgs)
        loop, overhead = (
            Loop([[*copy, (call, id(method))] for copy in copies]) for method in self._methods
        )
        return Contender(loop, self.batch, overhead)
