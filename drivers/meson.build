# SPDX-License-Identifier: BSD-3-Clause

dpdk_libdir = dpdk_dep.get_variable('libdir')

dpdk_pmd_dir = get_option('pmd_dir')
if dpdk_pmd_dir == ''
    dpdk_pmd_dir = cc.get_define('RTE_EAL_PMD_PATH', dependencies: dpdk_dep).strip('"')
endif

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

subdir('ml/qdev')
