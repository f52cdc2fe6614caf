# SPDX-License-Identifier: BSD-3-Clause

qnn_sources += files('kernels.c')
qnn_kernel_sources = files(
        'copy.c',
        'elementwise.c',
        'gemm.c',
        'matmul.c',
        'pool.c',
        'rows.c',
        'softmax.c',
        'stage.c',
)
subdir('trees')
