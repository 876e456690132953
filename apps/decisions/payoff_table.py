"""The grid in which a user says what each action pays for each class."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from urllib.parse import urlencode

from django.http import QueryDict
from django.utils.translation import gettext as _

from treeweb.engine.decisions.amounts import linear_payoff
from treeweb.engine.decisions.from_tree import MAX_ACTIONS, Action
from treeweb.engine.decisions.modelling.fields import stored_name
from treeweb.engine.errors import InputError


@dataclass
class Cell:
    name: str
    label: str
    text: str
    error: str = ""


@dataclass
class PayoffTable:
    """Keeps what was typed. A row left wholly empty is no action.

    A payoff may use the `columns`, as in "30% * bill - 10".
    """

    classes: Sequence[str]
    data: QueryDict
    columns: Sequence[str] = ()
    rows: list[tuple[str, list[Cell]]] = field(init=False)

    def __post_init__(self) -> None:
        names = self.data.getlist("action") or [_("Act"), _("Do nothing")]
        names += [""] * max(2 - len(names), "more" in self.data)
        self.rows = [
            (name, [self._cell(row, column) for column in range(len(self.classes))])
            for row, name in enumerate(names[:MAX_ACTIONS])
        ]

    def _cell(self, row: int, column: int) -> Cell:
        name = f"payoff-{row}-{column}"
        is_doing_nothing = row == 1 and "action" not in self.data
        return Cell(name, self.classes[column], self.data.get(name, "0" * is_doing_nothing))

    @property
    def is_submitted(self) -> bool:
        return "action" in self.data and "more" not in self.data

    @property
    def query(self) -> str:
        """The address's part that gives this table again."""
        cells = [(cell.name, cell.text) for _name, cells in self.rows for cell in cells]
        return urlencode([*(("action", name) for name, _cells in self.rows), *cells])

    @property
    def has_room(self) -> bool:
        return len(self.rows) < MAX_ACTIONS

    def actions(self) -> list[Action]:
        """Marks each cell that is no number, and raises the first one's error."""
        used = [(name, cells) for name, cells in self.rows if name or any(c.text for c in cells)]
        actions = [self._action(name, cells) for name, cells in used]
        if errors := [cell.error for _name, cells in used for cell in cells if cell.error]:
            raise InputError("%(problem)s", problem=errors[0])
        return actions

    def _action(self, name: str, cells: list[Cell]) -> Action:
        payoffs, margins = zip(*(_payoff(cell, self.columns) for cell in cells), strict=True)
        used = dict.fromkeys(column for each in margins for column in each)
        by_column = {column: [each.get(column, 0.0) for each in margins] for column in used}
        return Action(stored_name(name), payoffs, by_column)


def _payoff(cell: Cell, columns: Sequence[str]) -> tuple[float, dict[str, float]]:
    try:
        if not cell.text.strip():
            raise InputError("Enter a payoff in every cell; 0 if there is none.")
        return linear_payoff(cell.text, columns)
    except InputError as error:
        cell.error = str(error)
        return 0.0, {}
