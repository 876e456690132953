"""A formula column: its form, and the preview beside it."""

import unicodedata
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from apps.profiling.forms.step_form import StepForm
from treeweb.engine.errors import InputError
from treeweb.engine.i18n import local_marks
from treeweb.engine.tables.formula_steps import LONGEST_NAME, checked_name, formula_step
from treeweb.engine.tables.formulas.functions import FUNCTIONS
from treeweb.engine.tables.formulas.syntax import FormulaError
from treeweb.engine.tables.formulas.tokens import shown, written_name
from treeweb.engine.tables.preparation import prepare
from treeweb.engine.tables.steps import AddFormula, step_columns
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.tables.values import number_text

# The preview is made anew at every pause in typing.
ROWS_TRIED, ROWS_SHOWN, COLUMNS_SHOWN = 20_000, 8, 5
_EXAMPLES = (
    "debt / income",
    "ROUND([unit price] * 1.1, 2)",
    'IF(AND(age >= 30, city = "Huế"), "A", "B")',
    "DAYS(delivered, ordered)",
)


@dataclass(frozen=True)
class Fault:
    """The formula in three parts, of which `marked` is at fault."""

    cause: str
    before: str
    marked: str
    after: str


@dataclass(frozen=True)
class Preview:
    """`rows` are cells as text, each row ending with that of the new `column`."""

    column: Column
    names: list[str]
    rows: list[list[str]]
    is_partial: bool

    @property
    def range(self) -> list[str]:
        if self.column.kind == "category" or self.column.blanks == len(self.column):
            return []
        places = [np.nanargmin(self.column.data), np.nanargmax(self.column.data)]
        return _texts(self.column.take(np.array(places)))


class FormulaForm(StepForm):
    name = forms.CharField(label=_("Name of the new column"), max_length=LONGEST_NAME)
    formula = forms.CharField(label=_("Formula"))
    functions = sorted(FUNCTIONS)

    def __init__(
        self,
        table: Table,
        data: QueryDict | None,
        edited: AddFormula | None = None,
        keeps_name: bool = False,
    ) -> None:
        super().__init__(data)
        self.table, self.edited = table, edited
        if edited:
            self.initial = {"name": edited.name, "formula": shown(edited.formula)}
        if keeps_name:
            self.fields["name"].disabled = True
            self.fields["name"].help_text = _("The column is in use, so it keeps its name.")

    def clean_name(self) -> str:
        try:
            return checked_name(self.table, self.cleaned_data["name"])
        except InputError as error:
            raise forms.ValidationError(str(error)) from error

    def clean_formula(self) -> str:
        if self.fault:
            raise forms.ValidationError(self.fault.cause)
        return self._typed

    def step(self) -> AddFormula:
        return formula_step(self.table, self.cleaned_data["name"], self._typed)

    @property
    def _typed(self) -> str:
        return unicodedata.normalize("NFC", self["formula"].value() or "").strip()

    @cached_property
    def _trial(self) -> AddFormula | FormulaError | None:
        """The formula under a name that no column has, since its own may still be missing."""
        try:
            return formula_step(self.table, "", self._typed) if self._typed else None
        except FormulaError as error:
            return error

    @property
    def fault(self) -> Fault | None:
        if not isinstance(error := self._trial, FormulaError):
            return None
        text = self._typed
        return Fault(
            str(error), text[: error.start], text[error.start : error.end], text[error.end :]
        )

    @cached_property
    def preview(self) -> Preview | None:
        if not isinstance(step := self._trial, AddFormula):
            return None
        read = self.table.select(step_columns(step)).take(slice(ROWS_TRIED))
        read = Table(tuple(column.without_unused_labels() for column in read.columns))
        made = prepare(read, [step])[""]
        # The first rows, and the first that is blank and that is not.
        blank = made.is_blank()
        rows = np.unique([*range(min(len(made), ROWS_SHOWN - 1)), blank.argmax(), blank.argmin()])
        columns = [_texts(each.take(rows)) for each in (*read.columns[:COLUMNS_SHOWN], made)]
        cells = [list(row) for row in zip(*columns, strict=True)]
        return Preview(made, read.names[:COLUMNS_SHOWN], cells, len(made) < len(self.table))

    def columns(self) -> list[tuple[str, str]]:
        """Each column's name, and how a formula writes it."""
        return [(name, written_name(name)) for name in self.table.names]

    def examples(self) -> list[str]:
        return list(map(shown, _EXAMPLES))


def _texts(column: Column) -> list[str]:
    if column.kind != "number":
        return column.without_unused_labels().texts()
    values = (float(f"{value:.12g}") for value in column.data.tolist())
    return ["" if np.isnan(value) else local_marks(number_text(value)) for value in values]
