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
