# SPDX-License-Identifier: BSD-3-Clause

qdev_sources = files(
        'base/error.c',
        'base/guard.c',
        'base/latency.c',
        'base/memory.c',
        'base/segments.c',
        'control/convert.c',
        'control/device_ops.c',
        'control/load_config.c',
        'control/model_ops.c',
        'control/selftest.c',
        'control/simulator_ops.c',
        'control/update.c',
        'engines/native.c',
        'engines/null.c',
        'models/compatible.c',
        'models/metadata.c',
        'models/model.c',
        'models/params.c',
        'models/program.c',
        'models/scratch.c',
        'qdev.c',
        'qdev_args.c',
        'qdev_vdev.c',
        'queues/launch.c',
        'queues/queue.c',
        'queues/runner.c',
        'queues/service.c',
        'queues/tracking.c',
        'queues/worker.c',
        'simulator/profile.c',
        'simulator/sim.c',
        'stats/dump.c',
        'stats/stats.c',
        'stats/telemetry.c',
        'stats/xstats.c',
)
qdev_cflags = []
if onnxruntime_dep.found()
    qdev_sources += files(
            'engines/onnxruntime/classes.c',
            'engines/onnxruntime/engine.c',
            'engines/onnxruntime/session.c',
            'engines/onnxruntime/trials.c',
    )
    qdev_cflags += '-DQDEV_HAVE_ONNXRUNTIME'
endif

qdev_deps = [dpdk_driver_dep, qnn_dep, onnxruntime_dep, dependency('threads')]
qdev_archive = static_library('rte_ml_qdev', qdev_sources,
        include_directories: '../../../lib/histogram',
        c_args: qdev_cflags,
        dependencies: qdev_deps,
        gnu_symbol_visibility: 'hidden',
        install: true)
qdev_plugin = shared_library('rte_ml_qdev',
        objects: qdev_archive.extract_all_objects(recursive: false),
        dependencies: qdev_deps,
        install: true,
        install_dir: dpdk_pmd_dir,
        kwargs: plugin_linking)
install_headers('rte_pmd_qdev.h')

# For a program that has the driver built in, and so needs no -d.
qdev_pmd_dep = declare_dependency(
        include_directories: '.',
        dependencies: dpdk_dep,
        link_whole: qdev_archive)
