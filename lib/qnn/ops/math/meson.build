# SPDX-License-Identifier: BSD-3-Clause

qnn_sources += files(
        'algorithms.c',
        'binary_estimate.c',
        'convert.c',
        'cumsum.c',
        'elementwise.c',
        'fixed_softmax.c',
        'map.c',
        'normalize.c',
        'pool.c',
        'reduce.c',
        'select.c',
        'softmax.c',
        'top_k.c',
)
