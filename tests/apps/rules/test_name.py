import pytest

from apps.rules import rule_sets
from apps.rules.rule_sets import own_rules
from apps.trees.models import StoredTree
from treeweb.engine.i18n import message
from treeweb.engine.trees.editing.edits import prune, set_label


@pytest.fixture
def name(owner_client, transport, url):
    def name(number, text, kind="tree", revision=None):
        data = {"name": text, "revision": revision or transport.revision}
        response = owner_client.post(f"{url('name', transport, number)}?set={kind}", data)
        transport.refresh_from_db()
        return response

    return name


def test_a_merged_rule_takes_a_name_that_exports_carry_and_undo_removes(
    owner_client, transport, url, name
):
    [merged] = [rule for rule in own_rules(transport).rules if len(rule.nodes) == 2]
    name(merged.number, "  Khá   giả ")
    assert own_rules(transport).rules[merged.number - 1].name == "Khá giả"
    assert not transport.hand_edited
    for format in ("csv", "sql"):
        assert (
            "Khá giả"
            in owner_client.get(url("export", transport), {"format": format}).getvalue().decode()
        )
    transport.undo(transport.revision)
    assert not any(rule.name for rule in own_rules(transport).rules)


def test_a_shortened_rule_keeps_its_name_when_the_list_is_made_again(
    owner_client, transport, url, name
):
    name(1, "First", "short")
    leaf = transport.tree.leaves[0]
    transport.save_tree(
        transport.revision, set_label(transport.tree, leaf.id, leaf.label), message("Set")
    )
    short = owner_client.get(url("list", transport)).context["short"]
    assert short.rules[0].name == "First"


@pytest.mark.parametrize("kind", ["tree", "short"])
@pytest.mark.parametrize(
    ("text", "revision", "cause"), [("x" * 81, None, "at most 80"), ("Late", 99, "another tab")]
)
def test_a_refused_name_is_explained_and_kept_in_the_form(name, kind, text, revision, cause):
    response = name(1, text, kind, revision)
    assert response.status_code == 422
    assert cause in response.text
    assert f'value="{text}"' in response.text
    assert not response.context["rule"].name


def short_names(client, address):
    return [rule.name for rule in client.get(address).context["short"].rules if rule.name]


@pytest.mark.parametrize("has_dataset", [True, False])
def test_a_shortened_rules_name_survives_pruning_and_undo(
    owner_client, transport, url, name, monkeypatch, has_dataset
):
    monkeypatch.setattr(rule_sets, "UNNAMED_LISTS", 1)
    name(1, "First", "short")
    splits = [node.id for node in reversed(transport.tree.nodes) if node.split]
    for node in splits:
        transport.save_tree(transport.revision, prune(transport.tree, node), message("Pruned"))
        names = short_names(owner_client, url("list", transport))
    assert names == []
    if not has_dataset:
        StoredTree.objects.update(dataset_version=None)
    for _node in splits:
        transport.undo(transport.revision)
    assert short_names(owner_client, url("list", transport)) == ["First"]


def test_a_name_that_was_removed_stays_removed_after_undo(owner_client, transport, url, name):
    name(1, "First", "short")
    leaf = transport.tree.leaves[0]
    transport.save_tree(
        transport.revision, set_label(transport.tree, leaf.id, leaf.label), message("Set")
    )
    name(1, "", "short")
    transport.undo(transport.revision)
    assert short_names(owner_client, url("list", transport)) == []


def test_a_copy_of_the_tree_has_the_names_too(owner_client, transport, url, name):
    name(1, "First", "short")
    owner_client.post(f"/trees/{transport.pk}/duplicate/")
    copy = StoredTree.objects.exclude(pk=transport.pk).get()
    assert short_names(owner_client, url("list", copy)) == ["First"]
