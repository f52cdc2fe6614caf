# SPDX-License-Identifier: BSD-3-Clause

run_samples_dep = declare_dependency(
        sources: files('run.c'),
        include_directories: '.',
        dependencies: qnn_dep)

qnn_check = executable('qnn-check', 'case.c', 'compare.c', 'qnn_check.c',
        dependencies: [run_samples_dep, m_dep])

# For a generator of cases, which imports cases.py.
cases_env = {'PYTHONPATH': meson.current_source_dir(), 'PYTHONDONTWRITEBYTECODE': '1'}

test('demo-model', qnn_check, args: meson.project_source_root() / 'examples/demo')
if not meson.is_cross_build()
    test('shared-models', find_program('shared.sh'),
            args: [qnn_check, meson.project_source_root() / '../shared'],
            timeout: 600)
endif
