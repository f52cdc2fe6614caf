#!/usr/bin/env python3
# SPDX-License-Identifier: BSD-3-Clause
"""Compares seeded random graphs with TensorFlow's reference kernels."""

import argparse
import sys

import cases
from builder import write_case
from recipes import FLOAT, INT8, RECIPES, UINT8, RandomGraph

SAMPLES = 4
LAYERS = ["FULLY_CONNECTED", "CONV_2D", "DEPTHWISE_CONV_2D", "ADD", "MUL", "AVERAGE_POOL_2D"]
MAX_ELEMENTS = 4000
# A result near zero keeps the error of the terms that cancelled, which are of the order of 1.
FLOAT_TOLERANCE = ["scaled 1e-5", "absolute 1e-5"]


def first_input(g):
    channels = g.pick(1, 2, 3, 5, 8, 15, 17, 33)
    return g.new_input((g.pick(1, 1, 1, 2), g.int(1, 7), g.int(1, 9), channels))


def as_image(g, x):
    if len(x.shape) == 4:
        return x
    return g.reshape(x, (1, -1, *(1, 1, *x.shape)[-2:]))


def extend(g, name, x):
    """Adds an operator. All results but the last become outputs."""
    results = RECIPES[name].build(g, name, as_image(g, x))
    *others, last = results if isinstance(results, list) else [results]
    g.outputs += others
    return last


def write(folder, g, last, lsb=0):
    g.outputs.append(last)
    samples = [[source() for source in g.sources] for _ in range(SAMPLES)]
    expect = [*FLOAT_TOLERANCE, f"lsb {lsb}"]
    # With nothing between layers to round, precise mode is a second opinion on a quantized one.
    if len(g.operators) == 1 and last.scale is not None:
        expect.append(f"precise {last.scale * 1.5}")
    write_case(folder, g.file(), samples, expect)


def write_chain(folder, seed):
    g = RandomGraph(seed, (FLOAT, INT8, INT8, UINT8)[seed[-1] % 4])
    x = first_input(g)
    for _ in range(g.int(2, 6)):
        fitting = [
            name
            for name, recipe in RECIPES.items()
            if g.dtype in recipe.dtypes and not recipe.stands_alone
        ]
        if x.value.size <= MAX_ELEMENTS:
            x = extend(g, g.pick(*g.pick(fitting, LAYERS)), x)
    write(folder, g, x)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("qnn_check")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=2, help="graphs for each operator and type")
    parser.add_argument("--chains", type=int, default=200, help="graphs of several operators")
    args = parser.parse_args()

    folder = cases.fresh_folder("tflite-random")
    for number, (name, recipe) in enumerate(RECIPES.items()):
        for dtype in recipe.dtypes:
            for turn in range(args.rounds * (3 if name in LAYERS else 1)):
                g = RandomGraph([args.seed, number, dtype.num, turn], dtype)
                last = extend(g, name, first_input(g))
                write(
                    folder / f"{name.lower()}-{dtype}-{turn}",
                    g,
                    last,
                    recipe.int8_lsb * (dtype == INT8),
                )
    for number in range(args.chains):
        write_chain(folder / f"chain-{number}", [args.seed, number])
    return cases.check(args.qnn_check, folder)


if __name__ == "__main__":
    sys.exit(main())
