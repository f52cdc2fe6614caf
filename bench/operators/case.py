# SPDX-License-Identifier: BSD-3-Clause
"""One operator with its operands, and the tensors that cases of both formats are made of."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

Shape = tuple[int, ...]


@dataclass
class Fed:
    """An operand that is an input of the model. A plain array is a constant."""

    value: np.ndarray


@dataclass
class Case:
    operator: str
    operands: list[Any]
    attributes: dict[str, Any] = field(default_factory=dict)
    note: str = ""  # Tells the cases of one operator apart.
    results: tuple[str, ...] = ()  # Their types, unless there is one of the first operand's.

    @property
    def inputs(self) -> list[np.ndarray]:
        return [operand.value for operand in self.operands if isinstance(operand, Fed)]

    @property
    def name(self) -> str:
        return " ".join(filter(None, [self.operator, self.inputs[-1].dtype.name, self.note]))


@dataclass
class Size:
    """The shapes of one size of case, each with about as many elements."""

    label: str
    rows: int
    columns: int
    side: int  # Of an image.
    channels: int
    burst: int  # Large ops go one by one, so that they have the same cache as the peer's calls.
    random: np.random.Generator = field(default_factory=lambda: np.random.default_rng(0))

    @property
    def matrix(self) -> Shape:
        return (1, self.rows, self.columns)

    def values(self, dtype: str = "float32", shape: Shape | None = None) -> np.ndarray:
        shape = self.matrix if shape is None else shape
        if dtype == "bool":
            return self.random.random(shape) < 0.5
        if np.dtype(dtype).kind == "f":
            return np.asarray(self.random.normal(size=shape), dtype)
        return np.asarray(self.random.integers(0 if dtype == "uint8" else -100, 100, shape), dtype)

    def fed(self, dtype: str = "float32", shape: Shape | None = None) -> Fed:
        return Fed(self.values(dtype, shape))

    def positive(self, dtype: str = "float32") -> Fed:
        least = 0.5 if np.dtype(dtype).kind == "f" else 1
        return Fed((np.abs(self.values(dtype)) + least).astype(dtype))

    def indices(self, dtype: str, end: int, shape: Shape) -> Fed:
        return Fed(self.random.integers(0, end, shape).astype(dtype))


SIZES = [Size("64", 3, 20, 4, 4, burst=32), Size("16,000", 100, 160, 32, 16, burst=1)]
