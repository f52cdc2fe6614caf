# SPDX-License-Identifier: BSD-3-Clause

subdir('simd')

# These two only list their sources.
subdir('mldev_utils')
subdir('qnn')

# A kernel source is compiled once for each instruction set.
kernel_objects = {}
foreach name, sources : {'qdev_io': qdev_io_kernel_sources, 'qnn': qnn_kernel_sources}
    objects = []
    foreach isa, flags : simd_isas
        objects += static_library(name + '_' + isa, sources,
                c_args: flags,
                include_directories: ['mldev_utils', 'qnn'],
                dependencies: simd_dep,
                gnu_symbol_visibility: 'hidden').extract_all_objects(recursive: false)
    endforeach
    kernel_objects += {name: objects}
endforeach

qdev_io_lib = both_libraries('qdev_io', qdev_io_sources,
        objects: kernel_objects['qdev_io'],
        dependencies: [simd_dep, m_dep],
        gnu_symbol_visibility: 'hidden',
        version: meson.project_version(),
        install: true)
qdev_io_dep = declare_dependency(
        include_directories: 'mldev_utils',
        dependencies: [simd_dep, m_dep],
        link_with: qdev_io_lib.get_static_lib())

qnn_deps += qdev_io_dep
qnn_dep = declare_dependency(
        include_directories: 'qnn',
        dependencies: qnn_deps,
        link_with: static_library('qnn', qnn_sources,
                include_directories: 'qnn',
                objects: kernel_objects['qnn'],
                dependencies: qnn_deps,
                gnu_symbol_visibility: 'hidden'))
