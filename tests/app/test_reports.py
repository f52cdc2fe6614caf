#!/usr/bin/env python3
# SPDX-License-Identifier: BSD-3-Clause
"""What info, perf and compare report. Only bounds that hold on any machine are asserted."""

import json
import os
import unittest
from pathlib import Path

import numpy as np
from tool import ToolTest, parse_model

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


class Compare(ToolTest):
    def test_errors_against_float64(self):
        x = np.random.default_rng(1).random((50, 3), np.float32)
        big = np.full_like(x, 1e4)
        np.save("x.npy", np.hstack([x, big]))
        errors = np.abs(((x + big) - big).astype(float) - x)
        command = "--test=compare --filelist=lossy,x.npy"
        same, rounded = self.report(command)["models"][0]["errors"]
        self.assertEqual((same["output"], same["max_error"], same["differing"]), ("same", 0, 0))
        self.assertEqual(rounded["max_error"], errors.max())
        self.assertEqual(rounded["worst_sample"], errors.max(1).argmax())
        self.assertEqual(rounded["differing"], np.count_nonzero(errors))
        self.assertAlmostEqual(rounded["rms_error"], np.sqrt(np.mean(errors**2)), 12)
        self.passes(command + " --abs_tolerance=1e-3")
        self.fails(command + " --abs_tolerance=1e-5", 'output 1 "rounded"')

    def test_devices_of_the_users_choice(self):
        eal = "--vdev=ml_qdev0 --vdev=ml_qdev1,layout=split"
        self.passes("--test=compare --models=lossy,mixed --tolerance=0", eal=eal)
        self.fails("--test=compare --models=lossy --ref_dev_id=0", "two devices")


if __name__ == "__main__":
    unittest.main()
