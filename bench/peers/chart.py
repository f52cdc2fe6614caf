# SPDX-License-Identifier: BSD-3-Clause
"""Draws the headline: each model's speed over its fastest peer, family by family."""

from pathlib import Path

import matplotlib
import numpy as np
from families import TARGETS
from matplotlib.figure import Figure
from speed import BURST, Speed, mean_speedup
from table import ratio


def draw(families: dict[str, list[Speed]], file: Path) -> None:
    counts = [len(results) for results in families.values()]
    figure = Figure(figsize=(7, 0.6 * len(counts) + 0.22 * sum(counts)), layout="constrained")
    grid = figure.subplots(len(counts), sharex=True, height_ratios=counts, squeeze=False)
    for axes, (name, results) in zip(grid[:, 0], families.items(), strict=True):
        rows = np.arange(len(results))
        values = np.array([result.speedup.get(BURST, 1) for result in results])
        bars = axes.barh(rows, values - 1, 0.75, 1, color="#1f5fa8")
        axes.bar_label(bars, [ratio(value) for value in values], padding=3, fontsize=8)
        targets = [TARGETS.get(result.model, 1) for result in results]
        axes.vlines(targets, rows - 0.45, rows + 0.45, color="#d9731a")
        axes.axvline(1, color="black", linewidth=0.8)
        axes.set_title(f"{name}: {mean_speedup(results, BURST)}", loc="left", fontsize=10)
        axes.set_xscale("log", base=2)
        axes.xaxis.set_major_formatter("{x:g}x")
        axes.margins(x=0.1, y=0.01)
        axes.set_yticks(rows, [result.model for result in results], fontsize=8)
        axes.invert_yaxis()
        axes.spines[["top", "right"]].set_visible(False)
    axes.set_xlabel(f"Speed over the fastest peer in bursts of {BURST}; the marks are targets")
    # Text as text keeps the file small; the salt and the missing date keep its diffs small.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "qdev"}):
        figure.savefig(file, metadata={"Date": None})
