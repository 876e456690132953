"""The form for the labels of columns and values, of a tree or of a table."""

from collections.abc import Mapping, Sequence

from django import forms
from django.http import QueryDict

from treeweb.engine.tables.captions import LONGEST_CAPTION, NO_CAPTION, Caption

# So a page stays under Django's limit of a thousand fields.
COLUMNS_A_PAGE, MOST_VALUES = 15, 60


class CaptionForm(forms.Form):
    """Fields go by their place, as a browser would alter some names."""

    def __init__(
        self,
        columns: Mapping[str, Sequence[str]],
        captions: Mapping[str, Caption],
        data: QueryDict | None,
    ) -> None:
        super().__init__(data)
        self.captions = captions
        self.keys: dict[str, tuple[str, dict[str, str]]] = {}
        for place, (name, values) in enumerate(columns.items()):
            caption, key = captions.get(name, NO_CAPTION), f"c{place}"
            self._add(key, name, caption.label)
            value_keys = {value: f"{key}-{i}" for i, value in enumerate(values[:MOST_VALUES])}
            for value, value_key in value_keys.items():
                self._add(value_key, value, caption.values.get(value, ""))
            self.keys[name] = key, value_keys

    def _add(self, key: str, raw: str, label: str) -> None:
        self.fields[key] = forms.CharField(
            label=raw, initial=label, required=False, max_length=LONGEST_CAPTION
        )

    def groups(self) -> list[tuple[forms.BoundField, list[forms.BoundField]]]:
        return [(self[key], [self[k] for k in keys.values()]) for key, keys in self.keys.values()]

    def changed(self) -> dict[str, Caption]:
        typed, found = self.cleaned_data, {}
        for name, (key, keys) in self.keys.items():
            before = self.captions.get(name, NO_CAPTION)
            values = before.values | {value: typed[each] for value, each in keys.items()}
            caption = Caption(typed[key], {value: text for value, text in values.items() if text})
            if caption != before:
                found[name] = caption
        return found
