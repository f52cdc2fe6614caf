# SPDX-License-Identifier: BSD-3-Clause
"""Times lists of prepared C calls in interleaved rounds."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from native import host

Call = Sequence[int]  # A function's address, then its arguments.
Key = TypeVar("Key", bound=Hashable)

_CALL_WORDS = 9  # struct bench_call
# Short enough that most rounds meet no interrupt, long enough that the clock costs nothing.
_ROUND_NS = 1e6
_MAX_WARM_UP_NS = 1e7
# Slow contenders get fewer rounds, but never fewer than this.
_MIN_ROUNDS = 3


class Loop:
    """Steps that run in rotation. A step is a fixed number of calls."""

    def __init__(self, steps: Sequence[Sequence[Call]]) -> None:
        self._calls = np.array(
            [[*call, *[0] * (_CALL_WORDS - len(call))] for step in steps for call in step],
            dtype=np.uint64,
        )
        self.nb_steps = len(steps)
        self._calls_per_step = len(steps[0])
        self._next = 0

    def run(self, nb_steps: int) -> float:
        """Goes on from where the last run stopped. Returns nanoseconds per step."""
        count = nb_steps * self._calls_per_step
        elapsed = host.bench_time_calls(
            self._calls.ctypes.data, len(self._calls), self._next, count
        )
        self._next = (self._next + count) % len(self._calls)
        return elapsed / nb_steps

    def time_each_call(self, count: int) -> np.ndarray:
        times = np.ones(count, dtype=np.uint64)
        host.bench_time_each(self._calls.ctypes.data, len(self._calls), times.ctypes.data, count)
        return times


@dataclass
class Contender:
    loop: Loop
    samples_per_step: int
    overhead: Loop | None = None  # The part of the loop that is the benchmark's doing.


class _Stopwatch:
    """The best round of one loop."""

    def __init__(self, loop: Loop) -> None:
        self._loop = loop
        self.best = min(loop.run(1), loop.run(1))
        self._spent = 0.0
        self._rounds = 0

    def _warm_up(self, nb_steps: int) -> None:
        """The other contenders have just had the caches and the vector units."""
        if self.best * self._loop.nb_steps < _MAX_WARM_UP_NS:
            self._loop.run(max(nb_steps, self._loop.nb_steps))
        elif self.best < _MAX_WARM_UP_NS:
            self._loop.run(nb_steps)

    def run_round(self, budget_ns: float) -> None:
        if self._rounds >= _MIN_ROUNDS and self._spent > budget_ns:
            return
        nb_steps = math.ceil(_ROUND_NS / self.best)
        self._warm_up(nb_steps)
        each = self._loop.run(nb_steps)
        self.best = min(self.best, each)
        self._spent += each * nb_steps
        self._rounds += 1


def race(contenders: dict[Key, Contender], rounds: int) -> dict[Key, float]:
    """Each contender's nanoseconds per sample in its best round."""
    loops = [loop for c in contenders.values() for loop in (c.loop, c.overhead) if loop]
    watches = {loop: _Stopwatch(loop) for loop in loops}
    for _ in range(rounds):
        for watch in watches.values():
            watch.run_round(rounds * 4 * _ROUND_NS)
    return {
        key: (watches[c.loop].best - (watches[c.overhead].best if c.overhead else 0))
        / c.samples_per_step
        for key, c in contenders.items()
    }
