# SPDX-License-Identifier: BSD-3-Clause

qnn_sources += files(
        'add_estimate.c',
        'arrange.c',
        'builder.c',
        'convert.c',
        'elementwise.c',
        'evaluate.c',
        'index.c',
        'layer.c',
        'matmul.c',
        'move.c',
        'nest.c',
        'pack.c',
        'pool.c',
        'port.c',
        'softmax.c',
        'fixed_softmax.c',
)
subdir('trees')
