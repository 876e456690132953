"""The options for a new tree, and the questions to be answered before it is trained."""

from itertools import permutations
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.functional import lazy
from django.utils.translation import gettext_lazy as _
from msgspec import UNSET
from msgspec.structs import replace

from apps.profiling.forms.holdout import can_choose_rows, chosen_rows, holdout_fields
from apps.profiling.workspace import Workspace
from apps.trees.costs import USUAL_COST, CostField, mistake_label
from treeweb.engine.errors import InputError
from treeweb.engine.i18n import format_number, format_percent
from treeweb.engine.profiling.profile import ColumnProfile
from treeweb.engine.splits.chaid import ALPHA
from treeweb.engine.tables.table import Column
from treeweb.engine.trees.advised import Request, checked_sample
from treeweb.engine.trees.aims import CLASS_METHODS, usual_outcome
from treeweb.engine.trees.fitting.chaid import CASES_A_LEAF, CASES_TO_SPLIT, DEPTH
from treeweb.engine.trees.sampling import default_set_aside
from treeweb.engine.trees.settings import Settings
from treeweb.web.fields import PercentField, ValueField

MOST_CLASSES_WITH_COSTS = 6
_COLUMN, _CLASS, _NAMING = "column:", "class:", "naming"
_CHAID_OPTIONS = ("alpha_merge", "alpha_split", "min_samples_split")
_FOR_CLASSES = ("looking_for", "mistakes", "true_rate")


class _LevelField(ValueField):
    """One of CHAID's significance levels."""

    def __init__(self, label: Any) -> None:
        usual = lazy(format_number, str)(ALPHA, 2)
        looks = {"placeholder": usual, "inputmode": "decimal"}
        super().__init__(label=label, widget=forms.TextInput(looks))

    def clean(self, value: Any) -> float | None:
        level = super().clean(value)
        if level is not None and not 0 < level <= 1:
            raise forms.ValidationError(_("Give a number above 0 and at most 1."))
        return level


def _limit(label: Any, placeholder: Any, most: int) -> forms.IntegerField:
    widget = forms.NumberInput({"placeholder": placeholder})
    return forms.IntegerField(
        label=label, required=False, min_value=1, max_value=most, widget=widget
    )


