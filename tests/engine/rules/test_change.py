import math

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace

from tests.months import month
from treeweb.engine import read_table
from treeweb.engine.errors import InputError
from treeweb.engine.rules import change_wording
from treeweb.engine.rules.change import change_of
from treeweb.engine.rules.extraction import tree_rules
from treeweb.engine.rules.periods import periods
from treeweb.engine.splits.split import CutSplit, GroupSplit
from treeweb.engine.tables.conditions import Condition
from treeweb.engine.tables.formula_steps import formula_step
from treeweb.engine.tables.steps import FilterRows, MergeCategories
from treeweb.engine.trees.advised import Request, start_by_hand, train_tree
from treeweb.engine.trees.attaching import with_true_rate, without_filters
from treeweb.engine.trees.document import dump_tree, load_tree
from treeweb.engine.trees.editing.edits import split_node
from treeweb.engine.trees.editing.structure import with_nodes
from treeweb.engine.trees.refreshing import new_values, refresh
from treeweb.engine.trees.sampling import make_sample
from treeweb.engine.trees.settings import Settings

LEFT = Settings("Left", ("Age", "Plan", "Bill"), set_aside=0.25)
BY_PLAN = GroupSplit("Plan", (("Basic",), ("Max", "Plus")), 1, 1)


@pytest.fixture
def table_of(tmp_path):
    def read(frame):
        frame.to_csv(tmp_path / "month.csv", index=False)
        return read_table(tmp_path / "month.csv")

    return read


def by_hand(table, settings=LEFT):
    """Three rules: young on Basic, other young, and older."""
    tree = start_by_hand(table, Request(settings))
    sample = make_sample(table, tree.settings)
    tree = split_node(tree, sample, 0, CutSplit("Age", (30,), 1))
    return split_node(tree, sample, tree.root.children[0], BY_PLAN)


def refreshed(tree, table, **options):
    return load_tree(dump_tree(refresh(tree, table, **options).tree))


KINDS = {
    "rates": LEFT,
    "classes": Settings("Plan", ("Age", "Bill"), method="cart", set_aside=0.25),
    "number": Settings("Bill", ("Age", "Plan"), set_aside=0.25, amounts=("Age",)),
    "cases": replace(LEFT, method="chaid", weight="w"),
    "weighted number": Settings("Bill", ("Age", "Plan"), method="chaid", sampling_weight="w"),
}


def random_month(seed, rows):
    rng = np.random.default_rng(seed)
    frame = month(seed, rows, young=rng.uniform(0.2, 0.7), basic_young_rate=rng.uniform(0.5, 0.9))
    return frame.assign(w=rng.integers(1, 5, rows), Bill=frame.Bill * rng.uniform(1, 3))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(3))
def test_the_same_rows_change_nothing(table_of, kind, seed):
    table = table_of(random_month(seed, 800))
    tree = train_tree(table, Request(KINDS[kind])).tree()
    again = refreshed(tree, table)
    assert len(tree.nodes) > 1
    assert (again.nodes, again.columns, again.settings) == (tree.nodes, tree.columns, tree.settings)
    change = change_of(again)
    assert (change.now - change.then, change.mix, change.within, change.stability) == (0, 0, 0, 0)
    assert not change.parts


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("rows", [12, 900])
@pytest.mark.parametrize("seed", range(3))
def test_mix_and_within_follow_their_definition_and_add_up(table_of, kind, seed, rows):
    tree = train_tree(table_of(random_month(seed, 800)), Request(KINDS[kind])).tree()
    change = change_of(refreshed(tree, table_of(random_month(seed + 100, rows))))
    mix = within = 0
    for each in change.segments:
        then = each.now.value if each.then.value is None else each.then.value
        now = then if each.now.value is None else each.now.value
        mix += (each.now.share - each.then.share) * (then + now) / 2
        within += (now - then) * (each.then.share + each.now.share) / 2
    assert (change.mix, change.within) == pytest.approx((mix, within), abs=1e-8)
    whole = pytest.approx(change.now - change.then, abs=1e-8)
    assert change.mix + change.within == whole
    assert sum(part.amount for part in change.parts) == whole
    assert math.isfinite(change.stability)
    assert sum(each.now.rows for each in change.segments) >= rows


