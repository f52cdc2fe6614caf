# SPDX-License-Identifier: BSD-3-Clause

qnn_sources += files(
        'add_estimate.c',
        'algorithms.c',
        'convert.c',
        'elementwise.c',
        'evaluate.c',
        'fixed_softmax.c',
        'index.c',
        'pool.c',
        'softmax.c',
)
