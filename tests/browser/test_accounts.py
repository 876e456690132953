import re

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from apps.accounts.access import Access
from apps.accounts.links import first_administrator, sign_in_link
from apps.accounts.models import User
from tests.conftest import PASSWORD
from tests.datasets import make_dataset
from tests.trees import stored_tree


def sign_in(page):
    page.get_by_label("Username").fill("owner")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()


def test_signing_in_after_a_form_was_sent_leads_back_to_its_page(page, owner):
    make_dataset(owner, name="Orders")
    page.goto("/datasets/?q=orders")
    Session.objects.all().delete()
    page.locator("button[name=sample]").first.click()
    expect(page.get_by_text("You were signed out, so that was not done.")).to_be_visible()
    sign_in(page)
    expect(page.get_by_role("searchbox")).to_have_value("orders")


def test_signing_out_of_an_ended_session_and_in_again_shows_a_page(page):
    page.goto("/decisions/")
    Session.objects.all().delete()
    page.get_by_role("button", name="owner").click()
    page.get_by_role("button", name="Sign out").click()
    sign_in(page)
    expect(page.get_by_role("button", name="New decision")).to_be_visible()


def test_switching_language_on_a_form_with_an_error_shows_its_page(page):
    page.goto("/decisions/")
    wrong = {"name": "a.json", "mimeType": "application/json", "buffer": b""}
    page.locator("[type=file]").set_input_files(wrong)
    page.get_by_role("button", name="Open the file").click()
    expect(page.get_by_role("alert")).to_be_visible()
    page.get_by_role("button", name="VI Tiếng Việt").click()
    expect(page.locator("html[lang=vi] [type=file]")).to_be_visible()


def test_an_invitation_link_outlasts_a_change_of_language_on_both_sides(open_page):
    administrator = open_page(first_administrator())
    administrator.goto("/account/people/")
    administrator.get_by_label("User name").fill("lan")
    administrator.get_by_role("button", name="Make an invitation link").click()
    administrator.get_by_role("button", name="VI Tiếng Việt").click()
    link = administrator.locator("html[lang=vi] #secret")
    expect(link).to_be_visible()

    invited = open_page()
    invited.goto(link.input_value())
    invited.get_by_role("button", name="VI Tiếng Việt").click()
    for name in ("new_password1", "new_password2"):
        invited.locator(f"html[lang=vi] [name={name}]").fill("a longer phrase")
    invited.keyboard.press("Enter")
    expect(invited.get_by_role("button", name="lan", exact=True)).to_be_visible()
    administrator.reload()
    expect(link).to_have_count(0)


def test_the_owner_of_a_team_server_is_asked_for_a_password(open_page, settings, live_server):
    settings.PUBLIC_URL = live_server.url
    page = open_page()
    page.goto(sign_in_link(first_administrator(), ""))
    expect(page.get_by_role("heading", name="Choose a password")).to_be_visible()
    page.get_by_role("link", name="Trees").click()
    page.get_by_role("link", name="Choose a password").click()
    for name in ("new_password1", "new_password2"):
        page.locator(f"[name={name}]").fill("a longer phrase")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Your password is saved.")).to_be_visible()
    expect(page.get_by_role("link", name="Choose a password")).to_have_count(0)


def test_giving_edit_on_a_tree_offers_to_share_its_dataset(page, owner, teammate):
    stored = stored_tree(owner)
    page.goto(stored.share_url)
    page.get_by_label("Person").select_option(label="teammate")
    page.get_by_label("Access").select_option(label="Can edit")
    page.get_by_role("button", name="Share", exact=True).click()
    expect(page.get_by_text("teammate cannot split or prune yet")).to_be_visible()
    assert not stored.rows_visible_to(teammate)
    page.get_by_role("button", name="Share the dataset too").click()
    expect(page.get_by_text("cannot split or prune yet")).to_have_count(0)
    assert stored.dataset_for(teammate).access == Access.VIEW


@pytest.mark.parametrize("locale", ["en-GB", "vi-VN"])
def test_sharing_fits_a_phone(open_page, owner, locale):
    stored = stored_tree(owner)
    address = "{}.of.the.northern.region@a-long-name.example.org"
    stored.share_with(User.objects.create_user(address.format("sales")), Access.EDIT)
    User.objects.create_user(address.format("accounts"))
    page = open_page(owner, locale=locale, viewport={"width": 320, "height": 640})
    page.goto(stored.share_url)
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


def test_reloading_makes_no_second_token(page, owner):
    page.goto("/account/tokens/")
    page.get_by_label("What it is for").fill("nightly")
    page.get_by_role("button", name="Make a token").click()
    expect(page.locator("#secret")).to_have_value(re.compile("tw_"))
    page.reload()
    assert owner.tokens.count() == 1
