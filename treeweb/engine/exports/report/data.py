"""The report's account of the rows and columns behind the tree."""

from treeweb.engine.exports.pdf.blocks import Block, Bullets, Grid, Heading, Paragraph
from treeweb.engine.i18n import format_number
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.fallback_routes import preparation_sentences
from treeweb.engine.trees.quality.wording import choice_words
from treeweb.engine.trees.tree import Tree

MOST_COLUMNS_LISTED = 60


def data_blocks(tree: Tree) -> list[Block]:
    facts = [
        (_("Column to predict"), tree.target.caption),
        (_("Method"), _method(tree)),
        (_("Training rows"), format_number(tree.root.rows)),
    ]
    if aside := tree.root.aside_rows:
        facts.append((_("Rows set aside for testing"), format_number(aside)))
    if tree.blank_targets:
        facts.append((_("Rows left out for a blank target"), format_number(tree.blank_targets)))
    if tree.used_columns:
        facts.append(
            (_("Columns that the tree uses"), _some(list(map(tree.caption, tree.used_columns))))
        )
    if unused := [
        tree.caption(c.name) for c in tree.columns if c.name not in set(tree.used_columns)
    ]:
        facts.append((_("Columns offered but not needed"), _some(unused)))
    blocks: list[Block] = [Heading(_("Appendix: the data")), Grid((), facts, "ll", (150, -1))]

    if steps := preparation_sentences(tree):
        blocks += [Heading(_("Preparation"), 2), Bullets(steps)]
    if reasons := [(name, str(reason)) for name, reason in tree.left_out.items()]:
        blocks.append(Heading(_("Columns left out"), 2))
        listed, rest = reasons[:MOST_COLUMNS_LISTED], reasons[MOST_COLUMNS_LISTED:]
        blocks.append(Grid((_("Column"), _("Why")), listed, "ll", (150, -1)))
        if rest:
            names = _some([name for name, _reason in rest])
            blocks.append(Paragraph(_("Also left out: %(names)s.") % {"names": names}, "note"))
    return blocks


def _method(tree: Tree) -> str:
    if tree.is_just_refreshed:
        return _("Counted on new rows")
    if tree.hand_edited:
        return _("Built or edited by hand")
    names = {
        "auto": _("Automatic"),
        "cart": "CART",
        "chaid": "CHAID",
        "c45": "C4.5",
        "id3": "ID3",
        "threshold-id3": _("ID3 with thresholds"),
    }
    name = names[tree.settings.method]
    return ", ".join([name, *choice_words(tree.settings)])


def _some(names: list[str]) -> str:
    listed, rest = ", ".join(names[:MOST_COLUMNS_LISTED]), len(names) - MOST_COLUMNS_LISTED
    return f"{listed}, … (+{format_number(rest)})" if rest > 0 else listed
