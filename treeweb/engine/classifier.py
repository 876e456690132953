"""The engine behind scikit-learn's estimator protocol."""

import warnings
from functools import cached_property
from typing import Any

import msgspec
import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d

from treeweb.engine.errors import InputError
from treeweb.engine.profiling.advice import leak_warnings
from treeweb.engine.splits.measures import shares
from treeweb.engine.tables.frames import as_category, column_like, label_of, table_of
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.tables.values import spelling_key
from treeweb.engine.threads import parallel_map
from treeweb.engine.trees.advised import Request, train_tree
from treeweb.engine.trees.fitting.losses import refuse_unknown_classes
from treeweb.engine.trees.redaction import redacted
from treeweb.engine.trees.settings import Settings, checked_settings
from treeweb.engine.trees.tree import Tree

_MOST_CASES = 50_000_000


def _as_frame(X: Any) -> tuple[pd.DataFrame, bool]:
    """The input as a data frame, and whether its columns have names."""
    if isinstance(X, pd.DataFrame):
        if not len(X):
            raise InputError("The table has no rows.")
        named = any(isinstance(name, str) for name in X.columns)
        frame = X
    else:
        # A list of rows may mix text and numbers, which numpy would turn into text alike.
        X = np.array(X, dtype=object) if isinstance(X, list | tuple) else X
        frame = pd.DataFrame(check_array(X, dtype=None, ensure_all_finite=False), copy=False)
        named = False
    names = [str(name) if named else f"x{j}" for j, name in enumerate(frame.columns)]
    return frame.set_axis(names, axis="columns"), named


def _target_column(y: Any, taken: list[str]) -> tuple[Column, dict[str, Any], Any]:
    """The target as a category, the value behind each label, and the values' dtype."""
    name = str(getattr(y, "name", None) or "class")
    while name in taken:
        name += "_"
    if y is None:
        raise InputError("TreeClassifier requires y to be passed, but the target y is None.")
    series = y if isinstance(y, pd.Series) else pd.Series(column_or_1d(y, warn=True))
    found = series.drop_duplicates().dropna()
    values = np.asarray(found.infer_objects().array)
    if values.dtype.kind == "f" and not (np.isfinite(values) & (values == values.round())).all():
        raise InputError("The target is continuous. Band it into ranges to predict it.")
    return (
        as_category(name, series),
        dict(zip(map(label_of, found.tolist()), values, strict=True)),
        values.dtype,
    )


def _one_for_each_row(values: Any, rows: int, name: str) -> np.ndarray:
    array = np.asarray(values)
    if array.shape != (rows,):
        raise InputError(
            "%(name)s needs one value for each of the %(rows)s rows.", name=name, rows=rows
        )
    return array


def _group_column(groups: Any, rows: int) -> Column | None:
    if groups is None or groups is False:
        return None
    values = pd.Series(_one_for_each_row(groups, rows, "groups"))
    return as_category(str(getattr(groups, "name", None) or "groups"), values)


def _weighted_rows(sample_weight: Any, rows: int) -> np.ndarray:
    """Each row as often as its weight says."""
    weights = _one_for_each_row(sample_weight, rows, "sample_weight").astype(float)
    if (
        not ((weights >= 0) & (weights == weights.round())).all()
        or not 0 < weights.sum() <= _MOST_CASES
    ):
        raise InputError(
            "sample_weight counts the cases that each row stands for: whole numbers, not all "
            "zero, that add up to at most %(most)s.",
            most=_MOST_CASES,
        )
    return np.repeat(np.arange(rows), weights.astype(int))


