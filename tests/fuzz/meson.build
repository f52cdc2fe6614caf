# SPDX-License-Identifier: BSD-3-Clause

fuzz_model_dep = declare_dependency(sources: files('model.c'),
        include_directories: '.',
        dependencies: run_samples_dep)

# Each target's sources and dependencies. The inputs that once broke it are in cases/NAME.
fuzz_targets = {}
fuzz_targets += {'tflite': [files('tflite.c'), [fuzz_model_dep]]}
fuzz_targets += {'onnx': [[files('onnx.c', 'onnx_mutator.c'), onnx_messages[1]], [fuzz_model_dep]]}
foreach name : ['catboost', 'lightgbm', 'xgboost']
    fuzz_targets += {name: [files(name + '.c'), [fuzz_model_dep]]}
endforeach
if with_driver
    fuzz_targets += {'csv': [files('csv.c'), [csv_dep]]}
    fuzz_targets += {'npy': [files('npy.c'), [npy_dep]]}
    fuzz_targets += {'devargs': [files('devargs.c'), [qdev_pmd_dep]]}
endif

has_libfuzzer = cc.get_id() == 'clang'
foreach name, parts : fuzz_targets
    test('replay-' + name,
            executable('replay-' + name, 'replay.c', parts[0], dependencies: parts[1]),
            args: meson.current_source_dir() / 'cases' / name / '*')
    if has_libfuzzer
        executable('fuzz-' + name, parts[0],
                dependencies: parts[1],
                link_args: '-fsanitize=fuzzer',
                build_by_default: false)
    endif
endforeach
