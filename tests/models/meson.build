# SPDX-License-Identifier: BSD-3-Clause

run_samples_dep = declare_dependency(
        sources: files('run.c'),
        include_directories: '.',
        dependencies: qnn_dep)

model_folder_dep = declare_dependency(sources: files('folder.c'), include_directories: '.')

qnn_check = executable('qnn-check', 'case.c', 'compare.c', 'qnn_check.c',
        dependencies: [run_samples_dep, model_folder_dep, m_dep])

# For a generator of cases, which imports cases.py.
cases_env = {'PYTHONPATH': meson.current_source_dir(), 'PYTHONDONTWRITEBYTECODE': '1'}

test('demo-model', qnn_check, args: meson.project_source_root() / 'examples/demo')

# The folders of models/, and then those of $QDEV_CORPUS.
model_groups = ['dataplane', 'faults', 'sequence', 'tabular', 'corpus']
if not meson.is_cross_build()
    foreach group : model_groups
        test('models_' + group, find_program('group.sh'), args: [qnn_check, group], timeout: 600)
    endforeach
endif
