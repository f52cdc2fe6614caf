# SPDX-License-Identifier: BSD-3-Clause

test('tflite-damage',
        executable('test_tflite_damage', 'test_damage.c', dependencies: [fuzz_model_dep, cmocka_dep]),
        args: files('../../examples/demo/model.tflite'),
        timeout: 300)

foreach name : ['keras', 'random', 'recurrent', 'special']
    test('tflite-' + name, find_program('test_' + name + '.py'),
            args: qnn_check,
            env: cases_env,
            suite: 'python',
            priority: 10,
            timeout: 600)
endforeach

# A sanitizer needs more address space than the cap on memory allows.
if get_option('b_sanitize') == 'none'
    test('tflite-limits', find_program('test_limits.py'),
            args: qnn_check,
            env: cases_env,
            suite: 'python',
            timeout: 300)
endif
