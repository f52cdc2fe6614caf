#!/usr/bin/env python3
# SPDX-License-Identifier: BSD-3-Clause
"""The tool passes a sound device and fails each kind of faulty one."""

import json
import os
import unittest
from pathlib import Path

import numpy as np
from tool import ToolTest

ORDERED = "--test=inference_ordered --filelist=double,x.bin,out,y.bin"
# The faults strike op 21, the third repetition of sample 1, in the middle of a burst.
FAULTY = ORDERED + " --repetitions=5 --burst_size=8 --queue_size=8"


class Faults(ToolTest):
    def catches(self, fault, *messages):
        timeout = 0.5 if fault in ("lose", "refuse", "hang") else 10
        self.fails(f"{FAULTY} --timeout={timeout} --json=report", *messages, fault=fault)
        self.assertEqual(json.loads(Path("report").read_text())["result"], "failure")
        self.assertFalse(Path("out").exists())

    def test_legal_behaviour_passes(self):
        for behaviour in "none", "reorder", "short_bursts":
            with self.subTest(behaviour):
                self.passes(FAULTY, fault=behaviour)
                self.assert_same(np.fromfile("out", np.float32), self.y.ravel())

    def test_swapped_results(self):
        self.catches("swap", "sample 0,", "got 14, expected 2 ", "the result of sample 1")

    def test_one_corrupted_bit(self):
        self.catches("corrupt", 'sample 1, output 0 "y", index [0, 1, 2]: got 24.0000019')

    def test_lost_op(self):
        self.catches("lose", "lost ops: 1 of 50 have not come back")

    def test_output_not_written(self):
        self.catches("unwritten", "sample 1,", "never written")

    def test_op_not_processed(self):
        self.catches("unprocessed", "sample 1: the op came back unprocessed")

    def test_op_returned_twice(self):
        self.catches("duplicate", "returned an op twice")

    def test_ops_never_accepted(self):
        self.catches("refuse", "has accepted no op")

    def test_call_never_returns(self):
        self.catches("hang", "dequeue has not returned")

    def test_conversion_fails(self):
        self.catches("no_conversion", "rte_ml_io_quantize failed")
        self.catches("no_dequantize", "rte_ml_io_dequantize failed")

    def test_op_error(self):
        for test in "inference_ordered", "perf":
            self.fails(
                f"--test={test} --models=double", "the op failed", eal="--vdev=ml_qdev,fail_every=7"
            )

    def test_perf_notices_too(self):
        perf = "--test=perf --models=double --burst_size=8 --warmup=0 --repetitions=99"
        self.fails(perf + " --timeout=0.5", "lost ops: 1 of 99", fault="lose")
        self.fails(perf, "unprocessed", fault="unprocessed")
        self.fails(perf, "unprocessed", fault="duplicate")

    def test_debug_saves_the_failing_output(self):
        self.fails(FAULTY + " --debug", fault="swap")
        self.assert_same(np.fromfile("out.0", np.float32), self.y[1].ravel())


class Tolerances(ToolTest):
    def test_relative_and_absolute_add_up(self):
        self.y[4, 0, 1] = 50  # The result is 52.
        self.y.tofile("y.bin")
        self.fails(ORDERED + " --tolerance=3.9", "sample 4,", "[0, 0, 1]: got 52, expected 50")
        self.passes(ORDERED + " --tolerance=4.1%")
        self.fails(ORDERED + " --abs_tolerance=1.9", "off by 2, allowed 1.9")
        self.passes(ORDERED + " --abs_tolerance=1.1 --tolerance=2")

    def test_special_values(self):
        command = "--test=inference_ordered --filelist=root,x.bin,,y.bin"
        np.float32([-1, np.inf, 0]).tofile("x.bin")
        np.float32([np.nan, np.inf, -0.0]).tofile("y.bin")
        self.passes(command)
        for wrong in [1, np.inf, 0], [np.nan, np.inf, np.nan], [np.nan, np.inf, np.inf]:
            np.float32(wrong).tofile("y.bin")
            self.fails(command + " --tolerance=1000 --abs_tolerance=1000", "off by inf")


