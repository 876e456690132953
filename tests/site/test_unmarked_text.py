"""Text that people read and that no translator would ever see."""

import ast
import re
from html.parser import HTMLParser

import pytest
from django.template.base import Lexer, TokenType

from scripts.translations import MARKERS, ROOT

# A word, or a number with an English decimal or thousands mark. One letter is a symbol.
WORDS = re.compile(r"[A-Za-z]{2,}|\d[.,]\d")
SENTENCE = re.compile(r"(^|[.:] )[A-Z][a-z]+ [a-z]+\b")
NAMES = re.compile(r"TreeWeb|Excel|CSV|\b(log|ln|exp|EV|SD|CE|Gini)")
READ_ATTRIBUTES = {"alt", "aria-label", "aria-description", "label", "placeholder", "title"}
LITERAL_ELEMENTS = {"code", "kbd", "math", "script", "style"}
QUOTED = re.compile(r"""(?<!_\()"([^"\n]*)"|(?<!_\()'([^'\n]*)'|`([^`]*)`|_\((?:".*?"|'.*?')\)""")
# For programmers: the API's reference, management commands and the exported programs.
IN_ENGLISH = re.compile(r"vendor/|migrations/|management/|apps/api/(?!views|models)|exports/code/")


def quoted(code):
    return [text for match in QUOTED.findall(code) for text in match if text]


class VisibleText(HTMLParser):
    def __init__(self):
        super().__init__()
        self.texts, self.literal = [], None

    def handle_starttag(self, tag, attributes):
        if tag in LITERAL_ELEMENTS:
            self.literal = tag
        for name, value in attributes:
            if value and (name in READ_ATTRIBUTES or SENTENCE.search(value)):
                self.texts.append(value)

    def handle_endtag(self, tag):
        if tag == self.literal:
            self.literal = None

    def handle_data(self, text):
        if not self.literal:
            self.texts.append(text.strip())


def unmarked_in_template(source):
    source = re.sub(r"(?s){% (blocktranslate|comment)\b.*?{% end\1 %}", "", source)
    source = re.sub(r"{% block body_class %}.*?{% endblock %}", "", source)
    tokens = Lexer(source).tokenize()
    page = VisibleText()
    html = "".join(t.contents if t.token_type == TokenType.TEXT else "_" for t in tokens)
    page.feed(re.sub(r"<(/?)_", r"<\1div ", html))
    page.close()
    arguments = [
        text
        for token in tokens
        if token.token_type in (TokenType.BLOCK, TokenType.VAR)
        and not token.contents.startswith("translate ")
        for text in quoted(token.contents)
    ]
    return [
        *(text for text in page.texts if WORDS.search(NAMES.sub("", text))),
        *(text for text in arguments if re.match(r"[A-Z][a-z]+\b", text)),
    ]


def unmarked_in_script(source):
    """Scripts have no catalogue: they take their words from the page."""
    source = re.sub(r"(?m)(^|\s)//.*", "", source)
    shown = re.findall(r"(?:textContent =|title =|notify\(|alert\(|confirm\() ?(.*)", source)
    return [
        *(text for text in quoted(source) if SENTENCE.search(text)),
        *(code for code in shown if re.match(r"""["'`][^\W\d_]{2}""", code)),
    ]


def unmarked_in_python(source):
    """Sentences, but for docstrings, the log and errors that are meant for programmers."""

    def sentences(node):
        if isinstance(node, ast.Constant) and SENTENCE.search(str(node.value)):
            yield node.value
        for child in ast.iter_child_nodes(node):
            if not is_exempt(child):
                yield from sentences(child)

    def is_exempt(node):
        if isinstance(node, ast.Call):
            called = ast.unparse(node.func)
            return called in MARKERS or re.search(r"^logger\.|(?<!Validation)Error$", called)
        return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)

    return list(sentences(ast.parse(source)))


@pytest.mark.parametrize(
    ("files", "find"),
    [
        ("templates/**/*.html", unmarked_in_template),
        ("static/**/*.js", unmarked_in_script),
        ("apps/**/*.py", unmarked_in_python),
        ("treeweb/engine/**/*.py", unmarked_in_python),
        ("treeweb/cli/*.py", unmarked_in_python),
        ("treeweb/backups/*.py", unmarked_in_python),
    ],
)
def test_all_text_is_marked(files, find):
    paths = [p for p in ROOT.glob(files) if not IN_ENGLISH.search(p.relative_to(ROOT).as_posix())]
    found = {path: find(path.read_text(encoding="utf-8")) for path in paths}
    assert found
    assert {path: texts for path, texts in found.items() if texts} == {}


@pytest.mark.parametrize(
    ("find", "unmarked", "marked"),
    [
        (unmarked_in_template, "<b>{{ n }} rows</b>", '<b>{% translate "rows" %}</b>'),
        (unmarked_in_template, '<a title="Close">', "<a title=\"{% translate 'Close' %}\">"),
        (unmarked_in_template, '{{ a|default:"Never" }}', '{{ a|default:_("Never") }}'),
        (unmarked_in_template, "<td>0.7</td>", "<td>{{ 0.7|number:1 }}</td>"),
        (unmarked_in_script, 'notify("Saved.")', "notify(form.dataset.saved)"),
        (unmarked_in_script, 'const why = "No rows here";', "// No rows here"),
        (unmarked_in_python, 'label = "Choose a file"', 'label = _("Choose a file")'),
    ],
)
def test_the_search_tells_unmarked_text_from_marked(find, unmarked, marked):
    assert find(unmarked) and not find(marked)
