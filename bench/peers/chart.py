# SPDX-License-Identifier: BSD-3-Clause
"""Draws the headline: each model's speed over its fastest peer."""

from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from speed import BURSTS, TARGETS, Setup, Speed
from table import ratio

_COLOURS = ("#1f5fa8", "#8fbce6")


def draw(results: list[Speed], setup: Setup, file: Path) -> None:
    burst = BURSTS[-1]
    figure = Figure(figsize=(7, 1.3 + 0.36 * len(results)), layout="constrained")
    axes = figure.subplots()
    rows = np.arange(len(results))
    height = 0.8 / len(setup.widths)
    for index, width in enumerate(setup.widths):
        values = np.array([result.speedup[width.label].get(burst, 1) for result in results])
        label = f"{width.bits}-bit vectors" + (" (default)" if index == 0 else "")
        places = rows - 0.4 + height * (index + 0.5)
        bars = axes.barh(places, values - 1, height, 1, color=_COLOURS[index], label=label)
        axes.bar_label(bars, [ratio(value) for value in values], padding=3, fontsize=8)
    targets = [TARGETS.get(result.model, 1) for result in results]
    axes.vlines(targets, rows - 0.45, rows + 0.45, color="#d9731a", label="target")
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.margins(x=0.1, y=0.01)
    axes.set_yticks(rows, [result.model for result in results])
    axes.invert_yaxis()
    axes.set_xlabel(f"Speed over the fastest peer, in bursts of {burst}")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    # Text as text keeps the file small; the salt and the missing date keep its diffs small.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "qdev"}):
        figure.savefig(file, metadata={"Date": None})
