"""The worked solution: the calculation at every node of a small tree, in order, as a PDF."""

from collections.abc import Iterable, Iterator
from itertools import groupby

import numpy as np

from treeweb.engine.errors import InputError
from treeweb.engine.exports.pdf import blocks as pdf
from treeweb.engine.exports.pdf.render import Paper, render_pdf
from treeweb.engine.exports.report.as_pdf import tree_pages
from treeweb.engine.exports.report.report import Report
from treeweb.engine.exports.working import choice_step, cut_step, node_step, split_steps
from treeweb.engine.exports.working.choice import score_name
from treeweb.engine.exports.working.parts import Formula, Part, Step, Table, Words
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.extraction import tree_rules
from treeweb.engine.rules.wording import Wording, branch_text, path_text, shown_value
from treeweb.engine.splits.sample import Sample
from treeweb.engine.tables.table import Column
from treeweb.engine.trees.editing.scorer import Scorer
from treeweb.engine.trees.editing.scores import ScoredSplit
from treeweb.engine.trees.editing.suggesting import Search, suggest_splits
from treeweb.engine.trees.prediction import rows_at
from treeweb.engine.trees.tree import Node, Tree

# Beyond these nobody checks a calculation by hand.
MOST_SPLITS, MOST_COLUMNS, MOST_LEAVES = 20, 12, 60
# A table of this size is printed, so that the solution stands by itself.
ROWS_PRINTED, COLUMNS_PRINTED = 40, 8
_LINES_KEPT_TOGETHER = 24


def is_of_textbook_size(tree: Tree) -> bool:
    splits, leaves = len(tree.nodes) - len(tree.leaves), len(tree.leaves)
    return splits <= MOST_SPLITS and leaves <= MOST_LEAVES and len(tree.columns) <= MOST_COLUMNS


def worked_solution(tree: Tree, sample: Sample, title: str = "", paper: Paper = "a4") -> bytes:
    """It names values of the rows, so it is for those who may see them."""
    if not is_of_textbook_size(tree):
        raise InputError(
            "A worked solution is for a tree of up to %(splits)s splits, %(leaves)s leaves and "
            "%(columns)s columns. For a larger one, the studio shows the working node by node.",
            splits=MOST_SPLITS,
            leaves=MOST_LEAVES,
            columns=MOST_COLUMNS,
        )
    if not np.allclose(sample.sums(sample.train_rows), tree.root.sums):
        raise InputError("These are not the rows that the tree was trained on.")
    search, wording = Search.of(tree), Wording(tree)
    worked = [node for node in tree.nodes if node.split] or [tree.root]
    numbers = {node.id: number for number, node in enumerate(worked, 1)}
    rules, said = tree_rules(tree), set[str]()
    blocks = [
        *_task(tree, sample, search),
        *(block for node in worked for block in _node(tree, sample, node, search, numbers, said)),
        *tree_pages(Report.of(rules), paper),
        pdf.Heading(_("Rules")),
        pdf.Grid((), [[str(r.number), rules.sentence(r, wording)] for r in rules.rules], "rl"),
    ]
    return render_pdf(title or tree.target.caption, blocks, _("Worked solution"), paper)


def _task(tree: Tree, sample: Sample, search: Search) -> Iterator[pdf.Block]:
    words = _(
        "The tree predicts “%(target)s” from %(size)s. At each node every column is tried, and "
        "they are compared by this measure: %(measure)s. Figures are rounded only where printed."
    )
    yield pdf.Paragraph(
        words
        % {
            "target": tree.target.caption,
            "size": tree.target.size_text(tree.root),
            "measure": score_name(search.order, not tree.classes),
        }
    )
    weights = [name for name in (tree.settings.weight, tree.settings.sampling_weight) if name]
    table = sample.table.select((*sample.columns, sample.target, *weights)).take(sample.train_rows)
    is_row_for_row = sample.origin is None or not len(sample.aside_rows)
    if len(table) <= ROWS_PRINTED and len(table.columns) <= COLUMNS_PRINTED and is_row_for_row:
        lines = [*zip(*map(_cells, table.columns), strict=True)]
        yield pdf.Grid(table.names, lines, "l" * len(table.columns))


def _cells(column: Column) -> list[str]:
    if column.kind == "category":
        return column.texts()
    # The text of a float32 is the number that was in the file.
    return ["" if np.isnan(x) else shown_value(column.kind, float(str(x))) for x in column.data]


