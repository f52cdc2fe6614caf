# SPDX-License-Identifier: BSD-3-Clause

qnn_sources += files(
        'algorithms.c',
        'cell.c',
        'cell_form.c',
        'cell_gates.c',
        'cell_pack.c',
        'cell_run.c',
        'cell_trace.c',
        'symbol_conv.c',
)
