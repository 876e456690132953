"""The second question: the totals of every node of a tree, on all rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from msgspec.structs import replace

from treeweb.engine.errors import InputError
from treeweb.engine.i18n import message
from treeweb.engine.progress import Progress, no_progress
from treeweb.engine.scoring.inputs import known_inputs
from treeweb.engine.scoring.scores import score_table
from treeweb.engine.sources.database import SourceError
from treeweb.engine.sources.engines.embedded import DuckDB
from treeweb.engine.sources.relation import Pieces, local_engine, schema_of
from treeweb.engine.sources.routing import Router, Unwritable
from treeweb.engine.sources.sampling import set_aside_sql
from treeweb.engine.sources.source import Source
from treeweb.engine.splits.totals import Totals
from treeweb.engine.tables.steps import source_columns
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.trees.sampling import weights_of
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.tree import Node, Tree

_BLANK, _UNKNOWN = -1, -2


@dataclass(frozen=True)
class Tally:
    """The one aggregate behind every figure. Its rows have the columns v0, v1 and so on: a leaf's
    position, a class, whether the row is set aside, how many rows it stands for, and `numbers`."""

    tree: Tree

    @property
    def numbers(self) -> list[str]:
        settings = self.tree.settings
        target = settings.target if self.tree.number else ""
        names = (settings.weight, settings.sampling_weight, target, *settings.amount_columns)
        return [name for name in dict.fromkeys(names) if name]

    def _figures(self) -> list[str]:
        """Rows, rows with a bad weight, weight, squares, a number's two sums, and the amounts."""
        settings, column = self.tree.settings, {n: f"v{4 + i}" for i, n in enumerate(self.numbers)}
        cases, sampling = (
            column[n] if n else "1" for n in (settings.weight, settings.sampling_weight)
        )
        weight = f"v3 * {cases} * {sampling}"
        is_good = f"{cases} >= 0 AND {cases} = FLOOR({cases}) AND {sampling} >= 0"
        figures = [f"CASE WHEN {weight} > 0 THEN v3 ELSE 0 END"]
        figures += [f"CASE WHEN {is_good} THEN 0 ELSE 1 END", weight, f"{weight} * {sampling}"]
        if self.tree.number:
            distance = f"({column[settings.target]} - ({self.tree.number.offset:.17e}))"
            figures += [f"{weight} * {distance}", f"{weight} * {distance} * {distance}"]
        for name in settings.amount_columns:
            amount = column[name]
            figures += [f"{weight} * {amount}", f"CASE WHEN {amount} IS NOT NULL THEN {weight} END"]
        return figures

    def query(self, rows: str, as_double: str) -> str:
        sums = ", ".join(as_double.format(f"COALESCE(SUM({x}), 0)") for x in self._figures())
        return f"SELECT v0, v1, v2, {sums} FROM ({rows}) routed GROUP BY v0, v1, v2"

    @property
    def types(self) -> list[pa.DataType]:
        return [pa.int64()] * 3 + [pa.float64()] * len(self._figures())

    def in_memory(
        self, engine: DuckDB, table: Table, aside: np.ndarray, weights: np.ndarray | None = None
    ) -> Pieces:
        """For rows that are read but not yet prepared."""
        tree, scores = self.tree, score_table(self.tree, table)
        target = scores.table[tree.settings.target]
        if tree.number:
            classes = np.where(target.is_blank(), _BLANK, 0)
        else:
            target, index = target.as_category(), {label: i for i, label in enumerate(tree.classes)}
            classes = np.array([*(index.get(x, _UNKNOWN) for x in target.labels), _BLANK])[
                target.data
            ]
        if test := tree.settings.test_rows:
            aside = test.matches(scores.table[test.column])
        each = np.ones(len(table)) if weights is None else weights
        numbers = (scores.table[name].data.astype(float) for name in self.numbers)
        columns = [scores.positions, classes, aside.astype(np.int8), each, *numbers]
        rows = pa.table({f"v{n}": pa.array(c, from_pandas=True) for n, c in enumerate(columns)})
        outside = np.any([np.zeros(len(table), bool), *scores.outside.values()], axis=0)
        engine.hold("tallied", rows.filter(~outside))
        query = self.query("SELECT * FROM tallied", engine.spellings["as double"])
        return engine.ask(query, schema_of(self.types))

    def added_up(self, answers: Iterator[pa.Table]) -> tuple[np.ndarray, int]:
        """The figures as (nodes, 2 sides, classes, figures), and the rows with a blank target."""
        tree = self.tree
        figures = np.zeros((len(tree.nodes), 2, max(len(tree.classes), 1), len(self._figures())))
        blanks = 0.0
        for answer in answers:
            leaves, classes, sides, *sums = (column.to_numpy() for column in answer.columns)
            found, known = np.column_stack(sums), classes >= 0
            if found[classes == _UNKNOWN, 0].any():
                raise SourceError(
                    "“%(name)s” now has a value that the tree does not know. Fetch the dataset "
                    "again and build a new tree.",
                    name=tree.settings.target,
                )
            blanks += found[classes == _BLANK, 0].sum()
            np.add.at(figures, (leaves[known], sides[known], classes[known]), found[known])
        if wrong := int(figures[..., 1].sum()):
            raise InputError(
                "The weight “%(name)s” is blank, negative or no count of cases in some rows "
                "(rows: %(count)s). Give them a weight, or 0 to leave them out.",
                name=tree.settings.weight or tree.settings.sampling_weight or "",
                count=wrong,
            )
        for position, node in reversed(list(enumerate(tree.nodes))):
            for child in node.children:
                figures[position] += figures[tree.positions[child]]
        return _at_true_rate(tree, figures), round(blanks)


