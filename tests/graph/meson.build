# SPDX-License-Identifier: BSD-3-Clause

graph_test_deps = [qnn_dep, cmocka_dep]
graph_harness = static_library('graph_harness', 'harness.c', 'random_cell.c',
        dependencies: graph_test_deps)

random_sources = files(
        'random_forest.c',
        'random_graph.c',
        'random_layers.c',
        'random_loops.c',
        'random_math.c',
        'random_moves.c',
)

foreach name, more_sources : {'checks': [], 'eval': [], 'idioms': [], 'passes': [], 'random': random_sources}
    test('graph_' + name,
            executable('test_graph_' + name, 'test_' + name + '.c', more_sources,
                    link_with: graph_harness,
                    dependencies: graph_test_deps),
            args: name == 'random' and is_slow_build ? ['0', '400'] : [],
            timeout: 300)
endforeach
