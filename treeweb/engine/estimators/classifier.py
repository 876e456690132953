"""The estimator for classes."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin

from treeweb.engine.errors import InputError
from treeweb.engine.estimators.base import TreeEstimator
from treeweb.engine.splits.measures import shares
from treeweb.engine.splits.sample import Sample
from treeweb.engine.tables.frames import as_category, label_of
from treeweb.engine.tables.table import Column
from treeweb.engine.trees.fitting.losses import refuse_unknown_classes
from treeweb.engine.trees.settings import Settings, checked_settings


class TreeClassifier(ClassifierMixin, TreeEstimator):
    """A decision tree for data frames with text, dates and blanks, or for arrays.

    `method` is "auto", "cart", "chaid", "c45", "id3" or "threshold-id3"; a parameter left at None
    is the method's to choose. `class_weight` is "balanced" or a weight by class, and
    `costs[actual][predicted]` the cost of a mistake. `columns` names the inputs; by default they
    are the advised ones, and `left_out_` gives the reason for each of the others. `doubts_` has
    the advice against each column that is used although it may mislead.

    With the `aim` "rates" the tree tells how likely the class `outcome` is, and with "classes" it
    names the class. `outcome_` is the class that it looked for, or None.
    """

    _usual_target_name = "class"

    def __init__(
        self,
        method: str = "auto",
        *,
        aim: str | None = None,
        outcome: Any = None,
        criterion: str | None = None,
        max_depth: int | None = None,
        min_samples_leaf: int | None = None,
        class_weight: str | dict[Any, float] | None = None,
        prune: bool = True,
        max_rules: int | None = None,
        costs: dict[Any, dict[Any, float]] | None = None,
        columns: list[str] | None = None,
        alpha_merge: float | None = None,
        alpha_split: float | None = None,
        min_samples_split: int | None = None,
        weight_kind: str | None = None,
    ) -> None:
        self.method = method
        self.aim = aim
        self.outcome = outcome
        self.criterion = criterion
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.class_weight = class_weight
        self.prune = prune
        self.max_rules = max_rules
        self.costs = costs
        self.columns = columns
        self.alpha_merge = alpha_merge
        self.alpha_split = alpha_split
        self.min_samples_split = min_samples_split
        self.weight_kind = weight_kind

    def _target(self, name: str, y: pd.Series) -> Column:
        _labels, values = _classes(y)
        is_float = values.dtype.kind == "f"
        if is_float and not (np.isfinite(values) & (values == values.round())).all():
            raise InputError("The target is continuous. Use TreeRegressor, or band it into ranges.")
        return as_category(name, y)

    def _settings(self, fields: dict[str, Any], target: Column) -> Settings:
        classes = [target.labels[code] for code in target.codes_in_use()]

        def labelled(value: Any) -> Any:
            if not isinstance(value, dict):
                return value
            by_label = {label_of(label): labelled(each) for label, each in value.items()}
            # With every class named, another is no slip: these rows may be a fold that lacks it.
            if by_label.keys() >= set(classes):
                return {label: by_label[label] for label in classes}
            return by_label

        fields = {name: labelled(value) for name, value in fields.items()}
        if self.outcome is not None:
            fields["outcome"] = label_of(self.outcome)
        settings = checked_settings(fields)
        refuse_unknown_classes(settings, classes)
        return settings

    def _keep_predictions(self, sample: Sample, y: pd.Series) -> None:
        labels, values = _classes(y)
        value_of = dict(zip(labels, values, strict=True))
        self._values = np.array([value_of[label] for label in sample.classes], dtype=values.dtype)
        is_mixed = len({isinstance(value, str) for value in self._values}) > 1
        self._class_order = np.argsort(self._values.astype(str) if is_mixed else self._values)
        self.classes_ = self._values[self._class_order]
        outcome = self._outline.settings.outcome
        self.outcome_ = value_of[outcome] if outcome else None

    def predict(self, X: Any) -> np.ndarray:
        leaves = self.apply(X)
        return self._values[self._fit.labels][leaves]

    def predict_proba(self, X: Any) -> np.ndarray:
        """The classes' real shares in each row's leaf, whatever the costs, in `classes_` order."""
        leaves = self.apply(X)
        flat, labels = self._fit.flat, self._fit.labels
        # A leaf with no rows speaks for its parent.
        sums = np.where(flat.cases[:, None], flat.sums, flat.sums[flat.parents])
        sums = sums.astype(float)
        # In a tie, the highest probability is still that of the predicted class.
        sums[np.arange(len(labels)), labels] *= 1 + 1e-12
        return shares(sums)[:, self._class_order][leaves]


def _classes(y: pd.Series) -> tuple[list[str], np.ndarray]:
    """The labels of the target's values, and the values in their own dtype."""
    found = y.drop_duplicates().dropna()
    return list(map(label_of, found.tolist())), np.asarray(found.infer_objects().array)
