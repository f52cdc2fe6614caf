# SPDX-License-Identifier: BSD-3-Clause
"""The tree frameworks on their own files, and Intel's oneDAL on the models that it converts.

They are called from Python, and so only in batches large enough to hide that. Each is timed on its
cheapest kind of prediction, and checked on its full one.
"""

import ctypes
import functools
from abc import abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from model import Model, Refused, Tensors
from native import address
from peer import Peer, open_library
from timing import Contender, Loop


def _load_booster(model: Model) -> Any:
    """The frameworks take seconds to import, so only a run with trees does that."""
    if model.format == "lightgbm":
        import lightgbm

        return lightgbm.Booster(model_str=model.content.decode())
    if model.format == "xgboost":
        import xgboost

        return xgboost.Booster({"nthread": 1}, model_file=bytearray(model.content))
    import catboost

    return catboost.CatBoost().load_model(blob=model.content)


class _TreePeer(Peer):
    batch_sizes = (256, 4096)
    formats: ClassVar[tuple[str, ...]]

    @classmethod
    def reads(cls, model: Model) -> bool:
        return model.format in cls.formats

    @property
    def _is_classifier(self) -> bool:
        return len(self.model.outputs) == 2

    def load(self) -> None:
        self._booster = _load_booster(self.model)

    @abstractmethod
    def _prepare(self, x: np.ndarray) -> Callable[[], Any]:
        """The call to time."""

    def _predict(self, x: np.ndarray) -> np.ndarray:
        return self._prepare(x)()

    def infer(self, inputs: Tensors) -> list[np.ndarray | None]:
        try:
            values = self._predict(inputs[0]).reshape(self.batch, -1)
        except Exception as error:  # Each framework has errors of its own.
            raise Refused(str(error)) from error
        if not self._is_classifier:
            return [values]
        return [None, values if values.shape[1] > 1 else np.hstack([1 - values, values])]

    def contender(self, pool: Tensors) -> Contender:
        def drop_result(predict: Callable[[], Any]) -> None:
            predict()

        # The loop holds only the addresses of these objects.
        self._calls = [
            functools.partial(drop_result, self._prepare(x)) for (x,) in self.batches(pool)
        ]
        call = address(ctypes.pythonapi.PyObject_CallNoArgs)
        return Contender(Loop([[(call, id(each))] for each in self._calls]), self.batch)


class LightGbm(_TreePeer):
    label = "LightGBM"
    package = "lightgbm"
    formats = ("lightgbm",)

    def _prepare(self, x: np.ndarray) -> Callable[[], Any]:
        return functools.partial(self._booster.predict, x, num_threads=1)


class XgBoost(_TreePeer):
    label = "XGBoost"
    package = "xgboost-cpu"
    formats = ("xgboost",)

    def _prepare(self, x: np.ndarray) -> Callable[[], Any]:
        return functools.partial(self._booster.inplace_predict, x)


class CatBoost(_TreePeer):
    label = "CatBoost"
    package = "catboost"
    formats = ("catboost",)

    def _prepare(self, x: np.ndarray) -> Callable[[], Any]:
        import catboost

        return functools.partial(self._booster.predict, catboost.Pool(x), thread_count=1)

    def _predict(self, x: np.ndarray) -> np.ndarray:
        kind = "Probability" if self._is_classifier else "RawFormulaVal"
        return self._booster.predict(x, prediction_type=kind, thread_count=1)


class OneDal(_TreePeer):
    label = "oneDAL"
    package = "scikit-learn-intelex"
    formats = ("lightgbm", "xgboost", "catboost")

    @classmethod
    def set_up(cls) -> None:
        """A process has one TBB. OpenVINO runs on oneDAL's, which is newer than its own."""
        open_library("tbb", "../../libtbb.so.12")

    def load(self) -> None:
        import daal4py

        daal4py.daalinit(1)
        try:
            self._booster = daal4py.mb.convert_model(_load_booster(self.model))
        except (NotImplementedError, TypeError, ValueError) as error:
            raise Refused(str(error)) from error

    def _prepare(self, x: np.ndarray) -> Callable[[], Any]:
        return functools.partial(self._booster.predict, x)

    def _predict(self, x: np.ndarray) -> np.ndarray:
        return self._booster.predict_proba(x) if self._is_classifier else self._booster.predict(x)
