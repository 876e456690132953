"""The profile's terms in the reader's words."""

from treeweb.engine.i18n import pgettext
from treeweb.engine.profiling.verdict import Finding
from treeweb.engine.tables.values import Kind


def kind_name(kind: Kind) -> str:
    return {
        "number": pgettext("type of a column", "number"),
        "category": pgettext("type of a column", "category"),
        "date": pgettext("type of a column", "date"),
    }[kind]


def strength_name(share: float, within_chance: bool) -> str:
    """How much a column tells, from the share of entropy or of variance that it accounts for."""
    if not share:
        return pgettext("how much a column tells", "nothing")
    if within_chance:
        return pgettext("how much a column tells", "could be luck")
    if share < 0.01:
        return pgettext("how much a column tells", "very little")
    if share < 0.05:
        return pgettext("how much a column tells", "a little")
    if share < 0.2:
        return pgettext("how much a column tells", "a fair amount")
    return pgettext("how much a column tells", "a lot")


def finding_name(finding: Finding) -> str:
    return {
        "empty": pgettext("advice on a column", "empty"),
        "constant": pgettext("advice on a column", "constant"),
        "identifier": pgettext("advice on a column", "identifier"),
        "name": pgettext("advice on a column", "names"),
        "text": pgettext("advice on a column", "free text"),
        "repeat": pgettext("advice on a column", "repeat"),
        "leak": pgettext("advice on a column", "likely leak"),
    }[finding]
