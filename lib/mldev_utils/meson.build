# SPDX-License-Identifier: BSD-3-Clause

qdev_io_dep = declare_dependency(
        include_directories: '.',
        dependencies: [simd_dep, m_dep],
        link_with: static_library('qdev_io', 'qdev_io_type.c', dependencies: simd_dep))
