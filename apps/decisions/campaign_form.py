"""What a user says of a campaign: how many rows of which file, and what they cost and earn."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from apps.scoring.models import ScoredFile
from treeweb.engine.i18n import format_percent
from treeweb.engine.trees.quality.ranking import TOP_SHARE
from treeweb.engine.trees.tree import Tree
from treeweb.web.fields import ValueField

LARGEST_AMOUNT = 1e15
OWN_TABLE = "table"


class LimitField(ValueField):
    """A number of rows as an int or, typed with a percent sign, their share as a float."""

    def clean(self, value: Any) -> int | float:
        text = (value or "").strip()
        number = super().clean(text.removesuffix("%").rstrip()) or 0.0
        if text.endswith("%") and 0 < number <= 100:
            return number / 100
        if not text.endswith("%") and 1 <= number <= LARGEST_AMOUNT and number.is_integer():
            return int(number)
        raise forms.ValidationError(
            _("Enter a whole number of rows, such as 500, or a share up to 100%, such as 20%.")
        )


class AmountField(ValueField):
    def clean(self, value: Any) -> float | None:
        amount = super().clean(value)
        if amount is not None and not 0 <= amount <= LARGEST_AMOUNT:
            raise forms.ValidationError(_("Enter an amount of 0 or more, with at most 15 digits."))
        return amount


class CampaignForm(forms.Form):
    """What the address leaves out has its default: a fifth of the newest file."""

    limit = LimitField(label=gettext_lazy("I can act on (rows or %)"))
    cost = AmountField(label=gettext_lazy("Cost for each row"))
    gain = AmountField()

    def __init__(
        self, query: QueryDict, tree: Tree, files: Sequence[ScoredFile], amounts: Sequence[str]
    ) -> None:
        """`amounts` are the columns that a gain can be multiplied by."""
        self.scored = {str(file.pk): file for file in files}
        defaults = {"limit": format_percent(TOP_SHARE, 0), "file": [*self.scored, OWN_TABLE][0]}
        super().__init__(defaults | query.dict())
        choices = [(key, file.name) for key, file in self.scored.items()]
        self.fields["file"] = forms.ChoiceField(
            label=_("Out of"),
            choices=[*choices, (OWN_TABLE, _("A table like the tree’s own"))],
            error_messages={
                "invalid_choice": _(
                    "That file is not among those that you scored with the tree as it is now. "
                    "Choose another, or score it again."
                )
            },
        )
        if tree.number:
            label = _("Margin on “%(name)s”, such as 30%%") % {"name": tree.target.caption}
        else:
            label = _("Gain for each “%(label)s” found") % {"label": tree.target.outcome_caption}
        self.fields["gain"].label = label
        if amounts and not tree.number:
            self.fields["stake"] = forms.ChoiceField(
                label=_("Times the row’s own"),
                required=False,
                choices=[("", _("(no column)")), *((name, name) for name in amounts)],
                help_text=_("Such as its bill or loan. The gain is then your margin, such as 30%."),
            )
        for name in ("cost", "gain"):
            self.fields[name].widget.attrs["placeholder"] = _("if known")

    @property
    def chosen_file(self) -> ScoredFile | None:
        return self.scored.get(self.cleaned_data["file"])

    @property
    def row_cost(self) -> float:
        return self.cleaned_data["cost"] or 0.0

    @property
    def unit_gain(self) -> float | None:
        """With a column and no margin, all of the column is gained."""
        gain = self.cleaned_data["gain"]
        return 1.0 if gain is None and self.cleaned_data.get("stake") else gain

    def rows(self, available: int) -> int:
        limit = self.cleaned_data["limit"]
        return limit if isinstance(limit, int) else max(1, round(limit * available))
