# SPDX-License-Identifier: BSD-3-Clause

qnn_sources += files('algorithm.c', 'builder.c', 'nest.c', 'operands.c', 'view.c')
foreach family : ['layers', 'math', 'move', 'sequence', 'trees']
    subdir(family)
endforeach
