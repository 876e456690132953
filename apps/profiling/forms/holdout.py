"""The train form's fields for test rows that are chosen by a column."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from django import forms
from django.utils.translation import gettext_lazy as _

from treeweb.engine.i18n import format_number
from treeweb.engine.profiling.profile import ColumnProfile
from treeweb.engine.rules.wording import brief
from treeweb.engine.tables.conditions import Condition
from treeweb.engine.tables.table import Column
from treeweb.engine.trees.holdout import rows_from, rows_with, usual_start

MOST_VALUES = 60


def can_choose_rows(column: ColumnProfile) -> bool:
    return column.distinct > 1 and (column.kind == "date" or column.distinct <= MOST_VALUES)


def holdout_fields(column: Column) -> dict[str, forms.Field]:
    if column.kind == "date":
        hint = _("A day, a month or a quarter: 2025-03-15, 2025-03, 2025-Q1.")
        return {
            "test_from": forms.CharField(
                label=_("Test from"), initial=usual_start(column), max_length=60, help_text=hint
            ),
            "test_to": forms.CharField(
                label=_("To the end of"),
                required=False,
                max_length=60,
                widget=forms.TextInput({"placeholder": _("the last date")}),
            ),
        }
    category = column.as_category()
    sizes = np.bincount(category.data[~category.is_blank()], minlength=len(category.labels))
    values = [
        (label, f"{brief(label)} ({format_number(rows)})")
        for label, rows in zip(category.labels, sizes.tolist(), strict=True)
        if rows
    ]
    return {
        "test_values": forms.MultipleChoiceField(
            label=_("Test on the rows with"),
            choices=values,
            widget=forms.CheckboxSelectMultiple,
            error_messages={"required": _("Tick at least one value.")},
        )
    }


def chosen_rows(column: Column, typed: Mapping[str, Any]) -> Condition:
    if column.kind == "date":
        return rows_from(column, typed["test_from"], typed["test_to"])
    return rows_with(column, typed["test_values"])
