"""The HTML report, opened from a file with the network off."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.engine.rules.random_trees import AWKWARD, NUMBERS, random_case
from tests.engine.rules.small_trees import balanced_tree
from tests.reports import awkward_tree, exported, loan_tree
from treeweb.engine.rules.results import json_results
from treeweb.engine.scoring.case import score_case
from treeweb.engine.scoring.inputs import needed_inputs
from treeweb.engine.tables.formula_steps import formula_step
from treeweb.engine.tables.values import value_text
from treeweb.engine.trees.document import dump_tree, load_tree
from treeweb.engine.trees.sampling import make_sample
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.training import train

# Fills in the form as a user would, and gives what the page then answers.
TRY_CASES = """(cases) => cases.map((values) => {
  const fields = [...document.querySelectorAll("#inputs :is(input, select)")];
  fields.forEach((field, i) => {
    if (field.options) field.selectedIndex = values[i];
    else field.value = field.type === "date" ? values[i].slice(0, 10) : values[i];
  });
  fields[0].dispatchEvent(new Event("input", { bubbles: true }));
  return JSON.parse(document.getElementById("answer").dataset.results);
})"""


@pytest.fixture
def opened(browser, tmp_path):
    context, faults = browser.new_context(offline=True), []
    context.on("request", lambda request: request.url.startswith("file:") or faults.append(request))
    context.on("console", lambda entry: entry.type == "error" and faults.append(entry.text))
    context.on("weberror", lambda failure: faults.append(str(failure.error)))

    def open_report(tree):
        (path := tmp_path / "report.html").write_bytes(exported(tree, "html"))
        page = context.new_page()
        page.goto(path.as_uri())
        return page

    yield open_report
    context.close()
    assert faults == []


def assert_answers_as_predict(page, tree, rows):
    """`rows` are text by column name."""
    inputs, cases, expected = needed_inputs(tree), [], []
    lists = page.eval_on_selector_all(
        "#inputs :is(input, select)", "all => all.map(f => !!f.options)"
    )
    for row in rows:
        row, typed = dict(row), []
        for info, is_list in zip(inputs, lists, strict=True):
            text = row[info.name]
            if is_list:
                row[info.name] = text = text if text in ("", *info.labels) else "something new"
                typed.append(("", *info.labels, "something new").index(text))
            else:
                whole_day = info.kind == "date" and len(text) == 10
                typed.append(text + "T00:00" * whole_day)
        cases.append(typed)
        expected.append(json_results(tree, score_case(tree, row).rule))
    assert page.evaluate(TRY_CASES, cases) == expected
    assert len({each["rule"] for each in expected}) > 1


def cells_of(table, tree, count, seed=0):
    """Rows that mix the table's cells, the tree's cuts and blanks."""
    rng, columns = np.random.default_rng(seed), {}
    for info in needed_inputs(tree):
        column = table[info.name]
        if info.kind == "category":
            pool = [*column.labels, *(label.upper() for label in column.labels[:3])]
        else:
            splits = (n.split for n in tree.nodes if n.split and n.split.column == info.name)
            cuts = [cut for split in splits for cut in getattr(split, "cuts", ())]
            values = column.data[~column.is_blank()][:40].tolist() + cuts * 3
            pool = [value_text(info.kind, round(v) if info.kind == "date" else v) for v in values]
        pool += [""] * (len(pool) // 8 + 1)
        columns[info.name] = [pool[i] for i in rng.integers(len(pool), size=count)]
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


@pytest.mark.parametrize(
    ("seed", "number"), [(1, None), (2, None), (5, None), (9, None), (11, "prices"), (13, "days")]
)
def test_a_case_gets_the_answer_of_predict(opened, seed, number):
    case = random_case(seed, NUMBERS.get(number))
    tree = load_tree(dump_tree(case.tree))
    assert_answers_as_predict(opened(tree), tree, cells_of(random_table(seed), tree, 60))


def random_table(seed):
    """Before any steps, which only odd seeds have."""
    return random_case(2 * (seed // 2)).sample.table


@pytest.mark.parametrize(
    "formula",
    [
        "ROUND(age / size, 1) + SQRT(ABS(size)) * LN(age)",
        'IF(AND(age > 40, [Nơi sống] <> "thấp"), LEFT([Nơi sống], 2), code & "-" & MOD(age, 3))',
        "DAYS([seen at], joined) / 1000 + MONTH(joined) + age",
        "IFERROR(MAX(size, LEN([Nơi sống])) / size, 0) > 2",
        "DATE(YEAR(joined), size, 1)",
    ],
)
def test_a_formula_is_worked_out_as_predict_does(opened, formula):
    table = random_table(2)
    step = formula_step(table, "made", formula)
    settings = Settings(table.names[-1], ("made",), (step,), "c45", prune=False)
    tree = load_tree(dump_tree(train(make_sample(table, settings), settings)))
    assert_answers_as_predict(opened(tree), tree, cells_of(table, tree, 80))


def test_the_tree_folds_and_tells_of_a_node(opened):
    page = opened(balanced_tree(32))
    boxes = page.locator("#canvas .box")
    expect(boxes).to_have_count(47)
    page.get_by_role("button", name="Unfold everything").click()
    expect(boxes).to_have_count(63)
    boxes.nth(2).click()
    expect(page.locator("#about")).to_contain_text("→")
    expect(page.locator("#canvas .lit")).to_have_count(3)
    page.get_by_role("button", name="Fold or unfold").first.click()
    expect(boxes).to_have_count(1)


def test_rules_sort_by_value_and_a_typed_case_lights_its_path(opened):
    page = opened(loan_tree("status"))
    numbers = page.locator(".sortable td:first-child")
    page.locator(".sortable").get_by_role("button", name="#").click()
    expect(numbers).to_have_text(["1", "2", "3", "4"])
    page.locator(".sortable").get_by_role("button", name="Rate Lift").click()
    assert numbers.all_inner_texts()[:2] == ["1", "4"]
    expect(page.locator("#answer")).to_contain_text("Left blank")
    page.get_by_label("age").fill("60")
    expect(page.locator("#answer")).to_contain_text("Rule 4")
    expect(page.locator("#canvas .lit").last).to_contain_text("age ≥ 60")


def test_users_text_stays_text(opened):
    page = opened(awkward_tree())
    page.get_by_role("button", name="Unfold everything").click()
    assert page.locator("script").count() == 2 and not page.locator("img").count()
    for place in ("#canvas", "#inputs", "#rules"):
        shown = page.locator(place).text_content()
        assert all(words in shown for words in AWKWARD if words.isprintable())
