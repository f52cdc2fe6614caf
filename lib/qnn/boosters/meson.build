# SPDX-License-Identifier: BSD-3-Clause

qnn_sources += files(
        'catboost.c',
        'catboost_hash.c',
        'json.c',
        'lightgbm.c',
        'objective.c',
        'text.c',
        'ubjson.c',
        'xgboost.c',
)
