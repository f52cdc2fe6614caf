#!/usr/bin/env python3
# SPDX-License-Identifier: BSD-3-Clause
"""Small files that ask for a lot are refused, and large ones load, under caps on memory and time.

A flatbuffer may point at one table or vector from many places, so a few bytes can stand for
far more work than their size suggests.
"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import cases
import numpy as np
from builder import Graph, Operator, Tensor, constant, ints, options, pack

MEMORY_CAP = 512 << 20
SHARERS = 5000


def floats(*shape):
    """A tensor that takes no memory here."""
    return Tensor(np.broadcast_to(np.float32(0), shape))


def shared(table):
    """Makes a schema object go into the file once, however often it is listed."""
    pack_once, offsets = table.Pack, []

    def pack_shared(builder):
        if not offsets:
            offsets.append(pack_once(builder))
        return offsets[0]

    table.Pack = pack_shared
    return table


def chain(x, count, operator):
    g = Graph([x])
    for _ in range(count):
        name, operands, table = operator()
        g.operators.append(Operator(name, [x, *operands], [x := Tensor(x.value, x.scale)], table))
    g.outputs = [x]
    return g


def single(name, x, operands, table=None):
    return chain(x, 1, lambda: (name, operands, table))


def too_many_operators():
    model = single("RELU", floats(1), []).model()
    model.subgraphs[0].operators = [shared(model.subgraphs[0].operators[0])] * 200_001
    return model


def too_many_outputs():
    model = single("RELU", floats(1), []).model()
    model.subgraphs[0].outputs *= 100_000
    return model


def one_matrix_for_all_layers():
    weights = constant(np.ones((512, 512), np.float32))
    return chain(floats(1, 512), SHARERS, lambda: ("FULLY_CONNECTED", [weights], None)).model()


def one_scale_list_for_all_tensors():
    count = 100_000
    table = constant(np.ones((count, 1), np.int8), None, np.ones(count))
    model = single("CONCATENATION", floats(1), [table]).model()
    graph = model.subgraphs[0]
    graph.operators[0].inputs = list(range(3, 3 + SHARERS))
    graph.tensors += [shared(graph.tensors[1])] * SHARERS
    return model


def doubling_constants():
    g = Graph([floats(1)])
    x = constant([1], np.float32)
    for _ in range(40):
        g.operators.append(Operator("CONCATENATION", [x, x], [x := floats(1)]))
    g.outputs = [x]
    return g.model()


def huge_window():
    table = options("Pool2D", strideW=1, strideH=1, filterWidth=2000, filterHeight=2000)
    return single("MAX_POOL_2D", floats(1, 2000, 2000, 1), [], table).model()


def huge_resize():
    return single("RESIZE_NEAREST_NEIGHBOR", floats(1, 1, 1, 1), [ints([2**27, 2**27])]).model()


def huge_one_hot():
    operands = [ints(2**27), constant(1, np.float32), constant(0, np.float32)]
    return single("ONE_HOT", Tensor(np.int32([0])), operands).model()


def huge_scratch():
    return single("RELU", floats(1, 2**27), []).model()


def many_layers():
    bias = constant(np.ones(4, np.float32))
    identity = constant(np.eye(4, dtype=np.float32))
    layer = (
        "FULLY_CONNECTED",
        [identity, bias],
        options("FullyConnected", fusedActivationFunction=1),
    )
    g = chain(floats(1, 4), 10_000, lambda: layer)
    return g.model(), np.zeros(4, np.float32), np.full(4, 10_000, np.float32)


def large_weights():
    size = 3600  # 52 MB
    g = single("FULLY_CONNECTED", floats(1, size), [constant(np.eye(size, dtype=np.float32))])
    values = np.arange(size, dtype=np.float32)
    return g.model(), values, values


REFUSED = [
    too_many_operators,
    too_many_outputs,
    one_matrix_for_all_layers,
    one_scale_list_for_all_tensors,
    doubling_constants,
    huge_window,
    huge_resize,
    huge_one_hot,
    huge_scratch,
]


def passes_under_caps(case, cpu_seconds):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
        resource.setrlimit(resource.RLIMIT_CPU, (cpu_seconds, cpu_seconds))

    status = subprocess.run([sys.argv[1], case], preexec_fn=cap, check=False).returncode
    if status != 0:
        print(f"FAIL {case.name}: exit status {status}")
    return status == 0


def main():
    results = []
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for build in REFUSED:
            case = cases.write(folder / build.__name__, pack(build()), expect=["unsupported"])
            results.append(passes_under_caps(case, 1))
        for build in (many_layers, large_weights):
            model, x, y = build()
            case = cases.write(folder / build.__name__, pack(model), [[x]], [[y]])
            results.append(passes_under_caps(case, 60))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
