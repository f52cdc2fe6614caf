# SPDX-License-Identifier: BSD-3-Clause
"""What the benchmark asks of another runtime."""

import ctypes
import importlib.metadata
from abc import ABC, abstractmethod
from contextlib import ExitStack
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from model import Model, Tensors
from native import address, libc
from timing import Call, Contender


class Peer(ExitStack, ABC):
    """A model loaded for one batch size and one thread. Its methods may raise Refused."""

    label: ClassVar[str]
    package: ClassVar[str]
    batch_sizes: ClassVar[tuple[int, ...]] = (1, 32, 256, 4096)
    pool: Tensors  # Kept here for as long as the timed calls point into it.

    def __init__(self, model: Model, batch: int) -> None:
        super().__init__()
        self.model = model
        self.batch = batch

    def __enter__(self) -> Self:
        return self

    @classmethod
    def set_up(cls) -> None:
        """Called once, before any runtime loads a model."""

    @classmethod
    @abstractmethod
    def reads(cls, model: Model) -> bool:
        """Whether the model is in a format of this runtime's."""

    @abstractmethod
    def load(self) -> None:
        """Does all that must come before the first inference."""

    @abstractmethod
    def infer(self, inputs: Tensors) -> list[np.ndarray | None]:
        """Runs one batch. An output that holds no numbers is None."""

    @abstractmethod
    def contender(self, pool: Tensors) -> Contender:
        """Prepares calls that go through the pool, which must outlive them. Follows infer()."""

    def batches(self, pool: Tensors) -> list[Tensors]:
        starts = range(0, len(pool[0]) - self.batch + 1, self.batch)
        return [[tensor[start : start + self.batch] for tensor in pool] for start in starts]

    def copies(self, pool: Tensors, destinations: list[int]) -> list[list[Call]]:
        """For each batch, the calls that put it in the runtime's own input tensors."""
        memcpy = address(libc.memcpy)
        return [
            [
                (memcpy, destination, tensor.ctypes.data, tensor.nbytes)
                for destination, tensor in zip(destinations, batch, strict=True)
            ]
            for batch in self.batches(pool)
        ]


def open_library(package: str, pattern: str) -> ctypes.CDLL:
    """Loads a wheel's shared library, and none of its Python."""
    site = Path(str(importlib.metadata.distribution(package).locate_file("")))
    return ctypes.CDLL(str(next(site.glob(pattern))))
