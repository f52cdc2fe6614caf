# SPDX-License-Identifier: BSD-3-Clause
"""A model past a limit is refused cheaply, and one at the limit runs.

Usage: test_limits.py capped|uncapped. With the cap, each refusal gets 1 s of CPU and 256 MB.
"""

import resource
import sys
from itertools import pairwise

import numpy as np
from handmade import ROW, comb, field, parse
from onnx import TensorProto, helper
from suite import Case, check, compared, judge, write

MAX_NODES = 200_000
MAX_TREE_DEPTH = 1024
CPU_SECONDS = 1
MEMORY = 256 << 20

# Field numbers of onnx.proto.
GRAPH, NODE, ATTRIBUTE, SUBGRAPH, INTS = 7, 1, 5, 6, 8


def with_graph(graph):
    model = parse("y = Relu(x)")
    model.ClearField("graph")
    return model.SerializeToString() + field(GRAPH, graph)


def nested_graphs(depth):
    graph = b""
    for _ in range(depth):
        graph = field(NODE, field(ATTRIBUTE, field(SUBGRAPH, graph)))
    return with_graph(graph)


def chain(op, length, nb_operands=1):
    model = parse("y = Identity(x)", ROW)
    names = ["x", *map(str, range(length - 1)), "y"]
    del model.graph.node[:]
    for source, result in pairwise(names):
        model.graph.node.add(op_type=op, input=[source] * nb_operands, output=[result])
    return model


def doubling(length):
    model = chain("Concat", length, 2)
    for node in model.graph.node:
        node.attribute.append(helper.make_attribute("axis", 1))
    return model


def shaped(body, *dims):
    values = ", ".join(map(str, dims))
    ports = f"(float[N,1] x) => (float[] y) <int64[{len(dims)}] s = {{{values}}}>"
    return parse(body, ports)


def huge_weights():
    model = parse("y = Add(x, w)")
    model.graph.initializer.append(TensorProto(name="w", data_type=1, dims=[1 << 31, 1 << 33]))
    return model


def past_limits():
    square = "a = Expand(x, s) y = MatMul(a, a)"
    image = "(float[1,1,4000,4000] x) => (float[] y)"
    return {
        "nesting": (nested_graphs(5000), "nested more than 64"),
        "nodes": (with_graph(field(NODE, b"") * (MAX_NODES + 1)), "more than 200000 nodes"),
        "composed_nodes": (chain("Mish", MAX_NODES // 2), "200000 nodes"),
        "attributes": (with_graph(field(NODE, field(ATTRIBUTE, b"") * 10**6)), "limit"),
        "tree_depth": (comb(MAX_TREE_DEPTH + 1), "deeper than the limit"),
        "long_tree": (comb(50_000), "deeper than the limit"),
        "targets": (comb(1, n_targets=1 << 40), "targets"),
        "input_rank": (
            parse("y = Relu(x)", "(float[1,1,1,1,1,1,1,1,1] x) => (float[] y)"),
            "rank 9",
        ),
        "reshape_rank": (shaped("y = Reshape(x, s)", *[1] * 9), "rank 9"),
        "unsqueeze_rank": (shaped("y = Unsqueeze(x, s)", *range(7)), "rank 9"),
        "input_size": (parse("y = Relu(x)", "(float[1,65536,65536] x) => (float[] y)"), "elements"),
        "weights": (huge_weights(), "elements"),
        "doubling": (doubling(40), "limit"),
        "expand": (shaped("y = Expand(x, s)", 1 << 20, 1 << 20), "elements"),
        "tile": (shaped("y = Tile(x, s)", 1, 1 << 40), "elements"),
        "pad": (shaped("y = Pad(x, s)", 0, 1 << 62, 0, 1 << 62), "limit"),
        "reflect": (shaped('y = Pad<mode = "reflect">(x, s)', 0, 1 << 26, 0, 0), "limit"),
        "fill": (shaped("c = ConstantOfShape(s) y = Add(x, c)", 1 << 27), "limit"),
        "range": (shaped("z = Sub(s, s) o = Div(s, s) y = Range(z, s, o)", 1 << 26), "limit"),
        "work": (shaped(square, 4000, 4000), "operations"),
        "folding": (shaped("a = ConstantOfShape(s) y = MatMul(a, a)", 1000, 1000), "limit"),
        "window": (parse("y = MaxPool<kernel_shape = [2000, 2000]>(x)", image), "operations"),
    }


def at_limits():
    values = [-1, 0.5, MAX_TREE_DEPTH - 1, 5000]
    samples = [[np.float32([[value]])] for value in values]
    leaves = [[np.clip(np.ceil(x), 0, MAX_TREE_DEPTH)] for [x] in samples]
    x = np.float32([[1, -2, 3, -4]])
    backwards = chain("Identity", MAX_NODES)
    backwards.graph.node.reverse()
    return {
        "tree_depth": compared(comb(MAX_TREE_DEPTH), samples, leaves, 0),
        "nodes": compared(backwards, [[x]], [[x]], 0),
    }


def cap():
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))


def main():
    refusals = {
        name: Case(model, [f"unsupported {text}"]) for name, (model, text) in past_limits().items()
    }
    for folder in write("past_limits", refusals):
        print(folder.name, end=": ", flush=True)
        judge([folder], preexec_fn=cap if sys.argv[1] == "capped" else None)
    check("at_limits", at_limits())


if __name__ == "__main__":
    main()
