"""The waterfall from a rate or mean then to what it is now."""

from itertools import pairwise

from treeweb.engine.exports.charts.chart import Chart, Spec
from treeweb.engine.exports.palette import ACCENT, MUTED
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.change import Change
from treeweb.engine.rules.change_wording import part_label, side_names, signed, subject
from treeweb.engine.rules.wording import brief

MIX_COLOUR = "#d98a1f"


def waterfall(change: Change) -> Chart:
    """The two ends are marks on the axis, not bars, so that the axis need not start at zero."""
    target, (then, now) = change.target, map(brief, side_names(change))
    kinds = {"mix": _("Change of size"), "within": _("Change within a segment")}
    steps: list[Spec] = [_step(then, change.then, change.then, target.value_text(change.then))]
    for part in change.parts:
        start, text = steps[-1]["end"], signed(target, part.amount)
        steps.append(_step(part_label(part), start, start + part.amount, text))
        steps[-1]["kind"] = kinds[part.kind]
    steps.append(_step(now, change.now, change.now, target.value_text(change.now)))
    for place, step in enumerate(steps):
        # Two segments may have one name, and each needs a row of its own.
        step["label"] += "\u200b" * place
    links = [step | {"next": after["label"]} for step, after in pairwise(steps)]
    x = {
        "type": "quantitative",
        "scale": {"zero": False, "nice": False, "padding": 12},
        "axis": None,
    }
    y = {"field": "label", "type": "nominal", "title": None}
    y["scale"] = {"domain": [step["label"] for step in steps]}  # type: ignore[assignment]
    colours = {"domain": [*kinds.values()], "range": [MIX_COLOUR, ACCENT]}
    spec = {
        "width": 340,
        "height": {"step": 26},
        "encoding": {"y": y | {"axis": {"domain": False, "labelLimit": 260}}},
        "layer": [
            {
                "data": {"values": links},
                "mark": {"type": "rule", "color": MUTED, "strokeDash": [2, 2]},
                "encoding": {"x": x | {"field": "end"}, "y2": {"field": "next"}},
            },
            {
                "data": {"values": steps[1:-1]},
                "mark": {"type": "bar", "size": 16},
                "encoding": {
                    "x": x | {"field": "start"},
                    "x2": {"field": "end"},
                    "opacity": {
                        "condition": {"test": "datum.end < datum.start", "value": 0.45},
                        "value": 1,
                    },
                    "color": {"field": "kind", "type": "nominal", "title": None, "scale": colours},
                },
            },
            {
                "data": {"values": [steps[0], steps[-1]]},
                "mark": {"type": "circle", "size": 110, "color": MUTED, "opacity": 1},
                "encoding": {"x": x | {"field": "end"}},
            },
            {
                "data": {"values": steps},
                "mark": {"type": "text", "align": "left", "dx": 10},
                "encoding": {"x": x | {"field": "right"}, "text": {"field": "text"}},
            },
        ],
    }
    return Chart(spec, _("%(subject)s: from then to now") % {"subject": subject(target)})


def _step(label: str, start: float, end: float, text: str) -> Spec:
    return {"label": label, "start": start, "end": end, "right": max(start, end), "text": text}
