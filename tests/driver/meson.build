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

driver_tests = {
    'allocation': declare_dependency(link_whole: qdev_archive, link_args: driver_wraps),
    'convert': qdev_pmd_dep,
    'device': qdev_pmd_dep,
    'models': qdev_pmd_dep,
    'ops': qdev_pmd_dep,
    'random_calls': qdev_pmd_dep,
    'simulator': qdev_pmd_dep,
    'stats': [qdev_pmd_dep, dependency('jansson')],
    'stress': qdev_pmd_dep,
    'workers': qdev_pmd_dep,
}
foreach name, driver : driver_tests
    test('driver-' + name,
            executable('test_' + name, 'test_' + name + '.c',
                    c_args: driver_test_cflags,
                    link_with: driver_fixture,
                    dependencies: [driver_test_deps, driver]),
            args: name == 'stress' and get_option('b_sanitize') == 'none' ? ['10000000'] : [],
            suite: ['driver', 'threads'],
            timeout: 300)
endforeach
