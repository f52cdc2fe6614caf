# SPDX-License-Identifier: BSD-3-Clause

port_offset = executable('port-offset', 'port_offset.c', dependencies: dpdk_dep)

recipe_programs = [test_mldev, port_offset]
recipe_env = environment({'QDEV_PLUGIN': qdev_plugin.full_path()})
recipe_env.prepend('PATH', meson.current_build_dir(),
        meson.project_build_root() / 'app/test-mldev', meson.project_build_root() / 'examples')

# One process runs the recipes of both pages, since importing TensorFlow takes longer than they do.
test('recipes', find_program('test_recipes.py'),
        env: recipe_env,
        depends: [qdev_plugin, recipe_programs, flow_watch_example],
        suite: 'python',
        timeout: 600)

# Through env, so that the interpreter is that of the job which installs PyTorch.
test('recipes_pytorch', find_program('env'),
        args: ['python3', files('test_pytorch.py')],
        env: recipe_env,
        depends: [qdev_plugin, recipe_programs],
        suite: 'pytorch',
        timeout: 600)
