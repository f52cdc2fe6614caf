# SPDX-License-Identifier: BSD-3-Clause

load_plugin = ['-d', qdev_plugin.full_path()]
uses_plugin = {'suite': 'dpdk', 'depends': qdev_plugin, 'timeout': 300}
stock_app = find_program('stock_app.sh')
mlcheck = find_program('mlcheck.sh')

test('pmdinfo', find_program('pmdinfo.sh'), args: qdev_plugin, suite: 'dpdk')

foreach devargs : ['', ',workers=1', ',workers=2', ',latency_us=200,jitter_us=50', ',profile=cn10k']
    device = [load_plugin, '--vdev=ml_qdev' + devargs]
    # Its lcores spin, so it wants every CPU.
    test('dpdk-test-mldev ml_qdev' + devargs, stock_app,
            args: device, is_parallel: false, kwargs: uses_plugin)
    test('mlcheck ml_qdev' + devargs, mlcheck,
            args: ['small', device], kwargs: uses_plugin)
endforeach

foreach name, bitwidth : {'64': ['--force-max-simd-bitwidth=64'],
                          'default': [],
                          '512': ['--force-max-simd-bitwidth=512']}
    test('mlcheck native, bit width ' + name, mlcheck,
            args: ['all', load_plugin, '--vdev=ml_qdev,engine=native', bitwidth],
            kwargs: uses_plugin)
endforeach

test('mlcheck magika', mlcheck,
        args: [onnxruntime_dep.found() ? 'magika' : 'magika-if-supported',
               load_plugin, '--vdev=ml_qdev'],
        kwargs: uses_plugin)

test('CI recipe', find_program('recipe.sh'),
        args: qdev_plugin.full_path(), is_parallel: false, kwargs: uses_plugin)
