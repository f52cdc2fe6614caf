# SPDX-License-Identifier: BSD-3-Clause

dpdk_libdir = dpdk_dep.get_variable('libdir')

# The driver goes where DPDK loads drivers from, unless that is in a cache, which may be deleted.
dpdk_autoload_dir = cc.get_define('RTE_EAL_PMD_PATH', dependencies: dpdk_dep).strip('"')
dpdk_is_cached = import('fs').exists(dpdk_dep.get_variable('prefix') / 'CACHEDIR.TAG')
pmd_dir = get_option('pmd_dir')
if pmd_dir == ''
    pmd_dir = dpdk_is_cached ? get_option('libdir') / 'qdev' : dpdk_autoload_dir
endif
dpdk_pmd_dir = get_option('prefix') / pmd_dir

# For applications: the whole of rte_mldev.h is experimental.
dpdk_dep = declare_dependency(
        dependencies: dpdk_dep.as_system(),
        compile_args: '-DALLOW_EXPERIMENTAL_API')

if not cc.has_header('rte_mldev_pmd.h', dependencies: dpdk_dep)
    error('DPDK\'s driver headers are missing: build DPDK with -Denable_driver_sdk=true, ' +
          'or let devtools/build.sh do it')
endif

# libdpdk.pc lists no bus, and without it the driver would link but fail to load.
dpdk_driver_dep = declare_dependency(
        dependencies: [dpdk_dep, cc.find_library('rte_bus_vdev', dirs: dpdk_libdir)],
        compile_args: '-DALLOW_INTERNAL_API')

onnxruntime_prefix = get_option('onnxruntime_prefix')
if onnxruntime_prefix == '' or get_option('onnxruntime').disabled()
    onnxruntime_dep = dependency('libonnxruntime',
            method: 'pkg-config',
            include_type: 'system',
            required: get_option('onnxruntime'))
else
    onnxruntime_dep = declare_dependency(
            dependencies: cc.find_library('onnxruntime', dirs: onnxruntime_prefix / 'lib'),
            compile_args: '-isystem' + onnxruntime_prefix / 'include/onnxruntime/core/session',
            link_args: '-Wl,-rpath,' + onnxruntime_prefix / 'lib')
endif

# Installed files carry the folders that the system's loader would not search, so that they run
# with no variable set. DPDK's libraries carry none, and only the old kind of entry covers them too.
library_dirs = []
if not (dpdk_libdir.startswith('/usr/lib') or dpdk_libdir.startswith('/lib'))
    library_dirs += dpdk_libdir
endif
program_dirs = library_dirs
if dpdk_pmd_dir != dpdk_autoload_dir
    # An absolute pmd_dir replaces what it is joined to.
    program_dirs += (get_option('bindir') == 'bin' ? '$ORIGIN/..' : get_option('prefix')) / pmd_dir
endif
if onnxruntime_prefix != '' and onnxruntime_dep.found()
    library_dirs += onnxruntime_prefix / 'lib'
endif
plugin_linking = {
    'install_rpath': ':'.join(library_dirs),
    # The plugin's copy of qdev_io must not stand in for an application's, or the reverse.
    'link_args': ['-Wl,--disable-new-dtags', '-Wl,--exclude-libs,ALL'],
}
program_linking = {
    'install_rpath': ':'.join(program_dirs),
    'link_args': '-Wl,--disable-new-dtags',
}

subdir('ml/qdev')
