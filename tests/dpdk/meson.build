# SPDX-License-Identifier: BSD-3-Clause

load_plugin = ['-d', qdev_plugin.full_path()]
uses_plugin = {'suite': 'dpdk', 'depends': qdev_plugin, 'timeout': 300}
stock_app = find_program('stock_app.sh')
models = find_program('models.sh')
client = executable('client', 'client.c', dependencies: [dpdk_dep, model_folder_dep, m_dep])

test('pmdinfo', find_program('pmdinfo.sh'), args: qdev_plugin, suite: 'dpdk')
test('exports of the driver', find_program('exports.sh'),
        args: [qdev_plugin, files('../../drivers/ml/qdev/rte_pmd_qdev.h')], suite: 'dpdk')
test('exports of qdev_io', find_program('exports.sh'),
        args: [qdev_io_lib.get_shared_lib(), files('../../lib/mldev_utils/qdev_io.h')],
        suite: 'dpdk')

foreach devargs : ['', ',workers=1', ',workers=2', ',latency_us=200,jitter_us=50', ',profile=cn10k']
    device = [load_plugin, '--vdev=ml_qdev' + devargs]
    # Its lcores spin, so it wants every CPU.
    test('dpdk-test-mldev ml_qdev' + devargs, stock_app,
            args: device, is_parallel: false, kwargs: uses_plugin)
    test('client ml_qdev' + devargs, models,
            args: [client, 'dataplane', device], kwargs: uses_plugin)
endforeach

test('client ml_qdev,layout=split', models,
        args: [client, 'tabular', load_plugin, '--vdev=ml_qdev,layout=split'], kwargs: uses_plugin)
test('client notices wrong results', models,
        args: [client, 'dataplane', load_plugin, '--vdev=ml_qdev,corrupt_rate=1'],
        should_fail: true, kwargs: uses_plugin)

foreach bitwidth : ['64', '256', '512', 'default']
    forced = bitwidth == 'default' ? [] : ['--force-max-simd-bitwidth=' + bitwidth]
    foreach group : model_groups
        test('client @0@, bit width @1@'.format(group, bitwidth), models,
                args: [client, group, load_plugin, '--vdev=ml_qdev,engine=native', forced],
                kwargs: uses_plugin)
    endforeach
endforeach

test('CI recipe', find_program('recipe.sh'),
        args: qdev_plugin.full_path(), is_parallel: false, kwargs: uses_plugin)
