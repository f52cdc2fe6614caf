# SPDX-License-Identifier: BSD-3-Clause
"""Small models from ONNX's text form, and raw protobuf, for the tests of files and limits."""

import numpy as np
import onnx
from builder import IR_VERSION, MICROSOFT, ML
from onnx import helper, numpy_helper

ROW = "(float[N,4] x) => (float[] y)"


def parse(body, ports="(float[1,2,4] x) => (float[] y)", opset=21):
    """In the body, one node follows another. Constants are declared after the ports, in <>."""
    opsets = f'"": {opset}, "{ML}": 3, "{MICROSOFT}": 1'
    header = f"<ir_version: {IR_VERSION}, opset_import: [{opsets}]>"
    return onnx.parser.parse_model(f"{header} test {ports} {{ {body} }}")


def with_attributes(model, **attributes):
    """Replaces attributes of the last node, and removes those given as None."""
    node = model.graph.node[-1]
    kept = [attribute for attribute in node.attribute if attribute.name not in attributes]
    added = [helper.make_attribute(*item) for item in attributes.items() if item[1] is not None]
    del node.attribute[:]
    node.attribute.extend(kept + added)
    return model


def comb(depth, **changes):
    """One tree whose every branch has a leaf on the left. The leaf at x <= i is worth i."""
    branches, leaves = list(range(0, 2 * depth, 2)), [*range(1, 2 * depth, 2), 2 * depth]
    count = 2 * depth + 1
    attributes = {
        "nodes_treeids": [0] * count,
        "nodes_nodeids": list(range(count)),
        "nodes_featureids": [0] * count,
        "nodes_modes": ["BRANCH_LEQ", "LEAF"] * len(branches) + ["LEAF"],
        "nodes_values": [float(node // 2) for node in range(count)],
        "nodes_truenodeids": [node + 1 for node in range(count)],
        "nodes_falsenodeids": [node + 2 for node in range(count)],
        "target_treeids": [0] * len(leaves),
        "target_nodeids": leaves,
        "target_ids": [0] * len(leaves),
        "target_weights": [float(leaf // 2) for leaf in leaves],
        "n_targets": 1,
    }
    model = parse(f"y = {ML}.TreeEnsembleRegressor(x)", "(float[N,1] x) => (float[N,1] y)")
    return with_attributes(model, **attributes | changes)


def ensemble(**changes):
    """One branch in the form of ai.onnx.ml 5: 1 if the first feature is at most 0, else 2."""
    attributes = {
        "nodes_modes": numpy_helper.from_array(np.uint8([0])),
        "nodes_splits": numpy_helper.from_array(np.float32([0])),
        "nodes_featureids": [0],
        "nodes_truenodeids": [0],
        "nodes_trueleafs": [1],
        "nodes_falsenodeids": [1],
        "nodes_falseleafs": [1],
        "leaf_weights": numpy_helper.from_array(np.float32([1, 2])),
        "leaf_targetids": [0, 0],
        "tree_roots": [0],
    }
    return with_attributes(parse(f"y = {ML}.TreeEnsemble(x)", ROW), **attributes | changes)


def varint(value):
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + varint(value >> 7)


def field(number, payload):
    """A field that holds a string or a message."""
    return varint(number << 3 | 2) + varint(len(payload)) + payload
