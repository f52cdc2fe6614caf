#!/usr/bin/env python3
# SPDX-License-Identifier: BSD-3-Clause
"""The tool reads sample files as NumPy writes them, and writes what NumPy reads back."""

import os
import unittest
from pathlib import Path

import numpy as np
from tool import ToolTest

RUN = "--test=inference_ordered --filelist="


class Npy(ToolTest):
    def check_all_read_as(self, arrays, expected, version=None):
        for i, array in enumerate(arrays):
            with open(f"{i}.npy", "wb") as file:
                np.lib.format.write_array(file, array, version)
        lists = " ".join(f"--filelist=double,{i}.npy,out{i}.npy" for i in range(len(arrays)))
        self.passes("--test=inference_ordered " + lists)
        for i in range(len(arrays)):
            self.assert_same(np.load(f"out{i}.npy"), expected)

    def test_types_orders_and_versions(self):
        codes = ["f2", "f4", "f8", "i1", "i2", "i4", "i8"]
        for version, x, kinds in (
            ((1, 0), self.x - 30, codes),
            ((2, 0), self.x + 150, ["u1", "u2", "u4", "u8"]),
            ((3, 0), self.x % 2, ["?", "f4"]),
        ):
            arrays = [x.astype(end + k, order) for k in kinds for end in "<>" for order in "CF"]
            self.check_all_read_as(arrays, 2 * x, version)

    def test_every_float16(self):
        x = np.resize(np.arange(1 << 16, dtype=np.uint16), (10923, 2, 3)).view(np.float16)
        with np.errstate(invalid="ignore"):
            self.check_all_read_as([x], 2 * x.astype(np.float32))

    def test_shapes_that_mean_the_same(self):
        self.check_all_read_as([self.x[:, None], self.x.reshape(10, 6)], self.y)
        self.check_all_read_as([self.x[0], self.x[:1], self.x[0].ravel()], self.y[:1])

    def test_fixed_batch(self):
        for shape in (20, 3), (5, 4, 3):
            np.save("x.npy", self.x.reshape(shape))
            self.passes(RUN + "batch4,x.npy,out.npy,y.bin")
            self.assert_same(np.load("out.npy").ravel(), self.y.ravel())

    def test_float64_reference_of_a_float32_result(self):
        np.save("x.npy", self.x.astype(float) / 7)
        np.save("y.npy", self.y.astype(float) / 7)
        self.passes(RUN + "double,x.npy,,y.npy")

    def test_wide_integers_stay_exact(self):
        ids = np.int64([[2**62 + 1, -(2**63)], [2**24 + 1, 2**63 - 1]])
        np.save("x.npy", ids)
        self.passes(RUN + "ids,x.npy,out.npy,x.npy")
        self.assert_same(np.load("out.npy"), ids)
        self.assert_same(np.fromfile("out.npy.q", np.int64), ids.ravel())
        np.save("y.npy", ids - [[1, 0], [0, 0]])
        self.fails(RUN + "ids,x.npy,,y.npy", f"got {2**62 + 1}, expected {2**62} ")

    def test_integers_beside_floats_stay_exact(self):
        x = np.array([[2**24 + 3, 0.5], [-(2**53), 1.25]])
        np.save("x.npy", x)
        self.passes(RUN + "tagged,x.npy,out.npy")
        self.assert_same(np.load("out.npy"), x)

    def test_no_file_gets_a_rounded_integer(self):
        np.save("x.npy", [[2**24 + 3, 1]])
        self.fails(RUN + "ids,x.npy,out", "is 16777219, which raw float32 would round")
        self.assertFalse(Path("out").exists())
        self.assert_same(np.fromfile("out.q", np.int64), np.int64([2**24 + 3, 1]))
        np.save("x.npy", [[2**53 + 1, 1]])
        for option in "", " --quantized_io":
            self.fails(RUN + "tagged,x.npy,out.npy" + option, "which float64 would round")
        np.save("x.npy", [[2**24, -5]])
        self.passes(RUN + "ids,x.npy,out")
        self.assert_same(np.fromfile("out", np.float32), np.float32([2**24, -5]))


