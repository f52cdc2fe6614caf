#!/usr/bin/env python3
# SPDX-License-Identifier: BSD-3-Clause
"""What info, perf, profile and --show report. Only bounds that hold on any machine are asserted."""

import json
import os
import unittest
from pathlib import Path

import numpy as np
from onnx.numpy_helper import from_array
from tool import ToolTest, parse_model, save_model

PERF = "--test=perf --models=double --warmup=0 "


class Info(ToolTest):
    def test_table_and_json(self):
        rows = [line.split() for line in self.passes("--test=info --models=mixed").splitlines()]
        self.assertIn(["input", "0", "q", "int8", "[1,", "3]", "3", "0.5", "3"], rows)
        model = self.report("--test=info --models=mixed")["models"][0]
        self.assertEqual(model["min_batches"], 1)
        self.assertEqual(
            [(t["name"], t["type"], t["shape"], t["bytes"]) for t in model["outputs"]],
            [("r", "int8", [1, 3], 3), ("s", "float32", [1, 2], 8)],
        )

    def test_metadata(self):
        metadata = {
            "classes": ["a", "b", "c"],
            "owner": "\x1b[2Jme",
            "long": "\N{EURO SIGN}" * 9000,
        }
        save_model("named", "classifier", **metadata)
        text = self.passes("--test=info --models=named")
        self.assertIn('classes: ["a", "b", "c"]\n', text)
        self.assertIn(r"owner: \x1b[2Jme", text)
        self.assertIn("\N{EURO SIGN}... (see --json)", text)
        found = self.report("--test=info --models=named")["models"][0]["metadata"]
        self.assertEqual({key: found[key] for key in metadata}, metadata)

    def test_names_stay_text(self):
        model = parse_model("double")
        model.graph.output[0].name = model.graph.node[0].output[0] = 'a"%n\x1b[2J\n\x9bZZ'
        paths = [b"bad\xff\x1b", "gut\N{EURO SIGN}".encode()]
        for path, ending in zip(paths, [b"\xff\xfe", b"ZZ"], strict=True):
            Path(os.fsdecode(path)).write_bytes(model.SerializeToString().replace(b"ZZ", ending))
        for test in "info", "compare":
            models = b"--models=" + b",".join(paths)
            text = self.passes([f"--test={test}", models, "--show", "--stats", "--json=report"])
            self.assertNotRegex(text, "[\x1b\x9b]")
            self.assertIn("%n", text)
            report = json.loads(Path("report").read_text("utf-8"))
            self.assertEqual(
                [entry["path"] for entry in report["models"]], [r"bad\xff\x1b", "gut\N{EURO SIGN}"]
            )


class Show(ToolTest):
    def test_results_are_shown(self):
        command = "--test=inference_ordered --filelist=double,x.bin --show=2"
        text = self.passes(command)
        self.assertIn("y: 14 16 18 20 22 24  -> largest is [5], 24", text)
        self.assertNotIn("sample 2", text)
        results = self.report(command)["models"][0]["results"]
        self.assertEqual(results, self.y[:2].reshape(2, 1, 6).tolist())

    def test_class_names(self):
        np.save("x.npy", [1, 5, -7])
        command = "--test=inference_ordered --filelist=named,x.npy --show"
        save_model("named", "classifier", classes=["web", "dns", "scan"])
        text = self.passes(command)
        self.assertIn('label: 1, class "dns"\n', text)
        self.assertIn('largest is [2], 7, class "scan"\n', text)
        # Such a label is the class itself, not an index.
        save_model("named", "classifier", classes=[1, 6, 17])
        text = self.passes(command)
        self.assertIn("label: 1\n", text)
        self.assertIn("largest is [2], 7, class 17\n", text)

    def test_integers_beyond_json_numbers(self):
        save_model("big", "g (uint64[N,2] x) => (uint64[N,2] y) { y = Identity(x) }")
        np.save("x.npy", np.uint64([2**64 - 1, 2**63 - 1]))
        report = self.report("--test=inference_ordered --filelist=big,x.npy --show")
        self.assertEqual(report["models"][0]["results"], [[[str(2**64 - 1), 2**63 - 1]]])

    def test_generated_inputs_cover_a_quantized_range(self):
        self.passes("--test=inference_ordered --filelist=int8,,out.npy --samples=2000")
        self.assert_same(np.unique(np.load("out.npy")), np.arange(-131, 125, dtype="f4") / 2)


