"""Uploading, and the options for reading a file."""

from typing import Any, Literal

import msgspec
from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from apps.connections.models import Connection
from apps.datasets.models import DatasetVersion
from apps.datasets.wording import (
    CENTURIES,
    CLOCK_UNITS,
    DATE_ORDERS,
    DECIMAL_MARKS,
    SEPARATORS,
    separator_name,
)
from treeweb.engine.errors import InputError
from treeweb.engine.tables.files.encodings import ENCODINGS, encoding_name
from treeweb.engine.tables.limits import MAX_CELLS
from treeweb.engine.tables.options import ReadingOptions
from treeweb.engine.tables.row_ranges import RowRanges, parse_ranges, ranges_text, spans

AUTOMATIC = ("", _("Automatic"))


def _choice(label: Any, choices: dict[str, Any]) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, choices=[AUTOMATIC, *choices.items()], required=False)


class RowsField(forms.CharField):
    def prepare_value(self, value: Any) -> Any:
        return ranges_text(value) if isinstance(value, tuple) else value

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(self.prepare_value(initial), data)

    def clean(self, value: Any) -> RowRanges:
        try:
            return parse_ranges(super().clean(value))
        except InputError as error:
            raise forms.ValidationError(str(error)) from None


class OptionsForm(forms.Form):
    """Every reading option that is not about a single column."""

    sheet: forms.Field = forms.CharField(label=_("Sheet"), required=False, max_length=200)
    header_row = forms.IntegerField(
        label=_("Header row"),
        help_text=_("0 if there is none."),
        required=False,
        min_value=0,
        max_value=MAX_CELLS,
    )
    last_row = forms.IntegerField(
        label=_("Last row"), required=False, min_value=1, max_value=MAX_CELLS
    )
    keep_rows = RowsField(label=_("Rows to keep"), help_text=_("Such as 5, 9-12."), required=False)
    skip_rows = RowsField(label=_("Rows to skip"), required=False)
    separator = _choice(_("Separator"), SEPARATORS)
    encoding = _choice(_("Encoding"), ENCODINGS)
    decimal = _choice(_("Numbers"), DECIMAL_MARKS)
    date_order = _choice(_("Dates"), DATE_ORDERS)
    clock = _choice(_("Times such as 12:30"), CLOCK_UNITS)
    century = forms.TypedChoiceField(
        label=_("Years such as 45"),
        choices=[AUTOMATIC, *CENTURIES.items()],
        coerce=int,
        required=False,
    )
    blank_markers = forms.CharField(
        label=_("Also counts as blank"),
        help_text=_("One on each line, such as -999."),
        widget=forms.Textarea({"rows": 2}),
        required=False,
        max_length=2000,
    )
    skip_long_rows = forms.BooleanField(
        label=_("Skip rows with more cells than the header"), required=False
    )

    def options(self, base: ReadingOptions | None = None) -> ReadingOptions:
        chosen = {name: None if v == "" else v for name, v in self.cleaned_data.items()}
        lines = self.cleaned_data["blank_markers"].splitlines()
        chosen["blank_markers"] = tuple(filter(None, map(str.strip, lines)))
        fields = {name: chosen[name] for name in OptionsForm.base_fields if name in chosen}
        return msgspec.structs.replace(base or ReadingOptions(), **fields)


class UploadForm(OptionsForm):
    file = forms.FileField(
        allow_empty_file=True, error_messages={"required": _("Choose a file first.")}
    )


class PasteForm(forms.Form):
    cells = forms.CharField(
        label=_("Cells copied from a spreadsheet, with their header row"),
        widget=forms.Textarea({"rows": 7, "wrap": "off", "spellcheck": "false"}),
        # A leading tab is an empty first cell.
        strip=False,
        error_messages={"required": _("Paste some cells first.")},
    )


class FetchForm(forms.Form):
    table: forms.Field = forms.CharField(required=False, max_length=1000, strip=False)
    query = forms.CharField(
        label=_("Or a query"),
        help_text=_("One SELECT statement."),
        widget=forms.Textarea({"rows": 6, "spellcheck": "false"}),
        required=False,
        max_length=100_000,
    )
    name = forms.CharField(
        label=_("Name of the dataset, if not the table's"), required=False, max_length=200
    )

    def __init__(self, connection: Connection, data: Any = None, listed_only: bool = True) -> None:
        super().__init__(data)
        if listed_only:
            choices = [("", "—"), *((name, name) for name in connection.tables)]
            self.fields["table"] = forms.ChoiceField(
                label=_("Table"), choices=choices, required=False
            )
        if not connection.takes_queries:
            del self.fields["query"]

    def clean(self) -> None:
        if bool(self.cleaned_data.get("table")) == bool(self.cleaned_data.get("query")):
            raise forms.ValidationError(_("Choose a table or write a query, but not both."))


