# SPDX-License-Identifier: BSD-3-Clause

pkgconfig = import('pkgconfig')
description = 'A DPDK ML device that runs TFLite and ONNX models on the CPU'

if not with_driver
    pkgconfig.generate(qdev_io_lib, name: 'qdev', filebase: 'libqdev', description: description)
    subdir_done()
endif

# --static prints Libs, Libs.private, then what is required. The archives must come first for
# --as-needed to drop the shared libraries, so those get a file of their own, as DPDK's do.
pkgconfig.generate(
        name: 'qdev-libs',
        filebase: 'libqdev-libs',
        description: 'Part of libqdev.pc; use that instead',
        libraries: [qdev_plugin, qdev_io_lib.get_shared_lib()])

pkgconfig.generate(
        name: 'qdev',
        filebase: 'libqdev',
        description: description,
        requires: ['libqdev-libs', 'libdpdk'],
        extra_cflags: '-DALLOW_EXPERIMENTAL_API',
        libraries_private: [
            # Nothing refers to the driver: a constructor registers it.
            '-Wl,--whole-archive,-l:librte_ml_qdev.a,--no-whole-archive,--as-needed',
            '-l:libqdev_io.a',
            dependency('jansson'),
            dependency('libprotobuf-c'),
            onnxruntime_dep,
            m_dep,
        ])

# For programs that link to the driver, which is installed where EAL looks for it.
install_symlink('librte_ml_qdev.so',
        pointing_to: dpdk_pmd_dir / 'librte_ml_qdev.so',
        install_dir: get_option('libdir'))
