"""The file as a whole. The finding and the rules can be read where scripts do not run."""

import base64
import hashlib
from dataclasses import replace
from pathlib import Path

import msgspec

from treeweb.engine.exports.pdf.blocks import Bullets, Legend
from treeweb.engine.exports.pdf.render import dateline
from treeweb.engine.exports.report.page.markup import Content, Markup, block, table, tag
from treeweb.engine.exports.report.page.model import page_model
from treeweb.engine.exports.report.plots import plot_chart
from treeweb.engine.exports.report.report import Report
from treeweb.engine.exports.report.tiles import Tiles
from treeweb.engine.i18n import current_language
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.extraction import rule_numbers, tree_rules
from treeweb.engine.trees.redaction import redacted

_HERE = Path(__file__).parent
_SCRIPTS = ("scoring.js", "explorer.js")
_CHART_SIZE = (440, 260)


def report_html(report: Report) -> bytes:
    report = replace(report, rule_set=replace(report.rule_set, tree=redacted(report.tree)))
    tree, rules = report.tree, report.rules()
    # Every node is there to unfold, so none is merged as it is for paper.
    numbers = rule_numbers(tree) if report.rule_set.kind == "tree" else {}
    tiles = Tiles(tree, report.wording, numbers, report.finding.picked)
    model = page_model(tree_rules(tree), tiles)
    listing = tag("p", rules.lead), table(rules.table, sortable=True), map(block, report.amounts())
    sections = [
        ("finding", _("The finding"), _finding(report)),
        ("changes", _("What changed"), _changes(report)),
        ("case", _("Try a case"), _case() if tree.used_columns else ""),
        ("tree", _("The tree"), [tag("h2", _("The tree")), _explorer(tiles)]),
        ("rules", rules.title, [tag("h2", rules.title), listing]),
        ("data", _("The data"), list(map(block, report.sources()))),
    ]
    sections = [section for section in sections if section[2]]
    body = [
        tag("header", tag("h1", report.title), tag("p", dateline(report.data_name))),
        tag("nav", (tag("a", name, href=f"#{id}") for id, name, _content in sections)),
        tag("main", (tag("section", content, id=id) for id, _name, content in sections)),
    ]
    return _document(report.title, body, model).encode()


def _document(title: str, body: Content, model: object) -> str:
    script = "\n".join((_HERE / name).read_text("utf-8") for name in _SCRIPTS)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    # The browser itself then refuses to load anything, or to run any other script.
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    data = msgspec.json.encode(model).decode().replace("<", "\\u003c")
    head = [
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", title),
        tag("style", Markup((_HERE / "style.css").read_text("utf-8"))),
    ]
    scripts = [
        tag("script", Markup(data), type="application/json", id="model"),
        tag("script", Markup(script)),
    ]
    whole = tag("html", tag("head", head), tag("body", body, scripts), lang=current_language())
    return f"<!doctype html>\n{whole}\n"


def _finding(report: Report) -> Content:
    page = report.finding
    chart = tag(
        "div", tag("h3", page.plot.title), Markup(plot_chart(page.plot, *_CHART_SIZE).svg())
    )
    trust = tag("div", tag("h3", _("How far to trust it")), block(page.trust))
    return [
        map(block, filter(None, [page.headline, page.figures, report.conclusion])),
        [tag("h3", page.table_title), table(page.tables[0])] if page.tables else "",
        tag("div", chart, trust, class_="columns"),
    ]


def _changes(report: Report) -> Content:
    if not (changes := report.changes):
        return ""
    beside = tag("div", Markup(changes.chart.svg())), block(Bullets(changes.sentences))
    return block(changes.headline), tag("div", beside, class_="columns"), table(changes.table)


def _explorer(tiles: Tiles) -> Content:
    buttons = [
        tag("button", _("Unfold everything"), id="unfold"),
        tag("button", _("Fold the small branches"), id="fold"),
    ]
    return [
        tag("p", tiles.reading, " ", _("Click a box to read about it."), class_="note"),
        tag("div", block(Legend(tiles.key)), tag("div", buttons), class_="tools"),
        tag("div", tag("div", id="canvas", class_="scrolls"), tag("p", id="about", role="status")),
        tag("noscript", _("Open this file in a browser to explore the tree and try a case.")),
    ]


def _case() -> Content:
    hint = _("The answer is worked out in this file. What you type goes nowhere.")
    beside = tag("form", id="inputs"), tag("div", id="answer", role="status")
    return (
        tag("h2", _("Try a case")),
        tag("p", hint, class_="note"),
        tag("div", beside, class_="columns"),
    )
