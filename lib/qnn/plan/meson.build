# SPDX-License-Identifier: BSD-3-Clause

qnn_sources += files('layout.c', 'plan.c')
