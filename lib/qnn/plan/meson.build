# SPDX-License-Identifier: BSD-3-Clause

qnn_sources += files(
        'choose.c',
        'loop.c',
        'plan.c',
        'ports.c',
        'subnormals.c',
)
