# SPDX-License-Identifier: BSD-3-Clause
"""Runs qdev-test-mldev on small models whose exact results NumPy can state."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
import onnx.helper
import onnx.parser

TOOL = os.path.abspath(os.environ["QDEV_TEST_MLDEV"])
FAULTY_TOOL = os.path.abspath(os.environ["QDEV_TEST_MLDEV_FAULTY"])

MODELS = {
    "double": "g (float[N,2,3] x) => (float[N,2,3] y) { y = Add(x, x) }",
    "batch4": "g (float[4,3] x) => (float[4,3] y) { y = Add(x, x) }",
    "half": "g (float16[N,3] x) => (float16[N,3] y) { y = Neg(x) }",
    "ids": "g (int64[N,2] x) => (int64[N,2] y) { y = Identity(x) }",
    "tagged": """g (int64[N,1] id, float[N,1] x) => (int64[N,1] tag, float[N,1] y) {
        tag = Identity(id)  y = Abs(x) }""",
    "classifier": """g (float[N,3] x) => (int64[N] label, float[N,3] scores) {
        label = ArgMax<axis = 1, keepdims = 0>(x)  scores = Abs(x) }""",
    "root": "g (float[N,3] x) => (float[N,3] y) { y = Sqrt(x) }",
    # In float32, adding 1e4 rounds away the low bits.
    "lossy": """g (float[N,3] x, float[N,3] big) => (float[N,3] same, float[N,3] rounded) {
        same = Neg(x)  sum = Add(x, big)  rounded = Sub(sum, big) }""",
    # The odd-sized int8 tensors leave the float32 ones unaligned in the packed layout.
    "mixed": """g (int8[N,3] q, float[N,2] f) => (int8[N,3] r, float[N,2] s)
        <float scale = {0.5}, int8 zero = {3}> {
        d = DequantizeLinear(q, scale, zero)  n = Neg(d)  r = QuantizeLinear(n, scale, zero)
        s = Add(f, f) }""",
    "int8": """g (int8[N,3] q) => (float[N,3] y) <float scale = {0.5}, int8 zero = {3}> {
        y = DequantizeLinear(q, scale, zero) }""",
}


def parse_model(graph):
    text = MODELS.get(graph, graph)
    return onnx.parser.parse_model('<ir_version: 8, opset_import: ["" : 17]>' + text)


def save_model(path, graph, **metadata):
    """graph is a name in MODELS or the text of a graph. Lists in the metadata become JSON."""
    model = parse_model(graph)
    onnx.helper.set_model_props(
        model, {k: v if isinstance(v, str) else json.dumps(v) for k, v in metadata.items()}
    )
    Path(path).write_bytes(model.SerializeToString())


class ToolTest(unittest.TestCase):
    """Each test runs in a folder of its own, with the models and with x.bin and y.bin."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)
        for name in MODELS:
            save_model(name, name)
        self.x = np.arange(1, 61, dtype=np.float32).reshape(10, 2, 3)
        self.y = 2 * self.x
        self.x.tofile("x.bin")
        self.y.tofile("y.bin")

    def run_tool(self, arguments, eal="", fault=None, stdout=subprocess.PIPE, **options):
        if isinstance(arguments, str):
            arguments = arguments.split()
        return subprocess.run(
            [TOOL if fault is None else FAULTY_TOOL, *eal.split(), "--", *arguments],
            env=os.environ | {"FAULT": fault or ""},
            stdout=stdout,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            timeout=120,
            **options,
        )

    def passes(self, arguments, **options):
        result = self.run_tool(arguments, **options)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        self.assertIn("Result: Success", result.stdout + result.stderr)
        return result.stdout

    def fails(self, arguments, *messages, **options):
        result = self.run_tool(arguments, **options)
        self.assertEqual(result.returncode, 1, result.stdout + result.stderr)
        self.assertNotIn("Success", result.stdout)
        self.assertNotIn("Sanitizer", result.stderr)
        for message in messages:
            self.assertIn(message, result.stderr)

    def report(self, arguments, **options):
        return json.loads(self.passes(arguments + " --json=-", **options))

    def assert_same(self, array, expected):
        np.testing.assert_array_equal(array, expected, strict=True)
