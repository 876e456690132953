"""The typed table that every later step works on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
lazy import pandas as pd

from treeweb.engine.errors import InputError
from treeweb.engine.tables.labels import PackedLabels
from treeweb.engine.tables.notation import PLAIN, Notation
from treeweb.engine.tables.values import Kind, listed, spelling_key, value_text

BLANK_CODE = -1


def no_such_column(name: str, names: Sequence[str]) -> InputError:
    return InputError(
        "There is no column “%(name)s”. The columns are: %(names)s.",
        name=name,
        names=listed(names, 30),
    )


@dataclass(frozen=True, eq=False)
class Column:
    """One column; `data` has shape (rows,) and is never written to.

    A number is a finite float32 or float64 and a date is float64 seconds since 1970, with NaN for
    a blank. A category is a signed index into `labels`, with -1 for a blank. In an `ordered`
    category the order of the labels has a meaning, and splits keep to it. `label` says in words
    what the column is, as a statistics file does.
    """

    name: str
    kind: Kind
    data: np.ndarray
    labels: Sequence[str] = ()
    ordered: bool = False
    notation: Notation = PLAIN
    label: str = ""
    made_from: tuple[str, ...] = ()

    @classmethod
    def from_codes(
        cls, name: str, codes: np.ndarray, labels: Sequence[str], ordered: bool = False
    ) -> Column:
        """A category column whose codes take as few bytes as its labels allow."""
        compact = codes.astype(np.min_scalar_type(-len(labels) - 1), copy=False)
        kept = labels if isinstance(labels, PackedLabels) else tuple(labels)
        return cls(name, "category", compact, kept, ordered)

    def __len__(self) -> int:
        return len(self.data)

    def is_blank(self) -> np.ndarray:
        return self.data == BLANK_CODE if self.kind == "category" else np.isnan(self.data)

    @cached_property
    def blanks(self) -> int:
        return int(np.count_nonzero(self.is_blank()))

    @cached_property
    def distinct(self) -> int:
        """How many different values the rows hold, blanks aside."""
        if self.kind == "category":
            return len(self.codes_in_use())
        values = np.sort(self.data[~self.is_blank()] if self.blanks else self.data)
        return int(np.count_nonzero(values[1:] != values[:-1])) + bool(len(values))

    def take(self, rows: np.ndarray | slice) -> Column:
        return replace(self, data=self.data[rows])

    def codes_in_use(self) -> np.ndarray:
        """A category's labels outlive their rows."""
        used = np.zeros(len(self.labels) + 1, dtype=bool)
        used[self.data] = True
        return np.flatnonzero(used[:-1])

    def without_unused_labels(self) -> Column:
        if self.kind != "category" or len(used := self.codes_in_use()) == len(self.labels):
            return self
        codes = np.full(len(self.labels) + 1, BLANK_CODE, np.min_scalar_type(-len(used) - 1))
        codes[used] = np.arange(len(used))
        return replace(self, data=codes[self.data], labels=PackedLabels.of(self.labels).take(used))

    @property
    def nbytes(self) -> int:
        return self.data.nbytes + PackedLabels.of(self.labels).texts.nbytes

    def relabel(self, labels: Sequence[str], renamed: Sequence[str], ordered: bool) -> Column:
        """`renamed` has each old label's new name; one that is not in `labels` becomes blank."""
        position = {label: code for code, label in enumerate(labels)}
        codes = np.array([*(position.get(label, BLANK_CODE) for label in renamed), BLANK_CODE])
        recoded = Column.from_codes(self.name, codes, labels, ordered)
        return replace(recoded.take(self.data), label=self.label)

    def texts(self) -> list[str]:
        """Every cell as text; a blank is the empty string."""
        category = self.as_category()
        return np.array([*category.labels, ""], dtype=object)[category.data].tolist()

    def as_category(self) -> Column:
        """The same column with each distinct number or date as a label, in rising order."""
        if self.kind == "category":
            return self
        levels = np.unique(self.data)
        levels = levels[~np.isnan(levels)]
        codes = np.where(self.is_blank(), BLANK_CODE, np.searchsorted(levels, self.data))
        labels = [value_text(self.kind, level) for level in levels.tolist()]
        return replace(Column.from_codes(self.name, codes, labels), label=self.label)


def as_floats(column: Column, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
    """Numbers or category codes as float64, with NaN for a blank."""
    values = column.data[rows].astype(float)
    if column.kind == "category":
        values[values < 0] = np.nan
    return values


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of one length, with unique names."""

    columns: tuple[Column, ...]

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @property
    def names(self) -> list[str]:
        return list(self._by_name)

    def find(self, name: str) -> Column | None:
        """The column of this name or, failing that, the only one spelled nearly so."""
        if name in self._by_name:
            return self._by_name[name]
        key = spelling_key(name)
        alike = [column for column in self.columns if spelling_key(column.name) == key]
        return alike[0] if len(alike) == 1 else None

    def __getitem__(self, name: str) -> Column:
        column = self.find(name)
        if column is None:
            raise no_such_column(name, self.names)
        return column

    def take(self, rows: np.ndarray | slice) -> Table:
        return Table(tuple(column.take(rows) for column in self.columns))

    def select(self, names: Iterable[str]) -> Table:
        return Table(tuple(self[name] for name in names))

    def with_column(self, column: Column) -> Table:
        """Replace the column of that name in its place, or add it at the end."""
        return Table(tuple({**self._by_name, column.name: column}.values()))

    def to_pandas(self) -> pd.DataFrame:
        def series(column: Column) -> pd.Categorical | np.ndarray:
            if column.kind == "category":
                labels = pd.Index(list(column.labels), dtype="str")
                return pd.Categorical.from_codes(column.data, labels, column.ordered)
            if column.kind == "date":
                return np.round(column.data * 1e6).astype("datetime64[us]")
            return column.data

        return pd.DataFrame({column.name: series(column) for column in self.columns})