class TrainForm(forms.Form):
    """Every option may be left out, and then has its default."""

    looking_for = forms.ChoiceField(label=_("Looking for"), required=False)
    method = forms.ChoiceField(
        label=_("Method"),
        required=False,
        choices=[
            ("auto", _("Automatic: small and accurate")),
            ("cart", _("CART: always two branches")),
            ("chaid", _("CHAID: wide, with a test of each split")),
            ("c45", _("C4.5: a branch for each category")),
            ("threshold-id3", _("ID3 with thresholds: cuts for numbers")),
            ("id3", _("ID3: a branch for each value")),
        ],
    )
    max_rules = _limit(_("At most this many rules"), _("no limit"), 10**6)
    max_depth = _limit(_("Most splits in a row"), _("automatic"), 10**4)
    min_samples_leaf = _limit(_("Fewest rows in a leaf"), _("automatic"), 10**9)
    min_samples_split = _limit(_("Fewest cases to split"), CASES_TO_SPLIT, 10**9)
    alpha_merge = _LevelField(_("Merge if p is above"))
    alpha_split = _LevelField(_("Split if p is at most"))
    true_rate = PercentField(
        label=_("True rate of the outcome, in per cent"),
        widget=forms.TextInput({"placeholder": _("as in the table"), "inputmode": "decimal"}),
        help_text=_("If the table has more of it than real life, rates and profit are corrected."),
    )
    amounts = forms.MultipleChoiceField(required=False)
    averages = forms.MultipleChoiceField(required=False)
    pruning = forms.ChoiceField(
        label=_("Pruning"),
        required=False,
        choices=[("", _("Remove splits that do not help")), ("off", _("Keep every split"))],
        help_text=_("CHAID and the two ID3 methods never prune."),
    )
    mistakes = forms.ChoiceField(
        label=_("Mistakes"),
        required=False,
        choices=[
            ("", _("Every row counts the same")),
            ("balanced", _("Balance: every class counts the same")),
        ],
    )
    set_aside = forms.ChoiceField(
        label=_("Rows set aside for testing"),
        required=False,
        help_text=_("The tree does not learn from them, so they show how it does on new cases."),
    )

    group = forms.ChoiceField(
        label=_("Keep together in tests the rows with the same"),
        required=False,
        help_text=_("For tables with several rows for one person or firm."),
    )

    def __init__(
        self, work: Workspace, data: QueryDict | None = None, set_aside: str | None = None
    ) -> None:
        """`set_aside` takes the place of the choice that was last sent."""
        self.work, self.profile, choices = work, work.profile, work.choices
        profile, initial = work.profile, dict(choices.selection.options)
        if set_aside not in (None, initial.get("set_aside")):
            initial = {"set_aside": set_aside or ""}
        super().__init__(data, initial=initial)
        self._offer_test_rows()
        self._choice_field("group").choices = self._group_choices()
        numbers = [c.name for c in profile.columns if c.kind == "number"]
        self.summed = [name for name in numbers if name not in profile.reserved]
        for name in ("amounts", "averages"):
            self._choice_field(name).choices = [(each, each) for each in self.summed]
        self.usual_aim = ""
        if profile.classes:
            self._offer_outcomes()
        else:
            self.fields = {k: field for k, field in self.fields.items() if k not in _FOR_CLASSES}

        self.leaks = {f"leak-{place}": c for place, c in choices.selection.open_leaks(profile)}
        for name, column in self.leaks.items():
            self.fields[name] = _leak_field(column)

        self.cost_names: dict[tuple[str, str], str] = {}
        if 2 <= len(profile.classes) <= MOST_CLASSES_WITH_COSTS:
            self._add_costs()

    def _choice_field(self, name: str) -> forms.ChoiceField:
        field = self.fields[name]
        assert isinstance(field, forms.ChoiceField)
        return field

    def _offer_test_rows(self) -> None:
        self.usual_aside = default_set_aside(self.profile.cases)
        usual = _("Automatic: %(share)s") % {"share": format_percent(self.usual_aside, 0)}
        parts = [(str(share), format_percent(share, 0)) for share in (0, 0.1, 0.2, 0.25, 0.3, 0.5)]
        dates_first = sorted(self.profile.inputs, key=lambda column: column.kind != "date")
        by_name = _("By “%(name)s”")
        names = (column.name for column in dates_first if can_choose_rows(column))
        columns = [(_COLUMN + name, by_name % {"name": name}) for name in names]
        field = self._choice_field("set_aside")
        by_column = [(_("By a date or by a column's values"), columns)] if columns else []
        field.choices = [("", usual), *parts, *by_column]
        field.widget.attrs |= {
            "hx-get": self.work.url("test_rows"),
            "hx-target": "#test-rows",
            "hx-sync": "this:replace",
            # Or Back would bring the choice back without the fields that go with it.
            "autocomplete": "off",
        }
        chosen = self["set_aside"].value() or ""
        self.tested_column: Column | None = None
        if chosen in dict(columns):
            self.tested_column = self.work.table[chosen.removeprefix(_COLUMN)]
        self.holdout_fields = holdout_fields(self.tested_column) if self.tested_column else {}
        self.fields |= self.holdout_fields

    def holdout(self) -> list[forms.BoundField]:
        return [self[name] for name in self.holdout_fields]

    def amount_rows(self) -> list[tuple[str, bool, bool]]:
        """Each number column, and whether it is totalled and averaged."""
        totalled, averaged = (self[name].value() or () for name in ("amounts", "averages"))
        return [(name, name in totalled, name in averaged) for name in self.summed]

    @property
    def chaid_limits(self) -> dict[str, int]:
        return {"depth": DEPTH, "leaf": CASES_A_LEAF}

    def _offer_outcomes(self) -> None:
        classes, field = self.profile.classes, self._choice_field("looking_for")
        usual = usual_outcome(classes, self.profile.class_cases)
        self.usual_aim = _CLASS + usual if usual else _NAMING
        outcomes = [(_CLASS + label, self.work.class_caption(label)) for label in classes]
        field.choices = [*outcomes, (_NAMING, _("No one outcome: name the class"))]
        # A step may have removed the class that was chosen last time.
        if not field.valid_value(self.initial.get("looking_for")):
            self.initial["looking_for"] = self.usual_aim

    def _group_choices(self) -> list[tuple[str, Any]]:
        """By name, as what was chosen is offered again after a step has moved the columns."""
        profile, none = self.profile, _("Nothing: each row is a case of its own")
        rows = max(profile.rows, profile.cases)
        repeating = (c for c in profile.inputs if 1 < c.distinct < rows - c.blanks)
        columns = [(_COLUMN + column.name, column.name) for column in repeating]
        if profile.group is None:
            return [("", none), *columns]
        return [("", _("Automatic: %(name)s") % {"name": profile.group}), ("off", none), *columns]

    def _add_costs(self) -> None:
        mistakes = self._choice_field("mistakes")
        mistakes.choices = [*mistakes.widget.choices, ("costs", _("Some mistakes cost more…"))]
        for (i, actual), (j, predicted) in permutations(enumerate(self.profile.classes), 2):
            name = self.cost_names[actual, predicted] = f"cost-{i}-{j}"
            self.fields[name] = CostField(mistake_label(actual, predicted))
            self.initial[name] = self.initial.get(_cost_key(actual, predicted), "")

    def questions(self) -> list[tuple[forms.BoundField, ColumnProfile]]:
        return [(self[name], column) for name, column in self.leaks.items()]

    def cost_rows(self) -> list[tuple[str, list[forms.BoundField | None]]]:
        classes, names = self.profile.classes, self.cost_names
        return [
            (actual, [None if actual == other else self[names[actual, other]] for other in classes])
            for actual in (classes if names else ())
        ]

    def options(self) -> dict[str, str | list[str]]:
        """What was typed, to be offered again. Costs go by label, as a filter can move a class."""
        keys = {name: name for name in self.fields if name not in self.leaks}
        keys |= {name: _cost_key(*pair) for pair, name in self.cost_names.items()}
        if self.data.get("looking_for") == self.usual_aim:
            keys.pop("looking_for", None)
        return {key: self[name].data for name, key in keys.items() if self[name].data}

    @property
    def has_options(self) -> bool:
        """Whether any option differs from its default, and so must not be folded out of sight."""
        folded = self.base_fields.keys() & self.fields.keys() - {"looking_for"}
        return any(self[name].value() not in (None, "", "auto", []) for name in folded)

    @property
    def group_name(self) -> str | None:
        chosen = self["group"].value()
        if not chosen or not self._choice_field("group").valid_value(chosen):
            return self.profile.group
        return None if chosen == "off" else chosen.removeprefix(_COLUMN)

    def clean(self) -> None:
        self._clean_costs()
        method = self.cleaned_data.get("method")
        if method != "chaid":
            for name in _CHAID_OPTIONS:
                self.errors.pop(name, None)
                self.cleaned_data[name] = None
        if self.profile.unit and method in CLASS_METHODS:
            self.add_error("method", _("This method needs classes, and cannot predict a number."))
        if not self.errors and (self.tested_column or self.cleaned_data.get("true_rate")):
            try:
                checked_sample(self.work.version.table(), Request(self.settings()))
            except InputError as error:
                self.add_error("set_aside" if self.tested_column else "true_rate", str(error))

    def _clean_costs(self) -> None:
        names = self.cost_names.values()
        if self.cleaned_data.get("mistakes") != "costs":
            for name in names:
                self.errors.pop(name, None)
        elif all(self.cleaned_data.get(name) == 0 for name in names):
            self.add_error("mistakes", _("At least one kind of mistake must cost more than 0."))

    def settings(self) -> Settings:
        typed = self.cleaned_data
        costs: dict[str, dict[str, float]] = {}
        for (actual, predicted), name in self.cost_names.items():
            if typed["mistakes"] == "costs" and typed[name] != USUAL_COST:
                costs.setdefault(actual, {})[predicted] = typed[name]
        sought, tested = typed.get("looking_for", ""), self.tested_column
        optional = ("true_rate", *_CHAID_OPTIONS)
        settings = replace(
            self.work.basis.captioned(self.work.choices.captions),
            columns=tuple(c.name for c in self.work.choices.selection.columns(self.profile)),
            method=typed["method"] or "auto",
            max_depth=typed["max_depth"],
            min_samples_leaf=typed["min_samples_leaf"],
            max_rules=typed["max_rules"],
            prune=typed["pruning"] != "off",
            class_weight="balanced" if typed.get("mistakes") == "balanced" else None,
            costs=costs or None,
            set_aside=0.0 if tested else float(typed["set_aside"] or self.usual_aside),
            test_rows=chosen_rows(tested, typed) if tested else UNSET,
            amounts=tuple(typed["amounts"]) or UNSET,
            averages=tuple(typed["averages"]) or UNSET,
            **{name: typed.get(name) or UNSET for name in optional},
        ).grouped_by(self.group_name)
        if self.profile.unit:
            return replace(settings, aim="number")
        if sought.startswith(_CLASS):
            return settings.looking_for(sought.removeprefix(_CLASS))
        return replace(settings, aim="classes") if sought == _NAMING else settings


def _cost_key(actual: str, predicted: str) -> str:
    return repr((actual, predicted))


def _leak_field(column: ColumnProfile) -> forms.ChoiceField:
    return forms.ChoiceField(
        label=_("Is “%(name)s” known before the outcome?") % {"name": column.name},
        choices=[("leave", _("No, leave it out")), ("use", _("Yes, use it"))],
        widget=forms.RadioSelect,
        error_messages={"required": _("Answer this before training.")},
    )
