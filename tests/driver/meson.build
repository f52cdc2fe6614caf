# SPDX-License-Identifier: BSD-3-Clause

driver_test_cflags = qdev_cflags + ['-DMODELS_DIR="@0@/models"'.format(meson.current_source_dir())]
driver_test_deps = [
    dpdk_driver_dep,
    qdev_pmd_dep.partial_dependency(includes: true),
    cmocka_dep,
    dependency('threads'),
]
driver_fixture = static_library('driver_fixture', 'fixture.c',
        c_args: driver_test_cflags,
        dependencies: driver_test_deps)

driver_wraps = []
foreach name : [
    'aligned_alloc', 'calloc', 'free', 'malloc', 'pthread_mutex_lock', 'realloc',
    'rte_calloc_socket', 'rte_eal_process_type', 'rte_kvargs_parse', 'rte_ml_dev_pmd_allocate',
    'rte_thread_create_control', 'rte_zmalloc_socket',
]
    driver_wraps += '-Wl,--wrap=' + name
endforeach

driver_test_extras = {
    'allocation': declare_dependency(link_args: driver_wraps),
    'stats': dependency('jansson'),
}
foreach name : [
    'allocation', 'convert', 'device', 'models', 'ops', 'random_calls', 'simulator', 'stats',
    'stress', 'workers',
]
    test('driver-' + name,
            executable('test_' + name, 'test_' + name + '.c',
                    c_args: driver_test_cflags,
                    link_with: driver_fixture,
                    dependencies: [driver_test_deps, qdev_pmd_dep, driver_test_extras.get(name, [])]),
            args: name == 'stress' and get_option('b_sanitize') == 'none' ? ['10000000'] : [],
            suite: ['driver', 'threads'],
            timeout: 300)
endforeach
