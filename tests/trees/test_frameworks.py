# SPDX-License-Identifier: BSD-3-Clause
"""The files that LightGBM, XGBoost and CatBoost save. Usage: test_frameworks.py [SEED]"""

import sys
import warnings

import numpy as np
import train_catboost
import train_lightgbm
import train_xgboost
from suite import check

FRAMEWORKS = {"lightgbm": train_lightgbm, "xgboost": train_xgboost, "catboost": train_catboost}


def main():
    warnings.simplefilter("ignore")
    seed = int(sys.argv[1]) if len(sys.argv) > 1 else 0
    check(
        "frameworks",
        {
            f"{framework}_{name}": case
            for framework, module in FRAMEWORKS.items()
            for name, case in module.cases(np.random.default_rng(seed)).items()
        },
    )


if __name__ == "__main__":
    main()
