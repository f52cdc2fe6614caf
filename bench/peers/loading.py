# SPDX-License-Identifier: BSD-3-Clause
"""What it costs to load a model: time beside the peers', and memory beside its weights."""

import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass

from device import Device
from model import Model, Refused
from speed import QDEV, Setup
from table import Table, number, ratio

_ROUNDS = 3


@dataclass
class Loading:
    model: str
    ns: dict[str, int]  # By runtime.
    weight_bytes: int
    scratch_bytes: int
    held_bytes: int


def _elapsed(action: Callable[..., object], *arguments: object) -> int:
    start = time.perf_counter_ns()
    action(*arguments)
    return time.perf_counter_ns() - start


def measure(model: Model, setup: Setup) -> Loading:
    times: dict[str, list[int]] = {QDEV: []}
    for _ in range(_ROUNDS):
        with Device() as device:
            times[QDEV].append(_elapsed(device.load, model.content))
        for kind in setup.peers:
            if kind.reads(model):
                with kind(model, 1) as peer, contextlib.suppress(Refused):
                    elapsed = _elapsed(peer.load)
                    times.setdefault(kind.label, []).append(elapsed)
    return Loading(
        model.name,
        {label: min(each) for label, each in times.items()},
        model.weight_bytes,
        model.scratch_bytes,
        model.held_bytes,
    )


def _row(result: Loading) -> list[str]:
    own = result.ns[QDEV]
    rivals = sorted((ns, label) for label, ns in result.ns.items() if label != QDEV)
    best = [[label, number(ns / 1e3), ratio(ns / own)] for ns, label in rivals]
    held = result.held_bytes
    return [
        result.model,
        number(own / 1e3),
        *(best[0] if best else ["none", "", ""]),
        *(number(size / 1024) for size in (result.weight_bytes, result.scratch_bytes, held)),
        ratio(held / result.weight_bytes) if result.weight_bytes else "",
    ]


def table(results: list[Loading], _: Setup) -> Table:
    return Table(
        "Time to load, and the memory that qdev then holds beside its scratch",
        [
            ["Model", QDEV, "Fastest", "Its", "Speed", "Weights", "Scratch", "Held", "Held over"],
            ["", "us", "peer", "us", "over it", "KiB", "KiB", "KiB", "weights"],
        ],
        [_row(result) for result in results],
    )