class TreeClassifier(ClassifierMixin, BaseEstimator):
    """A decision tree for data frames with text, dates and blanks, or for arrays.

    `method` is "auto", "cart", "c45", "id3" or "threshold-id3"; a parameter left at None is the
    method's to choose. `class_weight` is "balanced" or a weight by class, and
    `costs[actual][predicted]` the cost of a mistake. `columns` names the inputs; by default they
    are the advised ones, and `left_out_` gives the reason for each of the others. `doubts_` has
    the advice against each column that is used although it may mislead.

    With the `aim` "rates" the tree tells how likely the class `outcome` is, and with "classes" it
    names the class. `outcome_` is the class that it looked for, or None.
    """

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

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _settings(self, target: Column) -> Settings:
        classes = [target.labels[code] for code in target.codes_in_use()]

        def plain(value: Any) -> Any:
            if not isinstance(value, dict):
                return value.item() if isinstance(value, np.generic) else value
            by_label = {label_of(label): plain(each) for label, each in value.items()}
            # With every class named, another is no slip: these rows may be a fold that lacks it.
            if by_label.keys() >= set(classes):
                return {label: by_label[label] for label in classes}
            return by_label

        chosen = {name: plain(v) for name, v in self.get_params().items() if v is not None}
        if self.outcome is not None:
            chosen["outcome"] = label_of(self.outcome)
        columns = () if self.columns is None else tuple(map(str, self.columns))
        settings = checked_settings({**chosen, "target": target.name, "columns": columns})
        refuse_unknown_classes(settings, classes)
        return settings

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> TreeClassifier:
        """`sample_weight` is the whole number of cases that each row stands for.

        Rows with one value in `groups` are folded together when the size is tuned. By default
        these are the rows that share an identifier in X, named in `group_`; False is for none.
        """
        frame, named = _as_frame(X)
        target, value_of, dtype = _target_column(y, list(frame.columns))
        if len(target) != len(frame):
            raise InputError(
                "The table has %(rows)s rows, but the target has %(values)s values.",
                rows=len(frame),
                values=len(target),
            )
        table = Table((*table_of(frame).columns, target))
        group = _group_column(groups, len(table))
        if sample_weight is not None:
            rows = _weighted_rows(sample_weight, len(table))
            table, group = table.take(rows), group and group.take(rows)
        request = Request(
            self._settings(table[target.name]),
            advise_columns=self.columns is None,
            advise_group=named and groups is None,
            group=group,
            named=named,
        )
        training = train_tree(table, request)
        for leak in leak_warnings(training.advice) if request.advise_columns else ():
            warnings.warn(str(leak), stacklevel=2)
        # The model keeps no rows, so that it stays small.
        self._fit, self._outline, sample = training.fit, training.outline, training.sample
        self._inputs = [column.take(np.arange(0)) for column in sample.inputs]
        self._frame_names = list(frame.columns)
        self._values = np.array([value_of[label] for label in sample.classes], dtype=dtype)
        self._class_order = np.argsort(
            self._values.astype(str) if dtype.kind == "O" and _mixed(self._values) else self._values
        )
        self.classes_ = self._values[self._class_order]
        self.left_out_ = {name: str(reason) for name, reason in self._outline.left_out.items()}
        self.doubts_ = {name: str(reason) for name, reason in self._outline.doubts.items()}
        self.group_ = self._outline.settings.group or None
        outcome = self._outline.settings.outcome
        self.outcome_ = value_of[outcome] if outcome else None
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

    def apply(self, X: Any) -> np.ndarray:
        """A number for the leaf that each row reaches."""
        check_is_fitted(self)
        frame, named = _as_frame(X)
        if not (named and hasattr(self, "feature_names_in_")):
            if frame.shape[1] != self.n_features_in_:
                raise InputError(
                    "X has %(given)s features, but TreeClassifier is expecting %(known)s features "
                    "as input.",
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

    def get_n_leaves(self) -> int:
        check_is_fitted(self)
        return self._fit.flat.leaf_count

    def get_depth(self) -> int:
        return max(self.tree_.depths.values())


def _mixed(values: np.ndarray) -> bool:
    return len({isinstance(value, str) for value in values}) > 1
