# SPDX-License-Identifier: BSD-3-Clause
"""Times qdev beside ONNX Runtime, LiteRT and OpenVINO on one core, after checking all outputs."""

import argparse
import dataclasses
import importlib.metadata
import json
import os
import platform
import re
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import cliffs
import loading
import speed
import tail
from device import Failure, measure_peaks, start_dpdk
from model import Model, NotNative, Refused, find_file
from peer import Peer
from peer_litert import LiteRt
from peer_onnxruntime import OnnxRuntime
from peer_openvino import OpenVino
from speed import Setup
from table import Table, number

_ROOT = Path(__file__).resolve().parents[2]
_OWN_MODELS = _ROOT / "examples"
_CORPUS = _ROOT.parent / "shared"
_PEERS: dict[str, type[Peer]] = {"onnxruntime": OnnxRuntime, "litert": LiteRt, "openvino": OpenVino}
_SMALL_MODELS = list(speed.TARGETS)[:7]


def _files_in(folder: Path) -> list[Path]:
    """The model of a folder, or else those of its subfolders."""
    candidates = [folder] if find_file(folder) else sorted(folder.glob("*/"))
    return [file for file in map(find_file, candidates) if file]


def _known_models() -> dict[str, Path]:
    folders = (_CORPUS / "models", _CORPUS / "dataplane", _OWN_MODELS)
    return {file.parent.name: file for folder in folders for file in _files_in(folder)}


def _named(names: list[str]) -> list[Path]:
    known = _known_models()
    if missing := [name for name in names if name not in known]:
        print(f"Skipped, since {_CORPUS} does not have them: {', '.join(missing)}")
    return [known[name] for name in names if name in known]


def _named_or_own(names: list[str]) -> list[Path]:
    return _named(names) or _files_in(_OWN_MODELS)


def _other_models(_: argparse.Namespace) -> list[Path]:
    return [file for name, file in _known_models().items() if name not in speed.TARGETS]


def _odd_models(options: argparse.Namespace) -> list[Path]:
    folder = Path(os.environ["QDEV_BUILD"], f"bench/peers/odd-{options.seed}")
    if not folder.exists():
        print(f"Exporting the models of seed {options.seed}", flush=True)
        # The exporters are large, so only this section installs them.
        install = ". devtools/lib/common.sh && install_python_packages test"
        subprocess.run(["bash", "-c", install], cwd=_ROOT, check=True)
        script = Path(__file__).with_name("odd_models.py")
        command = [sys.executable, str(script), str(options.seed), str(folder)]
        export = subprocess.run(command, stderr=subprocess.PIPE, text=True, check=False)
        if export.returncode != 0:
            sys.exit(export.stderr)
    return _files_in(folder)


@dataclasses.dataclass
class Section:
    title: str
    files: Callable[[argparse.Namespace], list[Path]]
    measure: Callable[[Model, Setup], Any]
    tables: Sequence[Callable[[list[Any], Setup], Table]]


_SPEED_TABLES = (speed.ratios_table, speed.times_table)
_SECTIONS = {
    "speed": Section(
        "Speed beside the peers", lambda _: _named([*speed.TARGETS]), speed.measure, _SPEED_TABLES
    ),
    "others": Section("Other models", _other_models, speed.measure, _SPEED_TABLES),
    "odd": Section("Models of random shapes", _odd_models, speed.measure, [speed.ratios_table]),
    "cliffs": Section(
        "Unusual bursts", lambda _: _named_or_own(_SMALL_MODELS), cliffs.measure, [cliffs.table]
    ),
    "tail": Section(
        "Tail latency", lambda _: _named_or_own(["mlp_m_int8"]), tail.measure, [tail.table]
    ),
    "loading": Section(
        "Loading", lambda _: [*_known_models().values()], loading.measure, [loading.table]
    ),
}


