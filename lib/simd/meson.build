# SPDX-License-Identifier: BSD-3-Clause

# Each instruction set's vector width and compiler flags, slowest first.
known_isas = {'generic': [64, []]}
if host_machine.cpu_family() == 'x86_64'
    known_isas += {
        'avx2': [256, ['-march=x86-64-v3']],
        'avxvnni': [256, ['-march=x86-64-v3', '-mavxvnni']],
        'avx512vl': [256, ['-march=x86-64-v4', '-mavx512vnni', '-mprefer-vector-width=256']],
        'avx512bw': [512, ['-march=x86-64-v4', '-mprefer-vector-width=512']],
        'avx512': [512, ['-march=x86-64-v4', '-mavx512vnni', '-mprefer-vector-width=512']],
    }
elif host_machine.cpu_family() == 'aarch64'
    known_isas += {
        'neon': [128, []],
        'neondot': [128, ['-march=armv8.2-a+dotprod']],
    }
endif

wanted_isas = get_option('isas')
if 'native' in wanted_isas
    foreach isa, macro : {
        'avx2': '__AVX2__',
        'avxvnni': '__AVXVNNI__',
        'avx512vl': '__AVX512VNNI__',
        'avx512bw': '__AVX512BW__',
        'avx512': '__AVX512VNNI__',
        'neon': '__ARM_NEON',
        'neondot': '__ARM_FEATURE_DOTPROD',
    }
        if cc.get_define(macro, args: '-march=native') != ''
            wanted_isas += isa
        endif
    endforeach
endif

emulation = '../../tests/simd/emulation'
emulation_flags = [
    '-march=x86-64-v3',
    '-isystem' + meson.current_source_dir() / emulation,
    '-flax-vector-conversions',
    '-Wno-psabi',
    '-DSIMD_KEEP_LOOPS',
]

# The flags with which a kernel source is compiled, for each instruction set of this build.
simd_isas = {}
isa_rows = []
foreach isa, facts : known_isas
    if isa != 'generic' and isa not in wanted_isas and 'all' not in wanted_isas
        continue
    endif
    flags = facts[1]
    if get_option('emulate_isas') and isa not in ['generic', 'avx2']
        flags = emulation_flags
    endif
    # With a check on each access, unrolled kernels take minutes to compile.
    if get_option('b_sanitize') != 'none'
        flags += '-DSIMD_KEEP_LOOPS'
    endif
    simd_isas += {isa: flags + ['-DSIMD_TARGET=' + isa, '-DSIMD_TARGET_' + isa.to_upper()]}
    isa_rows += 'X(extra, @0@, @1@, @2@)'.format(isa, isa.to_upper(), facts[0])
endforeach

configure_file(output: 'simd_isa_list.h',
        configuration: {'SIMD_FOREACH_ISA_WITH(X, extra)': ' '.join(isa_rows)})

simd_dep = declare_dependency(
        include_directories: '.',
        link_with: static_library('simd', 'simd_isa.c',
                get_option('emulate_isas') ? emulation / 'simd_cpu.c' : 'simd_cpu.c',
                gnu_symbol_visibility: 'hidden'))
