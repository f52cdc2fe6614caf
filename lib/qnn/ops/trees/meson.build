# SPDX-License-Identifier: BSD-3-Clause

qnn_sources += files(
        'coupling.c',
        'crown.c',
        'distances.c',
        'ranks.c',
        'survey.c',
        'sweep.c',
        'sweep_values.c',
        'trees.c',
        'walk.c',
)
