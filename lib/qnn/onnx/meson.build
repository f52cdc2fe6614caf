# SPDX-License-Identifier: BSD-3-Clause

onnx_proto = get_option('onnx_proto')
onnx_messages = custom_target('onnx.pb-c',
        input: onnx_proto,
        output: ['onnx.pb-c.c', 'onnx.pb-c.h'],
        command: [
            find_program('protoc-c', native: true),
            '--proto_path=' + import('fs').parent(onnx_proto),
            '--c_out=@OUTDIR@',
            '@INPUT@',
        ])

qnn_deps += dependency('libprotobuf-c')
qnn_sources += onnx_messages
qnn_sources += files(
        'call.c',
        'compose.c',
        'decode.c',
        'forest.c',
        'model.c',
        'op_activation.c',
        'op_attention.c',
        'op_constant.c',
        'op_einsum.c',
        'op_encoders.c',
        'op_layer.c',
        'op_logic.c',
        'op_loop.c',
        'op_math.c',
        'op_ml.c',
        'op_move.c',
        'op_norm.c',
        'op_quant.c',
        'op_recurrent.c',
        'op_reduce.c',
        'op_shape.c',
        'op_svm.c',
        'op_trees.c',
        'operator.c',
        'scope.c',
        'tensor.c',
        'version.c',
)
