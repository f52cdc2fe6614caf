# SPDX-License-Identifier: BSD-3-Clause
"""Random tree ensembles with every branch mode, in the forms of ai.onnx.ml 3 and 5."""

import numpy as np
from builder import ML
from onnx import numpy_helper

MODES = ["BRANCH_LEQ", "BRANCH_LT", "BRANCH_GTE", "BRANCH_GT", "BRANCH_EQ", "BRANCH_NEQ"]
MEMBER = len(MODES)
TRANSFORMS = ["NONE", "SOFTMAX", "LOGISTIC", "SOFTMAX_ZERO"]
NB_FEATURES = 5

# Features and thresholds share these, so that they are often equal or one bit apart.
TINY = np.nextafter(np.float32(0), np.float32(1))
VALUES = np.array(
    [-np.inf, -1, -TINY, -0.0, 0, TINY, 0.1, np.nextafter(np.float32(0.1), 1), 1, 2, np.inf],
    np.float32,
)


def features(b):
    choices = np.append(VALUES, np.float32(np.nan))
    return b.input([b.rng.choice(choices, (1, NB_FEATURES)) for _ in b.samples], free_batch=True)


def grow(b, depth):
    """A leaf is None, and a branch the pair of its children."""
    return None if depth == 0 or b.chance(0.2) else (grow(b, depth - 1), grow(b, depth - 1))


def size(subtree):
    return 1 if subtree is None else 1 + sum(map(size, subtree))


def keyed_nodes(b):
    """The attributes nodes_*, and the leaves as (tree, node)."""
    rows = []

    def walk(tree, subtree, ids):
        row = [tree, next(ids), "LEAF", 0, 0]
        rows.append(row)
        if subtree is not None:
            row[2:] = b.pick(*MODES), *(walk(tree, child, ids) for child in subtree)
        return row[1]

    for tree in range(b.between(1, 9)):
        root = grow(b, b.between(1, 5))
        ids = np.arange(size(root))
        if b.chance():
            b.rng.shuffle(ids[1:])
        walk(tree, root, iter(ids.tolist()))
    names = "treeids", "nodeids", "modes", "truenodeids", "falsenodeids"
    columns = {f"nodes_{name}": [row[i] for row in rows] for i, name in enumerate(names)}
    columns["nodes_featureids"] = b.rng.integers(NB_FEATURES, size=len(rows))
    columns["nodes_values"] = b.rng.choice(VALUES, len(rows))
    # ONNX Runtime always takes NaN as unequal. tests/trees/test_onnx.py has the other route.
    is_unequal = np.array(columns["nodes_modes"]) == "BRANCH_NEQ"
    if is_unequal.any() or b.chance():
        columns["nodes_missing_value_tracks_true"] = b.rng.integers(2, size=len(rows)) | is_unequal
    return columns, [(row[0], row[1]) for row in rows if row[2] == "LEAF"]


def votes(prefix, rows, values):
    names = f"{prefix}_treeids", f"{prefix}_nodeids", f"{prefix}_ids"
    columns = {name: [row[i] for row in rows] for i, name in enumerate(names)}
    return {**columns, f"{prefix}_weights": values}


def regressor(b):
    nodes, leaves = keyed_nodes(b)
    nb_targets = b.pick(1, 1, 3)
    is_dense = b.chance()
    rows = [(*leaf, target) for leaf in leaves for target in range(nb_targets)]
    rows = [row for row in rows if is_dense or row[2] == 0 or b.chance(0.7)]
    # ONNX Runtime ignores the other transforms of a single target.
    transform = b.pick(*TRANSFORMS) if nb_targets > 1 else "NONE"
    return b.node(
        "TreeEnsembleRegressor",
        [features(b)],
        domain=ML,
        **nodes,
        **votes("target", rows, b.normal(len(rows))),
        n_targets=nb_targets,
        aggregate_function=b.pick(None, "SUM", "AVERAGE", "MIN", "MAX"),
        # ONNX Runtime drops the base value of a target that gets no vote.
        base_values=b.normal(nb_targets) if is_dense else None,
        post_transform=transform,
    )


