# SPDX-License-Identifier: BSD-3-Clause

qnn_kernel_sources += files('coupling.c', 'distances.c', 'sweep.c', 'walk.c')
