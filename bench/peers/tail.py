# SPDX-License-Identifier: BSD-3-Clause
"""How much longer than usual a burst can take."""

from dataclasses import dataclass

import numpy as np
from device import Device
from model import Model
from native import address, libc
from speed import Setup
from table import Table, number, ratio
from timing import Loop

_BURST = 32
_MAX_BURSTS = 200_000
_MIN_BURSTS = 2_000  # Fewer have no 99.9th percentile to speak of.
_BUDGET_NS = 1e9
_PROBE_BYTES = 1 << 17


@dataclass
class Tail:
    model: str
    nb_bursts: int
    median_ns: float
    p99_ns: float
    p999_ns: float
    control_spread: float  # The 99.9th percentile over the median, of a plain loop as long.


def _control_spread(duration_ns: float, count: int) -> float:
    """What interrupts alone do to a search through memory that takes this long."""

    def search(size: int) -> np.ndarray:
        ones = np.ones(size, np.uint8)
        return Loop([[(address(libc.memchr), ones.ctypes.data, 0, size)]]).time_each_call(count)

    times = search(int(_PROBE_BYTES * duration_ns / np.median(search(_PROBE_BYTES))))
    return np.percentile(times, 99.9) / np.median(times)


def measure(model: Model, _: Setup) -> Tail:
    with Device() as device:
        model_id, _outputs = device.load_checked(model, (_BURST,))
        loop = device.bursts(device.create_ops(model, model_id, model.pool()), _BURST).loop
        affordable = _BUDGET_NS / loop.run(loop.nb_steps)
        times = loop.time_each_call(int(np.clip(affordable, _MIN_BURSTS, _MAX_BURSTS)))
    median, p99, p999 = np.percentile(times, (50, 99, 99.9))
    return Tail(model.name, len(times), median, p99, p999, _control_spread(median, len(times)))


def table(results: list[Tail], _: Setup) -> Table:
    return Table(
        f"Nanoseconds per burst of {_BURST}",
        [["Model", "Bursts", "Median", "99%", "99.9%", "99.9% over median", "Control"]],
        [
            [
                tail.model,
                f"{tail.nb_bursts:,}",
                *map(number, (tail.median_ns, tail.p99_ns, tail.p999_ns)),
                ratio(tail.p999_ns / tail.median_ns),
                ratio(tail.control_spread),
            ]
            for tail in results
        ],
    )
