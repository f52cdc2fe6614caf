# SPDX-License-Identifier: BSD-3-Clause
subdir('io')
subdir('models')
subdir('fuzz')
