# SPDX-License-Identifier: BSD-3-Clause
"""Times qdev beside other runtimes on one core, after checking all outputs."""

import argparse
import dataclasses
import importlib.metadata
import json
import os
import platform
import re
import subprocess
import sys
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

# Some peers start their threads when they are imported.
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import cliffs
import families
import loading
import speed
import tail
from device import Failure, measure_peaks, start_dpdk
from model import ROOT, Model, NotNative, Refused, find_file
from peer import Peer
from peer_litert import LiteRt
from peer_onnxruntime import OnnxRuntime
from peer_openvino import OpenVino
from peer_trees import CatBoost, LightGbm, OneDal, XgBoost
from speed import Setup, Speed
from table import Table, number

_PEERS: dict[str, type[Peer]] = {
    "onnxruntime": OnnxRuntime,
    "litert": LiteRt,
    "openvino": OpenVino,
    "onedal": OneDal,
    "lightgbm": LightGbm,
    "xgboost": XgBoost,
    "catboost": CatBoost,
}
_ROUNDS, _QUICK_ROUNDS = 30, 6
_SMALL_MODELS = [*list(families.NETWORKS)[:6], "lightgbm", "dga_bigru_onnx"]


def _files_in(folder: Path) -> list[Path]:
    """The model of a folder, or else those of its subfolders."""
    candidates = [folder] if find_file(folder) else sorted(folder.glob("*/"))
    return [file for file in map(find_file, candidates) if file]


def _known_models() -> dict[str, Path]:
    """Of two with one name, the repository's own counts. Its tests of faults are left out."""
    corpus = os.environ.get("QDEV_CORPUS")
    files = [*(sorted(Path(corpus).rglob("model.*")) if corpus else []), *_own_models()]
    faults = {file.parent.name for file in _files_in(ROOT / "models/faults")}
    return {file.parent.name: file for file in files if file.parent.name not in faults}


def _own_models() -> list[Path]:
    groups = "dataplane", "tabular", "sequence"
    return [file for group in groups for file in _files_in(ROOT / "models" / group)]


Files = Callable[[argparse.Namespace], list[Path]]


def _named(names: Iterable[str]) -> Files:
    def files(_: argparse.Namespace) -> list[Path]:
        known = _known_models()
        if missing := [name for name in names if name not in known]:
            print(f"Skipped, since they are not under QDEV_CORPUS: {', '.join(missing)}")
        return [known[name] for name in names if name in known]

    return files


def _other_models(_: argparse.Namespace) -> list[Path]:
    in_headline = families.TARGETS.keys() - families.OTHERS.keys()
    return [file for name, file in _known_models().items() if name not in in_headline]


def _drawn_by(script_name: str) -> Files:
    """Draws the models of a seed once for each version of the script, and keeps them."""

    def files(options: argparse.Namespace) -> list[Path]:
        script = Path(__file__).with_name(script_name)
        name = f"{script.stem}-{zlib.crc32(script.read_bytes()):08x}-{options.seed}"
        folder = Path(os.environ["QDEV_BUILD"], "bench/peers", name)
        if not folder.exists():
            print(f"Drawing the models of seed {options.seed}", flush=True)
            command = [sys.executable, str(script), str(options.seed), str(folder)]
            export = subprocess.run(command, stderr=subprocess.PIPE, text=True, check=False)
            if export.returncode != 0:
                sys.exit(export.stderr)
        return _files_in(folder)

    return files


@dataclasses.dataclass
class Section:
    title: str
    files: Files
    measure: Callable[[Model, Setup], Any] = speed.measure
    table: Callable[[list[Any], Setup], Table] = speed.table


_SECTIONS = {
    "networks": Section("Networks", _named(families.NETWORKS)),
    "trees": Section("Trees and scikit-learn", _named(families.TREES)),
    "sequences": Section("Sequence models", _named(families.SEQUENCES)),
    "odd-networks": Section("Random networks", _drawn_by("odd_models.py")),
    "odd-trees": Section("Random tree ensembles", _drawn_by("odd_trees.py")),
    "odd-sequences": Section("Random sequence models", _drawn_by("odd_sequences.py")),
    "others": Section("Other models", _other_models),
    "cliffs": Section("Unusual bursts", _named(_SMALL_MODELS), cliffs.measure, cliffs.table),
    "tail": Section("Tail latency", _named(["mlp_m_int8", "lightgbm"]), tail.measure, tail.table),
    "loading": Section("Loading", lambda _: _own_models(), loading.measure, loading.table),
}
_FAMILIES = "networks", "trees", "sequences"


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
        help="run this section; may be repeated (default: others if models are named, else all)",
    )
    add("--without", action="append", default=[], choices=_PEERS, help="leave a peer out")
    add("-q", "--quick", action="store_true", help="take a fifth of the rounds")
    add("--seed", type=int, default=1, help="of the random models (default: 1)")
    add("--json", type=Path, metavar="FILE", help="also write all results to this file")
    add("--doc", action="store_true", help="rewrite the tables and the chart in doc/performance")
    add("--draw-only", action="store_true", help="draw the random models, and time nothing")
    options = parser.parse_args()
    if options.doc and (options.models or options.section or options.without or options.quick):
        parser.error("--doc takes the standard models, and all sections, peers and rounds")
    return options


