from datetime import timedelta

import pytest
from django.template import Context, Template
from django.utils import timezone

from treeweb.engine.i18n import use_language


@pytest.mark.parametrize(
    ("source", "english", "vietnamese"),
    [
        ("{{ 1234.5|number:1 }}", "1,234.5", "1.234,5"),
        ("{{ 0.4321|percent }}", "43.2%", "43,2%"),
        ("{{ 1|css_percent:8 }}", "12.50%", "12.50%"),
        ("{{ 1|css_percent:0 }}", "0.00%", "0.00%"),
        ("{{ None|number }}", "–", "–"),
    ],
)
def test_numbers_follow_the_language_but_lengths_do_not(source, english, vietnamese):
    assert Template(source).render(Context()) == english
    with use_language("vi"):
        assert Template(source).render(Context()) == vietnamese


@pytest.mark.parametrize(("minutes", "words"), [(0, "just now"), (150, "2\xa0hours ago")])
def test_a_time_is_given_roughly(minutes, words):
    context = Context({"moment": timezone.now() - timedelta(minutes=minutes)})
    assert Template("{{ moment|ago }}").render(context) == words


def test_a_class_mix_names_its_classes_as_text():
    context = Context({"counts": [3, 0, 1], "classes": ['"><b>', "absent", "No"]})
    html = Template("{% class_mix counts classes %}").render(context)
    assert 'aria-label="&quot;&gt;&lt;b&gt;: 75.0%; No: 25.0%"' in html
    assert "<b>" not in html and "absent" not in html
