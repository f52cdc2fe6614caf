# SPDX-License-Identifier: BSD-3-Clause

qdev_io_kernel_sources = files('qdev_io_kernels.c')
qdev_io_kernel_objects = []
foreach isa, flags : simd_isas
    qdev_io_kernel_objects += static_library('qdev_io_' + isa, qdev_io_kernel_sources,
            c_args: flags,
            dependencies: simd_dep,
            gnu_symbol_visibility: 'hidden').extract_all_objects(recursive: false)
endforeach

qdev_io_lib = both_libraries('qdev_io',
        files(
            'qdev_io_compat.c',
            'qdev_io_converter.c',
            'qdev_io_dispatch.c',
            'qdev_io_multiplier.c',
            'qdev_io_tensor.c',
            'qdev_io_type.c',
        ),
        objects: qdev_io_kernel_objects,
        dependencies: [simd_dep, m_dep],
        gnu_symbol_visibility: 'hidden',
        version: meson.project_version(),
        install: true)
install_headers('qdev_io.h')

qdev_io_dep = declare_dependency(
        include_directories: '.',
        dependencies: [simd_dep, m_dep],
        link_with: qdev_io_lib.get_static_lib())
