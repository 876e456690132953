"""The look that all charts share."""

from collections.abc import Sequence

from treeweb.engine.exports.palette import ACCENT, INK, MUTED, RULE, class_colour

# The renderer carries Liberation Sans and measures with it; Arial has the same widths.
FONT = "Liberation Sans, Arial, Helvetica, sans-serif"
PAPER = "#ffffff"

# On a page these colours follow the light or dark theme.
PAGE_VARIABLES = {
    INK: "--bs-body-color",
    MUTED: "--bs-secondary-color",
    RULE: "--bs-border-color",
    ACCENT: "--bs-link-color",
    PAPER: "--bs-body-bg",
}

_LABELS = {
    "labelColor": MUTED,
    "labelFontSize": 11,
    "labelLimit": 200,
    "titleColor": INK,
    "titleFontSize": 12,
    "titleFontWeight": "normal",
    "titleLimit": 420,
}
CONFIG = {
    "aria": False,
    "background": None,
    "font": FONT,
    "padding": 4,
    "view": {"stroke": None, "continuousWidth": 420, "continuousHeight": 220},
    "axis": {**_LABELS, "domainColor": MUTED, "tickColor": RULE, "gridColor": RULE},
    "axisQuantitative": {"tickCount": 5, "gridOpacity": 0.6},
    "axisBand": {"ticks": False, "labelPadding": 6},
    "legend": {**_LABELS, "labelColor": INK, "orient": "top"},
    "header": {**_LABELS, "labelColor": INK},
    "title": {"color": INK, "fontSize": 13, "anchor": "start"},
    "mark": {"color": ACCENT, "aria": False},
    "line": {"strokeWidth": 2, "strokeJoin": "round"},
    "rule": {"color": MUTED},
    "text": {"color": INK, "fontSize": 11},
}


def class_scale(classes: Sequence[str]) -> dict[str, list[str]]:
    """The colour scale that gives each class the colour it has everywhere else."""
    return {"domain": list(classes), "range": [class_colour(i) for i in range(len(classes))]}
