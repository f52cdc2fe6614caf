# SPDX-License-Identifier: BSD-3-Clause

# PyTorch has an environment of its own, so its tests run only with --suite pytorch.
add_test_setup('default', exclude_suites: 'pytorch', is_default: true)

# Under an emulator or a sanitizer, tests that draw random cases draw fewer.
is_slow_build = (meson.is_cross_build() or get_option('b_sanitize') != 'none' or
        get_option('emulate_isas'))

subdir('graph')
subdir('kernels')
subdir('io')
subdir('simd')
subdir('models')
subdir('onnx')
subdir('trees')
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
