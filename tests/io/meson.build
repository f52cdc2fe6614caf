# SPDX-License-Identifier: BSD-3-Clause

io_test_deps = [qdev_io_dep, cmocka_dep]

io_harness = static_library('io_harness', 'harness.c', 'reference.c', dependencies: io_test_deps)

foreach name : ['compat', 'kernels', 'multiplier', 'tensor']
    test('io_' + name,
            executable('test_io_' + name, 'test_' + name + '.c',
                    link_with: io_harness,
                    dependencies: io_test_deps),
            timeout: 300)
endforeach

# Python can load neither a sanitized library nor one for another CPU.
if get_option('b_sanitize') == 'none' and not meson.is_cross_build()
    test('io_numpy', find_program('test_numpy.py'),
            args: qdev_io_lib.get_shared_lib(),
            suite: 'python')
endif

run_target('io-exhaustive',
        command: executable('io_exhaustive', 'exhaustive.c',
                link_with: io_harness,
                dependencies: io_test_deps))
