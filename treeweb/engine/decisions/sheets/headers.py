"""What the columns of a sheet of options mean, judged from their headers."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import product

from treeweb.engine.errors import InputError
from treeweb.engine.i18n import gettext as _
from treeweb.engine.tables.values import listed

NAMES_SHOWN = 12
# Without case, accents, punctuation or a unit in brackets, the most telling first.
_HEADERS = {
    "probability": "probability, probabilities, prob, chance, likelihood, p, xac suat, kha nang",
    "stake": "stake, capital, amount invested, von, von dau tu, tien von, tien dau tu",
    "cost": "cost, costs, total cost, loss, damage, chi phi, thiet hai, ton that",
    "payoff": "payoff, pay off, payoffs, net payoff, profit, net profit, profit loss, gain loss, "
    "gain, return, npv, value, revenue, income, sales, benefit, loi nhuan, lai lo, loi ich, "
    "tien loi, thu hoach, gia tri, doanh thu, thu nhap",
    "outcome": "outcome, outcomes, state, scenario, case, result, "
    "ket qua, ket cuc, tinh huong, trang thai, kich ban, truong hop",
    "option": "option, options, alternative, alternatives, choice, decision, action, strategy, "
    "investment, project, phuong an, lua chon, quyet dinh, phuong an dau tu, dau tu, du an",
    "event": "event, uncertainty, su kien, bien co",
}
_UNIT = re.compile(r"[(\[].*?[)\]]")
# Words that leave a header's meaning as it is. With any other, "Cost" can become "Cost saved".
_FILLER = re.compile(
    r"\b(name|description|estimated|projected|possible|annual|yearly|monthly|total|net|amount|"
    r"of (outcome|occurrence|occurring|nature)|per (year|month)|in|k|m|usd|eur|gbp|vnd|percent|"
    r"ten|cac|muc|tong|rong|du kien|uoc tinh|xay ra|thu duoc|hang nam|nghin|trieu|ty|dong)\b"
)


def header_key(name: str) -> str:
    letters = unicodedata.normalize("NFKD", _UNIT.sub("", name).casefold().replace("đ", "d"))
    return " ".join(re.findall("[a-z]+", letters.encode("ascii", "ignore").decode()))


def means(text: str, role: str) -> bool:
    return header_key(text) in _HEADERS[role].split(", ")


def is_header(text: str) -> bool:
    return any(means(text, role) for role in _HEADERS)


def unused_columns(names: Sequence[str]) -> list[str]:
    """A warning, if there are any."""
    text = _("These columns play no part in the result: %(names)s.")
    return [text % {"names": listed(names, NAMES_SHOWN)}] if names else []


def find_columns(names: Sequence[str]) -> dict[str, str]:
    """Each role's column. A header with no word to spare goes before one such as "Annual cost"."""
    columns: dict[str, str] = {}
    exact = {name: header_key(name) for name in names}
    loose = {name: " ".join(_FILLER.sub("", key).split()) for name, key in exact.items()}
    for keys, (role, headers) in product((exact, loose), _HEADERS.items()):
        alike = ([name for name in names if keys[name] == h] for h in headers.split(", "))
        if role not in columns and (found := next(filter(None, alike), None)):
            columns[role] = only_column(found)
    return columns


def only_column(names: list[str]) -> str:
    if len(names) > 1:
        raise InputError(
            "The columns “%(first)s” and “%(second)s” mean the same. Remove or rename one.",
            first=names[0],
            second=names[1],
        )
    return names[0]
