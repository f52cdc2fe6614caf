# SPDX-License-Identifier: BSD-3-Clause

qdev_sources = files(
        'qdev_args.c',
        'qdev_convert.c',
        'qdev_dev.c',
        'qdev_dump.c',
        'qdev_engine.c',
        'qdev_engine_native.c',
        'qdev_engine_null.c',
        'qdev_error.c',
        'qdev_guard.c',
        'qdev_latency.c',
        'qdev_launch.c',
        'qdev_model.c',
        'qdev_model_ops.c',
        'qdev_params.c',
        'qdev_profile.c',
        'qdev_queue.c',
        'qdev_runner.c',
        'qdev_segments.c',
        'qdev_selftest.c',
        'qdev_service.c',
        'qdev_sim.c',
        'qdev_stats.c',
        'qdev_telemetry.c',
        'qdev_tracking.c',
        'qdev_vdev.c',
        'qdev_worker.c',
        'qdev_xstats.c',
        'rte_pmd_qdev.c',
)
qdev_cflags = []
if onnxruntime_dep.found()
    qdev_sources += files('qdev_engine_onnxruntime.c')
    qdev_cflags += '-DQDEV_HAVE_ONNXRUNTIME'
endif

qdev_deps = [dpdk_driver_dep, qnn_dep, onnxruntime_dep, dependency('threads')]
qdev_archive = static_library('rte_ml_qdev', qdev_sources,
        c_args: qdev_cflags,
        dependencies: qdev_deps,
        gnu_symbol_visibility: 'hidden',
        install: true)
qdev_plugin = shared_library('rte_ml_qdev',
        objects: qdev_archive.extract_all_objects(recursive: false),
        dependencies: qdev_deps,
        install: true,
        install_dir: dpdk_pmd_dir)
install_headers('rte_pmd_qdev.h')

# For a program that has the driver built in, and so needs no -d.
qdev_pmd_dep = declare_dependency(
        include_directories: '.',
        dependencies: dpdk_dep,
        link_whole: qdev_archive)
