#!/usr/bin/env python3
# SPDX-License-Identifier: BSD-3-Clause
"""Train qdev-flow-watch's model on captures of normal traffic. It needs no labels.

The model holds prototypes of the normal flows, found by k-means. A flow's score is its distance
to the nearest one, scaled so that normal flows stay below 1.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

EAL_OPTIONS = "--no-huge -m 256 --no-pci --no-shconf --no-telemetry --log-level=lib.eal:error"
# The features lie between 0 and 1, and reach the model as uint8.
STEP = 1 / 255
# Without a floor, a feature that barely varies in training would flag the slightest change.
MIN_DEVIATION = 0.05
MAX_PROTOTYPES = 64
ROWS_PER_PROTOTYPE = 8
MIN_ROWS = 50
MAX_ROWS = 50_000
ITERATIONS = 20
HELD_OUT_SHARE = 0.25
NORMAL_QUANTILE = 0.999
MIN_RADIUS = 0.5


def read_features(pipeline: str, capture: Path) -> np.ndarray:
    """Have the pipeline itself compute the features, so that the two cannot disagree."""
    with tempfile.TemporaryDirectory() as folder:
        # EAL would take a comma in the capture's name for the end of it.
        Path(folder, "capture").symlink_to(capture.resolve(strict=True))
        port = f"--vdev=net_pcap0,rx_pcap={folder}/capture"
        table = Path(folder, "features.csv")
        command = [pipeline, *EAL_OPTIONS.split(), port, "--", f"--features={table}"]
        if subprocess.run(command, stdout=subprocess.DEVNULL).returncode != 0:
            sys.exit(f"{pipeline} could not read {capture}")
        with table.open() as lines:
            next(lines)
            if not lines.read(1):
                sys.exit(f"{capture} holds no IP flows")
        return np.loadtxt(table, np.float32, delimiter=",", skiprows=1, ndmin=2)


def squared_distances(rows: np.ndarray, prototypes: np.ndarray) -> np.ndarray:
    products = rows @ prototypes.T
    return np.maximum((rows**2).sum(1)[:, None] - 2 * products + (prototypes**2).sum(1), 0)


def find_prototypes(rows: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """k-means, started from rows far apart so that rare kinds of flow get a prototype too."""
    chosen = [rows[0]]
    nearest = ((rows - rows[0]) ** 2).sum(1)
    while len(chosen) < min(MAX_PROTOTYPES, len(rows) // ROWS_PER_PROTOTYPE) and nearest.any():
        chosen.append(rows[random.choice(len(rows), p=nearest / nearest.sum())])
        nearest = np.minimum(nearest, ((rows - chosen[-1]) ** 2).sum(1))
    prototypes = np.array(chosen)
    for _ in range(ITERATIONS):
        owners = squared_distances(rows, prototypes).argmin(1)
        prototypes = np.array([rows[owners == owner].mean(0) for owner in np.unique(owners)])
    return prototypes


def build_model(mean: np.ndarray, unit: np.ndarray, prototypes: np.ndarray) -> onnx.ModelProto:
    """score = sqrt(|z|^2 + min(|p|^2 - 2 p.z)) over the prototypes p, z = (x - mean) / unit."""
    constants = {
        "step": np.float32(STEP),
        "zero_point": np.uint8(0),
        "mean": mean.astype(np.float32),
        "per_unit": (1 / unit).astype(np.float32),
        "weights": (-2 * prototypes.T).astype(np.float32),
        "bias": (prototypes**2).sum(1).astype(np.float32),
    }
    nodes = [
        helper.make_node("DequantizeLinear", ["features", "step", "zero_point"], ["x"]),
        helper.make_node("Sub", ["x", "mean"], ["centred"]),
        helper.make_node("Mul", ["centred", "per_unit"], ["z"]),
        helper.make_node("Gemm", ["z", "weights", "bias"], ["offsets"]),
        helper.make_node("ReduceMin", ["offsets"], ["nearest"], axes=[1]),
        helper.make_node("ReduceSumSquare", ["z"], ["norm"], axes=[1]),
        helper.make_node("Add", ["nearest", "norm"], ["rounded_square"]),
        helper.make_node("Relu", ["rounded_square"], ["square"]),
        helper.make_node("Sqrt", ["square"], ["score"]),
    ]
    graph = helper.make_graph(
        nodes,
        "flow_watch",
        [helper.make_tensor_value_info("features", TensorProto.UINT8, ["N", len(mean)])],
        [helper.make_tensor_value_info("score", TensorProto.FLOAT, ["N", 1])],
        [numpy_helper.from_array(np.asarray(value), name) for name, value in constants.items()],
    )
    return helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 13)])


def train(features: np.ndarray, margin: float) -> onnx.ModelProto:
    random = np.random.default_rng(0)
    rows = np.round(random.permutation(features)[:MAX_ROWS].astype(np.float64) / STEP) * STEP
    mean, deviation = rows.mean(0), np.maximum(rows.std(0), MIN_DEVIATION)
    held_out, fitted = np.split((rows - mean) / deviation, [int(len(rows) * HELD_OUT_SHARE)])
    prototypes = find_prototypes(fitted, random)
    # Rows that the prototypes were not fitted to tell how far new normal flows will lie.
    distances = np.sqrt(squared_distances(held_out, prototypes).min(1))
    radius = margin * max(np.quantile(distances, NORMAL_QUANTILE), MIN_RADIUS)
    print(f"Fitted {len(prototypes)} prototypes to {len(rows)} looks at normal flows")
    return build_model(mean, deviation * radius, prototypes / radius)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("captures", nargs="+", type=Path, metavar="CAPTURE")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="MODEL")
    parser.add_argument("--margin", type=float, default=2, help="higher flags fewer flows (2)")
    parser.add_argument("--pipeline", default="qdev-flow-watch", help="the program to run")
    args = parser.parse_args()
    if not 0 < args.margin < np.inf:
        parser.error("--margin must be above 0")
    try:
        if args.output.exists() and any(map(args.output.samefile, args.captures)):
            parser.error("the model would overwrite a capture")
        features = np.concatenate([read_features(args.pipeline, path) for path in args.captures])
        if len(features) < MIN_ROWS:
            sys.exit(f"Too little traffic: {len(features)} looks at flows, {MIN_ROWS} are needed")
        args.output.write_bytes(train(features, args.margin).SerializeToString())
    except OSError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
