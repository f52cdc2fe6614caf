# SPDX-License-Identifier: BSD-3-Clause

qnn_sources += files(
        'gather.c',
        'move.c',
)
