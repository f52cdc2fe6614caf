# SPDX-License-Identifier: BSD-3-Clause

qnn_sources += files(
        'arithmetic.c',
        'flatbuffer.c',
        'operator.c',
        'rules_index.c',
        'rules_layer.c',
        'rules_logic.c',
        'rules_math.c',
        'rules_move.c',
        'rules_shape.c',
        'tensor.c',
        'tflite.c',
)
