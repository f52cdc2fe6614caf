# SPDX-License-Identifier: BSD-3-Clause

qnn_sources += files(
        'gather.c',
        'gather_elements.c',
        'move.c',
        'scatter.c',
)
