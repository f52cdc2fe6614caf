# SPDX-License-Identifier: BSD-3-Clause
"""Times each operator by itself through the device, beside the runtime of its format."""

import argparse
import importlib.metadata
import re
import statistics
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

import numpy as np
import onnx_cases
import tflite_cases
from case import SIZES, Case, Size
from device import Device, Failure, start_dpdk
from model import ROOT, Model, Refused, roughly_equal
from peer import Peer
from peer_litert import LiteRt
from peer_onnxruntime import OnnxRuntime
from table import Table, number, ratio
from timing import race

_FORMATS: dict[str, tuple[ModuleType, type[Peer]]] = {
    "ONNX": (onnx_cases, OnnxRuntime),
    "TFLite": (tflite_cases, LiteRt),
}
_DOC = ROOT / "doc/performance/operators.inc"


@dataclass
class Result:
    format: str
    name: str
    size: str
    qdev: float  # Nanoseconds for each op.
    peer: float

    @property
    def speedup(self) -> float:
        return self.peer / self.qdev


def _model_of(case: Case, content: bytes) -> Model:
    with tempfile.NamedTemporaryFile() as file:
        file.write(content)
        file.flush()
        model = Model(Path(file.name))
    # qdev offers booleans as uint8 and doubles as float32.
    model.samples = [
        value.astype(port.type).reshape(1, -1)
        for value, port in zip(case.inputs, model.inputs, strict=True)
    ]
    return model


def _peer_of(kind: type[Peer], case: Case, content: bytes) -> Peer:
    model = _model_of(case, content)
    for port, value in zip(model.inputs, case.inputs, strict=True):
        port.type = value.dtype.name
    return kind(model, 1)


def _measure(title: str, case: Case, size: Size, rounds: int) -> Result:
    module, kind = _FORMATS[title]
    content = module.file_of(case)
    model = _model_of(case, content)
    inputs = [value.reshape(1, -1) for value in case.inputs]
    with Device() as device, _peer_of(kind, case, content) as peer:
        model_id, outputs = device.load_checked(model, (size.burst,))
        peer.load()
        for got, expected in zip(outputs, peer.infer(inputs), strict=True):
            if expected is None or not roughly_equal(got, expected):
                raise Failure(f"its result is not that of {kind.label}")
        pool = [np.repeat(sample, size.burst, axis=0) for sample in model.samples]
        ops = device.create_ops(model, model_id, pool)
        contenders = {"qdev": device.bursts(ops, size.burst), "peer": peer.contender(inputs)}
        return Result(title, case.name, size.label, **race(contenders, rounds))


def _selected(pattern: str) -> Iterator[tuple[str, Case, Size]]:
    for title, (module, _) in _FORMATS.items():
        for size in SIZES:
            for case in module.cases(size):
                if re.search(pattern, f"{title} {case.name} {size.label}"):
                    yield title, case, size


def _summary(results: list[Result], isa: str) -> Table:
    rows = []
    for title, (_, kind) in _FORMATS.items():
        for size in SIZES:
            found = [r.speedup for r in results if (r.format, r.size) == (title, size.label)]
            if found:
                peer = f"{kind.label} {importlib.metadata.version(kind.package)}"
                counts = [len(found), sum(speedup < 1 for speedup in found)]
                figures = [min(found), statistics.median(found), statistics.geometric_mean(found)]
                rows.append([peer, size.label, *map(str, counts), *map(ratio, figures)])
    header = ["Beside", "Elements", "Cases", "Slower", "Least", "Median", "Geometric mean"]
    return Table(f"Single operators: the runtime's time over that of qdev on {isa}", [header], rows)


def _listing(title: str, results: list[Result]) -> Table:
    rows = [
        [f"{r.format} {r.name}", r.size, number(r.qdev), number(r.peer), ratio(r.speedup)]
        for r in sorted(results, key=lambda r: r.speedup)
    ]
    return Table(title, [["Case", "Elements", "qdev, ns", "Runtime, ns", "Ratio"]], rows)


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="devtools/bench-operators.sh", description=__doc__)
    add = parser.add_argument
    add("pattern", nargs="?", default="", help="take the cases that match, as in 'ONNX Add.*64$'")
    add("-a", "--all", action="store_true", help="list every case, and not only the slower ones")
    add("-q", "--quick", action="store_true", help="take 3 rounds in place of 15")
    add("--doc", action="store_true", help=f"rewrite {_DOC.relative_to(ROOT)}")
    options = parser.parse_args()
    if options.doc and (options.pattern or options.quick):
        parser.error("--doc takes all cases and all rounds")
    return options


def main() -> int:
    options = _parse_options()
    isa = start_dpdk()
    results, nb_failed = [], 0
    for title, case, size in _selected(options.pattern):
        try:
            results.append(_measure(title, case, size, 3 if options.quick else 15))
        except (Failure, Refused) as error:
            nb_failed += 1
            print(f"FAILED {title} {case.name} on {size.label} elements: {error}", flush=True)
    tables = [_summary(results, isa)]
    if slower := [result for result in results if result.speedup < 1]:
        tables.append(_listing("The cases in which qdev is slower", slower))
    shown = [tables[0], _listing("All cases", results)] if options.all else tables
    print(*(table.text() for table in shown), sep="\n")
    if options.doc and nb_failed == 0:
        notice = ".. Written by devtools/bench-operators.sh --doc.\n"
        _DOC.write_text("\n".join([notice, *(table.rst() for table in tables)]))
    return 1 if nb_failed else 0


if __name__ == "__main__":
    sys.exit(main())
