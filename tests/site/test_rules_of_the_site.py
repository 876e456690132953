import re
import tomllib
from pathlib import Path

import pytest
from django.core.management import call_command
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from treeweb.engine.exports import palette

ROOT = Path(__file__).parents[2]


def test_no_migration_is_pending(db):
    call_command("makemigrations", check=True, dry_run=True)


def test_pages_forbid_inline_script_and_other_hosts(owner_client):
    policy = owner_client.get("/jobs/")["Content-Security-Policy"]
    assert "default-src 'self';" in policy and "script-src" not in policy


def test_no_template_needs_what_the_policy_forbids():
    inline = re.compile(r'<script(?![^>]*\b(src=|type="application/json"))|\s(on[a-z]+="|hx-on)')
    templates = list((ROOT / "templates").rglob("*.html"))
    assert templates
    assert [path for path in templates if inline.search(path.read_text(encoding="utf-8"))] == []


def test_every_icon_is_in_the_sprite():
    sprite = (ROOT / "static/vendor/bootstrap-icons/icons.svg").read_text(encoding="utf-8")
    used = {
        name
        for path in (ROOT / "templates").rglob("*.html")
        for name in re.findall(r"""{% icon ["']([\w-]+)""", path.read_text(encoding="utf-8"))
    }
    assert used and used <= set(re.findall(r' id="([\w-]+)"', sprite))


@pytest.mark.parametrize("name", ["ACCENT", "INK", "MUTED", "RULE"])
def test_pages_and_reports_share_their_colours(name):
    tokens = (ROOT / "static/css/base-tokens.css").read_text(encoding="utf-8")
    assert f"--{name.lower()}: {getattr(palette, name)};" in tokens


def test_the_pins_satisfy_the_declared_dependencies():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    exported = (ROOT / "requirements.txt").read_text()
    pins = dict(re.findall(r"^([\w.-]+)==(\S+)", exported, re.MULTILINE))
    for requirement in map(Requirement, declared):
        assert pins[canonicalize_name(requirement.name)] in requirement.specifier
    assert "://" not in exported


def test_health_tells_a_missing_worker_from_a_server_that_is_down(client, db, monkeypatch):
    assert client.get("/health/").json()["status"] == "degraded"
    monkeypatch.setattr("treeweb.storage.DurableStorage.exists", lambda *_: 1 / 0)
    response = client.get("/health/")
    assert (response.status_code, response.json()["storage"]) == (503, False)


def test_the_log_has_a_line_a_request_and_no_secrets(client, db, caplog):
    with caplog.at_level("INFO", "treeweb.requests"):
        client.get("/account/link/?sesame=hush")
        client.get("/account/password/MQ/hush/")
    assert "GET /account/link/ 403" in caplog.text and "hush" not in caplog.text
