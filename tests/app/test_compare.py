#!/usr/bin/env python3
# SPDX-License-Identifier: BSD-3-Clause
"""--test=compare measures the gap between two devices, or between two models."""

import unittest
from pathlib import Path

import numpy as np
from tool import ToolTest, save_model

COMPARE = "--test=compare --filelist="


class Devices(ToolTest):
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


class Models(ToolTest):
    def setUp(self):
        super().setUp()
        save_model("float", "g (float[N,3] x) => (float[N,3] y) { y = Identity(x) }")
        self.x = np.random.default_rng(2).normal(0, 1, (500, 3)).astype(np.float32)
        np.save("x.npy", self.x)

    def test_what_input_quantization_loses(self):
        self.x[:, 2] /= 100
        np.save("x.npy", self.x)
        rounded = np.round(self.x * 2) / 2
        alone = self.report(COMPARE + "int8,x.npy")["models"][0]
        self.assertEqual((alone["changed_verdicts"], alone["flattened_inputs"]), (0, 1))

        command = COMPARE + "int8,x.npy --ref_model=float"
        model = self.report(command)["models"][0]
        changed = np.count_nonzero(rounded.argmax(1) != self.x.argmax(1))
        self.assertGreater(changed, 20)
        self.assertEqual(model["changed_verdicts"], changed)
        self.assertEqual(model["errors"][0]["max_error"], np.abs(rounded - self.x).max())
        self.assertIn(f"{changed} of 500 verdicts changed", self.passes(command))
        self.passes(command + " --abs_tolerance=0.25")
        self.fails(command + " --abs_tolerance=0.2", "samples differ")

    def test_generated_inputs_are_not_on_the_quantized_levels(self):
        model = self.report("--test=compare --models=int8 --ref_model=float")["models"][0]
        self.assertAlmostEqual(model["errors"][0]["max_error"], 0.25, 2)

    def test_one_score_decides_at_a_half(self):
        graph = "g (float[N,1] x) => (float[N,1] y) <float b = {%g}> { s = Add(x, b)  y = %s(s) }"
        np.save("x.npy", self.x[:, 0])
        crossing = np.count_nonzero((self.x[:, 0] > -0.25) & (self.x[:, 0] <= 0))
        for function, expected in ("Sigmoid", crossing), ("Neg", None):
            save_model("old", graph % (0, function))
            save_model("new", graph % (0.25, function))
            model = self.report(COMPARE + "new,x.npy --ref_model=old")["models"][0]
            self.assertEqual(model.get("changed_verdicts"), expected)

    def test_ports_pair_by_name(self):
        body = "{ s = Sub(a, b)  n = Neg(a) }"
        save_model("ab", "g (float[N,1] a, float[N,1] b) => (float[N,1] s, float[N,1] n)" + body)
        save_model("ba", "g (float[N,1] b, float[N,1] a) => (float[N,1] n, float[N,1] s)" + body)
        np.save("x.npy", self.x[:, :2])
        self.passes(COMPARE + "ab,x.npy,out.npy --ref_model=ba --tolerance=0 --only_output=0")
        self.assert_same(np.load("out.npy").ravel(), self.x[:, 0] - self.x[:, 1])

    def test_features_pair_by_name(self):
        graph = "g (float[N,2] x) => (float[N,1] y) <float[2,1] w = {%s}> { y = MatMul(x, w) }"
        save_model("ab", graph % "1, 0", features=["a", "b"])
        save_model("ba", graph % "0, 1", features=["b", "a"])
        save_model("nameless", graph % "1, 0")
        Path("x.csv").write_text("label,b,a\nscan,1,2\nweb,3,4\n")
        for tested, trusted in ("ab", "ba"), ("nameless", "ab"), ("ab", "nameless"):
            self.passes(f"{COMPARE}{tested},x.csv --ref_model={trusted} --tolerance=0")
        np.save("x.npy", self.x[:, :2])
        self.fails(COMPARE + "ab,x.npy --ref_model=ba", "different features")

    def test_what_cannot_be_compared(self):
        save_model("abc", "classifier", classes=["a", "b", "c"])
        save_model("cba", "classifier", classes=["c", "b", "a"])
        for arguments, message in {
            "abc,x.npy --ref_model=cba": "different classes",
            "abc,x.npy --ref_model=float": "has 2 outputs",
            "float,x.npy --ref_model=double": "3 values in float, but 6 in double",
            "int8,x.npy --ref_model=float --quantized_io": "needs real values",
            "int8,x.npy,float --ref_model=float": "would destroy",
            "int8,x.npy --ref_model=float --test=perf": "only --test=compare",
        }.items():
            with self.subTest(arguments):
                self.fails(COMPARE + arguments, message)


if __name__ == "__main__":
    unittest.main()
