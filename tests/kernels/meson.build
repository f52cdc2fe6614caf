# SPDX-License-Identifier: BSD-3-Clause

kernels_harness = static_library('kernels_harness', 'engine.c', 'layer_case.c', 'naive.c',
        dependencies: graph_test_deps)

# Each program takes the percentage of its trials to run, which may also be far above 100.
kernels_percent = is_slow_build ? '10' : '100'

foreach name : ['binary', 'extremes', 'fp_state', 'functions', 'layers', 'loops', 'matmul', 'networks', 'plan', 'rounding', 'softmax']
    test('kernels_' + name,
            executable('test_kernels_' + name, 'test_' + name + '.c',
                    c_args: '-DDEMO_MODEL="@0@"'.format(
                            meson.project_source_root() / 'examples/demo/model.tflite'),
                    link_with: [kernels_harness, graph_harness],
                    dependencies: [graph_test_deps, m_dep]),
            args: kernels_percent,
            timeout: 300)
endforeach