def test_both_sides_are_the_files_own_figures(table_of):
    march, april = month(1), month(2, young=0.5, basic_young_rate=0.46)
    change = change_of(refreshed(by_hand(table_of(march)), table_of(april)))
    shares = []
    for frame, side in ((march, "then"), (april, "now")):
        rule = np.where(frame.Age >= 30, 2, frame.Plan != "Basic")
        counted = (frame.Left == "Yes").groupby(rule).agg(["size", "mean"])
        sides = [getattr(each, side) for each in change.segments]
        assert [(each.rows, each.value) for each in sides] == [*counted.itertuples(False, None)]
        shares.append(counted["size"] / len(frame))
    assert change.stability == pytest.approx(
        ((shares[1] - shares[0]) * np.log(shares[1] / shares[0])).sum()
    )
    assert [each.value_moved for each in change.segments] == [True, False, False]
    assert change_wording.part_sentences(change)[0].startswith(
        "Within Rule 1 (Age < 30 and Plan is Basic) it went from"
    )


def test_chance_is_seldom_taken_for_change(table_of):
    tree = by_hand(table_of(month(0, 20_000)))
    changes = (change_of(refreshed(tree, table_of(month(seed, 600)))) for seed in range(1, 41))
    assert sum(any(each.value_moved for each in c.segments) for c in changes) <= 5


def test_names_notes_and_locks_stay_and_classes_follow_the_rows(table_of):
    tree = by_hand(table_of(month(1)))
    first = replace(tree.leaves[0], name="Students", note="Call", locked=True)
    new = refreshed(with_nodes(tree, [first]), table_of(month(2, basic_young_rate=0.9)))
    leaf = new.leaves[0]
    assert (leaf.name, leaf.note, leaf.locked) == ("Students", "Call", True)
    assert [tree.target.prediction(first), new.target.prediction(leaf)] == ["No", "Yes"]


def test_other_names_and_spellings_give_the_same_counts(table_of):
    march = table_of(month(1))
    steps = (
        formula_step(march, "Ratio", "Bill / Age"),
        MergeCategories("Plan", ("Plus",), "Plus"),
        FilterRows(Condition("Bill", low=30)),
    )
    tree = by_hand(march, replace(LEFT, steps=steps, columns=("Age", "Plan", "Ratio")))
    april = month(2)
    respelled = april.assign(Plan=april.Plan.str.upper(), Left=april.Left.str.lower())
    other = table_of(respelled.rename(columns={"Age": "Tuổi khách", "Bill": "BILL"}))
    with pytest.raises(InputError, match="missing: “Age”"):
        refresh(tree, other)
    new = refreshed(tree, other, names={"Age": "Tuổi khách"})
    assert [n.sums for n in new.nodes] == [n.sums for n in refreshed(tree, table_of(april)).nodes]
    assert (new.root.split.column, new.target.outcome) == ("Tuổi khách", "yes")
    assert make_sample(other, new.settings).totals(make_sample(other, new.settings).train_rows) == (
        new.root.train
    )
    everyone = refreshed(without_filters(tree), table_of(april))
    assert (
        everyone.root.rows + everyone.root.aside_rows == len(april) > len(april[april.Bill >= 30])
    )


def test_an_unused_column_may_be_missing_and_new_values_are_listed(table_of):
    april = month(2).drop(columns="Bill")
    april.loc[:9, "Plan"] = "Student"
    new = refresh(by_hand(table_of(month(1))), table_of(april))
    assert new.tree.settings.columns == ("Age", "Plan")
    assert new_values(new.tree, new.sample) == {"Plan": {"Student": 10}}
    assert b"Student" not in dump_tree(new.tree)


def test_a_month_without_the_outcome_has_a_rate_of_zero(table_of):
    tree = by_hand(table_of(month(1)))
    new = refreshed(tree, table_of(month(2).assign(Left="No")))
    assert (new.classes, change_of(new).now) == (("No", "Yes"), 0)
    with pytest.raises(InputError, match="none of the tree's classes"):
        refresh(tree, table_of(month(2).assign(Left="Perhaps")))


def test_a_column_of_another_type_is_refused_by_name(table_of):
    with pytest.raises(InputError, match="“Age” is of another type"):
        refresh(by_hand(table_of(month(1))), table_of(month(2).assign(Age="young")))


