"""What the report's rules leave to be looked up: blanks, new values and long lists."""

from treeweb.engine.exports.pdf.blocks import Block, Grid, Heading, Paragraph
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.fallback_routes import fallback_routes, number_spans
from treeweb.engine.rules.rule import RuleSet
from treeweb.engine.rules.value_lists import ValueLists


def fallback_blocks(rule_set: RuleSet) -> list[Block]:
    def rules(numbers: list[int] | None) -> str:
        return _("as the rules say") if numbers is None else number_spans(numbers) or _("no rule")

    rows = [
        (name, rules(blank), rules(unseen)) for name, blank, unseen in fallback_routes(rule_set)
    ]
    header = (_("Column"), _("Rules that let a blank pass"), _("Rules that let a new value pass"))
    note = _("Only the rules that test the column are named.")
    table = Grid(header, rows, "lll", (150, -1, -1), note)
    return [Heading(_("Blanks and new values"), 2), table] if rows else []


def value_lists(lists: ValueLists) -> list[tuple[str, str]]:
    """Each list's title and its values."""
    title = _("List %(number)s: %(column)s")
    return [
        (title % {"number": n, "column": name}, " · ".join(values)) for n, name, values in lists
    ]


def list_blocks(lists: ValueLists) -> list[Block]:
    blocks: list[Block] = []
    for title, values in value_lists(lists):
        blocks += [Heading(title, 2), Paragraph(values, "note")]
    return [Heading(_("Lists of values")), *blocks] if blocks else []
