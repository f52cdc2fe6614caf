# SPDX-License-Identifier: BSD-3-Clause

qnn_deps += dependency('jansson')
qnn_sources += files(
        'arena.c',
        'build.c',
        'check_node.c',
        'check_scan.c',
        'check_tensor.c',
        'compose.c',
        'compose_math.c',
        'eval.c',
        'fold.c',
        'forest.c',
        'forest_check.c',
        'forest_draft.c',
        'free_axes.c',
        'graph.c',
        'metadata.c',
        'mixing.c',
        'move.c',
        'ports.c',
        'scan.c',
        'value.c',
)
