# SPDX-License-Identifier: BSD-3-Clause

qdev_io_kernel_sources = files('qdev_io_kernels.c')
qdev_io_sources = files(
        'qdev_io_compat.c',
        'qdev_io_converter.c',
        'qdev_io_dispatch.c',
        'qdev_io_multiplier.c',
        'qdev_io_tensor.c',
        'qdev_io_type.c',
)
install_headers('qdev_io.h')
