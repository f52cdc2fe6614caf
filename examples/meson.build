# SPDX-License-Identifier: BSD-3-Clause

minimal_example = executable('qdev-minimal', 'minimal/main.c', dependencies: dpdk_dep)

flow_state_example = executable('qdev-flow-state', 'common/device.c', 'flow-state/main.c',
        include_directories: 'common',
        dependencies: dpdk_dep)

# The packet examples link with the driver, for rte_pmd_qdev_model_replace().
pipeline_deps = [
    dpdk_dep,
    declare_dependency(link_with: qdev_plugin, include_directories: 'common'),
    qdev_pmd_dep.partial_dependency(includes: true),
    dependency('libpcap', required: false, disabler: true),
    dependency('threads'),
    m_dep,
]
pipeline_lib = static_library('pipeline',
        files(
            'common/detector.c',
            'common/device.c',
            'common/packet.c',
            'common/port.c',
            'common/signals.c',
        ),
        dependencies: pipeline_deps)

flow_watch_example = executable('qdev-flow-watch',
        files('flow-watch/flow_features.c', 'flow-watch/flow_table.c', 'flow-watch/main.c'),
        link_with: pipeline_lib,
        dependencies: pipeline_deps)

payload_watch_example = executable('qdev-payload-watch',
        files('payload-watch/main.c', 'payload-watch/text.c'),
        link_with: pipeline_lib,
        dependencies: pipeline_deps)
