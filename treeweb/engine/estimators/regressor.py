"""The estimator for a number."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import RegressorMixin

from treeweb.engine.errors import InputError
from treeweb.engine.estimators.base import TreeEstimator
from treeweb.engine.splits.measures import means
from treeweb.engine.splits.sample import Sample
from treeweb.engine.tables.frames import column_of
from treeweb.engine.tables.table import Column
from treeweb.engine.trees.aims import CLASS_METHODS
from treeweb.engine.trees.settings import Settings, checked_settings


class TreeRegressor(RegressorMixin, TreeEstimator):
    """A decision tree whose leaves predict the mean of a number or a date.

    `method` is "auto", "cart" or "chaid". The other parameters, and the inputs that it takes, are
    those of `TreeClassifier`.
    """

    _usual_target_name = "target"

    def __init__(
        self,
        method: str = "auto",
        *,
        max_depth: int | None = None,
        min_samples_leaf: int | None = None,
        prune: bool = True,
        max_rules: int | None = None,
        columns: list[str] | None = None,
        alpha_merge: float | None = None,
        alpha_split: float | None = None,
        min_samples_split: int | None = None,
        weight_kind: str | None = None,
    ) -> None:
        self.method = method
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.prune = prune
        self.max_rules = max_rules
        self.columns = columns
        self.alpha_merge = alpha_merge
        self.alpha_split = alpha_split
        self.min_samples_split = min_samples_split
        self.weight_kind = weight_kind

    def _target(self, name: str, y: pd.Series) -> Column:
        return column_of(name, y.astype(float) if y.dtype.kind == "b" else y)

    def _settings(self, fields: dict[str, Any], target: Column) -> Settings:
        if self.method in CLASS_METHODS:
            raise InputError(
                "The method %(method)s needs classes. Use TreeClassifier, or another method.",
                method=self.method,
            )
        return checked_settings({**fields, "aim": "number"})

    def _keep_predictions(self, sample: Sample, y: pd.Series) -> None:
        self._means = sample.offset + means(self._fit.flat.sums)
        if sample.table[sample.target].kind == "date":
            self._means = (self._means * 1e6).round().astype(np.int64).astype("datetime64[us]")

    def predict(self, X: Any) -> np.ndarray:
        leaves = self.apply(X)
        return self._means[leaves]
