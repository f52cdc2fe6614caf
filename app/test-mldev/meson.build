# SPDX-License-Identifier: BSD-3-Clause

# The .npy reader needs no DPDK, so that its fuzzer can build it alone.
npy_dep = declare_dependency(
        include_directories: '.',
        sources: files('npy.c', 'scalar.c'),
        dependencies: m_dep)

histogram_inc = include_directories('../../lib/histogram')
test_mldev_deps = [dpdk_dep, dependency('jansson'), dependency('threads')]
test_mldev = executable('qdev-test-mldev',
        files(
            'buffer.c',
            'destination.c',
            'device.c',
            'eal.c',
            'file.c',
            'inference.c',
            'jobs.c',
            'latencies.c',
            'main.c',
            'meter.c',
            'model.c',
            'options.c',
            'outcome.c',
            'report.c',
            'request.c',
            'result_paths.c',
            'sample_read.c',
            'sample_write.c',
            'samples.c',
            'show.c',
            'tensors.c',
            'test_compare.c',
            'test_control.c',
            'test_inference.c',
            'test_info.c',
            'test_perf.c',
            'validate.c',
            'watchdog.c',
            'workload.c',
        ),
        include_directories: histogram_inc,
        dependencies: [test_mldev_deps, npy_dep],
        install: true)