def _node(
    tree: Tree, sample: Sample, node: Node, search: Search, numbers: dict[int, int], said: set[str]
) -> Iterator[pdf.Block]:
    rows, order = rows_at(tree, node.id, sample.table, sample.train_rows), search.order
    ranked = suggest_splits(sample, rows, search)
    heading = _("Step %(number)s: %(rows)s") % {
        "number": numbers[node.id],
        "rows": path_text(tree, node.id),
    }
    yield pdf.Heading(heading)
    yield from _set(node_step(tree, node.train, order).parts, said)

    def working(scored: ScoredSplit, title: str) -> Iterator[pdf.Block]:
        cut = None if scored.grouping else cut_step(tree, sample, rows, scored.split, order)
        steps: list[Step] = [*filter(None, [cut]), *split_steps(tree, scored, order)]
        heading = pdf.Heading(title % {"column": tree.caption(scored.split.column)}, 2)
        blocks = [heading, *_set((part for step in steps for part in step.parts), said)]
        lines = sum(len(block.rows) + 1 for block in blocks if isinstance(block, pdf.Grid))
        yield from [pdf.Together(blocks)] if lines <= _LINES_KEPT_TOGETHER else blocks

    for scored in sorted(ranked, key=lambda each: sample.columns.index(each.split.column)):
        yield from working(scored, _("Trying “%(column)s”"))
    if len(ranked) > 1:
        choice = choice_step(tree, ranked, order)
        yield pdf.Together([pdf.Heading(choice.title, 2), *_set(choice.parts, said)])
    if not node.split:
        yield pdf.Paragraph(_leaf(tree, node), "notice")
        return
    verdict = _("So this node is split by “%(column)s”.")
    if not ranked or ranked[0].split != node.split:
        verdict = _(
            "The tree splits this node by “%(column)s”, which is not the split above that scores "
            "best. It was chosen by hand, or for how the whole tree does."
        )
        if all(each.split != node.split for each in ranked):
            own = Scorer(sample, rows, order).scored(
                node.split, sample.branch_sums(node.split, rows)
            )
            yield from working(own, _("The tree’s own split by “%(column)s”"))
    column, name = tree.column_by_name[node.split.column], tree.caption(node.split.column)
    lines = [
        [branch_text(node.split, branch, column, 6), _next(tree, tree.by_id[child], numbers)]
        for branch, child in enumerate(node.children)
    ]
    notice = pdf.Paragraph(verdict % {"column": name}, "notice")
    yield pdf.Together([notice, pdf.Grid([name, _("What follows")], lines, "ll", [-1, -2.5])])


def _next(tree: Tree, node: Node, numbers: dict[int, int]) -> str:
    if not node.split:
        return _leaf(tree, node)
    words = {"size": tree.target.size_text(node), "number": numbers[node.id]}
    return _("%(size)s, still mixed: see step %(number)s.") % words


def _leaf(tree: Tree, node: Node) -> str:
    target = tree.target
    if not node.rows:
        words = _("No rows: a leaf that predicts %(prediction)s.")
    elif target.is_pure(node):
        words = _("%(size)s, all alike: a leaf that predicts %(prediction)s.")
    else:
        words = _("%(size)s, not split further: a leaf that predicts %(prediction)s.")
    return words % {"size": target.size_text(node), "prediction": target.prediction_text(node)}


def _set(parts: Iterable[Part], said: set[str]) -> Iterator[pdf.Block]:
    """An explanation is given once, and then added to those `said`. Formulas that follow one
    another share a table, so that their results line up."""
    new = (part for part in parts if not (isinstance(part, Words) and part.text in said))
    for _kind, run in groupby(new, key=type):
        formulas: list[Formula] = []
        for part in run:
            match part:
                case Words():
                    said.add(part.text)
                    yield pdf.Paragraph(part.text, "note")
                case Table():
                    align = "l" + "r" * (len(part.header) - 1)
                    strong = [] if part.chosen is None else [part.chosen]
                    yield pdf.Grid(
                        part.header, part.rows, align, [-2, *[-1] * len(align[1:])], strong=strong
                    )
                case Formula():
                    formulas.append(part)
        if formulas:
            lines = [[each.name, " ".join(each.terms), f"= {each.result}"] for each in formulas]
            answers = [place for place, each in enumerate(formulas) if each.is_answer]
            yield pdf.Grid((), lines, "llr", [-1, -3, 0], strong=answers)
