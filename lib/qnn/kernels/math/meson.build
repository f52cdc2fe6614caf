# SPDX-License-Identifier: BSD-3-Clause

qnn_kernel_sources += files(
        'elementwise.c',
        'pool.c',
        'rows.c',
        'softmax.c',
)