def _model_argument(text: str) -> list[Path]:
    path = Path(text)
    if path.is_file():
        return [path]
    if files := _files_in(path) or [f for name, f in _known_models().items() if name == text]:
        return files
    raise argparse.ArgumentTypeError(f"{text!r} is no model's file, folder or name")


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="devtools/bench.sh", description=__doc__)
    add = parser.add_argument
    add(
        "models",
        nargs="*",
        type=_model_argument,
        metavar="MODEL",
        help="a model's file, folder or name, or a folder of such folders",
    )
    add(
        "-s",
        "--section",
        action="append",
        choices=_SECTIONS,
        help="run this section; may be repeated (default: speed if models are named, else all)",
    )
    add("--without", action="append", default=[], choices=_PEERS, help="leave a peer out")
    add("-q", "--quick", action="store_true", help="take 10 rounds in place of 60")
    add("--seed", type=int, default=1, help="of the models of random shapes (default: 1)")
    add("--json", type=Path, metavar="FILE", help="also write all results to this file")
    add("--doc", action="store_true", help="rewrite the tables and the chart in doc/performance")
    options = parser.parse_args()
    if options.doc and (options.models or options.without or options.quick):
        parser.error("--doc takes the standard models, all peers and all rounds")
    return options


def _describe_run(setup: Setup, seed: int) -> dict[str, str]:
    cpuinfo = Path("/proc/cpuinfo").read_text()
    fields = dict(re.findall(r"^(model name|cpu family|model)\s*: (.*)", cpuinfo, re.MULTILINE))
    cpu = "{model name}, family {cpu family}, model {model}"
    facts = {
        "CPU": cpu.format_map(fields) if len(fields) == 3 else platform.machine(),
    }
    for width in setup.widths:
        peak = setup.peaks[width.label]
        cap = "default" if width == setup.widths[0] else f"--force-max-simd-bitwidth={width.bits}"
        facts[width.label] = (
            f"{width.isa} ({cap}); peak GMAC/s {number(peak['f32'])} in float32, "
            f"{number(peak['int8'])} in int8"
        )
    facts |= {kind.label: importlib.metadata.version(kind.package) for kind in setup.peers}
    return facts | {"Rounds": str(setup.rounds), "Seed of random shapes": str(seed)}


def _run_section(section: Section, files: list[Path], setup: Setup, errors: list[str]) -> list[Any]:
    results = []
    for file in files:
        try:
            results.append(section.measure(Model(file, setup.widths[0].bits), setup))
        except NotNative as error:
            print(f"Skipped {file}, which the native engine does not run: {error}")
        except (Failure, Refused) as error:
            errors.append(f"{file}: {error}")
            print(f"FAILED {errors[-1]}")
    return results


def _write_doc(tables: dict[str, list[Table]], report: dict[str, Any], setup: Setup) -> None:
    # Importing Matplotlib takes longer than a quick run.
    import chart

    folder = _ROOT / "doc/performance"
    folder.mkdir(exist_ok=True)
    for name, parts in tables.items():
        notice = ".. Written by devtools/bench.sh --doc.\n"
        (folder / f"{name}.inc").write_text("\n".join([notice, *(part.rst() for part in parts)]))
    if report.get("speed"):
        chart.draw(report["speed"], setup, folder / "speed.svg")


def main() -> int:
    options = _parse_options()
    widths = start_dpdk()
    rounds = 10 if options.quick else 60
    peers = [kind for name, kind in _PEERS.items() if name not in options.without]
    setup = Setup(widths, peers, measure_peaks(widths, rounds), rounds)

    errors: list[str] = []
    facts = _describe_run(setup, options.seed)
    report: dict[str, Any] = {"run": facts, "peak_gmacs": setup.peaks, "errors": errors}
    rows = [[*row] for row in facts.items()]
    tables = {"run": [Table("Hardware and versions", [["What", "Value"]], rows, str.ljust)]}
    print(tables["run"][0].text())
    named = [file for files in options.models for file in files]
    for name in options.section or (["speed"] if named else _SECTIONS):
        section = _SECTIONS[name]
        print(f"# {section.title}\n", flush=True)
        report[name] = _run_section(section, named or section.files(options), setup, errors)
        if report[name]:
            tables[name] = [table(report[name], setup) for table in section.tables]
            print(*(table.text() for table in tables[name]), sep="\n", flush=True)

    if options.json:
        options.json.write_text(json.dumps(report, indent=1, default=dataclasses.asdict) + "\n")
    if errors:
        print("Models failed" + (", so doc/ stays as it is" if options.doc else ""))
        return 1
    if options.doc:
        _write_doc(tables, report, setup)
    return 0


if __name__ == "__main__":
    sys.exit(main())
