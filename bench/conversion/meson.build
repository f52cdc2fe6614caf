# SPDX-License-Identifier: BSD-3-Clause

# Shared, as DPDK's library is, so that a call costs both the same.
executable('qdev-bench-conversion', 'contenders.c', 'identity_model.c', 'main.c',
        include_directories: '../../lib/mldev_utils',
        link_with: qdev_io_lib.get_shared_lib(),
        dependencies: [dpdk_dep, m_dep])
