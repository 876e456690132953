"""Which slides there are: the finding, whom to target, the conclusion, the tree and the rules."""

from collections.abc import Sequence
from dataclasses import replace

from pptx.enum.shapes import MSO_SHAPE
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.shapes.autoshape import Shape
from pptx.slide import Slide

from treeweb.engine.exports.labels import plain
from treeweb.engine.exports.layout import Box
from treeweb.engine.exports.palette import ACCENT, MUTED
from treeweb.engine.exports.pdf.blocks import Callout, Grid, Headline, KeyFigures
from treeweb.engine.exports.pdf.render import dateline
from treeweb.engine.exports.report.appendices import value_lists
from treeweb.engine.exports.report.diagram import draw_diagrams
from treeweb.engine.exports.report.diagram_layout import Area
from treeweb.engine.exports.report.finding.page import FirstPage
from treeweb.engine.exports.report.report import Report
from treeweb.engine.exports.report.slides.charts import add_chart
from treeweb.engine.exports.report.slides.deck import (
    BODY,
    LINE,
    TINT,
    Deck,
    Words,
    add_text,
    fitting_size,
    lengths,
    line_count,
    paint,
    set_margins,
    write,
)
from treeweb.engine.exports.report.slides.shapes import add_diagram
from treeweb.engine.exports.report.slides.tables import Table
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.wording import brief
lazy from treeweb.engine.exports.report.changes import Changes

# Past these, a talk shows the main branches and the largest rules.
MOST_LEAVES_DRAWN, MOST_RULES = 60, 40
_NOTE_SIZE, _PARAGRAPH_GAP = 10, 0.5
_BOTTOM = BODY.y + BODY.height


def report_slides(report: Report) -> bytes:
    deck, page = Deck(report.title), report.finding
    deck.cover(report.title, [dateline(report.data_name)])
    _finding(deck, page)
    if page.tables:
        _main_table(deck, page.table_title, page.tables)
    if conclusion := report.conclusion:
        deck.cover(conclusion.title, conclusion.items)
    if report.changes:
        _changes(deck, report.changes)
    _tree(deck, report)
    rules = report.rules(MOST_RULES)
    _long_table(deck, rules.title, rules.lead, rules.table)
    for grid in report.amounts(MOST_RULES):
        if isinstance(grid, Grid):
            _long_table(deck, _("Amounts"), grid.note, grid)
    for title, values in value_lists(report.lists):
        size = fitting_size([values := brief(values, 4_000)], BODY, (14, 11, 9))
        add_text(deck.slide(title), BODY, [[Words(values)]], size)
    return deck.save()


def _opening(deck: Deck, headline: Headline) -> Slide:
    slide, lead = deck.slide(headline.text), replace(BODY, y=BODY.y - 6, height=40)
    size = fitting_size([headline.lead], lead, (15, 13, 11, 9))
    add_text(slide, lead, [[Words(headline.lead)]], size)
    return slide


def _changes(deck: Deck, changes: Changes) -> None:
    slide = _opening(deck, changes.headline)
    left = Box(BODY.x, BODY.y + 50, 0.56 * BODY.width, BODY.height - 50)
    add_chart(slide, changes.steps, left)
    right = replace(left, x=left.x + left.width + 24, width=BODY.width - left.width - 24)
    if changes.sentences:
        _callout(slide, "", Callout("", changes.sentences, ACCENT), right, (14, 12, 10, 9))
    _long_table(deck, changes.title, changes.table.note, changes.table)


def _finding(deck: Deck, page: FirstPage) -> None:
    slide = _opening(deck, page.headline)
    _key_figures(slide, page.figures, replace(BODY, y=BODY.y + 44, height=78))
    half = Box(BODY.x, BODY.y + 138, BODY.width / 2 - 16, BODY.height - 138)
    add_chart(slide, page.plot, half)
    right = replace(half, x=BODY.centre_x + 16)
    add_text(slide, replace(right, height=24), [[Words(_("How far to trust it"), True)]], 13)
    below = replace(right, y=right.y + 30, height=right.height - 30)
    _callout(slide, page.trust.title, page.trust, below, (14, 13, 12, 11, 10, 9))


