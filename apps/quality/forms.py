"""Each form turns a tree's settings into those of the tree to train next."""

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from msgspec.structs import replace

from apps.trees.costs import CostField, mistake_label
from treeweb.engine.i18n import local_marks
from treeweb.engine.tables.values import number_text
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.tree import Tree

MOST_RULES = 10_000
# With more classes the table has one cost for each class; with very many, only balancing is left.
FULL_TABLE_CLASSES = 8
COSTED_CLASSES = 100


class SizeForm(forms.Form):
    rules = forms.IntegerField(
        label=gettext_lazy("At most this many rules"),
        min_value=1,
        max_value=MOST_RULES,
        widget=forms.NumberInput({"list": "size-points"}),
    )

    def settings(self, tree: Tree) -> Settings:
        """With a curve to go by, the user's number replaces the tuned size, even a smaller one."""
        prune = tree.settings.prune and not tree.size_curve
        return replace(tree.settings, max_rules=self.cleaned_data["rules"], prune=prune)


class CostsForm(forms.Form):
    """What each kind of mistake costs: a field for each (actual, predicted) pair of classes."""

    def __init__(self, tree: Tree, data: QueryDict | None = None) -> None:
        super().__init__(data)
        self.tree = tree
        self.is_full = len(tree.class_target.classes) <= FULL_TABLE_CLASSES
        costs, weights = tree.settings.costs or {}, tree.settings.class_weight
        for i, actual in enumerate(tree.classes if len(tree.classes) <= COSTED_CLASSES else ()):
            if not self.is_full:
                weight = weights.get(actual, 1) if isinstance(weights, dict) else 1
                self._add(
                    f"cost-{i}",
                    _("Cost of missing “%(actual)s”") % {"actual": tree.class_captions[i]},
                    weight,
                )
                continue
            for j, predicted in enumerate(tree.classes):
                if i != j:
                    label = mistake_label(tree.class_captions[i], tree.class_captions[j])
                    self._add(f"cost-{i}-{j}", label, costs.get(actual, {}).get(predicted, 1))

    def _add(self, name: str, label: str, cost: float) -> None:
        self.fields[name] = CostField(label, local_marks(number_text(cost)))

    def table(self) -> list[tuple[str, float, list[forms.BoundField | None]]]:
        """For each class: its label, its training rows and its fields, None on the diagonal."""
        tree, rows = self.tree, []
        for i, label in enumerate(tree.class_captions if self.fields else ()):
            names = [f"cost-{i}-{j}" for j in range(len(tree.classes))]
            names = names if self.is_full else [f"cost-{i}"]
            cells = [self[name] if name in self.fields else None for name in names]
            rows.append((label, tree.class_target.hits(tree.root.train, i), cells))
        return rows

    def clean(self) -> None:
        if not self.errors and not any(self.cleaned_data.values()):
            raise forms.ValidationError(_("At least one kind of mistake must cost more than 0."))

    def settings(self) -> Settings:
        typed, classes = self.cleaned_data, list(enumerate(self.tree.classes))
        if not self.is_full:
            weights = {label: typed[f"cost-{i}"] for i, label in classes}
            return reweighed(self.tree, class_weight=weights, costs=None)
        costs = {
            actual: {predicted: typed[f"cost-{i}-{j}"] for j, predicted in classes if j != i}
            for i, actual in classes
        }
        return reweighed(self.tree, class_weight=None, costs=costs)


def reweighed(tree: Tree, **stakes: object) -> Settings:
    """Under new stakes the size is tuned afresh: one picked from the old curve becomes a cap."""
    settings = tree.class_target.settings
    return replace(settings, prune=settings.prune or bool(tree.size_curve), **stakes)
