# SPDX-License-Identifier: BSD-3-Clause

qnn_kernel_sources += files('move.c')
