# SPDX-License-Identifier: BSD-3-Clause

project('qdev', 'c',
        version: '0.1.0',
        license: 'BSD-3-Clause',
        meson_version: '>= 1.0',
        default_options: [
            'buildtype=debugoptimized',
            'c_std=gnu11',
            'warning_level=2',
            'werror=true',
        ])

cc = meson.get_compiler('c')
add_project_arguments(
        '-D_GNU_SOURCE',
        # Results must not depend on where the compiler chooses to fuse a multiply and an add.
        '-ffp-contract=off',
        '-Wmissing-prototypes',
        '-Wshadow',
        '-Wstrict-prototypes',
        '-Wundef',
        '-Wvla',
        # VEC_UNROLL is a hint: a loop that clang leaves rolled is still right.
        cc.get_supported_arguments('-Wno-pass-failed'),
        language: 'c')
m_dep = cc.find_library('m')

subdir('lib')

dpdk_dep = dependency('libdpdk', version: '>= 24.11', required: get_option('driver'))
with_driver = dpdk_dep.found()
if with_driver
    subdir('drivers')
    subdir('app/test-mldev')
    subdir('examples')
endif
subdir('buildtools/pkg-config')

cmocka_dep = dependency('cmocka', required: get_option('tests'))
if cmocka_dep.found()
    subdir('tests')
    if with_driver
        subdir('bench/conversion')
        subdir('bench/peers')
        subdir('bench/simulator')
    endif
endif