class Layouts(ToolTest):
    def setUp(self):
        super().setUp()
        record = np.dtype([("int8", np.int8, 3), ("float", np.float32, 2)])
        levels, floats = np.arange(-30, 30).reshape(20, 3), np.arange(40).reshape(20, 2) / 4
        self.inputs = np.rec.fromarrays([levels, floats], record)
        self.outputs = np.rec.fromarrays([6 - levels, 2 * floats], record)
        self.real_inputs = np.hstack([(levels - 3) / 2, floats]).astype(np.float32)
        self.real_outputs = np.hstack([(3 - levels) / 2, 2 * floats]).astype(np.float32)

    def check_each_layout(self, options, expected):
        for devargs in "layout=packed", "layout=split", "profile=cn10k":
            self.passes(
                f"{RUN}mixed,x.bin,out,y.bin --burst_size=4 --queue_size=8 {options}",
                eal=f"--vdev=ml_qdev,{devargs}",
            )
            self.assertEqual(Path("out").read_bytes(), expected.tobytes())
            self.assertEqual(Path("out.q").read_bytes(), self.outputs.tobytes())

    def test_real_values(self):
        self.real_inputs.tofile("x.bin")
        self.real_outputs.tofile("y.bin")
        self.check_each_layout("", self.real_outputs)
        self.real_outputs[7, 4] = 0
        self.real_outputs.tofile("y.bin")
        self.fails(RUN + "mixed,x.bin,,y.bin", 'sample 7, output 1 "s", index [0, 1]')

    def test_quantized_io(self):
        self.inputs.tofile("x.bin")
        self.outputs.tofile("y.bin")
        self.check_each_layout("--quantized_io", self.outputs)
        self.passes(RUN + "mixed,x.bin,out.npy,y.bin --quantized_io", fault="no_conversion")
        self.assert_same(
            np.load("out.npy"), np.hstack([self.outputs.int8, self.outputs.float], dtype=float)
        )

    def test_quantized_io_in_npy(self):
        np.save("x.npy", self.inputs.int8)
        self.passes(RUN + "int8,x.npy,out.npy --quantized_io")
        self.assert_same(np.load("out.npy"), self.real_inputs[:, :3])
        halves = np.float16([[1.5, 6e-8, -65504]])
        np.save("x.npy", halves)
        np.save("y.npy", -halves)
        self.passes(RUN + "half,x.npy,out.npy,y.npy --quantized_io")
        self.assert_same(np.load("out.npy"), -halves)


class WrongFiles(ToolTest):
    def test_wrong_arrays(self):
        for array, message in (
            (self.x.reshape(10, 3, 2), "shape [1, 2, 3], found shape [10, 3, 2]"),
            (self.x.reshape(6, 10), "found shape [6, 10]"),
            (self.x[:0], "found shape [0, 2, 3]"),
            (self.x.astype(object), "found dtype '|O'"),
            (np.zeros(6, [("\N{GREEK SMALL LETTER ALPHA}", "f4")]), "named fields"),
        ):
            with self.subTest(message), open("x.npy", "wb") as file:
                np.lib.format.write_array(file, array, (3, 0))
                file.flush()
                self.fails(RUN + "double,x.npy", message)

    def test_wrong_types(self):
        np.save("x.npy", np.int8([[1, 2, 3]]))
        self.fails(RUN + "int8,x.npy", "found int8", "add --quantized_io")
        for value in 0.5, 128, np.nan:
            np.save("x.npy", [[1, 2, value]])
            self.fails(RUN + "int8,x.npy --quantized_io", "expected int8", f"found {value}")

    def test_wrong_sizes(self):
        Path("short").write_bytes(bytes(9))
        self.fails(RUN + "int8,short", "multiple of 12 bytes", "found 9, which would fit --quant")
        self.fails(RUN + "double,/dev/null", "found 0")
        self.y[:9].tofile("y.bin")
        self.fails(RUN + "double,x.bin,,y.bin", "expected 10 samples, as in x.bin, found 9")

    def test_other_formats_of_a_fitting_size(self):
        Path("text").write_text("1.0,2.0,3.0\n" * 2)
        self.fails(RUN + "double,text", "line 1: expected 6 columns, found 3")
        Path("x.TXT").write_text("1 2 3 4 5 6", "utf-16")
        self.fails(RUN + "double,x.TXT", "found text")
        np.savez("x.npz", self.x)
        self.fails(RUN + "double,x.npz", "zip archive")
        os.rename("x.bin", "x.npy")
        self.fails(RUN + "double,x.npy", "not a .npy file")


if __name__ == "__main__":
    unittest.main()
