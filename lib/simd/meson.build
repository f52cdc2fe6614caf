# SPDX-License-Identifier: BSD-3-Clause

# A library compiles its kernel sources once for each entry, with that entry's flags.
simd_targets = {'generic': []}
if host_machine.cpu_family() == 'x86_64'
    simd_targets += {
        'avx2': ['-march=x86-64-v3'],
        'avx512vl': ['-march=x86-64-v4', '-mavx512vnni', '-mprefer-vector-width=256'],
        'avx512': ['-march=x86-64-v4', '-mavx512vnni', '-mprefer-vector-width=512'],
    }
elif host_machine.cpu_family() == 'aarch64'
    simd_targets += {
        'neon': [],
        'neondot': ['-march=armv8.2-a+dotprod'],
    }
endif

simd_isas = {}
foreach isa, flags : simd_targets
    # With a check on each access, unrolled kernels take minutes to compile.
    if get_option('b_sanitize') != 'none'
        flags += '-DSIMD_KEEP_LOOPS'
    endif
    simd_isas += {isa: flags + ['-DSIMD_TARGET=' + isa, '-DSIMD_TARGET_' + isa.to_upper()]}
endforeach

simd_dep = declare_dependency(
        include_directories: '.',
        link_with: static_library('simd', 'simd_isa.c', gnu_symbol_visibility: 'hidden'))
