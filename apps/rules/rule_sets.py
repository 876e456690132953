"""The two sets of rules of a stored tree, and the names that users give their rules."""

import hashlib
from contextlib import suppress
from functools import lru_cache

import msgspec
from django.db import transaction
from django.urls import reverse
from msgspec.structs import replace

from apps.accounts.models import User
from apps.datasets.models import TableLost
from apps.history.models import StaleEdit
from apps.jobs.models import Job
from apps.jobs.running import Run, job, start_job
from apps.rules.models import ShortList
from apps.trees.models import StoredTree
from treeweb.engine.errors import InputError
from treeweb.engine.i18n import message
from treeweb.engine.rules.extraction import tree_rules
from treeweb.engine.rules.naming import checked_name, with_rule_name
from treeweb.engine.rules.rule import Rule, RuleSet
from treeweb.engine.rules.shortening import shorten
from treeweb.engine.tables.conditions import Condition

# A list is made while the page waits when the tree has at most this many rules and rows.
QUICK_RULES, QUICK_ROWS = 300, 50_000
# Of a tree's lists in which no rule has a name, only the latest are kept.
UNNAMED_LISTS = 10

# By a rule's conditions and class.
Names = dict[tuple[frozenset[Condition], int], str]


@lru_cache(maxsize=4)
def _own(document: str) -> RuleSet:
    return tree_rules(StoredTree(document=document).tree)


@lru_cache(maxsize=4)
def _shape(document: str) -> str:
    tree = StoredTree(document=document).tree
    shape = [(node.id, node.split, node.label, node.label_fixed) for node in tree.nodes]
    return hashlib.sha256(msgspec.json.encode((tree.settings.captioned({}), shape))).hexdigest()


def own_rules(stored: StoredTree) -> RuleSet:
    return _own(stored.document)


def short_rules(stored: StoredTree, user: User) -> RuleSet | None:
    """None until it is made, which takes someone who may see the rows. A tree of rates has none."""
    own = own_rules(stored)
    if own.gains:
        return None
    if kept := ShortList.objects.filter(tree=stored, shape=_shape(stored.document)).first():
        return RuleSet(own.tree, _rules_in(kept), "short")
    quick = len(own.rules) <= QUICK_RULES and own.tree.root.rows <= QUICK_ROWS
    if quick and stored.rows_visible_to(user):
        with suppress(TableLost):
            return keep_short_rules(stored, shorten(own.tree, stored.sample()))
    return None


def rule_set_named(stored: StoredTree, user: User, kind: str | None) -> RuleSet:
    if kind == "short":
        _refuse_tree_of_rates(stored)
    found = short_rules(stored, user) if kind == "short" else own_rules(stored)
    if found is None:
        raise InputError("This tree has no shortened list yet. Make it on the Rules page.")
    return found


def _refuse_tree_of_rates(stored: StoredTree) -> None:
    if stored.tree.number:
        raise InputError("A shortened list names a class, and this tree predicts a number.")
    if own_rules(stored).gains:
        raise InputError(
            "A shortened list names the class, so a tree that looks for an outcome has none."
        )


def start_shortening(user: User, stored: StoredTree) -> Job:
    _refuse_tree_of_rates(stored)
    back_url = reverse("rules:list", args=[stored.pk])
    title = message("Shortening the rules of “%(name)s”", name=stored.name)
    return start_job(shorten_and_keep, user, title, back_url=back_url, about=stored, pk=stored.pk)


@job
def shorten_and_keep(run: Run, pk: int) -> None:
    stored = StoredTree.objects.get_for(run.user, pk)
    _refuse_tree_of_rates(stored)
    short = shorten(stored.tree, stored.sample_for(run.user), run.progress)
    with run.commit() as result:
        keep_short_rules(stored, short)
        result.url = reverse("rules:list", args=[pk]) + "?set=short"


def name_rule(stored: StoredTree, revision: int, rules: RuleSet, rule: Rule, name: str) -> None:
    """A name for one of the tree's own rules is an edit of the tree, so it can be undone."""
    if rules.kind == "tree":
        stored.save_tree(revision, with_rule_name(rules.tree, rule, name), message("Named a rule"))
        return
    stored.expect(revision)
    name = checked_name(name)
    with transaction.atomic():
        lists = _locked_lists(stored)
        if _shape(stored.document) not in {kept.shape for kept in lists}:
            raise StaleEdit
        # The same rule has the same name in the lists of all the tree's shapes.
        for kept in lists:
            kept.document = _document(_rules_in(kept), {_identity(rule): name})
        ShortList.objects.bulk_update(lists, ["document"])


@transaction.atomic
def keep_short_rules(stored: StoredTree, short: RuleSet) -> RuleSet:
    """A rule that an earlier list had too keeps its name."""
    names: Names = {}
    unnamed = []
    for earlier in _locked_lists(stored):
        given = {_identity(rule): rule.name for rule in _rules_in(earlier) if rule.name}
        names |= given
        if not given:
            unnamed.append(earlier.pk)
    ShortList.objects.filter(pk__in=unnamed[:-UNNAMED_LISTS]).delete()
    fields = {"document": _document(short.rules, names)}
    kept, _is_new = ShortList.objects.update_or_create(
        tree=stored, shape=_shape(stored.document), defaults=fields
    )
    return RuleSet(short.tree, _rules_in(kept), "short")


def _locked_lists(stored: StoredTree) -> list[ShortList]:
    """Oldest first. The lock is on the tree, so that no list is added meanwhile either."""
    StoredTree.objects.select_for_update().only("pk").get(pk=stored.pk)
    return list(ShortList.objects.filter(tree=stored).order_by("pk"))


def _identity(rule: Rule) -> tuple[frozenset[Condition], int]:
    return frozenset(rule.conditions), rule.label


def _rules_in(kept: ShortList) -> tuple[Rule, ...]:
    return msgspec.json.decode(kept.document, type=tuple[Rule, ...])


def _document(rules: tuple[Rule, ...], names: Names) -> str:
    named = [replace(rule, name=names.get(_identity(rule), rule.name)) for rule in rules]
    return msgspec.json.encode(named).decode()
