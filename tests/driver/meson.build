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

# The calls that each test replaces with its own WRAP().
driver_wraps = {
    'allocation': [
        'aligned_alloc', 'calloc', 'free', 'malloc', 'mmap64', 'munmap',
        'pthread_mutex_lock', 'pthread_rwlock_rdlock', 'realloc', 'rte_calloc_socket',
        'rte_eal_process_type', 'rte_kvargs_parse', 'rte_ml_dev_pmd_allocate',
        'rte_thread_create_control', 'rte_zmalloc_socket',
    ],
    'host': ['qnn_model_load', 'qnn_model_run', 'syscall'],
    'width': ['simd_isa_best', 'simd_isa_default_bitwidth'],
}
driver_test_extras = {
    'allocation': dependency('jansson'),
    'host': [qnn_dep, model_folder_dep],
    'stats': dependency('jansson'),
    'width': simd_dep,
}
foreach name : [
    'allocation', 'convert', 'device', 'host', 'models', 'ops', 'profile', 'random_calls',
    'replace', 'simulator', 'stats', 'stress', 'width', 'workers',
]
    wraps = []
    foreach function : driver_wraps.get(name, [])
        wraps += '-Wl,--wrap=' + function
    endforeach
    program = executable('test_' + name, 'test_' + name + '.c',
            c_args: driver_test_cflags,
            link_args: wraps,
            link_with: driver_fixture,
            dependencies: [driver_test_deps, qdev_pmd_dep, driver_test_extras.get(name, [])])
    test('driver-' + name, program,
            args: name == 'stress' and not is_slow_build ? ['10000000'] : [],
            suite: ['driver', 'threads'],
            timeout: 300)
    foreach bits : name == 'width' ? ['128', '256', '512'] : []
        test('driver-width, forced to ' + bits, program, args: bits, suite: 'driver')
    endforeach
endforeach