def _at_true_rate(tree: Tree, figures: np.ndarray) -> np.ndarray:
    settings = tree.settings
    if not (settings.true_rate and settings.true_rate_of):
        return figures
    # As for a table with one row for each class, which stands for all the rows of that class.
    classes = Column.from_codes("class", np.arange(len(tree.classes)), tree.classes)
    weights = figures[0, :, :, 2].sum(axis=0).clip(1e-300)
    table = Table((classes, Column("weight", "number", weights)))
    wanted = Settings("class", (), true_rate=settings.true_rate, true_rate_of=settings.true_rate_of)
    factors = weights_of(table, table, replace(wanted, sampling_weight="weight")).sampling / weights
    figures[..., 2:] *= factors[:, None]
    figures[..., 3] *= factors
    return figures


def totals_of(tree: Tree, figures: np.ndarray, quantiles: tuple[float, ...] = ()) -> Totals:
    """From one node's figures on one side, (classes, figures)."""
    settings, rows = tree.settings, round(figures[:, 0].sum())
    is_sampled = bool(settings.sampling_weight or settings.true_rate)
    if tree.number:
        sums, amounts = figures[0, [2, 4, 5]].tolist(), figures[:, 6:]
    else:
        weights, amounts = figures[:, 2], figures[:, 4:]
        sums = (weights if is_sampled else weights.round().astype(np.int64)).tolist()
    squares = float(figures[:, 3].sum()) if is_sampled else 0.0
    return Totals(
        rows, tuple(sums), squares, tuple(amounts.T.ravel().tolist()), quantiles * bool(rows)
    )


def with_figures(tree: Tree, figures: np.ndarray) -> Tree:
    """The tree with these totals, and with the classes that they give where the user chose none."""
    has_aside = figures[0, 1, :, 0].any()
    nodes = [
        node.with_totals(
            totals_of(tree, own[0], node.quantiles),
            totals_of(tree, own[1]) if has_aside else Totals(),
        )
        for node, own in zip(tree.nodes, figures, strict=True)
    ]
    return relabelled(tree, nodes)


def relabelled(tree: Tree, nodes: Sequence[Node]) -> Tree:
    target, labelled = tree.target_over(nodes[0].train), dict[int, Node]()
    for node in nodes:
        above = labelled[tree.parents[node.id][0].id].label if node.id in tree.parents else None
        label = node.label if node.label_fixed else target.best_label(node.train, above)
        labelled[node.id] = replace(node, label=label)
    return replace(tree, nodes=tuple(labelled.values()))


def counted(tree: Tree, source: Source, progress: Progress = no_progress) -> Tree:
    """The same splits, with every figure but a number's quantiles counted on all the rows."""
    source.know(
        info
        for info in known_inputs(tree)
        if info.name != tree.settings.target or info.name not in source.known
    )
    source.watch(progress, 0)
    tally = Tally(tree)
    try:
        answers = _in_sql(tally, source)
    except Unwritable:
        answers = _streamed(tally, source, progress)
    figures, blanks = tally.added_up(answers)
    if not figures[0, 0, :, 0].any():
        raise SourceError("No row of the source passes the filters and conditions.")
    reason = message("Some of its cells in the source cannot be read, and count as blank.")
    doubts = {name: reason for name in tree.used_columns if name in source.unreadable} | tree.doubts
    return replace(
        with_figures(tree, figures), blank_targets=blanks, doubts=doubts, estimated=False
    )


def _in_sql(tally: Tally, source: Source) -> Pieces:
    tree, settings = tally.tree, tally.tree.settings
    router = Router(source, settings.steps)
    leaf, relation = router.leaf(tree)
    if tree.number:
        classes = f"CASE WHEN {router.number(settings.target)} IS NULL THEN {_BLANK} ELSE 0 END"
    else:
        classes = router.class_of(settings.target, tree.classes, _BLANK, _UNKNOWN)
    aside = set_aside_sql(source, relation, settings)
    if settings.test_rows:
        aside = f"CASE WHEN {router.test(settings.test_rows)} THEN 1 ELSE 0 END"
    values = [leaf, classes, aside, "1", *map(router.number, tally.numbers)]
    rows = relation.select(values, *router.filters(), hashed=bool(settings.set_aside))
    return relation.ask(tally.query(rows, relation.database.spellings["as double"]), tally.types)


def _streamed(tally: Tally, source: Source, progress: Progress) -> Pieces:
    tree, settings, relation = tally.tree, tally.tree.settings, source.relation
    tested = [settings.test_rows.column] if settings.test_rows else []
    names = (*tree.used_columns, settings.target, *tally.numbers, *tested)
    found = map(source.find, (*names, *source_columns(settings.steps)))
    places = sorted({place for place in found if place is not None})
    engine, done = local_engine(relation.database), 0
    for piece in relation.cells(places, set_aside_sql(source, relation, settings)):
        if len(piece):
            table = source.read(piece, places).table
            yield from tally.in_memory(engine, table, piece[len(places)].to_numpy())
        source.watch(progress, min((done := done + len(piece)) / source.rows, 1))
