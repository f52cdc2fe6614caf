# SPDX-License-Identifier: BSD-3-Clause

qnn_sources += files(
        'arena.c',
        'build.c',
        'check_forest.c',
        'check_node.c',
        'check_tensor.c',
        'compose.c',
        'eval.c',
        'fold.c',
        'graph.c',
        'move.c',
        'value.c',
)
