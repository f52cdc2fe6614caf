# SPDX-License-Identifier: BSD-3-Clause
"""What the programs that draw random models share: their arguments, and how they write a model."""

import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import Generator


@dataclass
class Export:
    file_name: str
    content: bytes
    inputs: np.ndarray
    outputs: list[np.ndarray]


def _write(export: Export, folder: Path) -> None:
    folder.mkdir(parents=True)
    (folder / export.file_name).write_bytes(export.content)
    (folder / "input.q.bin").write_bytes(export.inputs.tobytes())
    samples = zip(*export.outputs, strict=True)
    (folder / "output.q.bin").write_bytes(b"".join(t.tobytes() for row in samples for t in row))


def write_draw(draw: Callable[[Generator], Iterator[tuple[str, Export]]]) -> None:
    """Takes SEED and FOLDER from the command line. The folder appears only when it is complete."""
    random, folder = np.random.default_rng(int(sys.argv[1])), Path(sys.argv[2])
    with tempfile.TemporaryDirectory(dir=folder.parent) as temporary:
        models = Path(temporary, "models")
        for name, export in draw(random):
            _write(export, models / name)
        models.rename(folder)
