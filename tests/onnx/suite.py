# SPDX-License-Identifier: BSD-3-Clause
"""Turns ONNX models and what they should give into case folders, and has qnn-check judge them."""

import os
import subprocess
import sys
from dataclasses import dataclass, field

import cases
import numpy as np
import onnx

TYPE_NAMES = {"bool": "uint8", "float8_e4m3fn": "fp8_e4m3", "float8_e5m2": "fp8_e5m2"}


@dataclass
class Case:
    model: onnx.ModelProto | bytes
    expect: list  # Lines as cases.py describes them.
    inputs: list = field(default_factory=list)
    outputs: list = field(default_factory=list)


def ports(inputs, outputs, quantization=None):
    """Expects ports like these arrays. The dict holds (scale, zero point) by position."""
    lines = []
    for kind, arrays in (("input", inputs), ("output", outputs)):
        for array in arrays:
            name = TYPE_NAMES.get(array.dtype.name, array.dtype.name)
            parameters = (quantization or {}).get(len(lines), ())
            lines.append(cases.port(kind, name, array.shape, *parameters))
    return lines


def compared(model, inputs, outputs, tolerance, *expect, quantization=None):
    """A case that also checks each port's type and shape. The tolerance is absolute."""
    outputs = [[np.asarray(value) for value in sample] for sample in outputs]
    lines = ["scaled 0", f"absolute {tolerance}", *ports(inputs[0], outputs[0], quantization)]
    return Case(model, [*lines, *expect], inputs, outputs)


def write(group, named_cases):
    """Takes cases by name, and returns their folders."""
    folder = cases.fresh_folder("onnx_" + group)
    folders = []
    for name, case in named_cases.items():
        model = case.model if isinstance(case.model, bytes) else case.model.SerializeToString()
        folders.append(
            cases.write(folder / name, model, case.inputs, case.outputs, case.expect, "onnx")
        )
    return folders


def judge(folders, **options):
    """Returns the lines that qnn-check prints, and ends the test if a case fails."""
    command = [os.environ["QNN_CHECK"], *folders]
    result = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False, **options)
    lines = result.stdout.splitlines()
    print(*[line for line in lines if not line.startswith(("PASS", "REFUSED"))], sep="\n")
    if result.returncode != 0:
        sys.exit(f"qnn-check returned {result.returncode} after: {lines[-1:]}")
    return lines


def check(group, named_cases):
    judge(write(group, named_cases))
