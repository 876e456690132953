"""The Vietnamese catalogue is whole and current. scripts/translations.py brings it up to date."""

import re
import unicodedata
from collections import Counter

import pytest

from scripts import translations

# What a translation must carry over as it stands: placeholders, markup and command options.
KEPT = re.compile(r"%\(\w+\)[a-z]|%%|</?\w+>|(?<!\w)--[a-z][a-z-]+")
ALIKE_IN_BOTH = {"AUC", "CSV", "Entropy", "Lift", "P %(name)s", "Tab", "Token"}


@pytest.fixture(scope="module")
def stored():
    return translations.stored()


@pytest.fixture(scope="module")
def current(stored):
    return translations.merged(stored)


def pairs(catalogue):
    return [
        (entry.id[1] if entry.pluralizable else entry.id, translations.translation(entry))
        for entry in catalogue
        if entry.id
    ]


def test_every_marked_text_is_translated(current):
    assert [entry.id for entry in translations.unfinished(current)] == []


def test_no_translation_is_left_over(stored, current):
    unused = [entry.id for entry in stored if entry.id and not current.get(entry.id, entry.context)]
    assert [*unused, *stored.obsolete] == []


def test_the_compiled_catalogue_is_current(current):
    assert translations.COMPILED.read_bytes() == translations.compiled(current)


def test_placeholders_markup_and_options_are_carried_over(stored):
    assert [
        english
        for english, vietnamese in pairs(stored)
        if Counter(KEPT.findall(english)) != Counter(KEPT.findall(vietnamese))
    ] == []


def test_translations_can_be_filled_in(stored):
    for english, vietnamese in pairs(stored):
        if names := re.findall(r"%\((\w+)\)", english):
            assert "%(" not in vietnamese % dict.fromkeys(names, 1)


def test_no_english_is_passed_off_as_a_translation(stored):
    copied = {english for english, vietnamese in pairs(stored) if english == vietnamese}
    assert {text for text in copied if re.search(r"\w", KEPT.sub("", text))} <= ALIKE_IN_BOTH


def test_accents_are_stored_as_people_type_them():
    assert unicodedata.is_normalized("NFC", translations.SOURCE.read_text(encoding="utf-8"))


def test_the_manual_gives_the_terms_in_use(stored):
    manual = (translations.ROOT / "docs/languages.md").read_text(encoding="utf-8")
    table = manual.partition("## Terms")[2].partition("##")[0]
    terms = re.findall(r"\| ([^|\n]+) \| ([^|\n]+) ", table)[2:]
    assert terms and set(terms) <= set(pairs(stored))
