# SPDX-License-Identifier: BSD-3-Clause

test('examples', find_program('test_examples.py'),
        env: {
            'QDEV_FLOW_WATCH': flow_watch_example.full_path(),
            'QDEV_MINIMAL': minimal_example.full_path(),
            'QDEV_PLUGIN': qdev_pmd.get_shared_lib().full_path(),
        },
        depends: [qdev_pmd.get_shared_lib(), flow_watch_example, minimal_example],
        suite: 'python',
        timeout: 300)
