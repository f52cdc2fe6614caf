# SPDX-License-Identifier: BSD-3-Clause
"""qdev beside its peers."""

import statistics
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass

import numpy as np
from device import Device, Width
from model import Model, Refused, Tensors, roughly_equal
from peer import Peer
from table import Table, number, ratio
from timing import Contender, race

BURSTS = (1, 32)

# The design's goal for bursts of 32, over the best peer at its better batch size.
TARGETS = {
    "mlp_s_f32": 2.5,
    "mlp_m_f32": 1.35,
    "cnn1d_f32": 2.0,
    "forest": 5.0,
    "mlp_s_int8": 2.0,
    "mlp_m_int8": 1.8,
    "cnn1d_int8": 3.0,
    "ids_mlp_int8": 1.6,
    "ad01_int8": 1.6,
    "kws_int8": 2.0,
    "vww_int8": 1.6,
    "resnet8_int8": 1.5,
}
# The same for bursts of 1, over the best peer at batch 1. Any other model is not to be behind.
_SINGLE_TARGETS = dict.fromkeys(("mlp_s_f32", "mlp_m_f32", "cnn1d_f32", "forest"), 3.0)


@dataclass
class Setup:
    """What all sections of a run share."""

    widths: list[Width]
    peers: list[type[Peer]]
    peaks: dict[str, dict[str, float]]
    rounds: int


@dataclass
class Speed:
    """One model's results. The inner keys are burst or batch sizes."""

    model: str
    has_reference: bool
    macs: dict[str, int]
    ns: dict[str, dict[int, float]]  # Per sample, by runtime.
    problems: dict[str, dict[int, str]]  # Why a peer has no time.
    speedup: dict[str, dict[int, float]]  # By width; empty if no peer runs the model.
    share_of_peak: dict[str, float]  # By width, in bursts of 32; empty without arithmetic.


def agrees(peer: Peer, expected: Tensors) -> bool:
    """Runs the model's samples, repeated as needed to fill a batch."""
    nb_samples = len(expected[0])
    order = np.arange(np.lcm(nb_samples, peer.batch)) % nb_samples
    batches = peer.batches([tensor[order] for tensor in peer.model.samples])
    outputs = zip(*map(peer.infer, batches), strict=True)
    return all(
        parts[0] is None or roughly_equal(np.concatenate(parts, axis=None), want[order])
        for parts, want in zip(outputs, expected, strict=True)
    )


def _enter_peer(peer: Peer, expected: Tensors, pool: Tensors) -> Contender | str:
    try:
        peer.load()
        return peer.contender(pool) if agrees(peer, expected) else "wrong"
    except Refused as error:
        return f"refuses: {error}"


def _speedups(own: dict[int, float], peers: list[dict[int, float]]) -> dict[int, float]:
    """A burst is compared with the best time of any peer at any batch size up to its own."""
    rivals = {
        burst: [ns for times in peers for batch, ns in times.items() if batch <= burst]
        for burst in BURSTS
    }
    return {burst: min(rivals[burst]) / own[burst] for burst in BURSTS if rivals[burst]}


def measure(model: Model, setup: Setup) -> Speed:
    pool = model.quantize(model.random_reals(model.pool_size))
    contenders: dict[tuple[str, int], Contender] = {}
    result = Speed(model.name, model.expected is not None, model.macs, {}, {}, {}, {})
    with ExitStack() as stack:
        for width in setup.widths:
            device = stack.enter_context(Device(width.bits))
            model_id, outputs = device.load_checked(model, BURSTS)
            ops = device.create_ops(model, model_id, pool)
            contenders |= {(width.label, burst): device.bursts(ops, burst) for burst in BURSTS}
        peers = [
            kind(model, batch) for kind in setup.peers if kind.reads(model) for batch in BURSTS
        ]
        for peer in map(stack.enter_context, peers):
            entry = _enter_peer(peer, model.expected or outputs, pool)
            if isinstance(entry, str):
                result.problems.setdefault(peer.label, {})[peer.batch] = entry
            else:
                contenders[peer.label, peer.batch] = entry
        for (label, size), ns in race(contenders, setup.rounds).items():
            result.ns.setdefault(label, {})[size] = ns

    peer_times = [result.ns[kind.label] for kind in setup.peers if kind.label in result.ns]
    for label, peak in setup.peaks.items():
        result.speedup[label] = _speedups(result.ns[label], peer_times)
        if limit := sum(count / peak[kind] for kind, count in model.macs.items()):
            result.share_of_peak[label] = limit / result.ns[label][BURSTS[-1]]
    return result


def mean_speedup(results: list[Speed], label: str, burst: int) -> float | None:
    known = [r.speedup[label][burst] for r in results if burst in r.speedup[label]]
    return statistics.geometric_mean(known) if known else None


def _name(result: Speed) -> str:
    return result.model if result.has_reference else f"{result.model} (no reference)"


def times_table(results: list[Speed], setup: Setup) -> Table:
    labels = [runtime.label for runtime in setup.widths] + [kind.label for kind in setup.peers]
    columns = [(label, size) for label in labels for size in BURSTS]

    def cell(result: Speed, label: str, size: int) -> str:
        if size in result.ns.get(label, {}):
            return number(result.ns[label][size])
        return result.problems.get(label, {}).get(size, "").partition(":")[0]

    return Table(
        "Nanoseconds per sample, by burst or batch size",
        [["Model", *(label for label, _ in columns)], ["", *(f"at {n}" for _, n in columns)]],
        [[_name(result), *(cell(result, *column) for column in columns)] for result in results],
    )


@dataclass
class _Column:
    heading: tuple[str, str]
    cell: Callable[[Speed], str]
    footer: str = ""


def _speedup_columns(results: list[Speed], setup: Setup, burst: int) -> list[_Column]:
    targets = _SINGLE_TARGETS if burst == 1 else TARGETS

    def speedup_column(label: str) -> _Column:
        def cell(result: Speed) -> str:
            value = result.speedup[label].get(burst)
            if value is None:
                return "no peer"
            return ratio(value) + ("" if value >= targets.get(result.model, 1) else " (short)")

        mean = mean_speedup(results, label, burst)
        return _Column((label, f"at {burst}"), cell, ratio(mean) if mean else "")

    target = _Column(("Target", f"at {burst}"), lambda r: f"{targets.get(r.model, 1):g}x")
    return [target, *(speedup_column(width.label) for width in setup.widths)]


def _share_column(label: str) -> _Column:
    return _Column(
        (label, "of peak"),
        lambda r: f"{r.share_of_peak[label]:.0%}" if r.share_of_peak else "",
    )


def ratios_table(results: list[Speed], setup: Setup) -> Table:
    columns = [
        _Column(("Model", ""), _name, "geometric mean"),
        *(c for burst in reversed(BURSTS) for c in _speedup_columns(results, setup, burst)),
        *(_share_column(width.label) for width in setup.widths),
    ]
    return Table(
        "Speed over the fastest peer, by burst size, and share of the core's peak at 32",
        [[column.heading[line] for column in columns] for line in range(2)],
        [[column.cell(result) for column in columns] for result in results]
        + [[column.footer for column in columns]],
    )
