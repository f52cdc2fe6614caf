# SPDX-License-Identifier: BSD-3-Clause

# The .npy and CSV readers need no DPDK, so that their fuzzers can build them alone.
npy_dep = declare_dependency(
        include_directories: '.',
        sources: files('npy.c', 'scalar.c'),
        dependencies: m_dep)

csv_deps = [cc.find_library('csv', has_headers: 'csv.h'), dependency('jansson'), m_dep]
csv_dep = declare_dependency(
        include_directories: 'csv',
        sources: files(
            'csv/csv_categories.c', 'csv/csv_names.c', 'csv/csv_number.c',
            'csv/csv_rows.c', 'csv/csv_structure.c', 'csv/csv_table.c'),
        dependencies: csv_deps)

histogram_inc = include_directories('../../lib/histogram')
test_mldev_deps = [dpdk_dep, csv_deps, dependency('dl'), dependency('threads')]
test_mldev = executable('qdev-test-mldev',
        files(
            'buffer.c',
            'converter.c',
            'destination.c',
            'device.c',
            'eal.c',
            'extensions.c',
            'file.c',
            'inference.c',
            'jobs.c',
            'latencies.c',
            'main.c',
            'meter.c',
            'model.c',
            'names.c',
            'options.c',
            'outcome.c',
            'pairing.c',
            'report.c',
            'request.c',
            'result_paths.c',
            'sample_csv.c',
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
            'test_profile.c',
            'validate.c',
            'verdict.c',
            'watchdog.c',
            'workload.c',
        ),
        include_directories: [histogram_inc, '../../drivers/ml/qdev'],
        dependencies: [test_mldev_deps, npy_dep, csv_dep],
        install: true,
        kwargs: program_linking)