def _describe_run(setup: Setup, isa: str, seed: int) -> dict[str, str]:
    cpuinfo = Path("/proc/cpuinfo").read_text()
    fields = dict(re.findall(r"^(model name|cpu family|model)\s*: (.*)", cpuinfo, re.MULTILINE))
    cpu = "{model name}, family {cpu family}, model {model}"
    facts = {
        "CPU": cpu.format_map(fields) if len(fields) == 3 else platform.machine(),
        "Instruction set": isa,
        "Peak GMAC/s": ", ".join(f"{number(peak)} in {kind}" for kind, peak in setup.peaks.items()),
    }
    facts |= {kind.label: importlib.metadata.version(kind.package) for kind in setup.peers}
    return facts | {"Rounds": str(setup.rounds), "Seed of random models": str(seed)}


def _run_section(section: Section, files: list[Path], setup: Setup, errors: list[str]) -> list[Any]:
    results = []
    for file in files:
        try:
            results.append(section.measure(Model(file), setup))
        except NotNative as error:
            print(f"Skipped {file}, which the native engine does not run: {error}")
        except (Failure, Refused) as error:
            errors.append(f"{file}: {error}")
            print(f"FAILED {errors[-1]}")
    return results


def _headline(report: dict[str, Any]) -> Table:
    """A family with other people's models also gets the figure that a fresh clone gives."""
    rows: dict[str, list[Speed]] = {}
    for name in *_FAMILIES, *(f"odd-{family}" for family in _FAMILIES):
        title, results = _SECTIONS[name].title, report.get(name, [])
        rows[title] = results
        if name in _FAMILIES and not all(result.is_own for result in results):
            rows[f"{title} of the repository alone"] = [each for each in results if each.is_own]
    return speed.headline(rows)


def _write_doc(tables: dict[str, Table], report: dict[str, Any]) -> None:
    # Importing Matplotlib takes longer than a quick run.
    import chart

    folder = ROOT / "doc/performance"
    for name, table in tables.items():
        notice = ".. Written by devtools/bench.sh --doc.\n"
        (folder / f"{name}.inc").write_text(f"{notice}\n{table.rst()}")
    chart.draw({_SECTIONS[name].title: report[name] for name in _FAMILIES}, folder / "speed.svg")


def main() -> int:
    options = _parse_options()
    named = [file for files in options.models for file in files]
    names = options.section or (["others"] if named else list(_SECTIONS))
    files = {name: named or _SECTIONS[name].files(options) for name in names}
    if options.draw_only:
        return 0
    isa = start_dpdk()
    rounds = _QUICK_ROUNDS if options.quick else _ROUNDS
    peers = [kind for name, kind in _PEERS.items() if name not in options.without]
    for kind in peers:
        kind.set_up()
    setup = Setup(peers, measure_peaks(isa, rounds), rounds)

    errors: list[str] = []
    facts = _describe_run(setup, isa, options.seed)
    report: dict[str, Any] = {"run": facts, "peak_gmacs": setup.peaks, "errors": errors}
    rows = [[*row] for row in facts.items()]
    tables = {"run": Table("Hardware and versions", [["What", "Value"]], rows, str.ljust)}
    print(tables["run"].text())
    for name in names:
        section = _SECTIONS[name]
        print(f"# {section.title}\n", flush=True)
        report[name] = _run_section(section, files[name], setup, errors)
        if report[name]:
            tables[name] = section.table(report[name], setup)
            print(tables[name].text(), flush=True)
    tables["headline"] = _headline(report)
    if tables["headline"].rows:
        print(tables["headline"].text())

    if options.json:
        options.json.write_text(json.dumps(report, indent=1, default=dataclasses.asdict) + "\n")
    if errors:
        print("Models failed" + (", so doc/ stays as it is" if options.doc else ""))
        return 1
    if options.doc:
        _write_doc(tables, report)
    return 0


if __name__ == "__main__":
    sys.exit(main())
