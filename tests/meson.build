# SPDX-License-Identifier: BSD-3-Clause
subdir('graph')
subdir('kernels')
subdir('io')
subdir('simd')
subdir('models')
subdir('onnx')
subdir('fuzz')
subdir('tflite')
if with_driver
    subdir('driver')
    subdir('app')
    subdir('examples')
    subdir('recipes')
    subdir('dpdk')
    subdir('install')
endif
