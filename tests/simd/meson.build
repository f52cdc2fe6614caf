# SPDX-License-Identifier: BSD-3-Clause

simd_test_parts = []
foreach isa, flags : simd_isas
    simd_test_parts += static_library('test_vec_' + isa,
            'vec_float.c', 'vec_integer.c', 'vec_memory.c',
            c_args: flags,
            dependencies: io_test_deps)
endforeach

test_vec = executable('test_vec', 'test_vec.c',
        link_with: [simd_test_parts, io_harness],
        dependencies: [io_test_deps, m_dep])
foreach isa : simd_isas.keys()
    test('simd_' + isa, test_vec, args: isa)
endforeach

test('simd_state',
        executable('test_simd_state', 'test_state.c', dependencies: [simd_dep, cmocka_dep, m_dep]))

test('simd_choice',
        executable('test_simd_choice', 'test_choice.c',
                c_args: '-DHAS_ALL_ISAS=@0@'.format(('all' in get_option('isas')).to_int()),
                dependencies: [simd_dep, cmocka_dep]))
