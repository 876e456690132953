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
