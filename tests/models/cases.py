# SPDX-License-Identifier: BSD-3-Clause
"""Writes the case folders that qnn-check judges.

A folder is as models/README.md describes, less the two float32 files. An optional expect.txt has
one of these to a line:

absolute X        a float may be off by X,
relative X        plus X times its reference,
scaled X          plus X times the largest reference in its tensor (1e-4 unless given)
lsb N             an integer may be off by N (0 unless given)
precise X         compare precise mode too, with X more in real units; by default it is compared
precise off       with no more, unless an input or output is quantized
invalid TEXT      the load fails with -EINVAL and a message that holds TEXT
unsupported TEXT  the same with -ENOTSUP
optional          the load may fail with -ENOTSUP
fails N           sample N fails, and its outputs are not compared
port TEXT         the next input or output, as port() writes it
names A B ...     the names of all inputs, and then of all outputs
metadata KEY TEXT the file's metadata has this text for the key; without TEXT it has none
dim NAME:N        load with that free dimension fixed
"""

import os
import shutil
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

Samples = Sequence[Sequence[np.ndarray]]


def fresh_folder(name: str) -> Path:
    """An empty folder for one generator's cases, where other builds find them too."""
    folder = Path(os.environ.get("QDEV_CASES", "cases")) / name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def port(kind: str, dtype: str, shape: Iterable[int], scale: float = 1, zero_point: int = 0) -> str:
    """The line that expects an "input" or "output". The inputs come first."""
    dims = ",".join(str(dim) for dim in shape)
    return f"port {kind} {dtype} [{dims}] {float(np.float32(scale)):.9g} {zero_point}"


def write(
    folder: Path,
    model: bytes,
    inputs: Samples = (),
    outputs: Samples = (),
    expect: Iterable[str] = (),
    suffix: str = "tflite",
) -> Path:
    """Writes one case. inputs[s][t] is tensor t of sample s."""
    folder.mkdir(parents=True)
    (folder / f"model.{suffix}").write_bytes(model)
    for name, samples in (("input", inputs), ("output", outputs)):
        data = b"".join(tensor.tobytes() for sample in samples for tensor in sample)
        (folder / f"{name}.q.bin").write_bytes(data)
    (folder / "expect.txt").write_text("".join(f"{line}\n" for line in expect))
    return folder


def check(qnn_check: str, folder: Path) -> int:
    """Judges all cases in a folder, and returns the exit status."""
    return subprocess.run([qnn_check, *sorted(folder.iterdir())], check=False).returncode
