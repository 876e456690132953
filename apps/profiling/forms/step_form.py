"""What the forms of all preparation steps share."""

from typing import Any

from django import forms
from django.http import QueryDict

from treeweb.engine.tables.steps import (
    FilterRows,
    Step,
)
from treeweb.engine.tables.table import Column, Table


class StepForm(forms.Form):
    def step(self) -> Step:
        raise NotImplementedError


class ColumnStepForm(StepForm):
    """For a step on one column."""

    title: Any
    verb: Any
    makes: type[Step]
    template = "profiling/steps/_plain.html"

    def __init__(
        self,
        table: Table,
        column: Column,
        query: QueryDict,
        data: QueryDict | None,
        edited: Step | None = None,
        weights: tuple[str, ...] = (),
    ):
        super().__init__(data)
        self.table, self.column, self.edited = table, column, edited
        self.weight_names = weights
        self.set_up(query)

    def set_up(self, query: QueryDict) -> None:
        """Fit the fields to the column, and fill them from the step that is being edited."""

    @property
    def is_filter(self) -> bool:
        return self.makes is FilterRows
