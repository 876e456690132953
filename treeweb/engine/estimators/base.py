"""All that the classifier and the regressor share."""

import warnings
from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any, ClassVar, Self

import msgspec
import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from treeweb.engine.errors import InputError
from treeweb.engine.estimators import inputs
from treeweb.engine.profiling.advice import leak_warnings
from treeweb.engine.splits.sample import Sample
from treeweb.engine.tables.frames import column_like, table_of
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.tables.values import spelling_key
from treeweb.engine.threads import parallel_map
from treeweb.engine.trees.advised import Request, train_tree
from treeweb.engine.trees.quality.evaluation import column_importance
from treeweb.engine.trees.redaction import redacted
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.tree import Tree


class TreeEstimator(BaseEstimator, ABC):
    """scikit-learn reads the parameters from `__init__`, so each subclass spells out its own."""

    _usual_target_name: ClassVar[str]
    columns: list[str] | None
    weight_kind: str | None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    @abstractmethod
    def _target(self, name: str, y: pd.Series) -> Column: ...

    @abstractmethod
    def _settings(self, fields: dict[str, Any], target: Column) -> Settings:
        """`fields` are the parameters that are set, and the names of the columns."""

    @abstractmethod
    def _keep_predictions(self, sample: Sample, y: pd.Series) -> None:
        """Called once the tree is grown."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """A `sample_weight` of whole numbers gives the cases that each row stands for. Any other
        is a sampling weight, whose scale does not matter. `weight_kind` says which it is instead.

        Rows with one value in `groups` are folded together when the size is tuned. By default
        these are the rows that share an identifier in X, named in `group_`; False is for none.
        """
        frame, named = inputs.as_frame(X)
        series = inputs.target_series(y, len(frame), type(self).__name__)
        target = self._target(inputs.free_name(y, self._usual_target_name, frame.columns), series)
        table = Table((*table_of(frame).columns, target))
        fields = {name: _plain(v) for name, v in self.get_params().items() if v is not None}
        fields["target"] = target.name
        fields["columns"] = () if self.columns is None else tuple(map(str, self.columns))
        if sample_weight is not None:
            weights = inputs.weight_column(sample_weight, len(table), table.names)
            table = table.with_column(weights)
            fields[inputs.weight_setting(weights, self.weight_kind)] = weights.name
        request = Request(
            self._settings(fields, target),
            advise_columns=self.columns is None,
            advise_group=named and groups is None,
            group=inputs.group_column(groups, len(table)),
            named=named,
        )
        training = train_tree(table, request)
        for leak in leak_warnings(training.advice) if request.advise_columns else ():
            warnings.warn(str(leak), stacklevel=2)
        # The model keeps no rows, so that it stays small.
        self._fit, self._outline = training.fit, training.outline
        self._inputs = [column.take(np.arange(0)) for column in training.sample.inputs]
        self._frame_names = list(frame.columns)
        self._keep_predictions(training.sample, series)
        left_out = self._outline.left_out.items()
        self.left_out_ = {name: str(reason) for name, reason in left_out if name in frame.columns}
        self.doubts_ = {name: str(reason) for name, reason in self._outline.doubts.items()}
        self.group_ = self._outline.settings.group or None
        self.n_features_in_ = frame.shape[1]
        for stale in ("tree_", "feature_names_in_"):
            self.__dict__.pop(stale, None)
        if named:
            self.feature_names_in_ = np.array(frame.columns, dtype=object)
        return self

    @cached_property
    def tree_(self) -> Tree:
        """The tree as the pages and the command line store it."""
        check_is_fitted(self)
        nodes = self._fit.nodes(self._inputs)
        return redacted(msgspec.structs.replace(self._outline, nodes=nodes))

    @property
    def feature_importances_(self) -> np.ndarray:
        """Each column of X's share of the impurity that the splits remove."""
        importance = column_importance(self.tree_)
        return np.array([importance.get(name, 0.0) for name in self._frame_names])

    def apply(self, X: Any) -> np.ndarray:
        """A number for the leaf that each row reaches."""
        check_is_fitted(self)
        frame, named = inputs.as_frame(X)
        if not (named and hasattr(self, "feature_names_in_")):
            if frame.shape[1] != self.n_features_in_:
                raise InputError(
                    "X has %(given)s features, but %(estimator)s is expecting %(known)s features "
                    "as input.",
                    estimator=type(self).__name__,
                    given=frame.shape[1],
                    known=self.n_features_in_,
                )
            frame = frame.set_axis(self._frame_names, axis="columns")
        spelled = {spelling_key(name): name for name in frame.columns}
        columns, used = list(self._inputs), self._fit.flat.used_columns
        pairs = []
        for j in used:
            name = columns[j].name
            name = name if name in frame.columns else spelled.get(spelling_key(name), name)
            if name not in frame.columns:
                raise InputError("The tree needs the column “%(name)s”.", name=name)
            pairs.append((columns[j], frame[name]))
        for j, column in zip(used, parallel_map(lambda p: column_like(*p), pairs), strict=True):
            columns[j] = column
        return self._fit.flat.leaves_of(columns, np.arange(len(frame)))

    def get_n_leaves(self) -> int:
        check_is_fitted(self)
        return self._fit.flat.leaf_count

    def get_depth(self) -> int:
        return max(self.tree_.depths.values())


def _plain(value: Any) -> Any:
    """With Python's own numbers in place of numpy's."""
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    return value.item() if isinstance(value, np.generic) else value
