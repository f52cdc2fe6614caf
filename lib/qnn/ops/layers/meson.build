# SPDX-License-Identifier: BSD-3-Clause

qnn_sources += files(
        'algorithms.c',
        'arrange.c',
        'chain.c',
        'constants.c',
        'depthwise.c',
        'frame.c',
        'layer.c',
        'matmul.c',
        'network.c',
        'panels.c',
        'product.c',
        'product_step.c',
        'short_sums.c',
        'sparse_row.c',
        'stripes.c',
        'two_classes.c',
        'winograd.c',
)
