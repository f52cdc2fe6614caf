# SPDX-License-Identifier: BSD-3-Clause
"""The benchmark's C half, as host.h declares it."""

import ctypes
import os
from ctypes import c_char_p, c_int, c_size_t, c_uint, c_uint64, c_void_p
from pathlib import Path
from typing import Any

_PROTOTYPES: dict[str, tuple[Any, ...]] = {
    "bench_eal_init": (c_int, c_char_p, c_uint),
    "bench_device_open": (c_int, c_char_p),
    "bench_device_close": (c_int, c_char_p, c_int),
    "bench_model_start": (c_int, c_int, c_char_p, c_size_t),
    "bench_model_stop": (c_int, c_int, c_int),
    "bench_op_create": (c_void_p, c_int, c_void_p, c_void_p, c_void_p),
    "bench_op_output": (c_void_p, c_void_p),
    "bench_op_free": (None, c_void_p),
    "bench_failures": (c_uint64,),
    "bench_time_calls": (c_uint64, c_void_p, c_size_t, c_size_t, c_size_t),
    "bench_time_each": (None, c_void_p, c_size_t, c_void_p, c_size_t),
    "bench_describe": (c_int, c_char_p, c_size_t, c_void_p),
    "bench_isa_name": (c_char_p,),
}

# PyDLL keeps Python's lock, which the timed calls into LiteRT's binding need.
host = ctypes.PyDLL(
    str(Path(os.environ["QDEV_BUILD"], "bench/peers/libbench_host.so")), ctypes.RTLD_GLOBAL
)
for _name, (_result, *_arguments) in _PROTOTYPES.items():
    getattr(host, _name).restype = _result
    getattr(host, _name).argtypes = _arguments

libc = ctypes.CDLL(None)


def address(thing: Any) -> int:
    """Where a ctypes function, array or pointer points."""
    return ctypes.cast(thing, c_void_p).value or 0
