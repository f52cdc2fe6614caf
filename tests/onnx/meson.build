# SPDX-License-Identifier: BSD-3-Clause

onnx_env = cases_env + {'QNN_CHECK': qnn_check.full_path()}
env_program = find_program('env')
onnx_tests = {
    'conformance-debian': ['test_conformance.py', 'debian'],
    'conformance-wheel': ['test_conformance.py', 'wheel'],
    'corners': ['test_corners.py'],
    'exporters': ['test_exporters.py'],
    'files': ['test_files.py'],
    # A sanitizer's shadow memory does not fit under a cap.
    'limits': ['test_limits.py', get_option('b_sanitize') == 'none' ? 'capped' : 'uncapped'],
    'random': ['test_random.py'],
    'refusals': ['test_refusals.py'],
    'sequence': ['test_sequence.py'],
    'signature': ['test_signature.py'],
}
foreach name, command : onnx_tests
    test('onnx-' + name, env_program,
            args: ['python3', files(command[0]), command.get(1, [])],
            depends: qnn_check,
            env: onnx_env,
            priority: 10,
            suite: 'python',
            timeout: 300)
endforeach

test('onnx-pytorch', env_program,
        args: ['python3', files('test_pytorch.py')],
        depends: qnn_check,
        env: onnx_env,
        suite: 'pytorch',
        timeout: 600)
