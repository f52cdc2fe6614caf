# SPDX-License-Identifier: BSD-3-Clause

qnn_sources = files('qnn_format.c', 'qnn_model.c', 'qnn_read.c')
qnn_deps = [qdev_io_dep]
foreach part : ['graph', 'tflite', 'onnx', 'boosters', 'passes', 'scratch', 'precise', 'kernels', 'ops', 'plan']
    subdir(part)
endforeach

qnn_kernel_objects = []
foreach isa, flags : simd_isas
    qnn_kernel_objects += static_library('qnn_' + isa, qnn_kernel_sources,
            c_args: flags,
            dependencies: qdev_io_dep,
            gnu_symbol_visibility: 'hidden').extract_all_objects(recursive: false)
endforeach

qnn_dep = declare_dependency(
        include_directories: '.',
        dependencies: qnn_deps,
        link_with: static_library('qnn', qnn_sources,
                objects: qnn_kernel_objects,
                dependencies: qnn_deps,
                gnu_symbol_visibility: 'hidden'))