def classifier(b):
    nodes, leaves = keyed_nodes(b)
    nb_classes = b.pick(2, 2, 3, 6)
    nb_scores = 1 if nb_classes == 2 else nb_classes
    rows = [(*leaf, target) for leaf in leaves for target in range(nb_scores)]
    values = b.normal(len(rows))
    transform = b.pick(*TRANSFORMS)
    if transform == "NONE" and b.chance():
        values = np.abs(values) / (nodes["nodes_treeids"][-1] + 1)
    else:
        values[0] = -abs(values[0])
    return b.node(
        "TreeEnsembleClassifier",
        [features(b)],
        2,
        domain=ML,
        **nodes,
        **votes("class", rows, values),
        classlabels_int64s=b.pick(np.arange(nb_classes), b.rng.permutation(20)[:nb_classes] - 5),
        base_values=b.pick(None, b.normal(nb_scores, 0.2)),
        post_transform=transform,
    )


def tensor(values, dtype=np.float32):
    return numpy_helper.from_array(np.array(values, dtype))


def ensemble(b):
    b.ml_opset = 5
    branches, leaves = [], []

    def walk(subtree):
        if subtree is None:
            leaves.append(b.normal(()))
            return len(leaves) - 1, 1
        index = len(branches)
        branches.append(None)
        branches[index] = [value for child in subtree for value in walk(child)]
        return index, 0

    roots = [walk((grow(b, 3), grow(b, 3)))[0] for _ in range(b.between(1, 6))]
    modes = b.rng.integers(MEMBER + 1, size=len(branches))
    sets = [[*b.rng.choice([1, 2, 3, 7], 2, replace=False), np.nan] for m in modes if m == MEMBER]
    names = "truenodeids", "trueleafs", "falsenodeids", "falseleafs"
    nb_targets = b.pick(1, 3)
    return b.node(
        "TreeEnsemble",
        [features(b)],
        domain=ML,
        **{f"nodes_{name}": [row[i] for row in branches] for i, name in enumerate(names)},
        nodes_modes=tensor(modes, np.uint8),
        nodes_splits=tensor(b.rng.choice(VALUES, len(branches))),
        nodes_featureids=b.rng.integers(NB_FEATURES, size=len(branches)),
        nodes_missing_value_tracks_true=b.rng.integers(2, size=len(branches)),
        membership_values=tensor(np.ravel(sets)) if sets else None,
        tree_roots=roots,
        leaf_weights=tensor(leaves),
        leaf_targetids=b.rng.integers(nb_targets, size=len(leaves)),
        n_targets=nb_targets,
        aggregate_function=b.between(0, 3),
        # ONNX Runtime swaps 1 and 2, which test_files.py checks against the specification.
        post_transform=b.pick(0, 3) if nb_targets > 1 else 0,
    )


def linear(b):
    nb_scores = b.pick(1, 1, 4)
    x = b.float_input((b.pick(1, 3), NB_FEATURES))
    transform = b.pick(*TRANSFORMS, "PROBIT")
    attributes = {
        "domain": ML,
        "coefficients": b.normal(nb_scores * NB_FEATURES),
        "intercepts": b.normal(nb_scores),
        "post_transform": transform,
    }
    if transform == "PROBIT":
        # Probabilities, on both sides of a half but not near it, where float32 loses digits.
        attributes["coefficients"] *= 0.005
        attributes["intercepts"] = b.rng.choice(np.float32([0.1, 0.25, 0.8]), nb_scores)
    if transform == "PROBIT" or (transform == "NONE" and b.chance()):
        return b.node("LinearRegressor", [x], targets=nb_scores, **attributes)
    labels = b.rng.permutation(9)[: max(nb_scores, 2)]
    return b.node("LinearClassifier", [x], 2, classlabels_ints=labels, **attributes)
