# SPDX-License-Identifier: BSD-3-Clause

io_test_deps = [qdev_io_dep, cmocka_dep]

# On x86 the tests also run the AVX-512 kernels in emulation, which needs only AVX2.
io_emulated = []
io_has_simde = 'avx512' in simd_isas and cc.has_header('simde/simde-features.h')
if io_has_simde
    io_emulated = static_library('io_simde', qdev_io_kernel_sources,
            c_args: known_isas['avx2'][1] + [
                '-DSIMD_TARGET=simde',
                '-DSIMD_TARGET_AVX512',
                '-isystem' + meson.current_source_dir() / 'simde',
                '-flax-vector-conversions',
                '-Wno-psabi',
                '-g0',
            ],
            override_options: ['optimization=1'],
            dependencies: simd_dep)
endif

io_harness = static_library('io_harness', 'harness.c', 'reference.c',
        c_args: '-DHAS_SIMDE=@0@'.format(io_has_simde.to_int()),
        link_with: io_emulated,
        dependencies: io_test_deps)

foreach name : ['compat', 'kernels', 'multiplier', 'tensor']
    test('io_' + name,
            executable('test_io_' + name, 'test_' + name + '.c',
                    link_with: io_harness,
                    dependencies: io_test_deps),
            timeout: 300)
endforeach

# Python can load neither a sanitized library nor one for another CPU.
if get_option('b_sanitize') == 'none' and not meson.is_cross_build()
    test('io_numpy', find_program('test_numpy.py'),
            args: qdev_io_lib.get_shared_lib(),
            suite: 'python')
endif

run_target('io-exhaustive',
        command: executable('io_exhaustive', 'exhaustive.c',
                link_with: io_harness,
                dependencies: io_test_deps))
