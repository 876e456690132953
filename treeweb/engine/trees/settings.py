"""What the user chose when training. Saved with the tree."""

from typing import Annotated, Literal

import msgspec

from treeweb.engine.errors import InputError
from treeweb.engine.tables.captions import NO_CAPTION, Caption
from treeweb.engine.tables.conditions import Condition
from treeweb.engine.tables.steps import Step

Method = Literal["auto", "cart", "chaid", "c45", "id3", "threshold-id3"]
Aim = Literal["rates", "classes", "number"]
Criterion = Literal["gini", "entropy"]
Positive = Annotated[int, msgspec.Meta(ge=1)]
Share = Annotated[float, msgspec.Meta(gt=0, lt=1)]
Significance = Annotated[float, msgspec.Meta(gt=0, le=1)]


class Settings(msgspec.Struct, frozen=True):
    """None leaves a choice to the method.

    `columns` are the inputs, named as they are after `steps`. `set_aside` is the stratified share
    of the rows that training never sees. `class_weight` is "balanced" or a weight by class label;
    `costs[actual][predicted]` is what that mistake costs, 1 where it is not given. `blank_markers`
    are the cells that the user had read as blank; they are read so again when rows are scored.
    Rows with one value of the column `group` are set aside and folded together.

    A tree whose `aim` is "rates" tells how likely the class `outcome` is. A stored tree with no aim
    names the class; in a request for training, no aim leaves the choice to `aims`. The aim "number"
    predicts the target's mean.

    A row stands for as many cases as the column `weight` says; `sampling_weight` corrects a sample
    to its population. In that population the class `true_rate_of` has the share `true_rate`.
    Every node totals the columns `amounts` and averages the columns `averages`. Rows that pass
    `test_rows` are set aside in place of a random share. `classes` stay even if no row has them.

    CHAID merges values while their p is above `alpha_merge`, and splits a node of at least
    `min_samples_split` cases if its adjusted p is at most `alpha_split`.

    `captions` are the words that readers see in place of columns' names and values.
    """

    target: str
    columns: tuple[str, ...]
    steps: tuple[Step, ...] = ()
    method: Method = "auto"
    criterion: Criterion | None = None
    max_depth: Annotated[int, msgspec.Meta(ge=0)] | None = None
    min_samples_leaf: Positive | None = None
    max_rules: Positive | None = None
    prune: bool = True
    class_weight: Literal["balanced"] | dict[str, float] | None = None
    costs: dict[str, dict[str, float]] | None = None
    set_aside: Annotated[float, msgspec.Meta(ge=0, lt=1)] = 0.0
    blank_markers: tuple[str, ...] = ()
    # Left out of the JSON when unset, so that digests of stored settings still hold.
    group: str | msgspec.UnsetType = msgspec.UNSET
    aim: Aim | msgspec.UnsetType = msgspec.UNSET
    outcome: str | msgspec.UnsetType = msgspec.UNSET
    weight: str | msgspec.UnsetType = msgspec.UNSET
    sampling_weight: str | msgspec.UnsetType = msgspec.UNSET
    true_rate: Share | msgspec.UnsetType = msgspec.UNSET
    true_rate_of: str | msgspec.UnsetType = msgspec.UNSET
    amounts: tuple[str, ...] | msgspec.UnsetType = msgspec.UNSET
    averages: tuple[str, ...] | msgspec.UnsetType = msgspec.UNSET
    test_rows: Condition | msgspec.UnsetType = msgspec.UNSET
    classes: tuple[str, ...] | msgspec.UnsetType = msgspec.UNSET
    alpha_merge: Significance | msgspec.UnsetType = msgspec.UNSET
    alpha_split: Significance | msgspec.UnsetType = msgspec.UNSET
    min_samples_split: Positive | msgspec.UnsetType = msgspec.UNSET
    captions: dict[str, Caption] | msgspec.UnsetType = msgspec.UNSET

    @property
    def has_weights(self) -> bool:
        """Whether some rows count for more than others."""
        return bool(self.weight or self.sampling_weight or self.true_rate)

    @property
    def amount_columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*(self.amounts or ()), *(self.averages or ()))))

    @property
    def is_weighted(self) -> bool:
        """Whether some mistakes count for more than others."""
        return bool(self.costs or self.class_weight)

    def caption_of(self, name: str) -> Caption:
        return (self.captions or {}).get(name, NO_CAPTION)

    def captioned(self, captions: dict[str, Caption]) -> Settings:
        return msgspec.structs.replace(self, captions=captions or msgspec.UNSET)

    def grouped_by(self, name: str | None) -> Settings:
        return msgspec.structs.replace(self, group=name or msgspec.UNSET)

    def keeping_aim(self) -> Settings:
        """A stored tree's settings, for training again with no default in place of its aim."""
        return msgspec.structs.replace(self, aim=self.aim or "classes")

    def looking_for(self, outcome: str | None) -> Settings:
        """With the aim as a tree stores it. None is for naming the class."""
        aim = "rates" if outcome else msgspec.UNSET
        return msgspec.structs.replace(self, aim=aim, outcome=outcome or msgspec.UNSET)


def checked_settings(fields: dict[str, object]) -> Settings:
    try:
        return msgspec.convert(fields, Settings)
    except msgspec.ValidationError as error:
        cause = str(error).replace("`$.", "`")
        raise InputError("A training option is not valid: %(cause)s", cause=cause) from error
