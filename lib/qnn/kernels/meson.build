# SPDX-License-Identifier: BSD-3-Clause

qnn_kernel_sources = files('copy.c')
foreach family : ['layers', 'math', 'move', 'sequence', 'trees']
    subdir(family)
endforeach
