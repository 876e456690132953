"""Every list is searched as rules are."""

import unicodedata

import pytest

from apps.decisions.models import DecisionModel
from tests.datasets import make_dataset
from tests.trees import stored_tree
from treeweb.engine.decisions.examples import investment

NAMES = ("Đơn hàng 2026", "Khách hàng 100%")
SEARCHES = {
    "đơn hàng": NAMES[:1],
    "DON HANG": NAMES[:1],
    "2026  đơn": NAMES[:1],
    unicodedata.normalize("NFD", "ĐƠN HÀNG"): NAMES[:1],
    "hang": NAMES,
    "%": NAMES[1:],
    "đơn khách": (),
    "": NAMES,
}


@pytest.mark.parametrize("kind", ["datasets", "trees", "decisions"])
def test_names_are_found_in_any_case_with_or_without_accents(kind, owner, owner_client, outsider):
    for user in (owner, outsider):
        for name in NAMES:
            if kind == "decisions":
                item = DecisionModel.store(user, name, investment())
            else:
                item = stored_tree(user) if kind == "trees" else make_dataset(user)
            type(item).objects.filter(pk=item.pk).update(name=name)
    for search, found in SEARCHES.items():
        page = owner_client.get(f"/{kind}/", {"q": search}).context["page"]
        assert sorted(item.name for item in page) == sorted(found), search
