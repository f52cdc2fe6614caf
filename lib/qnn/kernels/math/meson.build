# SPDX-License-Identifier: BSD-3-Clause

qnn_kernel_sources += files(
        'binary.c',
        'cast.c',
        'cumsum.c',
        'divide.c',
        'normalize.c',
        'pool.c',
        'quantized.c',
        'reduce.c',
        'select.c',
        'softmax.c',
        'top_k.c',
        'unary.c',
)
