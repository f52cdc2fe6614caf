# SPDX-License-Identifier: BSD-3-Clause
"""qdev, through the rte_ml API."""

import ctypes
import itertools
import os
from contextlib import ExitStack
from typing import Self

import numpy as np
from model import Model, Refused, Tensors, pack, unpack
from native import address, host
from timing import Contender, Loop, race


class Failure(Exception):
    """qdev did something wrong, so its times mean nothing."""


class Device(ExitStack):
    """A started device. Leaving it frees its ops and models and removes it."""

    _serial = itertools.count()

    def __init__(self) -> None:
        super().__init__()
        self._name = f"ml_qdev{next(self._serial)}".encode()
        self._id = host.bench_device_open(self._name)
        if self._id < 0:
            raise Failure("cannot start a device")
        self._failures = host.bench_failures()
        self._op_lists: list[np.ndarray] = []
        self.callback(self._remove)

    def __enter__(self) -> Self:
        return self

    def _remove(self) -> None:
        if host.bench_device_close(self._name, self._id) != 0:
            raise Failure("cannot close a device")
        if host.bench_failures() != self._failures:
            raise Failure("ops failed")

    def load(self, content: bytes) -> int:
        model_id = host.bench_model_start(self._id, content, len(content))
        if model_id < 0:
            raise Refused(os.strerror(-model_id))
        self.callback(host.bench_model_stop, self._id, model_id)
        return model_id

    def create_ops(
        self, model: Model, model_id: int, inputs: Tensors, reals: Tensors | None = None
    ) -> list[int]:
        """An op for each sample. With their real values, the ops can go through the pipeline."""
        sizes = (ctypes.c_uint64 * 4)(
            *(sum(port.size for port in ports) for ports in (model.inputs, model.outputs)),
            *(sum(4 * port.count for port in ports) for ports in (model.inputs, model.outputs)),
        )
        real_rows = pack(reals) if reals else None
        ops: list[int] = []
        self.callback(lambda: [host.bench_op_free(op) for op in ops])
        for index, row in enumerate(pack(inputs)):
            real = None if real_rows is None else real_rows[index].ctypes.data
            ops.append(host.bench_op_create(model_id, sizes, row.ctypes.data, real))
            if not ops[-1]:
                ops.pop()
                raise Refused("its pool of ops does not fit in memory")
        return ops

    def bursts(self, ops: list[int], size: int, with_conversions: bool = False) -> Contender:
        rows = np.array(ops[: len(ops) - len(ops) % size], dtype=np.uint64).reshape(-1, size)
        self._op_lists.append(rows)
        function = address(host.bench_pipeline if with_conversions else host.bench_burst)
        return Contender(Loop([[(function, self._id, r.ctypes.data, size)] for r in rows]), size)

    def _infer(self, model: Model, model_id: int, burst: int) -> Tensors:
        """The outputs for the model's samples, repeated as needed to fill a burst."""
        nb_samples = len(model.samples[0])
        order = np.arange(np.lcm(nb_samples, burst)) % nb_samples
        ops = self.create_ops(model, model_id, [tensor[order] for tensor in model.samples])
        self.bursts(ops, burst).loop.run(len(ops) // burst)
        size = sum(port.size for port in model.outputs)
        outputs = [ctypes.string_at(host.bench_op_output(op), size) for op in ops]
        if outputs != [outputs[sample] for sample in order]:
            raise Failure(f"{model.name}: a result depends on its place in the burst")
        return unpack(b"".join(outputs[:nb_samples]), model.outputs)

    def load_checked(self, model: Model, bursts: tuple[int, ...]) -> tuple[int, Tensors]:
        """Loads a model and checks it in bursts of these sizes. Returns its ID and outputs."""
        model_id = self.load(model.content)
        for burst in bursts:
            outputs = self._infer(model, model_id, burst)
            if model.expected is not None and not model.matches_reference(outputs):
                raise Failure(f"{model.name}: wrong in bursts of {burst}")
        return model_id, outputs


def start_dpdk() -> str:
    """Pins this thread to one core. Returns the instruction set that qdev picks by default."""
    cpu = max(os.sched_getaffinity(0))
    if host.bench_eal_init(os.environ["QDEV_PLUGIN"].encode(), cpu) != 0:
        raise Failure("cannot start DPDK")
    return host.bench_isa_name().decode()


def measure_peaks(isa: str, rounds: int) -> dict[str, float]:
    """Multiply-accumulates per nanosecond, by kind of arithmetic."""
    contenders = {}
    for kind in "f32", "int8":
        function = getattr(host, f"bench_peak_{kind}_{isa}")
        function.restype = ctypes.c_uint64
        contenders[kind] = Contender(Loop([[(address(function),)]]), function())
    return {kind: 1 / ns for kind, ns in race(contenders, rounds).items()}
