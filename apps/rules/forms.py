from typing import Any, get_args

from django import forms
from django.http import QueryDict
from django.template.defaultfilters import truncatechars
from django.utils.translation import gettext_lazy as _

from treeweb.engine.errors import InputError
from treeweb.engine.rules.amounts import amount_sides
from treeweb.engine.rules.selection import Selection, SortKey
from treeweb.engine.scoring.case import case_cell
from treeweb.engine.scoring.inputs import target_column
from treeweb.engine.trees.tree import Tree
from treeweb.web.fields import ValueField

LARGEST_TREE_MB = 200


class NumberField(ValueField):
    """A number from 0 to `most`, with either decimal mark, and perhaps a percent sign."""

    def __init__(self, label: Any, most: float, beyond: Any) -> None:
        super().__init__(label=label)
        self.most, self.beyond = most, beyond

    def clean(self, value: Any) -> float:
        number = super().clean((value or "").strip().removesuffix("%")) or 0.0
        if not 0 <= number <= self.most:
            raise forms.ValidationError(self.beyond)
        return number


class MeanField(forms.CharField):
    """A value of the number that a tree predicts, typed as its column writes it."""

    def __init__(self, tree: Tree) -> None:
        super().__init__(label=_("Mean, at least"), required=False, max_length=60)
        self.tree = tree

    def clean(self, value: Any) -> float | None:
        try:
            cell = case_cell(self.tree, target_column(self.tree), super().clean(value))
        except InputError as error:
            raise forms.ValidationError(str(error)) from error
        return None if cell.blanks else float(cell.data[0])


def amount_sorts(tree: Tree) -> dict[str, tuple[SortKey, str]]:
    """By its name in an address, each sort by an amount and its column."""
    sorts: dict[str, tuple[SortKey, str]] = {}
    for place, column in enumerate(tree.settings.amount_columns):
        for of_outcome in amount_sides(tree):
            sort: SortKey = "outcome_amount" if of_outcome else "amount"
            sorts[f"{sort}_{place}"] = sort, column
    return sorts


class FilterForm(forms.Form):
    q = forms.CharField(label=_("Search"), required=False)
    predicts = forms.TypedChoiceField(
        label=_("Predicts"), required=False, coerce=int, empty_value=None
    )
    column = forms.TypedChoiceField(
        label=_("Uses column"), required=False, coerce=int, empty_value=None
    )
    rows = NumberField(_("Rows, at least"), float("inf"), _("Enter 0 or more."))
    confidence = NumberField(_("Confidence, at least (%)"), 100, _("Enter 0 to 100."))
    rate = NumberField(_("Rate, at least (%)"), 100, _("Enter 0 to 100."))

    def __init__(self, tree: Tree, data: QueryDict) -> None:
        """Classes and columns go by their place, as a browser would alter some names."""
        super().__init__(data)
        self.tree = tree
        used = set(tree.used_columns)
        columns = [(i, tree.caption(c.name)) for i, c in enumerate(tree.columns) if c.name in used]
        self._offer("predicts", _("Any class"), list(enumerate(tree.class_captions)))
        self._offer("column", _("Any column"), columns)
        for name in ("predicts", "confidence") if tree.target.ranks else ("rate",):
            del self.fields[name]
        if tree.number:
            self.fields["rate"] = MeanField(tree)
        if tree.settings.weight:
            self.fields["rows"].label = _("Cases, at least")
        self.sorts = {key: (key, None) for key in get_args(SortKey)} | amount_sorts(tree)
        choices = [(sign + key, key) for key in self.sorts for sign in ("", "-")]
        self.fields["sort"] = forms.ChoiceField(required=False, choices=choices)

    def _offer(self, name: str, any_label: Any, choices: list[tuple[int, str]]) -> None:
        field = self.fields[name]
        assert isinstance(field, forms.ChoiceField)
        field.choices = [("", any_label), *((i, truncatechars(text, 60)) for i, text in choices)]

    def number_fields(self) -> list[forms.BoundField]:
        return [field for field in self if isinstance(field.field, NumberField | MeanField)]

    def selection(self) -> Selection:
        """A field with an error filters nothing."""
        self.is_valid()
        get = self.cleaned_data.get
        label, column, sort = get("predicts"), get("column"), get("sort") or ""
        key, amount = self.sorts.get(sort.removeprefix("-"), (None, None))
        return Selection(
            search=get("q", ""),
            label=None if label is None else self.tree.classes[label],
            column=None if column is None else self.tree.columns[column].name,
            min_rows=get("rows", 0),
            min_confidence=get("confidence", 0) / 100,
            min_rate=get("rate") if self.tree.number else get("rate", 0) / 100 or None,
            sort=key,
            amount=amount,
            descending=sort.startswith("-"),
        )


class ImportForm(forms.Form):
    file = forms.FileField(
        label=_("Tree JSON"), widget=forms.FileInput(attrs={"accept": ".json,application/json"})
    )

    def clean_file(self) -> Any:
        file = self.cleaned_data["file"]
        if file.size > LARGEST_TREE_MB * 2**20:
            words = _("A tree file can have at most %(limit)s MB.")
            raise forms.ValidationError(words, params={"limit": LARGEST_TREE_MB})
        return file
