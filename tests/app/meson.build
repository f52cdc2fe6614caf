# SPDX-License-Identifier: BSD-3-Clause

test('test_mldev_units', executable('test_mldev_units', 'test_units.c',
        objects: test_mldev.extract_objects('latencies.c'),
        include_directories: histogram_inc,
        dependencies: [cmocka_dep, dpdk_dep, npy_dep]))

wrapped = ['enqueue_burst', 'dequeue_burst', 'io_quantize', 'io_dequantize']
faulty_test_mldev = executable('qdev-test-mldev-faulty', 'faults.c',
        objects: test_mldev.extract_all_objects(recursive: false),
        dependencies: [test_mldev_deps, m_dep],
        link_args: '-Wl,--wrap=rte_ml_' + ',--wrap=rte_ml_'.join(wrapped))

foreach subject : ['compare', 'csv', 'destinations', 'files', 'reports', 'validation']
    test('test_mldev_' + subject, find_program('test_' + subject + '.py'),
            env: {
                'QDEV_PLUGIN': qdev_plugin.full_path(),
                'QDEV_TEST_MLDEV': test_mldev.full_path(),
                'QDEV_TEST_MLDEV_FAULTY': faulty_test_mldev.full_path(),
            },
            depends: [qdev_plugin, test_mldev, faulty_test_mldev],
            suite: 'python',
            timeout: 300)
endforeach
