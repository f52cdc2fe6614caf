#!/usr/bin/env python3
# SPDX-License-Identifier: BSD-3-Clause
"""Counts the int8 results on which the reference kernels of LiteRT and TensorFlow differ.

Usage: devtools/env.sh devtools/compare-litert.py MODEL.tflite...

Each model has one int8 input, which gets seeded random values. Only the first operator has the same
operands on both sides; the outputs also show what later ones make of its differences.
devtools/bench.sh installs both runtimes.
"""

import sys
from typing import Any

import numpy as np
import tensorflow as tf
from ai_edge_litert import interpreter as litert

NB_SAMPLES = 5000


def results(interpreter: Any) -> dict[str, np.ndarray]:
    """Those of the first operator and of the model, for all samples."""
    interpreter.allocate_tensors()
    (port,) = interpreter.get_input_details()
    first = interpreter._get_ops_details()[0]
    tensors = {
        f"first operator, {first['op_name']}": first["outputs"][0],
        "output": interpreter.get_output_details()[0]["index"],
    }
    values: dict[str, list[np.ndarray]] = {name: [] for name in tensors}
    rng = np.random.default_rng(1)
    for sample in rng.integers(-128, 128, (NB_SAMPLES, *port["shape"]), np.int8):
        interpreter.set_tensor(port["index"], sample)
        interpreter.invoke()
        for name, index in tensors.items():
            values[name].append(interpreter.get_tensor(index))
    return {name: np.array(each, np.int32) for name, each in values.items()}


def main() -> None:
    sides = (
        (tf.lite.Interpreter, tf.lite.experimental.OpResolverType.BUILTIN_REF),
        (litert.Interpreter, litert.OpResolverType.BUILTIN_REF),
    )
    for path in sys.argv[1:]:
        old, new = (
            results(
                make(
                    path,
                    experimental_op_resolver_type=kernels,
                    experimental_preserve_all_tensors=True,
                )
            )
            for make, kernels in sides
        )
        for name in old:
            gaps = np.abs(old[name] - new[name])
            count = np.count_nonzero(gaps)
            print(f"{path}: {name}: {count} of {gaps.size} differ, by at most {gaps.max()}")


if __name__ == "__main__":
    main()
