# SPDX-License-Identifier: BSD-3-Clause

executable('qdev-bench-simulator', 'main.c', 'ring_driver.c', 'traffic.c',
        dependencies: [dpdk_driver_dep, qdev_pmd_dep, m_dep])
