# SPDX-License-Identifier: BSD-3-Clause

qnn_sources += files(
        'algorithms.c',
        'arrange.c',
        'layer.c',
        'matmul.c',
        'pack.c',
)
