# SPDX-License-Identifier: BSD-3-Clause

foreach name, script : {'examples': 'test_examples.py', 'payload-watch': 'test_payload_watch.py'}
    test(name, find_program(script),
            env: {
                'QDEV_EXAMPLES': meson.project_build_root() / 'examples',
                'QDEV_PLUGIN': qdev_plugin.full_path(),
            },
            depends: [
                qdev_plugin, flow_state_example, flow_watch_example, minimal_example,
                payload_watch_example,
            ],
            suite: 'python',
            timeout: 300)
endforeach
