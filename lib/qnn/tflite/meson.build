# SPDX-License-Identifier: BSD-3-Clause

qnn_sources += files(
        'arithmetic.c',
        'call.c',
        'flatbuffer.c',
        'metadata.c',
        'model.c',
        'op_index.c',
        'op_layer.c',
        'op_logic.c',
        'op_math.c',
        'op_move.c',
        'op_quant.c',
        'op_reduce.c',
        'op_shape.c',
        'operator.c',
        'subgraph.c',
        'tensor.c',
        'version.c',
)
