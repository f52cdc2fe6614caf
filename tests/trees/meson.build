# SPDX-License-Identifier: BSD-3-Clause

test('trees_algorithms',
        executable('test_trees_algorithms', 'test_algorithms.c',
                include_directories: '../graph',
                link_with: graph_harness,
                dependencies: graph_test_deps),
        timeout: 300)

print_metadata = executable('print-metadata', 'print_metadata.c', dependencies: qnn_dep)
trees_env = onnx_env + {
    'OMP_NUM_THREADS': '1',
    'PRINT_METADATA': print_metadata.full_path(),
    'PYTHONPATH': cases_env['PYTHONPATH'] + ':' + meson.project_source_root() / 'tests/onnx',
}
releases = run_command('find', meson.current_source_dir() / 'releases',
        '-mindepth', '1', '-maxdepth', '1', '-type', 'd', check: true)
test('trees_releases', qnn_check, args: releases.stdout().strip().split('\n'))

foreach name : ['frameworks', 'onnx', 'sklearn']
    test('trees_' + name, env_program,
            args: ['python3', files('test_' + name + '.py')],
            depends: [qnn_check, print_metadata],
            env: trees_env,
            priority: 10,
            suite: 'python',
            timeout: 300)
endforeach