class Perf(ToolTest):
    def test_op_counts_agree_with_the_device(self):
        for fault in None, "short_bursts":
            queue_pairs = 1 if fault else 3
            options = f"--repetitions=10007 --queue_pairs={queue_pairs} --stats"
            report = self.report(PERF + options, fault=fault)
            rows = report["models"][0]["perf"]
            self.assertEqual([row["burst_size"] for row in rows], [1, 8, 32, 128])
            self.assertIn({"counter": "stats.dequeued_count", "value": 4 * 10007}, report["stats"])
            for row in rows:
                self.assertAlmostEqual(row["ops_per_second"] * row["seconds"], 10007)
                latencies = list(row["latency_ns"].values())
                self.assertEqual(latencies, sorted(latencies))
                self.assertGreater(latencies[-1], 0)

    def slow_device(self, options):
        """One op at a time, of 2 ms each."""
        report = self.report(
            PERF + "--queue_size=1 " + options, eal="--vdev=ml_qdev,latency_us=2000"
        )
        return report["models"][0]["perf"][0]

    def test_known_latency(self):
        row = self.slow_device("--duration=50ms")
        self.assertGreaterEqual(row["seconds"], 0.05)
        self.assertLessEqual(row["ops_per_second"], 505)
        self.assertGreaterEqual(row["latency_ns"]["p50"], 1.98e6)
        self.assertLessEqual(row["latency_ns"]["max"], row["seconds"] * 1.01e9)

    def test_offered_rate_is_not_exceeded(self):
        row = self.report(PERF + "--rate=2k --burst_size=4 --repetitions=100")["models"][0]["perf"][
            0
        ]
        self.assertLessEqual(row["ops_per_second"], 2001)

    def test_backlog_counts_as_latency(self):
        row = self.slow_device("--rate=1M --repetitions=20")
        self.assertGreaterEqual(row["latency_ns"]["p50"], 19e6)
        self.assertGreaterEqual(row["latency_ns"]["max"], 39e6)

    def test_long_run_shows_progress(self):
        result = self.run_tool(PERF + "--burst_size=1 --duration=3 --rate=10")
        self.assertRegex(result.stderr, r"burst size 1: \d+%")

    def test_reference_is_checked_first(self):
        self.fails("--test=perf --filelist=double,x.bin,,x.bin", "got 2, expected 1 ")


class Profile(ToolTest):
    COMMAND = "--test=profile --models=layers --warmup=1ms --repetitions=64"

    def setUp(self):
        super().setUp()
        model = parse_model("""g (float[N,64] x) => (float[N,8] y) {
            h = MatMul(x, w1)  r = Relu(h)  y = MatMul(r, w2) }""")
        for node, name in zip(model.graph.node, ["hidden", "relu", "head"], strict=True):
            node.name = name
        random = np.random.default_rng(0)
        for name, shape in ("w1", (64, 96)), ("w2", (96, 8)):
            model.graph.initializer.append(from_array(random.random(shape, np.float32), name))
        Path("layers").write_bytes(model.SerializeToString())

    def test_steps_add_up(self):
        for eal in "", "--vdev=ml_qdev,workers=1", "--vdev ml_qdev0":
            model = self.report(self.COMMAND, eal=eal)["models"][0]
            steps = model["steps"]
            self.assertAlmostEqual(sum(step["share"] for step in steps), 1)
            self.assertAlmostEqual(sum(step["ns_per_op"] for step in steps), model["ns_per_op"])
            for step in steps:
                self.assertEqual(step["bar"], "#" * int(20 * step["share"] + 0.5))
            for layer, width in ("hidden", "96"), ("head", "8"):
                step = next(step for step in steps if layer in step["layers"])
                self.assertEqual(step["shape"].split("x")[-1], width)
                self.assertGreater(step["ns_per_op"], 0)
                self.assertTrue(step["algorithm"])

    def test_text(self):
        text = self.passes(self.COMMAND + " --burst_size=4")
        self.assertIn("in bursts of 4", text)
        self.assertRegex(text, r"step +ns/op +% +algorithm +shape +layers\n(?s:.*)#.*\n")

    def test_engine_without_steps(self):
        self.fails(self.COMMAND, "no steps", eal="--vdev=ml_qdev,precise=1")


if __name__ == "__main__":
    unittest.main()
