# SPDX-License-Identifier: BSD-3-Clause
"""A model file, its reference samples and the inputs that it is timed on."""

import ctypes
import errno
import json
import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from native import host, libc

ROOT = Path(__file__).resolve().parents[2]
Tensors = list[np.ndarray]  # For each input or output, an array with a row per sample.

# These references round activations that qdev keeps in float32, or the other way round.
_EXTRA_TOLERANCE = {"kws_hybrid": 0.04, "kws_qdq_onnx": 0.02}
# The peers' fast int8 kernels stray by up to a fifth of the range and still count as working.
_PEER_TOLERANCE = 0.25
_FEW_SAMPLES = 8


class Refused(Exception):
    """A runtime cannot run a model as asked."""


class NotNative(Refused):
    """The model is valid, but qdev would hand it to ONNX Runtime."""


@dataclass
class Port:
    type: str
    shape: list[int]
    scale: float
    zero_point: int

    @property
    def count(self) -> int:
        return math.prod(self.shape)

    @property
    def size(self) -> int:
        return self.count * np.dtype(self.type).itemsize

    @property
    def is_float(self) -> bool:
        return np.dtype(self.type).kind == "f"

    def batched_shape(self, batch: int) -> list[int]:
        if batch == 1:
            return self.shape
        if self.shape[:1] != [1]:
            raise Refused("the model has no batch dimension")
        return [batch, *self.shape[1:]]

    def dequantize(self, levels: np.ndarray) -> np.ndarray:
        return ((levels.astype(np.float64) - self.zero_point) * self.scale).astype(np.float32)

    def quantize(self, real: np.ndarray) -> np.ndarray:
        if self.is_float:
            return real.astype(self.type)
        limits = np.iinfo(self.type)
        levels = np.rint(real / self.scale) + self.zero_point
        return levels.clip(limits.min, limits.max).astype(self.type)


def pack(tensors: Tensors) -> np.ndarray:
    """A row of bytes for each sample, as in an op and in the reference files."""
    return np.hstack([np.ascontiguousarray(tensor).view(np.uint8) for tensor in tensors])


def unpack(data: bytes, ports: list[Port]) -> Tensors:
    ends = np.cumsum([port.size for port in ports])
    rows = np.frombuffer(data, np.uint8).reshape(-1, ends[-1])
    parts = np.hsplit(rows, ends[:-1])
    return [part.copy().view(port.type) for part, port in zip(parts, ports, strict=True)]


def find_file(folder: Path) -> Path | None:
    return next(folder.glob("model.*"), None)


def _describe(content: bytes) -> dict:
    text = ctypes.c_char_p()
    status = host.bench_describe(content, len(content), ctypes.byref(text))
    answer = (text.value or b"out of memory").decode()
    libc.free(text)
    if status != 0:
        raise NotNative(answer) if status == -errno.ENOTSUP else Refused(answer)
    return json.loads(answer)


class Model:
    """A model file. One whose stem is "model" may have reference files beside it."""

    def __init__(self, file: Path) -> None:
        self.name = file.resolve().parent.name if file.stem == "model" else file.stem
        self.file = file
        self.content = file.read_bytes()
        self.is_own = file.is_relative_to(ROOT)
        facts = _describe(self.content)
        self.format: str = facts["format"]
        self.inputs = [Port(**port) for port in facts["inputs"]]
        self.outputs = [Port(**port) for port in facts["outputs"]]
        self.macs: dict[str, int] = facts["macs"]
        self.weight_bytes: int = facts["weights"]
        self.held_bytes: int = facts["held"]
        self.scratch_bytes: int = facts["scratch"]
        self.input_size = sum(port.size for port in self.inputs)
        tolerance = file.with_name("tolerance")
        self._tolerance = _EXTRA_TOLERANCE.get(self.name, 0.0)
        if file.stem == "model" and tolerance.exists():
            self._tolerance = float(tolerance.read_text())

        # Too many for a branch predictor to learn, and few enough to stay in the cache.
        self.pool_size = 64 if self.input_size > 4096 else 256 if self.input_size > 400 else 4096

        self.expected: Tensors | None = None
        if file.stem == "model" and file.with_name("output.q.bin").exists():
            self.samples = unpack(file.with_name("input.q.bin").read_bytes(), self.inputs)
            self.expected = unpack(file.with_name("output.q.bin").read_bytes(), self.outputs)
        else:
            self.samples = self.quantize(self.random_reals(_FEW_SAMPLES))

    def pool(self, at_least: int = 0) -> Tensors:
        """The inputs to time: the model's own samples if it has many or takes indices."""
        count = len(self.samples[0])
        takes_indices = any(not port.is_float and port.scale == 1 for port in self.inputs)
        if count <= _FEW_SAMPLES and not takes_indices:
            return self.quantize(self.random_reals(max(self.pool_size, at_least)))
        return [tensor[np.arange(max(count, at_least, 64)) % count] for tensor in self.samples]

    def random_reals(self, count: int) -> Tensors:
        """Bell-shaped values between -3 and 3."""
        random = np.random.default_rng(0)
        return [
            2 * random.random((3, count, port.count), np.float32).sum(axis=0) - 3
            for port in self.inputs
        ]

    def quantize(self, reals: Tensors) -> Tensors:
        return [port.quantize(real) for port, real in zip(self.inputs, reals, strict=True)]

    def matches_reference(self, outputs: Tensors) -> bool:
        """Integers must be equal, and floats within 1e-4 of the sample's largest."""
        assert self.expected is not None
        for port, got, want in zip(self.outputs, outputs, self.expected, strict=True):
            if port.is_float:
                largest = np.abs(want).max(axis=1, keepdims=True)
                tolerance = 1e-6 + 1e-4 * largest + self._tolerance
                if not (np.abs(got - want) <= tolerance).all():
                    return False
            elif not np.array_equal(got, want):
                return False
        return True


def roughly_equal(got: np.ndarray, want: np.ndarray) -> bool:
    """The lenient test that a peer's output must pass."""
    if got.size != want.size:
        return False
    exact = want.astype(np.float64).ravel()
    span = max(np.ptp(exact), np.abs(exact).max())
    return bool((np.abs(got.ravel() - exact) <= _PEER_TOLERANCE * span).all())
