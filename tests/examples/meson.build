# SPDX-License-Identifier: BSD-3-Clause

test('examples', find_program('test_examples.py'),
        env: {
            'QDEV_FLOW_WATCH': flow_watch_example.full_path(),
            'QDEV_MINIMAL': minimal_example.full_path(),
            'QDEV_PLUGIN': qdev_plugin.full_path(),
        },
        depends: [qdev_plugin, flow_watch_example, minimal_example],
        suite: 'python',
        timeout: 300)
