"""A one-stage model from a sheet with a row for each outcome of each option."""

import math
import re
import unicodedata
from dataclasses import dataclass, replace
from pathlib import Path

from treeweb.engine.decisions.fields import percent_text, shown_number, stored_name, stored_number
from treeweb.engine.decisions.formulas import is_number
from treeweb.engine.decisions.model import Goal, Model, Node, check_model, check_size
from treeweb.engine.errors import InputError
from treeweb.engine.i18n import gettext as _
from treeweb.engine.tables.options import ReadingOptions
from treeweb.engine.tables.reading import Reading, read_columns
from treeweb.engine.tables.values import number_text, spelling_key

# Headers without case, accents, punctuation or a unit in brackets, the most telling first.
_HEADERS = {
    "option": "option, options, alternative, choice, decision, action, strategy, investment, "
    "project, phuong an, lua chon, quyet dinh, phuong an dau tu, dau tu, du an",
    "probability": "probability, probabilities, prob, chance, likelihood, p, xac suat, kha nang",
    "payoff": "payoff, pay off, payoffs, net payoff, profit, net profit, gain, return, npv, value, "
    "loi nhuan, lai lo, loi ich, tien loi, thu hoach, gia tri",
    "cost": "cost, costs, total cost, chi phi",
    "outcome": "outcome, outcomes, state, scenario, case, result, "
    "ket qua, ket cuc, tinh huong, trang thai, kich ban, truong hop",
    "stake": "stake, capital, amount invested, von, von dau tu, tien von, tien dau tu",
    "event": "event, uncertainty, su kien, bien co",
}
_UNIT = re.compile(r"[(\[].*?[)\]]")


@dataclass(frozen=True)
class _Row:
    """Numbers are in their stored form."""

    number: int
    option: str
    outcome: str
    event: str
    probability: str
    payoff: str
    stake: str


def read_sheet(path: str | Path, options: ReadingOptions | None = None) -> tuple[Model, list[str]]:
    """The model and warnings. A cell that is no number stays in it as typed, to be marked."""
    as_text = read_columns(path, {}, options=options)
    check_size(len(as_text.row_numbers))
    assert as_text.cells is not None
    columns, goal = _find_columns(as_text.cells.column_names)
    numeric = [columns[role] for role in ("probability", "payoff", "stake") if role in columns]
    reading = read_columns(path, dict.fromkeys(numeric, "number"), options=options)
    by_option = _group(_rows(reading, columns))
    warnings = [str(note) for note in as_text.report.warnings]
    if unused := [name for name in as_text.cells.column_names if name not in columns.values()]:
        text = _("These columns play no part in the result: %(names)s.")
        warnings.append(text % {"names": ", ".join(unused[:12])})
    return check_model(Model(goal=goal, nodes=tuple(_nodes(by_option)))), warnings


def _header_key(name: str) -> str:
    letters = unicodedata.normalize("NFKD", _UNIT.sub("", name).casefold().replace("đ", "d"))
    return " ".join(re.findall("[a-z]+", letters.encode("ascii", "ignore").decode()))


def _find_columns(names: list[str]) -> tuple[dict[str, str], Goal]:
    columns = {}
    for role, headers in _HEADERS.items():
        for header in headers.split(", "):
            found = [name for name in names if _header_key(name) == header]
            if len(found) > 1:
                raise InputError(
                    "The columns “%(first)s” and “%(second)s” mean the same. Remove or rename one.",
                    first=found[0],
                    second=found[1],
                )
            if found:
                columns[role] = found[0]
                break
    if "payoff" in columns and "cost" in columns:
        raise InputError(
            "The sheet has both “%(payoff)s” and “%(cost)s”. Subtract the cost from the payoffs "
            "and remove its column, or name it “stake” if the payoffs are already net.",
            payoff=columns["payoff"],
            cost=columns["cost"],
        )
    goal: Goal = "cost" if "cost" in columns else "gain"
    if goal == "cost":
        columns["payoff"] = columns.pop("cost")
    if missing := [role for role in ("option", "probability", "payoff") if role not in columns]:
        raise InputError(
            "The sheet has no column named %(missing)s. It needs a row for each outcome, under "
            "the headers option, outcome, probability and payoff. Its columns are: %(found)s.",
            missing=", ".join(missing),
            found=", ".join(names[:12]),
        )
    return columns, goal


def _rows(reading: Reading, columns: dict[str, str]) -> list[_Row]:
    def texts(role: str) -> list[str]:
        assert reading.cells is not None
        if role not in columns:
            return [""] * len(reading.row_numbers)
        return [stored_name(cell or "") for cell in reading.cells[columns[role]].to_pylist()]

    def numbers(role: str) -> list[str]:
        if role not in columns:
            return texts(role)
        values = reading.table[columns[role]].data.tolist()
        return [_stored(value, text) for value, text in zip(values, texts(role), strict=True)]

    fields = (
        *map(texts, ("option", "outcome", "event")),
        *map(numbers, ("probability", "payoff", "stake")),
    )
    rows = [_Row(*cells) for cells in zip(reading.row_numbers.tolist(), *fields, strict=True)]
    return [row for row in rows if row.option or row.outcome or row.probability or row.payoff]


def _stored(value: float, text: str) -> str:
    if math.isnan(value):
        return stored_number(text)
    return percent_text(value) if "%" in text else number_text(value)


def _group(rows: list[_Row]) -> list[list[_Row]]:
    """A row with no option continues the one above, as under a merged cell."""
    groups: dict[str, list[_Row]] = {}
    current = None
    for row in rows:
        if row.option:
            current = groups.setdefault(spelling_key(row.option), [])
        if current is None:
            raise InputError("Row %(row)s does not name its option.", row=str(row.number))
        current.append(row)
    return [_as_shares(_outcomes(group)) for group in groups.values()]


def _outcomes(rows: list[_Row]) -> list[_Row]:
    heading, *below = rows
    if below and not (heading.outcome or heading.probability or heading.payoff):
        rows = [replace(below[0], option=heading.option, stake=heading.stake), *below[1:]]
    for row in rows:
        if not row.payoff:
            raise InputError(
                "Row %(row)s has no payoff. Enter 0 if there is none.", row=str(row.number)
            )
    return rows


def _as_shares(rows: list[_Row]) -> list[_Row]:
    """Probabilities that add up to 100 can only be percentages."""
    plain = [row.probability for row in rows if is_number(row.probability)]
    if len(plain) < len(rows) or "%" in "".join(plain):
        return rows
    if not math.isclose(sum(map(float, plain)), 100, rel_tol=1e-6):
        return rows
    return [replace(row, probability=f"{row.probability}%") for row in rows]


def _nodes(options: list[list[_Row]]) -> list[Node]:
    nodes = [Node(0, "decision")]
    for rows in options:
        first, option_id = rows[0], len(nodes)
        stake = next((row.stake for row in rows if row.stake), "")
        note = _("Stake: %(amount)s") % {"amount": shown_number(stake)} if stake else ""
        if len(rows) == 1 and first.probability in ("", "1", "100%"):
            nodes.append(Node(option_id, "end", 0, first.option, payoff=first.payoff, note=note))
            continue
        event = next((row.event for row in rows if row.event), "")
        nodes.append(Node(option_id, "chance", 0, first.option, name=event, note=note))
        nodes += [
            Node(number, "end", option_id, row.outcome, row.probability, row.payoff)
            for number, row in enumerate(rows, option_id + 1)
        ]
    return nodes
