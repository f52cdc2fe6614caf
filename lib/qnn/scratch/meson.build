# SPDX-License-Identifier: BSD-3-Clause

qnn_sources += files('scratch.c')