class Mismatches(ToolTest):
    RUN = "--test=inference_ordered --filelist=classifier,x.npy,out.npy,y.npy "

    def setUp(self):
        super().setUp()
        self.x = np.random.default_rng(3).random((100, 3), np.float32)
        np.save("x.npy", self.x)

    def test_only_output(self):
        for choice, y in ("scores", self.x), ("1", self.x), ("label", self.x.argmax(1)):
            np.save("y.npy", y)
            self.passes(f"{self.RUN} --only_output={choice}")
            self.assert_same(np.load("out.npy"), y)
        for choice in "2", "score", "-1":
            self.fails(f"{self.RUN} --only_output={choice}", f"no output '{choice}'")

    def test_all_are_counted_and_the_worst_listed(self):
        y = self.x.copy()
        wrong = np.arange(7, 100, 9)
        y[wrong, 1] += np.random.default_rng(4).random(len(wrong), np.float32)
        np.save("y.npy", y)
        nb_labels = np.count_nonzero(y.argmax(1) != self.x.argmax(1))
        self.assertTrue(0 < nb_labels < len(wrong))
        options = "--only_output=scores --repetitions=3 --queue_pairs=2 --json=report"
        result = self.run_tool(self.RUN + options)
        self.assertEqual(result.returncode, 1)
        self.assertIn(
            f"11 of 100 samples differ, {nb_labels} of them in their label", result.stdout
        )
        self.assertIn('the first is sample 7, output 1 "scores", index [0, 1]', result.stderr)
        found = json.loads(Path("report").read_text())["models"][0]["mismatches"]
        self.assertEqual((found["ops"], found["samples"], found["labels"]), (33, 11, nb_labels))
        self.assertEqual(
            [
                (row["sample"], row["element"], row["got"], row["expected"])
                for row in found["worst"]
            ],
            [(s, 1, self.x[s, 1], y[s, 1]) for s in np.argsort(self.x[:, 1] - y[:, 1])[:5]],
        )
        self.assertFalse(Path("out.npy").exists())

    def test_a_label_output_decides(self):
        y = np.column_stack([self.x.argmax(1), self.x])
        y[:3, 0] += 1
        y[2:9, 1] += 5
        np.save("y.npy", y)
        self.assertIn("9 of 100 samples differ, 3 of them", self.run_tool(self.RUN).stdout)

    def test_later_models_still_run(self):
        for test in "ordered", "interleave":
            models = f"--filelist=double,x.bin,,x.bin --filelist=double,x.bin,{test},y.bin "
            self.fails(
                f"--test=inference_{test} {models} --filelist=root,x.bin,,y.bin",
                "double: 10 of 10 samples differ",
                "root: 20 of 20 samples differ",
            )
            self.assertEqual(Path(test).read_bytes(), self.y.tobytes())


class DpdkCommandLines(ToolTest):
    """The forms that DPDK's guide shows for dpdk-test-mldev."""

    def test_on_one_lcore_and_on_four(self):
        self.x[0].tofile("x.bin")
        self.y[0].tofile("y.bin")
        a, b = "--filelist double,x.bin,a", "--filelist root,x.bin,b"
        cpus = ",".join(map(str, sorted(os.sched_getaffinity(0))[:4]))
        for arguments in (
            "--test=device_ops",
            "--test=device_ops --queue_pairs 2 --queue_size 8",
            "--test=model_ops --models double,root,half, mixed",
            f"--test=inference_ordered {a} --burst_size 12",
            f"--test=inference_ordered {a} --queue_pairs 4 --queue_size 16",
            f"--test=inference_ordered {a},y.bin --tolerance 1.0 --dev_id 0 --socket_id 0",
            f"--test=inference_interleave {a} --queue_pairs 8 --queue_size 12 --burst_size 16",
            f"--test=inference_interleave {a},y.bin {b} --tolerance 2.0 --stats --repetitions 1k",
        ):
            for lcores in "0", "0-3":
                eal = f"--no-huge -m 256 --no-pci --no-shconf --lcores=({lcores})@({cpus})"
                with self.subTest(arguments, lcores=lcores):
                    self.passes(arguments, eal=eal + " --no-telemetry --vdev=ml_qdev")
        self.assert_same(np.fromfile("a", np.float32), self.y[0].ravel())
        self.assert_same(np.fromfile("a.q", np.float32), self.y[0].ravel())
        np.testing.assert_allclose(np.fromfile("b", np.float32), np.sqrt(self.x[0].ravel()), 1e-6)

    def test_on_the_last_cpu_alone(self):
        """Under taskset or in a container, EAL's only lcore need not be the first."""
        last = {max(os.sched_getaffinity(0))}
        self.passes(
            "--test=inference_ordered --filelist=double,x.bin,,y.bin",
            eal="--no-huge -m 256 --no-pci --no-shconf --no-telemetry --vdev=ml_qdev",
            preexec_fn=lambda: os.sched_setaffinity(0, last),
        )

    def test_what_cannot_run_fails(self):
        self.fails("--test=device_ops --queue_pairs=60000", "at most")
        self.fails("--test=device_ops --dev_id=1", "no ML device 1")
        self.fails("--test=model_ops --models=double, missing", "cannot read missing")
        self.fails("--test=info --models=x.bin", "x.bin: rte_ml_model_load failed")
        self.fails("", "no ML device", eal="--vdev=ml_qdev,engine=none")
        self.fails("", "EAL did not start", eal="--vdev=ml_unknown")

    def test_bad_options_are_named(self):
        for arguments, message in {
            "--test=speed": "no test 'speed'",
            "--test=perf": "needs --models",
            "--speed": "'--speed'",
            "--test": "--test needs a value",
            "model.onnx": "unexpected argument 'model.onnx'",
            "--tolerance=1,5": "found '1,5'",
            "--tolerance=nan": "found 'nan'",
            "--repetitions=1.5": "found '1.5'",
            "--repetitions=99999999999999999999": "expected a whole number",
            "--burst_size=0": "from 1 to",
            "--queue_size=-1": "found '-1'",
            "--filelist=a,b,c,d,e": "expected MODEL,INPUT",
            ORDERED + " --burst_size=1,2": "only --test=perf",
        }.items():
            with self.subTest(arguments):
                self.fails(arguments, message)

    def test_help_needs_no_device(self):
        result = self.run_tool("--help", eal="--vdev=unknown")
        self.assertEqual(result.returncode, 0)
        self.assertIn("--test=perf --models=m.onnx", result.stdout)


if __name__ == "__main__":
    unittest.main()
