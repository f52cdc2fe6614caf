# SPDX-License-Identifier: BSD-3-Clause

qnn_sources = files('qnn_format.c', 'qnn_model.c', 'qnn_read.c')
qnn_deps = []
foreach part : [
        'graph', 'tflite', 'onnx', 'boosters', 'passes', 'scratch', 'precise', 'kernels', 'ops',
        'plan',
]
    subdir(part)
endforeach
