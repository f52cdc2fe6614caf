# SPDX-License-Identifier: BSD-3-Clause
"""How the tests run the examples."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import onnx.parser

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = Path(os.environ["QDEV_EXAMPLES"]).resolve()
EAL = ["--no-huge", "-m", "256", "--no-pci", "--no-shconf", "--no-telemetry"]
EAL += ["-d", os.path.abspath(os.environ["QDEV_PLUGIN"])]


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)


def enter_empty_folder():
    folder = tempfile.TemporaryDirectory()
    unittest.addModuleCleanup(folder.cleanup)
    os.chdir(folder.name)


def save_model(path, text):
    Path(path).write_bytes(
        onnx.parser.parse_model(
            '<ir_version: 8, opset_import: ["" : 17]>' + text
        ).SerializeToString()
    )


class ExampleTest(unittest.TestCase):
    def output(self, result):
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def assert_refused(self, result, message):
        self.assertEqual(result.returncode, 1)
        self.assertIn(message, result.stderr)
