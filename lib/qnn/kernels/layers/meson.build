# SPDX-License-Identifier: BSD-3-Clause

qnn_kernel_sources += files(
        'depthwise.c',
        'matmul.c',
        'network.c',
        'product.c',
        'short_sums.c',
        'sparse_row.c',
        'stage.c',
        'winograd.c',
)
