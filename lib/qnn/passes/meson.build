# SPDX-License-Identifier: BSD-3-Clause

qnn_sources += files(
        'clip.c',
        'converts.c',
        'forests.c',
        'functions.c',
        'groups.c',
        'integer.c',
        'layers.c',
        'layout.c',
        'legalize.c',
        'legalize_float64.c',
        'legalize_plain.c',
        'lookups.c',
        'loops.c',
        'lower.c',
        'norms.c',
        'one_hot.c',
        'qdq.c',
        'rewrite.c',
        'scales.c',
)
