#!/usr/bin/env python3
# SPDX-License-Identifier: BSD-3-Clause
"""Compare the shared library with NumPy, ml_dtypes and ONNX's reference evaluator."""

import ctypes
import sys
import unittest

import ml_dtypes
import numpy as np
from onnx import helper
from onnx.reference import ReferenceEvaluator

LIBRARY = ctypes.CDLL(sys.argv.pop(1))
FROM_FLOAT32, TO_FLOAT32 = 0, 1
SATURATE, NO_SATURATE = 0, 1
FP8 = (ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2)
FLOATS = (*FP8, np.float16, ml_dtypes.bfloat16)
TYPE_IDS = {np.int8: 1, np.uint8: 2, np.int16: 3, np.uint16: 4}
TYPE_IDS.update(zip(FLOATS, range(9, 13), strict=True))


class Tensor(ctypes.Structure):
    _fields_ = (
        ("type", ctypes.c_int),
        ("rounding", ctypes.c_int),
        ("fp8_overflow", ctypes.c_int),
        ("nb_dims", ctypes.c_uint32),
        ("shape", ctypes.POINTER(ctypes.c_uint32)),
        ("nb_scales", ctypes.c_uint32),
        ("axis", ctypes.c_int32),
        ("scales", ctypes.c_void_p),
        ("zero_points", ctypes.c_void_p),
    )


def convert(values, dtype, **fields):
    direction = TO_FLOAT32 if dtype is np.float32 else FROM_FLOAT32
    other = values.dtype.type if dtype is np.float32 else dtype
    shape = (ctypes.c_uint32 * values.ndim)(*values.shape)
    tensor = Tensor(type=TYPE_IDS[other], nb_dims=values.ndim, shape=shape, **fields)
    result = np.empty(values.shape, dtype)
    status = LIBRARY.qdev_io_convert(ctypes.byref(tensor), direction, values.ctypes, result.ctypes)
    assert status == 0
    return result


def evaluate(operator, *inputs, axis):
    names = [f"input{i}" for i in range(len(inputs))]
    node = helper.make_node(operator, names, ["output"], axis=axis)
    return ReferenceEvaluator(node).run(None, dict(zip(names, inputs, strict=True)))[0]


def sample_floats():
    """Every tie of every type, the floats on both sides of it, and random ones."""
    ties = np.arange(1 << 20, dtype=np.uint32) << 12
    random = np.random.default_rng(1).integers(1 << 32, size=1 << 18, dtype=np.uint32)
    return np.concatenate([ties - 1, ties, ties + 1, random]).view(np.float32)


class Agreement(unittest.TestCase):
    def assert_same(self, run, expected):
        """Bit for bit at each vector width, but for the payload of a NaN."""
        bits = f"u{expected.itemsize}"
        is_nan = np.isnan(expected)
        for bitwidth in (64, 256, 512):
            with self.subTest(dtype=expected.dtype, bitwidth=bitwidth):
                LIBRARY.qdev_io_set_max_simd_bitwidth(bitwidth)
                result = run()
                self.assertTrue(np.isnan(result[is_nan]).all())
                self.assertTrue(((result.view(bits) == expected.view(bits)) | is_nan).all())

    def test_narrowing(self):
        floats = sample_floats()
        for dtype in FLOATS:
            self.assert_same(
                lambda t=dtype: convert(floats, t, fp8_overflow=NO_SATURATE), floats.astype(dtype)
            )

    def test_fp8_saturates_by_default(self):
        floats = sample_floats()
        for dtype in FP8:
            limit = float(ml_dtypes.finfo(dtype).max)
            self.assert_same(
                lambda t=dtype: convert(floats, t), floats.clip(-limit, limit).astype(dtype)
            )

    def test_widening(self):
        for dtype in FLOATS:
            size = np.dtype(dtype).itemsize
            codes = np.arange(1 << 8 * size).astype(f"u{size}").view(dtype)
            self.assert_same(lambda c=codes: convert(c, np.float32), codes.astype(np.float32))

    def check_channels(self, rng, dtype, axis):
        floats = rng.normal(0, 30, (5, 7, 70)).astype(np.float32)
        scales = rng.uniform(0.1, 2, floats.shape[axis]).astype(np.float32)
        zero_points = rng.integers(1 if dtype in FP8 else 100, size=len(scales))
        parameters = (scales, zero_points.astype(dtype))
        fields = {
            "nb_scales": len(scales),
            "axis": axis,
            "scales": scales.ctypes.data,
            "zero_points": zero_points.ctypes.data,
        }
        codes = evaluate("QuantizeLinear", floats, *parameters, axis=axis)
        self.assert_same(lambda: convert(floats, dtype, **fields), codes)
        restored = evaluate("DequantizeLinear", codes, *parameters, axis=axis)
        self.assert_same(lambda: convert(codes, np.float32, **fields), restored)

    def test_channels_as_onnx(self):
        rng = np.random.default_rng(2)
        for dtype in (np.int8, np.uint8, np.int16, np.uint16, *FP8):
            for axis in (0, 1, -1):
                self.check_channels(rng, dtype, axis)


if __name__ == "__main__":
    np.seterr(all="ignore")
    unittest.main()
