"""Unsafe settings stop the start with a hint, and the documented ones pass Django's checks."""

import re
import secrets
import socket
from pathlib import Path

import pytest

from tests.servers import treeweb

DEPLOYMENT_GUIDE = Path(__file__).parents[2] / "docs" / "deployment.md"


@pytest.mark.parametrize(
    ("settings", "hint"),
    [
        ({"TREEWEB_SECRET_KEY": "secret"}, "50 random characters"),
        ({"TREEWEB_URL": "http://trees.example.org"}, "HTTPS proxy"),
        ({"TREEWEB_URL": "https://*"}, "one address"),
        ({"TREEWEB_URL": "trees.example.org"}, "one address"),
        ({"TREEWEB_URL": "https://trees.example.org", "TREEWEB_DEVELOP": 1}, "Unset it"),
        ({"DATABASE_URL": "mysql://localhost/trees"}, "must begin with postgres://"),
        ({"DATABASE_URL": "postgres:///trees", "TREEWEB_S3_BUCKET": "b"}, "same TREEWEB_SECRET"),
        ({"TREEWEB_JOB_SLOTS": "many"}, "whole number"),
    ],
)
def test_unsafe_settings_stop_the_start(tmp_path, settings, hint):
    ended = treeweb("serve", "--no-browser", "--port", 0, "--data-dir", tmp_path, **settings)
    assert ended.returncode == 2
    assert hint in ended.stderr and "Traceback" not in ended.stderr


def test_listening_beyond_loopback_needs_a_public_address(tmp_path):
    ended = treeweb("serve", "--host", "127.0.0.2", "--no-browser", "--data-dir", tmp_path)
    assert ended.returncode == 2 and "set TREEWEB_URL" in ended.stderr


def test_a_port_in_use_is_explained(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        ended = treeweb("serve", "--port", port, "--no-browser", "--data-dir", tmp_path)
    assert ended.returncode == 2 and "Choose another --port" in ended.stderr


def test_documented_team_settings_pass_the_deployment_check(tmp_path):
    guide = DEPLOYMENT_GUIDE.read_text(encoding="utf-8")
    settings = dict(re.findall(r"^export (\w+)=(\S+)", guide, re.MULTILINE))
    assert {"TREEWEB_URL", "DATABASE_URL", "TREEWEB_S3_BUCKET"} <= set(settings)
    # The check asks no server, and must not be able to.
    settings["DATABASE_URL"] = settings["DATABASE_URL"].replace("db.example.org", "127.0.0.1:0")
    settings |= {"TREEWEB_SECRET_KEY": secrets.token_urlsafe(50), "TREEWEB_DATA_DIR": tmp_path}
    ended = treeweb("manage", "check", "--deploy", "--fail-level", "DEBUG", **settings)
    assert "no issues (0 silenced)" in ended.stdout, ended.stderr
