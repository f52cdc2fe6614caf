# SPDX-License-Identifier: BSD-3-Clause

minimal_example = executable('qdev-minimal', 'minimal/main.c', dependencies: dpdk_dep)

pcap_dep = dependency('libpcap', required: false, disabler: true)
flow_watch_example = executable('qdev-flow-watch',
        files(
            'flow-watch/detector.c',
            'flow-watch/flow_features.c',
            'flow-watch/flow_table.c',
            'flow-watch/main.c',
            'flow-watch/packet.c',
            'flow-watch/port.c',
        ),
        dependencies: [dpdk_dep, pcap_dep, m_dep])
