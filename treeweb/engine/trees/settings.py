"""What the user chose when training. Saved with the tree."""

from typing import Annotated, Literal

import msgspec

from treeweb.engine.errors import InputError
from treeweb.engine.tables.steps import Step

Method = Literal["auto", "cart", "c45", "id3", "threshold-id3"]
Aim = Literal["rates", "classes"]
Criterion = Literal["gini", "entropy"]
Positive = Annotated[int, msgspec.Meta(ge=1)]


class Settings(msgspec.Struct, frozen=True):
    """None leaves a choice to the method.

    `columns` are the inputs, named as they are after `steps`. `set_aside` is the stratified share
    of the rows that training never sees. `class_weight` is "balanced" or a weight by class label;
    `costs[actual][predicted]` is what that mistake costs, 1 where it is not given. `blank_markers`
    are the cells that the user had read as blank; they are read so again when rows are scored.
    Rows with one value of the column `group` are set aside and folded together.

    A tree whose `aim` is "rates" tells how likely the class `outcome` is. A stored tree with no aim
    names the class; in a request for training, no aim leaves the choice to `aims`.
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

    @property
    def is_weighted(self) -> bool:
        """Whether some mistakes count for more than others."""
        return bool(self.costs or self.class_weight)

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
