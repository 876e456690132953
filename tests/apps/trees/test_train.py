from apps.trees.models import StoredTree
from apps.trees.training import start_training
from tests.datasets import make_dataset
from tests.trees import stored_tree
from treeweb.engine.trees.settings import Settings

COLUMNS = ["NơiSống", "CôngViệc", "SốNgườiGĐ"]


def test_a_trained_tree_is_stored_with_what_was_left_out(five_rules, ask):
    assert five_rules.summary["rules"] == 5
    assert list(five_rules.tree.left_out) == ["SốPhiếuĐT", "HọVàTên", "SốCMND"]
    page = ask("studio", five_rules).text
    assert "right on training rows (not a test)" in page
    assert "is spread" not in page
    assert "nonsense" not in page


def test_a_spread_tree_says_so(owner, ask):
    stored = stored_tree(owner, columns=[*COLUMNS, "ThuNhậpGĐ"], method="id3")
    page = ask("studio", stored).text
    assert "This tree is spread." in page
    assert "“ThuNhậpGĐ” gets 9 branches" in page


def test_a_split_by_an_identifier_is_shown_with_a_warning(owner, ask):
    stored = stored_tree(owner, columns=[*COLUMNS, "SốCMND"], method="threshold-id3")
    page = ask("studio", stored).text
    assert "≥ 196,224,003" in page
    assert "Rules that use “SốCMND” may be nonsense." in page


def test_a_failed_training_names_the_cause_and_stores_nothing(owner):
    version = make_dataset(owner).current
    job = start_training(owner, version, Settings("Missing", ("NơiSống",)), {})
    assert "There is no column “Missing”" in job.error
    assert not StoredTree.objects.exists()


def test_trees_get_names_that_tell_them_apart(owner):
    dataset = make_dataset(owner)
    names = [stored_tree(owner, dataset, by_hand=True).name for _ in range(3)]
    assert names == ["Tree for MuaMáy", "Tree for MuaMáy (2)", "Tree for MuaMáy (3)"]


def test_the_tree_keeps_the_blank_markers_of_its_reading(owner):
    dataset = make_dataset(owner, "x,y\n1,a\n-999,b\n3,a\n", blank_markers=("-999",))
    assert stored_tree(owner, dataset, "y", ["x"]).tree.settings.blank_markers == ("-999",)