def test_an_edited_part_is_compared_as_a_whole(table_of):
    new = refresh(by_hand(table_of(month(1))), table_of(month(2, young=0.5)))
    before = change_of(new.tree)
    edited = split_node(new.tree, new.sample, new.tree.leaves[2].id, CutSplit("Bill", (50,), 0))
    after = change_of(edited)
    assert [each.numbers for each in after.segments] == [(1,), (2,), (3, 4)]
    assert (after.mix, after.within) == (before.mix, before.within)
    moved = split_node(edited, new.sample, 0, CutSplit("Age", (40,), 1))
    assert len(change_of(moved).segments) == 1


def test_periods_show_where_a_segment_did_not_hold(table_of):
    frame = pd.concat(
        month(number, 1500, number, basic_young_rate=0.2 if number == 12 else 0.07)
        for number in range(1, 13)
    )
    table = table_of(frame)
    tree = by_hand(table)
    sample = make_sample(table, tree.settings)
    found = periods(tree, sample, tree.target, "Day")
    students = next(trend for trend in found.trends if trend.rule.number == 1)
    own = frame[(frame.Age < 30) & (frame.Plan == "Basic")]
    rates = (own.Left == "Yes").groupby(own.Day.str[:7]).mean()
    assert dict(zip(found.names, (cell.value for cell in students.cells), strict=True)) == dict(
        rates
    )
    assert (students.cells[-1].held, students.tested) == (False, 12)
    assert students.held >= 9
    quarters = periods(tree, sample, tree.target, "Day", "quarter")
    assert quarters.names == ["2026 Q1", "2026 Q2", "2026 Q3", "2026 Q4"]
    assert [cell.totals.rows for cell in quarters.whole.cells] == [4500] * 4


def test_a_mix_that_hides_a_change_within_is_not_called_chance(table_of):
    tree = by_hand(table_of(month(1, young=0.7)), Settings("Bill", ("Age", "Plan")))
    march, april = month(1, young=0.7), month(2, young=0.3)
    april.Bill -= april.Bill.mean() - march.Bill.mean()
    change = change_of(refreshed(tree, table_of(april)))
    assert change.within < -5 and not change.whole.value_moved
    assert change_wording.cause(change).startswith("Two changes hide each other.")
    same = change_of(refreshed(tree, table_of(month(3, young=0.7))))
    assert change_wording.cause(same).startswith("Chance alone")


def test_new_rows_can_have_another_true_rate_or_none(table_of):
    tree = by_hand(table_of(month(1)), replace(LEFT, true_rate=0.02))
    april = month(2, basic_young_rate=0.46)
    kept = change_of(refreshed(tree, table_of(april)))
    assert change_wording.headline(kept).endswith("not a finding.")
    for given, expected in ((0.03, 0.03), (None, (april.Left == "Yes").mean())):
        change = change_of(refreshed(with_true_rate(tree, given), table_of(april)))
        assert (change.then, change.now) == pytest.approx((0.02, expected))


def test_rules_still_name_a_value_that_no_new_row_has(table_of):
    tree, april = by_hand(table_of(month(1))), month(2)
    new = refresh(tree, table_of(april[april.Plan == "Max"]))
    edited = split_node(new.tree, new.sample, new.tree.leaves[2].id, CutSplit("Bill", (60,), 0))
    for each in (new.tree, load_tree(dump_tree(edited))):
        assert each.column_by_name["Plan"].labels == tree.column_by_name["Plan"].labels
        rules = tree_rules(each)
        assert "anything" not in " ".join(map(rules.sentence, rules.rules))


@pytest.mark.parametrize(
    ("then", "now", "shown"),
    [
        ("${:.2f}".format, "{:.2f}".format, "$"),
        ("{:.2f}%".format, lambda bill: bill / 100, "%"),
        ("{:.2f}%".format, "{:.2f}".format, None),
        ("${:.2f}".format, "€{:.2f}".format, None),
    ],
)
def test_another_unit_is_not_taken_for_a_change(table_of, then, now, shown):
    frame = month(1, 300)
    tree = by_hand(
        table_of(frame.assign(Bill=frame.Bill.map(then))), Settings("Bill", ("Age", "Plan"))
    )
    table = table_of(frame.assign(Bill=frame.Bill.map(now)))
    if shown:
        headline = change_wording.headline(change_of(refreshed(tree, table)))
        assert "stayed at" in headline and shown in headline
    else:
        with pytest.raises(InputError, match="“Bill” is in another unit"):
            refresh(tree, table)
