import pytest
from pytest_django.asserts import assertContains, assertNotContains

from apps.trees.models import StoredTree
from tests.tables import COUNTS

SURVEY = "smokes,ill,wgt\n" + "yes,yes,1\nyes,no,1\nno,no,4\nno,no,4.5\nno,yes,0.5\n" * 30


def test_a_table_of_counts_is_asked_about_before_any_figure(pages_for):
    pages = pages_for(COUNTS)
    assert pages.get("target").url == pages.url("weights")
    assertContains(pages.get("weights"), "these 8 rows stand for 1,000 cases")
    pages.post("weights", weight="Freq")
    assert "Freq" not in [option.name for _, option in pages.get("target").context["cards"]]
    page = pages.predict("Left").get()
    for text in ("1,000 cases in 7 rows", "19.0%", "Automatic: 25%", "“Freq” is left out."):
        assertContains(page, text)
    top = pages.get("column", 0).context["top"]
    assert (top[0]["name"], top[0]["size"], top[0]["rows"]) == ("Yearly", 600, 3)
    assertContains(pages.get("reports"), "700 cases match another")

    pages.post("train")
    tree = StoredTree.objects.get().tree
    assert (tree.root.train + tree.root.aside).sums == (810, 190)
    assert (tree.target.outcome, list(tree.left_out)) == ("Yes", ["Freq"])


def test_a_target_chosen_earlier_does_not_get_past_the_question(pages_for):
    pages = pages_for(COUNTS)
    with pages.work.changing() as choices:
        choices.target = "Left"
    assert pages.get().url == pages.post("train").url == pages.url("weights")
    pages.post("weights", weight="")
    assertContains(pages.get(), "8 rows")


@pytest.mark.parametrize(("answer", "rate"), [("wgt", "13.6%"), ("", "40.0%")])
def test_a_survey_weight_is_offered_once(pages_for, answer, rate):
    pages = pages_for(SURVEY).predict("ill")
    assertContains(pages.get(), "Weigh the rows by it")
    pages.post("weights", sampling_weight=answer)
    assertContains(pages.get(), rate)
    assertNotContains(pages.get(), "Weigh the rows by it")


@pytest.mark.parametrize(
    ("cell", "cause"),
    [("-2", "is “-2” in row 104"), ("", "is blank in row 104"), ("two", "row 104: “two”")],
)
def test_a_bad_weight_is_named_by_its_row_on_the_data_tab(pages_for, cell, cause):
    lines = ["Survey of 2025", "", *SURVEY.splitlines()]
    lines[103] = f"no,no,{cell}"
    pages = pages_for("\n".join(lines)).predict("ill")
    pages.add_step("smokes", "filter", values=pages.codes("smokes", "no"), mode="keep")
    assert len(pages.work.table) < 150
    assertContains(pages.post("weights", sampling_weight="wgt"), cause, status_code=422)
    assert not pages.work.choices.sampling_weight


def test_a_true_rate_is_typed_in_per_cent(pages_for):
    pages = pages_for(SURVEY).predict("ill")
    assertContains(pages.post("train", true_rate="120"), "below 100", status_code=422)
    pages.post("train", true_rate="0,5 %", looking_for="class:yes")
    tree = StoredTree.objects.get().tree
    assert tree.target.value(tree.root) == pytest.approx(0.005)
