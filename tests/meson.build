# SPDX-License-Identifier: BSD-3-Clause

# PyTorch has an environment of its own, so its tests run only with --suite pytorch.
add_test_setup('default', exclude_suites: 'pytorch', is_default: true)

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