class RereadForm(OptionsForm):
    """Offers what applies to the version's file, and says what "Automatic" came to."""

    def __init__(self, version: DatasetVersion, data: Any = None) -> None:
        self.version = version
        options, report = version.options, version.report
        initial = msgspec.structs.asdict(options)
        super().__init__(
            data, initial=initial | {"blank_markers": "\n".join(options.blank_markers)}
        )
        is_database = report.format == "database"
        self.fields["sheet"] = _choice(
            _("Table") if is_database else _("Sheet"), {name: name for name in report.sheets}
        )
        if options.sheet is not None:
            self.initial["sheet"] = report.sheet
        found = {
            "sheet": report.sheet,
            "separator": separator_name(report.separator) if report.separator else None,
            "encoding": encoding_name(report.encoding) if report.encoding else None,
            "decimal": DECIMAL_MARKS.get(report.decimal or ""),
            "date_order": DATE_ORDERS.get(report.date_order or ""),
        }
        for name, shown in found.items():
            self._describe_choices(name, self.initial[name], shown)
        for name in ("header_row", "last_row"):
            self.fields[name].widget.attrs["placeholder"] = (
                _automatic(getattr(report, name)) if initial[name] is None else AUTOMATIC[1]
            )
        unused = ["sheet"] if len(report.sheets) < 2 else []
        unused += ["separator", "skip_long_rows"] if report.format != "text" else []
        unused += [] if report.encoding else ["encoding"]
        unused += ["header_row", "last_row"] if report.names_columns else []
        if is_database or version.dataset.is_fetched:
            unused += ["header_row", "last_row", "keep_rows", "skip_rows", "skip_long_rows"]
        # These are seldom in doubt, and then the page asks.
        unused += [name for name in ("clock", "century") if initial[name] is None]
        for name in set(unused):
            del self.fields[name]

    def _describe_choices(self, name: str, chosen: str | None, found: object) -> None:
        field: Any = self.fields[name]
        choices = dict(field.choices)
        if chosen is None and found:
            choices[""] = _automatic(found)
        elif chosen is not None:
            # The API takes separators and encodings that the list does not have.
            choices.setdefault(chosen, chosen)
        field.choices = list(choices.items())

    def changed_options(self) -> ReadingOptions:
        before = self.version.options
        options = self.options(before)
        if options.sheet in (before.sheet, self.version.report.sheet):
            return options
        # The rows chosen for one sheet say nothing about another.
        unset = {"header_row": None, "last_row": None, "keep_rows": (), "skip_rows": ()}
        rows = {name: value for name, value in unset.items() if name not in self.changed_data}
        return msgspec.structs.replace(options, **rows)


def _automatic(found: object) -> str:
    return gettext("Automatic: %(found)s") % {"found": found}


def _without(ranges: RowRanges, row: int) -> RowRanges:
    parts = [p for a, b in spans(ranges) for p in ((a, min(b, row - 1)), (max(a, row + 1), b))]
    return tuple(
        first if first == last else (first, last) for first, last in parts if first <= last
    )


class Adjustment(msgspec.Struct, frozen=True):
    """One button on the Data page. Columns are named by position."""

    version: int
    decimal: str | None = None
    date_order: str | None = None
    encoding: str | None = None
    clock: str | None = None
    century: int | None = None
    header_row: int | None = None
    last_row: int | None = None
    keep_row: int | None = None
    skip_row: int | None = None
    asked_rows: Literal["keep", "skip"] | None = None
    as_number: int | None = None
    as_category: int | None = None
    as_date: int | None = None
    as_found: int | None = None
    keep_spellings: int | None = None
    merge_spellings: int | None = None

    def applied_to(self, version: DatasetVersion) -> ReadingOptions:
        """Raises ValidationError or KeyError for what no button sends."""
        options = msgspec.structs.asdict(version.options)
        names = dict(enumerate(column.name for column in version.columns))
        types = dict(options["types"])
        for action, value in msgspec.structs.asdict(self).items():
            if value is None or action == "version":
                continue
            if action == "as_found":
                types.pop(names[value], None)
            elif action.startswith("as_"):
                types[names[value]] = action.removeprefix("as_")
            elif action in ("keep_spellings", "merge_spellings"):
                for name in ("keep_spellings", "merge_spellings"):
                    options[name] = [each for each in options[name] if each != names[value]]
                options[action].append(names[value])
            elif action in ("keep_row", "skip_row"):
                for name in ("keep_rows", "skip_rows"):
                    options[name] = _without(options[name], value)
                options[f"{action}s"] += (value,)
            elif action == "asked_rows":
                asked = {question.option: question for question in version.report.questions}
                options[f"{value}_rows"] += asked["skip_rows"].rows
            else:
                options[action] = value
        return msgspec.convert(options | {"types": types}, ReadingOptions)
