"""Messages name a command's options on the command line only."""

import re

import pytest
from django.core.files.base import ContentFile

from scripts import translations
from treeweb.cli import main
from treeweb.engine.i18n import Message, speak_to_site

FLAG = re.compile(r"(?<![\w-])--[a-z]")
COMMANDS_ONLY = ("treeweb/cli/", "treeweb/backups/", "treeweb/startup.py")
LONG_ROW = b"a,b\n1,x\n2,y\n3,z,extra\n4,x\n"


def test_no_text_that_can_reach_a_page_quotes_a_flag():
    marked = [
        (path, entry.id[0] if entry.pluralizable else entry.id)
        for entry in translations.marked_texts()
        for path, _line in entry.locations
    ]
    quoting = {
        text for path, text in marked if FLAG.search(text) and not path.startswith(COMMANDS_ONLY)
    }
    assert quoting
    for language in ("en", "vi"):
        with speak_to_site(language):
            assert [text for text in quoting if FLAG.search(str(Message(text)))] == []


@pytest.mark.parametrize(("language", "words"), [("en", "skip such rows."), ("vi", "đọc tệp")])
def test_a_refused_upload_names_the_option_in_words(owner_client, language, words):
    owner_client.cookies["django_language"] = language
    upload = {"file": ContentFile(LONG_ROW, "rows.csv")}
    page = owner_client.post("/datasets/upload/", upload, follow=True).text
    assert words in page and "--skip-long-rows" not in page


def test_the_command_names_the_flag(tmp_path, capsys):
    (tmp_path / "rows.csv").write_bytes(LONG_ROW)
    main(["inspect", str(tmp_path / "rows.csv")])
    assert "(--skip-long-rows)" in capsys.readouterr().err


def test_a_users_text_that_looks_like_a_flag_is_kept():
    with speak_to_site("en"):
        assert str(Message("“%(name)s” (--type)", {"name": "a (--b)"})) == "“a (--b)”"