def _key_figures(slide: Slide, figures: KeyFigures, room: Box) -> None:
    gap, inset = 6, 12
    width = (room.width + gap) / len(figures.items) - gap
    inner = Box(0, 0, width - 2 * inset, 34)
    texts, captions = zip(*figures.items, strict=True)
    large = min(fitting_size([text], inner, (28, 24, 20, 17, 13), bold=True) for text in texts)
    small = min(fitting_size([text], inner, (12, 9)) for text in captions)
    for place, (figure, caption) in enumerate(figures.items):
        box = replace(room, x=room.x + place * (width + gap), width=width)
        frame = _panel(slide, box, TINT).text_frame
        frame.word_wrap, frame.vertical_anchor = True, MSO_ANCHOR.TOP
        set_margins(frame, inset, 7)
        write(frame, [[Words(figure, True, ACCENT, large)], [Words(caption)]], small)
        for paragraph in frame.paragraphs:
            paragraph.alignment = PP_ALIGN.LEFT


def _panel(slide: Slide, box: Box, colour: str) -> Shape:
    panel = slide.shapes.add_shape(MSO_SHAPE.RECTANGLE, *lengths(box))
    paint(panel.fill, colour)
    panel.line.fill.background()
    return panel


def _callout(slide: Slide, title: str, callout: Callout, room: Box, sizes: Sequence[float]) -> None:
    box = replace(room, x=room.x + 14, width=room.width - 14)
    paragraphs = [Words(title, True, callout.colour)] * bool(title) + [*map(Words, callout.items)]
    size = fitting_size([each.text for each in paragraphs], box, sizes, _PARAGRAPH_GAP)
    lines = sum(line_count(each.text, box.width, size) for each in paragraphs)
    height = size * (LINE * lines + _PARAGRAPH_GAP * (len(paragraphs) - 1))
    _panel(slide, replace(room, width=3, height=min(height, room.height)), callout.colour)
    add_text(slide, box, [[each] for each in paragraphs], size, _PARAGRAPH_GAP)


def _note_height(text: str) -> float:
    return LINE * _NOTE_SIZE * line_count(text, BODY.width, _NOTE_SIZE)


def _note(slide: Slide, text: str, top: float) -> None:
    box = replace(BODY, y=top, height=_note_height(text))
    add_text(slide, box, [[Words(text, colour=MUTED)]], _NOTE_SIZE)


def _main_table(deck: Deck, title: str, grids: Sequence[Grid]) -> None:
    """The longest version that fits, in the largest print that does."""
    room = BODY.height - _note_height(grids[0].note) - 10
    tables = [Table(grid, size) for grid in grids for size in (14, 12, 10)]
    table = next((t for t in tables if t.fits(room)), tables[-1])
    slide = deck.slide(title)
    _note(slide, table.grid.note, table.add_to(slide, BODY.y) + 10)


def _long_table(deck: Deck, title: str, lead: str, grid: Grid) -> None:
    top, tables = BODY.y + _note_height(lead), [Table(grid, size) for size in (14, 12, 10)]
    table = next((t for t in tables if t.fits(_BOTTOM - top)), tables[-1])
    pages = list(table.pages(_BOTTOM - top))
    for number, places in enumerate(pages, 1):
        slide = deck.slide(f"{title} ({number}/{len(pages)})" if len(pages) > 1 else title)
        _note(slide, lead, BODY.y - 8)
        table.add_to(slide, top, places)
        if grid.note != lead and (notes := slide.notes_slide.notes_text_frame):
            notes.text = plain(grid.note)


def _tree(deck: Deck, report: Report) -> None:
    tiles = report.tiles
    room = replace(BODY, y=BODY.y + 18, height=BODY.height - 18)
    areas = [Area(room.width, room.height, 0.96)]
    parts, note = draw_diagrams(tiles, areas, (14, 12, 10, 9, 8), MOST_LEAVES_DRAWN, (11, 10, 9))
    slides: dict[int, Slide] = {}
    links = []
    for part in parts:
        name = _("Part %(number)s") % {"number": part.number}
        slide = deck.slide(_("The tree") if part.number == 1 else f"{_('The tree')} · {name}")
        slides.setdefault(part.number, slide)
        _note(slide, brief(part.path or f"{tiles.reading} {note}", 320), BODY.y - 12)
        boxes = add_diagram(slide, part, room)
        links += [(boxes[id], each.leads_to) for id, each in part.shapes.items() if each.leads_to]
    for box, number in links:
        box.click_action.target_slide = slides[number]
