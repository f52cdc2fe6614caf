# SPDX-License-Identifier: BSD-3-Clause

test('installed', find_program('staged.sh'),
        args: [meson.project_build_root(), get_option('prefix'), get_option('libdir'),
               dpdk_pmd_dir, dpdk_libdir],
        depends: [qdev_plugin, qdev_archive,
                  qdev_io_lib.get_shared_lib(), test_mldev],
        suite: 'install',
        timeout: 300)

test('DPDK source', find_program('dpdk_source.sh'), suite: 'install')
