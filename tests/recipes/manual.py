# SPDX-License-Identifier: BSD-3-Clause
"""Takes the code out of the manual's pages and runs it, on data like that of a flow exporter."""

import contextlib
import json
import os
import re
import signal
import subprocess
import tempfile
import textwrap
import unittest
from dataclasses import dataclass
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(
    r"^\.\. code-block:: (python|sh)\n(?:   :name: (.*)\n)?\n((?:   .*\n|\n)+)", re.MULTILINE
)
SHELL_TIMEOUT = 120


@dataclass
class Block:
    language: str
    name: str
    code: str

    def run(self, variables):
        """Python changes the variables. A shell returns what it printed."""
        if self.language == "python":
            return exec(compile(self.code, self.name, "exec"), variables)
        return shell(self.code)


def read_blocks(page):
    text = (ROOT / "doc" / page).read_text()
    blocks = [Block(kind, name, textwrap.dedent(code)) for kind, name, code in BLOCK.findall(text)]
    assert len(blocks) == len(re.findall("code-block:: (python|sh)", text))
    return blocks


RECIPES = {block.name.removeprefix("recipe-"): block for block in read_blocks("exporting.rst")}


def shell(code):
    """Runs commands that must all succeed. Whatever they leave running is ended."""
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(
            ["bash", "-euc", code], stdout=log, stderr=log, start_new_session=True
        )
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(SHELL_TIMEOUT)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        status = process.wait()
        log.seek(0)
        printed = log.read()
    assert status == 0, f"status {status} from:\n{code}\n{printed}"
    return printed


def follow(recipe, **variables):
    RECIPES[recipe].run(variables)
    return variables


def report(command):
    shell(command.strip() + " --json=report.json")
    return json.loads(Path("report.json").read_text())["models"][0]


def infer(model, inputs):
    """The device's outputs, a row for each sample. The inputs are an array or a file's name."""
    if not isinstance(inputs, str):
        np.save("inputs.npy", inputs)
        inputs = "inputs.npy"
    shell(f"qdev-test-mldev --test=inference_ordered --filelist={model},{inputs},outputs.npy")
    outputs = np.load("outputs.npy")
    return outputs.reshape(len(outputs), -1)


def make_flows(seed, count=2000):
    """Features from millionths to billions, and two classes that depend on large and small ones."""
    random = np.random.default_rng(seed)
    log_bytes, log_gap = random.uniform(4, 22, count), random.uniform(-14, 3, count)
    packets = np.ceil(np.exp(log_bytes) / random.uniform(60, 1500, count))
    syn_share, is_udp = random.random(count), random.random(count) < 0.3
    skew = random.normal(0, 0.01, count)
    x = np.column_stack(
        [np.round(np.exp(log_bytes)), packets, np.exp(log_gap), syn_share, is_udp, skew]
    )
    evidence = (log_bytes - 13) / 10 + 4 * (syn_share - 0.5) + (is_udp - 0.3) + 60 * skew
    return x.astype(np.float32), (evidence + random.normal(0, 0.3, count) > 0).astype(int)


class ManualTest(unittest.TestCase):
    """Each test runs in a folder of its own, with training and test samples."""

    def setUp(self):
        folder = self.enterContext(tempfile.TemporaryDirectory())
        self.enterContext(contextlib.chdir(folder))
        self.x, self.y = make_flows(1)
        self.x_test, self.y_test = make_flows(2)

    def assert_close(self, outputs, expected):
        """Within what float32 sums in another order explain."""
        np.testing.assert_allclose(outputs, expected, rtol=0, atol=1e-5)

    def assert_classifies_as(self, outputs, model, samples):
        self.assert_close(outputs[:, 1:], model.predict_proba(samples))
        labels = model.classes_[outputs[:, 0].astype(int)]
        np.testing.assert_array_equal(labels, np.ravel(model.predict(samples)))
        self.assertGreater(len(set(labels)), 1)

    def assert_loses_little(self, recipe, float_verdicts, int8_verdicts):
        """The recipe's command counts the changed verdicts rightly, and they are few."""
        found = report(RECIPES[recipe].code)
        self.assertEqual(found["changed_verdicts"], np.sum(float_verdicts != int8_verdicts))
        self.assertEqual(found["flattened_inputs"], 0)
        self.assertLess(found["changed_verdicts"], 0.02 * len(self.y_test))
        self.assertGreater(np.mean(int8_verdicts == self.y_test), 0.85)
