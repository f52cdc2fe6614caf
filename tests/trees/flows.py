# SPDX-License-Identifier: BSD-3-Clause
"""Seeded training data like a table of flows, and cases that hold a framework's predictions."""

import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from suite import Case, ports

NB_ROWS = 500
NB_FEATURES = 7
NB_PROBES = 120
CATEGORY, COUNTER, SPARSE = 0, 1, 2
NB_CATEGORIES = 40
TINY = np.float32(1e-35)
ODD_VALUES = np.float32(
    [np.nan, 0, -0.0, 1e-40, -1e-40, TINY, -TINY, 2 * TINY, -2 * TINY, -0.5, -1, 2.5, 1e9, -3e38]
)


def features(rng, has_nan=True):
    x = rng.normal(size=(NB_ROWS, NB_FEATURES)).astype(np.float32)
    x[:, CATEGORY] = rng.integers(NB_CATEGORIES, size=NB_ROWS)
    # Halfway between two of these there is no float32.
    x[:, COUNTER] = 2**24 + 2 * rng.integers(30, size=NB_ROWS)
    x[rng.random(NB_ROWS) < 0.4, SPARSE] = 0
    if has_nan:
        x[:, 2:5][rng.random((NB_ROWS, 3)) < 0.1] = np.nan
    return x


def targets(rng, x, kind):
    plain = np.nan_to_num(x.astype(np.float64), nan=1.5)
    score = (plain[:, CATEGORY] % 3 == 0) + (plain[:, COUNTER] - 2**24) / 40 - 1
    score += (plain[:, SPARSE] == 0) + plain[:, 3] * plain[:, 5] + plain[:, 2] / 2 - plain[:, 4]
    score += rng.normal(0, 0.3, len(x))
    classes = np.digitize(score, [-1, 0, 1])
    return {
        "binary": lambda: (score > 0).astype(np.int64),
        "classes": lambda: classes,
        "numbers": lambda: np.array([7, -2, 40, 3])[classes],
        "strings": lambda: np.array(["scan", "benign", "flood", "worm"])[classes],
        "real": lambda: score,
        "positive": lambda: np.exp(score / 2),
        "heavy": lambda: np.exp(np.clip(score * 6, -12, 18)),
        "share": lambda: 1 / (1 + np.exp(-score)),
        "pair": lambda: np.column_stack([score, plain[:, 6] * 100]),
        "tags": lambda: np.column_stack([score > 0, plain[:, 6] > 0]).astype(np.int64),
    }[kind]()


def probes(rng, x, splits, odd_values=ODD_VALUES):
    """Training rows with features on a threshold, one float off it, or odd in other ways."""
    rows = x[:NB_PROBES].copy()
    for row in rows[10:]:
        for index in rng.integers(len(splits), size=4) if splits else ():
            feature, threshold = splits[index]
            value = np.float32(np.clip(threshold, -3e38, 3e38))
            row[feature] = np.nextafter(value, rng.choice(np.float32([-np.inf, value, np.inf])))
        if rng.random() < 0.6:
            row[rng.integers(len(row))] = rng.choice(odd_values)
    return rows


def expect(model, rows, outputs, labels=None, tolerance=2e-6):
    """Where two classes are within rounding of each other, a framework's own label is unsure."""
    outputs = np.asarray(outputs, np.float32).reshape(len(rows), 1, -1)
    results = [[output] for output in outputs]
    if labels is not None:
        ranked = np.sort(outputs[:, 0])
        gap = ranked[:, -1] - ranked[:, -2]
        sure = np.flatnonzero((gap == 0) | (gap > 1e-5))
        assert len(sure) > 0.9 * len(rows)
        labels = np.asarray(labels).astype(np.int64).reshape(-1, 1)
        rows, results = rows[sure], [[labels[i], outputs[i]] for i in sure]
    inputs = [[row[None]] for row in rows]
    lines = ["scaled 0", f"absolute {tolerance}", "relative 1e-5", *ports(inputs[0], results[0])]
    return Case(model, lines, inputs, results)


def saved(save, suffix):
    """The bytes that a framework writes to a file of that suffix."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / f"model.{suffix}"
        save(str(path))
        return path.read_bytes()


def metadata(model):
    command = [os.environ["PRINT_METADATA"]]
    lines = subprocess.run(command, input=model, stdout=subprocess.PIPE, check=True).stdout
    return dict(line.split("=", 1) for line in lines.decode().splitlines())
