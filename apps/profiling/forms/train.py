"""The options for a new tree, and the questions to be answered before it is trained."""

from itertools import permutations
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _
from msgspec import UNSET

from apps.profiling.choices import Choices
from apps.trees.costs import USUAL_COST, CostField, mistake_label
from treeweb.engine.i18n import format_percent
from treeweb.engine.profiling.profile import ColumnProfile, Profile
from treeweb.engine.trees.aims import usual_outcome
from treeweb.engine.trees.sampling import default_set_aside
from treeweb.engine.trees.settings import Settings

MOST_CLASSES_WITH_COSTS = 6
_COLUMN, _CLASS, _NAMING = "column:", "class:", "naming"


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
            ("c45", _("C4.5: a branch for each category")),
            ("threshold-id3", _("ID3 with thresholds: cuts for numbers")),
            ("id3", _("ID3: a branch for each value")),
        ],
    )
    max_rules = _limit(_("At most this many rules"), _("no limit"), 10**6)
    max_depth = _limit(_("Most splits in a row"), _("no limit"), 10**4)
    min_samples_leaf = _limit(_("Fewest rows in a leaf"), _("automatic"), 10**9)
    pruning = forms.ChoiceField(
        label=_("Pruning"),
        required=False,
        choices=[("", _("Remove splits that do not help")), ("off", _("Keep every split"))],
        help_text=_("The two ID3 methods never prune."),
    )
    mistakes = forms.ChoiceField(
        label=_("Mistakes"),
        required=False,
        choices=[
            ("", _("Every row counts the same")),
            ("balanced", _("Balance: every class counts the same")),
        ],
    )
    set_aside = forms.TypedChoiceField(
        label=_("Rows set aside for testing"),
        required=False,
        coerce=float,
        empty_value=None,
        help_text=_("The tree does not learn from them, so they show how it does on new cases."),
    )

    group = forms.ChoiceField(
        label=_("Keep together in tests the rows with the same"),
        required=False,
        help_text=_("For tables with several rows for one person or firm."),
    )

    def __init__(self, profile: Profile, choices: Choices, data: QueryDict | None = None) -> None:
        super().__init__(data, initial=dict(choices.selection.options))
        self.profile = profile
        self.usual_aside = default_set_aside(profile.labelled_rows)
        usual = _("Automatic: %(share)s") % {"share": format_percent(self.usual_aside, 0)}
        shares = [(str(share), format_percent(share, 0)) for share in (0, 0.1, 0.2, 0.25, 0.3, 0.5)]
        self._choice_field("set_aside").choices = [("", usual), *shares]
        self._choice_field("group").choices = self._group_choices()
        self._offer_outcomes()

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

    def _offer_outcomes(self) -> None:
        classes, field = self.profile.classes, self._choice_field("looking_for")
        usual = usual_outcome(classes, self.profile.class_counts)
        self.usual_aim = _CLASS + usual if usual else _NAMING
        outcomes = [(_CLASS + label, label) for label in classes]
        field.choices = [*outcomes, (_NAMING, _("No one outcome: name the class"))]
        # A step may have removed the class that was chosen last time.
        if not field.valid_value(self.initial.get("looking_for")):
            self.initial["looking_for"] = self.usual_aim

    def _group_choices(self) -> list[tuple[str, Any]]:
        """By name, as what was chosen is offered again after a step has moved the columns."""
        profile, none = self.profile, _("Nothing: each row is a case of its own")
        repeating = (c for c in profile.inputs if 1 < c.distinct < profile.rows - c.blanks)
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

    def options(self) -> dict[str, str]:
        """What was typed, to be offered again. Costs go by label, as a filter can move a class."""
        keys = {name: name for name in self.base_fields}
        keys |= {name: _cost_key(*pair) for pair, name in self.cost_names.items()}
        if self.data.get("looking_for") == self.usual_aim:
            del keys["looking_for"]
        return {key: self.data[name] for name, key in keys.items() if self.data.get(name)}

    @property
    def has_options(self) -> bool:
        """Whether any option differs from its default, and so must not be folded out of sight."""
        folded = self.base_fields.keys() - {"looking_for"}
        return any(self[name].value() not in (None, "", "auto") for name in folded)

    @property
    def group_name(self) -> str | None:
        chosen = self["group"].value()
        if not chosen or not self._choice_field("group").valid_value(chosen):
            return self.profile.group
        return None if chosen == "off" else chosen.removeprefix(_COLUMN)

    def clean(self) -> None:
        names = self.cost_names.values()
        if self.cleaned_data.get("mistakes") != "costs":
            for name in names:
                self.errors.pop(name, None)
        elif all(self.cleaned_data.get(name) == 0 for name in names):
            self.add_error("mistakes", _("At least one kind of mistake must cost more than 0."))

    def settings(self, choices: Choices) -> Settings:
        typed = self.cleaned_data
        costs: dict[str, dict[str, float]] = {}
        for (actual, predicted), name in self.cost_names.items():
            if typed["mistakes"] == "costs" and typed[name] != USUAL_COST:
                costs.setdefault(actual, {})[predicted] = typed[name]
        assert self.profile.target is not None
        sought = typed["looking_for"]
        return Settings(
            self.profile.target,
            tuple(column.name for column in choices.selection.columns(self.profile)),
            choices.steps,
            method=typed["method"] or "auto",
            max_depth=typed["max_depth"],
            min_samples_leaf=typed["min_samples_leaf"],
            max_rules=typed["max_rules"],
            prune=typed["pruning"] != "off",
            class_weight="balanced" if typed["mistakes"] == "balanced" else None,
            costs=costs or None,
            set_aside=self.usual_aside if typed["set_aside"] is None else typed["set_aside"],
            aim="classes" if sought == _NAMING else UNSET,
            outcome=sought.removeprefix(_CLASS) if sought.startswith(_CLASS) else UNSET,
        ).grouped_by(self.group_name)


def _cost_key(actual: str, predicted: str) -> str:
    return repr((actual, predicted))


def _leak_field(column: ColumnProfile) -> forms.ChoiceField:
    return forms.ChoiceField(
        label=_("Is “%(name)s” known before the outcome?") % {"name": column.name},
        choices=[("leave", _("No, leave it out")), ("use", _("Yes, use it"))],
        widget=forms.RadioSelect,
        error_messages={"required": _("Answer this before training.")},
    )
