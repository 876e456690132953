from django import forms
from django.http import QueryDict
from django.utils.translation import gettext as _

from treeweb.engine.errors import InputError
from treeweb.engine.scoring.case import case_cell
from treeweb.engine.scoring.inputs import known_inputs, needed_inputs
from treeweb.engine.trees.tree import ColumnInfo, Tree

LONGEST_MENU = 50
MOST_SUGGESTIONS = 1_000


class CaseForm(forms.Form):
    """A field for each column that the tree uses. A field's name outlives edits of the tree."""

    def __init__(self, tree: Tree, data: QueryDict | None) -> None:
        super().__init__(data)
        self.tree = tree
        places = {info.name: i for i, info in enumerate(known_inputs(tree, unused=True))}
        self.inputs = {f"c{places[info.name]}": info for info in needed_inputs(tree)}
        self.suggestions: dict[str, tuple[str, ...]] = {}
        for key, info in self.inputs.items():
            self.fields[key] = forms.CharField(
                label=tree.caption(info.name), required=False, widget=self._widget(key, info)
            )

    def _widget(self, key: str, info: ColumnInfo) -> forms.Widget:
        if info.kind == "number":
            return forms.TextInput({"placeholder": _("a number"), "autocomplete": "off"})
        if info.kind == "date":
            return forms.TextInput({"placeholder": _("a date, such as 2025-03-31")})
        if len(info.labels) <= LONGEST_MENU and not info.unnamed:
            captions = self.tree.settings.caption_of(info.name).values
            choices = [(value, captions.get(value, value)) for value in info.labels]
            return forms.Select(choices=[("", _("(blank)")), *choices])
        self.suggestions[f"{key}-values"] = info.labels[:MOST_SUGGESTIONS]
        return forms.TextInput({"list": f"{key}-values", "autocomplete": "off"})

    def clean(self) -> None:
        for key, text in list(self.cleaned_data.items()):
            try:
                case_cell(self.tree, self.inputs[key], text)
            except InputError as error:
                self.add_error(key, str(error))

    def values(self) -> dict[str, str]:
        return {info.name: self.cleaned_data[key] for key, info in self.inputs.items()}
