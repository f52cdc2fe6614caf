# SPDX-License-Identifier: BSD-3-Clause
"""qdev beside its peers."""

import statistics
from contextlib import ExitStack
from dataclasses import dataclass, field

import numpy as np
from device import Device
from families import TARGETS
from model import Model, Refused, Tensors, roughly_equal
from peer import Peer
from table import Table, number, ratio
from timing import Contender, race

QDEV = "qdev"
BURST = 32
BURSTS = (1, BURST)

# Past either of these, a larger batch has nothing left to gain.
_LONG_CALL_NS = 3e6
_MAX_BATCH_BYTES = 1 << 25
_TRIAL_ROUNDS = 3


@dataclass
class Setup:
    """What all sections of a run share."""

    peers: list[type[Peer]]
    peaks: dict[str, float]
    rounds: int


@dataclass
class Speed:
    """One model's results. The keys that are numbers are burst or batch sizes."""

    model: str
    has_reference: bool
    is_own: bool  # Part of the repository.
    macs: dict[str, int]
    ns: dict[str, dict[int, float]] = field(default_factory=dict)  # Per sample, by runtime.
    problems: dict[str, dict[int, str]] = field(default_factory=dict)  # Why a peer has no time.
    speedup: dict[int, float] = field(default_factory=dict)  # Empty if no peer runs the model.
    share_of_peak: float = 0  # In full bursts.

    def best_peer(self) -> tuple[float, str, int] | None:
        """Its time, its label and its batch size."""
        peers = {label: times for label, times in self.ns.items() if label != QDEV}
        entries = [(ns, label, n) for label, times in peers.items() for n, ns in times.items()]
        return min(entries, default=None)


def _repeated(tensors: Tensors, count: int) -> Tensors:
    order = np.arange(count) % len(tensors[0])
    return [tensor[order] for tensor in tensors]


def _agrees(peer: Peer, expected: Tensors) -> bool:
    """Runs the model's samples, repeated as needed to fill whole batches."""
    count = -(-len(expected[0]) // peer.batch) * peer.batch
    outputs = zip(*map(peer.infer, peer.batches(_repeated(peer.model.samples, count))), strict=True)
    return all(
        parts[0] is None or roughly_equal(np.concatenate(parts, axis=None), want)
        for parts, want in zip(outputs, _repeated(expected, count), strict=True)
    )


def _enter_peer(peer: Peer, expected: Tensors, pool: Tensors) -> Contender | str:
    try:
        peer.load()
        if not _agrees(peer, expected):
            return "wrong"
        peer.pool = pool if len(pool[0]) >= peer.batch else _repeated(pool, peer.batch)
        return peer.contender(peer.pool)
    except Refused as error:
        return f"refuses: {error}"


def _try_batches(
    kind: type[Peer], model: Model, expected: Tensors, pool: Tensors, stack: ExitStack
) -> dict[int, Contender | str]:
    """A peer at batch 1 and at its best batch size, and why it has no time at another."""
    entries: dict[int, Contender | str] = {}
    times = {}
    for batch in kind.batch_sizes:
        entry = entries[batch] = _enter_peer(
            stack.enter_context(kind(model, batch)), expected, pool
        )
        if isinstance(entry, str):
            break
        times[batch] = race({batch: entry}, _TRIAL_ROUNDS)[batch]
        if times[batch] * batch > _LONG_CALL_NS or batch * 8 * model.input_size > _MAX_BATCH_BYTES:
            break
    kept = 1, min(times, key=times.__getitem__, default=1)
    return {n: entry for n, entry in entries.items() if n in kept or n not in times}


def measure(model: Model, setup: Setup) -> Speed:
    pool = model.pool()
    result = Speed(model.name, model.expected is not None, model.is_own, model.macs)
    with ExitStack() as stack:
        device = stack.enter_context(Device())
        model_id, outputs = device.load_checked(model, BURSTS)
        ops = device.create_ops(model, model_id, pool)
        contenders = {(QDEV, burst): device.bursts(ops, burst) for burst in BURSTS}
        for kind in (kind for kind in setup.peers if kind.reads(model)):
            entries = _try_batches(kind, model, model.expected or outputs, pool, stack)
            for batch, entry in entries.items():
                if isinstance(entry, str):
                    result.problems.setdefault(kind.label, {})[batch] = entry
                else:
                    contenders[kind.label, batch] = entry
        for (label, size), ns in race(contenders, setup.rounds).items():
            result.ns.setdefault(label, {})[size] = ns

    own = result.ns[QDEV]
    if best := result.best_peer():
        result.speedup[BURST] = best[0] / own[BURST]
    if alone := [times[1] for label, times in result.ns.items() if label != QDEV and 1 in times]:
        result.speedup[1] = min(alone) / own[1]
    limit = sum(count / setup.peaks[kind] for kind, count in model.macs.items())
    result.share_of_peak = limit / own[BURST]
    return result


def speedups(results: list[Speed], burst: int) -> list[float]:
    return [result.speedup[burst] for result in results if burst in result.speedup]


def mean_speedup(results: list[Speed], burst: int) -> str:
    known = speedups(results, burst)
    return ratio(statistics.geometric_mean(known)) if known else ""


def _row(result: Speed) -> list[str]:
    best, target = result.best_peer(), TARGETS.get(result.model)
    speedup = result.speedup.get(BURST)
    is_short = speedup is not None and target is not None and speedup < target
    return [
        result.model if result.has_reference else f"{result.model} (no reference)",
        *(number(result.ns[QDEV][burst]) for burst in reversed(BURSTS)),
        *((best[1], str(best[2]), number(best[0])) if best else ("none", "", "")),
        ratio(speedup) + (" (short)" if is_short else "") if speedup else "",
        f"{target:g}x" if target else "",
        ratio(result.speedup[1]) if 1 in result.speedup else "",
        f"{result.share_of_peak:.0%}" if result.share_of_peak >= 0.005 else "",
    ]


def table(results: list[Speed], _: Setup) -> Table:
    at_burst = f"at {BURST}"
    headings = [
        ("Model", "", "geometric mean"),
        ("qdev ns", at_burst, ""),
        ("qdev ns", "at 1", ""),
        ("Fastest", "peer", ""),
        ("Its", "batch", ""),
        ("Its", "ns", ""),
        ("Speed", at_burst, mean_speedup(results, BURST)),
        ("Target", at_burst, ""),
        ("Speed", "at 1", mean_speedup(results, 1)),
        ("Share", "of peak", ""),
    ]
    rows = [_row(result) for result in results]
    used = [i for i in range(len(headings)) if any(row[i] for row in rows)]
    first, second, footer = ([headings[i][line] for i in used] for line in range(3))
    return Table(
        "Time for each sample, and speed over the fastest peer, by burst size",
        [first, second],
        [*([row[i] for i in used] for row in rows), footer],
    )


def headline(families: dict[str, list[Speed]]) -> Table:
    """One figure for each family of models, over those that some peer runs."""
    return Table(
        f"Speed over each model's fastest peer, in bursts of {BURST} with default options",
        [["Family", "Models", "Geometric mean", "Lowest", "Highest"]],
        [
            [
                name,
                str(len(known)),
                mean_speedup(results, BURST),
                *map(ratio, (min(known), max(known))),
            ]
            for name, results in families.items()
            if (known := speedups(results, BURST))
        ],
    )
